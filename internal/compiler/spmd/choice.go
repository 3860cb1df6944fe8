package spmd

import (
	"cmp"
	"math"
	"slices"
)

// The cost model knows neither the data nor the exact processor. So a kernel's
// code comes with the close calls that the model made, and a launch may try the other side of each.

// Choice overrules the cost model. No choice changes a kernel's results, and the zero value leaves all to the model.
type Choice struct {
	Items    Arrangement
	OtherDim bool // lanes lie along the dimension that the model ranks second
	// Lanes and Rows are how often the model's gangs are doubled, or halved if negative.
	Lanes, Rows int8
	Prefetch    bool // see prefetch.go
}

// Arrangement says whether items share gangs.
type Arrangement int8

// The arrangements.
const (
	AsModelled Arrangement = iota
	Together
	Alone        // for kernels without barriers or collectives
	AloneInLoops // in the regions between barriers whose loops would gather
)

// Rearranges reports whether two choices differ in more than the sizes of gangs.
func (c Choice) Rearranges(other Choice) bool {
	return c.Items != other.Items || c.OtherDim != other.OtherDim
}

// Prefetching is the same choice with prefetches.
func (c Choice) Prefetching() Choice {
	c.Prefetch = true
	return c
}

// rival is a choice near the one being compiled. Its rank is 0 if the model sees no difference, and 1 at the limit.
type rival struct {
	Choice
	rank float64
}

// A rival is offered up to these costs. The model is much less sure about gathers and branches than about sizes.
const (
	maxResizedCost    = 1.5
	maxRearrangedCost = 3.0
	// narrowerPenalty is there because the model errs towards small gangs.
	narrowerPenalty = 1.25
	// prefetchCost is a guess, since the model knows nothing of caches.
	prefetchCost = 1.1
)

// offer takes a cost relative to that of the code being compiled.
func (k *kernel) offer(c Choice, cost, limit float64) {
	if cost <= limit && k.SubGroup == 0 && !slices.ContainsFunc(k.rivals, func(r rival) bool { return r.Choice == c }) {
		k.rivals = append(k.rivals, rival{c, math.Log(cost) / math.Log(limit)})
	}
}

// offerResized offers the neighbours of a region's tile, which fits tells apart from those that cannot be had.
func (k *kernel) offerResized(t tile, cost func(tile) float64, fits func(tile) bool) {
	for _, step := range [...]struct{ lanes, rows int8 }{{1, 0}, {-1, 0}, {0, 1}, {1, -1}, {-1, 1}} {
		c, other := k.Choice, t.resized(step.lanes, step.rows)
		if c.Lanes, c.Rows = c.Lanes+step.lanes, c.Rows+step.rows; !fits(other) {
			continue
		}
		relative := cost(other) / cost(t)
		if step.lanes < 0 {
			relative *= narrowerPenalty
		}
		k.offer(c, relative, maxResizedCost)
	}
}

func (t tile) resized(lanes, rows int8) tile {
	shift := func(n int, by int8) int { return n << max(by, 0) >> max(-by, 0) }
	return tile{shift(t.lanes, lanes), shift(t.rows, rows)}
}

// nearest returns the tile that fits and is closest to the one that the choice asks for.
func (c Choice) nearest(t tile, fits func(tile) bool) tile {
	for c.Lanes != 0 || c.Rows != 0 {
		if wanted := t.resized(c.Lanes, c.Rows); fits(wanted) {
			return wanted
		}
		if c.Rows != 0 {
			c.Rows -= int8(cmp.Compare(c.Rows, 0))
		} else {
			c.Lanes -= int8(cmp.Compare(c.Lanes, 0))
		}
	}
	return t
}

// rankedRivals lists the choices offered, the most promising first.
func (k *kernel) rankedRivals() (choices []Choice) {
	slices.SortStableFunc(k.rivals, func(a, b rival) int { return cmp.Compare(a.rank, b.rank) })
	for _, r := range k.rivals {
		choices = append(choices, r.Choice)
	}
	return choices
}
