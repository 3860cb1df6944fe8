package spmd

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// The processor fetches ahead along runs of memory by itself. It cannot foresee
// a loop that jumps by pages, nor x[index[k]] beyond the mispredicted end of a
// short loop. Prefetches for those only cost time where the data is near
// already, so they are a Choice, which is offered if there is a place for one.

const (
	// farStep is the bytes from one trip to the next that the processor does not follow.
	farStep = 2048
	// The trips by which a prefetch leads an access that steps far, and one through an index.
	farLead, indirectLead = 4, 16
	// maxAddressDepth bounds the operations that are searched behind an address.
	maxAddressDepth = 8
)

// motion is what each trip of a loop adds to a value: step, times factor unless that is None.
type motion struct {
	step   int64
	factor ir.Value // from outside the loop
}

// lookahead is what an access in a loop prefetches.
type lookahead struct {
	motion             // of its address
	far     bool       // its own address, some trips on
	targets []ir.Value // the accesses whose addresses follow from what it loads
}

// prefetches reports whether to use a place for prefetching. If that has not been chosen, it is offered.
func (w *widener) prefetches() bool {
	if w.fallback || w.Blocks[w.At].Cold {
		return false
	}
	if !w.Choice.Prefetch {
		w.offer(w.Choice.Prefetching(), prefetchCost, maxResizedCost)
	}
	return w.Choice.Prefetch
}

// lookAhead emits the prefetches that go before an access.
func (w *widener) lookAhead(v ir.Value) {
	if w.lookaheads == nil {
		w.lookaheads = w.src.findLookaheads()
	}
	ahead := w.lookaheads[v]
	if ahead == nil || !w.prefetches() {
		return
	}
	p := w.src.Arg(v, 0)
	for row := range w.rowsOf(p) {
		if ahead.far {
			steps := w.Int(ir.TI64, 1)
			if ahead.factor != ir.None {
				steps = w.resize(w.value(ahead.factor, row), ir.I64)
			}
			w.prefetchFor(v, w.Index(w.value(p, row), w.BinaryInt(ir.OpMul, steps, farLead*ahead.step), 1))
		} else {
			w.prefetchTargets(v, row, ahead)
		}
	}
}

// prefetchTargets loads a later index, if the buffer has one. That may well be another item's.
func (w *widener) prefetchTargets(load ir.Value, row int, ahead *lookahead) {
	t, p, lead := w.src.Type(load), w.value(w.src.Arg(load, 0), row), indirectLead*ahead.step
	argument := w.src.argumentOf(w.src.Arg(load, 0))
	buffer := object{kind: bufferArgument, index: argument, offset: int64(w.module.Kernels[0].Args[argument].Offset)}
	offset, count := w.placeIn(buffer, p, w.Int(ir.TI64, lead+int64(t.Size())))
	if in := *w.Inst(p); in.Op == ir.OpIndex && in.Aux > 0 && in.Aux < SmallLimit && w.Arg(p, 0) == w.argument(argument) {
		offset, count = w.Arg(p, 1), w.indexAt(count, in.Aux, ir.I64) // the loop then has nothing to scale
	}
	w.choose(w.Binary(ir.OpLtU, offset, count), func() ir.Value {
		index, l := w.Load(t, w.Offset(p, lead), ir.Mem{}), w.src.loops.Of(w.src.Inst(load).Block)
		var later func(v ir.Value) ir.Value
		later = func(v ir.Value) ir.Value {
			switch {
			case v == load:
				return index
			case !l.Contains(w.src.Inst(v).Block):
				return w.value(v, row)
			}
			return w.firstLane(v, w.src.shapes, later)
		}
		for _, target := range ahead.targets {
			w.prefetchFor(target, later(w.src.Arg(target, 0)))
		}
		return ir.None
	}, func() ir.Value { return ir.None })
}

