package amd64

// This file turns allocated instructions into rows and operands, now that it is
// known which source the result overwrites and which is read from memory.

import (
	"encoding/binary"
	"fmt"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/legal"
)

// The bits of codegen.Inst.Mode.
const (
	memoryBits = 3 // 1 + the source that is the memory at Base, Index, Scale and Disp
	stackBased = 1 << (1 + iota)
	broadcasts
	zeroes
)

const pageSize = 4096

type emitter struct {
	assembler
	f     *codegen.Func
	evex  bool
	frame int32 // what the prologue took from the stack pointer
}

func (e *emitter) op(o op, size uint8, regs ...reg) { e.opImm(o, size, 0, regs...) }

func (e *emitter) opImm(o op, size uint8, imm int32, regs ...reg) {
	in := instruction{op: o, size: size, imm: imm}
	copy(in.regs[:], regs)
	e.put(&in)
}

func (e *emitter) opAt(o op, size int, at address, x, y reg) {
	e.put(&instruction{op: o, size: uint8(size), address: at, regs: [4]reg{x, y}})
}

// Prologue implements codegen.Backend. A large frame is touched a page at a
// time from the top, so that it cannot step over the stack's guard.
func (e *emitter) Prologue(frame int32, calls bool) {
	e.frame = 0
	if frame == 0 && !calls {
		return
	}
	e.frame = frame + codegen.FrameAlign - 8
	if pages := e.frame / pageSize; pages > 0 {
		again := e.NewLabels(1)
		e.loadInt(rax, uint64(pages))
		e.Bind(again, false)
		e.opImm(sub.imm, 8, pageSize, rsp)
		e.opAt(test.reg, 4, onStack(0), memory, rax)
		e.opImm(sub.imm, 4, 1, rax)
		e.jumpIf(notEqual, again)
	}
	e.opImm(sub.imm, 8, e.frame%pageSize, rsp)
}

// Copy implements codegen.Backend.
func (e *emitter) Copy(to, from reg, size int) {
	e.op([...]op{mov, vmovaps, kmov}[to.Class()], uint8(size), to, from)
}

// Store implements codegen.Backend.
func (e *emitter) Store(offset int32, from reg, size int) {
	o := [...]op{movTo[3], vmovupsM, kmovM}[from.Class()]
	if o == vmovupsM && size == 8 {
		o = vmovsdM
	}
	e.opAt(o, size, onStack(offset), memory, from)
}

// Load implements codegen.Backend.
func (e *emitter) Load(to reg, from codegen.Home, size int) {
	o, c := [...]op{mov, vmovups, kmov}[to.Class()], from.Constant
	switch {
	case c == nil && o == vmovups && size == 8:
		e.opAt(vmovsd, size, onStack(from.Offset), to, memory)
	case c == nil:
		e.opAt(o, size, onStack(from.Offset), to, memory)
	case c.Frame:
		e.opAt(lea, 8, onStack(int32(c.Bits[0])), to, memory)
	case c.Class == codegen.General:
		e.loadInt(to, c.Bits[0])
	case c.Bits == [8]uint64{}:
		e.setZero(to)
	case c.Class == codegen.Vector && c.Period() <= 8:
		e.opAt(vpbroadcast[log2(c.Period())], size, e.inPool(c, c.Period()), to, memory)
	default:
		e.opAt(o, size, e.inPool(c, size), to, memory)
	}
}

func (e *emitter) inPool(c *codegen.Constant, size int) address {
	return address{rip, noReg, 1, e.pool.Offset(c, size)}
}

func (e *emitter) setZero(r reg) {
	if r.Class() == codegen.Mask {
		e.op(kxor[1], 8, r, r, r)
	} else {
		e.op(vpxor[2], 16, r, r, r)
	}
}

// loadInt keeps the flags, which xor would not.
func (e *emitter) loadInt(to reg, n uint64) {
	quad := n>>32 != 0
	if quad && int64(n) == int64(int32(n)) {
		e.opImm(movImm[3], 8, int32(n), to)
		return
	}
	if e.listing {
		e.note(fmt.Sprintf("mov %s, %#x", regName(to, 4<<bit(quad)), n))
	}
	if rex := bit(quad)<<3 | uint8(to>>3); rex != 0 {
		e.body = append(e.body, 0x40|rex)
	}
	e.body = append(e.body, 0xB8+uint8(to&7))
	e.body = binary.LittleEndian.AppendUint64(e.body, n)[:len(e.body)+4<<bit(quad)]
}

// sources returns the registers of in's sources, and describes the one in memory in out.
func (e *emitter) sources(in *codegen.Inst, out *instruction) (a, b, c reg) {
	regs := [3]reg(in.Regs[:3])
	for i, r := range regs {
		if r != memory {
			continue
		}
		home := e.f.Home(in.Use[i])
		out.address = onStack(home.Offset)
		if c, r := home.Constant, &rows[in.Op]; c != nil {
			out.broadcast = e.evex && r.has(spreads) && c.Period() <= r.element()
			out.address = e.inPool(c, out.memorySize(r))
		}
	}
	if at := in.Mode & memoryBits; at != 0 {
		regs[at-1] = memory
		out.address = address{in.Regs[codegen.Base], in.Regs[codegen.Index], in.Scale, in.Disp}
		if in.Mode&stackBased != 0 {
			out.base = rsp
		}
	}
	return regs[0], regs[1], regs[2]
}

