package opt

import (
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A web is vector instructions that feed each other: lanewise operations, shuffles,
// phis, loads and stores. spmd widens one with each item's lanes side by side, as
// they are in memory, and can fill its registers from fewer work-items. Vectors
// must be transposed on its edge, where they are built or taken apart; as scalars
// they would be at its loads and stores instead. Costs are in bytes shuffled.

const (
	// workPerEdge is how much a web of wide vectors must do for what its edge costs, to stay whole.
	workPerEdge = 1.5
	// A vector is wide from so many lanes or bytes.
	wideLanes, wideBytes = 8, 32
	// uniformEdge is the relative cost of a value on the edge that all items share.
	uniformEdge = 0.25
)

type web struct {
	work, edge, moves float32
	wide              bool
}

// findWholeWebs marks the instructions that stay vectors, and the other vectors that those use.
func findWholeWebs(u *unit, dom *ir.DomTree) (whole, joined []bool) {
	f, variance := u.Func, guessVariance(u, dom)
	shuffleSplats(f, variance)
	shuffleHalves(f)
	whole, joined = make([]bool, len(f.Insts)), make([]bool, len(f.Insts))
	webs := make([]web, len(f.Insts))
	sets := newPartition(len(f.Insts))
	root := func(v ir.Value) *web { return &webs[sets.find(v)] }
	for v := range webs {
		t := f.Type(ir.Value(v))
		webs[v], whole[v] = web{wide: t.Lanes() >= wideLanes || t.Size() >= wideBytes}, mayStayWhole(f, ir.Value(v))
		whole[v] = whole[v] && (!isBroadcast(f, ir.Value(v)) || variance.varies(ir.Value(v)))
	}
	edgeCost := func(v ir.Value) float32 {
		t := f.Type(v)
		cost := float32(t.Size() * bits.Len(uint(t.Lanes()-1)))
		if !variance.varies(v) {
			cost *= uniformEdge
		}
		return cost
	}
	weights := blockWeights(f, dom)
	used := countUses(f)
	crossing := make([]float32, len(f.Insts)) // for each value, the weight already charged for its leaving a web
	for _, b := range dom.Order {
		for _, v := range f.Blocks[b].Code {
			if f.Op(v) == ir.OpExtract && used[v] == 0 {
				continue
			}
			switch op, bytes := f.Op(v), float32(f.Type(v).Size()); {
			case !whole[v] || op == ir.OpPhi:
			case op == ir.OpShuffle:
				root(v).edge += bytes * weights[b]
			case op == ir.OpLookUp: // in scalars it is a selection for each lane of the table
				root(v).work += bytes * weights[b] * ir.LookUpLanes
			case op.Is(ir.Pure):
				root(v).work += bytes * weights[b]
			case !variance.varies(v):
			case op == ir.OpStore:
				root(v).moves += edgeCost(f.Arg(v, 1)) * weights[b]
			default:
				root(v).moves += edgeCost(v) * weights[b]
			}
			for _, a := range f.Args(v) {
				switch op := f.Op(a); {
				case !f.Type(a).IsVector() || op == ir.OpConst || op == ir.OpConstVector || op == ir.OpUndef || !whole[a] && isBroadcast(f, a):
				case whole[v] && whole[a]:
					if x, y := root(v), root(a); x != y {
						x.work, x.edge, x.moves = x.work+y.work, x.edge+y.edge, x.moves+y.moves
						x.wide = x.wide || y.wide
						sets.join(v, a)
					}
				case whole[v]:
					root(v).edge += edgeCost(a) * weights[max(f.Inst(a).Block, ir.Entry)]
					joined[a] = true
				case whole[a] && weights[b] > crossing[a]:
					root(a).edge += edgeCost(a) * (weights[b] - crossing[a])
					crossing[a] = weights[b]
				}
			}
		}
	}
	for v := range whole {
		w := root(ir.Value(v))
		whole[v] = whole[v] && (w.edge == 0 || w.edge < w.moves || w.wide && w.work >= workPerEdge*w.edge)
	}
	return whole, joined
}

// shuffleSplats makes a shuffle of each splat of an item's own vector's lane, so that the two can share a web.
func shuffleSplats(f *ir.Func, variance variance) {
	for i := range f.Insts {
		v := ir.Value(i)
		if f.Op(v) != ir.OpSplat || f.Op(f.Arg(v, 0)) != ir.OpExtract || !variance.varies(v) {
			continue
		}
		from, lanes := f.Arg(f.Arg(v, 0), 0), f.Type(v).Lanes()
		if lane, ok := f.ConstBits(f.Arg(f.Arg(v, 0), 1)); ok && lane < uint64(f.Type(from).Lanes()) {
			f.Inst(v).Op, f.Inst(v).Aux = ir.OpShuffle, f.InternWords(slices.Repeat([]uint64{lane}, lanes))
			f.SetArgs(v, from, from)
		}
	}
}

// shuffleHalves makes a shuffle of each vector that joins two halves, for the same reason.
func shuffleHalves(f *ir.Func) {
	for v := range ir.Value(len(f.Insts)) {
		if args := f.Args(v); f.Op(v) == ir.OpVector && len(args) == 2 && f.Type(args[0]).IsVector() && f.Type(args[0]) == f.Type(args[1]) {
			pattern := make([]uint64, f.Type(v).Lanes())
			for i := range pattern {
				pattern[i] = uint64(i)
			}
			f.Inst(v).Op, f.Inst(v).Aux = ir.OpShuffle, f.InternWords(pattern)
		}
	}
}

// blockWeights guesses how often each block runs.
func blockWeights(f *ir.Func, dom *ir.DomTree) []float32 {
	const tripBits, deepest, rare = 3, 6, 1.0 / 16
	weights, loops := make([]float32, len(f.Blocks)), ir.FindLoops(f, dom)
	for _, b := range dom.Order {
		if weights[b] = float32(int(1) << (tripBits * min(loops.Depth(b), deepest))); f.Blocks[b].Cold {
			weights[b] *= rare
		}
	}
	return weights
}

func mayStayWhole(f *ir.Func, v ir.Value) bool {
	in := f.Inst(v)
	t := in.Type
	if in.Op == ir.OpStore {
		t = f.Type(f.Arg(v, 1))
	}
	if n := t.Lanes(); n == 1 || n&(n-1) != 0 {
		return false
	}
	if in.Op == ir.OpLoad || in.Op == ir.OpStore {
		return in.Mem().Space != ir.Private
	}
	if in.Op == ir.OpShuffle {
		return t.Kind() != ir.Bool && bits.OnesCount(uint(f.Type(f.Arg(v, 0)).Lanes())) == 1
	}
	if in.Op == ir.OpBitcast {
		from := f.Type(f.Arg(v, 0))
		return from.IsVector() && bits.OnesCount(uint(from.Lanes())) == 1
	}
	return in.Op.Is(ir.Lanewise) || in.Op == ir.OpPhi || in.Op == ir.OpLookUp
}

// isBroadcast reports whether v repeats one scalar or one lane.
func isBroadcast(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.OpSplat || f.Op(v) == ir.OpShuffle && slices.Min(f.Words(v)) == slices.Max(f.Words(v))
}
