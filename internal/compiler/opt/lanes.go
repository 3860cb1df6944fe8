package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A group or sub-group shares out a row with "for (i = id; i < n; i += step)", and its items
// may disagree only about the last trip. leadWholeTrips puts a copy before the loop that
// runs while the last item is in range. All agree on that, so it needs no mask.

const (
	maxLaneLoopSize = 200
	minSharers      = 8
)

// team is items that take consecutive values of an id, and where each has its place among them.
type team struct {
	id, place ir.WorkItem
	size      int
}

func leadWholeTrips(u *unit) bool {
	f, size := u.Func, int(u.facts.Env[abi.LaunchLocal])
	teams := []team{{ir.SubGroupLane, ir.SubGroupLane, abi.SubGroupSize}, {ir.LocalID, ir.LocalID, size}, {ir.GlobalID, ir.LocalID, size}}
	teams = slices.DeleteFunc(teams, func(t team) bool { return t.size < minSharers || !slices.ContainsFunc(f.Insts, isID(t.id)) })
	if len(teams) == 0 {
		return false
	}
	w := newLoopWalker(u)
	if w == nil {
		return false
	}
	for _, t := range teams {
		f.Leaf(ir.OpWorkItem, ir.TI64, int64(t.place))
	}
	s := newSource(f)
	for _, w.loop = range w.loops.Loops {
		if i := slices.IndexFunc(teams, w.isSharedBy); i >= 0 && w.isSmallAndApart() {
			w.copyWholeTrips(s, teams[i])
			w.changed = true
		}
	}
	return w.changed
}

func isID(id ir.WorkItem) func(ir.Inst) bool {
	return func(in ir.Inst) bool { return in.Op == ir.OpWorkItem && ir.WorkItem(in.Aux) == id }
}

// isSharedBy reports whether the loop ends only at a test of "counter < end", whose counter starts as the id plus something.
func (w *loopWalker) isSharedBy(t team) bool {
	header, test := w.loop.Header, condition(w.Func, w.loop.Header)
	if op := w.Op(test); op != ir.OpLtS && op != ir.OpLtU || !w.isInvariant(w.Arg(test, 1)) || w.loop.Contains(w.Blocks[header].Succs[1]) || !w.endsOnlyAtHeader() {
		return false
	}
	if t.id != ir.SubGroupLane && w.variance.varies(w.Arg(test, 1)) {
		return false
	}
	counter := w.Arg(test, 0)
	return slices.Contains(w.Phis(header), counter) && w.Type(counter).Kind() >= ir.I32 && w.hasTerm(w.Arg(counter, fromPreheader), t.id, maxCongruenceDepth)
}

func (w *loopWalker) hasTerm(sum ir.Value, term ir.WorkItem, depth int) bool {
	op := w.Op(sum)
	return isID(term)(*w.Inst(sum)) || depth > 0 && (op == ir.OpAdd || op == ir.OpTrunc || op == ir.OpSExt || op == ir.OpZExt) &&
		slices.ContainsFunc(w.Args(sum), func(x ir.Value) bool { return w.hasTerm(x, term, depth-1) })
}

// isSmallAndApart reports whether the loop is worth copying, and its items do not meet in it.
func (w *loopWalker) isSmallAndApart() bool {
	header := &w.Blocks[w.loop.Header]
	return w.loop.Innermost && !header.Cold && header.Unroll != 1 && w.size() <= maxLaneLoopSize && !w.itemsMayMeet()
}

func (w *loopWalker) copyWholeTrips(s *source, t team) {
	l := w.startLeadingLoop(t.size, w.Leaf(ir.OpWorkItem, ir.TI64, int64(t.place)), w.startOf)
	c := copier{Builder: ir.Builder{Func: w.Func, At: l.body}, unit: w.unit}
	l.close(&c.Builder, w.copyTrip(&c, s, l.heads), l.heads)
}
