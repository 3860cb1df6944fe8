package parse

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// quotation reads adjacent string literals.
func (p *parser) quotation() string {
	var bytes []byte
	for p.tok.Kind == cpp.String {
		if bytes = cpp.Unquote(bytes, p.text(p.advance())); len(bytes) > cpp.MaxSourceBytes {
			p.Fatalf(p.tok.Pos, "string is longer than %d MiB", cpp.MaxSourceBytes>>20)
		}
	}
	return string(bytes)
}

func (p *parser) stringLiteral(text string, pos source.Pos) *ast.Node {
	t := types.ArrayOf(types.Of(types.Char), int64(len(text))+1)
	sym := &ast.Symbol{Class: ast.Static, Quals: types.Constant, Defined: true, Pos: pos, Type: t, Text: text, Unit: p.unit}
	sym.Init = p.node(ast.Text, t, pos)
	sym.Init.Sym = sym
	return p.variable(sym, pos)
}

func (p *parser) number(t cpp.Token) *ast.Node {
	text := p.text(t)
	if cpp.IsFloat(text) {
		return p.floating(text, t.Pos)
	}
	n, err := cpp.ParseInteger(text)
	if err != nil {
		p.fail(t.Pos, "%v", err)
	}
	k := types.ULong
	switch {
	case !n.Long && !n.Unsigned && n.Value <= math.MaxInt32:
		k = types.Int
	case !n.Long && (n.Unsigned || !n.Decimal) && n.Value <= math.MaxUint32:
		k = types.UInt
	case !n.Unsigned && n.Value <= math.MaxInt64:
		k = types.Long
	}
	return p.constant(types.Of(k), t.Pos, n.Value)
}

func (p *parser) floating(text string, pos source.Pos) *ast.Node {
	digits, k := text[:len(text)-1], pick(p.SingleConsts, types.Float, types.Double)
	switch text[len(text)-1] | 0x20 {
	case 'h':
		k = types.Half
	case 'f':
		k = types.Float
	case 'l':
	default:
		digits = text
	}
	x, err := strconv.ParseFloat(digits, pick(k == types.Float, 32, 64))
	if errors.Is(err, strconv.ErrRange) || k == types.Half && x >= halfOverflow {
		p.Warnf(pos, "floating constant is too large for its type")
	} else if err != nil || strings.Contains(digits, "_") {
		p.fail(pos, "invalid floating constant '%s'", text)
	}
	return p.convert(p.constant(types.Of(types.Double), pos, math.Float64bits(x)), types.Of(k))
}

// halfOverflow is the least number that rounds to an infinite half.
const halfOverflow = 65520
