package ir

import (
	"math"
	"math/bits"
)

// Eval computes one lane of a lanewise operation. Operands and result are bit
// patterns, zero-extended; to is the kind of the result and from that of the
// first operand. A true comparison sets every bit of to, and a selection tests
// the top bit of its condition, so both serve for Bools and for integer masks.
//
// What op.go leaves unspecified is fixed here, the same on every host but for
// NaN payloads. The Approx operations are as inexact as they are allowed to be,
// so that code which refines them is really tested.
func Eval(op Op, to, from Kind, a, b, c uint64) uint64 {
	switch {
	case op == OpSelect:
		if from.Signed(a) < 0 {
			return b
		}
		return c
	case onHalves(op, to, from):
		return evalOnHalves(op, to, from, a, b, c)
	case op.Is(Compares):
		if compare(op, from, a, b) {
			return to.Ones()
		}
		return 0
	case op.Is(Converts):
		return convert(op, to, from, a) & to.Ones()
	case to.IsFloat():
		return evalFloat(op, to, a, b, c)
	case op.IsDot():
		return evalDot(op, a, b, c)
	}
	return evalInt(op, to, a, b) & to.Ones()
}

func evalInt(op Op, k Kind, a, b uint64) uint64 {
	width := uint64(k.Bits())
	x, y := k.Signed(a), k.Signed(b)
	switch op {
	case OpAdd:
		return a + b
	case OpSub:
		return a - b
	case OpMul:
		return a * b
	case OpMulHiS:
		if k != I64 {
			return uint64(x * y >> width)
		}
		hi, _ := bits.Mul64(a, b)
		return hi - a&uint64(y>>63) - b&uint64(x>>63)
	case OpMulHiU:
		hi, _ := bits.Mul64(a<<(64-width), b)
		return hi
	case OpMulLowS:
		return uint64(I32.Signed(a) * I32.Signed(b))
	case OpMulLowU:
		return (a & I32.Ones()) * (b & I32.Ones())
	case OpDivS:
		if y == 0 {
			return a
		}
		return uint64(x / y)
	case OpDivU:
		return a / max(b, 1)
	case OpRemS:
		if y == 0 {
			return 0
		}
		return uint64(x % y)
	case OpRemU:
		return a % max(b, 1)
	case OpAnd:
		return a & b
	case OpOr:
		return a | b
	case OpXor:
		return a ^ b
	case OpShl:
		return a << (b & (width - 1))
	case OpShrS:
		return uint64(x >> (b & (width - 1)))
	case OpShrU:
		return a >> (b & (width - 1))
	case OpRotl:
		b &= width - 1
		return a<<b | a>>(width-b)
	case OpMinS:
		return uint64(min(x, y))
	case OpMinU:
		return min(a, b)
	case OpMaxS:
		return uint64(max(x, y))
	case OpMaxU:
		return max(a, b)
	case OpAddSatS:
		sum := k.Signed(a + b)
		return saturate(k, sum, x, (sum^x)&(sum^y) < 0)
	case OpSubSatS:
		difference := k.Signed(a - b)
		return saturate(k, difference, x, (x^y)&(difference^x) < 0)
	case OpAddSatU:
		return a + min(b, k.Ones()-a)
	case OpSubSatU:
		return a - min(a, b)
	case OpAbs:
		return uint64(max(x, -x))
	case OpClz:
		return width - uint64(bits.Len64(a))
	case OpCtz:
		return min(uint64(bits.TrailingZeros64(a)), width)
	case OpPopcount:
		return uint64(bits.OnesCount64(a))
	}
	panic("ir: " + op.String() + " is not a lanewise operation on " + k.String())
}

// saturate is result, or after an overflow the limit that has the sign of first.
func saturate(k Kind, result, first int64, overflow bool) uint64 {
	switch {
	case !overflow:
		return uint64(result)
	case first < 0:
		return k.signBit()
	}
	return k.signBit() - 1
}

func (k Kind) signBit() uint64 { return k.Ones()>>1 + 1 }

// float reads a bit pattern of a floating kind.
func (k Kind) float(pattern uint64) float64 {
	if k == F32 {
		return float64(math.Float32frombits(uint32(pattern)))
	}
	return math.Float64frombits(pattern)
}

