package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// In an innermost loop of scalar code, a branch on the data is mispredicted so often that a
// store behind it is cheaper done always: to a dummy slot, when it is not wanted. That does
// not pay for loads, whose users would then wait for the condition.

// maxBranchlessCost is the most operations that are made unconditional, where a store is two.
const maxBranchlessCost = 8

func dropBranches(u *unit) bool {
	f := u.Func
	if len(f.Blocks) < 5 {
		return false
	}
	w, dummy, changed := loopWalker{unit: u}, ir.None, false
	for _, w.loop = range ir.FindLoops(f, ir.Dominators(f)).Loops {
		if !w.loop.Innermost || f.Blocks[w.loop.Header].Cold {
			continue
		}
		for _, b := range slices.Backward(w.loop.Blocks) {
			c := condition(f, b)
			if c == ir.None || !w.isErratic(c) {
				continue
			}
			ends, join := sidesOf(f, b)
			if join == ir.NoBlock || !w.loop.Contains(join) || branchlessCost(f, b, ends, join) > maxBranchlessCost {
				continue
			}
			for i, side := range ends {
				if side != b {
					redirectStores(f, side, c, i, &dummy)
				}
			}
			(&flattener{Func: f}).mergeSides(b, ends, join, selectOnce)
			changed = true
		}
	}
	return changed
}

// isErratic reports whether a condition compares scalars, one of which is more than a sum of counters.
func (w *loopWalker) isErratic(c ir.Value) bool {
	return w.Op(c).Is(ir.Compares) && slices.ContainsFunc(w.Args(c), func(a ir.Value) bool { return !w.isSteady(a, maxCongruenceDepth) })
}

func (w *loopWalker) isSteady(v ir.Value, depth int) bool {
	switch in := w.Inst(v); {
	case w.isInvariant(v) || in.Op == ir.OpPhi && in.Block == w.loop.Header || in.Op == ir.OpMaskBits:
		return true
	case in.Op == ir.OpShl && w.Op(w.Arg(v, 1)) != ir.OpConst || depth == 0:
		return false
	}
	return w.Op(v).Is(ir.Pure) && !slices.ContainsFunc(w.Args(v), func(a ir.Value) bool { return !w.isSteady(a, depth-1) })
}

func branchlessCost(f *ir.Func, b ir.BlockID, ends [2]ir.BlockID, join ir.BlockID) int {
	cost := differingPhis(f, join, ends[0], ends[1])
	if slices.ContainsFunc(f.Phis(join), func(v ir.Value) bool { return f.Type(v).IsVector() }) {
		return tooCostly
	}
	for _, side := range ends {
		if side == b {
			continue
		}
		if f.Blocks[side].Cold {
			return tooCostly
		}
		code := f.Blocks[side].Code
		for _, v := range code[:len(code)-1] {
			switch in := f.Inst(v); {
			case in.Type.IsVector():
				return tooCostly
			case in.Op == ir.OpStore && in.Flags&ir.Volatile == 0 && !f.Type(f.Arg(v, 1)).IsVector():
				cost += 2
			case !isSpeculable(in.Op):
				return tooCostly
			default:
				cost++
			}
		}
	}
	return cost
}

// redirectStores leads the stores of side number i of a branch on c to the dummy, when the other side is taken.
func redirectStores(f *ir.Func, side ir.BlockID, c ir.Value, i int, dummy *ir.Value) {
	r := rebuilder{Builder: ir.Builder{Func: f}}
	for _, v := range r.open(side) {
		if r.take(v); f.Op(v) == ir.OpStore {
			if *dummy == ir.None {
				*dummy = f.NewSlot(ir.Slot{Size: 8, Align: 8})
			}
			addresses := [2]ir.Value{*dummy, *dummy}
			addresses[i] = f.Arg(v, 0)
			chosen := r.Select(c, addresses[0], addresses[1])
			f.Args(v)[0] = chosen
		}
		r.keep(v)
	}
}
