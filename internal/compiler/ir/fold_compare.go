package ir

// The rules for comparisons and selections. They leave the integer masks of legal form alone.

func (f folder) foldComparison(op Op, t Type, x, y Value) Value {
	k := f.Type(x).Kind()
	if t.Kind() != Bool {
		return None
	}
	if v := f.compareChoice(op, t, x, y); v != None {
		return v
	}
	if k.IsFloat() {
		return f.narrowFloat(op, t, x, y)
	}
	if x == y {
		return f.Const(t, Eval(op, Bool, k, 0, 0, 0))
	}
	if v := f.compareRanges(op, t, x, y); v != None {
		return v
	}
	if (op == OpEq || op == OpNe) && f.is(y, 0) && (f.Op(x) == OpSub || f.Op(x) == OpXor) {
		return f.Binary(op, f.arg(x, 0), f.arg(x, 1))
	}
	return f.narrowComparison(op, x, y)
}

// choice matches v as one of two constants, picked by a condition of type t.
func (f folder) choice(v Value, t Type) (condition Value, ifTrue, ifFalse uint64) {
	switch op := f.Op(v); {
	case f.Type(v) == t:
		return v, 1, 0
	case f.extendedBool(v) != None:
		return f.arg(v, 0), Eval(op, f.Type(v).Kind(), Bool, 1, 0, 0), 0
	case op == OpSelect && f.Type(f.arg(v, 0)) == t:
		a, aKnown := f.ConstBits(f.arg(v, 1))
		b, bKnown := f.ConstBits(f.arg(v, 2))
		if aKnown && bKnown {
			return f.arg(v, 0), a, b
		}
	}
	return None, 0, 0
}

// compareChoice compares a constant with both of the values that the other operand can have.
func (f folder) compareChoice(op Op, t Type, x, y Value) Value {
	k, swapped := f.Type(x).Kind(), f.Op(x) == OpConst
	if swapped {
		x, y = y, x
	}
	c, ok := f.ConstBits(y)
	if !ok {
		return None
	}
	condition, ifTrue, ifFalse := f.choice(x, t)
	if condition == None {
		return None
	}
	outcome := func(value uint64) Value {
		if swapped {
			return f.Const(t, Eval(op, Bool, k, c, value, 0))
		}
		return f.Const(t, Eval(op, Bool, k, value, c, 0))
	}
	return f.Select(condition, outcome(ifTrue), outcome(ifFalse))
}

// bounds returns the least and the greatest value of v in the signed or the unsigned order.
func (f folder) bounds(v Value, signed bool) (low, high uint64) {
	if c, ok := f.ConstBits(v); ok {
		return c, c
	}
	possible, sign := f.possibleBits(v), f.Type(v).Kind().signBit()
	if signed && possible >= sign {
		return sign, possible - sign
	}
	return 0, possible
}

func (f folder) compareRanges(op Op, t Type, x, y Value) Value {
	k, signed := f.Type(x).Kind(), op == OpLtS || op == OpLeS
	if op == OpEq || op == OpNe {
		if c, ok := f.ConstBits(y); ok && c&^f.possibleBits(x) != 0 {
			return f.Const(t, Eval(op, Bool, k, 0, c, 0))
		}
		return None
	}
	xLow, xHigh := f.bounds(x, signed)
	yLow, yHigh := f.bounds(y, signed)
	if result := Eval(op, Bool, k, xLow, yHigh, 0); result == Eval(op, Bool, k, xHigh, yLow, 0) {
		return f.Const(t, result)
	}
	return None
}

// narrowComparison compares extended values as they were before. Either extension
// keeps the unsigned order, and a zero extension makes the signed order unsigned.
func (f folder) narrowComparison(op Op, x, y Value) Value {
	wide := x
	if f.Op(x) == OpConst {
		wide = y
	}
	ext, narrow := f.Op(wide), f.Type(f.extended(wide))
	if !hasArithmetic(narrow) || !f.extends(x, ext, narrow) || !f.extends(y, ext, narrow) {
		return None
	}
	if ext == OpZExt && (op == OpLtS || op == OpLeS) {
		op += OpLtU - OpLtS
	}
	return f.Binary(op, f.Convert(OpTrunc, narrow.Kind(), x), f.Convert(OpTrunc, narrow.Kind(), y))
}

// invertComparison is the opposite of v, if that is a comparison that has one.
func (f folder) invertComparison(v Value) Value {
	switch op := f.Op(v); op {
	case OpEq, OpFEq:
		return f.Binary(op+OpNe-OpEq, f.arg(v, 0), f.arg(v, 1))
	case OpNe, OpFNe:
		return f.Binary(op+OpEq-OpNe, f.arg(v, 0), f.arg(v, 1))
	case OpLtS, OpLeS:
		return f.Binary(OpLtS+OpLeS-op, f.arg(v, 1), f.arg(v, 0))
	case OpLtU, OpLeU:
		return f.Binary(OpLtU+OpLeU-op, f.arg(v, 1), f.arg(v, 0))
	}
	return None
}

func (f folder) foldSelect(t Type, c, x, y Value) Value {
	switch {
	case x == y, f.Op(y) == OpUndef, f.is(c, -1):
		return x
	case f.Op(x) == OpUndef, f.is(c, 0):
		return y
	case f.inverted(c) != None:
		return f.Select(f.inverted(c), y, x)
	case f.unary(x, OpSelect) == c:
		return f.Select(c, f.arg(x, 1), y)
	case f.unary(y, OpSelect) == c:
		return f.Select(c, x, f.arg(y, 2))
	case f.Type(c) != t.WithKind(Bool):
		return None
	case t.Kind() == Bool:
		return f.selectBools(c, x, y)
	case t.Kind().IsInt() && f.is(y, 0) && f.is(x, 1):
		return f.Convert(OpZExt, t.Kind(), c)
	case t.Kind().IsInt() && f.is(y, 0) && f.is(x, -1):
		return f.Convert(OpSExt, t.Kind(), c)
	case t.Kind() != Ptr && f.Op(c).Is(Compares):
		return f.selectCompared(c, x, y)
	}
	return None
}

func (f folder) selectBools(c, x, y Value) Value {
	switch {
	case x == c || f.is(x, -1):
		return f.Binary(OpOr, c, y)
	case y == c || f.is(y, 0):
		return f.Binary(OpAnd, c, x)
	case f.is(x, 0):
		return f.Binary(OpAnd, f.Not(c), y)
	case f.is(y, -1):
		return f.Binary(OpOr, f.Not(c), x)
	}
	return None
}

// selectCompared recognises a choice between the values that the condition compares.
func (f folder) selectCompared(c, x, y Value) Value {
	op, a, b := f.Op(c), f.arg(c, 0), f.arg(c, 1)
	if op == OpLtS || op == OpLeS {
		switch {
		case f.is(b, 0) && y == a && f.negated(x) == a:
			return f.Unary(OpAbs, a)
		case f.is(a, 0) && x == b && f.negated(y) == b:
			return f.Unary(OpAbs, b)
		}
	}
	if (x != a || y != b) && (x != b || y != a) {
		return None
	}
	var least, greatest Op
	switch op {
	case OpEq:
		return y
	case OpNe:
		return x
	case OpLtS, OpLeS:
		least, greatest = OpMinS, OpMaxS
	case OpLtU, OpLeU:
		least, greatest = OpMinU, OpMaxU
	case OpFLt:
		least, greatest = OpFMin, OpFMax
	default:
		return None
	}
	if x == a {
		return f.Binary(least, x, y)
	}
	return f.Binary(greatest, x, y)
}
