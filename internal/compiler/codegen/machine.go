// Package codegen is the part of code generation that every instruction set shares.
//
// A Compiler rearranges each function of a module in legal form (prepare.go, counters.go),
// turns it into machine instructions over virtual registers (select.go), finds
// where each is live (liveness.go), gives them registers (regalloc.go), lays out
// the frame (frame.go), and hands the result, block by block, to an encoder (emit.go).
// A back end supplies the two ends, as a Backend.
package codegen

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// Class is a kind of register.
type Class uint8

// The classes.
const (
	General Class = iota
	Vector
	Mask
	numClasses
)

// Reg is a machine register.
type Reg uint8

const (
	classRegs = 32
	numRegs   = int(numClasses) * classRegs

	// NoReg stands for an absent operand.
	NoReg Reg = 0xff
	// InMemory stands for a source that the instruction reads from its Home.
	InMemory Reg = 0xfe
)

// Reg is register number n of the class.
func (c Class) Reg(n int) Reg { return Reg(int(c)*classRegs + n) }

// Class is the register's class.
func (r Reg) Class() Class { return Class(r / classRegs) }

// Number is the register's number within its class.
func (r Reg) Number() int { return int(r % classRegs) }

// Registers describes a target's registers.
type Registers struct {
	Free        [numClasses]uint32 // those that may be allocated, as a bit for each number
	Params      [4]Reg
	VectorBytes int
}

// VReg is a virtual register. It has one definition, or is a constant. Zero is none.
type VReg int32

// The operands of an instruction, as indices into Inst.Use and Inst.Regs. A
// target may use the six inputs as it likes; their names are a convention.
const (
	SrcA = iota
	SrcB
	SrcC
	Guard // the mask that governs the lanes
	Base
	Index
	Def
	Temp

	numUses = Def
)

// Role is what the shared passes need to know of an instruction's effect.
type Role uint8

// The roles.
const (
	Plain  Role = iota
	Early       // writes Def before it has read all inputs
	Call        // calls function Imm with Use[:4] in Registers.Params, and clobbers every register
	Jump        // ends a block with one successor; the target never sees it
	Branch      // ends a block with two successors, going to the first if its condition holds
	Return
)

// Inst is a machine instruction, or a short fixed sequence of them. The moves,
// loads and stores that allocation adds between two must keep the flags.
type Inst struct {
	Op                uint16 // the target's, as are Size, Mode, Scale, Disp and Imm
	Size, Mode, Scale uint8
	Role              Role

	// Tie has a bit for each source that Def could overwrite. If any is set, Def
	// gets the register of one of them, and the encoder picks the form that fits.
	Tie uint8
	// Fold has a bit for each source that could be InMemory. At most one will be.
	Fold uint8
	dies uint8 // a bit for each input that is last used here
	// Clobbers has a bit for each general register that is destroyed. No operand gets one.
	Clobbers uint8

	Regs [Temp + 1]Reg // the result of allocation
	Use  [numUses]VReg
	Def  VReg
	Temp VReg // a scratch register that is no other operand's

	Disp, Imm int32
	Pos       ir.Pos
}

// Constant is a value that is made again wherever it is needed, and never spilled.
type Constant struct {
	// Bits holds a general or mask register in its first word. A vector's
	// lanes, or a scalar float, repeat to fill all of it.
	Bits  [8]uint64
	Class Class
	Size  uint8 // in bytes
	Frame bool  // the value is the stack pointer plus Bits[0]
}

// Period is the least number of bytes, from 4 up, after which a vector repeats.
func (c *Constant) Period() int {
	words := len(c.Bits)
	for ; words > 1; words /= 2 {
		for i := range words / 2 {
			if c.Bits[i] != c.Bits[i+words/2] {
				return words * 8
			}
		}
	}
	if uint32(c.Bits[0]) != uint32(c.Bits[0]>>32) {
		return 8
	}
	return 4
}

// Home is where a value is when it is in no register.
type Home struct {
	Constant *Constant // or nil, if it is in the frame
	Offset   int32     // from the stack pointer
}

// value is what is known of a virtual register. A position is an index into Func.insts.
type value struct {
	class    Class
	size     uint8
	undef    bool
	isPhi    bool
	floating bool  // its home is always valid, so its liveness is not tracked by block
	storeDef bool  // it is stored straight after its definition
	spilled  bool  // it needs a place in the frame
	clean    bool  // its home is valid at the point being allocated
	reg      Reg   // where it is at that point
	prefers  Reg   // where it was, or where its neighbours in a phi are
	constant int32 // 1 + an index into Func.constants
	alias    VReg
	flowsTo  VReg // a phi or tied result that had best share its register
	shares   VReg // a phi whose place in the frame it takes over
	block    int32
	def, end int32 // it is dead outside these positions
	offset   int32

	cursor, lastUse int32 // what remains of its span of allocator.uses
	previous        int32 // its latest use in a hot block
	stamp           int32
}

type span struct{ from, to int32 }

type phi struct {
	def   VReg
	args  int32 // the first in Func.phiArgs, which has one for each predecessor
	place location
}

// block is a basic block. No edge is critical, and only a block with several predecessors has phis.
type block struct {
	code, phis, preds span
	succs             [2]int32 // -1 where absent
	predIndex         int32    // its place among the predecessors of its only successor
	loop              int32
	cold              bool

	liveIn      span
	entry, exit span // of allocator.states
	fixes, edge span // of Func.moves: within the block, and on leaving it
	forward     int32
}

// loop is a run of blocks that starts with its header. Loop 0 is the whole function.
type loop struct {
	blocks, code  span
	parent, depth int32
	innermost     bool
	pressure      [numClasses]int32 // the most values live at once in its hot blocks
}

// Func is a function of machine instructions. Its blocks are in reverse postorder.
type Func struct {
	insts     []Inst
	values    []value
	blocks    []block
	loops     []loop
	phis      []phi
	phiArgs   []VReg
	preds     []int32
	params    []VReg
	constants []Constant
	moves     []move
	frame     int32
	calls     bool
}

// NewVReg makes a virtual register of which size bytes matter.
func (f *Func) NewVReg(c Class, size int) VReg {
	f.values = append(f.values, value{class: c, size: uint8(max(size, 8)), reg: NoReg, prefers: NoReg, def: -1, previous: -1})
	return VReg(len(f.values) - 1)
}

// ConstantOf returns the constant that v is, or nil.
func (f *Func) ConstantOf(v VReg) *Constant {
	if i := f.values[v].constant; i != 0 {
		return &f.constants[i-1]
	}
	return nil
}

// Home says where a source that is InMemory is.
func (f *Func) Home(v VReg) Home { return Home{f.ConstantOf(v), f.values[v].offset} }

func (f *Func) phisOf(b *block) []phi    { return f.phis[b.phis.from:b.phis.to] }
func (f *Func) predsOf(b *block) []int32 { return f.preds[b.preds.from:b.preds.to] }

// phisAfter returns the phis that b passes arguments to.
func (f *Func) phisAfter(b *block) []phi {
	if b.succs[0] < 0 {
		return nil
	}
	return f.phisOf(&f.blocks[b.succs[0]])
}

// heat ranks blocks by how often they are likely to run.
func (f *Func) heat(b *block) int32 {
	if b.cold {
		return -1
	}
	return f.loops[b.loop].depth
}

// cleared returns n zeros, in the memory of s if that is large enough.
func cleared[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	s = s[:n]
	clear(s)
	return s
}
