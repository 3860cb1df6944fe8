package ir

import "math/bits"

// bitsUpTo has every bit that a number no greater than limit may have.
func bitsUpTo(limit uint64) uint64 { return 1<<bits.Len64(limit) - 1 }

func productFits(k Kind, a, b uint64) bool { return evalInt(OpMulHiU, k, a, b) == 0 }

func isPowerOfTwo(c uint64) bool { return c != 0 && c&(c-1) == 0 }

func (f folder) foldInt(op Op, t Type, flags Flags, x, y Value) Value {
	if c, ok := f.ConstBits(y); ok {
		if v := f.foldIdentity(op, t, x, c); v != None {
			return v
		}
		if v := f.reassociate(op, t, flags, x, c); v != None {
			return v
		}
	}
	switch op {
	case OpAdd:
		return f.foldAdd(t, x, y)
	case OpSub:
		return f.foldSub(t, flags, x, y)
	case OpMul:
		return f.foldMul(t, flags, x, y)
	case OpDivS, OpDivU, OpRemS, OpRemU:
		return f.foldDivision(op, t, x, y)
	case OpAnd, OpOr, OpXor:
		return f.foldLogic(op, t, x, y)
	case OpShl, OpShrS, OpShrU, OpRotl:
		return f.foldShift(op, t, x, y)
	case OpMinS, OpMinU, OpMaxS, OpMaxU:
		if x == y || f.other(x, op, y) != None {
			return x
		}
	case OpCtz:
		if f.isBit(x) {
			return f.arg(x, 1)
		}
	case OpAbs:
		if f.Op(x) == OpAbs || f.isNonNegative(x) {
			return x
		}
	}
	return None
}

// foldIdentity handles the constants that leave x as it is, or that make it irrelevant.
func (f folder) foldIdentity(op Op, t Type, x Value, c uint64) Value {
	k := t.Kind()
	var same, absorbs bool
	switch op {
	case OpAdd, OpSub, OpXor, OpShl, OpShrS, OpShrU, OpAddSatS, OpAddSatU, OpSubSatS, OpSubSatU:
		same = c == 0
	case OpRotl:
		same = c%uint64(k.Bits()) == 0
	case OpMul:
		same, absorbs = c == 1, c == 0
	case OpMulHiS, OpMulHiU:
		absorbs = c == 0
	case OpDivS, OpDivU:
		same = c <= 1
	case OpRemS, OpRemU:
		absorbs = c <= 1
	case OpAnd:
		possible := f.possibleBits(x)
		same, absorbs = possible&^c == 0, possible&c == 0
	case OpOr:
		same, absorbs = c == 0, c == k.Ones()
	case OpMinU:
		same, absorbs = f.possibleBits(x) <= c, c == 0
	case OpMaxU:
		same, absorbs = c == 0, f.possibleBits(x) <= c
	case OpMinS:
		same, absorbs = c < k.signBit() && min(f.possibleBits(x), k.signBit()-1) <= c, c == k.signBit()
	case OpMaxS:
		same, absorbs = c == k.signBit() || k.Signed(c) <= 0 && f.isNonNegative(x), c == k.signBit()-1
	}
	switch {
	case absorbs:
		return f.Const(t, Eval(op, k, k, 0, c, 0))
	case same:
		return x
	}
	return None
}

// reassociate turns (x op a) op c into x op (a op c).
func (f folder) reassociate(op Op, t Type, flags Flags, inner Value, c uint64) Value {
	k := t.Kind()
	x, a, ok := f.withConst(inner, op)
	if op == OpMul && !ok {
		x, a, ok = f.scaled(inner)
	}
	if !ok {
		return None
	}
	// A promise survives if both steps made it and combining the constants keeps it too.
	flags &= f.Inst(inner).Flags
	combined, width := Eval(op, k, k, a, c, 0), uint64(k.Bits())
	var signedFits, unsignedFits bool
	switch op {
	case OpAdd:
		signedFits, unsignedFits = combined == Eval(OpAddSatS, k, k, a, c, 0), combined >= a
	case OpMul:
		unsignedFits = productFits(k, a, c)
		signedFits = unsignedFits && max(a, c, combined) < k.signBit()
	case OpShl, OpShrU, OpShrS:
		if max(a, c) >= width {
			return None
		}
		if a+c >= width && op != OpShrS {
			return f.Const(t, 0)
		}
		combined, signedFits, unsignedFits = min(a+c, width-1), true, true
	case OpRotl:
		combined = (a + c) % width
	case OpAnd, OpOr, OpXor, OpMinS, OpMinU, OpMaxS, OpMaxU:
	default:
		return None
	}
	if !signedFits {
		flags &^= NoSignedWrap
	}
	if !unsignedFits {
		flags &^= NoUnsignedWrap
	}
	return f.Emit(op, t, 0, flags, x, f.Const(t, combined))
}

