package legal

// Products and quotients.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

func (l *legaliser) expandProduct(op ir.Op, x, y ir.Value) ir.Value {
	t := l.Type(x)
	switch k := t.Kind(); {
	case op == ir.OpMulLowS || op == ir.OpMulLowU:
		signed := isSigned(op)
		x, y = l.extendWithin(signed, 32, x), l.extendWithin(signed, 32, y)
		return l.binary(ir.OpMul, x, y)
	case !t.IsVector() || op == ir.OpMul && (k == ir.I16 || k == ir.I32):
		return ir.None
	case k < ir.I32 || k == ir.I32 && 2*t.Size() <= l.regBytes:
		return l.doubled(op, x, y)
	case k == ir.I32:
		return l.mulHi32(op, x, y)
	case !l.native(ir.OpMulLowU, t, t):
		return l.byLane(op, t, x, y)
	case op == ir.OpMul:
		cross := l.add(l.mulLow(l.highWord(x), y), l.mulLow(x, l.highWord(y)))
		return l.add(l.mulLow(x, y), l.shl(cross, 32))
	case op == ir.OpMulHiS:
		return l.sub(l.binary(ir.OpMulHiU, x, y), l.add(l.and(l.signs(x), y), l.and(l.signs(y), x)))
	}
	// Long multiplication in base 2^32. No sum overflows.
	xHigh, yHigh := l.highWord(x), l.highWord(y)
	first := l.add(l.mulLow(xHigh, y), l.shr(l.mulLow(x, y), 32))
	second := l.add(l.mulLow(x, yHigh), l.extendWithin(false, 32, first))
	return l.add(l.add(l.mulLow(xHigh, yHigh), l.shr(first, 32)), l.shr(second, 32))
}

func (l *legaliser) mulLow(x, y ir.Value) ir.Value { return l.binary(ir.OpMulLowU, x, y) }

func (l *legaliser) highWord(x ir.Value) ir.Value {
	if l.fits(false, 32, x) {
		return l.Int(l.Type(x), 0)
	}
	return l.shr(x, 32)
}

func (l *legaliser) mulHi32(op ir.Op, x, y ir.Value) ir.Value {
	multiply, n := ir.OpMulLowU, l.Type(x).Lanes()
	if isSigned(op) {
		multiply = ir.OpMulLowS
	}
	x, y = l.view(ir.I64, x), l.view(ir.I64, y)
	even := l.view(ir.I32, l.shr(l.binary(multiply, x, y), 32))
	odd := l.view(ir.I32, l.binary(multiply, l.shr(x, 32), l.shr(y, 32)))
	return l.shuffleBy(even, odd, n, func(i int) int { return i + i%2*n })
}

// expandDivision divides vectors as floats where that is exact. The rounded quotient
// of two integers cannot reach the next whole number if the significand is wider than they are.
func (l *legaliser) expandDivision(op ir.Op, x, y ir.Value) ir.Value {
	t, signed := l.Type(x), isSigned(op)
	k := t.Kind()
	both := func(width int) bool { return l.fits(signed, width, x) && l.fits(signed, width, y) }
	switch {
	case !t.IsVector():
		return ir.None
	case k < ir.I32:
		return l.doubled(op, x, y)
	case k == ir.I64 && !both(32):
		return l.byLane(op, t, x, y)
	}
	small := k == ir.I32 && both(23)
	y = l.choose(l.binaryInt(ir.OpEq, y, 0), l.Int(t, 1), y)
	var quotient ir.Value
	if small {
		quotient = l.to(ir.OpFToS, k, l.binary(ir.OpFDiv, l.to(ir.OpSToF, ir.F32, x), l.to(ir.OpSToF, ir.F32, y)))
	} else {
		quotient = l.divideAsDoubles(signed, x, y)
	}
	if op == ir.OpDivS || op == ir.OpDivU {
		return quotient
	}
	return l.sub(x, l.binary(ir.OpMul, quotient, y))
}

// divideAsDoubles divides 32-bit numbers, held in lanes of I32 or I64.
func (l *legaliser) divideAsDoubles(signed bool, x, y ir.Value) ir.Value {
	toFloat := ir.OpUToF
	if signed {
		toFloat = ir.OpSToF
	}
	doubles := func(v ir.Value) []ir.Value { return l.convert(toFloat, ir.F64, l.single(l.to(ir.OpTrunc, ir.I32, v))) }
	xs, ys := doubles(x), doubles(y)
	quotients := l.row(len(xs))
	for i := range quotients {
		quotients[i] = l.lowBitsOfWhole(l.unary(ir.OpFTruncate, l.binary(ir.OpFDiv, xs[i], ys[i])))
	}
	if l.kind(x) == ir.I64 {
		return l.sub(quotients[0], l.lowBitsOfWhole(l.Float(l.Type(xs[0]), 0)))
	}
	return l.convert(ir.OpTrunc, ir.I32, quotients)[0]
}
