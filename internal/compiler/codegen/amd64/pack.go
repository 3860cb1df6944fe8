package amd64

// Saturating truncations. An instruction packs two registers into one, but each
// 16-byte block by itself, so a 32-byte result is put in order afterwards.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

func isSaturation(o ir.Op) bool { return o == ir.OpTruncSatS || o == ir.OpTruncSatU }

func packOf(o ir.Op, t ir.Type) op {
	return [...]*bySize{&vpackss, &vpackus}[o-ir.OpTruncSatS][width(t.Kind())]
}

func (l *lowering) packOne(o ir.Op, t ir.Type, x ir.Value) vreg {
	size := l.IR.Type(x).Size()
	return l.apply(packOf(o, t), t, l.Use(x), l.chunk(l.Use(x), size, blockBytes, size/(2*blockBytes)))
}

// arePacked reports whether the halves of a t are saturations of whole registers that nothing else needs.
func (l *lowering) arePacked(t ir.Type, low, high ir.Value) bool {
	o := l.IR.Op(low)
	return isSaturation(o) && l.Sole(low, o) && l.Sole(high, o) && t.Size() >= blockBytes
}

func (l *lowering) packTwo(t ir.Type, low, high ir.Value) vreg {
	row, x, y := packOf(l.IR.Op(low), t), l.IR.Arg(low, 0), l.IR.Arg(high, 0)
	if t.Size() == blockBytes {
		return l.compute(row, t, x, y)
	}
	if a, b := l.packedBlocks(x), l.packedBlocks(y); a != nil && b != nil {
		order := l.Lanes(ir.I32.Vector(8), []uint64{0, 4, 1, 5, 2, 6, 3, 7})
		return l.apply(vperm[2], t, order, l.apply(row, t, a(), b()))
	}
	return l.applyImm(vpermqImm, t, 0b11_01_10_00, l.compute(row, t, x, y))
}

// packedBlocks returns what makes v out of order, if v is itself packed from two registers, or nil.
func (l *lowering) packedBlocks(v ir.Value) func() vreg {
	t := l.IR.Type(v)
	if !l.Sole(v, ir.OpVector) || !l.arePacked(t, l.IR.Arg(v, 0), l.IR.Arg(v, 1)) {
		return nil
	}
	low, high := l.IR.Arg(v, 0), l.IR.Arg(v, 1)
	return func() vreg { return l.compute(packOf(l.IR.Op(low), t), t, l.IR.Arg(low, 0), l.IR.Arg(high, 0)) }
}
