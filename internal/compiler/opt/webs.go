package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A web is vector instructions that feed each other and move no lanes: lanewise
// operations, phis, loads and stores. spmd widens one with no shuffle at all, and
// can fill its registers from fewer work-items, so that fewer values are live.
// Shuffles are needed only on its edge, where vectors are built or taken apart.
// As scalars it would need them at its loads and stores instead.

const (
	// workPerEdge is how much a web of wide vectors must do for each value on its edge, to stay whole.
	workPerEdge = 4
	// A vector is wide from so many lanes or bytes.
	wideLanes, wideBytes = 8, 32
	// uniformEdge is the relative cost of a value on the edge that all items share.
	uniformEdge = 0.25
)

type web struct {
	parent            ir.Value
	work, edge, moves float32
	wide              bool
}

// findWholeWebs marks the instructions that stay vectors, and the other vectors that those use.
func findWholeWebs(u *unit, dom *ir.DomTree) (whole, joined []bool) {
	f, variance := u.Func, guessVariance(u, dom)
	whole, joined = make([]bool, len(f.Insts)), make([]bool, len(f.Insts))
	webs := make([]web, len(f.Insts))
	root := func(v ir.Value) *web {
		for webs[v].parent != v {
			webs[v].parent = webs[webs[v].parent].parent
			v = webs[v].parent
		}
		return &webs[v]
	}
	for v := range webs {
		t := f.Type(ir.Value(v))
		webs[v], whole[v] = web{parent: ir.Value(v), wide: t.Lanes() >= wideLanes || t.Size() >= wideBytes}, mayStayWhole(f, ir.Value(v))
	}
	edgeCost := func(v ir.Value) float32 {
		if variance.varies(v) {
			return 1
		}
		return uniformEdge
	}
	weights := blockWeights(f, dom)
	crossing := make([]float32, len(f.Insts)) // for each value, the weight already charged for its leaving a web
	for _, b := range dom.Order {
		for _, v := range f.Blocks[b].Code {
			if whole[v] && f.Op(v) != ir.OpPhi {
				root(v).work += weights[b]
			}
			if whole[v] && f.Op(v).Is(ir.Reads|ir.Writes) && variance.varies(v) {
				root(v).moves += weights[b]
			}
			for _, a := range f.Args(v) {
				switch op := f.Op(a); {
				case !f.Type(a).IsVector() || op == ir.OpConst || op == ir.OpConstVector || op == ir.OpUndef || isBroadcast(f, a):
				case whole[v] && whole[a]:
					if x, y := root(v), root(a); x != y {
						x.work, x.edge, x.moves = x.work+y.work, x.edge+y.edge, x.moves+y.moves
						x.wide, y.parent = x.wide || y.wide, x.parent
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
	if in.Op == ir.OpBitcast {
		return f.Type(f.Arg(v, 0)).Lanes() == t.Lanes()
	}
	return in.Op.Is(ir.Lanewise) || in.Op == ir.OpPhi
}

// isBroadcast reports whether v repeats one scalar or one lane.
func isBroadcast(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.OpSplat || f.Op(v) == ir.OpShuffle && slices.Min(f.Words(v)) == slices.Max(f.Words(v))
}
