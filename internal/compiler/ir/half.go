package ir

import "math"

// A half is an I16 that holds a binary16. Eval and Builder.Emit take one wherever
// they take a float: in arithmetic, comparisons and conversions, FExt and FTrunc
// included. Emit writes that in F32 between HalfToF and FToHalf, so no other code
// meets it. An F32 has over twice the digits, so that rounding twice changes no
// sum, product, quotient or square root.

// onHalves reports whether an operation on floats has halves for its operands or result.
func onHalves(op Op, to, from Kind) bool {
	return (to == I16 || from == I16) && (op >= OpFAdd && op <= OpRsqrtApprox || op >= OpFEq && op <= OpFLe || op >= OpFExt && op <= OpFToU)
}

// belowFloat are the bits of a double's fraction that a float lacks.
const belowFloat = 1<<29 - 1

func evalOnHalves(op Op, to, from Kind, a, b, c uint64) uint64 {
	wide := func(h uint64) uint64 { return F64.round(F32.float(halfToFloat(h))) }
	switch {
	case op == OpFNeg:
		return a ^ I16.signBit()
	case op == OpFAbs:
		return a &^ I16.signBit()
	case op == OpFMA:
		return doubleToHalf(F64.round(SumToOdd(F64.float(wide(a))*F64.float(wide(b)), F64.float(wide(c)))))
	case from == I16 && to == I16 && !op.Is(Compares):
		return doubleToHalf(evalFloat(op, F64, wide(a), wide(b), 0))
	case from == I16:
		return Eval(op, to, F64, wide(a), wide(b), 0)
	}
	return doubleToHalf(convert(op, F64, from, a))
}

// doubleToHalf collapses the bits that a float would round away into one, to round only once.
func doubleToHalf(d uint64) uint64 {
	return floatToHalf(F32.round(F64.float((d | (d&belowFloat + belowFloat)) &^ belowFloat)))
}

func halfToFloat(h uint64) uint64 {
	sign, exponent, fraction := h>>15<<31, h>>10&31, h&0x3ff
	switch {
	case exponent == 0:
		return sign | F32.round(float64(fraction)*0x1p-24)
	case exponent < 31:
		return sign | (exponent+112)<<23 | fraction<<13
	case fraction == 0:
		return sign | 0x7f800000
	}
	return sign | 0x7fc00000 | fraction<<13
}

func floatToHalf(f uint64) uint64 {
	sign, magnitude := f>>31<<15, f&0x7fffffff
	switch x := F32.float(magnitude); {
	case math.IsNaN(x):
		return sign | 0x7e00 | magnitude>>13&0x3ff
	case x >= 0x1p16:
		return sign | 0x7c00
	case x < 0x1p-14:
		return sign | uint64(math.RoundToEven(x*0x1p24))
	}
	return sign | (magnitude-112<<23+0xfff+magnitude>>13&1)>>13
}

func (f folder) expandOnHalves(op Op, t Type, args []Value) Value {
	x, single := args[0], t.WithKind(F32)
	switch from := f.Type(x).Kind(); {
	case op == OpFNeg:
		return f.withBits(OpXor, x, I16.signBit())
	case op == OpFAbs:
		return f.withBits(OpAnd, x, I16.signBit()-1)
	case from == F64:
		d := f.Bitcast(t.WithKind(I64), x)
		sticky := f.Binary(OpOr, d, f.withBits(OpAdd, f.withBits(OpAnd, d, belowFloat), belowFloat))
		x = f.Bitcast(f.Type(x), f.BinaryInt(OpAnd, sticky, ^belowFloat))
		fallthrough
	case from != I16:
		// An integer that a float would round is beyond every half.
		return f.Convert(OpFToHalf, I16, f.Convert(op, F32, x))
	}
	var wide [3]Value
	for i, a := range args {
		wide[i] = f.Convert(OpHalfToF, F32, a)
	}
	switch {
	case op.Is(Converts):
		return f.Convert(op, t.Kind(), wide[0])
	case op.Is(Compares):
		return f.Binary(op, wide[0], wide[1])
	case op == OpFMA:
		return f.Convert(OpFToHalf, I16, f.sumToOdd(f.Binary(OpFMul, wide[0], wide[1]), wide[2]))
	}
	return f.Convert(OpFToHalf, I16, f.Emit(op, single, 0, 0, wide[:len(args)]...))
}

// sumToOdd adds two F32s. If the sum is inexact, it gives the neighbour whose last bit is set.
func (f folder) sumToOdd(x, y Value) Value {
	t := f.Type(x)
	sum := f.Binary(OpFAdd, x, y)
	part := f.Binary(OpFSub, sum, x)
	lost := f.Binary(OpFAdd, f.Binary(OpFSub, x, f.Binary(OpFSub, sum, part)), f.Binary(OpFSub, y, part))
	bits := f.Bitcast(t.WithKind(I32), sum)
	overshot := f.BinaryInt(OpShrS, f.Binary(OpXor, bits, f.Bitcast(t.WithKind(I32), lost)), 31)
	odd := f.Bitcast(t, f.BinaryInt(OpOr, f.Binary(OpAdd, bits, overshot), 1))
	return f.Select(f.Binary(OpFLt, f.Const(t, 0), f.Unary(OpFAbs, lost)), odd, sum)
}

// isHalf reports whether the F32 v is sure to be a number that a half holds.
func (f folder) isHalf(v Value, depth int) bool {
	operand := func(i int) bool { return depth > 0 && f.isHalf(f.arg(v, i), depth-1) }
	switch f.Op(v) {
	case OpHalfToF:
		return true
	case OpConst:
		c, _ := f.ConstBits(v)
		return halfToFloat(floatToHalf(c)) == c
	case OpFMin, OpFMax:
		return operand(0) && operand(1)
	case OpSelect:
		return operand(1) && operand(2)
	case OpFloor, OpCeil, OpFTruncate, OpRint:
		return operand(0)
	}
	return false
}
