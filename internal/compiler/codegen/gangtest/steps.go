package gangtest

// Each operation, with operands for which its result is specified.

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// step is an operation on a kind: that of its data, or of a conversion's operand.
type step struct {
	op   ir.Op
	kind ir.Kind
}

var steps = sync.OnceValue(func() (all []step) {
	for op := ir.OpAdd; op < ir.NumOps; op++ {
		for _, k := range kindsOf(op) {
			all = append(all, step{op, k})
		}
	}
	return all
})

func kindsOf(op ir.Op) []ir.Kind {
	ints, words, floats := dataKinds[:4], dataKinds[2:4], dataKinds[4:]
	withBool := func(kinds []ir.Kind) []ir.Kind { return append([]ir.Kind{ir.Bool}, kinds...) }
	switch op {
	case ir.OpMulLowS, ir.OpMulLowU, ir.OpTruncSatS, ir.OpTruncSatU:
		return nil
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpEq, ir.OpNe:
		return withBool(ints)
	case ir.OpSExt, ir.OpZExt:
		return withBool(ints[:3])
	case ir.OpTrunc:
		return ints[1:]
	case ir.OpSToF, ir.OpUToF, ir.OpAtomic:
		return words
	case ir.OpDotSS, ir.OpDotUU, ir.OpDotUS, ir.OpDotShorts, ir.OpDotAbs, ir.OpDotSquares:
		return words[:1]
	case ir.OpFToS, ir.OpFToU:
		return floats
	case ir.OpRcpApprox, ir.OpRsqrtApprox, ir.OpFExt, ir.OpFToHalf:
		return floats[:1]
	case ir.OpFTrunc:
		return floats[1:]
	case ir.OpHalfToF:
		return ints[1:2]
	case ir.OpLookUp:
		return ints[:1]
	case ir.OpAny, ir.OpAll, ir.OpMaskBits:
		return withBool(nil)
	case ir.OpSelect, ir.OpSplat, ir.OpVector, ir.OpExtract, ir.OpInsert, ir.OpShuffle, ir.OpPermute:
		return withBool(dataKinds)
	case ir.OpBitcast, ir.OpLoad, ir.OpStore, ir.OpLoadMasked, ir.OpStoreMasked, ir.OpGather, ir.OpScatter:
		return dataKinds
	}
	switch {
	case op >= ir.OpFAdd && op <= ir.OpRint, op >= ir.OpFEq && op <= ir.OpFLe:
		return floats
	case op.Is(ir.Lanewise):
		return ints
	}
	return nil
}

// apply emits a step, and returns its result if it has one.
func (g *generator) apply(s step, lanes int) ir.Value {
	op, t := s.op, s.kind.Vector(lanes)
	switch {
	case op.Is(ir.Converts):
		return g.conversion(op, t)
	case op.Is(ir.Reads | ir.Writes):
		return g.memory(op, t)
	case !op.Is(ir.Lanewise):
		return g.crossLane(op, s.kind.Vector(max(lanes, 2)))
	}
	switch op {
	case ir.OpShl, ir.OpShrS, ir.OpShrU:
		return g.binary(op, g.value(t), g.below(t, s.kind.Bits()))
	case ir.OpOr, ir.OpXor:
		if g.chance(30) {
			x, y := g.formula(t, [3]ir.Value(g.values([]ir.Type{t, t, t})))
			return g.binary(op, x, y)
		}
	case ir.OpSelect:
		return g.emit(op, t, g.value(ir.Bool.Vector(oneOf(g, 1, lanes, lanes))), g.value(t), g.value(t))
	case ir.OpRcpApprox, ir.OpRsqrtApprox:
		x := g.within(g.value(t), 0x1p-60, 0x1p60)
		estimate := g.emit(op, t, x)
		product := g.binary(ir.OpFMul, estimate, x)
		if op == ir.OpRsqrtApprox {
			product = g.binary(ir.OpFMul, product, estimate)
		}
		miss := g.emit(ir.OpFAbs, t, g.binary(ir.OpFSub, product, g.Float(t, 1)))
		return g.binary(ir.OpFLt, miss, g.Float(t, 0x1.1p-10))
	}
	args := g.values(slices.Repeat([]ir.Type{t}, op.Arity()))
	if op.Is(ir.Compares) {
		t = t.WithKind(ir.Bool)
	}
	return g.emit(op, t, args...)
}

