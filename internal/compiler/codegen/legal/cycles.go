package legal

// An estimate of the time that an order of instructions takes. It only has to rank orders.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

const (
	window       = 48 // the instructions that can wait for their operands
	maxRegisters = 32

	// In cycles.
	issueTime  = 0.33
	slowCycles = 4 // the latency of floating-point arithmetic and products
	gatherTime = 16
	gatherGap  = 6 // from one gather to the next
	spillTime  = 1
	reloadTime = 0.4
)

func latencyOf(in *ir.Inst) float32 {
	switch op := in.Op; {
	case op == ir.OpBitcast:
		return 0
	case op == ir.OpGather:
		return gatherTime
	case op == ir.OpFDiv || op == ir.OpSqrt:
		return 3 * slowCycles
	case op >= ir.OpFAdd && op <= ir.OpFMA, op >= ir.OpMul && op <= ir.OpMulLowU, op >= ir.OpFExt && op <= ir.OpFToHalf:
		return slowCycles
	}
	return 1
}

// registerFile gives up the value that was used longest ago.
type registerFile struct {
	values [maxRegisters]ir.Value
	usedAt [maxRegisters]int32 // 0 if the register is free
	size   int
	full   bool // at some time
}

// hold finds v a register, and returns what spilling another costs.
func (l *legaliser) hold(file *registerFile, v ir.Value, now int32) (cycles float32) {
	r := 0
	for i := 1; i < file.size && file.usedAt[r] != 0; i++ {
		if file.usedAt[i] < file.usedAt[r] {
			r = i
		}
	}
	if file.usedAt[r] != 0 {
		victim := &l.notes[file.values[r]]
		if !victim.stored {
			cycles = spillTime
		}
		victim.register, victim.stored, file.full = 0, true, true
	}
	file.values[r], file.usedAt[r], l.notes[v].register = v, now, uint8(r+1)
	return cycles
}

// cycles estimates how long an order takes, and whether it runs out of registers.
func (l *legaliser) cycles(order []item, registers int) (cycles float32, crowded bool) {
	file := registerFile{size: registers}
	var started [window]float32
	var now, nextGather float32
	for _, v := range l.inherited {
		n := &l.notes[v]
		n.progress = progress{left: n.uses, stored: l.Op(v) != ir.OpPhi}
		l.hold(&file, v, 1)
	}
	for i := range order {
		it, at := &order[i], int32(i+2)
		now = max(now+issueTime, started[i%window])
		start := now
		for _, a := range it.vectors {
			if a == ir.None {
				break
			}
			n := &l.notes[a]
			start = max(start, n.ready)
			if n.left--; n.register == 0 {
				now += reloadTime
				if n.left > 0 {
					now += l.hold(&file, a, at)
				}
			} else if file.usedAt[n.register-1] = at; n.left == 0 {
				file.usedAt[n.register-1] = 0
			}
		}
		if l.Op(it.v) == ir.OpGather {
			start = max(start, nextGather)
			nextGather = start + gatherGap
		}
		started[i%window] = start
		if it.defines {
			n := &l.notes[it.v]
			n.progress = progress{left: n.uses, ready: start + it.latency}
			now += l.hold(&file, it.v, at)
			cycles = max(cycles, n.ready)
		}
	}
	return max(cycles, now), file.full
}
