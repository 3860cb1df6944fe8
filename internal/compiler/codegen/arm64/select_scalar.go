package arm64

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func (s *selector) scalar(v ir.Value) vreg {
	op, t := s.IR.Op(v), s.IR.Type(v)
	x, y, z := s.operands(v)
	k, from := t.Kind(), s.IR.Type(x).Kind()
	size := width(k)
	switch op {
	case ir.OpAdd, ir.OpSub:
		return s.sum(op, t, x, y)
	case ir.OpIndex:
		return s.index(x, y, s.IR.Inst(v).Aux)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return s.logic(op, t, x, y)
	case ir.OpShl, ir.OpShrS, ir.OpShrU, ir.OpRotl:
		if n, ok := s.IR.ConstInt(y); ok {
			return s.shiftBy(op, t, s.Use(x), int(n)&(k.Bits()-1))
		}
		if op == ir.OpRotl {
			return s.op(t, rorv|size, s.Use(x), s.op(t, add|subtracts|size|zeroN, 0, s.Use(y)))
		}
	case ir.OpMulHiS, ir.OpMulHiU:
		if k == ir.I64 {
			return s.directly(v, smulh|when(op == ir.OpMulHiU, umulh))
		}
		return s.shiftBy(ir.OpShrU, general, s.directly(v, smaddl|when(op == ir.OpMulHiU, umaddl)|zeroA), 32)
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		return s.divide(op, t, x, y)
	case ir.OpCtz:
		return s.op(t, clz|size, s.directly(v, rbit|size))
	case ir.OpPopcount:
		bytes := s.op(quad, cnt, s.op(quad, fmovToS|when(k == ir.I64, fmovToD), s.Use(x)))
		return s.op(t, fmovFromD, s.op(quad, addv, bytes))
	case ir.OpFMA:
		return s.fused(t, x, y, z)
	case ir.OpSExt, ir.OpZExt:
		return s.extend(op, t, x)
	case ir.OpTrunc:
		return s.Use(x)
	case ir.OpFExt:
		return s.directly(v, fcvtWiden)
	case ir.OpFTrunc:
		return s.directly(v, fcvtNarrow)
	case ir.OpSelect:
		w := csel
		if k.IsFloat() {
			w = fcsel
		}
		return s.op(t, w|size|word(s.compare(s.testOf(x)))<<12, s.Use(y), s.Use(z))
	}
	if codegen.IsTest(op) {
		return s.op(t, csinc|zeroN|zeroM|word(s.compare(s.testOf(v))^1)<<12)
	}
	return s.directly(v, direct[op].scalar|size|width(from))
}

var shiftFields = [...]struct {
	op    ir.Op
	field word
}{{ir.OpShl, 0}, {ir.OpShrU, 1 << 22}, {ir.OpShrS, 2 << 22}}

// shifted returns the operand and the fields with which an instruction shifts it to get v.
func (s *selector) shifted(v ir.Value) (ir.Value, word) {
	for _, shift := range shiftFields {
		if n, ok := s.constantShift(v, shift.op); ok {
			return s.IR.Arg(v, 0), shift.field | word(n)<<10
		}
	}
	return v, 0
}

func (s *selector) plus(t ir.Type, x vreg, n int64) vreg {
	if w, ok := addConstant(n); ok {
		return s.op(t, w|width(t.Kind()), x)
	}
	return s.op(t, add|width(t.Kind()), x, s.Repeated(t, uint64(n)))
}

func (s *selector) sum(op ir.Op, t ir.Type, x, y ir.Value) vreg {
	size := width(t.Kind())
	if n, ok := s.IR.ConstInt(y); ok {
		if op == ir.OpSub {
			n = -n
		}
		return s.plus(t, s.Use(x), n)
	}
	if _, shift := s.shifted(x); op == ir.OpAdd && (shift != 0 || s.Sole(x, ir.OpMul)) {
		x, y = y, x
	}
	if s.Sole(y, ir.OpMul) {
		return s.op(t, madd|when(op == ir.OpSub, msub)|size, s.arg(y, 0), s.arg(y, 1), s.Use(x))
	}
	y, shift := s.shifted(y)
	if s.isInt(x, 0) {
		return s.op(t, direct[op].scalar|size|shift|zeroN, 0, s.Use(y))
	}
	return s.op(t, direct[op].scalar|size|shift, s.Use(x), s.Use(y))
}

