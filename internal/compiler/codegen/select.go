package codegen

// Selection visits the IR from its last instruction to its first, and lowers a
// pure instruction only if a later one has asked for its register. So a back end
// folds an operand simply by looking through it, and what nothing else needs is
// never emitted.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Selector is what a back end uses to lower one function.
type Selector struct {
	Func
	IR *ir.Func
	// Again says that the module has been compiled before. It is not rearranged
	// a second time, and so gives the same code.
	Again bool

	loopTree  *ir.LoopTree
	root      ir.Value
	later     span // the instructions of the block that follow root, last first
	facts     []fact
	slots     []int32
	known     map[Constant]VReg
	reorderer reorderer
}

type fact struct {
	vreg    VReg
	uses    int32
	carried bool
	writes  int32 // equal for two values of a block if nothing from the first up to the second has an effect
}

// ClassOf is the class of register that holds a type.
func ClassOf(t ir.Type) Class {
	switch {
	case t.IsVector() && t.Kind() == ir.Bool:
		return Mask
	case t.IsVector() || t.Kind().IsFloat():
		return Vector
	}
	return General
}

// NewFor makes a virtual register for a type.
func (s *Selector) NewFor(t ir.Type) VReg { return s.NewVReg(ClassOf(t), t.Size()) }

// Use returns the register that holds v, which will now be computed.
func (s *Selector) Use(v ir.Value) VReg {
	if s.facts[v].vreg == 0 {
		s.facts[v].vreg = s.newValue(v)
	}
	return s.facts[v].vreg
}

func (s *Selector) newValue(v ir.Value) VReg {
	in := s.IR.Inst(v)
	switch in.Op {
	case ir.OpConst:
		return s.Repeated(in.Type, uint64(in.Aux))
	case ir.OpConstVector:
		return s.Lanes(in.Type, s.IR.Words(v))
	case ir.OpSlot:
		return s.Const(Constant{Bits: [8]uint64{uint64(s.slots[in.Aux])}, Frame: true})
	case ir.OpUndef:
		r := s.NewFor(in.Type)
		like := s.values[s.Repeated(in.Type, 0)]
		like.undef = true
		s.values[r] = like
		return r
	}
	return s.NewFor(in.Type)
}

// Const returns the register of a constant.
func (s *Selector) Const(c Constant) VReg {
	r, ok := s.known[c]
	if !ok {
		r = s.NewVReg(c.Class, int(c.Size))
		s.constants = append(s.constants, c)
		s.values[r].constant, s.values[r].floating = int32(len(s.constants)), true
		s.known[c] = r
	}
	return r
}

// Repeated returns the constant with one pattern in every lane.
func (s *Selector) Repeated(t ir.Type, pattern uint64) VReg {
	return s.Lanes(t, []uint64{pattern})
}

// Lanes returns the constant whose lanes repeat a list, the length of which is a power of two.
func (s *Selector) Lanes(t ir.Type, lanes []uint64) VReg {
	c := Constant{Class: ClassOf(t)}
	k := t.Kind()
	switch c.Class {
	case General:
		c.Bits[0] = lanes[0] & k.Ones()
	case Mask:
		for i := range t.Lanes() {
			c.Bits[0] |= lanes[i&(len(lanes)-1)] & 1 << i
		}
	default:
		c.Size = uint8(max(t.Size(), 16))
		words := max(len(lanes)*k.Size()/8, 1)
		for i := range words * 64 / k.Bits() {
			at := i * k.Bits()
			c.Bits[at/64] |= lanes[i&(len(lanes)-1)] & k.Ones() << (at % 64)
		}
		for i := words; i < len(c.Bits); i++ {
			c.Bits[i] = c.Bits[i-words]
		}
	}
	return s.Const(c)
}

// SlotOffset is the distance of an OpSlot from the stack pointer.
func (s *Selector) SlotOffset(v ir.Value) int32 { return s.slots[s.IR.Inst(v).Aux] }

// Add appends an instruction to those of the value being lowered, and returns its Def.
func (s *Selector) Add(in Inst) VReg {
	in.Pos = s.IR.Insts[s.root].Pos
	s.insts = append(s.insts, in)
	return in.Def
}

// Last returns the instruction most recently added, which may still be changed.
func (s *Selector) Last() *Inst { return &s.insts[len(s.insts)-1] }

// Uses counts the operands that are v.
func (s *Selector) Uses(v ir.Value) int { return int(s.facts[v].uses) }

