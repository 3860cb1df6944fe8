package ir

import "slices"

// Folding is the compiler's only local simplification, and runs on every pure
// instruction as it is built. A rule looks at the operands and at what defines
// them. It cannot know who else uses those, so it replaces one instruction by at
// most one, unless the result is plainly cheaper even if the old ones stay.
// Rules hold for vectors of any width, change no floating-point result, and
// allocate nothing until they match.

// folder holds the rules. Each returns a value equal to the instruction, or None.
type folder struct{ *Builder }

// maxFolds bounds the folding that one instruction sets off. Only a cycle gets near it:
// of rules that undo each other, or of operands in code that nothing reaches.
const maxFolds = 4096

// fold returns a simpler value that equals the instruction described, or None.
func (b *Builder) fold(op Op, t Type, aux int64, flags Flags, args []Value) Value {
	outermost := b.folding == 0
	b.folding++
	v := folder{b}.applyRules(op, t, aux, flags, args)
	if outermost {
		b.folding = 0
	}
	return v
}

func (f folder) applyRules(op Op, t Type, aux int64, flags Flags, args []Value) Value {
	if f.folding > maxFolds && !onHalves(op, t.Kind(), f.Type(args[0]).Kind()) {
		return None
	}
	if op == OpVector {
		return f.foldVector(t, args)
	}
	var operands [3]Value
	constant := true
	for i, a := range args {
		operands[i] = f.Find(a)
		constant = constant && f.isConst(operands[i])
	}
	x, y, z := operands[0], operands[1], operands[2]
	switch {
	case op >= OpToGeneric && op <= OpInSpace:
		return f.foldGeneric(op, Space(aux), flags, x)
	case !op.Is(Lanewise):
		return f.foldAcrossLanes(op, t, aux, x, y, z)
	case onHalves(op, t.Kind(), f.Type(x).Kind()):
		return f.expandOnHalves(op, t, operands[:len(args)])
	case constant:
		return f.evaluate(op, t, operands[:len(args)])
	case op.Is(Commutative) && f.isConst(x) && !f.isConst(y):
		operands[0], operands[1] = y, x
		return f.Emit(op, t, aux, flags, operands[:len(args)]...)
	case op == OpSelect:
		return f.foldSelect(t, x, y, z)
	case op.Is(Compares):
		return f.foldComparison(op, t, x, y)
	case op.Is(Converts):
		return f.foldConversion(op, t, x)
	case op.IsDot() && !op.IsDistance() && (f.is(x, 0) || f.is(y, 0)):
		return z
	case t.Kind().IsFloat():
		return f.foldFloat(op, t, x, y, z)
	}
	return f.foldInt(op, t, flags, x, y)
}

func (f folder) evaluate(op Op, t Type, args []Value) Value {
	if op == OpRcpApprox || op == OpRsqrtApprox {
		return None // the processor would give another result, and variants must agree
	}
	lane := func(i int) uint64 {
		var x [3]uint64
		for j, a := range args {
			x[j], _ = f.ConstLane(a, i)
		}
		return Eval(op, t.Kind(), f.Type(args[0]).Kind(), x[0], x[1], x[2])
	}
	if !slices.ContainsFunc(args, func(a Value) bool { return f.Op(a) == OpConstVector }) {
		return f.Const(t, lane(0))
	}
	return f.tabulate(t, lane)
}

// tabulate makes the constant that has these lanes.
func (f folder) tabulate(t Type, lane func(i int) uint64) Value {
	lanes := make([]uint64, t.Lanes())
	for i := range lanes {
		lanes[i] = lane(i)
	}
	return f.ConstVector(t.Kind(), lanes)
}

func (f folder) isConst(v Value) bool { return f.Op(v) == OpConst || f.Op(v) == OpConstVector }

// is reports whether every lane of v is the constant n.
func (f folder) is(v Value, n int64) bool {
	c, ok := f.ConstInt(v)
	return ok && c == n
}

