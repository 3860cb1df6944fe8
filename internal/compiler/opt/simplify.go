package opt

import (
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// simplifier makes one walk down the dominator tree. It folds each instruction
// again, now that its operands may be simpler; reuses an equal value from a
// dominating block; applies what dominating branches imply; follows constant
// branches; and, with the help of history, drops loads and stores that change nothing.
type simplifier struct {
	rebuilder
	unit    *unit
	dom     *ir.DomTree
	state   []blockState
	notes   []note
	table   []ir.Value // open addressing; the length is a power of two
	used    int
	history history
}

type blockState uint8

const (
	unvisited blockState = iota
	reached
	unreached
)

// note is what is known of a value in the blocks that some block dominates.
// Entry, where nothing is ever learnt, stands for nowhere.
type note struct {
	constant   ir.Value
	constantIn ir.BlockID
	belowIn    ir.BlockID // where it is less than some other value, unsigned
	version    int32      // for a load, the last write that may affect it; for a phi, its block
}

func simplify(u *unit) bool {
	f := u.Func
	s := simplifier{
		rebuilder: rebuilder{Builder: ir.Builder{Func: f}},
		unit:      u,
		dom:       ir.Dominators(f),
		state:     make([]blockState, len(f.Blocks)),
		notes:     make([]note, len(f.Insts)+len(f.Insts)/8+16),
		table:     make([]ir.Value, 2<<bits.Len(uint(countCode(f)))),
		history:   newHistory(u),
	}
	for stack := []ir.BlockID{ir.Entry}; len(stack) > 0; {
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		s.block(b)
		for _, child := range slices.Backward(s.dom.Children(b)) {
			stack = append(stack, child)
		}
	}
	f.RemoveUnreachable()
	f.Resolve()
	removeTrivialPhis(f)
	return true
}

func removeTrivialPhis(f *ir.Func) {
	for changed := true; changed; {
		changed = false
		for b := range f.Blocks {
			for _, phi := range f.Phis(ir.BlockID(b)) {
				if sole := f.SoleOperand(phi); sole != ir.None {
					f.Replace(phi, sole)
					changed = true
				}
			}
		}
		if changed {
			f.Resolve()
		}
	}
}

func (s *simplifier) note(v ir.Value) *note {
	if int(v) >= len(s.notes) {
		s.notes = append(s.notes, make([]note, len(s.Insts))...)
	}
	return &s.notes[v]
}

func (s *simplifier) holdsHere(scope ir.BlockID) bool {
	return scope != ir.Entry && s.dom.Dominates(scope, s.At)
}

func (s *simplifier) block(b ir.BlockID) {
	isDead := func(p ir.BlockID) bool { return s.state[p] == unreached || !s.dom.Reachable(p) }
	leadsIn := func(p ir.BlockID) bool { return !isDead(p) && !s.dom.Dominates(b, p) }
	if b != ir.Entry && (isDead(s.dom.Idom(b)) || !slices.ContainsFunc(s.Blocks[b].Preds, leadsIn)) {
		s.state[b] = unreached
		return
	}
	s.RemovePreds(b, isDead)
	preds := s.Blocks[b].Preds
	complete := !slices.ContainsFunc(preds, func(p ir.BlockID) bool { return s.state[p] == unvisited })
	s.history.enter(b, complete)
	code := s.open(b)
	if len(preds) == 1 && complete {
		if c := condition(s.Func, preds[0]); c != ir.None {
			s.assume(c, s.Blocks[preds[0]].Succs[0] == b, maxAssumptionDepth)
		}
	}
	for _, v := range code {
		s.take(v)
		if s.Op(v) == ir.OpPhi {
			s.phi(v, complete)
		} else {
			s.instruction(v)
		}
	}
	s.history.leave(b)
	s.state[b] = reached
}

const maxAssumptionDepth = 4

// assume records that c has a value in the current block and those it dominates.
func (s *simplifier) assume(c ir.Value, truth bool, depth int) {
	bit := uint64(0)
	if truth {
		bit = 1
	}
	s.learn(c, s.Const(ir.TBool, bit))
	op := s.Op(c)
	if depth == 0 || op.Arity() != 2 {
		return
	}
	x, y := s.Arg(c, 0), s.Arg(c, 1)
	switch {
	case op == ir.OpAnd && truth, op == ir.OpOr && !truth:
		s.assume(x, truth, depth-1)
		s.assume(y, truth, depth-1)
	case op == ir.OpXor && s.isTrue(y):
		s.assume(x, !truth, depth-1)
	case (op == ir.OpEq && truth || op == ir.OpNe && !truth) && s.Op(y) == ir.OpConst:
		s.learn(x, y)
	case op == ir.OpLtU && truth:
		s.note(x).belowIn = s.At
	case op == ir.OpLeU && !truth:
		s.note(y).belowIn = s.At
	}
}

func (s *simplifier) isTrue(v ir.Value) bool {
	bit, ok := s.ConstBits(v)
	return ok && bit == 1
}

func (s *simplifier) learn(v, constant ir.Value) {
	if n := s.note(v); !s.holdsHere(n.constantIn) {
		n.constant, n.constantIn = constant, s.At
	}
}

// known is the constant that v is here, or else v.
func (s *simplifier) known(v ir.Value) ir.Value {
	if n := s.note(v); s.holdsHere(n.constantIn) {
		return n.constant
	}
	return v
}

func (s *simplifier) phi(v ir.Value, complete bool) {
	if sole := s.SoleOperand(v); sole != ir.None {
		s.Replace(v, sole)
		return
	}
	if args := s.Args(v); len(args) == 2 {
		for i, a := range args {
			def := s.Inst(a).Block
			if s.Op(args[1-i]) == ir.OpUndef && (def == ir.NoBlock || def != s.At && s.dom.Dominates(def, s.At)) {
				s.Replace(v, a)
				return
			}
		}
	}
	s.note(v).version = int32(s.At)
	if !complete || s.isFirst(v) {
		s.keep(v)
	}
}

func (s *simplifier) instruction(v ir.Value) {
	args := s.Args(v)
	for i, a := range args {
		args[i] = s.known(a)
	}
	switch in := s.Inst(v); {
	case s.unit.scalarised && in.Type.IsVector():
		s.history.record(v)
		s.keep(v)
	case in.Op.Is(ir.Pure):
		s.pure(v)
	case in.Op == ir.OpLoad && in.Flags&ir.Volatile == 0:
		s.load(v)
	case in.Op == ir.OpBranch:
		s.branch(v)
	default:
		s.history.record(v)
		s.keep(v)
	}
}

func (s *simplifier) pure(v ir.Value) {
	mark := len(s.Blocks[s.At].Code)
	if simpler := s.Refold(v); simpler != ir.None {
		s.replace(v, simpler, mark)
		return
	}
	in := s.Inst(v)
	switch {
	case in.Op == ir.OpAdd && s.isTrue(s.Arg(v, 1)) && s.holdsHere(s.note(s.Arg(v, 0)).belowIn):
		in.Flags |= ir.NoUnsignedWrap
	case in.Op.Is(ir.Compares) && in.Type == ir.TBool:
		if bit, ok := s.ConstBits(s.known(s.opposite(v))); ok {
			s.Replace(v, s.Const(ir.TBool, bit^1))
			return
		}
	}
	if s.isFirst(v) {
		s.keep(v)
	}
}

// replace forwards v, and numbers the instructions that were emitted for it after mark.
func (s *simplifier) replace(v, with ir.Value, mark int) {
	block := &s.Blocks[s.At]
	fresh := block.Code[mark:]
	block.Code = block.Code[:mark]
	for _, w := range fresh {
		if s.take(w); s.isFirst(w) {
			s.keep(w)
		}
	}
	s.Replace(v, with)
}

var opposites = [ir.NumOps]ir.Op{
	ir.OpEq: ir.OpNe, ir.OpNe: ir.OpEq, ir.OpFEq: ir.OpFNe, ir.OpFNe: ir.OpFEq,
	ir.OpLtS: ir.OpLeS, ir.OpLeS: ir.OpLtS, ir.OpLtU: ir.OpLeU, ir.OpLeU: ir.OpLtU,
}

// opposite finds an earlier comparison that is true exactly when v is false, or None.
func (s *simplifier) opposite(v ir.Value) ir.Value {
	in := *s.Inst(v)
	in.Op = opposites[in.Op]
	return *s.find(&in, []ir.Value{s.Arg(v, 1), s.Arg(v, 0)}, 0)
}

func (s *simplifier) load(v ir.Value) {
	mark, t := len(s.Blocks[s.At].Code), s.Type(v)
	var value ir.Value
	if isConstantLoad(s.Inst(v)) {
		value = s.unit.knownLoad(&s.Builder, t, s.Arg(v, 0))
	} else {
		s.note(v).version, value = s.history.read(v)
	}
	if value != ir.None {
		s.replace(v, s.Bitcast(t, value), mark)
	} else if s.isFirst(v) {
		s.keep(v)
	}
}

func (s *simplifier) branch(v ir.Value) {
	s.keep(v)
	c, succs := s.Arg(v, 0), s.Blocks[s.At].Succs
	if s.Op(c) == ir.OpXor && s.isTrue(s.Arg(c, 1)) {
		c = s.known(s.Arg(c, 0))
		s.SetArgs(v, c)
		slices.Reverse(succs)
	}
	if bit, ok := s.ConstBits(c); ok {
		s.RemoveEdge(s.At, succs[bit])
	}
}

// isFirst replaces v by an equal value that dominates it, or else records v and returns true.
func (s *simplifier) isFirst(v ir.Value) bool {
	entry := s.find(s.Inst(v), s.Args(v), s.note(v).version)
	if *entry == ir.None {
		s.used++
	} else if s.dom.Dominates(s.Inst(*entry).Block, s.At) {
		s.Replace(v, *entry)
		return false
	}
	*entry = v
	if 4*s.used > 3*len(s.table) {
		old := s.table
		s.table = make([]ir.Value, 4*len(old))
		for _, w := range old {
			if w != ir.None {
				*s.find(s.Inst(w), s.Args(w), s.note(w).version) = w
			}
		}
	}
	return true
}

// find returns the entry of the table that holds an instruction, or would.
func (s *simplifier) find(in *ir.Inst, args []ir.Value, version int32) *ir.Value {
	const mix = 0x9e3779b97f4a7c15
	hash := (uint64(in.Op) | uint64(in.Type)<<8 | uint64(version)<<24 + uint64(in.Aux)<<32) * mix
	commutes := in.Op.Is(ir.Commutative)
	for i, a := range args {
		if commutes && i < 2 {
			hash += uint64(a) * uint64(a+1) * mix
		} else {
			hash = (bits.RotateLeft64(hash, 23) + uint64(a)) * mix
		}
	}
	mask := uint64(len(s.table) - 1)
	for i := hash >> 32; ; i++ {
		entry := &s.table[i&mask]
		if *entry == ir.None {
			return entry
		}
		other := s.Inst(*entry)
		if other.Op != in.Op || other.Type != in.Type || other.Aux != in.Aux || other.Flags != in.Flags || s.notes[*entry].version != version {
			continue
		}
		rival := s.Args(*entry)
		if slices.Equal(rival, args) || commutes && rival[0] == args[1] && rival[1] == args[0] && slices.Equal(rival[2:], args[2:]) {
			return entry
		}
	}
}