// scaled matches v as x times a constant.
func (f folder) scaled(v Value) (x Value, factor uint64, ok bool) {
	if x, n, ok := f.withConst(v, OpShl); ok && n < uint64(f.Type(v).Kind().Bits()-1) {
		return x, 1 << n, true
	}
	return f.withConst(v, OpMul)
}

func (f folder) foldAdd(t Type, x, y Value) Value {
	for range 2 {
		switch a, b := f.binary(x, OpSub); {
		case b == y:
			return a
		case f.is(a, 0):
			return f.Binary(OpSub, y, b)
		case f.isConst(a) && f.isConst(y):
			return f.Binary(OpSub, f.Binary(OpAdd, a, y), b)
		}
		x, y = y, x
	}
	if a := f.inverted(x); a != None && f.isConst(y) {
		return f.Binary(OpSub, f.BinaryInt(OpAdd, y, -1), a)
	}
	return f.foldRotation(OpAdd, t, x, y)
}

func (f folder) foldSub(t Type, flags Flags, x, y Value) Value {
	if c, ok := f.ConstBits(y); ok {
		if c == t.Kind().signBit() {
			flags = 0
		}
		return f.Emit(OpAdd, t, 0, flags&NoSignedWrap, x, f.Const(t, -c))
	}
	if rest := f.other(x, OpAdd, y); rest != None {
		return rest
	}
	if rest := f.other(y, OpAdd, x); rest != None {
		return f.negate(rest)
	}
	if truth := f.extendedBool(y); truth != None && f.is(x, 0) {
		return f.Convert(OpSExt+OpZExt-f.Op(y), t.Kind(), truth)
	}
	if a, b := f.binary(y, OpAdd); f.isConst(x) && f.isConst(b) {
		return f.Binary(OpSub, f.Binary(OpSub, x, b), a)
	}
	switch a, b := f.binary(y, OpSub); {
	case x == y:
		return f.Const(t, 0)
	case a == x:
		return b
	case f.is(a, 0):
		return f.Binary(OpAdd, x, b)
	}
	return None
}

func (f folder) foldMul(t Type, flags Flags, x, y Value) Value {
	c, ok := f.ConstBits(y)
	switch k := t.Kind(); {
	case !ok:
		return None
	case c == k.Ones():
		return f.Emit(OpSub, t, 0, flags&NoSignedWrap, f.Const(t, 0), x)
	case c == k.signBit():
		flags &^= NoSignedWrap
	case !isPowerOfTwo(c):
		return None
	}
	return f.Emit(OpShl, t, 0, flags, x, f.Int(t, int64(bits.TrailingZeros64(c))))
}

func (f folder) foldLogic(op Op, t Type, x, y Value) Value {
	switch {
	case x == y && op == OpXor:
		return f.Const(t, 0)
	case x == y:
		return x
	}
	for range 2 {
		switch rest := f.other(x, op, y); {
		case rest != None && op == OpXor:
			return rest
		case rest != None:
			return x
		case f.inverted(x) == y:
			return f.Const(t, Eval(op, t.Kind(), t.Kind(), 0, t.Kind().Ones(), 0))
		case op != OpXor && f.other(x, OpAnd+OpOr-op, y) != None:
			return y
		}
		x, y = y, x
	}
	if op == OpXor && t.Kind() == Bool && f.is(y, -1) {
		return f.invertComparison(x)
	}
	if truth := f.extendedBool(x); truth != None {
		return f.foldLogicOfTruth(op, t, x, truth, y)
	}
	if op == OpAnd {
		return f.foldUnsignedWord(t, x, y)
	}
	if op == OpOr && f.isConst(y) {
		return f.foldLowBits(t, x, y)
	}
	return f.foldRotation(op, t, x, y)
}