// Encode implements codegen.Backend.
func (e *emitter) Encode(in *codegen.Inst) {
	if in.Role == codegen.Call {
		e.jumpIf(calling, codegen.Label(in.Imm))
		return
	}
	r := &rows[in.Op]
	out := instruction{op: in.Op, size: in.Size, imm: in.Imm, zeroing: in.Mode&zeroes != 0, broadcast: in.Mode&broadcasts != 0}
	if k := in.Regs[codegen.Guard]; k.Class() == codegen.Mask {
		out.mask = uint8(k.Number())
	}
	a, b, c := e.sources(in, &out)
	to := in.Regs[codegen.Def]
	switch r.style {
	case direct, moves:
		e.arrange(&out, in, a, b, c)
	case adds:
		e.addition(&out, to, a, b)
	case compares:
		if out.regs = [4]reg{a, b}; a == memory && b != noReg {
			out.op = cmpM
		} else if a != memory && b == noReg && in.Imm == 0 {
			out.op, out.regs[1] = test.reg, a
		}
	case sets:
		e.opImm(setcc, 4, in.Imm, to)
		out = instruction{op: movzx[0], size: 4, regs: [4]reg{to, to}}
	case fuses:
		fuse(&out, to, a, b, c)
	case ternary:
		permuteTable(&out, to, [3]reg{a, b, c})
	case divides, swaps:
		e.throughRAX(&out, to, a, b, c)
		return
	case gathers, scatters:
		e.indexed(&out, in, b)
	case returns:
		if a != noReg && a != rax {
			e.op(mov, 8, rax, a)
		}
		if e.frame != 0 {
			e.opImm(add.imm, 8, e.frame, rsp)
		}
	}
	e.put(&out)
}

func (e *emitter) arrange(out *instruction, in *codegen.Inst, a, b, c reg) {
	r, to := &rows[in.Op], in.Regs[codegen.Def]
	switch {
	case r.has(inPlace) && to != noReg:
		if a != to {
			a, b = b, a
			out.imm ^= int32(bit(r.style == moves))
		}
		out.regs = [4]reg{a, b, c}
	case to == noReg || a == memory && r.rm == 0:
		if r.has(commutes) && b == memory {
			a, b = b, a
		}
		out.regs = [4]reg{a, b, c}
	default:
		// The short form of VEX has no room for a high register in the last place.
		if r.has(commutes) && (a == memory || b != memory && a.Number() < 8 && b.Number() >= 8) {
			a, b = b, a
		}
		out.regs = [4]reg{to, a, b, c}
	}
}

// addition adds a and b, or a and the immediate.
func (e *emitter) addition(out *instruction, to, a, b reg) {
	if b == to || b == memory && a != to {
		a, b = b, a
	}
	if a == memory {
		e.opAt(mov, int(out.size), out.address, to, memory)
		a = to
	}
	switch out.regs = [4]reg{to, b}; {
	case a != to:
		out.op, out.regs[1], out.address = lea, memory, address{a, b, 1, out.imm}
	case b == noReg:
		out.op = add.imm
	}
}

// fuse computes a*b + c. Only the last operand of each form may be memory.
func fuse(out *instruction, to, a, b, c reg) {
	if a == memory || b == to {
		a, b = b, a
	}
	switch {
	case c == to:
		out.op, out.regs = out.op+2*fusedStep, [4]reg{c, a, b}
	case b == memory:
		out.regs = [4]reg{a, c, b}
	default:
		out.op, out.regs = out.op+fusedStep, [4]reg{a, b, c}
	}
}

// permuteTable moves the result's register first and any memory last.
func permuteTable(out *instruction, to reg, regs [3]reg) {
	order := [3]int{0, 1, 2}
	for i := 1; regs[order[0]] != to; i++ {
		order[0], order[i] = order[i], order[0]
	}
	if regs[order[1]] == memory {
		order[1], order[2] = order[2], order[1]
	}
	var inputs [3]uint8
	for place, source := range order {
		out.regs[place], inputs[source] = regs[source], legal.TruthOf[place]
	}
	table := int32(0)
	for i := range 8 {
		table |= out.imm >> (inputs[0]>>i&1<<2 | inputs[1]>>i&1<<1 | inputs[2]>>i&1) & 1 << i
	}
	out.imm = table
}

// throughRAX emits an instruction with implicit operands, which its Clobbers keep free.
func (e *emitter) throughRAX(out *instruction, to, a, b, c reg) {
	if out.op == cmpxchg {
		out.regs, a = [4]reg{memory, b}, c
	} else {
		out.regs[0] = b
	}
	e.op(mov, out.size, rax, a)
	switch out.op {
	case div:
		e.op(xor.reg, 4, rdx, rdx)
	case idiv:
		e.op([...]op{cdq, cqo}[out.size/8], out.size)
	}
	e.put(out)
	e.op(mov, out.size, to, reg(out.imm))
}

// indexed prepares a gather or a scatter. With no Guard, all lanes take part.
func (e *emitter) indexed(out *instruction, in *codegen.Inst, data reg) {
	guard, temp, to := in.Regs[codegen.Guard], in.Regs[codegen.Temp], in.Regs[codegen.Def]
	switch {
	case guard != noReg && e.evex:
		e.op(kmov, 8, temp, guard)
	case guard != noReg:
		e.op(vmovaps, in.Size, temp, guard)
	case e.evex:
		// Nothing writes k0, so this waits for nothing.
		e.op(kxnor[1], 8, temp, codegen.Mask.Reg(0), codegen.Mask.Reg(0))
	default:
		e.op(vpcmpeq[2], in.Size, temp, temp, temp)
	}
	if e.evex {
		out.mask = uint8(temp.Number())
	}
	out.regs = [4]reg{memory, data}
	if to != noReg {
		e.setZero(to) // or the gather would wait for its old contents
		out.regs = [4]reg{to, memory, temp}
	}
}
