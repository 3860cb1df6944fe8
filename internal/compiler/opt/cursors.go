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
	h := newLoopWalker(u)
	if h == nil {
		return false
	}
	for _, h.loop = range h.loops.Loops {
		if h.loop.Innermost && len(h.loop.Blocks) == 2 {
			h.countLoopCursors()
		}
	}
	return h.changed
}

func (h *hoister) countLoopCursors() {
	header := h.loop.Header
	preds, counter := h.Blocks[header].Preds, ir.None
	for _, phi := range slices.Clone(h.Phis(header)) {
		if h.Type(phi) != ir.TPtr {
			continue
		}
		start := h.Arg(phi, fromPreheader)
		from, step := stripOffsets(h.Func, h.Arg(phi, fromLatch))
		if object := objectOf(h.Func, start); from != phi || step <= 0 || step >= maxSpanFactor || !h.isNamed(object) || h.Op(object) == ir.OpSlot {
			continue
		}
		if counter == ir.None {
			counter, h.changed = h.AddPhi(header, ir.TI64, h.Int(ir.TI64, 0)), true
			beforeEnd(h.Func, preds[fromLatch], func(b *ir.Builder) {
				h.AppendArg(counter, b.Emit(ir.OpAdd, ir.TI64, 0, ir.NoSignedWrap|ir.NoUnsignedWrap, counter, h.Int(ir.TI64, 1)))
			})
		}
		if test := condition(h.Func, header); h.Op(test) == ir.OpLtU && h.Arg(test, 0) == phi && h.isInvariant(h.Arg(test, 1)) {
			beforeEnd(h.Func, preds[fromPreheader], func(b *ir.Builder) {
				end := b.Binary(ir.OpMaxU, b.Bitcast(ir.TI64, h.Arg(test, 1)), b.Bitcast(ir.TI64, start))
				bytes := b.Binary(ir.OpSub, end, b.Bitcast(ir.TI64, start))
				h.SetArgs(test, counter, b.BinaryInt(ir.OpDivU, b.BinaryInt(ir.OpAdd, bytes, step-1), step))
			})
		}
		h.ReplacePhi(phi, ir.OpIndex, step, start, counter)
	}
}