// prefetchFor fetches the lines that a row would touch, if lane 0 of an access were at first.
func (w *widener) prefetchFor(access, first ir.Value) {
	intent := ir.ToWrite
	// Minima and maxima mostly change nothing, and then only read.
	if in := w.src.Inst(access); in.Op == ir.OpLoad || in.Op == ir.OpAtomic && isExtreme(in.Mem().Atomic) {
		intent = ir.ToRead
	}
	bytes := max(w.src.shapes[w.src.Arg(access, 0)].stride*int64(w.lanes), int64(w.src.MovedType(access).Size()), 1)
	for at := int64(0); at < bytes; at += cacheLine {
		w.prefetch(w.Offset(first, at), intent)
	}
}

func isExtreme(op ir.AtomicOp) bool {
	return op >= ir.AtomicMinS && op <= ir.AtomicMaxU || op == ir.AtomicFMin || op == ir.AtomicFMax
}

func (o *output) prefetch(address ir.Value, intent ir.Intent) {
	o.Raw(ir.OpPrefetch, ir.TVoid, int64(intent), 0, address)
}

// findLookaheads takes, of the accesses in each loop, the first to each line of global memory.
func (a *analysis) findLookaheads() map[ir.Value]*lookahead {
	type line struct {
		origin
		number int64
		loop   *ir.Loop
	}
	found, seen := map[ir.Value]*lookahead{}, map[line]bool{}
	for _, b := range a.order {
		l := a.loops.Of(b)
		if l == nil || a.Blocks[b].Cold {
			continue
		}
		for _, v := range a.Blocks[b].Code {
			if in := a.Inst(v); !isAccess(in.Op) || in.Mem().Space != ir.Global || in.Flags&ir.Streaming != 0 {
				continue
			}
			p := a.Arg(v, 0)
			if s := a.shapes[p]; !s.scalar() || s.stride < 0 || s.stride > cacheLine {
				continue
			}
			o, offset := a.originOf(p, a.facts.SmallBuffers)
			if at := (line{o, offset / cacheLine, l}); !seen[at] {
				seen[at] = true
				a.addLookahead(found, v, l)
			}
		}
	}
	return found
}

func (a *analysis) addLookahead(found map[ir.Value]*lookahead, v ir.Value, l *ir.Loop) {
	if m, ok := a.motionOf(a.Arg(v, 0), l, maxAddressDepth); ok {
		if m.factor != ir.None || magnitude(m.step) >= farStep {
			found[v] = &lookahead{motion: m, far: true}
		}
		return
	}
	// A narrower index reaches too little memory to miss the caches.
	load, ok := a.soleLoad(a.Arg(v, 0), l, maxAddressDepth)
	if !ok || load == ir.None || a.Type(load) != ir.TI32 && a.Type(load) != ir.TI64 || a.loops.Of(a.Inst(load).Block) != l {
		return
	}
	in, p := a.Inst(load), a.Arg(load, 0)
	m, ok := a.motionOf(p, l, maxAddressDepth)
	if !ok || m.factor != ir.None || m.step <= 0 || m.step >= farStep || in.Flags != 0 || in.Mem().Space != ir.Global || a.argumentOf(p) < 0 {
		return
	}
	if found[load] == nil {
		found[load] = &lookahead{motion: m}
	}
	found[load].targets = append(found[load].targets, v)
}

// soleLoad reports whether lane 0 of v can be computed from values outside a loop and at most one load, which it returns.
func (a *analysis) soleLoad(v ir.Value, l *ir.Loop, depth int) (load ir.Value, ok bool) {
	switch in := a.Inst(v); {
	case !a.shapes[v].scalar():
		return ir.None, false
	case !l.Contains(in.Block):
		return ir.None, true
	case in.Op == ir.OpLoad:
		return v, true
	case depth == 0 || !in.Op.Is(ir.Pure) || len(a.Args(v)) > 2:
		return ir.None, false
	}
	for i, x := range a.Args(v) {
		if a.Op(v) == ir.OpIndex && i == 1 {
			x = a.steppingIndex(x, a.shapes)
		}
		other, ok := a.soleLoad(x, l, depth-1)
		if !ok || other != ir.None && load != ir.None && other != load {
			return ir.None, false
		}
		load = max(load, other)
	}
	return load, true
}