// formula returns two terms whose Or or Xor is often the majority of three values.
func (g *generator) formula(t ir.Type, of [3]ir.Value) (x, y ir.Value) {
	either := g.emit(oneOf(g, ir.OpOr, ir.OpXor, ir.OpAnd), t, of[0], of[1])
	return g.emit(ir.OpAnd, t, of[0], of[1]), g.emit(ir.OpAnd, t, either, of[2])
}

// below is an integer operand less than a power of two.
func (g *generator) below(t ir.Type, limit int) ir.Value {
	switch g.r.IntN(4) {
	case 0:
		return g.Int(t, int64(g.r.IntN(limit)))
	case 1:
		if t.IsVector() {
			return g.emit(ir.OpSplat, t, g.below(t.Elem(), limit))
		}
	}
	return g.withInt(ir.OpAnd, g.value(t), int64(limit-1))
}

// within is x where that lies strictly between two bounds, and elsewhere 1.
func (g *generator) within(x ir.Value, low, high float64) ir.Value {
	t := g.Type(x)
	inside := g.binary(ir.OpAnd, g.binary(ir.OpFLt, g.Float(t, low), x), g.binary(ir.OpFLt, x, g.Float(t, high)))
	return g.emit(ir.OpSelect, t, inside, x, g.Float(t, 1))
}

func (g *generator) conversion(op ir.Op, t ir.Type) ir.Value {
	x, from, to := g.value(t), t.Kind(), ir.F32
	switch op {
	case ir.OpSExt, ir.OpZExt:
		to = ir.I64 - ir.Kind(g.r.IntN(int(ir.I64-from)))
	case ir.OpTrunc:
		to = ir.I8 + ir.Kind(g.r.IntN(int(from-ir.I8)))
		x = g.nearRange(x, to)
	case ir.OpFExt:
		to = ir.F64
	case ir.OpSToF, ir.OpUToF:
		to = oneOf(g, ir.F32, ir.F64)
	case ir.OpFToS:
		to = oneOf(g, ir.I32, ir.I64)
		x = g.within(x, -math.Ldexp(1, to.Bits()-1), math.Ldexp(1, to.Bits()-1))
	case ir.OpFToU:
		to = oneOf(g, ir.I32, ir.I64)
		x = g.within(x, -1, math.Ldexp(1, to.Bits()))
	case ir.OpFToHalf:
		to, x = ir.I16, g.withoutNaN(x)
	case ir.OpBitcast:
		if to = oneOf(g, dataKinds...); to == from || to.Size() > t.Size() || t.Size()/to.Size() > 256 {
			return x
		}
		return g.emit(op, to.Vector(t.Size()/to.Size()), g.withoutNaN(x))
	}
	return g.emit(op, t.WithKind(to), x)
}

// nearRange often brings x into the signed or unsigned range of a narrower kind, or just fails to.
func (g *generator) nearRange(x ir.Value, k ir.Kind) ir.Value {
	miss := func() int64 { return oneOf[int64](g, 0, 0, 0, 0, 0, -1, 1) }
	low := oneOf(g, 0, ^int64(k.Ones()>>1))
	low, high := low+miss(), low+int64(k.Ones())+miss()
	switch g.r.IntN(7) {
	case 0:
		return g.withInt(ir.OpMinS, g.withInt(ir.OpMaxS, x, low), high)
	case 1:
		return g.withInt(ir.OpMaxS, g.withInt(ir.OpMinS, x, high), low)
	case 2:
		return g.withInt(oneOf(g, ir.OpMinS, ir.OpMinU), oneOf(g, x, g.withInt(ir.OpShrU, x, 1)), high)
	case 3:
		return g.withInt(oneOf(g, ir.OpShrS, ir.OpShrU), x, int64(g.Type(x).Kind().Bits()-k.Bits())+miss())
	}
	return x
}

