package arm64

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func (s *selector) vector(v ir.Value) vreg {
	op, t := s.IR.Op(v), s.IR.Type(v)
	x, y, z := s.operands(v)
	k, shape := t.Kind(), arrangement(t)
	switch op {
	case ir.OpAdd, ir.OpSub:
		if op == ir.OpAdd && s.Sole(x, ir.OpMul) {
			x, y = y, x
		}
		if s.Sole(y, ir.OpMul) && k != ir.I64 {
			return s.update(t, mla|when(op == ir.OpSub, mls)|shape, s.Use(x), s.arg(y, 0), s.arg(y, 1))
		}
		if op == ir.OpSub && s.isInt(x, 0) {
			return s.op(t, vneg|shape, s.Use(y))
		}
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return s.vectorLogic(v)
	case ir.OpMul:
		if k == ir.I64 {
			return s.multiply64(x, y)
		}
	case ir.OpMulHiS, ir.OpMulHiU:
		return s.multiplyHigh(t, op == ir.OpMulHiU, s.Use(x), s.Use(y))
	case ir.OpMulLowS, ir.OpMulLowU:
		return s.op(t, smull|when(op == ir.OpMulLowU, unsigned)|lanesOf(4), s.lowWords(x), s.lowWords(y))
	case ir.OpShl, ir.OpShrS, ir.OpShrU:
		return s.vectorShift(op, t, x, y)
	case ir.OpDotSS, ir.OpDotUU, ir.OpDotUS, ir.OpDotShorts:
		return s.dotProduct(op, t, x, y, z)
	case ir.OpPopcount:
		counts := s.directly(v, cnt|extent(t))
		for size := 1; size < k.Size(); size *= 2 {
			counts = s.op(t, uaddlp|extent(t)|lanesOf(size), counts)
		}
		return counts
	case ir.OpFMul:
		a, b, byLane := s.factors(x, y)
		if byLane {
			return s.op(t, fmulLane|shape, a, b)
		}
	case ir.OpFMA:
		x, y, minus := s.product(x, y)
		a, b, byLane := s.factors(x, y)
		if byLane {
			return s.update(t, fmlaLane|when(minus, fmlsLane)|shape, s.Use(z), a, b)
		}
		return s.update(t, fmla|when(minus, fmls)|shape, s.Use(z), a, b)
	case ir.OpRcpApprox, ir.OpRsqrtApprox:
		return s.approximate(op, t, s.Use(x))
	case ir.OpSExt, ir.OpZExt:
		return s.widen(t, sshll|when(op == ir.OpZExt, unsigned)|word(k.Bits()/2)<<16, x)
	case ir.OpFExt, ir.OpHalfToF:
		return s.widen(t, fcvtl|width(k), x)
	case ir.OpFTrunc, ir.OpFToHalf:
		return s.directly(v, fcvtn|width(s.IR.Type(x).Kind()))
	case ir.OpSelect:
		in := inst(selects, extent(t), s.Use(x), s.Use(y), s.Use(z))
		in.Tie = 1<<codegen.SrcA | 1<<codegen.SrcB | 1<<codegen.SrcC
		return s.define(t, in)
	case ir.OpSToF, ir.OpUToF, ir.OpFToS, ir.OpFToU:
		return s.directly(v, direct[op].vector|extent(t)|when(k.Size() == 8, isDouble))
	case ir.OpSplat, ir.OpVector, ir.OpInsert, ir.OpShuffle, ir.OpLookUp:
		return s.rearrange(v)
	}
	if op.Is(ir.Compares) {
		return s.op(t, direct[op].vector|arrangement(s.IR.Type(x)), s.Use(y), s.Use(x))
	}
	return s.directly(v, direct[op].vector|shape)
}

func (s *selector) vectorLogic(v ir.Value) vreg {
	op, t := s.IR.Op(v), s.IR.Type(v)
	x, y, _ := s.operands(v)
	if op == ir.OpXor && s.isInt(y, -1) {
		return s.op(t, vnot|extent(t), s.Use(x))
	}
	for range 2 {
		if inner, ok := s.inverse(y); ok && op != ir.OpXor {
			return s.op(t, vbic|when(op == ir.OpOr, vorn)|extent(t), s.Use(x), s.Use(inner))
		}
		// The two shifts of a rotation have no bit in common.
		left, isLeft := s.constantShift(x, ir.OpShl)
		right, isRight := s.constantShift(y, ir.OpShrU)
		if bits := t.Kind().Bits(); isLeft && isRight && left+right == bits && op != ir.OpAnd {
			return s.update(t, sri|extent(t)|word(2*bits-right)<<16, s.Use(x), s.arg(y, 0))
		}
		x, y = y, x
	}
	return s.directly(v, direct[op].vector|extent(t))
}

