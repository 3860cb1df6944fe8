package spmd

import (
	"math"
	"math/bits"
	"sync"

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
	// hotCodeLimit is the same for a Choice, which is made only for kernels that have run for long.
	hotCodeLimit = 2 * codeLimit
	// cheapItem is the cycles up to which an item is better alone than gathered into a gang.
	cheapItem = 16
	// maskedCost is how much dearer an item is in the general form than in a whole gang of that size.
	maskedCost = 1.3
	// growthGain is what each doubling of the code must save.
	growthGain = 0.98
)

// plan chooses how a region is widened.
func (k *kernel) plan(r *region) {
	g := k.graphOf(r.f)
	r.tile, r.narrowLanes = tile{k.baseLanes, 1}, k.baseLanes
	general := view{laneDim: k.laneDim, rowDim: -1}
	r.general = sync.OnceValue(func() *analysis { return analyse(g, &k.facts, general) })
	size := g.size()
	if k.baseLanes == 1 || len(k.module.Funcs) > 1 && g.callsOften() || size > twiceLimit || k.extentOf(k.laneDim) < k.baseLanes {
		return
	}
	r.fast = k.analyseWholeGangs(g)
	m := newModel(r.fast)
	r.tile = k.chooseTile(m, size)
	r.narrowLanes = min(r.narrowLanes, r.lanes)
	if k.mayNarrow() {
		// A period shorter than a gang fails in every gang, and those would do nothing but gather and scatter.
		periodic := r.fast.periodic && !r.fast.any && m.scalarCost() < cheapItem
		scattered := k.barriers && m.gathersInLoops && k.prefersAlone(m.aloneCost(), m.itemCost(r.tile))
		if periodic || scattered {
			r.narrowLanes, general.laneDim = 1, -1
		}
		if scattered {
			r.tile, r.fast, k.notes = tile{1, 1}, nil, append(k.notes, m.gathers...)
			return
		}
	}
	if r.tile == (tile{k.baseLanes, 1}) && size > onceFrom && len(r.fast.assumed) == 0 && !m.accessesInLoops {
		r.fast = nil
	}
}

// mayNarrow reports whether a region may have fewer than baseLanes, which callees and sub-groups count on.
func (k *kernel) mayNarrow() bool { return k.SubGroup == 0 && len(k.module.Funcs) == 1 }

func (k *kernel) analyseWholeGangs(g *graph) *analysis {
	a := analyse(g, &k.facts, view{laneDim: k.laneDim, rowDim: k.rowDim, assume: true})
	if a.any && k.rowDim >= 0 {
		// Rows have no masks of their own.
		a = analyse(g, &k.facts, view{laneDim: k.laneDim, rowDim: -1, assume: true})
	}
	for i := range g.Insts {
		a.widest = min(a.widest, maxElements/g.Insts[i].Type.Lanes())
	}
	if k.SubGroup != 0 && needsSubGroupGangs(g.Func) || a.splitsLocalIDs() {
		a.widest = k.baseLanes
	}
	if k.ShortRow != 0 && k.laneDim == 0 {
		a.widest = min(a.widest, k.ShortRow)
	}
	return a
}

// chooseTile weighs each size of gang against the code that it takes, for a region of so many instructions.
func (k *kernel) chooseTile(m *model, size int) tile {
	fills := func(d, n int) bool { return k.extentOf(d)%n == 0 || k.extentOf(d) >= 6*n }
	copiesOf := func(t tile) int { return max(t.lanes/k.baseLanes, 1) * t.rows }
	fitsWithin := func(limit int) func(tile) bool {
		return func(t tile) bool {
			lanes := t.lanes == k.baseLanes || t.lanes < k.baseLanes && t.lanes > 1 && k.mayNarrow() ||
				t.lanes > k.baseLanes && t.lanes <= m.widest && fills(k.laneDim, t.lanes)
			rows := t.rows == 1 || t.rows > 1 && t.rows <= maxRows && m.rowDim >= 0 && fills(k.rowDim, t.rows)
			return lanes && rows && (copiesOf(t) == 1 || copiesOf(t)*size <= limit)
		}
	}
	itemCost := func(t tile) float64 {
		whole := k.wholeShare(k.laneDim, t.lanes) * k.wholeShare(k.rowDim, t.rows)
		if whole == 1 {
			return m.itemCost(t)
		}
		return whole*m.itemCost(t) + (1-whole)*maskedCost*m.itemCost(tile{k.baseLanes, 1})
	}
	chosen, best, fits := tile{}, math.Inf(1), fitsWithin(codeLimit)
	for t := (tile{k.baseLanes, 1}); fits(t); t = (tile{k.baseLanes, 2 * t.rows}) {
		for ; fits(t); t.lanes *= 2 {
			copies := copiesOf(t)
			cost := itemCost(t) / math.Pow(growthGain, float64(bits.Len(uint(copies))))
			if cost *= 1 + float64(copies*size)/codeLimit/3; cost < 0.98*best {
				best, chosen = cost, t
			}
		}
	}
	fits = fitsWithin(hotCodeLimit)
	chosen = k.Choice.nearest(chosen, fits)
	k.offerResized(chosen, itemCost, fits)
	return chosen
}

// wholeShare is the part of a dimension that whole gangs of this length cover, or 1 if that is not known.
func (k *kernel) wholeShare(d, length int) float64 {
	if d < 0 || k.Range[d] == 0 || k.Local[d] != 0 {
		return 1
	}
	return float64(k.Range[d]-k.Range[d]%length) / float64(k.Range[d])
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