// argumentOf returns the number of the argument that an address indexes, or -1.
func (g *graph) argumentOf(p ir.Value) int {
	for range maxAddressDepth {
		if in := g.Inst(p); in.Op == ir.OpParam && int(in.Aux) < g.arguments {
			return int(in.Aux)
		} else if in.Op == ir.OpIndex {
			p = g.Arg(p, 0)
		}
	}
	return -1
}

// motionOf reports whether v moves evenly in a loop. It overlooks wrapping, which can only misplace a prefetch.
func (a *analysis) motionOf(v ir.Value, l *ir.Loop, depth int) (motion, bool) {
	in, args := a.Inst(v), a.Args(v)
	switch {
	case !l.Contains(in.Block):
		return motion{}, true
	case depth == 0:
		return motion{}, false
	}
	switch in.Op {
	case ir.OpPhi:
		return a.counterMotion(v, l)
	case ir.OpSExt, ir.OpZExt, ir.OpTrunc:
		return a.motionOf(args[0], l, depth-1)
	case ir.OpShl:
		m, ok := a.motionOf(args[0], l, depth-1)
		count, constant := a.ConstInt(args[1])
		return motion{m.step << (count & 63), m.factor}, ok && constant
	case ir.OpMul:
		x, y := args[0], args[1]
		if l.Contains(a.Inst(y).Block) {
			x, y = y, x
		}
		m, ok := a.motionOf(x, l, depth-1)
		m, scales := a.scaled(m, y, l)
		return m, ok && scales
	case ir.OpAdd, ir.OpSub, ir.OpIndex:
		x, okX := a.motionOf(args[0], l, depth-1)
		y, okY := a.motionOf(args[1], l, depth-1)
		y.step *= weightOfSecond(in)
		return motion{x.step + y.step, max(x.factor, y.factor)}, okX && okY && (x.step == 0 || y.step == 0 || x.factor == y.factor)
	}
	return motion{}, false
}

// weightOfSecond is what a sum, a difference or an OpIndex multiplies its second operand by.
func weightOfSecond(in *ir.Inst) int64 {
	switch in.Op {
	case ir.OpSub:
		return -1
	case ir.OpIndex:
		return in.Aux
	}
	return 1
}

func (a *analysis) counterMotion(phi ir.Value, l *ir.Loop) (motion, bool) {
	if a.Inst(phi).Block != l.Header {
		return motion{}, false
	}
	// An int that steps by a size_t is extended for the sum.
	bare := func(v ir.Value) ir.Value {
		if op := a.Op(v); op == ir.OpSExt || op == ir.OpZExt || op == ir.OpTrunc {
			return a.Arg(v, 0)
		}
		return v
	}
	next := bare(a.Arg(phi, 1))
	i := slices.IndexFunc(a.Args(next), func(x ir.Value) bool { return bare(x) == phi })
	if op := a.Op(next); op == ir.OpAdd && i >= 0 || (op == ir.OpSub || op == ir.OpIndex) && i == 0 {
		return a.scaled(motion{step: weightOfSecond(a.Inst(next))}, a.Arg(next, 1-i), l)
	}
	return motion{}, false
}

func (a *analysis) scaled(m motion, by ir.Value, l *ir.Loop) (motion, bool) {
	if c, ok := a.ConstInt(by); ok {
		return motion{m.step * c, m.factor}, true
	}
	return motion{m.step, by}, m.factor == ir.None && !l.Contains(a.Inst(by).Block) && a.shapes[by].level() && !a.Type(by).IsVector()
}
