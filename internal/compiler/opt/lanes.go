package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A sub-group shares out a row with "for (i = lane; i < n; i += step)", and its items
// may disagree only about the last trip. leadWholeTrips puts a copy before the loop
// that runs while the last lane is in range. All lanes agree on that, so it needs no mask.

const maxLaneLoopSize = 200

func leadWholeTrips(u *unit) bool {
	f := u.Func
	lane := ir.Value(slices.IndexFunc(f.Insts, func(in ir.Inst) bool { return in.Op == ir.OpWorkItem && ir.WorkItem(in.Aux) == ir.SubGroupLane }))
	if lane < 0 {
		return false
	}
	h, changed := hoister{unit: u}, false
	h.dom, h.loops = shapeLoops(f)
	s := newSource(f)
	for _, h.loop = range h.loops.Loops {
		if h.countsFrom(lane) && h.isSmallAndApart() {
			h.copyWholeTrips(s, lane)
			changed = true
		}
	}
	return changed
}

// countsFrom reports whether the loop ends only at a test of "counter < end", whose counter starts as lane plus something.
func (h *hoister) countsFrom(lane ir.Value) bool {
	header, test := h.loop.Header, condition(h.Func, h.loop.Header)
	if op := h.Op(test); op != ir.OpLtS && op != ir.OpLtU || !h.isInvariant(h.Arg(test, 1)) || h.loop.Contains(h.Blocks[header].Succs[1]) ||
		slices.ContainsFunc(h.loop.Blocks[1:], func(b ir.BlockID) bool { return exitOf(h.Func, h.loop, b) != ir.NoBlock }) {
		return false
	}
	counter := h.Arg(test, 0)
	return slices.Contains(h.Phis(header), counter) && h.Type(counter).Kind() >= ir.I32 && h.hasTerm(h.Arg(counter, fromPreheader), lane, maxCongruenceDepth)
}

func (h *hoister) hasTerm(sum, term ir.Value, depth int) bool {
	op := h.Op(sum)
	return sum == term || depth > 0 && (op == ir.OpAdd || op == ir.OpTrunc || op == ir.OpSExt || op == ir.OpZExt) &&
		slices.ContainsFunc(h.Args(sum), func(x ir.Value) bool { return h.hasTerm(x, term, depth-1) })
}

// isSmallAndApart reports whether the loop is worth copying, and its items do not meet in it.
func (h *hoister) isSmallAndApart() bool {
	size := 0
	for _, b := range h.loop.Blocks {
		size += len(h.Blocks[b].Code)
		if slices.ContainsFunc(h.Blocks[b].Code, func(v ir.Value) bool { return clobbers(h.Inst(v)) != 0 && h.Op(v) != ir.OpAtomic }) {
			return false
		}
	}
	header := &h.Blocks[h.loop.Header]
	return h.loop.Innermost && !header.Cold && header.Unroll != 1 && size <= maxLaneLoopSize
}

func (h *hoister) copyWholeTrips(s *source, lane ir.Value) {
	f, header := h.Func, h.loop.Header
	latch, exit := f.Blocks[header].Preds[fromLatch], f.Blocks[header].Succs[1]
	l := h.startLeadingLoop(abi.SubGroupSize, lane, func(phi ir.Value) ir.Value { return f.Arg(phi, fromPreheader) })
	for i, phi := range l.phis {
		s.values[phi] = l.heads[i]
	}
	s.avoided = make([]bool, len(f.Blocks))
	s.avoided[exit] = true
	c := copier{Builder: ir.Builder{Func: f, At: l.body}, unit: h.unit}
	c.region(s, h.loop.Blocks, 0)
	carried := make([]ir.Value, len(l.phis))
	for i, phi := range l.phis {
		carried[i] = c.value(s, f.Arg(phi, fromLatch))
	}
	c.At = s.blocks[latch].end
	l.close(&c.Builder, carried, l.heads)
	s.forget(h.loop)
}