// Carried reports whether v is what a loop variable becomes. To compute it again from
// the variable would keep that alive, and so in a register of its own.
func (s *Selector) Carried(v ir.Value) bool { return s.facts[v].carried }

// Following returns the instructions of this block after those of the value being lowered, last first.
func (s *Selector) Following() []Inst { return s.insts[s.later.from:s.later.to] }

// Drop removes one of those.
func (s *Selector) Drop(i int) {
	i += int(s.later.from)
	s.insts = slices.Delete(s.insts, i, i+1)
	s.later.to--
}

// Near reports whether v is in the block being lowered.
func (s *Selector) Near(v ir.Value) bool { return s.IR.Insts[v].Block == s.IR.Insts[s.root].Block }

// InLoop reports whether v is in the same loop as the value being lowered, so
// that to compute it again undoes no hoisting.
func (s *Selector) InLoop(v ir.Value) bool {
	return s.loopTree.Of(s.IR.Insts[v].Block) == s.loopTree.Of(s.IR.Insts[s.root].Block)
}

// Sole reports whether v is an op in this block that has one use, so that folding it saves it.
func (s *Selector) Sole(v ir.Value, op ir.Op) bool {
	return s.IR.Op(v) == op && s.facts[v].uses == 1 && s.Near(v)
}

// Foldable reports whether v is a load that the value being lowered may do itself.
func (s *Selector) Foldable(v ir.Value) bool { return s.facts[v].uses == 1 && s.Repeatable(v) }

// Repeatable reports whether v is a load that would give the same at the value being lowered.
func (s *Selector) Repeatable(v ir.Value) bool {
	return s.IR.Op(v) == ir.OpLoad && s.Near(v) && s.IR.Insts[v].Flags&ir.Volatile == 0 && s.facts[v].writes == s.facts[s.root].writes
}

func (s *Selector) run(f *ir.Func, backend Backend) {
	s.reset(f)
	s.placeSlots()
	if !s.Again {
		f.RemoveUnreachable()
		s.splitConditions()
		splitCriticalEdges(f)
	}
	s.copyGraph()
	if !s.Again {
		s.shareCounters()
		s.updateInPlace()
	}
	s.gatherFacts()
	s.copyPhis()
	for i := len(s.blocks) - 1; i >= 0; i-- {
		s.later.from = int32(len(s.insts))
		s.blocks[i].code.to = s.later.from
		code := f.Blocks[s.loopTree.Order[i]].Code
		for j := len(code) - 1; j >= 0; j-- {
			s.lower(code[j], backend)
		}
		s.blocks[i].code.from = int32(len(s.insts))
	}
	for _, p := range f.Params {
		s.params = append(s.params, s.facts[p].vreg)
	}
	s.finish()
}

func (s *Selector) reset(f *ir.Func) {
	size := len(f.Blocks)
	for b := range f.Blocks {
		size += len(f.Blocks[b].Code)
	}
	s.Func = Func{
		insts: slices.Grow(s.insts[:0], size), values: cleared(slices.Grow(s.values[:0], 2*size), 1),
		blocks: s.blocks[:0], loops: s.loops[:0], phis: s.phis[:0], phiArgs: s.phiArgs[:0], preds: slices.Grow(s.preds[:0], 3*len(f.Blocks)),
		params: s.params[:0], constants: s.constants[:0], moves: slices.Grow(s.moves[:0], size/2),
	}
	s.IR = f
	if s.known == nil {
		s.known = map[Constant]VReg{}
	}
	clear(s.known)
}

// copyGraph makes the blocks and loops.
func (s *Selector) copyGraph() {
	f := s.IR
	tree := ir.FindLoops(f, ir.Dominators(f))
	s.loopTree = tree
	number := func(l *ir.Loop) int32 {
		if l == nil {
			return 0
		}
		return int32(l.Index) + 1
	}
	s.loops = append(s.loops, loop{blocks: span{0, int32(len(tree.Order))}})
	for _, l := range tree.Loops {
		first := int32(tree.Position(l.Header))
		s.loops = append(s.loops, loop{
			blocks: span{first, first + int32(len(l.Blocks))}, parent: number(l.Parent), depth: int32(l.Depth), innermost: l.Innermost,
		})
	}
	s.blocks = cleared(s.blocks, len(tree.Order))
	for i, id := range tree.Order {
		from, b := &f.Blocks[id], &s.blocks[i]
		b.loop, b.succs = number(tree.Of(id)), [2]int32{-1, -1}
		for j, to := range from.Succs {
			b.succs[j] = int32(tree.Position(to))
		}
		b.preds.from = int32(len(s.preds))
		reachedHot := false
		for j, p := range from.Preds {
			at := tree.Position(p)
			s.preds = append(s.preds, int32(at))
			s.blocks[at].predIndex = int32(j)
			reachedHot = reachedHot || at < i && !s.blocks[at].cold
		}
		b.preds.to = int32(len(s.preds))
		leadsToCold := len(from.Code) == 1 && len(from.Succs) == 1 && f.Blocks[from.Succs[0]].Cold
		b.cold = i > 0 && (from.Cold || !reachedHot || leadsToCold)
	}
}

