package ir

import (
	"cmp"
	"slices"
)

// Var is a variable that Vars turns into SSA values.
type Var int32

// Vars builds SSA form while a graph is being made, by the method of Braun and
// others (2013): a read looks back through the predecessors for assignments,
// and makes a phi where different ones meet. A block is sealed once all its
// predecessors are known and finished; before that a read in it makes a phi
// whose operands come later. New phis enter their blocks' code in Finish.
type Vars struct {
	f      *Func
	types  []Type
	blocks []varBlock
	open   []openPhi
	phis   []Value
	eldest map[Value]Value // for a phi that older ones gave way to, the oldest of them

	table []binding // open addressing; the length is a power of two
	used  int

	assigned []Var      // by Moment
	history  [][]Moment // when each variable was assigned, before the moment indexed
	indexed  Moment

	stack    []lookup
	operands []Value
}

type varBlock struct {
	sealed   bool
	open     int32 // one more than the index of its newest openPhi
	shortcut shortcut
}

// openPhi waits for its block to be sealed.
type openPhi struct {
	phi  Value
	v    Var
	next int32
}

// binding is the latest value of a variable in a block.
type binding struct {
	block BlockID
	v     Var
	value Value // None in an empty entry
}

// searching is bound to a block while its predecessors are being read.
const searching Value = -1

// lookup is a block whose predecessors are being read into Vars.operands[first:].
type lookup struct {
	block BlockID
	first int32
}

// NewVars starts SSA construction in f.
func NewVars(f *Func) *Vars {
	return &Vars{f: f, table: make([]binding, 64), eldest: map[Value]Value{}}
}

// New declares a variable. It reads as Undef until it is set.
func (s *Vars) New(t Type) Var {
	s.types = append(s.types, t)
	return Var(len(s.types) - 1)
}

// Type is the type that v was declared with.
func (s *Vars) Type(v Var) Type { return s.types[v] }

func (s *Vars) entry(b BlockID, v Var) *binding {
	mask := uint64(len(s.table) - 1)
	for i := (uint64(b)<<32 | uint64(v)) * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		if e := &s.table[i&mask]; e.value == None || e.block == b && e.v == v {
			return e
		}
	}
}

// Set assigns to a variable at the current end of a block.
func (s *Vars) Set(b BlockID, v Var, value Value) {
	s.assigned = append(s.assigned, v)
	s.bind(b, v, value)
}

func (s *Vars) bind(b BlockID, v Var, value Value) {
	e := s.entry(b, v)
	if e.value == None {
		s.used++
	}
	*e = binding{b, v, value}
	if 2*s.used > len(s.table) {
		old := s.table
		s.table = make([]binding, 4*len(old))
		for _, e := range old {
			if e.value != None {
				*s.entry(e.block, e.v) = e
			}
		}
	}
}

func (s *Vars) block(b BlockID) *varBlock {
	if int(b) >= len(s.blocks) {
		s.blocks = append(s.blocks, make([]varBlock, len(s.f.Blocks)-len(s.blocks))...)
	}
	return &s.blocks[b]
}

// Get reads a variable at the current end of a block.
func (s *Vars) Get(b BlockID, v Var) Value {
	if value := s.known(b, v); value != None {
		return value
	}
	for {
		top := s.stack[len(s.stack)-1]
		preds, read := s.f.Blocks[top.block].Preds, s.operands[top.first:]
		var value Value
		if len(read) < len(preds) {
			value = s.known(preds[len(read)], v)
		} else {
			value = s.merge(top.block, v, read)
			s.stack, s.operands = s.stack[:len(s.stack)-1], s.operands[:top.first]
			if len(s.stack) == 0 {
				return value
			}
		}
		if value != None {
			s.operands = append(s.operands, value)
		}
	}
}

