package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A loop along rows that is too large to unroll is staged instead. A leading loop loads a
// piece of each row into a private array, runs the original body over that, and then stores what
// the body has left in another. spmd moves the pieces whole, and the arrays cost it no gathers.

const (
	maxStagedTrips    = 16
	maxStagedAccesses = 8
	maxStagedLoopSize = 400
)

// staged is an access whose data passes through a private array.
type staged struct {
	rowWalk
	inst, array ir.Value
}

// planStaging returns the accesses to stage and the trips of a piece, which are 0 if the loop is better left alone.
func (w *loopWalker) planStaging() (plan []staged, trips int) {
	if w.facts.Alone || w.size() > maxStagedLoopSize || !w.endsOnlyAtHeader() || w.itemsMayMeet() {
		return nil, 0
	}
	var effects loopEffects
	w.findEffects(&effects)
	trips = maxStagedTrips
	for _, v := range effects.accesses {
		b := w.Inst(v).Block
		if w.Op(v) != ir.OpLoad && w.Op(v) != ir.OpStore || b == w.loop.Header || w.loops.Of(b) != w.loop || !w.dom.Dominates(b, w.latch()) {
			continue
		}
		if walk, n := w.rowWalkOf(v); n > 1 && !w.MovedType(v).IsVector() && w.movesFreely(v, &effects) {
			walk.address = w.Arg(v, 0)
			plan, trips = append(plan, staged{rowWalk: walk, inst: v}), min(trips, n)
		}
	}
	if len(plan) == 0 || len(plan) > maxStagedAccesses {
		return nil, 0
	}
	return plan, trips
}

// movesFreely reports whether an access may pass those of other trips. A trip may store where it has just loaded.
func (w *loopWalker) movesFreely(v ir.Value, effects *loopEffects) bool {
	at := locate(w.Func, v)
	anywhere := at
	anywhere.size = 0
	return w.Inst(v).Flags == 0 && w.MovedType(v) != ir.TPtr && !effects.clobbered.Has(at.space) &&
		!slices.ContainsFunc(effects.accesses, func(other ir.Value) bool {
			there := locate(w.Func, other)
			if other == v || w.Op(v) == ir.OpLoad && w.Op(other) == ir.OpLoad || !w.mayAlias(&anywhere, &there) {
				return false
			}
			load, store := v, other
			if w.Op(v) == ir.OpStore {
				load, store = other, v
			}
			stride, _ := w.walkOf(w.Arg(v, 0))
			return w.Op(load) != ir.OpLoad || w.Op(store) != ir.OpStore || !at.same(&there) || max(stride, -stride) < at.size ||
				slices.Index(effects.accesses, load) > slices.Index(effects.accesses, store)
		})
}

// cellOf is what an array holds for a type. Words spare spmd packing bytes only to unpack them.
func cellOf(t ir.Type) ir.Type {
	if t.Size() < wordBytes {
		return ir.TI32
	}
	return t
}

func (w *loopWalker) stage(s *source, plan []staged, trips int) {
	f := w.Func
	l := w.startLeadingLoop(trips, ir.None, w.startOf)
	b := ir.Builder{Func: f, At: l.body}
	inPiece := func(phi ir.Value) ir.Value { return l.heads[slices.Index(l.phis, phi)] }
	for i := range plan {
		a, size := &plan[i], cellOf(f.MovedType(plan[i].inst)).Size()
		b.Pos = f.Inst(a.inst).Pos
		a.first, a.array = w.valueGiven(&b, a.address, 2*maxSumSize, inPiece), f.NewSlot(ir.Slot{Size: int64(trips * size), Align: size})
	}
	movePieces(&b, plan, trips, ir.OpLoad)

	inner, after := f.NewBlock(), f.NewBlock()
	b.Jump(inner)
	c := copier{Builder: ir.Builder{Func: f, At: inner}, unit: w.unit}
	heads := make([]ir.Value, len(l.phis))
	for i, phi := range l.phis {
		heads[i] = c.Raw(ir.OpPhi, f.Type(phi), 0, 0, l.heads[i])
	}
	trip := c.Raw(ir.OpPhi, ir.TI64, 0, 0, f.Int(ir.TI64, 0))
	c.access = func(v ir.Value, args []ir.Value) (ir.Value, bool) {
		i := slices.IndexFunc(plan, func(a staged) bool { return a.inst == v })
		switch {
		case i < 0:
			return ir.None, false
		case f.Op(v) == ir.OpLoad:
			return plan[i].take(&c.Builder, trip), true
		}
		plan[i].put(&c.Builder, trip, args[1])
		return ir.None, true
	}
	carried := w.copyTrip(&c, s, heads)
	next := c.Raw(ir.OpAdd, ir.TI64, 0, ir.NoSignedWrap|ir.NoUnsignedWrap, trip, f.Int(ir.TI64, 1))
	c.Branch(c.BinaryInt(ir.OpLtU, next, int64(trips)), inner, after)
	for i, head := range heads {
		f.AppendArg(head, carried[i])
	}
	f.AppendArg(trip, next)

	b.At = after
	movePieces(&b, plan, trips, ir.OpStore)
	// Counters go on by sums of their own, so that the leading loop is seen to count.
	for i, phi := range l.phis {
		if step, sign := w.stepOf(factor{v: phi}); step != ir.None {
			carried[i] = b.Binary(ir.OpAdd, l.heads[i], b.BinaryInt(ir.OpMul, step, sign*int64(trips)))
		}
	}
	l.close(&b, carried, l.heads)
}

// movePieces fills the arrays of the loads, or empties those of the stores, in the order of the trips.
func movePieces(b *ir.Builder, plan []staged, trips int, op ir.Op) {
	for trip := range int64(trips) {
		for _, a := range plan {
			in := *b.Inst(a.inst)
			if b.Pos = in.Pos; in.Op != op {
				continue
			}
			address, index := b.Offset(a.first, trip*a.stride), b.Int(ir.TI64, trip)
			if op == ir.OpLoad {
				a.put(b, index, b.Load(in.Type, address, in.Mem()))
			} else {
				b.Store(address, a.take(b, index), in.Mem())
			}
		}
	}
}

func (a *staged) put(b *ir.Builder, trip, x ir.Value) {
	cell := cellOf(b.Type(x))
	b.Store(b.Index(a.array, trip, int64(cell.Size())), b.Convert(ir.OpZExt, cell.Kind(), x), ir.Mem{Space: ir.Private, Align: cell.Size()})
}

func (a *staged) take(b *ir.Builder, trip ir.Value) ir.Value {
	t := b.MovedType(a.inst)
	cell := cellOf(t)
	return b.Convert(ir.OpTrunc, t.Kind(), b.Load(cell, b.Index(a.array, trip, int64(cell.Size())), ir.Mem{Space: ir.Private, Align: cell.Size()}))
}
