package legal

// Conversions. Each rounds at most once.

import (
	"math"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func (l *legaliser) expandConversion(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	switch op {
	case ir.OpSExt, ir.OpZExt, ir.OpTrunc:
		return l.expandResize(op, t, x)
	case ir.OpSToF, ir.OpUToF:
		if l.kind(x) == ir.I32 {
			return l.int32ToFloat(op, t, x)
		}
		return l.int64ToFloat(op, t, x)
	case ir.OpFToS, ir.OpFToU:
		if t.Kind() == ir.I32 {
			return l.floatToInt32(op, t, x)
		}
		return l.floatToInt64(op, t, x)
	case ir.OpHalfToF, ir.OpFToHalf:
		if !t.IsVector() {
			return l.slice(l.to(op, t.Kind(), l.splat(x, 4)), 0, 1)
		}
	}
	return ir.None
}

func (l *legaliser) expandResize(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	from, to, n := l.kind(x), t.Kind(), t.Lanes()
	switch {
	case n == 1:
		return ir.None
	case from == ir.Bool && op == ir.OpSExt:
		return l.choose(x, l.Int(t, -1), l.Int(t, 0))
	case from == ir.Bool:
		return l.choose(x, l.Int(t, 1), l.Int(t, 0))
	case op == ir.OpTrunc:
		narrow := l.view(to, x)
		return l.shuffleBy(narrow, narrow, n, func(i int) int { return i * from.Size() / to.Size() })
	case to > from+1:
		return l.to(op, to, l.to(op, from+1, x))
	}
	high := l.Int(l.Type(x), 0)
	if op == ir.OpSExt {
		high = l.signs(x)
	}
	return l.view(to, l.shuffleBy(x, high, 2*n, func(i int) int { return i/2 + i%2*n }))
}

func (l *legaliser) int32ToFloat(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	k, longs := t.Kind(), t.WithKind(ir.I64)
	switch {
	case op == ir.OpUToF && l.fits(false, 31, x):
		return l.to(ir.OpSToF, k, x)
	case op == ir.OpUToF && !t.IsVector(), k == ir.F64 && t.IsVector() && l.native(ir.OpSToF, t, longs):
		return l.to(ir.OpSToF, k, l.to(extension(op), ir.I64, x))
	case op == ir.OpSToF:
		return l.byLane(op, t, x, ir.None)
	case k == ir.F64:
		return l.binaryFloat(ir.OpFAdd, l.to(ir.OpSToF, k, l.flipSign(x)), 0x1p31)
	}
	high, low := l.to(ir.OpSToF, k, l.shr(x, 16)), l.to(ir.OpSToF, k, l.extendWithin(false, 16, x))
	return l.op(ir.OpFMA, t, high, l.Float(t, 0x1p16), low)
}

func (l *legaliser) int64ToFloat(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	k, signed := t.Kind(), isSigned(op)
	switch {
	case signed && !t.IsVector():
		return ir.None
	case !signed && l.fits(false, 63, x):
		return l.to(ir.OpSToF, k, x)
	case signed && l.fits(true, 32, x) && l.native(op, t, t.WithKind(ir.I32)):
		return l.to(op, k, l.to(ir.OpTrunc, ir.I32, x))
	case k == ir.F32:
		return l.to(ir.OpFTrunc, k, l.to(op, ir.F64, l.exactAsDouble(signed, x)))
	}
	// Each half becomes the significand of a double. Taking away the powers of two
	// that this adds is exact, so only the last sum rounds.
	bias := 0x1p84 + 0x1p52
	if signed {
		x, bias = l.flipSign(x), bias+0x1p63
	}
	embed := func(half ir.Value, power float64) ir.Value {
		return l.view(k, l.binaryInt(ir.OpOr, half, int64(math.Float64bits(power))))
	}
	high := l.binaryFloat(ir.OpFSub, embed(l.shr(x, 32), 0x1p84), bias)
	return l.binary(ir.OpFAdd, high, embed(l.extendWithin(false, 32, x), 0x1p52))
}

// exactAsDouble rounds a large I64 to odd at bit 11, which leaves the nearest F32 the same.
func (l *legaliser) exactAsDouble(signed bool, x ir.Value) ir.Value {
	const low = 1<<11 - 1
	if l.fits(signed, 53, x) {
		return x
	}
	sticky := l.binaryInt(ir.OpAdd, l.binaryInt(ir.OpAnd, x, low), low)
	rounded := l.binaryInt(ir.OpAnd, l.or(x, sticky), ^low)
	magnitude := x
	if signed {
		magnitude = l.binaryInt(ir.OpAdd, x, 1<<52)
	}
	return l.choose(l.binaryInt(ir.OpEq, l.shr(magnitude, 53), 0), x, rounded)
}

func (l *legaliser) floatToInt32(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	switch {
	case op == ir.OpFToU && !t.IsVector(), from.Kind() == ir.F64 && t.IsVector() && l.native(ir.OpFToS, t.WithKind(ir.I64), from):
		return l.to(ir.OpTrunc, ir.I32, l.to(ir.OpFToS, ir.I64, x))
	case op == ir.OpFToS:
		return l.byLane(op, t, x, ir.None)
	case from.Kind() == ir.F64:
		return l.flipSign(l.to(ir.OpFToS, ir.I32, l.binaryFloat(ir.OpFSub, l.unary(ir.OpFTruncate, x), 0x1p31)))
	}
	large := l.flipSign(l.to(ir.OpFToS, ir.I32, l.binaryFloat(ir.OpFSub, x, 0x1p31)))
	return l.choose(l.binaryFloat(ir.OpFLt, x, 0x1p31), l.to(ir.OpFToS, ir.I32, x), large)
}

func (l *legaliser) floatToInt64(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	switch {
	case op == ir.OpFToS && !t.IsVector():
		return ir.None
	case l.kind(x) == ir.F32:
		return l.to(op, ir.I64, l.to(ir.OpFExt, ir.F64, x))
	}
	doubles := l.Type(x)
	whole := l.unary(ir.OpFTruncate, x)
	high := l.unary(ir.OpFloor, l.binaryFloat(ir.OpFMul, whole, 0x1p-32))
	low := l.op(ir.OpFMA, doubles, high, l.Float(doubles, -0x1p32), whole)
	return l.or(l.shl(l.lowBitsOfWhole(high), 32), l.extendWithin(false, 32, l.lowBitsOfWhole(low)))
}

// lowBitsOfWhole is an I64 that exceeds a small whole F64 by a constant multiple of 2^51.
func (l *legaliser) lowBitsOfWhole(x ir.Value) ir.Value {
	return l.view(ir.I64, l.binaryFloat(ir.OpFAdd, x, 0x1.8p52))
}
