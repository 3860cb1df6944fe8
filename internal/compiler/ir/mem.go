package ir

import "math/bits"

// Space is an address space. Every access in item form names its own, because
// spmd lays out private memory by lane: a private pointer is an offset that
// means something only to a private access.
type Space uint8

// The address spaces. Nothing writes to Constant memory during a launch.
const (
	Global Space = iota
	Constant
	Local
	Private
)

func (s Space) String() string { return [...]string{"global", "constant", "local", "private"}[s] }

// AtomicOp says what OpAtomic stores. All are sequentially consistent.
type AtomicOp uint8

// The atomic operations.
const (
	AtomicAdd AtomicOp = iota
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicMinS
	AtomicMinU
	AtomicMaxS
	AtomicMaxU
	AtomicXchg
	AtomicCmpXchg
)

// Mem describes an access to memory.
type Mem struct {
	Space  Space
	From   Space // the source of OpCopy
	Atomic AtomicOp
	Align  int   // a power of two that divides the address
	Size   int64 // the bytes of OpCopy and OpZero; the index scale of OpGather and OpScatter
}

// Aux packs the description for Inst.Aux.
func (m Mem) Aux() int64 {
	return int64(m.Space) | int64(m.From)<<3 | int64(m.Atomic)<<6 |
		int64(bits.TrailingZeros(uint(max(m.Align, 1))))<<10 | m.Size<<16
}

// Mem unpacks the Aux of an access to memory.
func (in *Inst) Mem() Mem {
	return Mem{
		Space:  Space(in.Aux & 7),
		From:   Space(in.Aux >> 3 & 7),
		Atomic: AtomicOp(in.Aux >> 6 & 15),
		Align:  1 << (in.Aux >> 10 & 63),
		Size:   in.Aux >> 16,
	}
}
