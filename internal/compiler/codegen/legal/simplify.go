package legal

// The identities that splitting and expansion bring to light, and what is known
// of the high bits of a value.

import (
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// simplify returns a cheaper equal of a lanewise operation, or None.
func (l *legaliser) simplify(op ir.Op, t ir.Type, x, y, z ir.Value) ir.Value {
	if op == ir.OpSelect {
		return l.simplifySelect(x, y, z)
	}
	if l.isConstant(x) && z == ir.None && (y == ir.None || l.isConstant(y)) && op != ir.OpRcpApprox && op != ir.OpRsqrtApprox {
		return l.fold(op, t, x, y)
	}
	c, constant := l.ConstBits(y)
	zero, ones := constant && c == 0, constant && c == t.Kind().Ones()
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpShl, ir.OpShrS, ir.OpShrU, ir.OpRotl:
		if zero {
			return x
		}
		return l.simplifyStep(op, x, y)
	case ir.OpAnd, ir.OpOr:
		if op == ir.OpOr {
			zero, ones = ones, zero
		}
		if zero {
			return y
		}
		if ones || x == y || l.isZero(x) && op == ir.OpAnd {
			return x
		}
		if a, b := l.inverted(x), l.inverted(y); a != ir.None && b != ir.None && !l.maskRegs {
			return l.not(l.binary(ir.OpAnd+ir.OpOr-op, a, b))
		}
		if op == ir.OpAnd && constant {
			return l.withoutInnerMask(x, y)
		}
	case ir.OpXor:
		if zero {
			return x
		}
		if constant && l.Op(x) == ir.OpXor && l.Arg(x, 1) == y {
			return l.Arg(x, 0)
		}
	case ir.OpLtS, ir.OpNe:
		if zero && t == l.Type(x) && t.Kind() != ir.Bool && l.fits(true, 1, x) {
			return x
		}
	case ir.OpMul:
		if t.Kind() == ir.I64 && t.IsVector() {
			return l.narrowProduct(x, y)
		}
		if t.Kind() == ir.I32 && t.IsVector() {
			return l.shortProduct(x, y)
		}
	case ir.OpMulLowS, ir.OpMulLowU:
		if zero {
			return y
		}
	case ir.OpSExt, ir.OpZExt:
		if !t.IsVector() {
			return l.simplifyExtension(op, t, x)
		}
	case ir.OpTrunc:
		if from := l.Op(x); (from == ir.OpSExt || from == ir.OpZExt) && l.Type(l.Arg(x, 0)) == t {
			return l.Arg(x, 0)
		}
	}
	return ir.None
}

// inverted returns x if v flips all bits of x, and otherwise None.
func (l *legaliser) inverted(v ir.Value) ir.Value {
	if l.Op(v) == ir.OpXor && l.isInt(l.Arg(v, 1), -1) {
		return l.Arg(v, 0)
	}
	return ir.None
}

// masking returns x and c if v, of this block, is x & c.
func (l *legaliser) masking(v ir.Value) (x ir.Value, c uint64) {
	if l.Op(v) == ir.OpAnd && l.Inst(v).Block == l.at {
		if c, ok := l.ConstBits(l.Arg(v, 1)); ok {
			return l.Arg(v, 0), c
		}
	}
	return ir.None, 0
}

// simplifyStep lets a sum or a shift pass over an operation that it can do without.
func (l *legaliser) simplifyStep(op ir.Op, x, y ir.Value) ir.Value {
	k := l.kind(x)
	n, constant := l.ConstBits(y)
	switch op {
	case ir.OpAdd, ir.OpSub:
		if mask, c := l.masking(y); c == 1 && l.fits(true, 1, mask) && l.inverted(mask) == ir.None {
			return l.binary(ir.OpAdd+ir.OpSub-op, x, mask)
		}
	case ir.OpShl:
		if whole, c := l.masking(x); whole != ir.None && constant && ^c<<n&k.Ones() == 0 {
			return l.binary(op, whole, y)
		}
	case ir.OpShrU:
		if constant && n == uint64(k.Bits()-1) && l.Op(x) == ir.OpShrS {
			return l.binary(op, l.Arg(x, 0), y)
		}
	}
	return ir.None
}