func (g *generator) crossLane(op ir.Op, t ir.Type) ir.Value {
	k, n := t.Kind(), t.Lanes()
	other := oneOf(g, n, n, 2, max(n/2, 2), min(2*n, 128))
	switch op {
	case ir.OpSplat:
		return g.emit(op, t, g.value(t.Elem()))
	case ir.OpVector:
		var parts []ir.Value
		size := oneOf(g, 0, 1, n/2, n/2, max(n/4, 1))
		for left := n; left > 0; {
			lanes := size
			for lanes == 0 || lanes > min(left, n/2) {
				lanes = 1 << g.r.IntN(7)
			}
			parts, left = append(parts, g.value(k.Vector(lanes))), left-lanes
		}
		return g.emit(op, t, parts...)
	case ir.OpExtract:
		return g.emit(op, t.Elem(), g.value(t), g.below(ir.TI32, n))
	case ir.OpInsert:
		return g.emit(op, t, g.value(t), g.value(t.Elem()), g.below(ir.TI32, n))
	case ir.OpShuffle:
		return g.shuffle(t, other)
	case ir.OpPermute:
		table := k.Vector(oneOf(g, n, n, min(4*n, 256)))
		numbers := oneOf(g, dataKinds[:4]...).Vector(other)
		return g.emit(op, k.Vector(other), g.value(table), g.below(numbers, min(table.Lanes(), 256)))
	case ir.OpLookUp:
		return g.emit(op, t, g.value(k.Vector(max(n, ir.LookUpLanes))), g.below(t, ir.LookUpLanes))
	case ir.OpMaskBits:
		return g.emit(op, ir.TI64, g.value(k.Vector(min(n, 64))))
	}
	return g.emit(op, ir.TBool, g.mask(n))
}

func (g *generator) shuffle(t ir.Type, lanes int) ir.Value {
	n, shift, block := t.Lanes(), g.r.IntN(256), 1<<g.r.IntN(5)
	choice := oneOf(g,
		func(int) int { return g.r.IntN(2 * n) },
		func(int) int { return g.r.IntN(n) },
		func(int) int { return shift },
		func(i int) int { return i + shift },
		func(i int) int { return i + shift*lanes },
		func(i int) int { return i ^ shift },
		func(i int) int { return 2*i + shift&1 },
		func(i int) int { return 4*i + shift&3 },
		func(i int) int { return i + g.r.IntN(2)*n },
		func(i int) int { return i/2 + i%2*n + shift&1*n/2 },
		func(i int) int { return i&-block + i%block/2 + i%2*n + shift&1*block/2 },
		func(i int) int { return i&-block + (i+shift)%block },
		func(i int) int { return (i/block*shift+1)*block + i%block },
	)
	pattern, wanted, loose := make([]uint64, lanes), make([]uint64, lanes), g.chance(25)
	for i := range pattern {
		pattern[i], wanted[i] = uint64(choice(i)%(2*n)), 1
		if loose && g.chance(30) {
			pattern[i], wanted[i] = ir.AnyLane, 0
		}
	}
	v := g.Raw(ir.OpShuffle, t.Kind().Vector(lanes), g.InternWords(pattern), 0, g.value(t), g.value(t))
	if !loose {
		return v
	}
	return g.where(g.ConstVector(ir.Bool, wanted), v)
}

// where keeps the lanes of v that a mask allows.
func (g *generator) where(mask, v ir.Value) ir.Value {
	return g.emit(ir.OpSelect, g.Type(v), mask, v, g.Int(g.Type(v), 1))
}

// mask is a Bool vector that is often all on, all off, or nearly so.
func (g *generator) mask(lanes int) ir.Value {
	t := ir.Bool.Vector(lanes)
	switch g.r.IntN(5) {
	case 0:
		return g.Int(t, 1)
	case 1, 2:
		return g.binary(oneOf(g, ir.OpEq, ir.OpNe), g.loaded(t.WithKind(ir.I32)), g.Int(t.WithKind(ir.I32), oneOf[int64](g, 1, 0x1234567)))
	}
	return g.value(t)
}