func (s *Selector) gatherFacts() {
	f := s.IR
	s.facts = cleared(s.facts, len(f.Insts))
	// Phis come first, since they alone use values from further on.
	for _, b := range s.loopTree.Order {
		for _, v := range f.Phis(b) {
			s.countUses(v)
			for i, a := range f.Args(v) {
				if s.loopTree.Position(f.Blocks[b].Preds[i]) >= s.loopTree.Position(b) {
					s.facts[a].carried = true
				}
			}
		}
	}
	writes := int32(0)
	for i := len(s.loopTree.Order) - 1; i >= 0; i-- {
		code := f.Blocks[s.loopTree.Order[i]].Code
		for j := len(code) - 1; j >= 0; j-- {
			v := code[j]
			in := &f.Insts[v]
			effect := in.HasEffect()
			if effect && in.Op != ir.OpPrefetch {
				writes++
			}
			s.facts[v].writes = writes
			if effect || s.facts[v].uses > 0 && in.Op != ir.OpPhi {
				s.countUses(v)
			}
		}
	}
}

func (s *Selector) countUses(user ir.Value) {
	for _, a := range s.IR.Args(user) {
		s.facts[a].uses++
	}
}

func (s *Selector) copyPhis() {
	for i, id := range s.loopTree.Order {
		b := &s.blocks[i]
		b.phis.from = int32(len(s.phis))
		for _, v := range s.IR.Phis(id) {
			if args := s.IR.Args(v); len(args) > 1 && s.facts[v].uses > 0 {
				s.phis = append(s.phis, phi{s.Use(v), int32(len(s.phiArgs)), nowhere})
				for _, a := range args {
					s.phiArgs = append(s.phiArgs, s.Use(a))
				}
			}
		}
		b.phis.to = int32(len(s.phis))
	}
}

// lower appends the instructions of one value, last first.
func (s *Selector) lower(v ir.Value, backend Backend) {
	in := &s.IR.Insts[v]
	wanted := s.facts[v].vreg
	if wanted == 0 && !in.HasEffect() {
		return
	}
	s.root, s.later.to = v, int32(len(s.insts))
	var result VReg
	switch in.Op {
	case ir.OpPhi:
		if args := s.IR.Args(v); len(args) == 1 {
			result = s.Use(args[0])
		}
	case ir.OpJump:
		s.Add(Inst{Role: Jump})
	case ir.OpCall:
		call := Inst{Role: Call, Imm: int32(in.Aux)}
		for i, a := range s.IR.Args(v) {
			call.Use[i] = s.Use(a)
		}
		s.Add(call)
		s.calls = true
	default:
		result = backend.Lower(v)
	}
	if wanted != 0 {
		s.values[wanted].alias = result
	}
	slices.Reverse(s.insts[s.later.to:])
}

// finish puts the instructions in order, and replaces each register that was
// handed out for a value by the one in which its lowering left it.
func (s *Selector) finish() {
	slices.Reverse(s.insts)
	n := int32(len(s.insts))
	for i := range s.blocks {
		code := &s.blocks[i].code
		code.from, code.to = n-code.from, n-code.to
	}
	for i := range s.loops {
		l := &s.loops[i]
		l.code = span{s.blocks[l.blocks.from].code.from, s.blocks[l.blocks.to-1].code.to}
	}
	for i := range s.insts {
		s.resolve(s.insts[i].Use[:])
	}
	s.resolve(s.phiArgs)
}

func (s *Selector) resolve(regs []VReg) {
	for i, v := range regs {
		if v == 0 {
			continue
		}
		for s.values[regs[i]].alias != 0 {
			regs[i] = s.values[regs[i]].alias
		}
		for v != regs[i] {
			v, s.values[v].alias = s.values[v].alias, regs[i]
		}
	}
}