// foldLogicOfTruth keeps C's integer truth values as Bools, where x extends truth.
func (f folder) foldLogicOfTruth(op Op, t Type, x, truth, y Value) Value {
	ext, k := f.Op(x), t.Kind()
	switch other := f.extendedBool(y); {
	case other != None && f.Op(y) == ext:
		return f.Convert(ext, k, f.Binary(op, truth, other))
	case op == OpAnd && f.is(y, 1):
		return f.Convert(OpZExt, k, truth)
	case op == OpXor && f.is(y, k.Signed(Eval(ext, k, Bool, 1, 0, 0))):
		return f.Convert(ext, k, f.Not(truth))
	}
	return None
}

// foldRotation recognises two opposite shifts of one value, joined by op.
func (f folder) foldRotation(op Op, t Type, x, y Value) Value {
	if f.Op(x) != OpShl {
		x, y = y, x
	}
	value, left := f.binary(x, OpShl)
	same, right := f.binary(y, OpShrU)
	if value == None || value != same {
		return None
	}
	width := uint64(t.Kind().Bits())
	l, leftKnown := f.ConstBits(left)
	r, rightKnown := f.ConstBits(right)
	if leftKnown && rightKnown && max(l, r) < width && l+r == width {
		return f.Binary(OpRotl, value, left)
	}
	// Both counts may be zero, and then only Or gives the value back.
	opposes := func(a, b Value) bool {
		total, n := f.binary(f.unmasked(a), OpSub)
		c, ok := f.ConstBits(total)
		return ok && c%width == 0 && f.unmasked(n) == f.unmasked(b)
	}
	if op == OpOr && (opposes(left, right) || opposes(right, left)) {
		return f.Binary(OpRotl, value, left)
	}
	return None
}

// unmasked returns a value that equals count modulo its width.
func (f folder) unmasked(count Value) Value {
	if n, mask, ok := f.withConst(count, OpAnd); ok && (mask+1)%uint64(f.Type(count).Kind().Bits()) == 0 {
		return n
	}
	return count
}

func (f folder) foldShift(op Op, t Type, x, y Value) Value {
	k := t.Kind()
	switch {
	case f.is(x, 0), op == OpShrS && f.Op(x) == OpSExt && f.extendedBool(x) != None:
		return x
	case op == OpRotl && f.unmasked(y) != y:
		return f.Binary(op, x, f.unmasked(y))
	}
	n, ok := f.ConstBits(y)
	if !ok || n >= uint64(k.Bits()) {
		return None
	}
	switch possible := f.possibleBits(x); {
	case Eval(op, k, k, possible, n, 0) == 0:
		return f.Const(t, 0)
	case op == OpShrS && possible < k.signBit():
		return f.Binary(OpShrU, x, y)
	case op == OpShrU && n == uint64(k.Bits()-1) && f.extendedBool(x) != None:
		return f.Convert(OpZExt, k, f.extendedBool(x))
	}
	if value, back := f.binary(x, OpShl); op == OpShrU && back == y {
		return f.withBits(OpAnd, value, k.Ones()>>n)
	}
	if a, b := f.binary(x, OpMul); a != None && k == I32 && t.IsVector() && n == 16 && (op == OpShrS || op == OpShrU) {
		ext, high := OpZExt, OpMulHiU
		if op == OpShrS {
			ext, high = OpSExt, OpMulHiS
		}
		if shorts := t.WithKind(I16); f.Expand && f.extends(a, ext, shorts) && f.extends(b, ext, shorts) {
			return f.Convert(ext, k, f.Binary(high, f.Convert(OpTrunc, I16, a), f.Convert(OpTrunc, I16, b)))
		}
	}
	if op == OpShrS {
		return f.foldSignedWord(t, x, n)
	}
	return None
}
