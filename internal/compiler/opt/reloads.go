package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// In "if (j == n || a[i] < b[j]) x = a[i]", one way into the last block has just made its load.
// splitReloads moves such a load onto the edges into its block, where tidying finds that one needless.

func splitReloads(u *unit) (changed bool) {
	f := u.Func
	if len(f.Blocks) < 4 {
		return false
	}
	dom := ir.Dominators(f)
	guess := guessVariance(u, dom)
	for _, b := range dom.Order {
		if len(f.Blocks[b].Preds) != 2 || len(f.Phis(b)) > 0 || isRejoined(f, dom, b) {
			continue
		}
		load := firstAccess(f, b)
		repeats := func(pred ir.BlockID) bool { return hasJustLoaded(f, pred, load) }
		if f.Op(load) != ir.OpLoad || f.Inst(load).Flags != 0 || guess.comesFromIDs(f, f.Arg(load, 0)) || !slices.ContainsFunc(f.Blocks[b].Preds, repeats) {
			continue
		}
		var copies []ir.Value
		for _, pred := range slices.Clone(f.Blocks[b].Preds) {
			beforeEnd(f, f.SplitEdge(pred, b), func(build *ir.Builder) { copies = append(copies, copyFrom(build, b, load)) })
		}
		f.Replace(load, f.AddPhi(b, f.Type(load), copies...))
		changed = true
	}
	if changed {
		f.Resolve()
	}
	return changed
}

// maxReloadDistance bounds the code that is searched in each block.
const maxReloadDistance = 12

// firstAccess is the first instruction near the start of a block that is not pure, or None.
func firstAccess(f *ir.Func, b ir.BlockID) ir.Value {
	code := f.Blocks[b].Code
	if i := slices.IndexFunc(code, func(v ir.Value) bool { return !f.Op(v).Is(ir.Pure) }); i < maxReloadDistance {
		return code[i]
	}
	return ir.None
}

// hasJustLoaded reports whether a block makes the same load near its end, with no write after it.
func hasJustLoaded(f *ir.Func, b ir.BlockID, load ir.Value) bool {
	code := f.Blocks[b].Code
	for _, v := range slices.Backward(code[max(len(code)-maxReloadDistance, 0):]) {
		if f.Op(v).Is(ir.Writes) {
			break
		}
		if sameOperation(f.Inst(v), f.Inst(load)) && congruent(f, f.Arg(v, 0), f.Arg(load, 0), maxCongruenceDepth) {
			return true
		}
	}
	return false
}

// copyFrom repeats v, and whatever it needs from its block.
func copyFrom(b *ir.Builder, block ir.BlockID, v ir.Value) ir.Value {
	in := *b.Inst(v)
	if in.Block != block {
		return v
	}
	args := slices.Clone(b.Args(v))
	for i, x := range args {
		args[i] = copyFrom(b, block, b.Find(x))
	}
	b.Pos = in.Pos
	return b.Raw(in.Op, in.Type, in.Aux, in.Flags, args...)
}
