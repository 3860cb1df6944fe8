package arm64

// What scalar and vector selection share, and the control flow.

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

type vreg = codegen.VReg

type selector struct {
	*codegen.Selector
	extensions
}

// The types of intermediate results.
var (
	general = ir.TI64
	quad    = ir.I8.Vector(16)
)

func inst(form uint16, w word, uses ...vreg) codegen.Inst {
	in := codegen.Inst{Op: form, Imm: int32(w)}
	copy(in.Use[:], uses)
	return in
}

func (s *selector) define(t ir.Type, in codegen.Inst) vreg {
	in.Def = s.NewFor(t)
	return s.Add(in)
}

// op adds an instruction with a result of type t.
func (s *selector) op(t ir.Type, w word, uses ...vreg) vreg {
	return s.define(t, inst(plain, w, uses...))
}

// update adds an instruction that changes its destination, which starts as old.
func (s *selector) update(t ir.Type, w word, old vreg, uses ...vreg) vreg {
	in := inst(plain, w, uses...)
	in.Use[updated], in.Tie = old, 1<<updated
	return s.define(t, in)
}

func (s *selector) arg(v ir.Value, i int) vreg { return s.Use(s.IR.Arg(v, i)) }

// operands returns up to three operands of v, and None for the rest.
func (s *selector) operands(v ir.Value) (x, y, z ir.Value) {
	var args [3]ir.Value
	copy(args[:], s.IR.Args(v))
	return args[0], args[1], args[2]
}

// directly adds an instruction on all the operands of v.
func (s *selector) directly(v ir.Value, w word) vreg {
	in := inst(plain, w)
	for i, a := range s.IR.Args(v) {
		in.Use[i] = s.Use(a)
	}
	return s.define(s.IR.Type(v), in)
}

func (s *selector) isInt(v ir.Value, n int64) bool {
	c, ok := s.IR.ConstInt(v)
	return ok && c == n
}

// inverse returns x if v is the complement of x, and is worth folding.
func (s *selector) inverse(v ir.Value) (ir.Value, bool) {
	if s.IR.Op(v) == ir.OpXor && s.Near(v) && s.isInt(s.IR.Arg(v, 1), -1) {
		return s.IR.Arg(v, 0), true
	}
	return v, false
}

// negated returns x if v is the float -x, and is worth folding.
func (s *selector) negated(v ir.Value) (ir.Value, bool) {
	if s.IR.Op(v) == ir.OpFNeg && s.Near(v) {
		return s.IR.Arg(v, 0), true
	}
	return v, false
}

// constantShift returns the count if v is the only use of such a shift.
func (s *selector) constantShift(v ir.Value, op ir.Op) (int, bool) {
	if !s.Sole(v, op) {
		return 0, false
	}
	n, ok := s.IR.ConstBits(s.IR.Arg(v, 1))
	return int(n), ok && n > 0 && n < uint64(s.IR.Type(v).Kind().Bits())
}

// Lower implements codegen.Backend.
func (s *selector) Lower(v ir.Value) vreg {
	t := s.IR.Type(v)
	x, y, _ := s.operands(v)
	switch s.IR.Op(v) {
	case ir.OpLoad:
		return s.load(t, codegen.ClassOf(t), v, loads)
	case ir.OpStore:
		return s.store(x, y)
	case ir.OpAtomic:
		return s.atomic(v)
	case ir.OpPrefetch:
		return s.Add(s.addressed(prfm|when(ir.Intent(s.IR.Inst(v).Aux) == ir.ToWrite, forStore), 8, x))
	case ir.OpFence:
		if ir.Fence(s.IR.Inst(v).Aux) == ir.FenceImplied {
			return 0
		}
		return s.Add(inst(plain, dmb))
	case ir.OpBranch:
		return s.branch(x)
	case ir.OpReturn:
		in := codegen.Inst{Op: returns, Role: codegen.Return}
		if x != ir.None {
			in.Use[0] = s.Use(x)
		}
		return s.Add(in)
	case ir.OpBitcast:
		return s.bitcast(t, x)
	case ir.OpExtract:
		return s.extract(s.Use(x), t, s.laneNumber(y))
	case ir.OpMaskBits:
		return s.maskBits(x)
	}
	if t.IsVector() {
		return s.vector(v)
	}
	return s.scalar(v)
}

