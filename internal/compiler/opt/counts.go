package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// In "for (i = begin; i < end; i++)" the items may differ in both bounds, and yet all make as
// many trips. countTrips gives such a loop a counter from 0 to that number, on which spmd can
// see them agree. It does the same for any loop along a row, since rows.go knows only that form.

// course is the test of a loop, as a counter that closes a gap by step in each trip.
type course struct {
	op       ir.Op // by which the gap is still open
	from, to ir.Value
	step     int64
}

func countTrips(u *unit) bool {
	h := newLoopWalker(u)
	if h == nil {
		return false
	}
	for _, h.loop = range h.loops.Loops {
		header := &h.Blocks[h.loop.Header]
		if header.Cold || exitOf(h.Func, h.loop, h.loop.Header) == ir.NoBlock {
			continue
		}
		beforeEnd(h.Func, header.Preds[fromPreheader], func(b *ir.Builder) {
			h.joinEnds(b)
			if c, ok := h.findCourse(b); ok && h.gainsByCounting(c) {
				h.countTo(c.trips(b))
			}
		})
	}
	RemoveDead(u.Func) // the gaps that were not needed
	return h.changed
}

// joinEnds turns "i < a && i < b" into one comparison.
func (h *hoister) joinEnds(b *ir.Builder) {
	both := condition(h.Func, h.loop.Header)
	if h.Op(both) != ir.OpAnd || h.Inst(both).Block != h.loop.Header {
		return
	}
	x, y := h.Arg(both, 0), h.Arg(both, 1)
	op, least := h.Op(x), ir.OpMinU
	if op < ir.OpLtS || op > ir.OpLeU || h.Op(y) != op || h.Arg(x, 0) != h.Arg(y, 0) || !h.Type(h.Arg(x, 0)).Kind().IsInt() ||
		!h.isInvariant(h.Arg(x, 1)) || !h.isInvariant(h.Arg(y, 1)) {
		return
	}
	if readsSigned[op] {
		least = ir.OpMinS
	}
	h.SetArgs(both, h.Arg(x, 0), b.Binary(least, h.Arg(x, 1), h.Arg(y, 1)))
	h.Inst(both).Op, h.changed = op, true
}

// findCourse emits the ends of the gap before the first trip, if the counter cannot jump it.
func (h *hoister) findCourse(b *ir.Builder) (course, bool) {
	header := h.loop.Header
	succs := h.Blocks[header].Succs
	t, ok := testOf(h.Func, header, succs[slices.IndexFunc(succs, h.loop.Contains)])
	if !ok {
		return course{}, false
	}
	if t = t.strict(h.Func); t.op < ir.OpLtS || h.isInvariant(t.args[0]) == h.isInvariant(t.args[1]) {
		return course{}, false
	}
	tested, direction, extend := t.args[0], int64(1), ir.OpZExt
	if h.isInvariant(tested) {
		tested, direction = t.args[1], -1
	}
	if readsSigned[t.op] {
		extend = ir.OpSExt
	}
	counter := tested
	if h.Op(tested) == ir.OpAdd && h.isInvariant(h.Arg(tested, 1)) && h.isExact(tested, extend) {
		counter = h.Arg(tested, 0)
	}
	step, sign := h.stepOf(factor{v: counter})
	n, constant := h.ConstInt(step)
	if n *= sign * direction; !constant || n <= 0 || n >= maxSpanFactor {
		return course{}, false
	}
	if exact, _ := h.stepOf(factor{counter, extend}); exact == ir.None && (n > 1 || t.op == ir.OpLeS || t.op == ir.OpLeU) {
		return course{}, false
	}
	if n == 1 && (t.op == ir.OpLeS || t.op == ir.OpLeU) && !h.endsOnlyAtHeader() {
		return course{}, false // the gap may be the whole type, which is one trip too many to count
	}
	return course{t.op, h.firstValue(b, t.args[0], 1), h.firstValue(b, t.args[1], 1), n}, true
}

func (h *hoister) gainsByCounting(c course) bool {
	if !h.facts.Alone && h.variance.comesFromIDs(h.Func, c.from) && h.variance.comesFromIDs(h.Func, c.to) && h.variance.varies(c.from) && h.variance.varies(c.to) {
		return true
	}
	_, trips := h.findWalks()
	return trips > 1 && h.loop.Innermost && !h.countsUp()
}

// trips emits their number, which is unsigned.
func (c course) trips(b *ir.Builder) ir.Value {
	gap, zero := b.Binary(ir.OpSub, c.to, c.from), b.Int(b.Type(c.to), 0)
	open := b.Binary(c.op, c.from, c.to)
	if readsSigned[c.op] && b.Op(c.to) == ir.OpAdd && b.Inst(c.to).Flags&ir.NoSignedWrap != 0 && slices.Contains(b.Args(c.to), c.from) {
		open = b.Binary(c.op, zero, gap)
	}
	if c.op == ir.OpLtS || c.op == ir.OpLtU {
		gap = b.BinaryInt(ir.OpAdd, gap, -1)
	}
	return b.Select(open, b.BinaryInt(ir.OpAdd, b.BinaryInt(ir.OpDivU, gap, c.step), 1), zero)
}

// countTo makes the header leave the loop after so many trips.
func (h *hoister) countTo(trips ir.Value) {
	header, t := h.loop.Header, h.Type(trips)
	counter := h.AddPhi(header, t, h.Int(t, 0))
	beforeEnd(h.Func, h.Blocks[header].Preds[fromLatch], func(b *ir.Builder) {
		h.AppendArg(counter, b.Emit(ir.OpAdd, t, 0, ir.NoUnsignedWrap, counter, h.Int(t, 1)))
	})
	end := reopen(h.Func, header)
	end.Raw(ir.OpBranch, ir.TVoid, 0, 0, end.Raw(ir.OpLtU, ir.TBool, 0, 0, counter, trips))
	if succs := h.Blocks[header].Succs; !h.loop.Contains(succs[0]) {
		slices.Reverse(succs)
	}
	h.changed = true
}
