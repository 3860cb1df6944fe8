package legal

// Shifts, rotations and counts of bits.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

func (l *legaliser) expandShift(op ir.Op, x, count ir.Value) ir.Value {
	t := l.Type(x)
	k, uniform := t.Kind(), l.isUniform(count)
	c, constant := l.ConstInt(count)
	switch {
	case !t.IsVector() || uniform && k != ir.I8 && op != ir.OpShrS:
		return ir.None
	case op == ir.OpShrS && constant && c == int64(k.Bits()-1):
		return l.maskToInts(l.binaryInt(ir.OpLtS, x, 0), k.Size())
	case op == ir.OpShrS && (constant || k >= ir.I32 || uniform && k == ir.I16):
		sign := l.binary(ir.OpShrU, l.Int(t, ^largest(k)), count)
		return l.sub(l.xor(l.binary(ir.OpShrU, x, count), sign), sign)
	case k == ir.I8 && constant && t.Lanes() > 2:
		pairs := l.binaryInt(op, l.view(ir.I16, x), c&7)
		return l.and(l.view(k, pairs), l.binary(op, l.Int(t, -1), count))
	case k <= ir.I16:
		return l.doubled(op, x, count)
	}
	return l.byLane(op, t, x, count)
}

func (l *legaliser) rotate(x, count ir.Value) ir.Value {
	t := l.Type(x)
	k := t.Kind()
	last := int64(k.Bits() - 1)
	if c, ok := l.ConstInt(count); ok && c%8 == 0 && t.IsVector() {
		bytes, by, within := l.view(ir.I8, x), int(c&last/8), k.Size()-1
		return l.view(k, l.shuffleBy(bytes, bytes, t.Size(), func(i int) int { return i&^within | (i-by)&within }))
	}
	lanes := 1
	if l.Op(count) == ir.OpSplat {
		count, lanes = l.Arg(count, 0), t.Lanes()
	}
	left := l.splat(l.binaryInt(ir.OpAnd, count, last), lanes)
	right := l.splat(l.binaryInt(ir.OpAnd, l.neg(count), last), lanes)
	return l.or(l.binary(ir.OpShl, x, left), l.binary(ir.OpShrU, x, right))
}

func (l *legaliser) clz(x ir.Value) ir.Value {
	t := l.Type(x)
	switch k := t.Kind(); {
	case k < ir.I32:
		return l.doubled(ir.OpClz, x, ir.None)
	case k == ir.I64:
		counts := l.view(k, l.unary(ir.OpClz, l.view(ir.I32, x)))
		high, low := l.shr(counts, 32), l.extendWithin(false, 32, counts)
		return l.add(high, l.choose(l.binaryInt(ir.OpEq, high, 32), low, l.Int(t, 0)))
	}
	// The exponent of a float tells the top bit, once a zero below it keeps rounding
	// from carrying that far. The clamps serve negative numbers and zero.
	const exponentOfBit31 = 127 + 31
	float := l.to(ir.OpSToF, ir.F32, l.and(x, l.not(l.shr(x, 8))))
	count := l.sub(l.Int(t, exponentOfBit31), l.shr(l.view(ir.I32, float), 23))
	return l.binaryInt(ir.OpMinS, l.binaryInt(ir.OpMaxS, count, 0), 32)
}

func (l *legaliser) ctz(x ir.Value) ir.Value {
	t := l.Type(x)
	below := l.and(l.binaryInt(ir.OpAdd, x, -1), l.not(x))
	if l.native(ir.OpClz, t, t) || t.Kind() >= ir.I32 && !l.native(ir.OpPopcount, t, t) {
		return l.sub(l.Int(t, int64(t.Kind().Bits())), l.unary(ir.OpClz, below))
	}
	return l.unary(ir.OpPopcount, below)
}

// popcount adds bits in pairs, then fours, then bytes.
func (l *legaliser) popcount(x ir.Value) ir.Value {
	keep := func(v ir.Value, eachByte int64) ir.Value {
		return l.binaryInt(ir.OpAnd, v, eachByte*0x0101010101010101)
	}
	t := l.Type(x)
	k := t.Kind()
	if bytes := ir.I8.Vector(t.Size()); t.IsVector() && k != ir.I8 && l.native(ir.OpPopcount, bytes, bytes) {
		x = l.view(k, l.unary(ir.OpPopcount, l.view(ir.I8, x)))
	} else {
		x = l.sub(x, keep(l.shr(x, 1), 0x55))
		x = l.add(keep(x, 0x33), keep(l.shr(x, 2), 0x33))
		x = keep(l.add(x, l.shr(x, 4)), 0x0f)
	}
	for by := 8; by < k.Bits(); by *= 2 {
		x = l.add(x, l.shl(x, by))
	}
	return l.shr(x, k.Bits()-8)
}