// simplifyExtension spares the steps of a scalar that was narrowed only to be promoted again.
func (l *legaliser) simplifyExtension(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	switch inner := l.Op(x); {
	case inner == op || inner == ir.OpZExt:
		return l.to(inner, t.Kind(), l.Arg(x, 0))
	case inner == ir.OpTrunc && l.Type(l.Arg(x, 0)) == t && l.fits(op == ir.OpSExt, l.kind(x).Bits(), l.Arg(x, 0)):
		return l.Arg(x, 0)
	}
	return ir.None
}

// withoutInnerMask turns (a ^ b&c) & c into (a ^ b) & c.
func (l *legaliser) withoutInnerMask(x, c ir.Value) ir.Value {
	if op := l.Op(x); (op == ir.OpXor || op == ir.OpOr) && l.Inst(x).Block == l.at {
		for i := range 2 {
			if b, _ := l.masking(l.Arg(x, i)); b != ir.None && l.Arg(l.Arg(x, i), 1) == c {
				return l.and(l.binary(op, l.Arg(x, 1-i), b), c)
			}
		}
	}
	return ir.None
}

func (l *legaliser) fold(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	lane := func(i int) uint64 {
		return ir.Eval(op, t.Kind(), l.kind(x), l.constantLane(x, i), l.constantLane(y, i), 0)
	}
	if l.Op(x) == ir.OpConst && l.Op(y) != ir.OpConstVector {
		return l.Const(t, lane(0))
	}
	return l.constantOf(t, lane)
}

func (l *legaliser) isZero(v ir.Value) bool { return l.isInt(v, 0) }

func (l *legaliser) isInt(v ir.Value, n int64) bool {
	c, ok := l.ConstInt(v)
	return ok && c == n
}

func (l *legaliser) simplifySelect(c, x, y ir.Value) ir.Value {
	switch {
	case l.isZero(c) || l.Op(x) == ir.OpUndef:
		return y
	case l.isInt(c, -1) || l.Op(y) == ir.OpUndef || x == y:
		return x
	case l.inverted(c) != ir.None:
		return l.choose(l.inverted(c), y, x)
	case l.kind(c) == ir.Bool:
		return ir.None
	}
	// An integer mask is a number, and arithmetic is cheaper than blending.
	switch k := l.kind(x); {
	case l.isZero(y):
		return l.view(k, l.and(l.view(l.kind(c), x), c))
	case l.isZero(x):
		return l.view(k, l.and(l.view(l.kind(c), y), l.not(c)))
	case l.Op(x) == ir.OpAdd && l.Arg(x, 0) == y && l.isInt(l.Arg(x, 1), 1):
		return l.sub(y, c)
	case l.Op(x) == ir.OpAdd && l.Arg(x, 0) == y && l.isInt(l.Arg(x, 1), -1):
		return l.add(y, c)
	}
	return ir.None
}

// narrowProduct multiplies I64 lanes that are known to hold 32-bit numbers, or by
// a constant next to a power of two. Otherwise it returns None.
func (l *legaliser) narrowProduct(x, y ir.Value) ir.Value {
	t := l.Type(x)
	switch {
	case l.fits(false, 32, x) && l.fits(false, 32, y) && l.native(ir.OpMulLowU, t, t):
		return l.binary(ir.OpMulLowU, x, y)
	case l.fits(true, 32, x) && l.fits(true, 32, y) && l.native(ir.OpMulLowS, t, t):
		return l.binary(ir.OpMulLowS, x, y)
	}
	switch c, constant := l.ConstBits(y); {
	case !constant || c <= 2:
	case bits.OnesCount64(c-1) == 1:
		return l.add(l.shl(x, bits.TrailingZeros64(c-1)), x)
	case bits.OnesCount64(c+1) == 1:
		return l.sub(l.shl(x, bits.TrailingZeros64(c+1)), x)
	}
	return ir.None
}

// knownDepth bounds the search through operands.
const knownDepth = 4

