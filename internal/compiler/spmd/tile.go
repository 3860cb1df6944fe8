package spmd

import (
	"math"
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A gang of several registers' worth of lanes hides the latency of dependent
// operations, and one of several rows shares the loads that depend on only one
// of the two ids. Both cost registers and code.

const (
	// twiceLimit is the most instructions that a region may have to be emitted twice.
	twiceLimit = 6000
	// onceFrom is the size from which a region gains little by knowing only that all lanes are on.
	onceFrom = 600
	// codeLimit bounds instructions times copies, and so build time.
	codeLimit = 5000
	// cheapItem is the cycles up to which an item is better alone than gathered into a gang.
	cheapItem = 16
	// growthGain is what each doubling of the code must save.
	growthGain = 0.98
)

func (k *kernel) extentOf(d int) int {
	if k.Local[d] == 0 && k.Long[d] {
		return math.MaxInt32
	}
	return max(k.Local[d], 1)
}

// chooseDimensions lays the lanes along the dimension that makes accesses
// cheapest. It takes fewer lanes than a register has where an item's own values are
// wide, and just one where items take locks or nearly all the work would be gathers.
func (k *kernel) chooseDimensions() {
	if k.baseLanes == 1 || slices.ContainsFunc(k.module.Funcs, k.spins) {
		k.baseLanes = 1
		return
	}
	var candidates []int
	for d := range k.Dims {
		if k.extentOf(d) > 1 {
			candidates = append(candidates, d)
		}
	}
	g := k.graphOf(k.module.Funcs[0])
	var chosen *model
	best := math.Inf(1)
	for _, d := range candidates {
		lanes := min(k.baseLanes, k.extentOf(d))
		m := newModel(analyse(g, &k.facts, view{laneDim: d, rowDim: -1, assume: true}))
		if cost := m.cost(tile{k.baseLanes, 1}) / float64(lanes); cost < 0.8*best {
			best, chosen, k.laneDim = cost, m, d
		}
		if len(m.gathers) == 0 && lanes == k.baseLanes {
			break
		}
	}
	full := k.baseLanes
	k.baseLanes = min(full, ceilPowerOfTwo(k.extentOf(k.laneDim)))
	for lanes := k.baseLanes / 2; lanes >= 2; lanes /= 2 {
		if cost := chosen.cost(tile{lanes, 1}) / float64(lanes); cost < 0.85*best {
			best, k.baseLanes = cost, lanes
		}
	}
	best = min(best, chosen.cost(tile{4 * full, 1})/float64(min(4*full, k.extentOf(k.laneDim))))
	if !k.barriers && chosen.aloneCost() < best {
		if k.baseLanes, k.laneDim = 1, -1; !chosen.wide {
			k.notes = chosen.gathers
		}
		return
	}
	for _, d := range candidates {
		if d != k.laneDim && k.rowDim < 0 {
			k.rowDim = d
		}
	}
}

// plan chooses how a region is widened.
func (k *kernel) plan(r *region) {
	g := k.graphOf(r.f)
	r.tile, r.narrowLanes = tile{k.baseLanes, 1}, k.baseLanes
	var general *analysis
	r.general = func() *analysis {
		if general == nil {
			general = analyse(g, &k.facts, view{laneDim: k.laneDim, rowDim: -1})
		}
		return general
	}
	size := g.size()
	if k.baseLanes == 1 || len(k.module.Funcs) > 1 && g.callsOften() || size > twiceLimit || k.extentOf(k.laneDim) < k.baseLanes {
		return
	}
	r.fast = analyse(g, &k.facts, view{laneDim: k.laneDim, rowDim: k.rowDim, assume: true})
	if r.fast.any && k.rowDim >= 0 {
		// Rows have no masks of their own.
		r.fast = analyse(g, &k.facts, view{laneDim: k.laneDim, rowDim: -1, assume: true})
	}
	if k.SubGroup != 0 && needsSubGroupGangs(r.f) {
		r.fast.widest = k.baseLanes
	}
	if k.ShortRow != 0 && k.laneDim == 0 {
		r.fast.widest = min(r.fast.widest, k.ShortRow)
	}
	fills := func(d, n int) bool { return k.extentOf(d)%n == 0 || k.extentOf(d) >= 6*n }
	m, best := newModel(r.fast), math.Inf(1)
	for rows := 1; rows == 1 || rows <= maxRows && r.fast.rowDim >= 0 && fills(k.rowDim, rows); rows *= 2 {
		for lanes := k.baseLanes; lanes == k.baseLanes || lanes <= r.fast.widest && fills(k.laneDim, lanes); lanes *= 2 {
			t, copies := tile{lanes, rows}, lanes/k.baseLanes*rows
			if copies > 1 && copies*size > codeLimit {
				break
			}
			cost := m.cost(t) / float64(lanes*rows) / math.Pow(growthGain, float64(bits.Len(uint(copies))))
			if cost *= 1 + float64(copies*size)/codeLimit/3; cost < 0.98*best {
				best, r.tile = cost, t
			}
		}
	}
	// A period shorter than a gang fails in every gang, and those would do nothing but gather and scatter.
	periodic := r.fast.periodic && !r.fast.any && m.scalarCost() < cheapItem
	scattered := k.barriers && m.gathersInLoops && m.aloneCost() < m.cost(r.tile)/float64(r.lanes*r.rows)
	if (periodic || scattered) && k.SubGroup == 0 && len(k.module.Funcs) == 1 {
		if r.narrowLanes, general = 1, analyse(g, &k.facts, view{laneDim: -1, rowDim: -1}); scattered {
			r.tile, r.fast, k.notes = tile{1, 1}, nil, append(k.notes, m.gathers...)
			return
		}
	}
	if r.tile == (tile{k.baseLanes, 1}) && size > onceFrom && len(r.fast.assumed) == 0 && !m.accessesInLoops {
		r.fast = nil
	}
}

func (g *graph) size() int {
	n := 0
	for _, b := range g.order {
		n += len(g.Blocks[b].Code)
	}
	return n
}

func (g *graph) callsOften() bool {
	for _, b := range g.order {
		for _, v := range g.Blocks[b].Code {
			if g.Op(v) == ir.OpCall && !g.Blocks[b].Cold {
				return true
			}
		}
	}
	return false
}
