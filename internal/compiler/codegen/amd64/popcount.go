package amd64

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

var bitsOfNibble = [16]uint64{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4}

// popcount looks up each half of each byte, and adds the bytes of a lane.
func (l *lowering) popcount(t ir.Type, x ir.Value) vreg {
	w := width(t.Kind())
	if l.hasPopcount && vpopcnt[w] != 0 {
		return l.compute(vpopcnt[w], t, x)
	}
	bytes := bytesOf(int(sizeOf(t)))
	count := func(nibbles vreg) vreg {
		return l.apply(vpshufb, bytes, l.Lanes(bytes, bitsOfNibble[:]), l.apply(vpand[0], bytes, nibbles, l.Repeated(bytes, 0xF)))
	}
	counts := l.apply(vpadd[0], bytes, count(l.Use(x)), count(l.applyImm(vpsrlImm[1], bytes, 4, l.Use(x))))
	switch t.Kind() {
	case ir.I8:
		return counts
	case ir.I64:
		return l.apply(vpsadbw, t, counts, l.Repeated(t, 0))
	}
	pairs := l.apply(vpmaddubsw, t, counts, l.Repeated(bytes, 1))
	if t.Kind() == ir.I16 {
		return pairs
	}
	return l.apply(vpmaddwd, t, pairs, l.Repeated(t, 1<<16|1))
}
