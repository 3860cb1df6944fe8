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
	w := newLoopWalker(u)
	if w == nil {
		return false
	}
	for _, w.loop = range w.loops.Loops {
		header := &w.Blocks[w.loop.Header]
		if header.Cold || exitOf(w.Func, w.loop, w.loop.Header) == ir.NoBlock {
			continue
		}
		beforeEnd(w.Func, header.Preds[fromPreheader], func(b *ir.Builder) {
			w.joinEnds(b)
			if c, ok := w.findCourse(b); ok && w.gainsByCounting(c) {
				w.countTo(c.trips(b))
			}
		})
	}
	RemoveDead(u.Func) // the gaps that were not needed
	return w.changed
}

// joinEnds turns "i < a && i < b" into one comparison.
func (w *loopWalker) joinEnds(b *ir.Builder) {
	both := condition(w.Func, w.loop.Header)
	if w.Op(both) != ir.OpAnd || w.Inst(both).Block != w.loop.Header {
		return
	}
	x, y := w.Arg(both, 0), w.Arg(both, 1)
	op, least := w.Op(x), ir.OpMinU
	if op < ir.OpLtS || op > ir.OpLeU || w.Op(y) != op || w.Arg(x, 0) != w.Arg(y, 0) || !w.Type(w.Arg(x, 0)).Kind().IsInt() ||
		!w.isInvariant(w.Arg(x, 1)) || !w.isInvariant(w.Arg(y, 1)) {
		return
	}
	if readsSigned[op] {
		least = ir.OpMinS
	}
	w.SetArgs(both, w.Arg(x, 0), b.Binary(least, w.Arg(x, 1), w.Arg(y, 1)))
	w.Inst(both).Op, w.changed = op, true
}

// findCourse emits the ends of the gap before the first trip, if the counter cannot jump it.
func (w *loopWalker) findCourse(b *ir.Builder) (course, bool) {
	header := w.loop.Header
	succs := w.Blocks[header].Succs
	t, ok := testOf(w.Func, header, succs[slices.IndexFunc(succs, w.loop.Contains)])
	if !ok {
		return course{}, false
	}
	if t = t.strict(w.Func); t.op < ir.OpLtS || w.isInvariant(t.args[0]) == w.isInvariant(t.args[1]) {
		return course{}, false
	}
	tested, direction, extend := t.args[0], int64(1), ir.OpZExt
	if w.isInvariant(tested) {
		tested, direction = t.args[1], -1
	}
	if readsSigned[t.op] {
		extend = ir.OpSExt
	}
	counter := tested
	if w.Op(tested) == ir.OpAdd && w.isInvariant(w.Arg(tested, 1)) && w.isExact(tested, extend) {
		counter = w.Arg(tested, 0)
	}
	step, sign := w.stepOf(factor{v: counter})
	n, constant := w.ConstInt(step)
	if n *= sign * direction; !constant || n <= 0 || n >= maxSpanFactor {
		return course{}, false
	}
	if exact, _ := w.stepOf(factor{counter, extend}); exact == ir.None && (n > 1 || t.op == ir.OpLeS || t.op == ir.OpLeU) {
		return course{}, false
	}
	if n == 1 && (t.op == ir.OpLeS || t.op == ir.OpLeU) && !w.endsOnlyAtHeader() {
		return course{}, false // the gap may be the whole type, which is one trip too many to count
	}
	return course{t.op, w.firstValue(b, t.args[0], 1), w.firstValue(b, t.args[1], 1), n}, true
}

func (w *loopWalker) gainsByCounting(c course) bool {
	if !w.facts.Alone && w.variance.comesFromIDs(w.Func, c.from) && w.variance.comesFromIDs(w.Func, c.to) && w.variance.varies(c.from) && w.variance.varies(c.to) {
		return true
	}
	_, trips := w.findWalks()
	return trips > 1 && w.loop.Innermost && !w.countsUp()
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
func (w *loopWalker) countTo(trips ir.Value) {
	header, t := w.loop.Header, w.Type(trips)
	counter := w.AddPhi(header, t, w.Int(t, 0))
	beforeEnd(w.Func, w.latch(), func(b *ir.Builder) {
		w.AppendArg(counter, b.Emit(ir.OpAdd, t, 0, ir.NoUnsignedWrap, counter, w.Int(t, 1)))
	})
	end := reopen(w.Func, header)
	end.Raw(ir.OpBranch, ir.TVoid, 0, 0, end.Raw(ir.OpLtU, ir.TBool, 0, 0, counter, trips))
	if succs := w.Blocks[header].Succs; !w.loop.Contains(succs[0]) {
		slices.Reverse(succs)
	}
	w.changed = true
}
