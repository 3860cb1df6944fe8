package opt

import (
	"math"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Versioning takes checks out of innermost loops. A check is a branch to a cold
// block that every trip passes, on a condition that is invariant or that says
// x < limit for an x with a stride. If it holds for the first trip and the last
// it holds for all, and a copy of the loop without it runs. Otherwise the loop
// runs as it was, and fails where it would have. The tests before the loop rely
// on no promise of the program's, since the checks may be what makes it safe.

// version is a loop whose copy may avoid some blocks if safe is true.
type version struct {
	loop    *ir.Loop
	safe    ir.Value
	avoided []ir.BlockID
}

// span is the checks that have one limit, move alike, and run in the same trips.
type span struct {
	sum
	highest   int64 // of their constants; that of the sum is the lowest
	limit     ir.Value
	afterTest bool
}

const (
	maxVersionedBlocks = 512
	maxSpans           = 16
	// minVersionedTrips is how often a loop must run, where that is known, to repay the tests.
	minVersionedTrips = 6
	// Strides, constants and trips stay below this, so that no product overflows.
	maxSpanFactor = 1 << 31
)

func (h *hoister) planVersion() {
	if !h.loop.Innermost || h.cold[h.loop.Header] || len(h.loop.Blocks) > maxVersionedBlocks {
		return
	}
	plan := version{loop: h.loop}
	count, counted := h.findCount()
	counted = counted && !h.isRemainder(&count)
	var spans []span
	var invariant []ir.BlockID
	for b := range h.ownBlocks {
		c, succs := condition(h.Func, b), h.Blocks[b].Succs
		if c == ir.None || !h.Blocks[succs[1]].Cold || len(h.Blocks[succs[1]].Preds) > 1 || !h.loop.Contains(succs[0]) || !h.dom.Dominates(b, h.latch()) {
			continue
		}
		if h.isInvariant(c) {
			invariant = append(invariant, b)
		} else if !counted || !h.addCheck(&spans, c, b != count.block && h.dom.Dominates(count.block, b)) {
			continue
		}
		plan.avoided = append(plan.avoided, succs[1])
	}
	if len(plan.avoided) == 0 {
		return
	}
	beforeEnd(h.Func, h.preheader, func(b *ir.Builder) {
		t := tests{b, b.Const(ir.TBool, 1)}
		for _, check := range invariant {
			t.and(condition(h.Func, check))
		}
		if len(spans) > 0 {
			trips := count.emit(&t)
			if n, ok := b.ConstInt(trips); ok && n < minVersionedTrips {
				return
			}
			for i := range spans {
				spans[i].emit(&t, trips)
			}
		}
		// A use in the preheader lets closeLoops see it.
		plan.safe = b.Raw(ir.OpAnd, ir.TBool, 0, 0, t.all, t.all)
		h.versions = append(h.versions, plan)
	})
}

// isRemainder reports whether a loop takes over the counter of an earlier one, as
// it does to make the few trips that unrolling leaves. Those do not repay the tests.
func (h *hoister) isRemainder(c *count) bool {
	start := c.start
	for h.Op(start) == ir.OpPhi && len(h.Args(start)) == 1 {
		start = h.Arg(start, 0)
	}
	if h.Op(start) != ir.OpPhi {
		return false
	}
	block := h.Inst(start).Block
	earlier := h.loops.Of(block)
	if earlier == nil || earlier.Header != block || earlier.Contains(h.loop.Header) {
		return false
	}
	next := h.Arg(start, fromLatch)
	if h.Op(next) != ir.OpAdd || h.Arg(next, 0) != start {
		return false
	}
	step, _ := h.ConstInt(h.Arg(next, 1))
	return step > c.step
}

func (h *hoister) addCheck(spans *[]span, c ir.Value, afterTest bool) bool {
	if h.Op(c) != ir.OpLtU || h.Type(h.Arg(c, 0)) != ir.TI64 || !h.isInvariant(h.Arg(c, 1)) {
		return false
	}
	s := span{sum: h.sumOf(factor{v: h.Arg(c, 0)}), limit: h.Arg(c, 1), afterTest: afterTest}
	if len(s.other) > 0 || s.constant <= -maxSpanFactor || s.constant >= maxSpanFactor {
		return false
	}
	i := slices.IndexFunc(*spans, func(t span) bool { return t.limit == s.limit && t.afterTest == afterTest && t.movesLike(&s.sum) })
	if i >= 0 {
		t := &(*spans)[i]
		t.constant, t.highest = min(t.constant, s.constant), max(t.highest, s.constant)
		return true
	}
	if len(*spans) == maxSpans {
		return false
	}
	s.highest = s.constant
	*spans = append(*spans, s)
	return true
}

// tests emits a conjunction.
type tests struct {
	*ir.Builder
	all ir.Value
}

func (t *tests) and(c ir.Value) { t.all = t.Binary(ir.OpAnd, t.all, c) }

// within requires that an I64 is at least -bound and less than bound.
func (t *tests) within(x ir.Value, bound int64) {
	t.and(t.BinaryInt(ir.OpLtU, t.BinaryInt(ir.OpAdd, x, bound), 2*bound))
}

func (s *span) emit(t *tests, trips ir.Value) {
	if s.afterTest {
		trips = t.BinaryInt(ir.OpMaxS, t.BinaryInt(ir.OpAdd, trips, -1), 0)
	}
	stride, first := total(t.Builder, s.stride), total(t.Builder, s.fixed)
	t.within(stride, maxSpanFactor)
	t.and(t.Binary(ir.OpLeS, t.Int(ir.TI64, 0), s.limit))
	travel := t.Binary(ir.OpMul, stride, trips)
	low, high := t.BinaryInt(ir.OpMinS, travel, 0), t.BinaryInt(ir.OpMaxS, travel, 0)
	t.and(t.Binary(ir.OpLtU, t.BinaryInt(ir.OpAdd, t.Binary(ir.OpAdd, first, low), s.constant), s.limit))
	t.and(t.Binary(ir.OpLtU, t.BinaryInt(ir.OpAdd, t.Binary(ir.OpAdd, first, high), s.highest), s.limit))
}

// count is a test that leaves a loop once a counter with a constant positive step has reached an end.
type count struct {
	block       ir.BlockID
	op          ir.Op
	start, end  ir.Value
	step, ahead int64 // ahead is what the test adds to the counter
}

func (h *hoister) findCount() (count, bool) {
	exits, _ := exitTests(h.Func, h.dom, h.loops, h.loop)
	for _, b := range exits {
		c := condition(h.Func, b)
		op := h.Op(c)
		if op < ir.OpLtS || op > ir.OpLeU || !h.loop.Contains(h.Blocks[b].Succs[0]) || !h.isInvariant(h.Arg(c, 1)) {
			continue
		}
		tested := h.Arg(c, 0)
		counter := tested
		if h.Op(tested) == ir.OpAdd {
			counter = h.Arg(tested, 0)
		}
		step, sign := h.stepOf(factor{v: counter})
		n, constant := h.ConstInt(step)
		if t := h.Type(tested); !constant || sign < 0 || n <= 0 || n > math.MaxInt16 || t != ir.TI32 && t != ir.TI64 {
			continue
		}
		found := count{block: b, op: op, start: h.Arg(counter, fromPreheader), end: h.Arg(c, 1), step: n}
		if tested == h.Arg(counter, fromLatch) {
			found.ahead = n
		} else if tested != counter {
			continue
		}
		return found, true
	}
	return count{}, false
}

// emit returns how often the test passes, and requires that the counter cannot wrap first.
func (c *count) emit(t *tests) ir.Value {
	extend := ir.OpZExt
	if c.op == ir.OpLtS || c.op == ir.OpLeS {
		extend = ir.OpSExt
	}
	first := t.Convert(extend, ir.I64, t.BinaryInt(ir.OpAdd, c.start, c.ahead))
	end := t.Convert(extend, ir.I64, c.end)
	if extend == ir.OpZExt {
		t.and(t.BinaryInt(ir.OpLtU, t.Binary(ir.OpMaxU, first, end), maxSpanFactor/2))
	} else {
		t.within(first, maxSpanFactor/2)
		t.within(end, maxSpanFactor/2)
	}
	rounding := c.step
	if c.op == ir.OpLtS || c.op == ir.OpLtU {
		rounding--
	}
	distance := t.BinaryInt(ir.OpMaxS, t.BinaryInt(ir.OpAdd, t.Binary(ir.OpSub, end, first), rounding), 0)
	return t.BinaryInt(ir.OpDivU, distance, c.step)
}

func (h *hoister) copyVersions() {
	f := h.Func
	closeLoops(f, h.dom, h.loops)
	c, s := copier{Builder: ir.Builder{Func: f}, unit: h.unit}, newSource(f)
	s.avoided = make([]bool, len(f.Blocks))
	for _, plan := range h.versions {
		for _, b := range plan.avoided {
			s.avoided[b] = true
		}
		l := plan.loop
		preheader, latch, phis := f.Blocks[l.Header].Preds[fromPreheader], f.Blocks[l.Header].Preds[fromLatch], f.Phis(l.Header)
		c.Builder = reopen(f, preheader)
		c.Raw(ir.OpBranch, ir.TVoid, 0, 0, f.Find(plan.safe))
		header := f.NewBlock()
		f.AddEdge(preheader, header)
		slices.Reverse(f.Blocks[preheader].Succs)
		c.At = header
		for _, phi := range phis {
			s.values[phi] = c.Raw(ir.OpPhi, f.Type(phi), 0, 0, f.Arg(phi, fromPreheader))
		}
		c.trip(s, l)
		if s.blocks[latch].reached {
			c.link(s, latch, l.Header, header)
			for _, phi := range phis {
				f.AppendArg(s.values[phi], c.value(s, f.Arg(phi, fromLatch)))
			}
		}
		for _, b := range l.Blocks {
			f.Blocks[b].Cold = true
		}
	}
}
