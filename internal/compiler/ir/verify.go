package ir

import (
	"fmt"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// Stage is a form that a module takes on its way through the compiler.
type Stage uint8

// The stages. Legal form is gang form whose vectors each fit a register.
const (
	Item Stage = iota
	Gang
	Legal
)

func (s Stage) String() string { return [...]string{"item", "gang", "legal"}[s] }

// Verify checks the invariants that passes rely on. The error quotes the first
// instruction that breaks one, numbered as the module prints it.
func Verify(m *Module, stage Stage) error {
	for _, g := range m.Globals {
		if int64(len(g.Init)) > g.Size {
			return fmt.Errorf("global %s: %d initial bytes for a size of %d", g.Name, len(g.Init), g.Size)
		}
		for _, p := range g.Pointers {
			if p.At < 0 || p.At+8 > g.Size || uint(p.Global) >= uint(len(m.Globals)) {
				return fmt.Errorf("global %s: the pointer at byte %d is out of range", g.Name, p.At)
			}
		}
	}
	for _, k := range m.Kernels {
		if stage == Item && !matchesSignature(m, &k) {
			return fmt.Errorf("kernel %s: its function does not match its signature", k.Name)
		}
	}
	for _, f := range m.Funcs {
		c := verifier{Func: f, m: m, stage: stage}
		if err := c.function(); err != nil {
			return fmt.Errorf("func %s: %w", f.Name, err)
		}
	}
	return nil
}

func matchesSignature(m *Module, k *Kernel) bool {
	if uint(k.Func) >= uint(len(m.Funcs)) {
		return false
	}
	f := m.Funcs[k.Func]
	return slices.EqualFunc(f.Params, k.Args, func(v Value, a abi.Arg) bool {
		return f.Type(v) == TPtr || a.Kind == abi.ArgValue || a.Kind == abi.ArgSampler
	})
}

type verifier struct {
	*Func
	m     *Module
	stage Stage
	place []int32 // of each instruction in its block, counted from 1
}

// problem describes a fault in a block, and in instruction v unless that is None.
func (c *verifier) problem(b BlockID, v Value, format string, args ...any) error {
	p := newPrinter(c.m)
	p.number(c.Func)
	p.printf("%s", p.block(b))
	if v != None {
		p.printf(": ")
		p.instruction(&c.Blocks[b], v)
	}
	return fmt.Errorf("%s: %s", p.String(), fmt.Sprintf(format, args...))
}

func (c *verifier) function() error {
	for i, v := range c.Params {
		if c.Op(v) != OpParam || c.Inst(v).Aux != int64(i) || !c.allowsType(c.Type(v)) {
			return fmt.Errorf("parameter %d is malformed", i)
		}
	}
	if len(c.Blocks) == 0 {
		return nil
	}
	if len(c.Blocks[Entry].Code) == 0 || len(c.Blocks[Entry].Preds) > 0 {
		return fmt.Errorf("the entry block is empty or has a predecessor")
	}
	c.place = make([]int32, len(c.Insts))
	for _, check := range []func(BlockID) error{c.layout, c.edges} {
		for b := range c.Blocks {
			if err := check(BlockID(b)); err != nil {
				return err
			}
		}
	}
	dom := Dominators(c.Func)
	for b, block := range c.Blocks {
		for _, v := range block.Code {
			if fault := c.instruction(v, dom); fault != "" {
				return c.problem(BlockID(b), v, "%s", fault)
			}
		}
	}
	return nil
}

func (c *verifier) layout(b BlockID) error {
	code, phis := c.Blocks[b].Code, len(c.Phis(b))
	for i, v := range code {
		switch in := c.Inst(v); {
		case in.Op < OpPhi:
			return c.problem(b, v, "does not belong in a block")
		case c.place[v] != 0:
			return c.problem(b, v, "is placed twice")
		case in.Block != b:
			return c.problem(b, v, "its Block is %d, not %d", in.Block, b)
		case in.Op == OpPhi && i >= phis:
			return c.problem(b, v, "a phi follows another kind of instruction")
		case in.Op.Is(Terminates) != (i == len(code)-1):
			return c.problem(b, v, "a block must have one terminator, at its end")
		}
		c.place[v] = int32(i + 1)
	}
	return nil
}

func (c *verifier) edges(b BlockID) error {
	block, succs := &c.Blocks[b], 0
	if len(block.Code) > 0 {
		switch c.Op(c.Terminator(b)) {
		case OpJump:
			succs = 1
		case OpBranch:
			succs = 2
		}
	} else if len(block.Preds) > 0 {
		return c.problem(b, None, "has predecessors but no code")
	}
	if len(block.Succs) != succs {
		return c.problem(b, None, "has %d successors, want %d", len(block.Succs), succs)
	}
	for _, s := range block.Succs {
		if uint(s) >= uint(len(c.Blocks)) || !slices.Contains(c.Blocks[s].Preds, b) {
			return c.problem(b, None, "is not among the predecessors of its successor")
		}
	}
	for i, p := range block.Preds {
		if uint(p) >= uint(len(c.Blocks)) || !slices.Contains(c.Blocks[p].Succs, b) {
			return c.problem(b, None, "is not among the successors of its predecessor")
		}
		if slices.Contains(block.Preds[:i], p) {
			return c.problem(b, None, "has two edges from one block")
		}
	}
	return nil
}

// instruction returns what is wrong with v, or "".
func (c *verifier) instruction(v Value, dom *DomTree) string {
	in, args := c.Inst(v), c.Args(v)
	preds, arity := c.Blocks[in.Block].Preds, in.Op.Arity()
	if in.Op == OpPhi {
		arity = len(preds)
	}
	if arity != Variadic && len(args) != arity {
		return fmt.Sprintf("has %d operands, want %d", len(args), arity)
	}
	for i, a := range args {
		if fault := c.operand(a); fault != "" {
			return fmt.Sprintf("operand %d %s", i+1, fault)
		}
		def, use := c.Inst(a), in.Block
		if in.Op == OpPhi {
			use = preds[i]
		}
		if def.Op.Is(Floating) || !dom.Reachable(use) {
			continue
		}
		late := in.Op != OpPhi && def.Block == use && c.place[a] >= c.place[v]
		if late || !dom.Dominates(def.Block, use) {
			return fmt.Sprintf("operand %d does not dominate its use", i+1)
		}
	}
	switch {
	case !c.wellTyped(in, args):
		types := make([]Type, len(args))
		for i, a := range args {
			types[i] = c.Type(a)
		}
		return fmt.Sprintf("cannot give %s from %v", in.Type, types)
	case !c.allowsInst(in, args) || in.Type != TVoid && !c.allowsType(in.Type):
		return fmt.Sprintf("is not allowed in %s form", c.stage)
	}
	return ""
}

// operand returns what stops v from being an operand, or "".
func (c *verifier) operand(v Value) string {
	if v <= None || int(v) >= len(c.Insts) {
		return "is missing"
	}
	in, ok := c.Inst(v), true
	switch in.Op {
	case OpAlias:
		return "was replaced, and Resolve has not run"
	case OpParam:
		ok = uint64(in.Aux) < uint64(len(c.Params)) && c.Params[in.Aux] == v
	case OpConst:
		ok = uint64(in.Aux) <= in.Type.Kind().Ones()
	case OpConstVector:
		ok = slices.Min(c.Words(v)) != slices.Max(c.Words(v)) && slices.Max(c.Words(v)) <= in.Type.Kind().Ones()
	case OpUndef:
	case OpSlot:
		ok = in.Type == TPtr && uint64(in.Aux) < uint64(len(c.Slots))
	case OpGlobal:
		ok = in.Type == TPtr && uint64(in.Aux) < uint64(len(c.m.Globals))
	case OpWorkItem:
		ok = in.Type == TI64 && in.Aux >= 0 && WorkItem(in.Aux) <= SubGroupID && WorkItem(in.Aux).Dim() < 3
	case OpEnv:
		ok = (in.Type == TI64 || in.Type == TPtr) && in.Aux >= 0 && in.Aux < abi.LaunchNext && in.Aux%8 == 0
	default:
		if c.place[v] == 0 {
			return "is in no block"
		}
	}
	switch {
	case !ok:
		return "is malformed"
	case !c.allowsType(in.Type) || c.stage != Item && in.Op >= OpGlobal && in.Op <= OpEnv:
		return fmt.Sprintf("is not allowed in %s form", c.stage)
	}
	return ""
}

// The widest vectors of gang form, and the widest register of any target.
const (
	maxGangLanes     = 1024
	maxRegisterBytes = 64
)

func (c *verifier) allowsType(t Type) bool {
	n := t.Lanes()
	switch {
	case t.Kind() == Void || t.Kind() > Ptr || t.Kind() == Ptr && n > 1:
		return false
	case c.stage == Legal && max(t.Size(), n) > maxRegisterBytes:
		return false
	}
	return c.stage == Item || n&(n-1) == 0 && n <= maxGangLanes
}

func (c *verifier) allowsInst(in *Inst, args []Value) bool {
	if in.IsGeneric() || in.Op == OpAtomic && (in.Type == TI16 || in.Mem().Atomic.IsFloat()) {
		return c.stage == Item
	}
	switch in.Op {
	case OpCopy, OpZero, OpBarrier, OpCollective:
		return c.stage == Item
	case OpPermute, OpAny, OpAll, OpMaskBits, OpLoadMasked, OpStoreMasked, OpGather, OpScatter, OpPrefetch:
		return c.stage != Item
	}
	if c.stage == Item && in.Op == OpLookUp {
		return in.Type.Lanes() == LookUpLanes
	}
	if c.stage == Legal && in.Op.Is(Lanewise) && !in.Op.Is(Converts) && in.Op != OpSelect {
		return c.Type(args[0]) != TI8 && c.Type(args[0]) != TI16
	}
	return true
}
