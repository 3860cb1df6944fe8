package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// variance is a quick guess at which values differ between work-items. It only
// steers choices between equally right forms; spmd does the real analysis.
type variance []bool

// varies is true for values newer than the guess.
func (g variance) varies(v ir.Value) bool { return int(v) >= len(g) || g[v] }

func guessVariance(u *unit, dom *ir.DomTree) variance { return guessVarianceAlong(u, dom, 3) }

// guessVarianceAlong considers only the first dimensions.
func guessVarianceAlong(u *unit, dom *ir.DomTree, dims int) variance {
	g := make(variance, len(u.Insts))
	for v := range u.Insts {
		in := &u.Insts[v]
		id := ir.WorkItem(in.Aux)
		g[v] = in.Op == ir.OpWorkItem && id.Base() != ir.GroupID && id.Base() != ir.LocalSize && id.Dim() < dims || in.Op == ir.OpParam && u.kernel == nil
	}
	// The second sweep sees what the first found on back edges.
	for sweep, sweeps := 0, 1; sweep < sweeps; sweep++ {
		for _, b := range dom.Order {
			preds := u.Blocks[b].Preds
			header := isRejoined(u.Func, dom, b)
			if header {
				sweeps = 2
			}
			diverges := len(preds) > 1 && !header && g[condition(u.Func, dom.Idom(b))]
			for _, v := range u.Blocks[b].Code {
				in := u.Inst(v)
				varies := in.Op.Is(ir.Writes) || in.Op == ir.OpPhi && diverges || in.Op == ir.OpLoad && in.Mem().Space == ir.Private
				for _, a := range u.Args(v) {
					varies = varies || g[a]
				}
				g[v] = varies
			}
		}
	}
	return g
}

// comesFromIDs reports whether it is plain that ids are all that makes v differ between items.
func (g variance) comesFromIDs(f *ir.Func, v ir.Value) bool {
	budget := 64
	var plain func(v ir.Value) bool
	plain = func(v ir.Value) bool {
		v, budget = f.Find(v), budget-1
		return f.Op(v).Is(ir.Floating) || !g.varies(v) ||
			budget > 0 && f.Op(v).Is(ir.Pure) && !slices.ContainsFunc(f.Args(v), func(x ir.Value) bool { return !plain(x) })
	}
	return plain(v)
}

// isUnitStride reports whether v is uniform, or an id plus uniform values.
func (g variance) isUnitStride(f *ir.Func, v ir.Value, depth int) bool {
	switch in := f.Inst(v); {
	case !g.varies(v) || in.Op == ir.OpWorkItem:
		return true
	case depth == 0 || in.Op == ir.OpIndex && in.Aux > 8:
		return false
	case in.Op == ir.OpAdd || in.Op == ir.OpSub || in.Op == ir.OpIndex || in.Op == ir.OpTrunc || in.Op == ir.OpSExt || in.Op == ir.OpZExt:
		return !slices.ContainsFunc(f.Args(v), func(a ir.Value) bool { return !g.isUnitStride(f, a, depth-1) })
	}
	return false
}
