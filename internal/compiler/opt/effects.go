package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// loopEffects is what a loop does to memory, and how it can end.
type loopEffects struct {
	barrier, loads bool
	clobbered      ir.Spaces
	accesses       []ir.Value
	writes         []location
	// lastTest dominates the latch and every way out but through the header.
	lastTest ir.BlockID
	exits    int
}

// maxLoopWrites bounds the writes that a load is compared with.
const maxLoopWrites = 64

// findEffects describes the current loop in e, whose lists it reuses.
func (w *loopWalker) findEffects(e *loopEffects) {
	*e = loopEffects{accesses: e.accesses[:0], writes: e.writes[:0], lastTest: w.latch()}
	for _, b := range w.loop.Blocks {
		if exitOf(w.Func, w.loop, b) != ir.NoBlock {
			if e.exits++; b != w.loop.Header {
				e.lastTest = w.dom.Common(e.lastTest, b)
			}
		}
		for _, v := range w.Blocks[b].Code {
			in := w.Inst(v)
			if !in.Op.Is(ir.Reads | ir.Writes) {
				continue
			}
			e.barrier = e.barrier || in.Op == ir.OpBarrier
			e.loads = e.loads || in.Op == ir.OpLoad
			switch set := clobbers(in); {
			case set != 0:
				e.clobbered |= set
			case in.Op == ir.OpCopy || in.Op.Is(ir.Writes) && len(e.writes) == maxLoopWrites:
				e.clobbered |= (1<<in.Mem().Space | 1<<in.Mem().From) & ir.WritableSpaces
			case in.Op.Is(ir.Writes):
				e.writes = append(e.writes, locate(w.Func, v))
				fallthrough
			default:
				e.accesses = append(e.accesses, v)
			}
		}
	}
}
