package amd64

// The encoder turns a row and its operands into bytes. It prefers VEX to EVEX
// where both can say the same, since that is shorter.

import (
	"encoding/binary"
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
)

type reg = codegen.Reg

const (
	rax reg = iota
	rcx
	rdx
	_
	rsp
	rbp
	rsi
	rdi

	noReg  = codegen.NoReg
	memory = codegen.InMemory
	rip    = memory - 1 // as a base: the displacement is an offset into the constant pool
)

type address struct {
	base, index reg
	scale       uint8
	disp        int32
}

func onStack(offset int32) address { return address{rsp, noReg, 1, offset} }

// instruction is a row with its operands.
type instruction struct {
	op        op
	size      uint8  // of a general operand, or of the whole vector
	regs      [4]reg // in Intel order; one may be memory
	mask      uint8  // the number of the governing mask register, or 0
	zeroing   bool
	broadcast bool
	address
	imm int32
}

func fitsInt8(n int32) bool { return n == int32(int8(n)) }

// fields returns the register numbers for reg and vvvv, and the X and B bits and r/m field.
func (in *instruction) fields(r *row) (regField, vvvv, x, b uint8) {
	regField = uint8(r.flags >> digitShift)
	if r.reg >= 0 {
		regField = uint8(in.regs[r.reg] & 31)
	}
	if r.vvvv >= 0 {
		vvvv = uint8(in.regs[r.vvvv] & 31)
	}
	switch {
	case r.rm < 0:
	case in.regs[r.rm] != memory:
		b = uint8(in.regs[r.rm] & 31)
		x = b >> 4
	default:
		if in.base < rip {
			b = uint8(in.base)
		}
		if in.index != noReg {
			x, vvvv = uint8(in.index>>3&1), vvvv|uint8(in.index&16)
		}
	}
	return regField, vvvv, x, b
}

func (in *instruction) needsEVEX(r *row, numbers uint8) bool {
	return r.has(evex) && (!r.has(vex) || numbers > 15 || in.size == 64 || in.mask != 0 || in.broadcast)
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// encode appends an instruction. If it refers to the pool, it also returns the offset of the displacement.
func encode(code []byte, in *instruction) (_ []byte, poolRef int) {
	r := &rows[in.op]
	n, vvvv, x, b := in.fields(r)
	w := bit(r.has(w1) || r.sized && in.size == 8)
	pp := uint8(r.flags & prefixBits)
	rxb := n>>3&1<<2 | x<<1 | b>>3&1
	unit := int32(1)
	switch {
	case in.needsEVEX(r, n|vvvv|b):
		w |= bit(r.has(evexW1))
		code = append(code, 0x62, ^rxb<<5|^n&16|r.space, w<<7|^vvvv&15<<3|4|pp,
			bit(in.zeroing)<<7|in.size&96|bit(in.broadcast)<<4|^vvvv&16>>1|in.mask)
		unit = int32(in.memorySize(r))
	case r.has(vex):
		last := ^vvvv&15<<3 | bit(in.size == 32 || r.has(l1))<<2 | pp
		if rxb&3 == 0 && w == 0 && r.space == 1 {
			code = append(code, 0xC5, ^rxb&4<<5|last)
		} else {
			code = append(code, 0xC4, ^rxb<<5|r.space, w<<7|last)
		}
	default:
		code = in.legacyPrefixes(code, r, w<<3|rxb)
	}
	opcode, immBytes := r.opcode, r.immBytes
	if r.has(shortImm) && fitsInt8(in.imm) {
		opcode, immBytes = opcode+2, 1
	} else if r.has(plusCond) {
		opcode += uint8(in.imm)
	}
	code = append(code, opcode)
	switch {
	case r.rm < 0 && n == 0:
	case r.rm < 0 || in.regs[r.rm] != memory:
		code = append(code, 0xC0|n&7<<3|b&7)
	case in.base == rip:
		poolRef = len(code) + 1
		code = binary.LittleEndian.AppendUint32(append(code, n&7<<3|5), uint32(in.disp-4-int32(immBytes)-int32(bit(r.is >= 0))))
	default:
		code = in.appendAddress(code, n&7<<3, unit)
	}
	if r.is >= 0 {
		code = append(code, uint8(in.regs[r.is]<<4))
	}
	for i := range immBytes {
		code = append(code, uint8(in.imm>>(8*i)))
	}
	return code, poolRef
}

// memorySize is the number of bytes that the r/m operand reads or writes at one address.
func (in *instruction) memorySize(r *row) int {
	if o := r.operands[r.rm]; !in.broadcast && !o.vsib {
		return o.size(in.size)
	}
	return r.element()
}

func (in *instruction) legacyPrefixes(code []byte, r *row, rex uint8) []byte {
	if r.has(locked) {
		code = append(code, 0xF0)
	}
	if pp := r.flags & prefixBits; pp != 0 {
		code = append(code, "\x00\x66\xF3\xF2"[pp])
	}
	for i, o := range r.operands[:r.count] {
		// Without REX these numbers would mean ah to bh.
		if o.bytes == 1 && in.regs[i] >= rsp && in.regs[i] <= rdi {
			rex |= 0x40
		}
	}
	if rex != 0 {
		code = append(code, 0x40|rex)
	}
	if r.space != 0 {
		code = append(code, 0x0F)
	}
	return code
}

// appendAddress appends ModRM, SIB and a displacement, whose short form counts in units.
func (a *address) appendAddress(code []byte, modrm uint8, unit int32) []byte {
	base, short := uint8(a.base&7), a.disp>>bits.TrailingZeros32(uint32(unit))
	switch {
	case a.base == noReg:
		base = uint8(rbp)
	case a.disp == 0 && base != uint8(rbp):
	case a.disp&(unit-1) == 0 && fitsInt8(short):
		modrm |= 0x40
	default:
		modrm |= 0x80
	}
	switch {
	case a.index != noReg:
		code = append(code, modrm|4, uint8(bits.TrailingZeros8(a.scale))<<6|uint8(a.index&7)<<3|base)
	case base == uint8(rsp):
		code = append(code, modrm|4, 0x24)
	default:
		code = append(code, modrm|base)
	}
	switch {
	case modrm&0x40 != 0:
		code = append(code, uint8(short))
	case modrm&0x80 != 0 || a.base == noReg:
		code = binary.LittleEndian.AppendUint32(code, uint32(a.disp))
	}
	return code
}
