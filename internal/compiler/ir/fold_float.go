package ir

import "math"

func (f folder) foldFloat(op Op, t Type, x, y, z Value) Value {
	k := t.Kind()
	exactly := func(v Value, number float64) bool {
		c, ok := f.ConstBits(v)
		return ok && c == k.round(number)
	}
	minusZero := math.Copysign(0, -1)
	negX, negY := f.unary(x, OpFNeg), f.unary(y, OpFNeg)
	// A product or quotient can move a sign from one operand to the other, where it may vanish.
	cancels := negX != None && (negY != None || f.isConst(y)) || negY != None && f.isConst(x)
	switch op {
	case OpFAdd:
		switch {
		case exactly(y, minusZero):
			return x
		case negY != None:
			return f.Binary(OpFSub, x, negY)
		case negX != None:
			return f.Binary(OpFSub, y, negX)
		}
	case OpFSub:
		switch {
		case exactly(y, 0):
			return x
		case exactly(x, minusZero):
			return f.Unary(OpFNeg, y)
		case negY != None:
			return f.Binary(OpFAdd, x, negY)
		}
	case OpFMul, OpFDiv:
		switch c, ok := f.ConstBits(y); {
		case exactly(y, 1):
			return x
		case exactly(y, -1):
			return f.Unary(OpFNeg, x)
		case cancels:
			return f.Binary(op, f.Unary(OpFNeg, x), f.Unary(OpFNeg, y))
		case ok && op == OpFDiv && hasExactReciprocal(k, c):
			return f.Binary(OpFMul, x, f.Float(t, 1/k.float(c)))
		}
	case OpFMA:
		switch {
		case exactly(y, 1):
			return f.Binary(OpFAdd, x, z)
		case exactly(y, -1):
			return f.Binary(OpFSub, z, x)
		case exactly(z, minusZero):
			return f.Binary(OpFMul, x, y)
		case cancels:
			return f.Emit(op, t, 0, 0, f.Unary(OpFNeg, x), f.Unary(OpFNeg, y), z)
		}
	case OpFMin, OpFMax:
		if x == y {
			return x
		}
	case OpFNeg:
		return negX
	case OpFAbs:
		switch {
		case f.Op(x) == OpFAbs:
			return x
		case negX != None:
			return f.Unary(op, negX)
		}
	case OpFloor, OpCeil, OpFTruncate, OpRint:
		switch f.Op(x) {
		case OpFloor, OpCeil, OpFTruncate, OpRint, OpSToF, OpUToF:
			return x
		}
	}
	return None
}

// hasExactReciprocal reports whether c is a power of two whose reciprocal is a normal number.
func hasExactReciprocal(k Kind, c uint64) bool {
	fraction, exponent := math.Frexp(math.Abs(k.float(c)))
	limit := 126
	if k == F64 {
		limit = 1022
	}
	return fraction == 0.5 && max(exponent-1, 1-exponent) <= limit
}
