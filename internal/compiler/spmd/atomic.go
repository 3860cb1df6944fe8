package spmd

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// Atomics run one lane after another. A work-group stays on one thread, so those
// on local memory are plain loads and stores.

func (o *output) scalarAtomic(m ir.Mem, address ir.Value, operands ...ir.Value) ir.Value {
	t := o.Type(operands[0])
	if m.Space == ir.Global && t != ir.TI16 && !m.Atomic.IsFloat() {
		return o.Raw(ir.OpAtomic, t, m.Aux(), 0, append([]ir.Value{address}, operands...)...)
	}
	return o.update(m, t, address, func(old ir.Value) ir.Value { return o.Combine(m.Atomic, old, operands...) })
}

// update replaces a value in memory by a function of it, in one indivisible step, and returns
// the old value. A half word is changed within its word, whose other half stays as it is.
func (o *output) update(m ir.Mem, t ir.Type, address ir.Value, change func(old ir.Value) ir.Value) (old ir.Value) {
	plain := ir.Mem{Space: m.Space, Align: m.Align}
	if m.Space != ir.Global {
		old = o.Load(t, address, plain)
		o.Store(address, change(old), plain)
		return old
	}
	word := max(t, ir.TI32)
	shift := o.Int(word, 0)
	if t != word {
		address, shift = containingWord(&o.Builder, address)
	}
	exchange := ir.Mem{Space: ir.Global, Atomic: ir.AtomicCmpXchg, Align: word.Size()}
	o.repeat(o.Raw(ir.OpLoad, word, plain.Aux(), ir.Volatile, address), func(expected ir.Value) (seen, again ir.Value) {
		old = o.Convert(ir.OpTrunc, t.Kind(), o.Binary(ir.OpShrU, expected, shift))
		wanted := change(old)
		if t != word {
			flips := o.Convert(ir.OpZExt, word.Kind(), o.Binary(ir.OpXor, old, wanted))
			wanted = o.Binary(ir.OpXor, expected, o.Binary(ir.OpShl, flips, shift))
		}
		// Most minima and maxima change nothing, and then leave the cache line shared.
		needed := o.Int(ir.TBool, 1)
		if m.Atomic == ir.AtomicFMin || m.Atomic == ir.AtomicFMax {
			needed = o.Binary(ir.OpNe, wanted, expected)
		}
		seen = o.either(needed, func() ir.Value { return o.Raw(ir.OpAtomic, word, exchange.Aux(), 0, address, wanted, expected) },
			func() ir.Value { return expected }, false)
		return seen, o.Binary(ir.OpNe, seen, expected)
	})
	return old
}

func (w *widener) atomic(v ir.Value, row int) ir.Value {
	in, args := w.src.Inst(v), w.src.Args(v)
	a, s := w.accessOf(v, row), w.src.shapes[args[0]]
	m := a.mem
	operands := make([]ir.Value, len(args)-1)
	for i := range operands {
		operands[i] = w.held(args[i+1], row, w.src.shapes[v])
	}
	switch {
	case w.lanes == 1:
		return w.scalarAtomic(m, w.scalarAddress(a), operands...)
	case s.level() && m.Atomic < ir.AtomicXchg:
		return w.atomicOnce(m, w.scalarAddress(a), operands[0])
	case s.level() && m.Atomic.IsFloat():
		return w.atomicInTurn(m, w.scalarAddress(a), operands[0])
	case s.scalar() && s.stride == int64(in.Type.Size()) && m.Space == ir.Local:
		old := w.move(a)
		a.data, a.site = w.Combine(m.Atomic, old, operands...), 0
		w.move(a)
		return old
	}
	return w.atomicByLane(v, row)
}

// atomicOnce combines the operands of all lanes, and makes one atomic operation of them.
func (w *widener) atomicOnce(m ir.Mem, address, x ir.Value) ir.Value {
	op := m.Atomic.Arithmetic()
	identity := w.identity(op, w.Type(x))
	x = w.Select(w.mask, x, identity)
	running := w.scan(op, x)
	old := w.scalarAtomic(m, address, w.Extract(running, w.lanes-1))
	return w.Binary(op, w.Splat(old, w.lanes), w.exclude(op, running, x, identity))
}

