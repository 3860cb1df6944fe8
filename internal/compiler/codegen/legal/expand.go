package legal

// Operations that a back end lacks, in terms of simpler ones. Unless they say
// otherwise, expansions serve scalars and vectors alike.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// expand returns None for an operation that every back end must have.
func (l *legaliser) expand(op ir.Op, t ir.Type, x, y, z ir.Value) ir.Value {
	switch {
	case op.IsDot():
		return l.expandDot(op, x, y, z)
	case needsPromotion(op, l.Type(x)):
		return l.promoted(op, ir.I32, x, y)
	case op.Is(ir.Converts):
		return l.expandConversion(op, t, x)
	case op.Is(ir.Compares):
		return l.expandComparison(op, x, y)
	}
	switch op {
	case ir.OpMul, ir.OpMulHiS, ir.OpMulHiU, ir.OpMulLowS, ir.OpMulLowU:
		return l.expandProduct(op, x, y)
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		return l.expandDivision(op, x, y)
	case ir.OpShl, ir.OpShrS, ir.OpShrU:
		return l.expandShift(op, x, y)
	case ir.OpRotl:
		return l.rotate(x, y)
	case ir.OpMinS:
		return l.choose(l.binary(ir.OpLtS, x, y), x, y)
	case ir.OpMinU:
		return l.choose(l.binary(ir.OpLtU, x, y), x, y)
	case ir.OpMaxS:
		return l.choose(l.binary(ir.OpLtS, y, x), x, y)
	case ir.OpMaxU:
		return l.choose(l.binary(ir.OpLtU, y, x), x, y)
	case ir.OpAddSatU:
		return l.add(x, l.binary(ir.OpMinU, y, l.not(x)))
	case ir.OpSubSatU:
		return l.sub(l.binary(ir.OpMaxU, x, y), y)
	case ir.OpAddSatS:
		sum := l.add(x, y)
		return l.saturate(sum, x, l.and(l.xor(sum, x), l.xor(sum, y)))
	case ir.OpSubSatS:
		difference := l.sub(x, y)
		return l.saturate(difference, x, l.and(l.xor(x, y), l.xor(difference, x)))
	case ir.OpAbs:
		return l.binary(ir.OpMaxS, x, l.neg(x))
	case ir.OpClz:
		return l.clz(x)
	case ir.OpCtz:
		return l.ctz(x)
	case ir.OpPopcount:
		return l.popcount(x)
	case ir.OpFMin:
		return l.choose(l.binary(ir.OpFLt, x, y), x, y)
	case ir.OpFMax:
		return l.choose(l.binary(ir.OpFLt, y, x), x, y)
	case ir.OpFNeg:
		return l.view(t.Kind(), l.flipSign(l.view(asInts(t).Kind(), x)))
	case ir.OpFAbs:
		return l.view(t.Kind(), l.binaryInt(ir.OpAnd, l.view(asInts(t).Kind(), x), largest(t.Kind())))
	case ir.OpRcpApprox:
		return l.binary(ir.OpFDiv, l.Float(t, 1), x)
	case ir.OpRsqrtApprox:
		return l.binary(ir.OpFDiv, l.Float(t, 1), l.unary(ir.OpSqrt, x))
	}
	return ir.None
}

// largest is the greatest signed number as wide as k.
func largest(k ir.Kind) int64 { return int64(k.Ones() >> 1) }

func (l *legaliser) flipSign(x ir.Value) ir.Value {
	return l.binaryInt(ir.OpXor, x, ^largest(l.kind(x)))
}

// signs is all ones in the lanes that are negative, and zero in the rest.
func (l *legaliser) signs(x ir.Value) ir.Value {
	return l.binaryInt(ir.OpShrS, x, int64(l.kind(x).Bits()-1))
}

// saturate is result, or where overflow is negative the limit that has the sign of first.
func (l *legaliser) saturate(result, first, overflow ir.Value) ir.Value {
	limit := l.binaryInt(ir.OpXor, l.signs(first), largest(l.kind(first)))
	return l.choose(l.binaryInt(ir.OpLtS, overflow, 0), limit, result)
}

func (l *legaliser) expandComparison(op ir.Op, x, y ir.Value) ir.Value {
	t := l.Type(x)
	if !t.IsVector() {
		return ir.None
	}
	switch op {
	case ir.OpNe:
		return l.not(l.binary(ir.OpEq, x, y))
	case ir.OpFNe:
		return l.not(l.binary(ir.OpFEq, x, y))
	case ir.OpLeS:
		if c, ok := l.ConstInt(y); ok && c < largest(t.Kind()) {
			return l.binaryInt(ir.OpLtS, x, c+1)
		}
		if c, ok := l.ConstInt(x); ok && c > ^largest(t.Kind()) {
			return l.binary(ir.OpLtS, l.Int(t, c-1), y)
		}
		return l.not(l.binary(ir.OpLtS, y, x))
	case ir.OpLtU, ir.OpLeU:
		signed := ir.OpLtS
		if op == ir.OpLeU {
			signed = ir.OpLeS
		}
		switch most := largest(t.Kind()); {
		case l.isNatural(x) && l.isNatural(y):
			return l.binary(signed, x, y)
		case op == ir.OpLtU && l.isInt(x, most), op == ir.OpLeU && l.isInt(x, ^most):
			return l.binaryInt(ir.OpLtS, y, 0)
		case op == ir.OpLtU && l.isInt(y, ^most), op == ir.OpLeU && l.isInt(y, most):
			return l.binary(ir.OpLtS, l.Int(t, -1), x)
		case op == ir.OpLeU && l.native(ir.OpMinU, t, t):
			return l.binary(ir.OpEq, l.binary(ir.OpMinU, x, y), x)
		}
		return l.binary(signed, l.flipSign(x), l.flipSign(y))
	}
	return ir.None
}

