package spmd

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Control flow is linearised only where lanes disagree (Moll and Hack, 2018).
// When they do, the gang goes on with the earliest block that has lanes, and the
// others wait. A branch on a uniform value stays a branch, but may not pass a
// block at which lanes could be waiting.
//
// The same sets of waiting blocks answer the questions of divergence: a phi
// varies if an edge into its block can be taken while lanes already wait there,
// and a loop diverges if some lanes can leave while others stay.
type divergence struct {
	waiting [][]int32 // by place: the later places where lanes may wait while it runs
	merges  []bool    // by place: lanes may arrive along different edges, or at different times
	leaky   []bool    // by loop: lanes may leave at different times
	any     bool      // some branch diverges
}

// route returns where a gang goes when lanes head for targets, and what is left waiting.
func route(waiting []int32, targets ...int32) (next int32, rest []int32) {
	if len(waiting) == 0 && len(targets) == 1 {
		return targets[0], nil
	}
	sorted := slices.Clone(targets)
	slices.Sort(sorted)
	all := union(waiting, sorted)
	return all[0], all[1:]
}

// diverges reports whether the lanes may disagree at the end of a block.
func (a *analysis) diverges(b ir.BlockID) bool {
	end := a.Terminator(b)
	return a.Op(end) == ir.OpBranch && a.shapeOf(a.Arg(end, 0)) != uniform
}

// enter makes the exits of a divergent loop wait from its header on.
func (a *analysis) enter(at int32) {
	if l := a.headed(a.order[at]); l != nil && a.leaky[l.Index] {
		a.waiting[at] = union(a.waiting[at], a.exits[l.Index])
	}
}

// leave follows the edges out of a block.
func (a *analysis) leave(at int32) {
	b, waiting := a.order[at], a.waiting[at]
	succs := a.Blocks[b].Succs
	diverges := a.diverges(b)
	for _, s := range succs {
		to := a.place[s]
		if to <= at {
			// When no lane is left to go round again, the gang moves on from here.
			if len(waiting) > 0 {
				a.postpone(waiting[0], waiting[1:])
			}
			return
		}
		if slices.Contains(waiting, to) {
			a.merges[to] = true
		}
		for l := a.loops.Of(b); l != nil && !l.Contains(s); l = l.Parent {
			if !a.leaky[l.Index] && (diverges || len(waiting) > 0 && waiting[0] < a.loopEnd(l)) {
				a.leaky[l.Index], a.changed = true, true
			}
		}
		if !diverges {
			a.postpone(route(waiting, to))
		}
	}
	if diverges {
		a.any = true
		a.postpone(route(waiting, a.place[succs[0]], a.place[succs[1]]))
	}
}

func (a *analysis) postpone(next int32, rest []int32) {
	a.waiting[next] = union(a.waiting[next], rest)
}

// maskSources returns, for each place, the earliest place that is sure to have
// the same lanes, so that most blocks need no mask of their own.
func (a *analysis) maskSources() []int32 {
	source := make([]int32, len(a.order))
	if !a.any {
		return source
	}
	// reach[p] is the furthest target of an edge from p and the subtrees of its children so far.
	reach := make([]int32, len(a.order))
	furthest := make([]int32, len(a.order))
	for at := len(a.order) - 1; at >= 0; at-- {
		for _, s := range a.Blocks[a.order[at]].Succs {
			reach[at] = max(reach[at], a.place[s])
		}
		furthest[at] = max(furthest[at], reach[at])
		furthest[a.anchor[at]] = max(furthest[a.anchor[at]], furthest[at])
	}
	for at := int32(1); int(at) < len(a.order); at++ {
		up := a.anchor[at]
		source[at] = a.maskSource(at, source, reach[up] <= at)
		reach[up] = max(reach[up], furthest[at])
	}
	return source
}

func (a *analysis) maskSource(at int32, source []int32, getsAllOfAnchor bool) int32 {
	b, waiting := a.order[at], a.waiting[at]
	l := a.loops.Of(b)
	switch {
	case l != nil && l.Header == b && a.leaky[l.Index]:
		return at
	case getsAllOfAnchor:
		return source[a.anchor[at]]
	case len(waiting) == 0:
		return 0
	case l != nil && !a.leaky[l.Index] && waiting[0] >= a.loopEnd(l):
		return source[a.place[l.Header]]
	}
	// Uniform edges pass on a mask unchanged, unless the gang can also come here
	// merely because lanes might be waiting.
	preds := a.Blocks[b].Preds
	shared := source[a.place[preds[0]]]
	for _, p := range preds {
		from := a.place[p]
		if ahead := a.waiting[from]; a.diverges(p) || source[from] != shared || len(ahead) > 0 && ahead[0] <= at {
			return at
		}
	}
	return shared
}
