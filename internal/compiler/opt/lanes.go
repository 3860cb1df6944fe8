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
	h := newLoopWalker(u)
	if h == nil {
		return false
	}
	for _, t := range teams {
		f.Leaf(ir.OpWorkItem, ir.TI64, int64(t.place))
	}
	s := newSource(f)
	for _, h.loop = range h.loops.Loops {
		if i := slices.IndexFunc(teams, h.isSharedBy); i >= 0 && h.isSmallAndApart() {
			h.copyWholeTrips(s, teams[i])
			h.changed = true
		}
	}
	return h.changed
}

func isID(id ir.WorkItem) func(ir.Inst) bool {
	return func(in ir.Inst) bool { return in.Op == ir.OpWorkItem && ir.WorkItem(in.Aux) == id }
}

// isSharedBy reports whether the loop ends only at a test of "counter < end", whose counter starts as the id plus something.
func (h *hoister) isSharedBy(t team) bool {
	header, test := h.loop.Header, condition(h.Func, h.loop.Header)
	if op := h.Op(test); op != ir.OpLtS && op != ir.OpLtU || !h.isInvariant(h.Arg(test, 1)) || h.loop.Contains(h.Blocks[header].Succs[1]) || !h.endsOnlyAtHeader() {
		return false
	}
	if t.id != ir.SubGroupLane && h.variance.varies(h.Arg(test, 1)) {
		return false
	}
	counter := h.Arg(test, 0)
	return slices.Contains(h.Phis(header), counter) && h.Type(counter).Kind() >= ir.I32 && h.hasTerm(h.Arg(counter, fromPreheader), t.id, maxCongruenceDepth)
}

func (h *hoister) hasTerm(sum ir.Value, term ir.WorkItem, depth int) bool {
	op := h.Op(sum)
	return isID(term)(*h.Inst(sum)) || depth > 0 && (op == ir.OpAdd || op == ir.OpTrunc || op == ir.OpSExt || op == ir.OpZExt) &&
		slices.ContainsFunc(h.Args(sum), func(x ir.Value) bool { return h.hasTerm(x, term, depth-1) })
}

// isSmallAndApart reports whether the loop is worth copying, and its items do not meet in it.
func (h *hoister) isSmallAndApart() bool {
	header := &h.Blocks[h.loop.Header]
	return h.loop.Innermost && !header.Cold && header.Unroll != 1 && h.size() <= maxLaneLoopSize && !h.itemsMayMeet()
}

func (h *hoister) copyWholeTrips(s *source, t team) {
	l := h.startLeadingLoop(t.size, h.Leaf(ir.OpWorkItem, ir.TI64, int64(t.place)), h.startOf)
	c := copier{Builder: ir.Builder{Func: h.Func, At: l.body}, unit: h.unit}
	l.close(&c.Builder, h.copyTrip(&c, s, l.heads), l.heads)
}