// byLane applies an operation to each lane of a vector in turn. For a scalar it returns None.
func (l *legaliser) byLane(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	if !t.IsVector() {
		return ir.None
	}
	lane := -1
	return l.assemble(t, t.Elem(), func() ir.Value {
		lane++
		second := ir.None
		if y != ir.None {
			second = l.slice(y, lane, 1)
		}
		return l.op(op, t.Elem(), l.slice(x, lane, 1), second, ir.None)
	})
}

func isSigned(op ir.Op) bool {
	switch op {
	case ir.OpMulHiS, ir.OpMulLowS, ir.OpDivS, ir.OpRemS, ir.OpShrS, ir.OpMinS, ir.OpMaxS,
		ir.OpAddSatS, ir.OpSubSatS, ir.OpAbs, ir.OpLtS, ir.OpLeS, ir.OpSToF, ir.OpFToS:
		return true
	}
	return false
}

// extension is how an operation's operands keep their meaning in a wider kind.
func extension(op ir.Op) ir.Op {
	if isSigned(op) {
		return ir.OpSExt
	}
	return ir.OpZExt
}

// ignoresHighBits reports whether the low bits of a result depend only on those of the operands.
func ignoresHighBits(op ir.Op) bool {
	return op == ir.OpAdd || op == ir.OpSub || op == ir.OpMul || op == ir.OpAnd || op == ir.OpOr || op == ir.OpXor
}

// promoted applies an operation in a wider kind, whose lanes still fit a register.
func (l *legaliser) promoted(op ir.Op, wide ir.Kind, x, y ir.Value) ir.Value {
	extend := func(v ir.Value) ir.Value {
		switch {
		case v == ir.None:
			return v
		case ignoresHighBits(op) && l.Op(v) == ir.OpTrunc && l.kind(l.Arg(v, 0)) == wide:
			return l.Arg(v, 0)
		case l.Op(v) == ir.OpSplat:
			return l.splat(l.to(extension(op), wide, l.Arg(v, 0)), l.Type(v).Lanes())
		}
		return l.to(extension(op), wide, v)
	}
	result := l.onExtended(op, l.kind(x), extend(x), extend(y))
	if op.Is(ir.Compares) {
		return result
	}
	return l.to(ir.OpTrunc, l.kind(x), result)
}

// doubled applies an operation in lanes of twice the width. A full register is
// taken as its even lanes and its odd ones, which needs no shuffles.
func (l *legaliser) doubled(op ir.Op, x, y ir.Value) ir.Value {
	t := l.Type(x)
	k, width := t.Kind(), t.Kind().Bits()
	if 2*t.Size() <= l.regBytes {
		return l.promoted(op, k+1, x, y)
	}
	lanes := func(v ir.Value, odd bool) ir.Value {
		switch {
		case v == ir.None:
			return v
		case l.Op(v) == ir.OpSplat:
			return l.splat(l.to(extension(op), k+1, l.Arg(v, 0)), t.Lanes()/2)
		}
		switch v = l.view(k+1, v); {
		case odd:
			return l.upperHalves(isSigned(op), v)
		case ignoresHighBits(op):
			return v
		}
		return l.extendWithin(isSigned(op), width, v)
	}
	even := l.extendWithin(false, width, l.onExtended(op, k, lanes(x, false), lanes(y, false)))
	return l.view(k, l.or(even, l.shl(l.onExtended(op, k, lanes(x, true), lanes(y, true)), width)))
}

// upperHalves extends the upper half of each lane over all of it.
func (l *legaliser) upperHalves(signed bool, x ir.Value) ir.Value {
	width := l.kind(x).Bits() / 2
	if signed {
		return l.binaryInt(ir.OpShrS, x, int64(width))
	}
	return l.shr(x, width)
}

// extendWithin extends the low bits of each lane over the rest of it.
func (l *legaliser) extendWithin(signed bool, width int, x ir.Value) ir.Value {
	if signed {
		rest := l.kind(x).Bits() - width
		return l.binaryInt(ir.OpShrS, l.shl(x, rest), int64(rest))
	}
	return l.binaryInt(ir.OpAnd, x, 1<<width-1)
}

// onExtended computes an operation of kind k, in the low bits of its extended operands.
func (l *legaliser) onExtended(op ir.Op, k ir.Kind, x, y ir.Value) ir.Value {
	width := k.Bits()
	clamp := func(v ir.Value) ir.Value {
		return l.binaryInt(ir.OpMaxS, l.binaryInt(ir.OpMinS, v, largest(k)), ^largest(k))
	}
	switch op {
	case ir.OpMulHiS, ir.OpMulHiU:
		return l.shr(l.binary(ir.OpMul, x, y), width)
	case ir.OpRotl:
		shifted := l.binary(ir.OpShl, x, l.binaryInt(ir.OpAnd, y, int64(width-1)))
		return l.or(shifted, l.shr(shifted, width))
	case ir.OpAddSatS:
		return clamp(l.add(x, y))
	case ir.OpSubSatS:
		return clamp(l.sub(x, y))
	case ir.OpAddSatU:
		return l.binaryInt(ir.OpMinU, l.add(x, y), int64(k.Ones()))
	case ir.OpClz:
		return l.binaryInt(ir.OpAdd, l.unary(op, x), int64(width-l.kind(x).Bits()))
	case ir.OpCtz:
		return l.unary(op, l.binaryInt(ir.OpOr, x, 1<<width))
	}
	if y == ir.None {
		return l.unary(op, x)
	}
	return l.binary(op, x, y)
}
