package ir

import "slices"

// wellTyped reports whether an instruction's operands suit it. Unless it is
// variadic, it is known to have the right number of them.
func (c *verifier) wellTyped(in *Inst, args []Value) bool {
	t, x, y, z := in.Type, c.argType(args, 0), c.argType(args, 1), c.argType(args, 2)
	switch op := in.Op; {
	case op == OpPhi:
		return t != TVoid && c.allHave(t, args)
	case op == OpSelect:
		return y == t && z == t && (x == TBool || c.isMask(x, t))
	case op.Is(Compares):
		return x == y && c.isMask(t, x) && accepts(op, x.Kind())
	case op == OpBitcast:
		return t.Size() == x.Size() && t.Size() > 0
	case op.Is(Converts):
		return t.Lanes() == x.Lanes() && converts(op, t.Kind(), x.Kind())
	case op.Is(Lanewise):
		return c.allHave(t, args) && accepts(op, t.Kind())
	case hasMem(op):
		return x == TPtr && c.wellTypedAccess(in, args)
	}
	switch in.Op {
	case OpIndex:
		return t == TPtr && x == TPtr && y == TI64
	case OpToGeneric, OpFromGeneric, OpInSpace:
		result := TPtr
		if in.Op == OpInSpace {
			result = TBool
		}
		return t == result && x == TPtr && uint64(in.Aux) < uint64(Generic) && WritableSpaces.Has(Space(in.Aux))
	case OpSplat:
		return t.IsVector() && x == t.Elem()
	case OpVector:
		lanes := 0
		for _, a := range args {
			if c.Type(a).Kind() != t.Kind() {
				return false
			}
			lanes += c.Type(a).Lanes()
		}
		return lanes == t.Lanes()
	case OpExtract:
		return x.IsVector() && t == x.Elem() && y == TI32
	case OpInsert:
		return t.IsVector() && x == t && y == t.Elem() && z == TI32
	case OpShuffle:
		outside := func(lane uint64) bool { return lane != AnyLane && lane >= uint64(2*x.Lanes()) }
		return x == y && x.IsVector() && t.IsVector() && t.Kind() == x.Kind() &&
			!slices.ContainsFunc(c.WordsAt(in.Aux, t.Lanes()), outside)
	case OpLookUp:
		return t.IsVector() && t.Kind() == I8 && y == t && x == I8.Vector(max(t.Lanes(), LookUpLanes))
	case OpPermute:
		return x.IsVector() && t.Kind() == x.Kind() && y.Kind().IsInt() && y.Lanes() == t.Lanes()
	case OpAny, OpAll:
		return t == TBool && c.isMask(x, x)
	case OpMaskBits:
		return t == TI64 && c.isMask(x, x) && x.Lanes() <= 64
	case OpCall:
		if uint64(in.Aux) >= uint64(len(c.m.Funcs)) {
			return false
		}
		callee := c.m.Funcs[in.Aux]
		return t == callee.Result && slices.EqualFunc(args, callee.Params, func(a, p Value) bool { return c.Type(a) == callee.Type(p) })
	case OpBarrier, OpCollective:
		return c.wellTypedCollective(in, args)
	case OpPrefetch:
		return t == TVoid && x == TPtr
	case OpBranch:
		return t == TVoid && x == TBool
	case OpReturn:
		return t == TVoid && len(args) <= 1 && x == c.Result
	}
	return t == TVoid
}

