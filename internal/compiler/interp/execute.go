package interp

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// reg numbers a register. One holds a bit pattern, zero-extended.
type reg uint32

// The registers with a fixed meaning. The first are numbered as ir.WorkItem is.
const (
	idRegs         = reg(ir.SubGroupID) + 1
	zeroReg    reg = idRegs
	privateReg     = zeroReg + 1    // the start of private memory, followed by its size
	localReg       = privateReg + 2 // likewise
	// Only a translation uses the rest.
	monitorReg = localReg + 2
	counterReg = monitorReg + 1
	tripsReg   = counterReg + 1
	fixedRegs  = tripsReg + 1
)

// inst is one step. Unless its opcode says otherwise, it sets d from a, b and c.
type inst struct {
	code     opcode
	op       ir.Op
	to, from ir.Kind
	d        reg
	a, b, c  reg
	spare    uint8     // the bits of a register above those of from
	action   ir.Action // of a barrier or a pause
	imm      uint64
}

type opcode uint8

const (
	// Lanewise operations, for which imm has the bits of the result set. The
	// ones after eval are short cuts, and must give what ir.Eval does.
	eval opcode = iota
	move
	add
	sub
	mul
	and
	or
	xor
	shl
	shrS
	shrU
	rotl
	eq
	ne
	ltS
	leS
	ltU
	leU
	sext
	trunc
	choose
	add32F
	sub32F
	mul32F
	div32F
	fma32F
	lt32F
	le32F
	add64F
	sub64F
	mul64F

	index // a + b*imm
	pick  // register a+b, or a if b is not below imm

	jump      // to imm; the only way back, so only it and call check for a request to stop
	jumpIf    // to imm if a is true
	jumpIfNot // to imm if a is false
	call      // to imm, leaving the place to come back to in d
	leave     // to the place in a
	barrier   // at the site imm
	pause     // for the rest of the sub-group; see collective.go
	finish
	fence
	confine // fault unless imm bytes from a lie within the memory that b and the next register describe
	watch   // the address that the monitor gives for the pointer a at the site imm

	load8 // from a + imm
	load16
	load32
	load64
	store8 // b to a + imm
	store16
	store32
	store64
	atomically // the ir.AtomicOp imm, with the operands of ir.OpAtomic
	copyBytes  // imm bytes to a from b
	zeroBytes  // imm bytes at a

	firstAccess = load8
)

// resume runs an item until it finishes, reaches a barrier or pauses.
func (w *worker) resume(it *item) error {
	w.current = it
	for {
		if w.native == nil {
			w.runSimple(it)
		} else if pc, err := w.native(uintptr(unsafe.Pointer(&it.regs[0])), uintptr(it.pc)); err == nil {
			it.pc = int(pc)
		} else {
			return err
		}
		in, regs := &w.code[it.pc], it.regs
		a, b, c := regs[in.a], regs[in.b], regs[in.c]
		switch in.code {
		case finish:
			it.done = true
			return nil
		case barrier, pause:
			it.pc++
			return nil
		case jump, call:
			if w.stop.Load() {
				return ErrStopped
			}
			if in.code == call {
				regs[in.d] = uint64(it.pc + 1)
			}
			it.pc = int(in.imm)
			continue
		case confine:
			return w.fault(it, a)
		case watch:
			if regs[in.d] = w.monitor.Access(int(in.imm), a); regs[in.d] == 0 {
				return w.fault(it, a)
			}
		case fence:
			fenceWord.Add(1)
			if w.monitor != nil {
				w.monitor.Fence()
			}
		case atomically:
			if a%uint64(in.to.Size()) != 0 {
				return w.fault(it, a)
			}
			regs[in.d] = update(ir.AtomicOp(in.imm), in.to, a, b, c)
		case copyBytes:
			copy(span(a, in.imm), span(b, in.imm))
		case zeroBytes:
			clear(span(a, in.imm))
		}
		it.pc++
	}
}

// registers is a register file without bounds checks: the decoder numbered every register in it.
type registers struct{ base unsafe.Pointer }

func (r registers) at(n reg) *uint64 { return (*uint64)(unsafe.Add(r.base, uintptr(n)*8)) }

func (r registers) f32(n reg) float32 { return math.Float32frombits(uint32(*r.at(n))) }

func (r registers) f64(n reg) float64 { return math.Float64frombits(*r.at(n)) }

func bits32(x float32) uint64 { return uint64(math.Float32bits(x)) }

func (in *inst) truth(holds bool) uint64 {
	var one uint64
	if holds {
		one = 1
	}
	return -one & in.imm
}

// top moves an operand's sign to that of an int64.
func (in *inst) top(x uint64) int64 { return int64(x << (in.spare & 63)) }

// count reduces a shift count modulo the width.
func (in *inst) count(n uint64) uint64 { return n & uint64(63-in.spare) & 63 }