// vectorShift shifts right by a register as a shift left by its negation.
func (s *selector) vectorShift(op ir.Op, t ir.Type, x, count ir.Value) vreg {
	bits := t.Kind().Bits()
	c, constant := s.IR.ConstInt(count)
	switch n := int(c) & (bits - 1); {
	case constant && n == 0:
		return s.Use(x)
	case constant && op == ir.OpShl:
		return s.op(t, shl|extent(t)|word(bits+n)<<16, s.Use(x))
	case constant:
		return s.op(t, sshr|when(op == ir.OpShrU, unsigned)|extent(t)|word(2*bits-n)<<16, s.Use(x))
	}
	by := s.Use(count)
	if op != ir.OpShl {
		by = s.op(t, vneg|arrangement(t), by)
	}
	return s.op(t, direct[op].vector|arrangement(t), s.Use(x), by)
}

// lowWords packs the low halves of two I64 lanes.
func (s *selector) lowWords(v ir.Value) vreg {
	words := ir.I32.Vector(2)
	if pattern, ok := s.IR.ConstBits(v); ok {
		return s.Repeated(words, pattern)
	}
	if op := s.IR.Op(v); (op == ir.OpSExt || op == ir.OpZExt) && s.IR.Type(s.IR.Arg(v, 0)) == words {
		return s.arg(v, 0)
	}
	return s.op(words, xtn|lanesOf(4), s.Use(v))
}

// multiply64 gets both cross products from one multiplication of words.
func (s *selector) multiply64(x, y ir.Value) vreg {
	words := full | lanesOf(4)
	cross := s.op(quad, uaddlp|words, s.op(quad, vmul|words, s.Use(x), s.op(quad, rev64|words, s.Use(y))))
	return s.update(quad, umlal|lanesOf(4), s.op(quad, shl|full|(64+32)<<16, cross), s.lowWords(x), s.lowWords(y))
}

func (s *selector) multiplyHigh(t ir.Type, isUnsigned bool, x, y vreg) vreg {
	size := t.Kind().Size()
	if size == 8 {
		lane := func(i int) vreg {
			return s.op(general, smulh|when(isUnsigned, umulh), s.extract(x, general, i), s.extract(y, general, i))
		}
		return s.update(t, ins|laneField(8, 1), s.op(t, fmovToD, lane(0)), lane(1))
	}
	long := smull | when(isUnsigned, unsigned) | lanesOf(size)
	low := s.op(quad, long, x, y)
	high := low
	if t.Size() > 8 {
		high = s.op(quad, long|full, x, y)
	}
	return s.op(t, uzp1|second|full|lanesOf(size), low, high)
}

// factors reports whether the second register it returns is a scalar to multiply each lane by.
func (s *selector) factors(x, y ir.Value) (a, b vreg, byLane bool) {
	if s.IR.Op(x) == ir.OpSplat {
		x, y = y, x
	}
	if s.IR.Op(y) == ir.OpSplat {
		return s.Use(x), s.arg(y, 0), true
	}
	return s.Use(x), s.Use(y), false
}

// approximate takes one Newton step, since the estimates have only 8 bits.
func (s *selector) approximate(op ir.Op, t ir.Type, x vreg) vreg {
	multiply := direct[ir.OpFMul].vector | extent(t)
	if op == ir.OpRcpApprox {
		estimate := s.op(t, frecpe|extent(t), x)
		return s.op(t, multiply, estimate, s.op(t, frecps|extent(t), estimate, x))
	}
	estimate := s.op(t, frsqrte|extent(t), x)
	return s.op(t, multiply, estimate, s.op(t, frsqrts|extent(t), s.op(t, multiply, estimate, estimate), x))
}

// widen converts the low half of a register, or the high half if x was taken from there.
func (s *selector) widen(t ir.Type, w word, x ir.Value) vreg {
	if s.IR.Op(x) == ir.OpShuffle && s.Near(x) {
		if p := s.bytesOf(x); p.isUpperHalf() {
			return s.op(t, w|full, s.arg(x, 0))
		}
	}
	return s.op(t, w, s.Use(x))
}

// maskBits gives each lane the weight of its bit, and sums them.
func (s *selector) maskBits(mask ir.Value) vreg {
	t := s.IR.Type(mask)
	size := t.Kind().Size()
	var buffer [16]uint64
	weights := buffer[:16/size]
	for i := range t.Lanes() {
		weights[i] = 1 << (i % 8)
	}
	sum := s.op(quad, direct[ir.OpAnd].vector|full, s.Use(mask), s.Lanes(t.Kind().Vector(len(weights)), weights))
	switch {
	case t.Lanes() == 16:
		for range 3 {
			sum = s.op(quad, addp|full, sum, sum)
		}
		size = 2
	case size == 8:
		sum = s.op(quad, addp|full|lanesOf(size), sum, sum)
	default:
		sum = s.op(quad, addv|full|lanesOf(size), sum)
	}
	return s.extract(sum, ir.IntOfSize(size).Scalar(), 0)
}
