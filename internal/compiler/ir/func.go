// Package ir is the compiler's SSA form.
//
// One representation serves two stages. In item form a function describes one
// work-item: its vectors are OpenCL's own, its control flow is any graph, and it
// knows nothing of masks or instruction sets. In gang form, which spmd makes, a
// function is an ordinary sequential program that loops over work-items: a
// vector holds one value of many items, and every branch is on one Bool.
//
// Values and blocks are dense integers that index pointer-free slices. There are
// no use lists: a pass forwards a value with Replace, and calls Resolve once.
package ir

import "slices"

// Value names an instruction and its result.
type Value int32

// None is no value.
const None Value = 0

// BlockID names a block.
type BlockID int32

// Special blocks. Entry has no predecessors.
const (
	Entry   BlockID = 0
	NoBlock BlockID = -1
)

// Inst is one instruction.
type Inst struct {
	Op    Op
	Flags Flags
	Type  Type
	Block BlockID // NoBlock if it floats or has not been placed
	Pos   Pos
	first int32 // of the operands, in Func.operands
	count int32
	Aux   int64
}

// HasEffect reports whether the instruction stays even if nothing uses it.
func (in *Inst) HasEffect() bool {
	return in.Op.Is(Writes|Terminates) || in.Flags&Volatile != 0 || in.Op == OpPrefetch
}

// Block is a basic block: phis, then other instructions, then one terminator.
// No two edges join the same pair of blocks.
type Block struct {
	Code         []Value
	Preds, Succs []BlockID
	Cold         bool  // rarely runs: placed out of line, and the first to take spills
	Unroll       int16 // on a loop header: 0 with no hint, 1 for never, UnrollFully, or a count
}

// UnrollFully is the Block.Unroll of a bare "#pragma unroll".
const UnrollFully = -1

// Slot is a variable in memory, private to one call of its function.
type Slot struct {
	Name  string
	Size  int64
	Align int
}

// Inlining is what a function's author asked for.
type Inlining uint8

// The inlining requests.
const (
	InlineAuto Inlining = iota
	InlineAlways
	InlineNever
)

// Func is a function. It has no blocks if it is only declared. An aggregate is
// passed as a pointer to a private copy, and returned through a first parameter.
type Func struct {
	Name     string
	Params   []Value
	Result   Type
	Exported bool // visible to other modules when linking
	Inlining Inlining
	Pos      Pos

	Insts  []Inst
	Blocks []Block // one that has been removed has no code
	Slots  []Slot

	operands []Value
	words    []uint64
	leaves   map[leaf]Value
	lists    map[uint64][]wordSpan
}

type leaf struct {
	aux int64
	t   Type
	op  Op
}

type wordSpan struct{ start, length int32 }

// NewFunc declares a function. Its first NewBlock is Entry.
func NewFunc(name string, result Type, params ...Type) *Func {
	f := &Func{Name: name, Result: result, Insts: make([]Inst, 1, 64), leaves: map[leaf]Value{}}
	for _, t := range params {
		f.AddParam(t)
	}
	return f
}

// AddParam appends a parameter.
func (f *Func) AddParam(t Type) Value {
	v := f.New(OpParam, t, int64(len(f.Params)))
	f.Params = append(f.Params, v)
	return v
}

// NewSlot adds a variable in memory and returns its address.
func (f *Func) NewSlot(s Slot) Value {
	f.Slots = append(f.Slots, s)
	return f.Leaf(OpSlot, TPtr, int64(len(f.Slots)-1))
}

// New makes an instruction that is in no block yet.
func (f *Func) New(op Op, t Type, aux int64, args ...Value) Value {
	f.Insts = append(f.Insts, Inst{Op: op, Type: t, Aux: aux, Block: NoBlock, first: int32(len(f.operands)), count: int32(len(args))})
	f.operands = append(f.operands, args...)
	return Value(len(f.Insts) - 1)
}

// Leaf returns the function's one floating value with these properties.
func (f *Func) Leaf(op Op, t Type, aux int64) Value {
	key := leaf{aux, t, op}
	v, ok := f.leaves[key]
	if !ok {
		v = f.New(op, t, aux)
		f.leaves[key] = v
	}
	return v
}

// Inst returns v's instruction. Making another invalidates the pointer.
func (f *Func) Inst(v Value) *Inst { return &f.Insts[v] }

// Op is v's operation.
func (f *Func) Op(v Value) Op { return f.Insts[v].Op }

// Type is v's type.
func (f *Func) Type(v Value) Type { return f.Insts[v].Type }