func (g *generator) memory(op ir.Op, t ir.Type) ir.Value {
	k, what := t.Kind(), fmt.Sprint(op, " ", t)
	switch op {
	case ir.OpLoad:
		scale := k.Size() * oneOf(g, 1, 1, 2, 3, 4)
		address := g.Raw(ir.OpIndex, ir.TPtr, int64(scale), 0, g.somewhere(k, t.Size()+16*scale), g.below(ir.TI64, 16))
		return g.Raw(op, t, aligned(t), oneOf(g, 0, 0, ir.Volatile), address)
	case ir.OpStore:
		slot := g.NewSlot(ir.Slot{Size: int64(t.Size()), Align: oneOf(g, 8, 16, 64)})
		g.Raw(op, ir.TVoid, aligned(t), 0, slot, g.value(t))
		before := g.Raw(ir.OpLoad, t, aligned(t), 0, slot)
		g.Raw(op, ir.TVoid, aligned(t), 0, slot, g.value(t.Elem()))
		g.observe(g.Raw(ir.OpLoad, t, aligned(t), 0, slot))
		return before
	case ir.OpAtomic:
		return g.atomic(t.Elem())
	case ir.OpLoadMasked, ir.OpStoreMasked:
		t = k.Vector(max(t.Lanes(), 2))
		mask := g.mask(t.Lanes())
		if op == ir.OpStoreMasked {
			g.Raw(op, ir.TVoid, aligned(t), 0, g.reserve(t.Size(), what), g.withoutNaN(g.value(t)), mask)
			return ir.None
		}
		address := g.emit(ir.OpSelect, ir.TPtr, g.emit(ir.OpAny, ir.TBool, mask), g.somewhere(k, t.Size()), g.Int(ir.TPtr, 0))
		return g.where(mask, g.Raw(op, t, aligned(t), 0, address, mask))
	}
	return g.indexed(op, k, max(t.Lanes(), 2))
}

func (g *generator) atomic(t ir.Type) ir.Value {
	m := ir.Mem{Align: t.Size(), Atomic: ir.AtomicOp(g.r.IntN(int(ir.AtomicCmpXchg) + 1))}
	first := g.value(t)
	args := []ir.Value{g.reserve(t.Size(), fmt.Sprint("atomic number ", m.Atomic)), g.value(t)}
	g.Raw(ir.OpStore, ir.TVoid, aligned(t), 0, args[0], first)
	if m.Atomic == ir.AtomicCmpXchg {
		args = append(args, oneOf(g, first, g.value(t)))
	}
	if g.chance(20) {
		g.emit(ir.OpFence, ir.TVoid)
	}
	return g.Raw(ir.OpAtomic, t, m.Aux(), 0, args...)
}

// indexed gathers or scatters around a base. Inactive lanes point far outside any buffer.
func (g *generator) indexed(op ir.Op, k ir.Kind, n int) ir.Value {
	const reach = 16
	run := min(oneOf(g, 1, 1, 1, 2, 4, 16), 256/n)
	t, scale := k.Vector(n*run), k.Size()*oneOf(g, 1, 1, run, 3)
	indices, mask := oneOf(g, ir.I32, ir.I64).Vector(n), g.mask(n)
	index := g.withInt(ir.OpSub, g.below(indices, reach), reach/2)
	index = g.emit(ir.OpSelect, indices, mask, index, g.Const(indices, indices.Kind().Ones()/3))
	if g.chance(25) {
		lanes := make([]uint64, n)
		for i := range lanes {
			lanes[i] = uint64(g.r.IntN(reach)-reach/2) & indices.Kind().Ones()
		}
		index = g.ConstVector(indices.Kind(), lanes)
	}
	aux, span := ir.Mem{Align: k.Size(), Size: int64(scale)}.Aux(), reach*scale+run*k.Size()
	if op == ir.OpScatter {
		base := g.reserve(span, fmt.Sprint("scatter ", t, " by ", indices))
		g.Raw(op, ir.TVoid, aux, 0, g.at(base, reach/2*scale), index, g.withoutNaN(g.value(t)), mask)
		return ir.None
	}
	v := g.Raw(op, t, aux, 0, g.at(g.somewhere(k, span), reach/2*scale), index, mask)
	pattern := make([]uint64, t.Lanes())
	for i := range pattern {
		pattern[i] = uint64(i / run)
	}
	return g.where(g.Raw(ir.OpShuffle, t.WithKind(ir.Bool), g.InternWords(pattern), 0, mask, mask), v)
}
