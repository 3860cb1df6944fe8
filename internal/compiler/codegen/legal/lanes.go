package legal

// Moving lanes about, within and between registers.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// chunkBytes is the part of a register that Extract and Insert can reach.
const chunkBytes = 16

// source names a lane of a part. With no part, it is a lane that does not matter.
type source struct {
	part ir.Value
	lane int32
}

func (l *legaliser) sourceIn(row []ir.Value, lane int) source {
	lanes := l.Type(row[0]).Lanes()
	if l.Op(row[lane/lanes]) == ir.OpUndef {
		return source{}
	}
	return source{row[lane/lanes], int32(lane % lanes)}
}

func (l *legaliser) isConstant(v ir.Value) bool {
	return l.Op(v) == ir.OpConst || l.Op(v) == ir.OpConstVector
}

// constantOf is the constant of type t with the lanes that a function gives.
func (l *legaliser) constantOf(t ir.Type, lane func(int) uint64) ir.Value {
	var buffer [maxLanes]uint64
	lanes := buffer[:t.Lanes()]
	for i := range lanes {
		lanes[i] = lane(i)
	}
	return l.ConstVector(t.Kind(), lanes)
}

func (l *legaliser) constantLane(v ir.Value, lane int) uint64 {
	if pattern, ok := l.ConstLane(v, lane); ok {
		return pattern
	}
	return 0
}

// shuffleBy makes lanes lanes from x and y joined. A negative choice is any lane.
func (l *legaliser) shuffleBy(x, y ir.Value, lanes int, choice func(lane int) int) ir.Value {
	have := l.Type(x).Lanes()
	t := l.kind(x).Vector(lanes)
	if l.isConstant(x) && l.isConstant(y) {
		return l.constantOf(t, func(i int) uint64 {
			c := max(choice(i), 0)
			return l.constantLane([2]ir.Value{x, y}[c/have], c%have)
		})
	}
	var buffer [maxLanes]uint64
	pattern, identity := buffer[:lanes], lanes == have
	for i := range pattern {
		c := max(choice(i), -1)
		pattern[i], identity = uint64(c), identity && (c == i || c < 0)
	}
	if identity {
		return x
	}
	return l.shared(ir.OpShuffle, t, l.InternWords(pattern), x, y)
}

// slice is an aligned range of v's lanes.
func (l *legaliser) slice(v ir.Value, first, lanes int) ir.Value {
	t := l.Type(v)
	part := t.Kind().Vector(lanes)
	switch op, half := l.Op(v), t.Lanes()/2; {
	case part == t:
		return v
	case op == ir.OpUndef:
		return l.Undef(part)
	case l.isConstant(v):
		return l.constantOf(part, func(i int) uint64 { return l.constantLane(v, first+i) })
	case op == ir.OpVector:
		return l.slice(l.Arg(v, first/half), first%half, lanes)
	case op == ir.OpSplat && lanes == 1:
		return l.Arg(v, 0)
	case op == ir.OpSplat:
		first = 0
	case lanes == 1:
		chunk := min(t.Lanes(), chunkBytes/t.Kind().Size())
		if first >= chunk {
			v = l.slice(v, first&-chunk, chunk)
		}
		return l.shared(ir.OpExtract, part, 0, v, l.Int(ir.TI32, int64(first%chunk)))
	}
	return l.shuffleBy(v, v, lanes, func(i int) int { return first + i })
}

// join puts two vectors of one type side by side.
func (l *legaliser) join(low, high ir.Value) ir.Value {
	lanes := 2 * l.Type(low).Lanes()
	if l.isConstant(low) && l.isConstant(high) {
		return l.shuffleBy(low, high, lanes, func(i int) int { return i })
	}
	return l.shared(ir.OpVector, l.kind(low).Vector(lanes), 0, low, high)
}

// assemble makes a register from consecutive pieces of one type. It asks for each
// just before its use, so that few are live and a load can merge with its insertion.
func (l *legaliser) assemble(t, piece ir.Type, next func() ir.Value) ir.Value {
	if t == piece {
		return next()
	}
	if piece.IsVector() || t.Size() > chunkBytes {
		half := t.Kind().Vector(t.Lanes() / 2)
		low := l.assemble(half, piece, next)
		return l.join(low, l.assemble(half, piece, next))
	}
	v := l.Undef(t)
	for i := range t.Lanes() {
		if x := next(); l.Op(x) != ir.OpUndef {
			v = l.shared(ir.OpInsert, t, 0, v, x, l.Int(ir.TI32, int64(i)))
		}
	}
	return v
}

// pick makes a register from any lanes of any parts.
func (l *legaliser) pick(k ir.Kind, lanes []source) ir.Value {
	t, half := k.Vector(len(lanes)), len(lanes)/2
	parts := make([]ir.Value, 0, maxLanes)
	constant, alike, scalars := true, true, false
	for _, s := range lanes {
		if s.part != ir.None && !slices.Contains(parts, s.part) {
			parts = append(parts, s.part)
			constant = constant && l.isConstant(s.part)
			alike = alike && l.Type(s.part) == l.Type(parts[0])
			scalars = scalars || !l.Type(s.part).IsVector()
		}
	}
	switch {
	case len(parts) == 0:
		return l.Undef(t)
	case constant:
		return l.constantOf(t, func(i int) uint64 { return l.constantLane(lanes[i].part, int(lanes[i].lane)) })
	case len(parts) == 1 && scalars:
		return l.splat(parts[0], len(lanes))
	case len(lanes) == 1:
		return l.slice(parts[0], int(lanes[0].lane), 1)
	case alike && !scalars && (len(parts) == 1 || l.Type(parts[0]).Lanes() > half):
		return l.blend(parts, lanes)
	case half > 1 && (!scalars || t.Size() > chunkBytes):
		low := l.pick(k, lanes[:half])
		return l.join(low, l.pick(k, lanes[half:]))
	}
	i := 0
	return l.assemble(t, t.Elem(), func() ir.Value {
		i++
		return l.pick(k, lanes[i-1:i])
	})
}

// blend shuffles into place those of the lanes that come from the given parts, which have one type.
func (l *legaliser) blend(parts []ir.Value, lanes []source) ir.Value {
	x, y := parts[0], parts[len(parts)-1]
	if len(parts) <= 2 {
		return l.shuffleBy(x, y, len(lanes), func(i int) int {
			switch s := lanes[i]; s.part {
			case x:
				return int(s.lane)
			case y:
				return int(s.lane) + l.Type(x).Lanes()
			}
			return -1
		})
	}
	low, high := parts[:(len(parts)+1)/2], parts[(len(parts)+1)/2:]
	x = l.blend(low, lanes)
	return l.shuffleBy(x, l.blend(high, lanes), len(lanes), func(i int) int {
		switch {
		case slices.Contains(low, lanes[i].part):
			return i
		case slices.Contains(high, lanes[i].part):
			return i + len(lanes)
		}
		return -1
	})
}

// pickAll makes the row of type t whose lanes a function names, in rising order.
func (l *legaliser) pickAll(t ir.Type, from func(lane int) source) []ir.Value {
	part, count := l.layout(t, 0)
	out := l.row(count)
	var buffer [maxLanes]source
	lanes := buffer[:part.Lanes()]
	for i := range out {
		for j := range lanes {
			lanes[j] = from(i*len(lanes) + j)
		}
		out[i] = l.pick(t.Kind(), lanes)
	}
	return out
}
