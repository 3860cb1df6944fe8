package arm64

import (
	"fmt"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// dots are the products of bytes. The disassembler does not know them.
var dots = map[ir.Op]struct {
	word word
	name string
}{ir.OpDotSS: {0x0E809400, "sdot"}, ir.OpDotUU: {0x2E809400, "udot"}, ir.OpDotUS: {0x0E809C00, "usdot"}}

func (s *selector) dotProduct(op ir.Op, t ir.Type, x, y, sum ir.Value) vreg {
	k, signed, _ := op.DotParts()
	if k == ir.I8 && s.dot || op == ir.OpDotUS {
		return s.update(t, dots[op].word|extent(t), s.Use(sum), s.Use(x), s.Use(y))
	}
	// half multiplies the lower or upper 8 bytes, into two words for each of the result's.
	half := func(upper word) vreg {
		products := s.op(quad, smull|when(!signed, unsigned)|lanesOf(k.Size())|upper, s.Use(x), s.Use(y))
		if k == ir.I16 {
			return products
		}
		return s.op(quad, uaddlp^when(signed, unsigned)|full|lanesOf(2), products)
	}
	low := half(0)
	high := low
	if t.Size() > 8 {
		high = half(full)
	}
	total := s.op(t, addp|full|lanesOf(4), low, high)
	if s.isInt(sum, 0) {
		return total
	}
	return s.op(t, direct[ir.OpAdd].vector|arrangement(t), s.Use(sum), total)
}

// spellDot disassembles a word if it is one of dots.
func spellDot(w word) (string, bool) {
	for _, d := range dots {
		if w&^(full|zeroD|zeroN|zeroM) == d.word {
			lanes := 2 << (w / full & 1)
			return fmt.Sprintf("%s v%d.%ds, v%d.%db, v%d.%[5]db", d.name, w&31, lanes, w>>5&31, 4*lanes, w>>16&31), true
		}
	}
	return "", false
}