// runSimple is the inner loop. It leaves it.pc at the first instruction that
// resume must handle. The race detector is kept out, as it is from machine
// code: a kernel's races are its own business.
//
//go:nocheckptr
//go:norace
func (w *worker) runSimple(it *item) {
	code, r, pc := w.code, registers{unsafe.Pointer(&it.regs[0])}, it.pc
	for {
		in := &code[pc]
		it.pc = pc
		pc++
		a := *r.at(in.a)
		var result uint64
		switch in.code {
		case eval:
			result = ir.Eval(in.op, in.to, in.from, a, *r.at(in.b), *r.at(in.c))
		case move:
			result = a
		case add:
			result = (a + *r.at(in.b)) & in.imm
		case sub:
			result = (a - *r.at(in.b)) & in.imm
		case mul:
			result = a * *r.at(in.b) & in.imm
		case and:
			result = a & *r.at(in.b)
		case or:
			result = a | *r.at(in.b)
		case xor:
			result = a ^ *r.at(in.b)
		case shl:
			result = a << in.count(*r.at(in.b)) & in.imm
		case shrS:
			result = uint64(in.top(a)>>(in.spare&63)>>in.count(*r.at(in.b))) & in.imm
		case shrU:
			result = a >> in.count(*r.at(in.b))
		case rotl:
			n := *r.at(in.b)
			result = (a<<in.count(n) | a>>in.count(-n)) & in.imm
		case eq:
			result = in.truth(a == *r.at(in.b))
		case ne:
			result = in.truth(a != *r.at(in.b))
		case ltS:
			result = in.truth(in.top(a) < in.top(*r.at(in.b)))
		case leS:
			result = in.truth(in.top(a) <= in.top(*r.at(in.b)))
		case ltU:
			result = in.truth(a < *r.at(in.b))
		case leU:
			result = in.truth(a <= *r.at(in.b))
		case sext:
			result = uint64(in.top(a)>>(in.spare&63)) & in.imm
		case trunc:
			result = a & in.imm
		case choose:
			mask := uint64(in.top(a) >> 63)
			result = *r.at(in.b)&mask | *r.at(in.c)&^mask
		case add32F:
			result = bits32(r.f32(in.a) + r.f32(in.b))
		case sub32F:
			result = bits32(r.f32(in.a) - r.f32(in.b))
		case mul32F:
			result = bits32(r.f32(in.a) * r.f32(in.b))
		case div32F:
			result = bits32(r.f32(in.a) / r.f32(in.b))
		case fma32F:
			result = bits32(float32(ir.SumToOdd(float64(r.f32(in.a))*float64(r.f32(in.b)), float64(r.f32(in.c)))))
		case lt32F:
			result = in.truth(r.f32(in.a) < r.f32(in.b))
		case le32F:
			result = in.truth(r.f32(in.a) <= r.f32(in.b))
		case add64F:
			result = math.Float64bits(r.f64(in.a) + r.f64(in.b))
		case sub64F:
			result = math.Float64bits(r.f64(in.a) - r.f64(in.b))
		case mul64F:
			result = math.Float64bits(r.f64(in.a) * r.f64(in.b))
		case index:
			result = a + *r.at(in.b)*in.imm
		case pick:
			result = a
			if lane := *r.at(in.b); lane < in.imm {
				result = *r.at(in.a + reg(lane))
			}
		case jump:
			if w.stop.Load() {
				return
			}
			pc = int(in.imm)
			continue
		case jumpIf:
			if a != 0 {
				pc = int(in.imm)
			}
			continue
		case jumpIfNot:
			if a == 0 {
				pc = int(in.imm)
			}
			continue
		case call:
			if w.stop.Load() {
				return
			}
			result, pc = uint64(pc), int(in.imm)
		case leave:
			pc = int(a)
			continue
		case confine:
			if offset, size := a-*r.at(in.b), *r.at(in.b + 1); offset > size || in.imm > size-offset {
				return
			}
			continue
		case load8:
			result = uint64(*(*byte)(at(a + in.imm)))
		case load16:
			result = uint64(binary.LittleEndian.Uint16((*[2]byte)(at(a + in.imm))[:]))
		case load32:
			result = uint64(binary.LittleEndian.Uint32((*[4]byte)(at(a + in.imm))[:]))
		case load64:
			result = binary.LittleEndian.Uint64((*[8]byte)(at(a + in.imm))[:])
		case store8:
			*(*byte)(at(a + in.imm)) = byte(*r.at(in.b))
			continue
		case store16:
			binary.LittleEndian.PutUint16((*[2]byte)(at(a + in.imm))[:], uint16(*r.at(in.b)))
			continue
		case store32:
			binary.LittleEndian.PutUint32((*[4]byte)(at(a + in.imm))[:], uint32(*r.at(in.b)))
			continue
		case store64:
			binary.LittleEndian.PutUint64((*[8]byte)(at(a + in.imm))[:], *r.at(in.b))
			continue
		default:
			return
		}
		*r.at(in.d) = result
	}
}