func (c *verifier) wellTypedAccess(in *Inst, args []Value) bool {
	t, y, z := in.Type, c.argType(args, 1), c.argType(args, 2)
	switch in.Op {
	case OpLoad:
		return t.Size() > 0
	case OpStore:
		return t == TVoid && y.Size() > 0
	case OpAtomic:
		arity := 2
		if in.Mem().Atomic == AtomicCmpXchg {
			arity = 3
		}
		return t >= TI16 && t <= TI64 && len(args) == arity && c.allHave(t, args[1:]) && in.Mem().Atomic < NumAtomicOps
	case OpCopy:
		return t == TVoid && y == TPtr
	case OpLoadMasked:
		return t.Size() > 0 && c.isMask(y, t)
	case OpStoreMasked:
		return t == TVoid && y.Size() > 0 && c.isMask(z, y)
	case OpGather:
		return c.suitsIndexed(t, y, z)
	case OpScatter:
		return t == TVoid && c.suitsIndexed(z, y, c.Type(args[3]))
	}
	return t == TVoid
}

func (c *verifier) wellTypedCollective(in *Inst, args []Value) bool {
	how, t, x := in.Collective(), in.Type, c.argType(args, 0)
	if len(args) != how.Arity(in.Op) || len(args) == 2 && c.Type(args[1]) != TI32 || t.IsVector() {
		return false
	}
	switch {
	case how.Action.Combines():
		return t == x && how.Op < NumOps && how.Op.Is(Lanewise) && how.Op.Arity() == 2 && accepts(how.Op, t.Kind())
	case how.Action == Ballot:
		return in.Op == OpCollective && t == TI32 && x == TBool
	case how.Action == Shuffle:
		return in.Op == OpCollective && t == x && (t.Kind().IsInt() || t.Kind().IsFloat())
	}
	return t == TVoid && (how.Action == Wait || how.Action == Yield && in.Op == OpBarrier)
}

func (c *verifier) suitsIndexed(data, index, mask Type) bool {
	return data.Size() > 0 && isWord(index.Kind()) && data.Lanes()%index.Lanes() == 0 && c.isMask(mask, index.WithKind(data.Kind()))
}

func (c *verifier) argType(args []Value, i int) Type {
	if i < len(args) {
		return c.Type(args[i])
	}
	return TVoid
}

func (c *verifier) allHave(t Type, args []Value) bool {
	return !slices.ContainsFunc(args, func(a Value) bool { return c.Type(a) != t })
}

// isMask reports whether mask has one truth value for each lane of data.
func (c *verifier) isMask(mask, data Type) bool {
	return mask == data.WithKind(Bool) ||
		c.stage == Legal && data.IsVector() && data.Size() > 0 && mask == data.WithKind(IntOfSize(data.Kind().Size()))
}

func isWord(k Kind) bool { return k == I32 || k == I64 }

// accepts reports whether an arithmetic operation or comparison takes operands of kind k.
func accepts(op Op, k Kind) bool {
	switch op {
	case OpAnd, OpOr, OpXor:
		return k.IsInt() || k == Bool
	case OpEq, OpNe:
		return k.IsInt() || k == Bool || k == Ptr
	case OpLtU, OpLeU:
		return k.IsInt() || k == Ptr
	case OpMulLowS, OpMulLowU:
		return k == I64
	case OpDotSS, OpDotUU, OpDotUS, OpDotShorts, OpDotAbs, OpDotSquares:
		return k == I32
	case OpRcpApprox, OpRsqrtApprox:
		return k == F32
	}
	if op >= OpFAdd && op <= OpRint || op >= OpFEq && op <= OpFLe {
		return k.IsFloat()
	}
	return k.IsInt()
}

func converts(op Op, to, from Kind) bool {
	switch op {
	case OpSExt, OpZExt:
		return to.IsInt() && from >= Bool && from < to
	case OpTrunc:
		return to.IsInt() && from.IsInt() && to < from
	case OpTruncSatS, OpTruncSatU:
		return to.IsInt() && from.IsInt() && to+1 == from
	case OpFExt:
		return to == F64 && from == F32
	case OpFTrunc:
		return to == F32 && from == F64
	case OpSToF, OpUToF:
		return to.IsFloat() && isWord(from)
	case OpFToS, OpFToU:
		return isWord(to) && from.IsFloat()
	case OpHalfToF:
		return to == F32 && from == I16
	}
	return to == I16 && from == F32
}