// round is the bit pattern of the number of this floating kind nearest to x.
func (k Kind) round(x float64) uint64 {
	if k == F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// evalFloat works in float64 throughout. That has over twice the digits of a
// float32, so rounding twice changes no sum, product, quotient or square root.
func evalFloat(op Op, k Kind, a, b, c uint64) uint64 {
	x, y := k.float(a), k.float(b)
	switch op {
	case OpFAdd:
		return k.round(x + y)
	case OpFSub:
		return k.round(x - y)
	case OpFMul:
		return k.round(x * y)
	case OpFDiv:
		return k.round(x / y)
	case OpFMA:
		if k == F32 {
			return k.round(SumToOdd(x*y, k.float(c)))
		}
		return k.round(math.FMA(x, y, k.float(c)))
	case OpFMin, OpFMax:
		if op == OpFMin && x < y || op == OpFMax && x > y {
			return a
		}
		return b
	case OpFNeg:
		return a ^ k.signBit()
	case OpFAbs:
		return a &^ k.signBit()
	case OpSqrt:
		return k.round(math.Sqrt(x))
	case OpFloor:
		return k.round(math.Floor(x))
	case OpCeil:
		return k.round(math.Ceil(x))
	case OpFTruncate:
		return k.round(math.Trunc(x))
	case OpRint:
		return k.round(math.RoundToEven(x))
	case OpRcpApprox:
		return k.round(keep12Bits(1 / x))
	case OpRsqrtApprox:
		return k.round(keep12Bits(1 / math.Sqrt(x)))
	}
	panic("ir: " + op.String() + " is not a lanewise operation on " + k.String())
}

func keep12Bits(x float64) float64 {
	return math.Float64frombits(math.Float64bits(x) &^ (1<<41 - 1))
}

// SumToOdd is x+y, nudged off any float32 tie that the exact sum is not on, so
// that converting it to float32 rounds once in effect. With x the exact product
// of two float32s, that is their fused multiply-add.
func SumToOdd(x, y float64) float64 {
	sum := x + y
	pattern := math.Float64bits(sum)
	if pattern&(1<<28-1) != 0 {
		return sum
	}
	part := sum - x
	lost := (x - (sum - part)) + (y - part)
	switch {
	case lost == 0 || math.IsNaN(lost):
		return sum
	case (lost > 0) == (sum > 0):
		return math.Float64frombits(pattern + 1)
	}
	return math.Float64frombits(pattern - 1)
}

func compare(op Op, k Kind, a, b uint64) bool {
	switch op {
	case OpEq:
		return a == b
	case OpNe:
		return a != b
	case OpLtS:
		return k.Signed(a) < k.Signed(b)
	case OpLeS:
		return k.Signed(a) <= k.Signed(b)
	case OpLtU:
		return a < b
	case OpLeU:
		return a <= b
	case OpFEq:
		return k.float(a) == k.float(b)
	case OpFNe:
		return k.float(a) != k.float(b)
	case OpFLt:
		return k.float(a) < k.float(b)
	}
	return k.float(a) <= k.float(b)
}

func convert(op Op, to, from Kind, a uint64) uint64 {
	switch op {
	case OpSExt:
		return uint64(from.Signed(a))
	case OpTruncSatS:
		most := int64(to.Ones() >> 1)
		return uint64(min(max(from.Signed(a), ^most), most))
	case OpTruncSatU:
		return min(uint64(max(from.Signed(a), 0)), to.Ones())
	case OpFExt, OpFTrunc:
		return to.round(from.float(a))
	case OpSToF:
		if x := from.Signed(a); x < 0 {
			return unsignedToFloat(to, uint64(-x)) | to.signBit()
		}
		return unsignedToFloat(to, a)
	case OpUToF:
		return unsignedToFloat(to, a)
	case OpFToS:
		return floatToSigned(to, from.float(a))
	case OpFToU:
		x := from.float(a)
		if x >= 1<<63 && x < 1<<64 {
			return uint64(x)
		}
		return floatToSigned(I64, x)
	case OpHalfToF:
		return halfToFloat(a)
	case OpFToHalf:
		return floatToHalf(a)
	}
	return a
}

func unsignedToFloat(to Kind, a uint64) uint64 {
	// The bits that float64 would round away collapse into one, to round only once.
	if to == F32 && a >= 1<<53 && a&0x7ff != 0 {
		a = a&^0x7ff | 0x800
	}
	return to.round(float64(a))
}

func floatToSigned(to Kind, x float64) uint64 {
	if math.Abs(x) < float64(to.signBit()) {
		return uint64(int64(x))
	}
	return to.signBit()
}