// fits reports whether v is known to be a signed or unsigned number of that many bits.
func (l *legaliser) fits(signed bool, width int, v ir.Value) bool {
	if signed {
		return l.signBits(v, knownDepth) > l.kind(v).Bits()-width
	}
	return l.leadingZeros(v, knownDepth) >= l.kind(v).Bits()-width
}

// isNatural reports whether v is known not to be negative.
func (l *legaliser) isNatural(v ir.Value) bool { return l.leadingZeros(v, knownDepth) > 0 }

// leadingZeros is a number of high bits that are zero in every lane.
func (l *legaliser) leadingZeros(v ir.Value, depth int) int {
	width := l.kind(v).Bits()
	if l.isConstant(v) {
		return width - bits.Len64(l.unionOfLanes(v, func(x uint64) uint64 { return x }))
	}
	if depth == 0 {
		return 0
	}
	of := func(i int) int { return l.leadingZeros(l.Arg(v, i), depth-1) }
	switch l.Op(v) {
	case ir.OpZExt, ir.OpTrunc, ir.OpSplat:
		return max(of(0)+width-l.kind(l.Arg(v, 0)).Bits(), 0)
	case ir.OpAnd, ir.OpMinU:
		return max(of(0), of(1))
	case ir.OpOr, ir.OpXor, ir.OpMaxU, ir.OpShuffle, ir.OpVector:
		return min(of(0), of(1))
	case ir.OpMinS:
		if x, y := of(0), of(1); min(x, y) > 0 {
			return max(x, y)
		}
	case ir.OpMaxS:
		if l.isZero(l.Arg(v, 1)) {
			return max(of(0), 1)
		}
		return min(of(0), of(1))
	case ir.OpSelect:
		return min(of(1), of(2))
	case ir.OpAdd:
		return max(min(of(0), of(1))-1, 0)
	case ir.OpMul:
		return max(of(0)+of(1)-width, 0)
	case ir.OpDotShorts:
		if x, y := of(0), of(1); min(x, y) > width/2 && l.isZero(l.Arg(v, 2)) {
			return x + y - width
		}
	case ir.OpShrU:
		return min(of(0)+l.knownCount(v), width)
	}
	return 0
}

// signBits is a number of high bits that are equal to each other in every lane.
func (l *legaliser) signBits(v ir.Value, depth int) int {
	k := l.kind(v)
	if l.isConstant(v) {
		return k.Bits() - bits.Len64(l.unionOfLanes(v, func(x uint64) uint64 { return uint64(k.Signed(x) ^ k.Signed(x)>>63) }))
	}
	of := func(i int) int { return l.signBits(l.Arg(v, i), depth-1) }
	switch op := l.Op(v); {
	case op.Is(ir.Compares):
		return k.Bits()
	case depth == 0:
	case op == ir.OpSExt || op == ir.OpTrunc || op == ir.OpTruncSatS || op == ir.OpSplat:
		return max(of(0)+k.Bits()-l.kind(l.Arg(v, 0)).Bits(), 1)
	case op == ir.OpShuffle || op == ir.OpVector:
		return min(of(0), of(1))
	case op == ir.OpAnd || op == ir.OpOr || op == ir.OpXor:
		return max(min(of(0), of(1)), l.leadingZeros(v, depth))
	case op == ir.OpShrS:
		return min(of(0)+l.knownCount(v), k.Bits())
	}
	return max(l.leadingZeros(v, depth), 1)
}

// knownCount is the count of a shift if that is a constant in range, or else 0.
func (l *legaliser) knownCount(shift ir.Value) int {
	if c, ok := l.ConstBits(l.Arg(shift, 1)); ok && c < uint64(l.kind(shift).Bits()) {
		return int(c)
	}
	return 0
}

func (l *legaliser) unionOfLanes(constant ir.Value, of func(uint64) uint64) (union uint64) {
	if pattern, ok := l.ConstBits(constant); ok {
		return of(pattern)
	}
	for _, pattern := range l.Words(constant) {
		union |= of(pattern)
	}
	return union
}
