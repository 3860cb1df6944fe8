package spmd

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// The collectives of a sub-group are operations across the lanes of a gang, whose
// mask says which items are active. Its barrier needs no code. Those of a
// work-group are in totals.go.

// needsSubGroupGangs reports whether each gang of a function must be a single sub-group.
func needsSubGroupGangs(f *ir.Func) bool {
	return slices.ContainsFunc(f.Insts, func(in ir.Inst) bool {
		return in.Op == ir.OpCollective || in.Op == ir.OpWorkItem && ir.WorkItem(in.Aux) == ir.SubGroupLane
	})
}

func (a *analysis) collectiveShape(v ir.Value) shape {
	agree, args := false, a.Args(v)
	switch a.Inst(v).Collective().Action {
	case readTotal:
		return uniform
	case ir.Ballot:
		agree = true
	case ir.Shuffle:
		agree = a.shapes[args[0]].level() || a.shapes[args[1]].level()
	case ir.Reduce:
		cluster, constant := a.ConstBits(args[1])
		agree = constant && cluster >= uint64(a.facts.SubGroup)
	}
	if agree && !a.wholeGroup {
		return uniform
	}
	return a.own()
}

func (w *widener) emitCollective(v ir.Value) {
	how, args := w.src.Inst(v).Collective(), w.src.Args(v)
	var result ir.Value
	switch how.Action {
	case ir.Wait:
		return
	case ir.Ballot:
		result = w.Convert(ir.OpTrunc, ir.I32, w.maskBits(w.Binary(ir.OpAnd, w.vector(args[0], 0), w.mask)))
	case ir.Shuffle:
		result = w.shuffle(args[0], args[1])
	case ir.Reduce:
		if x := w.contributions(how.Op, args[0]); w.src.shapes[v].scalar() {
			result = w.reduce(how.Op, x)
		} else {
			result = w.reduceClusters(how.Op, x, args[1])
		}
	case ir.InclusiveScan, ir.ExclusiveScan:
		x := w.contributions(how.Op, args[0])
		if result = w.scan(how.Op, x); how.Action == ir.ExclusiveScan {
			result = w.exclude(how.Op, result, x, w.identity(how.Op, w.Type(x)))
		}
	default:
		result = w.useTotal(v)
	}
	if result != ir.None {
		// A shape is the join of all that it has been, so it may be wider than the result.
		if !w.src.shapes[v].scalar() && !w.Type(result).IsVector() {
			result = w.spread(result, 0)
		}
		w.set(v, 0, result)
	}
}

func (w *widener) shuffle(x, lane ir.Value) ir.Value {
	switch {
	case w.src.shapes[x].level():
		return w.value(x, 0)
	case w.src.shapes[lane].level():
		return w.oneLane(w.vector(x, 0), w.BinaryInt(ir.OpAnd, w.value(lane, 0), int64(w.lanes-1)))
	}
	return w.permute(w.vector(x, 0), w.BinaryInt(ir.OpAnd, w.vector(lane, 0), int64(w.lanes-1)))
}

// oneLane reads a lane through memory unless its number is constant. A vector from an earlier
// block is stored there, and so only once for a loop that broadcasts each lane in turn.
func (o *output) oneLane(x, number ir.Value) ir.Value {
	t, made := o.Type(x), o.Inst(x).Block
	if o.Op(number) == ir.OpConst || made == ir.NoBlock || made == o.At {
		return o.Emit(ir.OpExtract, t.Elem(), 0, 0, x, number)
	}
	size := t.Kind().Size()
	slot, stack := o.NewSlot(ir.Slot{Size: int64(t.Size()), Align: min(t.Size(), o.Target.VectorBytes())}), ir.Mem{Space: ir.Private, Align: size}
	o.InsertBeforeEnd(made, o.New(ir.OpStore, ir.TVoid, stack.Aux(), slot, x))
	return o.Load(t.Elem(), o.Index(slot, o.Convert(ir.OpZExt, ir.I64, number), int64(size)), stack)
}

// permute moves the halves of 64-bit lanes apart, which leaves fewer registers to select among.
func (o *output) permute(x, lanes ir.Value) ir.Value {
	t := o.Type(x)
	if o.Op(lanes).Is(ir.Floating) || t.Kind().Size() <= wordSize {
		return o.Emit(ir.OpPermute, t, 0, 0, x, lanes)
	}
	halves := o.deinterleave(o.Bitcast(ir.I32.Vector(2*t.Lanes()), x), 2)
	return o.Bitcast(t, o.interleave([]ir.Value{o.permute(halves[0], lanes), o.permute(halves[1], lanes)}))
}

func (o *output) identity(op ir.Op, t ir.Type) ir.Value { return o.Const(t, ir.Identity(op, t.Kind())) }

// contributions is x in the active lanes, and the identity in the others.
func (w *widener) contributions(op ir.Op, x ir.Value) ir.Value {
	all := w.vector(x, 0)
	return w.Select(w.mask, all, w.identity(op, w.Type(all)))
}

// reduce combines all the lanes into a scalar. It narrows x to 16 bytes, and then works within those.
func (o *output) reduce(op ir.Op, x ir.Value) ir.Value {
	for step := o.Type(x).Lanes() / 2; step > 0; step /= 2 {
		lanes := min(max(step, 16/o.Type(x).Kind().Size()), o.Type(x).Lanes())
		x = o.Binary(op, o.pick(x, x, lanes, func(i int) int { return i }), o.pick(x, x, lanes, func(i int) int { return i ^ step }))
	}
	return o.Extract(x, 0)
}

func (w *widener) reduceClusters(op ir.Op, x, size ir.Value) ir.Value {
	for step := w.lanes / 2; step > 0; step /= 2 {
		first, second := x, w.pick(x, x, w.lanes, func(i int) int { return i ^ step })
		if !op.Is(ir.Commutative) {
			first, second = w.pick(x, x, w.lanes, func(i int) int { return i &^ step }), w.pick(x, x, w.lanes, func(i int) int { return i | step })
		}
		sizes := w.vector(size, 0)
		x = w.Select(w.Binary(ir.OpLtU, w.Int(w.Type(sizes), int64(step)), sizes), w.Binary(op, first, second), x)
	}
	return x
}

// scan combines each lane with those before it.
func (o *output) scan(op ir.Op, x ir.Value) ir.Value {
	lanes, identity := o.Type(x).Lanes(), o.identity(op, o.Type(x))
	for step := 1; step < lanes; step *= 2 {
		x = o.Binary(op, o.pick(x, identity, lanes, func(i int) int {
			if partner := ir.ScanPartner(i, step); partner >= 0 {
				return partner
			}
			return lanes + i
		}), x)
	}
	return x
}

// exclude turns an inclusive scan of x, which began from the lanes of start, into an exclusive one.
func (o *output) exclude(op ir.Op, inclusive, x, start ir.Value) ir.Value {
	lanes := o.Type(x).Lanes()
	switch {
	case lanes == 1:
		return start
	case op == ir.OpAdd:
		return o.Binary(ir.OpSub, inclusive, x)
	case op == ir.OpXor:
		return o.Binary(ir.OpXor, inclusive, x)
	}
	return o.pick(start, inclusive, lanes, func(i int) int { return lanes + i - 1 })
}
