package spmd

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// In a gang, the lane that gets a lock waits for the others to leave their loop, and so
// never releases it. A kernel with a loop that waits for another work-item therefore runs its
// items one at a time. Loops that merely retry an update, or take work from a counter, always end.

// Waits reports whether an optimised kernel with sub-groups has a loop that may wait for another work-item.
func Waits(m *ir.Module) bool {
	k := kernel{module: m, graphs: map[*ir.Func]*graph{}}
	k.SubGroup = abi.SubGroupSize
	return slices.ContainsFunc(m.Funcs, k.spins)
}

// spins reports whether a function has a loop that may wait for another work-item.
func (k *kernel) spins(f *ir.Func) bool {
	callsPoll := slices.ContainsFunc(k.module.Funcs[1:], hasPolls)
	if !callsPoll && !hasPolls(f) {
		return false
	}
	g := k.graphOf(f)
	return slices.ContainsFunc(g.loops.Loops, func(l *ir.Loop) bool { return (&waiter{g, l, callsPoll, k.SubGroup != 0}).waits() })
}

func hasPolls(f *ir.Func) bool {
	return slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.Polls() })
}

// waiter judges one loop.
type waiter struct {
	*graph
	loop      *ir.Loop
	callsPoll bool
	subGroups bool // they may also wait for each other, so a look anywhere in local memory counts
}

func (w *waiter) waits() bool {
	var exits, tests []ir.Value
	for _, b := range w.loop.Blocks {
		if end := w.Terminator(b); w.Op(end) != ir.OpBranch {
			continue
		} else if slices.ContainsFunc(w.Blocks[b].Succs, func(s ir.BlockID) bool { return !w.loop.Contains(s) }) {
			exits = append(exits, w.Arg(end, 0))
		} else if w.loops.Of(b) == w.loop {
			tests = append(tests, w.Arg(end, 0))
		}
	}
	switch {
	case w.always(func(v ir.Value) bool { return w.Op(v) == ir.OpBarrier }):
		return false // all the others get a turn
	case w.reaches(exits, isComputed, w.triesLock):
		return true
	case slices.ContainsFunc(exits, w.counts), w.always(w.retries):
		return false
	}
	return w.reaches(append(tests, exits...), isComputed, func(v ir.Value) bool { return w.triesLock(v) || w.watches(v) })
}

func isComputed(op ir.Op) bool {
	return op.Is(ir.Pure) || op == ir.OpPhi || op == ir.OpCollective
}

func isPassedOn(op ir.Op) bool { return op == ir.OpBitcast || op == ir.OpPhi || op == ir.OpSelect }

// reaches searches the loop's code from some values back through the operations that pass.
func (w *waiter) reaches(from []ir.Value, passes func(ir.Op) bool, found func(ir.Value) bool) bool {
	seen := map[ir.Value]bool{}
	for work := slices.Clone(from); len(work) > 0; {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if b := w.Inst(v).Block; seen[v] || b == ir.NoBlock || !w.loop.Contains(b) {
			continue
		}
		if seen[v] = true; found(v) {
			return true
		}
		if passes(w.Op(v)) {
			work = append(work, w.Args(v)...)
		}
	}
	return false
}

func (w *waiter) is(v ir.Value, op ir.AtomicOp) bool {
	return w.Op(v) == ir.OpAtomic && w.Inst(v).Mem().Atomic == op
}

func (w *waiter) triesLock(v ir.Value) bool {
	return w.is(v, ir.AtomicXchg) || w.is(v, ir.AtomicCmpXchg) && !w.retries(v)
}

// retries reports whether v is a compare-exchange that expects what was last seen in memory.
func (w *waiter) retries(v ir.Value) bool {
	return w.is(v, ir.AtomicCmpXchg) && w.reaches(w.Args(v)[2:], isPassedOn, func(x ir.Value) bool {
		return w.Op(x) == ir.OpAtomic || w.Op(x) == ir.OpLoad && w.Inst(x).Mem().Space != ir.Private
	})
}

// always reports whether no trip goes round without a chosen instruction.
func (w *waiter) always(chosen func(ir.Value) bool) bool {
	latch := w.loopEnd(w.loop) - 1
	for at := latch; ; at = w.anchor[at] {
		if slices.ContainsFunc(w.Blocks[w.order[at]].Code, chosen) {
			return true
		} else if w.order[at] == w.loop.Header {
			return false
		}
	}
}

func (w *waiter) isCarried(v ir.Value) bool {
	return w.Op(v) == ir.OpPhi && w.Inst(v).Block == w.loop.Header
}

// counts reports whether a test is on a counter of the loop, which then ends by itself.
func (w *waiter) counts(test ir.Value) bool {
	isCounter := func(v ir.Value) bool {
		return w.isCarried(v) && slices.ContainsFunc(w.Args(v), func(next ir.Value) bool {
			return w.Op(next) == ir.OpAdd && slices.Contains(w.Args(next), v)
		})
	}
	from := []ir.Value{test}
	return w.reaches(from, isComputed, isCounter) && !w.reaches(from, isComputed, func(v ir.Value) bool { return w.Op(v).Is(ir.Reads) && w.watches(v) })
}

// watches reports whether v reads, in every trip, one place that others may change.
func (w *waiter) watches(v ir.Value) bool {
	switch in := *w.Inst(v); {
	case in.Op == ir.OpCall:
		return w.callsPoll
	case !in.Polls(), w.is(v, ir.AtomicAdd) && w.takesNumber(v):
		return false
	case w.subGroups && in.Mem().Space == ir.Local:
		return true
	}
	return !w.reaches(w.Args(v)[:1], func(ir.Op) bool { return true }, w.isCarried)
}

// takesNumber reports whether an atomic addition moves a counter, and no other in the loop moves it back.
func (w *waiter) takesNumber(add ir.Value) bool {
	step, constant := w.ConstInt(w.Arg(add, 1))
	undoes := func(v ir.Value) bool {
		if !w.is(v, ir.AtomicAdd) || w.Arg(v, 0) != w.Arg(add, 0) {
			return false
		}
		back, ok := w.ConstInt(w.Arg(v, 1))
		return ok && back == -step
	}
	return !constant || !slices.ContainsFunc(w.loop.Blocks, func(b ir.BlockID) bool { return slices.ContainsFunc(w.Blocks[b].Code, undoes) })
}
