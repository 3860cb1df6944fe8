package ir

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomGraph has edges and nothing else.
func randomGraph(r *rand.Rand) *Func {
	f := NewFunc("graph", TVoid)
	n := 2 + r.IntN(12)
	for range n {
		f.NewBlock()
	}
	for b := range BlockID(n) {
		for range 1 + r.IntN(2) {
			if to := BlockID(1 + r.IntN(n-1)); !slices.Contains(f.Blocks[b].Succs, to) {
				f.AddEdge(b, to)
			}
		}
	}
	return f
}

// reaches reports whether a path leads from one block to another without passing a third.
func reaches(f *Func, from, to, without BlockID) bool {
	seen := []BlockID{from}
	for i := 0; i < len(seen) && from != without; i++ {
		if seen[i] == to {
			return true
		}
		for _, s := range f.Blocks[seen[i]].Succs {
			if s != without && !slices.Contains(seen, s) {
				seen = append(seen, s)
			}
		}
	}
	return false
}

func TestDominatorsAndLoopsMatchTheirDefinitions(t *testing.T) {
	for seed := range uint64(2000) {
		f := randomGraph(rand.New(rand.NewPCG(seed, 0)))
		dom := Dominators(f)
		loops := FindLoops(f, dom)
		for _, a := range dom.Order {
			for _, b := range dom.Order {
				if want := !reaches(f, Entry, b, a); dom.Dominates(a, b) != want {
					t.Fatalf("seed %d: Dominates(%d, %d) is not %v", seed, a, b, want)
				}
				want := slices.ContainsFunc(f.Blocks[a].Preds, func(latch BlockID) bool {
					return dom.Dominates(a, latch) && (a == b || reaches(f, b, latch, a))
				})
				l := loops.Of(a)
				if got := l != nil && l.Header == a && l.Contains(b) && slices.Contains(l.Blocks, b); got != want {
					t.Fatalf("seed %d: block %d in the loop of %d: %v", seed, b, a, got)
				}
			}
		}
	}
}

// Along any path, a read must see the assignment that the path passed last.
func TestVarsFollowPaths(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 1))
		f := randomGraph(r)
		vars := NewVars(f)
		v := vars.New(TI32)
		read, set := make([]Value, len(f.Blocks)), make([]Value, len(f.Blocks))
		for b := range BlockID(len(f.Blocks)) {
			if !slices.ContainsFunc(f.Blocks[b].Preds, func(p BlockID) bool { return p >= b }) {
				vars.Seal(b)
			}
			read[b] = vars.Get(b, v)
			if r.IntN(3) == 0 {
				set[b] = f.Int(TI32, int64(b))
				vars.Set(b, v, set[b])
			}
		}
		vars.Finish()
		phis := map[Value]Value{}
		value := func(v Value) Value {
			if v = f.Find(v); f.Op(v) == OpPhi {
				return phis[v]
			}
			return v
		}
		at, want := Entry, f.Undef(TI32)
		for range 40 {
			if got := value(read[at]); got != want {
				t.Fatalf("seed %d: block %d reads %d, not %d", seed, at, got, want)
			}
			if set[at] != None {
				want = set[at]
			}
			next := f.Blocks[at].Succs[r.IntN(len(f.Blocks[at].Succs))]
			for _, phi := range f.Phis(next) {
				phis[phi] = value(f.Arg(phi, f.PredIndex(next, at)))
			}
			at = next
		}
	}
}
