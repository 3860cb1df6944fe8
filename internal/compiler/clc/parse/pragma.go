package parse

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// pragma reads a pragma that the preprocessor passed on, and returns its unrolling hint, if any.
func (p *parser) pragma() (unroll int16) {
	pos := p.advance().Pos
	switch p.text(p.advance()) {
	case "nounroll":
		unroll = 1
	case "unroll":
		// A hint is not worth failing a build for, so a count that is an undefined name asks for nothing special.
		if unroll = ir.UnrollFully; p.tok.Kind != cpp.PragmaEnd && (!p.atIdentifier() || p.names[p.tok.Name].sym != nil) {
			unroll = int16(min(max(p.integerConstant("the unrolling count").Int(), 1), math.MaxInt16))
		}
	case "pack":
		p.pack(pos)
	default:
		switch state := p.text(p.peek(1)); state {
		case "ON", "OFF", "DEFAULT":
			p.contract = state != "OFF"
		default:
			p.Warnf(pos, "expected 'ON', 'OFF' or 'DEFAULT' after FP_CONTRACT; ignoring it")
		}
	}
	for p.tok.Kind != cpp.EOF && p.advance().Kind != cpp.PragmaEnd {
	}
	return unroll
}

// pack reads the operands of "#pragma pack": push or pop, and then an alignment. With neither, it ends the packing.
func (p *parser) pack(pos source.Pos) {
	var words []string
	for p.tok.Kind != cpp.PragmaEnd && p.tok.Kind != cpp.EOF {
		words = append(words, p.text(p.advance()))
	}
	operands, opened := strings.CutPrefix(strings.Join(words, ""), "(")
	operands, closed := strings.CutSuffix(operands, ")")
	action, number, _ := strings.Cut(operands, ",")
	if action != "push" && action != "pop" {
		action, number = "", operands
	}
	if !opened || !closed || !slices.Contains([]string{"", "0", "1", "2", "4", "8", "16"}, number) {
		p.Warnf(pos, "expected '#pragma pack' with push or pop, an alignment of 1, 2, 4, 8 or 16, or both; ignoring it")
		return
	}
	switch last := len(p.packings) - 1; {
	case action == "push":
		p.packings = append(p.packings, p.packing)
	case action == "pop" && last >= 0:
		p.packing, p.packings = p.packings[last], p.packings[:last]
	case action == "pop":
		p.Warnf(pos, "'#pragma pack(pop)' has no matching push")
	}
	if action == "" || number != "" {
		p.packing, _ = strconv.Atoi(number)
	}
}
