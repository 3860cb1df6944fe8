package parse

import (
	"math"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/builtin"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// extensionReader returns what reads the arguments of clang's __builtin_name, or nil if there is no such thing.
func extensionReader(name string) func(p *parser, name string, pos source.Pos) *ast.Node {
	switch name {
	case "expect":
		return (*parser).builtinExpect
	case "clz", "clzl", "clzll", "ctz", "ctzl", "ctzll", "popcount", "popcountl", "popcountll":
		return (*parser).builtinCount
	case "bswap16", "bswap32", "bswap64", "rotateleft32", "rotateleft64", "rotateright32", "rotateright64":
		return (*parser).builtinRearrange
	case "inf", "inff", "huge_val", "huge_valf", "nan", "nanf":
		return (*parser).builtinNonFinite
	case "astype", "convertvector":
		return (*parser).builtinConvert
	case "shufflevector":
		return (*parser).builtinShuffle
	case "offsetof":
		return (*parser).builtinOffsetof
	case "constant_p", "types_compatible_p", "choose_expr":
		return (*parser).builtinQuery
	case "unreachable", "assume", "prefetch":
		return (*parser).builtinHint
	case "memcpy":
		return (*parser).builtinCopy
	}
	if builtin.Has(name, 300) || builtin.Has(strings.TrimSuffix(name, "f"), 300) {
		return (*parser).builtinMaths
	}
	return nil
}

// KnowsBuiltin answers __has_builtin.
func KnowsBuiltin(name string) bool {
	rest, ok := strings.CutPrefix(name, "__builtin_")
	return ok && extensionReader(rest) != nil
}

// expectation is the truth of x as an int, which is nearly always as expected.
func (p *parser) expectation(x *ast.Node, expected bool, pos source.Pos) *ast.Node {
	c := p.condition(x)
	if c.Kind != ast.Const {
		c = p.node(ast.Expect, boolType, pos, c)
		c.Bits = pick[uint64](expected, 1, 0)
	}
	return p.truthValue(c, intType)
}

func (p *parser) builtinExpect(name string, pos source.Pos) *ast.Node {
	args := p.operands(name, 2, pos)
	x, likely := args[0], args[1]
	isTruth := x.Type.Kind == types.Bool || x.Kind == ast.Op && x.Op == ir.OpZExt && x.X.Type.Kind == types.Bool
	if isTruth && likely.Kind == ast.Const {
		x = p.expectation(x, likely.Bits != 0, pos)
	}
	return p.rvalue(p.assigned(x, longType, "passing"))
}

func (p *parser) builtinCount(name string, pos source.Pos) *ast.Node {
	t := pick(strings.HasSuffix(name, "l"), ulongType, uintType)
	x := p.assigned(p.operands(name, 1, pos)[0], t, "passing")
	return p.convert(p.op(lanewiseOps()[strings.TrimRight(name, "l")], t, pos, x), intType)
}

func (p *parser) builtinRearrange(name string, pos source.Pos) *ast.Node {
	t := pick(strings.HasSuffix(name, "16"), types.Of(types.UShort), pick(strings.HasSuffix(name, "32"), uintType, ulongType))
	if strings.HasPrefix(name, "bswap") {
		size := t.Kind.Size()
		bytes := p.reinterpret(p.assigned(p.operands(name, 1, pos)[0], t, "passing"), types.Vector(types.UChar, size), pos)
		return p.reinterpret(p.lanes(bytes, 0x01234567>>(32-4*size), size, pos), t, pos)
	}
	args := p.operands(name, 2, pos)
	x, count := p.assigned(args[0], t, "passing"), p.assigned(args[1], t, "passing")
	if strings.HasPrefix(name, "rotateright") {
		count = p.unary(cpp.Minus, count, pos)
	}
	return p.op(ir.OpRotl, t, pos, x, count)
}

func (p *parser) builtinNonFinite(name string, pos source.Pos) *ast.Node {
	bits := math.Float64bits(math.Inf(1))
	if strings.HasPrefix(name, "nan") {
		p.quotation()
		bits |= 1 << 51
	}
	p.expect(cpp.RParen)
	x := p.constant(types.Of(types.Double), pos, bits)
	if name != "inf" && strings.HasSuffix(name, "f") {
		return p.convert(x, types.Of(types.Float))
	}
	return x
}

func (p *parser) builtinConvert(name string, pos source.Pos) *ast.Node {
	x := p.value(p.assignment())
	p.expect(cpp.Comma)
	t := p.typeOperand(cpp.RParen)
	if name == "astype" {
		return p.reinterpret(x, t, pos)
	}
	if !t.IsVector() || t.Lanes != x.Type.Lanes {
		p.fail(pos, "cannot convert '%s' to '%s'", x.Type, t)
	}
	return p.rvalue(p.convert(x, t))
}

func (p *parser) builtinShuffle(_ string, pos source.Pos) *ast.Node {
	mark := p.arguments()
	args := p.pending[mark:]
	p.pending = p.pending[:mark]
	if !types.ValidLanes(len(args)-2) || !args[0].Type.IsVector() || !types.Same(args[0].Type, args[1].Type) {
		p.fail(pos, "__builtin_shufflevector takes two vectors of one type, and 2, 3, 4, 8 or 16 indices")
	}
	t, count := args[0].Type, len(args)-2
	x, y := args[0], args[1]
	var nibbles uint64
	for i, index := range args[2:] {
		if index.Kind != ast.Const || !index.Type.IsScalarInteger() || index.Int() < -1 || index.Int() >= 2*int64(t.Lanes) {
			p.fail(index.Pos, "the index is not a constant that names a lane")
		}
		lane := uint64(max(index.Int(), 0))
		nibbles |= lane % uint64(t.Lanes) << (4 * i)
		p.push(p.constant(boolType, pos, lane/uint64(t.Lanes)))
	}
	fromSecond := p.list(ast.Vector, types.Vector(types.Bool, count), pos, mark)
	return p.op(ir.OpSelect, types.Vector(t.Kind, count), pos, fromSecond, p.lanes(y, nibbles, count, pos), p.lanes(x, nibbles, count, pos))
}

func (p *parser) builtinOffsetof(_ string, pos source.Pos) *ast.Node {
	t := p.typeOperand(cpp.Comma)
	x := p.postfix(p.member(p.deref(p.constant(p.pointerTo(t, 0), pos, 0), pos), p.identifier()))
	p.expect(cpp.RParen)
	return p.crossPointer(p.addressOf(x, x.Type, pos), ulongType)
}

func (p *parser) builtinQuery(name string, pos source.Pos) *ast.Node {
	var yes bool
	switch name {
	case "constant_p":
		yes = p.operands(name, 1, pos)[0].Kind == ast.Const
	case "types_compatible_p":
		yes = types.Same(p.typeOperand(cpp.Comma), p.typeOperand(cpp.RParen))
	default:
		first := p.integerConstant("the condition").Bits != 0
		p.expect(cpp.Comma)
		return p.operands(name, 2, pos)[pick(first, 0, 1)]
	}
	return p.constant(intType, pos, pick[uint64](yes, 1, 0))
}

func (p *parser) builtinHint(name string, pos source.Pos) *ast.Node {
	mark := p.arguments()
	if name == "assume" {
		p.pending = p.pending[:mark] // its operand is never evaluated
	}
	return p.list(ast.Block, voidType, pos, mark)
}

func (p *parser) builtinCopy(name string, pos source.Pos) *ast.Node {
	args := p.operands(name, 3, pos)
	to, from, size := args[0], args[1], args[2]
	if to.Type.Kind != types.Pointer || from.Type.Kind != types.Pointer || to.Type.Quals&types.Constant != 0 ||
		size.Kind != ast.Const || !size.Type.IsScalarInteger() || uint64(size.Int()) > MaxObjectBytes {
		p.fail(pos, "__builtin_memcpy takes a writable pointer, a pointer and a constant size")
	}
	t := types.ArrayOf(types.Of(types.Char), size.Int())
	target := p.unaligned(to, t)
	return p.node(ast.Address, p.pointerTo(voidType, to.Type.Quals), pos, effect(p.node(ast.Assign, t, pos, target, p.unaligned(from, t))))
}

// builtinMaths calls the library's function of the same name. As in C, a final f asks for floats.
func (p *parser) builtinMaths(name string, pos source.Pos) *ast.Node {
	mark := p.arguments()
	if !builtin.Has(name, 300) {
		name = name[:len(name)-1]
		for i, x := range p.pending[mark:] {
			if x.Type.Kind == types.Double || i == 0 {
				p.pending[mark+i] = p.assigned(x, types.Of(types.Float), "passing")
			}
		}
	}
	return p.callLibrary(name, mark, pos)
}
