package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// cleanFlow leads edges past blocks that only jump, and joins blocks that always run in sequence.
func cleanFlow(u *unit) bool {
	f, changed := u.Func, false
	for b := ir.Entry + 1; int(b) < len(f.Blocks); b++ {
		changed = bypass(f, b) || changed
	}
	for b := range ir.BlockID(len(f.Blocks)) {
		forgetRemoved(f, b)
	}
	for b := range ir.BlockID(len(f.Blocks)) {
		// Starting from the head of a chain moves each instruction once.
		if preds := f.Blocks[b].Preds; len(preds) != 1 || follower(f, preds[0]) == ir.NoBlock {
			for follower(f, b) != ir.NoBlock {
				absorb(f, b)
				changed = true
			}
		}
	}
	if changed {
		f.Resolve()
	}
	return changed
}

// follower is the block that b jumps to if nothing else leads there, or NoBlock.
func follower(f *ir.Func, b ir.BlockID) ir.BlockID {
	if succs := f.Blocks[b].Succs; len(succs) == 1 && len(f.Blocks[succs[0]].Preds) == 1 && succs[0] != b {
		return succs[0]
	}
	return ir.NoBlock
}

// absorb moves the follower of b into it.
func absorb(f *ir.Func, b ir.BlockID) {
	next := follower(f, b)
	reopen(f, b)
	for _, v := range f.Blocks[next].Code {
		if f.Op(v) == ir.OpPhi {
			f.Replace(v, f.Arg(v, 0))
		} else {
			f.Append(b, v)
		}
	}
	f.MoveSuccs(next, b)
	f.Blocks[next] = ir.Block{}
}

func bypass(f *ir.Func, b ir.BlockID) bool {
	block := &f.Blocks[b]
	if len(block.Code) != 1 || len(block.Succs) != 1 || block.Succs[0] == b || block.Unroll != 0 {
		return false
	}
	forgetRemoved(f, b)
	to, before := block.Succs[0], len(block.Preds)
	block.Preds = slices.DeleteFunc(block.Preds, func(p ir.BlockID) bool {
		succs := f.Blocks[p].Succs
		if !slices.Contains(succs, to) {
			repeatPhiOperands(f, to, b)
			retarget(f, p, b, to)
			return true
		}
		if differingPhis(f, to, p, b) > 0 {
			return false
		}
		end := reopen(f, p)
		end.Raw(ir.OpJump, ir.TVoid, 0, 0)
		f.Blocks[p].Succs = append(succs[:0], to)
		return true
	})
	after := len(block.Preds)
	if after == 0 {
		*block = ir.Block{}
	}
	return after < before
}

// forgetRemoved takes the blocks that have gone from among b's predecessors. Doing
// so as each goes would take quadratic time at a block that many lead to.
func forgetRemoved(f *ir.Func, b ir.BlockID) {
	f.RemovePreds(b, func(p ir.BlockID) bool { return len(f.Blocks[p].Code) == 0 })
}

// differingPhis counts the phis of b that take different values from two predecessors.
func differingPhis(f *ir.Func, b, p, q ir.BlockID) int {
	phis, n := f.Phis(b), 0
	if len(phis) > 0 {
		i, j := f.PredIndex(b, p), f.PredIndex(b, q)
		for _, phi := range phis {
			if f.Find(f.Arg(phi, i)) != f.Find(f.Arg(phi, j)) {
				n++
			}
		}
	}
	return n
}

// threadJumps undoes the Bool phis that && and || leave before a branch: a
// predecessor that passes a constant goes straight to where that leads. Blocks
// that enter or leave a loop are left alone, so that loops keep their shape.
func threadJumps(u *unit) bool {
	f := u.Func
	isTest := func(b ir.BlockID) bool {
		code := f.Blocks[b].Code
		return len(code) == 2 && f.Op(code[0]) == ir.OpPhi && condition(f, b) == code[0]
	}
	if !contains(f, func(in *ir.Inst) bool { return in.Op == ir.OpBranch && isTest(in.Block) }) {
		return false
	}
	dom := ir.Dominators(f)
	loops, uses := ir.FindLoops(f, dom), countUses(f)
	for _, b := range slices.Backward(dom.Order) {
		isPlain := func(x ir.BlockID) bool {
			return loops.Of(x) == loops.Of(b) && (loops.Of(x) == nil || loops.Of(x).Header != x)
		}
		succs := f.Blocks[b].Succs
		if !isTest(b) || uses[condition(f, b)] != 1 || !isPlain(b) || !isPlain(succs[0]) || !isPlain(succs[1]) {
			continue
		}
		for i, p := range slices.Backward(f.Blocks[b].Preds) {
			bit, ok := f.ConstBits(f.Arg(condition(f, b), i))
			if !ok {
				continue
			}
			to := succs[1-bit]
			if slices.Contains(f.Blocks[p].Succs, to) {
				continue
			}
			repeatPhiOperands(f, to, b)
			retarget(f, p, b, to)
			f.RemovePreds(b, func(x ir.BlockID) bool { return x == p })
		}
	}
	f.RemoveUnreachable()
	return true
}
