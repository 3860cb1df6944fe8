package ir

import "github.com/trefoil-cl/trefoil/internal/compiler/abi"

// Pos is a source line: an index into Module.Files, and a line counted from 1.
// Zero is no position; library code takes that of its caller when it is inlined.
type Pos uint32

const lineBits = 21

// MakePos packs a position. One that does not fit becomes no position.
func MakePos(file, line int) Pos {
	if file >= 1<<(32-lineBits) || line >= 1<<lineBits {
		return 0
	}
	return Pos(file<<lineBits | line)
}

// File is the index into Module.Files.
func (p Pos) File() int { return int(p >> lineBits) }

// Line is counted from 1.
func (p Pos) Line() int { return int(p & (1<<lineBits - 1)) }

// Variable is a variable at program scope, a string literal, or a kernel's local variable.
type Variable struct {
	Name     string
	Space    Space
	Size     int64
	Align    int
	Init     []byte // zeros follow it up to Size
	Pointers []Pointer
	Exported bool
	Extern   bool // defined in another module
}

// Pointer is an address within the initial value of a variable.
type Pointer struct {
	At     int64 // the byte offset of the address
	Global int
	Addend int64
}

// Kernel is an entry point. Its function has a parameter for each argument: the
// value of a scalar, vector, sampler or pointer, and the Constant address of a
// struct or of an abi.Image.
type Kernel struct {
	abi.Signature
	Func int
}

// Module is a translation unit, or several linked.
type Module struct {
	Funcs   []*Func
	Globals []Variable
	Kernels []Kernel
	Files   []string
}
