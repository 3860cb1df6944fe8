package spmd

import (
	"cmp"
	"math"
	"slices"
)

// Before any region is planned, a kernel chooses the dimensions that its lanes and rows lie along, or that its items run alone.

// laterPenalty favours the first dimensions, along which memory mostly runs.
const laterPenalty = 1.25

func (k *kernel) extentOf(d int) int {
	if k.Local[d] == 0 && k.Long[d] {
		return cmp.Or(k.Share, math.MaxInt32)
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
	candidates := slices.DeleteFunc([]int{0, 1, 2}[:k.Dims], func(d int) bool { return k.extentOf(d) == 1 })
	chosen, best := k.chooseLaneDim(candidates)
	full := k.baseLanes
	k.baseLanes = min(full, ceilPowerOfTwo(k.extentOf(k.laneDim)))
	for lanes := k.baseLanes / 2; lanes >= 2; lanes /= 2 {
		if cost := chosen.cost(tile{lanes, 1}) / float64(lanes); cost < 0.85*best {
			best, k.baseLanes = cost, lanes
		}
	}
	best = min(best, chosen.cost(tile{4 * full, 1})/float64(min(4*full, k.extentOf(k.laneDim))))
	if !k.barriers && k.prefersAlone(chosen.aloneCost(), best) {
		// The optimiser has prepared for gangs, and does better when told that there will be none.
		k.offer(Choice{Items: Alone}, 1, maxRearrangedCost)
		if k.baseLanes, k.laneDim = 1, -1; !chosen.wide {
			k.notes = chosen.gathers
		}
		return
	}
	k.chooseRowDim(slices.DeleteFunc(candidates, func(d int) bool { return d == k.laneDim }))
}

// chooseLaneDim returns the model for the dimension that it has chosen, and the cost of an item.
func (k *kernel) chooseLaneDim(candidates []int) (*model, float64) {
	type option struct {
		*model
		cost, rank float64
	}
	var options []option
	for i, d := range candidates {
		lanes := min(k.baseLanes, k.extentOf(d))
		m := newModel(analyse(k.graphOf(k.module.Funcs[0]), &k.facts, view{laneDim: d, rowDim: -1, assume: true}))
		cost := m.cost(tile{k.baseLanes, 1}) / float64(lanes)
		if options = append(options, option{m, cost, cost * math.Pow(laterPenalty, float64(i))}); len(m.gathers) == 0 && lanes == k.baseLanes {
			break
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Compare(a.rank, b.rank) })
	if len(options) > 1 && k.Choice.OtherDim {
		options = options[1:]
	} else if len(options) > 1 {
		k.offer(Choice{Items: Together, OtherDim: true}, options[1].rank/options[0].rank, maxResizedCost)
	}
	k.laneDim = options[0].laneDim
	return options[0].model, options[0].cost
}

// chooseRowDim takes the dimension along which items share most.
func (k *kernel) chooseRowDim(candidates []int) {
	cost := func(d int) float64 {
		a := analyse(k.graphOf(k.module.Funcs[0]), &k.facts, view{laneDim: k.laneDim, rowDim: d, assume: true})
		return newModel(a).cost(tile{k.baseLanes, maxRows / 2})
	}
	if len(candidates) > 0 {
		k.rowDim = candidates[0]
	}
	if len(candidates) > 1 && !k.barriers && cost(candidates[1])*laterPenalty < cost(candidates[0]) {
		k.rowDim = candidates[1]
	}
}

// prefersAlone decides between the costs of an item by itself and in a gang, and offers the other.
func (k *kernel) prefersAlone(alone, together float64) bool {
	other := k.Choice
	switch {
	case k.Choice.Items != AsModelled:
		return k.Choice.Items != Together && !math.IsInf(alone, 1)
	case alone < together:
		other.Items = Together
		k.offer(other, together/alone, maxRearrangedCost)
		return true
	case k.barriers:
		other.Items = AloneInLoops
	default:
		other = Choice{Items: Alone}
	}
	k.offer(other, alone/together, maxRearrangedCost)
	return false
}
