package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// loopWalker is what the passes over loops share: a function whose loops are shaped, and the one being looked at.
type loopWalker struct {
	*unit
	dom      *ir.DomTree
	loops    *ir.LoopTree
	variance variance // nil in gang form
	loop     *ir.Loop
	changed  bool
}

// newLoopWalker prepares the passes that look at each loop from the side of neighbouring items. It is nil if there is no loop.
func newLoopWalker(u *unit) *loopWalker {
	if len(u.Blocks) < 3 {
		return nil
	}
	w := &loopWalker{unit: u}
	if w.dom, w.loops = shapeLoops(u.Func); len(w.loops.Loops) == 0 {
		return nil
	}
	w.variance = guessVarianceAlong(u, w.dom, 1)
	return w
}

func (w *loopWalker) isInvariant(v ir.Value) bool { return !w.loop.Contains(w.Inst(v).Block) }

// splitOperands returns the two operands of v if just one of them is invariant.
func (w *loopWalker) splitOperands(v ir.Value) (variant, invariant ir.Value) {
	switch x, y := w.Find(w.Arg(v, 0)), w.Find(w.Arg(v, 1)); {
	case w.isInvariant(x) == w.isInvariant(y):
		return ir.None, ir.None
	case w.isInvariant(x):
		return y, x
	default:
		return x, y
	}
}

// size counts the instructions of the current loop.
func (w *loopWalker) size() (n int) {
	for _, b := range w.loop.Blocks {
		n += len(w.Blocks[b].Code)
	}
	return n
}

func (w *loopWalker) endsOnlyAtHeader() bool {
	return !slices.ContainsFunc(w.loop.Blocks[1:], func(b ir.BlockID) bool { return exitOf(w.Func, w.loop, b) != ir.NoBlock })
}

// itemsMayMeet reports whether it may matter which items make a trip together. Such a loop must stay one loop.
func (w *loopWalker) itemsMayMeet() bool {
	return slices.ContainsFunc(w.loop.Blocks, func(b ir.BlockID) bool {
		return slices.ContainsFunc(w.Blocks[b].Code, func(v ir.Value) bool { return mayMeet(w.Inst(v)) })
	})
}

func mayMeet(in *ir.Inst) bool { return clobbers(in) != 0 && in.Op != ir.OpAtomic }

// loopBlocks yields the blocks of the loop that are in no inner one.
func (w *loopWalker) loopBlocks(yield func(ir.BlockID) bool) {
	for _, b := range w.loop.Blocks {
		if w.loops.Of(b) == w.loop && !yield(b) {
			return
		}
	}
}

// countsUp reports whether the loop's header tests "counter < end", and each trip adds 1.
func (w *loopWalker) countsUp() bool {
	header, c := &w.Blocks[w.loop.Header], condition(w.Func, w.loop.Header)
	if op := w.Op(c); op != ir.OpLtS && op != ir.OpLtU || header.Cold || header.Unroll == 1 || !w.isInvariant(w.Arg(c, 1)) ||
		w.loop.Contains(header.Succs[1]) {
		return false
	}
	step, sign := w.stepOf(factor{v: w.Arg(c, 0)})
	n, ok := w.ConstInt(step)
	return ok && n*sign == 1
}

// firstValue computes, before the loop, what a value of its header is in the first trip; or gives None.
func (w *loopWalker) firstValue(b *ir.Builder, v ir.Value, depth int) ir.Value {
	return w.valueGiven(b, v, depth, w.startOf)
}

func (w *loopWalker) startOf(phi ir.Value) ir.Value { return w.Arg(phi, fromPreheader) }

// valueGiven computes a value of the loop again from other values of the header's phis, or gives None.
func (w *loopWalker) valueGiven(b *ir.Builder, v ir.Value, depth int, phis func(ir.Value) ir.Value) ir.Value {
	switch in := *w.Inst(v); {
	case w.isInvariant(v):
		return v
	case in.Op == ir.OpPhi:
		return phis(v)
	case in.Op.Is(ir.Pure) && depth > 0:
		args := slices.Clone(w.Args(v))
		for i, a := range args {
			if args[i] = w.valueGiven(b, a, depth-1, phis); args[i] == ir.None {
				return ir.None
			}
		}
		return b.Emit(in.Op, in.Type, in.Aux, in.Flags, args...)
	}
	return ir.None
}

func (w *loopWalker) latch() ir.BlockID { return w.Blocks[w.loop.Header].Preds[fromLatch] }
