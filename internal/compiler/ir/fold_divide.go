package ir

import "math/bits"

// Division by a constant d is multiplication by m, which is 2^p/d rounded up,
// and a shift right by p. Rounding adds an error of (m*d - 2^p)/d to m, and the
// quotient is right as long as the dividend times that stays below 2^p/d.

func (f folder) foldDivision(op Op, t Type, x, y Value) Value {
	k, remainder, signed := t.Kind(), op == OpRemS || op == OpRemU, op == OpDivS || op == OpRemS
	d, ok := f.ConstBits(y)
	switch {
	case f.is(x, 0):
		return x
	case op == OpDivU && f.isBit(y):
		return f.Binary(OpShrU, x, f.arg(y, 1))
	case op == OpRemU && f.isBit(y):
		return f.Binary(OpAnd, x, f.BinaryInt(OpAdd, y, -1))
	case !ok:
		return None
	case signed && d < k.signBit() && f.isNonNegative(x):
		return f.Binary(op+OpDivU-OpDivS, x, y)
	case !signed && f.possibleBits(x) < d && remainder:
		return x
	case !signed && f.possibleBits(x) < d, op == OpRemS && d == k.Ones():
		return f.Const(t, 0)
	case op == OpDivS && d == k.Ones():
		return f.negate(x)
	case op == OpRemU && isPowerOfTwo(d):
		return f.withBits(OpAnd, x, d-1)
	case op == OpDivU && isPowerOfTwo(d):
		return f.BinaryInt(OpShrU, x, int64(bits.TrailingZeros64(d)))
	case !f.Expand:
		return None
	case k == I8 || t == TI16:
		// No processor has a high multiplication of bytes, nor of scalar shorts.
		ext, wide := OpZExt, I32
		if signed {
			ext = OpSExt
		}
		if t.IsVector() {
			wide = I16
		}
		return f.Convert(OpTrunc, k, f.Binary(op, f.Convert(ext, wide, x), f.Convert(ext, wide, y)))
	}
	var quotient Value
	if signed {
		quotient = f.divideSigned(k, x, k.Signed(d))
	} else {
		quotient = f.divideUnsigned(k, x, d)
	}
	if remainder {
		return f.Binary(OpSub, x, f.Binary(OpMul, quotient, y))
	}
	return quotient
}

// reciprocal finds the least p, from first on, whose multiplier fits k and serves
// dividends up to limit. If there is none it returns the low bits of the multiplier
// that has one bit more, which always serves. d is not a power of two.
func reciprocal(k Kind, d, limit uint64, first int) (m uint64, p int, fits bool) {
	var quotient, rest uint64 = 0, 1 // of 2^p by d
	for p = 1; ; p++ {
		if quotient *= 2; rest >= d-rest {
			quotient, rest = quotient+1, rest-(d-rest)
		} else {
			rest *= 2
		}
		if p == k.Bits()+bits.Len64(d) {
			return (quotient + 1) & k.Ones(), p, false
		}
		high, low := bits.Mul64(d-rest, limit)
		if p >= first && (p < 64 && high == 0 && low>>p == 0 || p >= 64 && high>>(p-64) == 0) {
			return quotient + 1, p, true
		}
	}
}

func (f folder) divideUnsigned(k Kind, x Value, d uint64) Value {
	limit, width := f.possibleBits(x), k.Bits()
	m, p, fits := reciprocal(k, d, limit, 1)
	// Where rounding up is too coarse for p-1, rounding down serves the dividend plus 1.
	down := k.signBit() | (m-1)>>1
	switch {
	case !fits && f.Type(x) == TI32:
		next := f.BinaryInt(OpAdd, f.Convert(OpZExt, I64, x), 1)
		return f.Convert(OpTrunc, k, f.BinaryInt(OpShrU, f.withBits(OpMul, next, down), int64(p-1)))
	case !fits && k != I64:
		// Such a d does not divide the largest dividend, which has the quotient of the one before.
		next := f.BinaryInt(OpAdd, f.withBits(OpMinU, x, k.Ones()-1), 1)
		return f.BinaryInt(OpShrU, f.withBits(OpMulHiU, next, down), int64(p-width-1))
	case !fits:
		high := f.withBits(OpMulHiU, x, m)
		mean := f.Binary(OpAdd, f.BinaryInt(OpShrU, f.Binary(OpSub, x, high), 1), high)
		return f.BinaryInt(OpShrU, mean, int64(p-width-1))
	case p >= width:
		return f.BinaryInt(OpShrU, f.withBits(OpMulHiU, x, m), int64(p-width))
	case k != I16 && productFits(k, m, limit):
		return f.BinaryInt(OpShrU, f.withBits(OpMul, x, m), int64(p))
	}
	return f.withBits(OpMulHiU, x, m<<(width-p))
}

func (f folder) divideSigned(k Kind, x Value, d int64) Value {
	magnitude, width := uint64(max(d, -d)), k.Bits()
	sign := f.BinaryInt(OpShrS, x, int64(width-1))
	var quotient Value
	if isPowerOfTwo(magnitude) {
		n := bits.TrailingZeros64(magnitude)
		quotient = f.BinaryInt(OpShrS, f.Binary(OpAdd, x, f.BinaryInt(OpShrU, sign, int64(width-n))), int64(n))
	} else {
		m, p, _ := reciprocal(k, magnitude, k.signBit(), width)
		high := f.withBits(OpMulHiS, x, m)
		if m >= k.signBit() {
			high = f.Binary(OpAdd, high, x)
		}
		quotient = f.Binary(OpSub, f.BinaryInt(OpShrS, high, int64(p-width)), sign)
	}
	if d < 0 {
		return f.negate(quotient)
	}
	return quotient
}

// isBit reports whether v is 1 << n for an n that is sure to be below the width.
func (f folder) isBit(v Value) bool {
	one, n := f.binary(v, OpShl)
	return one != None && f.is(one, 1) && f.possibleBits(n) < uint64(f.Type(v).Kind().Bits())
}