func (s *selector) logic(op ir.Op, t ir.Type, x, y ir.Value) vreg {
	k := t.Kind()
	w := direct[op].scalar | width(k)
	if pattern, ok := s.IR.ConstBits(y); ok {
		if fields, ok := logicalConstant(pattern, k); ok {
			return s.op(t, w^logicalToImm|fields, s.Use(x))
		}
	}
	if k != ir.Bool {
		if _, ok := s.inverse(x); ok {
			x, y = y, x
		}
		if inner, ok := s.inverse(y); ok {
			y, w = inner, w|inverts
		}
	}
	y, shift := s.shifted(y)
	return s.op(t, w|shift, s.Use(x), s.Use(y))
}

func (s *selector) shiftBy(op ir.Op, t ir.Type, x vreg, n int) vreg {
	k := t.Kind()
	top := k.Bits() - 1
	switch op {
	case ir.OpShl:
		return s.op(t, bitfield(ubfm, k, -n&top, top-n), x)
	case ir.OpRotl:
		return s.op(t, bitfield(extr, k, 0, -n&top), x, x)
	}
	return s.op(t, bitfield(sbfm|when(op == ir.OpShrU, ubfm), k, n, top), x)
}

// divide replaces a zero divisor by 1. The processor would give 0, and never traps.
func (s *selector) divide(op ir.Op, t ir.Type, x, y ir.Value) vreg {
	size, divisor := width(t.Kind()), s.Use(y)
	if n, ok := s.IR.ConstBits(y); !ok || n == 0 {
		nonzero := s.compare(test{kind: t.Kind(), value: divisor, holds: ne})
		divisor = s.op(t, csinc|size|zeroM|word(nonzero)<<12, divisor)
	}
	quotient := s.op(t, udiv|when(op == ir.OpDivS || op == ir.OpRemS, sdiv)|size, s.Use(x), divisor)
	if op == ir.OpDivS || op == ir.OpDivU {
		return quotient
	}
	return s.op(t, msub|size, quotient, divisor, s.Use(x))
}

// product strips negations from two factors, and reports whether that negates their product.
func (s *selector) product(x, y ir.Value) (ir.Value, ir.Value, bool) {
	x, first := s.negated(x)
	y, second := s.negated(y)
	return x, y, first != second
}

func (s *selector) fused(t ir.Type, x, y, z ir.Value) vreg {
	x, y, minus := s.product(x, y)
	w := fmadd | when(minus, fmsub)
	if addend, ok := s.negated(z); ok && !minus {
		w, z = fnmsub, addend
	}
	return s.op(t, w|width(t.Kind()), s.Use(x), s.Use(y), s.Use(z))
}

func (s *selector) extend(op ir.Op, t ir.Type, x ir.Value) vreg {
	from, signed := s.IR.Type(x), op == ir.OpSExt
	switch {
	case s.Foldable(x) && signed:
		return s.load(t, codegen.General, x, loadsSigned)
	case s.Sole(x, ir.OpExtract) && signed:
		return s.op(t, smov|full|laneField(from.Size(), s.laneNumber(s.IR.Arg(x, 1))), s.arg(x, 0))
	case !signed && (from == ir.TBool || s.IR.Op(x) == ir.OpLoad || s.IR.Op(x) == ir.OpExtract):
		return s.Use(x)
	}
	return s.op(t, bitfield(sbfm|when(!signed, ubfm), ir.I64, 0, from.Kind().Bits()-1), s.Use(x))
}
