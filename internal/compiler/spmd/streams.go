package spmd

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// markStreams lets the stores to buffers that the kernel never reads bypass the
// caches, which saves fetching lines only to overwrite them.
func (k *kernel) markStreams(t *tracker) {
	if slices.ContainsFunc(k.module.Funcs, releases) {
		return
	}
	var read objectSet
	t.eachAccess(func(_ int, _ ir.Value, in *ir.Inst, set objectSet) {
		if in.Op != ir.OpStore && in.Mem().Space == ir.Global {
			read |= cmp.Or(set, lost)
		}
	})
	f := k.module.Funcs[0]
	loops := ir.FindLoops(f, ir.Dominators(f))
	t.eachAccess(func(fn int, v ir.Value, in *ir.Inst, set objectSet) {
		plain := fn == 0 && in.Op == ir.OpStore && in.Flags == 0 && in.Mem().Space == ir.Global && movesOn(f, loops, v)
		if plain && set != 0 && set&(read|lost|trusted) == 0 && read&lost == 0 {
			in.Flags = ir.Streaming
		}
	})
}

// movesOn reports whether every loop around a store has a say in its address, so that it does not hit one line many times.
func movesOn(f *ir.Func, loops *ir.LoopTree, store ir.Value) bool {
	var changesIn func(l *ir.Loop, v ir.Value, depth int) bool
	changesIn = func(l *ir.Loop, v ir.Value, depth int) bool {
		b := f.Inst(v).Block
		return l.Contains(b) && (f.Op(v) == ir.OpPhi && b == l.Header ||
			depth > 0 && slices.ContainsFunc(f.Args(v), func(x ir.Value) bool { return changesIn(l, x, depth-1) }))
	}
	for l := loops.Of(f.Inst(store).Block); l != nil; l = l.Parent {
		if !changesIn(l, f.Arg(store, 0), searchDepth) {
			return false
		}
	}
	return true
}

// releases reports whether a function counts on a fence that streaming stores can pass.
func releases(f *ir.Func) bool {
	return slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.Op == ir.OpFence && ir.Fence(in.Aux) != ir.FenceFull })
}
