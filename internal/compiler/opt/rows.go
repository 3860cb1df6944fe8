package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A loop in which each work-item walks along a row of its own would gather one
// element a trip. unrollRows puts an unrolled copy before it, whose accesses
// differ by constants, so that spmd can move a piece of each row whole and
// transpose. The original loop does the remaining trips. Where the trips do not
// depend on each other the copy is made of vectors instead (strips.go).
const (
	rowBytes       = 32
	maxRowTrips    = 8
	maxRowLoopSize = 40
)

// rowWalk is an address that each trip advances by a constant.
type rowWalk struct {
	address, first ir.Value
	stride         int64
}

func unrollRows(u *unit) bool {
	if len(u.Blocks) < 3 {
		return false
	}
	h, changed := hoister{unit: u}, false
	if h.dom, h.loops = shapeLoops(u.Func); len(h.loops.Loops) == 0 {
		return false
	}
	h.variance = guessVarianceAlong(u, h.dom, 1)
	var s *source
	for _, h.loop = range h.loops.Loops {
		if !h.isSimpleCount() {
			continue
		}
		if strip := h.planStrip(); strip != nil {
			strip.emit()
			changed = true
		} else if walks, trips := h.findWalks(); trips > 1 && !h.endsRaggedly() {
			if s == nil {
				s = newSource(u.Func)
			}
			h.unrollRow(s, walks, trips)
			changed = true
		}
	}
	return changed
}

// isSimpleCount reports whether the loop is a test of "counter < end" and one small block that adds 1.
func (h *hoister) isSimpleCount() bool {
	blocks := h.loop.Blocks
	header, c := &h.Blocks[blocks[0]], condition(h.Func, blocks[0])
	if len(blocks) != 2 || header.Cold || header.Unroll == 1 || header.Succs[0] != blocks[1] ||
		len(header.Code)+len(h.Blocks[blocks[1]].Code) > maxRowLoopSize {
		return false
	}
	if op := h.Op(c); op != ir.OpLtS && op != ir.OpLtU || !h.isInvariant(h.Arg(c, 1)) {
		return false
	}
	step, sign := h.stepOf(factor{v: h.Arg(c, 0)})
	n, ok := h.ConstInt(step)
	return ok && n*sign == 1
}

// endsRaggedly reports whether each item reads where its row ends. Such rows are mostly short,
// and the end of a second loop would be a second branch to mispredict.
func (h *hoister) endsRaggedly() bool {
	end := h.Arg(condition(h.Func, h.loop.Header), 1)
	return h.Op(end) == ir.OpLoad && h.variance.varies(end)
}

// findWalks returns the loop's advancing addresses, and how many trips to unroll.
func (h *hoister) findWalks() (walks []rowWalk, trips int) {
	for _, b := range h.loop.Blocks {
		for _, v := range h.Blocks[b].Code {
			in := h.Inst(v)
			if clobbers(in) != 0 && in.Op != ir.OpAtomic {
				return nil, 0
			}
			if in.Op != ir.OpLoad && in.Op != ir.OpStore || in.Mem().Space == ir.Private {
				continue
			}
			address, _ := stripOffsets(h.Func, h.Arg(v, 0))
			stride, apart := h.walkOf(address)
			if stride == 0 {
				continue
			}
			walks = append(walks, rowWalk{address: address, stride: stride})
			if apart && stride == locate(h.Func, v).size {
				trips = max(trips, int(min(rowBytes/stride, maxRowTrips)))
			}
		}
	}
	return walks, trips
}

// walkOf returns the constant that each trip adds to an address, or 0; and
// whether neighbouring work-items seem not to be at neighbouring elements.
func (h *hoister) walkOf(address ir.Value) (stride int64, apart bool) {
	if h.Op(address) != ir.OpIndex || !h.isInvariant(h.Arg(address, 0)) {
		return 0, false
	}
	index := factor{v: h.Arg(address, 1)}
	if op := h.Op(index.v); op == ir.OpSExt || op == ir.OpZExt {
		index = factor{h.Arg(index.v, 0), op}
		if h.facts.SmallBuffers && h.Type(index.v) == ir.TI32 && h.isNamed(objectOf(h.Func, address)) {
			index.extend = ir.OpInvalid // an index that is in bounds is too far from wrapping for that to matter
		}
	}
	s := h.sumOf(index)
	if len(s.other) > 0 || len(s.stride) != 1 || s.stride[0].y.v != ir.None {
		return 0, false
	}
	step, ok := extendedInt(h.Func, s.stride[0].x.v, index.extend)
	if !ok {
		return 0, false
	}
	apart = !h.isUnitStride(h.Arg(address, 0), maxCongruenceDepth) || slices.ContainsFunc(s.fixed, func(t term) bool {
		return h.variance.varies(t.x.v) && (t.scale != 1 || t.y.v != ir.None || !h.isUnitStride(t.x.v, maxCongruenceDepth))
	})
	return step * s.stride[0].scale * h.Inst(address).Aux, apart
}

