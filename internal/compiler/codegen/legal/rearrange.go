package legal

// The vector operations that are not lanewise. They move masks as integers.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func (l *legaliser) rearrange(v ir.Value) []ir.Value {
	op, t, args, width := l.src.Op(v), l.src.Type(v), l.src.Args(v), int(l.width[v])
	if len(args) == 1 {
		return l.operand(args[0], width)
	}
	if out := l.rearrangeWholeParts(v); out != nil {
		return out
	}
	isBool := t.Kind() == ir.Bool
	if isBool {
		width = max(width, 1)
		t = t.WithKind(ir.IntOfSize(width))
	}
	var out []ir.Value
	switch first := l.movable(args[0], width); op {
	case ir.OpInsert:
		out = l.insert(first, l.movable(args[1], width)[0], l.scalar(args[2]))
	case ir.OpPermute:
		out = l.permute(first, l.data(args[1]))
	case ir.OpShuffle:
		rows, n, pattern := [2][]ir.Value{first, l.movable(args[1], width)}, l.lanesIn(first), l.src.Words(v)
		out = l.pickAll(t, func(i int) source {
			if pattern[i] == ir.AnyLane {
				return source{}
			}
			return l.sourceIn(rows[int(pattern[i])/n], int(pattern[i])%n)
		})
	default:
		row, start := first, 0
		out = l.pickAll(t, func(i int) source {
			if i == start+l.lanesIn(row) {
				args = args[1:]
				row, start = l.movable(args[0], width), i
			}
			return l.sourceIn(row, i-start)
		})
	}
	if !isBool || !l.maskRegs && t.IsVector() {
		return out
	}
	return l.each(out, func(ints ir.Value) ir.Value { return l.binaryInt(ir.OpLtS, ints, 0) })
}

// rearrangeWholeParts handles joining equal vectors and taking an aligned range, or returns nil.
func (l *legaliser) rearrangeWholeParts(v ir.Value) []ir.Value {
	op, t, args, width := l.src.Op(v), l.src.Type(v), l.src.Args(v), int(l.width[v])
	first := l.src.Type(args[0])
	switch {
	case op == ir.OpVector && first.IsVector():
		if slices.ContainsFunc(args, func(a ir.Value) bool { return l.src.Type(a) != first }) {
			return nil
		}
		_, count := l.layout(first, width)
		row := l.row(count * len(args))
		for i, a := range args {
			copy(row[i*count:], l.operand(a, width))
		}
		part, _ := l.layout(t, width)
		return l.regroup(row, part.Lanes())
	case op == ir.OpShuffle && t.Lanes() <= first.Lanes() && isAlignedRange(l.src.Words(v)):
		start := int(l.src.Words(v)[0])
		row := l.operand(args[start/first.Lanes()], width)
		part, count := l.layout(t, width)
		out := l.row(count)
		for i := range out {
			out[i] = l.piece(row, start%first.Lanes()/part.Lanes()+i, part.Lanes())
		}
		return out
	}
	return nil
}

func isAlignedRange(pattern []uint64) bool {
	for i, lane := range pattern {
		if lane != pattern[0]+uint64(i) {
			return false
		}
	}
	return pattern[0]%uint64(len(pattern)) == 0
}

// movable returns the parts of an old value, with Bools as integers of the given width.
func (l *legaliser) movable(old ir.Value, width int) []ir.Value {
	row := l.operand(old, width)
	if l.kind(row[0]) != ir.Bool {
		return row
	}
	return l.each(row, func(m ir.Value) ir.Value { return l.maskToInts(m, width) })
}

func (l *legaliser) extract(old, lane ir.Value) ir.Value {
	t := l.src.Type(old)
	lane = l.binaryInt(ir.OpAnd, lane, int64(t.Lanes()-1))
	if t.Kind() != ir.Bool {
		return l.laneOf(l.data(old), lane)
	}
	if t.Lanes() > maxLanes {
		return l.binaryInt(ir.OpLtS, l.laneOf(l.movable(old, 1), lane), 0)
	}
	shifted := l.binary(ir.OpShrU, l.maskBits(l.asItIs(old, 1)), l.to(ir.OpZExt, ir.I64, lane))
	return l.binaryInt(ir.OpNe, l.binaryInt(ir.OpAnd, shifted, 1), 0)
}

// laneOf reads a lane whose number is in range.
func (l *legaliser) laneOf(row []ir.Value, lane ir.Value) ir.Value {
	if i, ok := l.ConstInt(lane); ok {
		return l.piece(row, int(i), 1)
	}
	k := l.kind(row[0])
	address := l.index(l.buffered(row), l.to(ir.OpZExt, ir.I64, lane), int64(k.Size()))
	return l.raw(ir.OpLoad, k.Scalar(), private.aux(), address)
}

func (l *legaliser) insert(row []ir.Value, x, lane ir.Value) []ir.Value {
	t := l.Type(row[0])
	lanes, out := t.Lanes(), l.row(len(row))
	if at, ok := l.ConstInt(lane); ok {
		at &= int64(l.lanesIn(row) - 1)
		copy(out, row)
		i, within := int(at)/lanes, int(at)%lanes
		if t.Size() <= chunkBytes {
			out[i] = l.shared(ir.OpInsert, t, 0, row[i], x, l.Int(ir.TI32, int64(within)))
			return out
		}
		out[i] = l.shuffleBy(row[i], l.splat(x, lanes), lanes, func(j int) int {
			if j == within {
				return j + lanes
			}
			return j
		})
		return out
	}
	numbers := l.constantOf(asInts(t), func(i int) uint64 { return uint64(i) })
	for i := range out {
		// The clamp keeps a far lane's number from wrapping in narrow lanes.
		within := l.binaryInt(ir.OpMinU, l.binaryInt(ir.OpAdd, lane, int64(-i*lanes)), int64(lanes))
		here := l.binary(ir.OpEq, numbers, l.splat(l.resize(ir.OpZExt, l.kind(numbers), within), lanes))
		out[i] = l.choose(here, l.splat(x, lanes), row[i])
	}
	return out
}
