package ir

import "math/bits"

// Space is an address space. Every access in item form names its own, because
// spmd lays out private memory by lane: a private pointer is an offset that
// means something only to a private access.
type Space uint8

// The address spaces. Nothing writes to Constant memory during a launch.
// Generic exists only in item form; see generic.go.
const (
	Global Space = iota
	Constant
	Local
	Private
	Generic
)

var spaceNames = []string{"global", "constant", "local", "private", "generic"}

func (s Space) String() string { return spaceNames[s] }

// Spaces is a set of address spaces.
type Spaces uint8

// What work-items share, and all that a kernel can write, which is what a generic pointer can point to.
const (
	SharedSpaces   Spaces = 1<<Global | 1<<Local
	WritableSpaces        = SharedSpaces | 1<<Private
)

// Set is the set of s alone.
func (s Space) Set() Spaces { return 1 << s }

// Has reports whether s is in the set.
func (set Spaces) Has(s Space) bool { return set&s.Set() != 0 }

// First is the lowest space in the set.
func (set Spaces) First() Space { return Space(bits.TrailingZeros8(uint8(set))) }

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

// Intent is the Aux of OpPrefetch.
type Intent int64

// The intents.
const (
	ToRead Intent = iota
	ToWrite
)

// MovedType is the type that a load or store moves, and TVoid for anything else.
func (f *Func) MovedType(v Value) Type {
	switch f.Op(v) {
	case OpLoad:
		return f.Type(v)
	case OpStore:
		return f.Type(f.Arg(v, 1))
	}
	return TVoid
}