// known returns v's value in b, or pushes a lookup and returns None.
func (s *Vars) known(b BlockID, v Var) Value {
	e := s.entry(b, v)
	for e.value == None {
		earlier := s.leap(b, v)
		if earlier == NoBlock {
			break
		}
		b, e = earlier, s.entry(earlier, v)
	}
	switch {
	case e.value == searching:
		e.value = s.newPhi(b, v)
		return e.value
	case e.value != None:
		return s.f.Find(e.value)
	}
	if block := s.block(b); !block.sealed && b != Entry {
		phi := s.newPhi(b, v)
		s.open = append(s.open, openPhi{phi, v, block.open})
		block.open = int32(len(s.open))
		s.bind(b, v, phi)
		return phi
	}
	s.bind(b, v, searching)
	s.stack = append(s.stack, lookup{b, int32(len(s.operands))})
	return None
}

// merge ends a lookup, given the value in each predecessor.
func (s *Vars) merge(b BlockID, v Var, read []Value) Value {
	e := s.entry(b, v)
	switch {
	case e.value != searching:
		e.value = s.fill(e.value, read)
	case len(read) == 0:
		e.value = s.f.Undef(s.types[v])
	case !slices.ContainsFunc(read[1:], func(x Value) bool { return x != read[0] }):
		e.value = read[0]
	default:
		e.value = s.fill(s.newPhi(b, v), read)
	}
	return e.value
}

func (s *Vars) newPhi(b BlockID, v Var) Value {
	phi := s.f.New(OpPhi, s.types[v], 0)
	s.f.Insts[phi].Block = b
	s.phis = append(s.phis, phi)
	return phi
}

// fill gives a phi its operands, and drops it if they are all one value. In a loop that nothing
// enters, that value may be computed from the phi, and would become its own operand.
// So a phi does not give way to an instruction made after its first possible use, until Finish.
func (s *Vars) fill(phi Value, args []Value) Value {
	s.f.SetArgs(phi, args...)
	sole := s.f.SoleOperand(phi)
	if sole == None {
		return phi
	}
	if born := s.birth(phi); born < s.birth(sole) {
		if s.f.Op(sole) == OpPhi {
			s.eldest[sole] = born
		} else if len(s.f.Args(sole)) > 0 {
			return phi
		}
	}
	s.f.Replace(phi, sole)
	return sole
}

// birth is the oldest value that stands for v.
func (s *Vars) birth(v Value) Value { return cmp.Or(s.eldest[v], v) }

func (s *Vars) dropIfTrivial(phi Value) bool {
	sole := s.f.SoleOperand(phi)
	if sole != None {
		s.f.Replace(phi, sole)
	}
	return sole != None
}

// Seal declares that b gets no more predecessors, and that nothing more is set in those it has.
func (s *Vars) Seal(b BlockID) {
	block := s.block(b)
	next := block.open
	block.sealed, block.open = true, 0
	for ; next != 0; next = s.open[next-1].next {
		open := s.open[next-1]
		for _, p := range s.f.Blocks[b].Preds {
			value := s.Get(p, open.v)
			s.operands = append(s.operands, value)
		}
		s.fill(open.phi, s.operands)
		s.operands = s.operands[:0]
	}
}

// Finish seals the remaining blocks, places the phis that are needed, and resolves the function.
func (s *Vars) Finish() {
	f := s.f
	for b := range f.Blocks {
		s.block(BlockID(b)).sealed = true
	}
	for b := range f.Blocks {
		s.Seal(BlockID(b))
	}
	for before := -1; before != len(s.phis); {
		before = len(s.phis)
		s.phis = slices.DeleteFunc(s.phis, func(phi Value) bool { return f.Op(phi) != OpPhi || s.dropIfTrivial(phi) })
	}
	slices.SortStableFunc(s.phis, func(x, y Value) int { return int(f.Insts[x].Block - f.Insts[y].Block) })
	for rest := s.phis; len(rest) > 0; {
		b, n := f.Insts[rest[0]].Block, 1
		for n < len(rest) && f.Insts[rest[n]].Block == b {
			n++
		}
		f.Blocks[b].Code = slices.Insert(f.Blocks[b].Code, 0, rest[:n]...)
		rest = rest[n:]
	}
	s.phis = s.phis[:0]
	f.Resolve()
}