// Args returns v's operands. They may be changed in place until another instruction is made.
func (f *Func) Args(v Value) []Value {
	in := &f.Insts[v]
	return f.operands[in.first : in.first+in.count : in.first+in.count]
}

// Arg is v's operand number i.
func (f *Func) Arg(v Value, i int) Value { return f.operands[int(f.Insts[v].first)+i] }

// SetArgs gives v other operands.
func (f *Func) SetArgs(v Value, args ...Value) {
	in := &f.Insts[v]
	if len(args) > int(in.count) {
		in.first = int32(len(f.operands))
		f.operands = append(f.operands, args...)
	} else {
		copy(f.operands[in.first:], args)
	}
	in.count = int32(len(args))
}

// Words returns the lanes of an OpConstVector or the pattern of an OpShuffle. They are read-only.
func (f *Func) Words(v Value) []uint64 {
	in := &f.Insts[v]
	return f.WordsAt(in.Aux, in.Type.Lanes())
}

// WordsAt returns n words from an Aux that InternWords gave.
func (f *Func) WordsAt(aux int64, n int) []uint64 {
	return f.words[aux : int(aux)+n : int(aux)+n]
}

// InternWords stores a list for use as an Aux. Equal lists give the same Aux.
func (f *Func) InternWords(words []uint64) int64 {
	hash := uint64(len(words))
	for _, w := range words {
		hash = (hash ^ w ^ hash>>29) * 0x9e3779b97f4a7c15
	}
	for _, s := range f.lists[hash] {
		if slices.Equal(f.words[s.start:s.start+s.length], words) {
			return int64(s.start)
		}
	}
	if f.lists == nil {
		f.lists = map[uint64][]wordSpan{}
	}
	start := len(f.words)
	f.words = append(f.words, words...)
	f.lists[hash] = append(f.lists[hash], wordSpan{int32(start), int32(len(words))})
	return int64(start)
}

// Replace makes old stand for another value. Operands see it after Resolve.
func (f *Func) Replace(old, with Value) {
	if with = f.Find(with); with != old {
		in := &f.Insts[old]
		in.Op, in.Aux, in.count = OpAlias, int64(with), 0
	}
}

// Find returns the value that v stands for.
func (f *Func) Find(v Value) Value {
	root := v
	for f.Insts[root].Op == OpAlias {
		root = Value(f.Insts[root].Aux)
	}
	for v != root {
		in := &f.Insts[v]
		v, in.Aux = Value(in.Aux), int64(root)
	}
	return root
}

// Delete marks an unused instruction for removal by Resolve.
func (f *Func) Delete(v Value) { f.Insts[v].Op, f.Insts[v].count = OpInvalid, 0 }

// Resolve drops replaced and deleted instructions from their blocks, and updates all operands.
func (f *Func) Resolve() {
	for b := range f.Blocks {
		block := &f.Blocks[b]
		kept := block.Code[:0]
		for _, v := range block.Code {
			if f.Insts[v].Op <= OpAlias {
				continue
			}
			kept = append(kept, v)
			args := f.Args(v)
			for i, a := range args {
				if f.Insts[a].Op == OpAlias {
					args[i] = f.Find(a)
				}
			}
		}
		block.Code = kept
	}
}

// NewBlock adds an empty block.
func (f *Func) NewBlock() BlockID {
	f.Blocks = append(f.Blocks, Block{})
	return BlockID(len(f.Blocks) - 1)
}

// Append puts v at the end of a block.
func (f *Func) Append(b BlockID, v Value) {
	f.Insts[v].Block = b
	f.Blocks[b].Code = append(f.Blocks[b].Code, v)
}

// AddEdge adds a successor. The caller gives the phis of to their operand.
func (f *Func) AddEdge(from, to BlockID) {
	f.Blocks[from].Succs = append(f.Blocks[from].Succs, to)
	f.Blocks[to].Preds = append(f.Blocks[to].Preds, from)
}

// Terminator is the last instruction of a finished block.
func (f *Func) Terminator(b BlockID) Value {
	code := f.Blocks[b].Code
	return code[len(code)-1]
}

// Phis returns the phis at the start of a block.
func (f *Func) Phis(b BlockID) []Value {
	code := f.Blocks[b].Code
	n := 0
	for n < len(code) && f.Insts[code[n]].Op == OpPhi {
		n++
	}
	return code[:n:n]
}

// PredIndex is the position of pred among b's predecessors, and so in its phis.
func (f *Func) PredIndex(b, pred BlockID) int { return slices.Index(f.Blocks[b].Preds, pred) }
