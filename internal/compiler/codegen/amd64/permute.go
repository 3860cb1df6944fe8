package amd64

// This file selects look-ups in a register.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// permutes reports whether one instruction looks up lanes of a kind in a whole register.
func (m machine) permutes(k ir.Kind) bool {
	return k.Size() == 4 || m.evex && (k.Size() > 1 || m.bytePermutes)
}

func (l *lowering) permute(t ir.Type, table, numbers ir.Value) vreg {
	size := max(sizeOf(t), sizeOf(l.IR.Type(table)), 32)
	return l.of(l.start(vperm[width(t.Kind())], t, size), numbers, table)
}

// permuteTwo makes one instruction of a selection between permutations of two registers by the next bit of their numbers. Or it returns 0.
func (l *lowering) permuteTwo(t ir.Type, c, low, high ir.Value) vreg {
	row := vpermt2[width(t.Kind())]
	if !l.evex || row == 0 || !l.Sole(low, ir.OpPermute) || !l.Sole(high, ir.OpPermute) || l.IR.Op(c) != ir.OpEq || !l.isConst(l.IR.Arg(c, 1), 0) {
		return 0
	}
	table, within, tested := l.IR.Type(l.IR.Arg(low, 0)), l.IR.Arg(low, 1), l.IR.Arg(c, 0)
	masks := func(v ir.Value, bits int) bool {
		return l.IR.Op(v) == ir.OpAnd && l.isConst(l.IR.Arg(v, 1), int64(bits))
	}
	if table.Size() != 64 || l.IR.Type(l.IR.Arg(high, 0)) != table || l.IR.Arg(high, 1) != within ||
		!masks(within, table.Lanes()-1) || !masks(tested, table.Lanes()) || l.IR.Arg(within, 0) != l.IR.Arg(tested, 0) {
		return 0
	}
	return l.of(l.start(row, table, 64), l.IR.Arg(low, 0), l.IR.Arg(within, 0), l.IR.Arg(high, 0))
}

// spreadLoadedBlock reads a block of a load again into each block of the result, if that is what a shuffle does. Or it returns 0.
func (l *lowering) spreadLoadedBlock(t ir.Type, x ir.Value, lanes []uint64) vreg {
	each := uint64(blockBytes / t.Kind().Size())
	if t.Size() <= blockBytes || !l.Repeatable(x) || lanes[0] >= uint64(l.IR.Type(x).Lanes()) || lanes[0]+each > uint64(l.IR.Type(x).Lanes()) {
		return 0
	}
	for i, lane := range lanes {
		if lane != lanes[0]+uint64(i)%each {
			return 0
		}
	}
	in := inst{Op: vbroadcast128, Size: sizeOf(t), Def: l.NewFor(t), Disp: int32(lanes[0]) * int32(t.Kind().Size())}
	return l.at(in, l.IR.Arg(x, 0))
}
