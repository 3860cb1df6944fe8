package legal

// A row of parts is a vector cut into equal pieces, low lanes first. A scalar
// is a row of one. Rows are never changed once they are made.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// maxLanes is the most lanes that a register holds.
const maxLanes = 64

// row returns room for n parts, which lasts until the next old instruction.
func (l *legaliser) row(n int) []ir.Value {
	start := len(l.rows)
	l.rows = slices.Grow(l.rows, n)[:start+n]
	return l.rows[start : start+n : start+n]
}

type span struct{ from, to int32 }

// keep records the parts of an old value.
func (l *legaliser) keep(old ir.Value, row []ir.Value) {
	from := len(l.kept)
	l.kept = append(l.kept, row...)
	l.spans[old] = span{int32(from), int32(len(l.kept))}
}

// parts returns what keep recorded, or nil.
func (l *legaliser) parts(old ir.Value) []ir.Value {
	if s := l.spans[old]; s.to != 0 {
		return l.kept[s.from:s.to]
	}
	return nil
}

func (l *legaliser) single(v ir.Value) []ir.Value { return l.repeated(v, 1) }

func (l *legaliser) repeated(v ir.Value, n int) []ir.Value {
	row := l.row(n)
	for i := range row {
		row[i] = v
	}
	return row
}

// lanesPerPart is how many of n lanes of this many bytes share a register.
func (l *legaliser) lanesPerPart(n, size int) int { return min(n, l.regBytes>>log2(int64(size))) }

// layout gives the type and number of t's parts. A mask is laid out like data of the given width.
func (l *legaliser) layout(t ir.Type, width int) (part ir.Type, count int) {
	if !t.IsVector() {
		return t, 1
	}
	k, n := t.Kind(), t.Lanes()
	if k != ir.Bool {
		width = k.Size()
	} else if !l.maskRegs {
		k = ir.IntOfSize(width)
	}
	lanes := l.lanesPerPart(n, width)
	return k.Vector(lanes), n >> log2(int64(lanes))
}

func isMask(t ir.Type) bool { return t.IsVector() && t.Kind() == ir.Bool }

// maskType is the type of a comparison of two values of type t.
func (l *legaliser) maskType(t ir.Type) ir.Type {
	if l.maskRegs || !t.IsVector() {
		return t.WithKind(ir.Bool)
	}
	return asInts(t)
}

func asInts(t ir.Type) ir.Type { return t.WithKind(ir.IntOfSize(t.Kind().Size())) }

// lanesIn counts the lanes of a row.
func (l *legaliser) lanesIn(row []ir.Value) int { return len(row) * l.Type(row[0]).Lanes() }

// data returns the parts of an old value that is not a mask.
func (l *legaliser) data(old ir.Value) []ir.Value { return l.asItIs(old, 0) }

// scalar returns the new value of an old scalar.
func (l *legaliser) scalar(old ir.Value) ir.Value {
	if s := l.spans[old]; s.to != 0 {
		return l.kept[s.from]
	}
	return l.data(old)[0]
}

// operand returns the parts of an old value, with a mask brought to the given width.
func (l *legaliser) operand(old ir.Value, width int) []ir.Value {
	row := l.asItIs(old, width)
	if isMask(l.src.Type(old)) {
		return l.resizeMask(row, width)
	}
	return row
}

// asItIs returns the parts of an old value. Only a constant mask takes the given width.
func (l *legaliser) asItIs(old ir.Value, width int) []ir.Value {
	if row := l.parts(old); row != nil {
		return row
	}
	in := &l.src.Insts[old]
	t, count := l.layout(in.Type, width)
	spread := uint64(1)
	if in.Type.Kind() == ir.Bool {
		spread = t.Kind().Ones()
	}
	var row []ir.Value
	if in.Op == ir.OpConstVector {
		row = l.row(count)
		var buffer [maxLanes]uint64
		lanes := buffer[:t.Lanes()]
		for i := range row {
			for j := range lanes {
				lanes[j] = l.src.Words(old)[i*len(lanes)+j] * spread
			}
			row[i] = l.ConstVector(t.Kind(), lanes)
		}
	} else {
		row = l.repeated(l.Leaf(in.Op, t, in.Aux*int64(spread)), count)
	}
	if !isMask(in.Type) {
		l.keep(old, row)
	}
	return row
}

// piece is number i of the pieces of that many lanes into which a row divides.
func (l *legaliser) piece(row []ir.Value, i, lanes int) ir.Value {
	have := l.Type(row[0]).Lanes()
	if lanes > have {
		return l.join(l.piece(row, 2*i, lanes/2), l.piece(row, 2*i+1, lanes/2))
	}
	return l.slice(row[i*lanes/have], i*lanes%have, lanes)
}

// regroup returns the same lanes in parts of another size.
func (l *legaliser) regroup(row []ir.Value, lanes int) []ir.Value {
	if l.Type(row[0]).Lanes() == lanes {
		return row
	}
	out := l.row(l.lanesIn(row) / lanes)
	for i := range out {
		out[i] = l.piece(row, i, lanes)
	}
	return out
}

// packed regroups data into as few registers as hold it.
func (l *legaliser) packed(row []ir.Value) []ir.Value {
	return l.regroup(row, l.lanesPerPart(l.lanesIn(row), l.kind(row[0]).Size()))
}

// reinterpret reads the bytes of each part as lanes of another kind.
func (l *legaliser) reinterpret(row []ir.Value, k ir.Kind) []ir.Value {
	return l.each(row, func(part ir.Value) ir.Value { return l.view(k, part) })
}

// each makes a row of what a function makes of each part.
func (l *legaliser) each(row []ir.Value, of func(part ir.Value) ir.Value) []ir.Value {
	out := l.row(len(row))
	for i, part := range row {
		out[i] = of(part)
	}
	return out
}
