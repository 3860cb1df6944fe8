package spmd

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// state says how values cross barriers. One that all items share is kept once,
// in a cell. One that a few integer operations give is computed again, which
// also keeps its shape visible. Only the rest is saved for each item.
type state struct {
	*analysis
	starts   []ir.BlockID // by region
	regionAt map[ir.BlockID]int
	live     [][]ir.Value // by region: what it starts with, operands before their users
	crosses  []bool       // by value
	homes    map[ir.Value]home
	recipes  []int8 // by value: the operations that computing it again takes, or 0 if it cannot be

	cellBytes int64
	// alive is the private offset of a flag that an item has not returned, where
	// some may return before a barrier. They count as having arrived.
	alive int64
}

// home is a cell, or an offset in private memory.
type home struct {
	shared bool
	offset int64
}

// maxRecipe bounds a recipe. It is also the cost of one operation on a value that is saved.
const maxRecipe = 24

func (k *kernel) findState(f *ir.Func) *state {
	s := &state{starts: []ir.BlockID{ir.Entry}, regionAt: map[ir.BlockID]int{}, homes: map[ir.Value]home{}, cellBytes: 8}
	for again := true; again; again = s.shareCounters() {
		s.analysis = analyse(k.graphOf(f), &k.facts, view{laneDim: -1, rowDim: -1, wholeGroup: true})
		s.findRecipes()
		delete(k.graphs, f)
	}
	for at, b := range s.order {
		if endsAtBarrier(f, b) {
			s.regionAt[f.Blocks[b].Succs[0]] = len(s.starts)
			s.starts = append(s.starts, f.Blocks[b].Succs[0])
			if len(s.waiting[at]) > 0 && s.alive == 0 {
				s.alive = k.reservePrivate(wordSize, wordSize)
			}
		}
	}
	s.findLive()
	s.chooseHomes(k)
	return s
}

func (s *state) findRecipes() {
	s.recipes = make([]int8, len(s.Insts))
	for _, b := range s.order {
		for _, v := range s.Blocks[b].Code {
			in := s.Inst(v)
			if !in.Op.Is(ir.Pure) || in.Type.IsVector() || in.Type.Kind().IsFloat() {
				continue
			}
			steps := 1
			for _, x := range s.Args(v) {
				if s.recipes[x] == 0 && !s.Op(x).Is(ir.Floating) && (s.shapes[x] != uniform || s.shapes[v] == uniform) {
					steps = maxRecipe
				}
				steps += int(s.recipes[x])
			}
			if steps <= maxRecipe {
				s.recipes[v] = int8(steps)
			}
		}
	}
}

// findLive walks back from each use of a value to its definition.
func (s *state) findLive() {
	type use struct {
		v     ir.Value
		block ir.BlockID
	}
	var uses []use
	rank := make([]int32, len(s.Insts))
	var n int32
	for _, b := range s.order {
		for _, v := range s.Blocks[b].Code {
			rank[v], n = n, n+1
			for i, x := range s.Args(v) {
				at := b
				if s.Op(v) == ir.OpPhi {
					at = s.Blocks[b].Preds[i]
				}
				if def := s.Inst(x).Block; def != ir.NoBlock && def != at {
					uses = append(uses, use{x, at})
				}
			}
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return cmp.Compare(a.v, b.v) })
	s.live, s.crosses = make([][]ir.Value, len(s.starts)), make([]bool, len(s.Insts))
	seen := make([]ir.Value, len(s.Blocks))
	var work []ir.BlockID
	for _, u := range uses {
		for work = append(work, u.block); len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if seen[b] == u.v || b == s.Inst(u.v).Block {
				continue
			}
			seen[b] = u.v
			if region, ok := s.regionAt[b]; ok {
				s.live[region] = append(s.live[region], u.v)
			}
			work = append(work, s.Blocks[b].Preds...)
		}
	}
	needed := make([]int, len(s.Insts))
	for region := 1; region < len(s.live); region++ {
		var all []ir.Value
		for work := s.live[region]; len(work) > 0; {
			v := work[len(work)-1]
			work = work[:len(work)-1]
			if needed[v] == region || s.Op(v).Is(ir.Floating) {
				continue
			}
			needed[v], s.crosses[v], all = region, true, append(all, v)
			if s.recipes[v] != 0 {
				work = append(work, s.Args(v)...)
			}
		}
		slices.SortFunc(all, func(a, b ir.Value) int { return cmp.Compare(rank[a], rank[b]) })
		s.live[region] = all
	}
}

// chooseHomes gives a phi and its operands one home where they never cross the
// same barrier, so that a value that a loop carries is not copied on every round.
func (s *state) chooseHomes(k *kernel) {
	type family struct {
		members []ir.Value
		regions []int32
	}
	families := map[ir.Value]*family{}
	var kept []ir.Value
	for region, live := range s.live {
		for _, v := range live {
			if s.recipes[v] != 0 {
				continue
			}
			if families[v] == nil {
				families[v], kept = &family{members: []ir.Value{v}}, append(kept, v)
			}
			families[v].regions = append(families[v].regions, int32(region))
		}
	}
	for _, v := range kept {
		if s.Op(v) != ir.OpPhi {
			continue
		}
		for _, x := range s.Args(v) {
			a, b := families[v], families[x]
			if b == nil || (s.shapes[v] == uniform) != (s.shapes[x] == uniform) {
				continue
			}
			if both := union(a.regions, b.regions); len(both) == len(a.regions)+len(b.regions) {
				a.members, a.regions = append(a.members, b.members...), both
				for _, m := range b.members {
					families[m] = a
				}
			}
		}
	}
	for _, v := range kept {
		if _, done := s.homes[v]; done {
			continue
		}
		h, size := home{shared: s.shapes[v] == uniform}, storedSize(s.Type(v))
		if h.shared {
			h.offset, s.cellBytes = s.cellBytes, s.cellBytes+abi.RoundUp(size, 8)
		} else {
			h.offset = k.reservePrivate(size, int(storedSize(s.Type(v).Elem())))
		}
		for _, m := range families[v].members {
			s.homes[m] = h
		}
	}
}