// atomicInTurn is atomicOnce for floats, whose sums must round as if the lanes had come one by one.
func (w *widener) atomicInTurn(m ir.Mem, address, x ir.Value) ir.Value {
	t := w.Type(x)
	neutral := t.Kind().Ones() // a NaN
	if m.Atomic == ir.AtomicFAdd {
		neutral ^= neutral >> 1 // negative zero
	}
	x = w.Select(w.mask, x, w.Const(t, neutral))
	olds := make([]ir.Value, w.lanes)
	w.update(m, t.Elem(), address, func(running ir.Value) ir.Value {
		for lane := range olds {
			olds[lane], running = running, w.Combine(m.Atomic, running, w.Extract(x, lane))
		}
		return running
	})
	return w.Vector(olds...)
}

// atomicByLane makes the operations one after another, with operands and results in arrays on the stack.
func (w *widener) atomicByLane(v ir.Value, row int) ir.Value {
	in, args := w.src.Inst(v), w.src.Args(v)
	w.note(SerialAtomic)
	base, index, scale := w.splitAddress(args[0], row)
	a := w.accessOf(v, row)
	w.checkScattered(a, base, index, scale)
	readers := []func(ir.Value) ir.Value{w.byLane(index)}
	for _, x := range args[1:] {
		if w.src.shapes[x].level() {
			readers = append(readers, w.byLane(w.value(x, row)))
		} else {
			readers = append(readers, w.byLane(w.vector(x, row)))
		}
	}
	t, results := w.wide(in.Type), ir.None
	if w.src.used[v] {
		results = w.NewSlot(ir.Slot{Size: int64(t.Size()), Align: t.Kind().Size()})
	}
	one := func(lane ir.Value) {
		operands := make([]ir.Value, len(readers))
		for i, read := range readers {
			operands[i] = read(lane)
		}
		old := w.scalarAtomic(a.mem, w.Index(base, w.resize(operands[0], ir.I64), scale), operands[1:]...)
		if results != ir.None {
			w.Store(w.Index(results, lane, int64(in.Type.Size())), old, onStack)
		}
	}
	if a.mem.Space == ir.Global && w.prefetches() {
		// A locked operation waits for its line, so only thus can the lanes' misses overlap.
		w.eachLane(true, func(lane ir.Value) { w.prefetch(w.Index(base, w.resize(readers[0](lane), ir.I64), scale), ir.ToWrite) })
	}
	w.eachLane(a.mem.Space != ir.Global, one)
	if results == ir.None {
		return w.Undef(t)
	}
	return w.Load(t, results, onStack)
}

var onStack = ir.Mem{Space: ir.Private}

// byLane returns a function that reads one lane of x. Going through the stack is cheaper than taking a vector apart.
func (w *widener) byLane(x ir.Value) func(lane ir.Value) ir.Value {
	t := w.Type(x)
	if !t.IsVector() {
		return func(ir.Value) ir.Value { return x }
	}
	slot := w.NewSlot(ir.Slot{Size: int64(t.Size()), Align: t.Kind().Size()})
	w.Raw(ir.OpStore, ir.TVoid, onStack.Aux(), ir.Volatile, slot, x)
	return func(lane ir.Value) ir.Value {
		return w.Raw(ir.OpLoad, t.Elem(), onStack.Aux(), ir.Volatile, w.Index(slot, lane, int64(t.Kind().Size())))
	}
}

// eachLane emits a loop over the active lanes. A cheap body is also unrolled, for when all are on.
func (w *widener) eachLane(cheap bool, body func(lane ir.Value)) {
	loop := func() ir.Value {
		w.repeat(w.maskBits(w.mask), func(left ir.Value) (ir.Value, ir.Value) {
			body(w.Unary(ir.OpCtz, left))
			left = w.Binary(ir.OpAnd, left, w.BinaryInt(ir.OpAdd, left, -1))
			return left, w.BinaryInt(ir.OpNe, left, 0)
		})
		return ir.None
	}
	if !cheap {
		loop()
		return
	}
	w.choose(w.Emit(ir.OpAll, ir.TBool, 0, 0, w.mask), func() ir.Value {
		for lane := range w.lanes {
			body(w.Int(ir.TI64, int64(lane)))
		}
		return ir.None
	}, loop)
}
