package opt

import (
	"slices"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A loop in which each work-item walks along a row of its own would gather one
// element a trip. unrollRows puts an unrolled copy before it, whose accesses
// differ by constants, so that spmd can move a piece of each row whole and
// transpose. The original loop does the remaining trips. Where the trips do not
// depend on each other the copy is made of vectors instead (strips.go), and a large loop
// is staged (stage.go).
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
	h := newLoopWalker(u)
	if h == nil {
		return false
	}
	s := sync.OnceValue(func() *source { return newSource(u.Func) })
	for _, h.loop = range h.loops.Loops {
		h.changed = h.countsUp() && h.lead(s) || h.changed
	}
	return h.changed
}

// lead puts the best kind of leading loop before the current one, and reports whether any is of use.
func (h *hoister) lead(s func() *source) bool {
	// A row whose length is loaded, such as a vertex's edges, is mostly shorter than a piece,
	// and the end of a second loop would be a second branch to mispredict.
	ragged := !h.variance.comesFromIDs(h.Func, h.Arg(condition(h.Func, h.loop.Header), 1))
	if !h.isOneSmallBlock() {
		if ragged {
			return false
		}
		plan, trips := h.planStaging()
		if trips > 0 {
			h.stage(s(), plan, trips)
		}
		return trips > 0
	}
	if strip := h.planStrip(); strip != nil {
		strip.emit()
		return true
	}
	walks, trips := h.findWalks()
	if ragged || trips < 2 {
		return false
	}
	h.unrollRow(s(), walks, min(trips, maxRowTrips))
	return true
}

// countsUp reports whether the loop's header tests "counter < end", and each trip adds 1.
func (h *hoister) countsUp() bool {
	header, c := &h.Blocks[h.loop.Header], condition(h.Func, h.loop.Header)
	if op := h.Op(c); op != ir.OpLtS && op != ir.OpLtU || header.Cold || header.Unroll == 1 || !h.isInvariant(h.Arg(c, 1)) ||
		h.loop.Contains(header.Succs[1]) {
		return false
	}
	step, sign := h.stepOf(factor{v: h.Arg(c, 0)})
	n, ok := h.ConstInt(step)
	return ok && n*sign == 1
}

func (h *hoister) isOneSmallBlock() bool {
	return len(h.loop.Blocks) == 2 && h.size() <= maxRowLoopSize
}

// findWalks returns the loop's advancing addresses, and how many trips make a piece of a row.
func (h *hoister) findWalks() (walks []rowWalk, trips int) {
	for b := range h.loopBlocks {
		for _, v := range h.Blocks[b].Code {
			if mayMeet(h.Inst(v)) {
				return nil, 0
			} else if h.MovedType(v) == ir.TVoid {
				continue
			}
			if walk, n := h.rowWalkOf(v); walk.stride != 0 {
				walks, trips = append(walks, walk), max(trips, n)
			}
		}
	}
	return walks, trips
}

// loopBlocks yields the blocks of the loop that are in no inner one.
func (h *hoister) loopBlocks(yield func(ir.BlockID) bool) {
	for _, b := range h.loop.Blocks {
		if h.loops.Of(b) == h.loop && !yield(b) {
			return
		}
	}
}

// rowWalkOf returns how a load or store advances, and the trips that make a piece if each item has a row of its own.
func (h *hoister) rowWalkOf(access ir.Value) (walk rowWalk, trips int) {
	if h.Inst(access).Mem().Space == ir.Private {
		return walk, 0
	}
	walk.address, _ = stripOffsets(h.Func, h.Arg(access, 0))
	stride, apart := h.walkOf(walk.address)
	walk.stride, stride = stride, max(stride, -stride)
	if size := int64(h.MovedType(access).Size()); apart && (stride == size || stride == 2*size || stride == 4*size && size < wordBytes) {
		trips = int(rowBytes / stride)
	}
	return walk, trips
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
	if s.hadOther || len(s.stride) != 1 || s.stride[0].y.v != ir.None {
		return 0, false
	}
	step, ok := extendedInt(h.Func, s.stride[0].x.v, index.extend)
	if !ok {
		return 0, false
	}
	if step *= s.stride[0].scale; index.extend == ir.OpInvalid {
		step = h.Type(index.v).Kind().Signed(uint64(step))
	}
	apart = !h.isUnitStride(h.Arg(address, 0), maxCongruenceDepth) || slices.ContainsFunc(s.fixed, func(t term) bool {
		return h.variance.varies(t.x.v) && (t.scale != 1 || t.y.v != ir.None || !h.isUnitStride(t.x.v, maxCongruenceDepth))
	})
	return step * h.Inst(address).Aux, apart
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

func (h *hoister) unrollRow(s *source, walks []rowWalk, trips int) {
	f := h.Func
	l := h.startLeadingLoop(trips, ir.None, h.startOf)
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
