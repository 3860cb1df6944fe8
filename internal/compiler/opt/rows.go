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
	w := newLoopWalker(u)
	if w == nil {
		return false
	}
	s := sync.OnceValue(func() *source { return newSource(u.Func) })
	for _, w.loop = range w.loops.Loops {
		w.changed = w.countsUp() && w.lead(s) || w.changed
	}
	return w.changed
}

// lead puts the best kind of leading loop before the current one, and reports whether any is of use.
func (w *loopWalker) lead(s func() *source) bool {
	if strip := w.planStrip(); strip != nil {
		strip.emit()
		return true
	}
	// A row whose length is loaded, such as a vertex's edges, is mostly shorter than a piece,
	// and the end of a second loop would be a second branch to mispredict.
	ragged := !w.variance.comesFromIDs(w.Func, w.Arg(condition(w.Func, w.loop.Header), 1))
	if !w.isOneSmallBlock() {
		if ragged {
			return false
		}
		plan, trips := w.planStaging()
		if trips > 0 {
			w.stage(s(), plan, trips)
		}
		return trips > 0
	}
	walks, trips := w.findWalks()
	if ragged || trips < 2 {
		return false
	}
	w.unrollRow(s(), walks, min(trips, maxRowTrips))
	return true
}

func (w *loopWalker) isOneSmallBlock() bool {
	return len(w.loop.Blocks) == 2 && w.size() <= maxRowLoopSize
}

// findWalks returns the loop's advancing addresses, and how many trips make a piece of a row.
func (w *loopWalker) findWalks() (walks []rowWalk, trips int) {
	for b := range w.loopBlocks {
		for _, v := range w.Blocks[b].Code {
			if mayMeet(w.Inst(v)) {
				return nil, 0
			} else if w.MovedType(v) == ir.TVoid {
				continue
			}
			if walk, n := w.rowWalkOf(v); walk.stride != 0 {
				walks, trips = append(walks, walk), max(trips, n)
			}
		}
	}
	return walks, trips
}

// rowWalkOf returns how a load or store advances, and the trips that make a piece if each item has a row of its own.
func (w *loopWalker) rowWalkOf(access ir.Value) (walk rowWalk, trips int) {
	if w.Inst(access).Mem().Space == ir.Private {
		return walk, 0
	}
	walk.address, _ = stripOffsets(w.Func, w.Arg(access, 0))
	stride, apart := w.walkOf(walk.address)
	walk.stride, stride = stride, max(stride, -stride)
	if size := int64(w.MovedType(access).Size()); apart && (stride == size || stride == 2*size || stride == 4*size && size < wordBytes) {
		trips = int(rowBytes / stride)
	}
	return walk, trips
}

// walkOf returns the constant that each trip adds to an address, or 0; and
// whether neighbouring work-items seem not to be at neighbouring elements.
func (w *loopWalker) walkOf(address ir.Value) (stride int64, apart bool) {
	if w.Op(address) != ir.OpIndex || !w.isInvariant(w.Arg(address, 0)) {
		return 0, false
	}
	index := factor{v: w.Arg(address, 1)}
	if op := w.Op(index.v); op == ir.OpSExt || op == ir.OpZExt {
		index = factor{w.Arg(index.v, 0), op}
		if w.facts.SmallBuffers && w.Type(index.v) == ir.TI32 && w.isNamed(objectOf(w.Func, address)) {
			index.extend = ir.OpInvalid // an index that is in bounds is too far from wrapping for that to matter
		}
	}
	s := w.sumOf(index)
	if s.hadOther || len(s.stride) != 1 || s.stride[0].y.v != ir.None {
		return 0, false
	}
	step, ok := extendedInt(w.Func, s.stride[0].x.v, index.extend)
	if !ok {
		return 0, false
	}
	if step *= s.stride[0].scale; index.extend == ir.OpInvalid {
		step = w.Type(index.v).Kind().Signed(uint64(step))
	}
	apart = !w.variance.isUnitStride(w.Func, w.Arg(address, 0), maxCongruenceDepth) || slices.ContainsFunc(s.fixed, func(t term) bool {
		return w.variance.varies(t.x.v) && (t.scale != 1 || t.y.v != ir.None || !w.variance.isUnitStride(w.Func, t.x.v, maxCongruenceDepth))
	})
	return step * w.Inst(address).Aux, apart
}

func (w *loopWalker) unrollRow(s *source, walks []rowWalk, trips int) {
	f := w.Func
	l := w.startLeadingLoop(trips, ir.None, w.startOf)
	phis, carried := l.phis, slices.Clone(l.heads)
	c := copier{Builder: ir.Builder{Func: f, At: l.body}, unit: w.unit}
	for trip := range int64(trips) {
		for i, phi := range phis {
			s.values[phi] = carried[i]
		}
		for _, b := range w.loop.Blocks {
			code := f.Blocks[b].Code
			for _, v := range code[len(f.Phis(b)) : len(code)-1] {
				in := c.operands(s, v, 0)
				i := slices.IndexFunc(walks, func(walk rowWalk) bool { return walk.address == v })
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
	s.forget(w.loop)
}