// arg is an operand of v, which may have been replaced since v was built.
func (f folder) arg(v Value, i int) Value { return f.Find(f.Arg(v, i)) }

// unary returns the operand of v if v is an op, and otherwise None.
func (f folder) unary(v Value, op Op) Value {
	if f.Op(v) != op {
		return None
	}
	return f.arg(v, 0)
}

// binary returns the operands of v if v is an op, and otherwise None twice.
func (f folder) binary(v Value, op Op) (x, y Value) {
	if f.Op(v) != op {
		return None, None
	}
	return f.arg(v, 0), f.arg(v, 1)
}

// withConst matches v as an op whose second operand is c in every lane.
func (f folder) withConst(v Value, op Op) (x Value, c uint64, ok bool) {
	x, y := f.binary(v, op)
	c, ok = f.ConstBits(y)
	return x, c, ok
}

// other returns what v combines x with by the commutative op, or None.
func (f folder) other(v Value, op Op, x Value) Value {
	switch a, b := f.binary(v, op); x {
	case a:
		return b
	case b:
		return a
	}
	return None
}

// inverted returns x if v is x with every bit inverted, and otherwise None.
func (f folder) inverted(v Value) Value {
	if x, y := f.binary(v, OpXor); f.is(y, -1) {
		return x
	}
	return None
}

// negated returns x if v is 0 - x, and otherwise None.
func (f folder) negated(v Value) Value {
	if zero, x := f.binary(v, OpSub); f.is(zero, 0) {
		return x
	}
	return None
}

// extended returns x if v is a signed or unsigned extension of x, and otherwise None.
func (f folder) extended(v Value) Value { return max(f.unary(v, OpSExt), f.unary(v, OpZExt)) }

// extendedBool is extended for a Bool alone.
func (f folder) extendedBool(v Value) Value {
	if x := f.extended(v); f.Type(x).Kind() == Bool {
		return x
	}
	return None
}

func (f folder) negate(x Value) Value { return f.Binary(OpSub, f.Const(f.Type(x), 0), x) }

// withBits applies op to x and a constant.
func (f folder) withBits(op Op, x Value, c uint64) Value { return f.BinaryInt(op, x, int64(c)) }

// possibleBits has every bit that may be set in a lane of the integer v, so it also bounds v.
func (f folder) possibleBits(v Value) uint64 { return f.possibleBitsWithin(v, 3) }

func (f folder) possibleBitsWithin(v Value, depth int) uint64 {
	in := f.Inst(v)
	k := in.Type.Kind()
	if in.Op == OpConst {
		return uint64(in.Aux)
	}
	if depth == 0 {
		return k.Ones()
	}
	of := func(i int) uint64 { return f.possibleBitsWithin(f.arg(v, i), depth-1) }
	switch in.Op {
	case OpZExt, OpTrunc:
		return of(0) & k.Ones()
	case OpAnd:
		return of(0) & of(1)
	case OpOr, OpXor:
		return of(0) | of(1)
	case OpSelect:
		return of(1) | of(2)
	case OpShl, OpShrU:
		if n, ok := f.ConstBits(f.arg(v, 1)); ok && n < uint64(k.Bits()) {
			return Eval(in.Op, k, k, of(0), n, 0)
		}
	case OpAdd:
		return bitsUpTo(Eval(OpAddSatU, k, k, of(0), of(1), 0))
	case OpMul:
		if a, b := of(0), of(1); productFits(k, a, b) {
			return bitsUpTo(a * b)
		}
	case OpMinU:
		return bitsUpTo(min(of(0), of(1)))
	case OpDivU:
		return bitsUpTo(of(0))
	case OpRemU:
		return bitsUpTo(of(1))
	case OpClz, OpCtz, OpPopcount:
		return bitsUpTo(uint64(k.Bits()))
	}
	return k.Ones()
}

func (f folder) isNonNegative(v Value) bool { return f.possibleBits(v) < f.Type(v).Kind().signBit() }
