package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// countCursors rewrites the pointers that an innermost loop advances, as in
// "while (p < end) sum += *p++", in terms of one counter. The passes that follow
// understand loops by their counters, and work-items can share this one.
func countCursors(u *unit) bool {
	if !contains(u.Func, func(in *ir.Inst) bool { return in.Op == ir.OpPhi && in.Type == ir.TPtr }) {
		return false
	}
	w := newLoopWalker(u)
	if w == nil {
		return false
	}
	for _, w.loop = range w.loops.Loops {
		if w.loop.Innermost && len(w.loop.Blocks) == 2 {
			w.countLoopCursors()
		}
	}
	return w.changed
}

func (w *loopWalker) countLoopCursors() {
	header := w.loop.Header
	preds, counter := w.Blocks[header].Preds, ir.None
	for _, phi := range slices.Clone(w.Phis(header)) {
		if w.Type(phi) != ir.TPtr {
			continue
		}
		start := w.Arg(phi, fromPreheader)
		from, step := stripOffsets(w.Func, w.Arg(phi, fromLatch))
		if object := objectOf(w.Func, start); from != phi || step <= 0 || step >= maxSpanFactor || !w.isNamed(object) || w.Op(object) == ir.OpSlot {
			continue
		}
		if counter == ir.None {
			counter, w.changed = w.AddPhi(header, ir.TI64, w.Int(ir.TI64, 0)), true
			beforeEnd(w.Func, preds[fromLatch], func(b *ir.Builder) {
				w.AppendArg(counter, b.Emit(ir.OpAdd, ir.TI64, 0, ir.NoSignedWrap|ir.NoUnsignedWrap, counter, w.Int(ir.TI64, 1)))
			})
		}
		if test := condition(w.Func, header); w.Op(test) == ir.OpLtU && w.Arg(test, 0) == phi && w.isInvariant(w.Arg(test, 1)) {
			beforeEnd(w.Func, preds[fromPreheader], func(b *ir.Builder) {
				end := b.Binary(ir.OpMaxU, b.Bitcast(ir.TI64, w.Arg(test, 1)), b.Bitcast(ir.TI64, start))
				bytes := b.Binary(ir.OpSub, end, b.Bitcast(ir.TI64, start))
				w.SetArgs(test, counter, b.BinaryInt(ir.OpDivU, b.BinaryInt(ir.OpAdd, bytes, step-1), step))
			})
		}
		w.ReplacePhi(phi, ir.OpIndex, step, start, counter)
	}
}
