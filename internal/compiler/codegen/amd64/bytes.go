package amd64

// Shifts, masks and unions that only move whole bytes of one vector, or clear them, are one vpshufb.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// byteMove says which byte of a lane of source each byte of a result's lane is, or that it is zero.
type byteMove struct {
	source ir.Value
	from   [8]int8
	steps  int
}

// zeroByte is also what makes vpshufb clear a byte.
const zeroByte = anyByte

// moveBytes returns the shuffle that computes v, if that saves instructions, or 0.
func (l *lowering) moveBytes(v ir.Value, t ir.Type) vreg {
	m := l.byteMoveOf(v, t.Kind().Size(), chainLooks)
	if m.steps < 2 {
		return 0
	}
	p, last := anyPattern(int(sizeOf(t))), t.Kind().Size()-1
	for i := range p.size {
		if from := m.from[i&last]; from != zeroByte {
			p.from[i] = int8(i&^last) + from
		}
	}
	return l.shuffleBytes(l.Use(m.source), p)
}

// byteMoveOf describes v in terms of an earlier value if it can, and otherwise of itself.
func (l *lowering) byteMoveOf(v ir.Value, size, depth int) byteMove {
	itself := byteMove{source: v, from: [8]int8{0, 1, 2, 3, 4, 5, 6, 7}}
	o := l.IR.Op(v)
	if depth == 0 || depth < chainLooks && !l.Sole(v, o) || o != ir.OpOr && o != ir.OpAnd && o != ir.OpShl && o != ir.OpShrU {
		return itself
	}
	n, constant := l.IR.ConstBits(l.IR.Arg(v, 1))
	if constant == (o == ir.OpOr) {
		return itself
	}
	m := l.byteMoveOf(l.IR.Arg(v, 0), size, depth-1)
	before, other := m.from, byteMove{source: m.source}
	if o == ir.OpOr {
		other = l.byteMoveOf(l.IR.Arg(v, 1), size, depth-1)
	}
	ok := other.source == m.source
	for i := range size {
		switch kept := uint8(n >> (8 * i)); o {
		case ir.OpOr:
			ok, m.from[i] = ok && min(before[i], other.from[i]) == zeroByte, max(before[i], other.from[i])
		case ir.OpAnd:
			if ok = ok && (kept == 0 || kept == 0xFF); kept == 0 {
				m.from[i] = zeroByte
			}
		default:
			from := i + int(n/8)*(1-2*int(bit(o == ir.OpShl)))
			if ok, m.from[i] = n%8 == 0, zeroByte; from >= 0 && from < size {
				m.from[i] = before[from]
			}
		}
	}
	if !ok {
		return itself
	}
	m.steps += other.steps + 1
	return m
}
