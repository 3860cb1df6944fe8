package ir

func (f folder) foldConversion(op Op, t Type, x Value) Value {
	k, inner := t.Kind(), f.Op(x)
	if inner == OpUndef {
		if op == OpTrunc {
			return f.Undef(t)
		}
		return f.Const(t, 0)
	}
	var source Value
	if inner.Is(Converts) {
		source = f.arg(x, 0)
	}
	switch op {
	case OpSExt, OpZExt:
		kept := f.Type(x).Kind().Ones()
		if op == OpSExt {
			kept >>= 1
		}
		switch {
		case inner == op || inner == OpZExt:
			return f.Convert(inner, k, source)
		case inner == OpTrunc && f.Type(source) == t && f.possibleBits(source) <= kept:
			return source
		case inner == OpTrunc && f.Type(source) == t && op == OpZExt && t.IsVector():
			return f.withBits(OpAnd, source, kept)
		case op == OpZExt:
			return f.foldNarrowed(t, x)
		}
	case OpTrunc:
		switch {
		case f.extended(x) != None && f.Type(source).Kind() <= k:
			return f.Convert(inner, k, source)
		case f.extended(x) != None || inner == OpTrunc:
			return f.Convert(op, k, source)
		case inner == OpSplat:
			return f.Splat(f.Convert(op, k, f.arg(x, 0)), t.Lanes())
		case inner == OpSelect && f.narrows(x, t, narrowDepth):
			return f.Select(f.arg(x, 0), f.Convert(op, k, f.arg(x, 1)), f.Convert(op, k, f.arg(x, 2)))
		case inner != OpSelect && hasArithmetic(t) && f.narrows(x, t, narrowDepth):
			return f.Binary(inner, f.Convert(op, k, f.arg(x, 0)), f.Convert(op, k, f.arg(x, 1)))
		}
	case OpSToF, OpUToF:
		switch fromWord := f.Type(source).Kind() == I32; {
		case fromWord && inner == OpSExt && op == OpSToF:
			return f.Convert(op, k, source)
		case op == OpUToF && f.isNonNegative(x):
			return f.Convert(OpSToF, k, x)
		}
	case OpFToS, OpFToU:
		if inner == OpFExt {
			return f.Convert(op, k, source)
		}
	case OpHalfToF:
		if inner == OpFToHalf && f.isHalf(source, 3) {
			return source
		}
	case OpFToHalf:
		if inner == OpHalfToF {
			return source
		}
	case OpFTrunc:
		switch inner {
		case OpFExt:
			return source
		case OpFAdd, OpFSub, OpFMul, OpFDiv:
			return f.narrowFloat(inner, t, f.arg(x, 0), f.arg(x, 1))
		case OpSqrt, OpFNeg, OpFAbs, OpFloor, OpCeil, OpFTruncate, OpRint:
			if narrow := f.unary(f.arg(x, 0), OpFExt); narrow != None {
				return f.Unary(inner, narrow)
			}
		}
	}
	return None
}

// hasArithmetic reports whether processors compute in the integer type t; they promote narrow scalars.
func hasArithmetic(t Type) bool { return t.Kind().IsInt() && (t.IsVector() || t.Kind() >= I32) }

// extends reports whether v equals the extension ext of a value of type narrow that costs nothing to get.
func (f folder) extends(v Value, ext Op, narrow Type) bool {
	if c, ok := f.ConstBits(v); ok {
		return c == Eval(ext, f.Type(v).Kind(), narrow.Kind(), c&narrow.Kind().Ones(), 0, 0)
	}
	if scalar := f.unary(v, OpSplat); scalar != None {
		return f.extends(scalar, ext, narrow.Elem())
	}
	return f.Type(f.unary(v, ext)) == narrow
}

// narrowDepth bounds the operations between a truncation and the extensions that it undoes.
const narrowDepth = 5

// narrows reports whether v is arithmetic on extensions and constants alone, whose low part can be computed in t.
func (f folder) narrows(v Value, t Type, depth int) bool {
	cheap := func(i int) bool {
		a := f.arg(v, i)
		source := f.extended(a)
		return f.isConst(a) || f.Op(a) == OpSplat || source != None && f.Type(source).Kind() <= t.Kind() || depth > 1 && f.narrows(a, t, depth-1)
	}
	bothExtend := func(ext Op) bool { return f.extends(f.arg(v, 0), ext, t) && f.extends(f.arg(v, 1), ext, t) }
	// Processors neither multiply nor shift bytes.
	switch op, bytes := f.Op(v), t.Kind() == I8; op {
	case OpAdd, OpSub, OpAnd, OpOr, OpXor, OpMul:
		return (op != OpMul || !bytes) && cheap(0) && cheap(1)
	case OpShl, OpShrU, OpShrS:
		n, ok := f.ConstBits(f.arg(v, 1))
		return ok && !bytes && n < uint64(t.Kind().Bits()) &&
			(op == OpShl && cheap(0) || op == OpShrU && bothExtend(OpZExt) || op == OpShrS && bothExtend(OpSExt))
	case OpSelect:
		return t.IsVector() && f.Type(f.arg(v, 0)).Kind() == Bool && cheap(1) && cheap(2)
	case OpMinU, OpMaxU:
		return bothExtend(OpZExt)
	case OpMinS, OpMaxS:
		return bothExtend(OpSExt)
	}
	return false
}

// narrowFloat applies op to the floats that x and y widen, if both do. A double has so
// many digits that one operation on floats rounds to the same float through it.
func (f folder) narrowFloat(op Op, t Type, x, y Value) Value {
	widens := func(v Value) bool {
		c, ok := f.ConstBits(v)
		return f.Op(v) == OpFExt || ok && F32.float(F32.round(F64.float(c))) == F64.float(c)
	}
	if f.Type(x).Kind() != F64 || !widens(x) || !widens(y) {
		return None
	}
	return f.Emit(op, t, 0, 0, f.Convert(OpFTrunc, F32, x), f.Convert(OpFTrunc, F32, y))
}