// isUnitStride reports whether v is uniform, or an id plus uniform values.
func (h *hoister) isUnitStride(v ir.Value, depth int) bool {
	switch in := h.Inst(v); {
	case !h.variance.varies(v) || in.Op == ir.OpWorkItem:
		return true
	case depth == 0 || in.Op == ir.OpIndex && in.Aux > 8:
		return false
	case in.Op == ir.OpAdd || in.Op == ir.OpSub || in.Op == ir.OpIndex || in.Op == ir.OpTrunc || in.Op == ir.OpSExt || in.Op == ir.OpZExt:
		return !slices.ContainsFunc(h.Args(v), func(a ir.Value) bool { return !h.isUnitStride(a, depth-1) })
	}
	return false
}

// leadingLoop is a loop before the current one that makes several of its trips at once.
type leadingLoop struct {
	top, body, after ir.BlockID
	phis, heads      []ir.Value // of the current loop, and of this one
}

// startLeadingLoop makes one whose phis start as first says. The caller fills the body, and calls close.
// Unless ahead is None, it is how far the counter is ahead of the one to be tested.
func (h *hoister) startLeadingLoop(trips int, ahead ir.Value, first func(phi ir.Value) ir.Value) leadingLoop {
	f, header := h.Func, h.loop.Header
	l, test := leadingLoop{phis: f.Phis(header)}, condition(f, header)
	l.after = f.SplitEdge(f.Blocks[header].Preds[fromPreheader], header)
	l.top = f.SplitEdge(f.Blocks[l.after].Preds[0], l.after)
	l.body = f.NewBlock()

	// It runs while counter + trips - 1 < end, which is tested so that nothing wraps.
	var end ir.Value
	beforeEnd(f, f.Blocks[l.top].Preds[0], func(b *ir.Builder) {
		op, least := ir.OpMaxU, int64(0)
		if end = f.Arg(test, 1); f.Op(test) == ir.OpLtS {
			op, least = ir.OpMaxS, -1<<(f.Type(end).Kind().Bits()-1)
		}
		end = b.BinaryInt(ir.OpSub, b.BinaryInt(op, end, least+int64(trips-1)), int64(trips-1))
	})
	b := reopen(f, l.top)
	for _, phi := range l.phis {
		start := first(phi)
		l.heads = append(l.heads, b.Raw(ir.OpPhi, f.Type(start), 0, 0, start))
	}
	counter := l.heads[slices.Index(l.phis, f.Arg(test, 0))]
	if ahead != ir.None {
		counter = b.Binary(ir.OpSub, counter, b.Convert(ir.OpTrunc, f.Type(counter).Kind(), ahead))
	}
	b.Raw(ir.OpBranch, ir.TVoid, 0, 0, b.Binary(f.Op(test), counter, end))
	f.AddEdge(l.top, l.body)
	slices.Reverse(f.Blocks[l.top].Succs)
	return l
}

// close gives the loop what its phis become, and the current loop what its own start with.
func (l *leadingLoop) close(b *ir.Builder, carried, results []ir.Value) {
	b.Jump(l.top)
	for i, head := range l.heads {
		b.AppendArg(head, carried[i])
		b.Args(l.phis[i])[fromPreheader] = results[i]
	}
}

func (h *hoister) unrollRow(s *source, walks []rowWalk, trips int) {
	f := h.Func
	l := h.startLeadingLoop(trips, ir.None, func(phi ir.Value) ir.Value { return f.Arg(phi, fromPreheader) })
	phis, carried := l.phis, slices.Clone(l.heads)
	c := copier{Builder: ir.Builder{Func: f, At: l.body}, unit: h.unit}
	for trip := range int64(trips) {
		for i, phi := range phis {
			s.values[phi] = carried[i]
		}
		for _, b := range h.loop.Blocks {
			code := f.Blocks[b].Code
			for _, v := range code[len(f.Phis(b)) : len(code)-1] {
				in := c.operands(s, v, 0)
				i := slices.IndexFunc(walks, func(w rowWalk) bool { return w.address == v })
				if i >= 0 && trip > 0 {
					s.values[v] = c.Offset(walks[i].first, trip*walks[i].stride)
				} else if s.values[v] = c.instruction(s, v, &in); i >= 0 {
					walks[i].first = s.values[v]
				}
			}
		}
		for i, phi := range phis {
			carried[i] = c.value(s, f.Arg(phi, fromLatch))
		}
	}
	l.close(&c.Builder, carried, l.heads)
	s.forget(h.loop)
}