func (s *selector) bitcast(t ir.Type, x ir.Value) vreg {
	switch to := codegen.ClassOf(t); to {
	case codegen.ClassOf(s.IR.Type(x)):
		return s.Use(x)
	case codegen.Vector:
		return s.op(t, fmovToD, s.Use(x))
	}
	return s.op(t, fmovFromD, s.Use(x))
}

func (s *selector) branch(c ir.Value) vreg {
	in := codegen.Inst{Role: codegen.Branch}
	if t := s.testOf(c); t.against == 0 && t.constant == 0 && !t.kind.IsFloat() && t.holds <= ne {
		in.Use[0], in.Imm = t.value, int32(cbz|when(t.holds == ne, cbnz)|width(t.kind))
	} else {
		in.Imm = int32(jumpIf | word(s.compare(t)))
	}
	return s.Add(in)
}

// test is a comparison of a value against a register or, if there is none, a constant.
type test struct {
	kind           ir.Kind
	value, against vreg
	constant       int64
	holds          condition
}

var conditions = [...]struct{ forward, reversed condition }{
	ir.OpEq: {eq, eq}, ir.OpNe: {ne, ne}, ir.OpLtS: {lt, gt}, ir.OpLeS: {le, ge}, ir.OpLtU: {lo, hi}, ir.OpLeU: {ls, hs},
	ir.OpFEq: {eq, eq}, ir.OpFNe: {ne, ne}, ir.OpFLt: {mi, gt}, ir.OpFLe: {ls, ge},
}

// testOf describes a Bool. It repeats a comparison from this block, so that the Bool needs no register.
func (s *selector) testOf(c ir.Value) test {
	if x, ok := s.inverse(c); ok {
		t := s.testOf(x)
		t.holds ^= 1
		return t
	}
	op := s.IR.Op(c)
	if !codegen.IsTest(op) || !s.Near(c) {
		return test{kind: ir.I32, value: s.Use(c), holds: ne}
	}
	x, y, _ := s.operands(c)
	if y == ir.None {
		return s.testMask(op, x)
	}
	t := test{kind: s.IR.Type(x).Kind(), holds: conditions[op].forward}
	if s.IR.Op(x) == ir.OpConst {
		x, y, t.holds = y, x, conditions[op].reversed
	}
	t.value = s.Use(x)
	if n, ok := s.IR.ConstInt(y); ok && t.kind != ir.Bool && !t.kind.IsFloat() {
		t.constant = n
	} else {
		t.against = s.Use(y)
	}
	return t
}

// testMask brings a mask down to at most 8 bytes, and compares those as a number.
func (s *selector) testMask(op ir.Op, mask ir.Value) test {
	m, size := s.Use(mask), s.IR.Type(mask).Size()
	if size > 8 {
		m, size = s.op(quad, umaxp|when(op == ir.OpAll, uminp)|full, m, m), 8
	}
	t := test{kind: ir.IntOfSize(size), holds: ne}
	if t.value = s.extract(m, t.kind.Scalar(), 0); op == ir.OpAll {
		t.holds, t.constant = eq, int64(t.kind.Ones())
	}
	return t
}

// compare sets the flags, and returns the condition under which the test holds.
func (s *selector) compare(t test) condition {
	if t.kind.IsFloat() {
		s.Add(inst(plain, fcmp|width(t.kind), t.value, t.against))
		return t.holds
	}
	if t.against == 0 {
		// Adding zero would not set the carry as subtracting it does.
		if w, ok := addConstant(-t.constant); ok {
			s.Add(inst(plain, w|when(t.constant == 0, subtracts)|setsFlags|width(t.kind)|zeroD, t.value))
			return t.holds
		}
		t.against = s.Repeated(t.kind.Scalar(), uint64(t.constant))
	}
	s.Add(inst(plain, add|subtracts|setsFlags|width(t.kind)|zeroD, t.value, t.against))
	return t.holds
}
