package amd64

// A Bool that decides a branch or a select is computed again just before it, as
// flags, if it comes from the same block. Otherwise it is tested in its register.

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// condition sets the flags, and returns what they satisfy if v is true.
func (l *lowering) condition(v ir.Value) condition {
	if x := l.inverted(v); x != ir.None {
		return l.condition(x) ^ 1
	}
	switch o := l.IR.Op(v); {
	case l.Near(v) && codegen.IsTest(o):
		return l.test(v)
	case l.Sole(v, ir.OpAnd):
		l.testBits(ir.TBool, l.IR.Args(v))
	default:
		l.compareWith(ir.TBool, l.Use(v), 0)
	}
	return notEqual
}

// joinTest is the And or Or of two Bools, if one of them need only be flags, and otherwise 0.
func (l *lowering) joinTest(isAnd bool, x, y ir.Value) vreg {
	for range 2 {
		if o := l.IR.Op(y); codegen.IsTest(o) && l.Sole(y, o) {
			return l.pick(l.test(y)^condition(bit(isAnd)), ir.TBool, l.Repeated(ir.TBool, uint64(bit(!isAnd))), l.Use(x))
		}
		x, y = y, x
	}
	return 0
}

func (l *lowering) setIf(c condition) vreg {
	return l.Add(inst{Op: setcc, Def: l.NewFor(ir.TBool), Imm: int32(c)})
}

// pick is c ? x : y.
func (l *lowering) pick(c condition, t ir.Type, x, y vreg) vreg {
	return l.applyImm(cmov, t, int(c), y, x)
}

func (l *lowering) compareWith(t ir.Type, x vreg, n int32) {
	in := l.start(cmp.imm, ir.TVoid, sizeOf(t))
	in.Imm = n
	l.on(in, x)
}

func (l *lowering) testBits(t ir.Type, args []ir.Value) {
	x, y := l.constantLast(args)
	if n, ok := l.immediate(y); ok {
		in := l.start(test.imm, ir.TVoid, sizeOf(t))
		in.Imm = n
		l.of(in, x)
	} else {
		l.of(l.start(test.reg, ir.TVoid, sizeOf(t)), x, y)
	}
}

// orders has the condition of each integer comparison from OpEq on, and the same with its operands swapped.
var orders = [...][2]condition{
	{equal, equal}, {notEqual, notEqual}, {less, greater}, {lessOrEqual, greaterOrEqual}, {below, above}, {belowOrEqual, aboveOrEqual},
}

// test computes a comparison, Any or All as flags.
func (l *lowering) test(v ir.Value) condition {
	o, args := l.IR.Op(v), l.IR.Args(v)
	t := l.IR.Type(args[0])
	switch {
	case t.IsVector():
		return l.testLanes(o == ir.OpAll, args[0])
	case t.Kind().IsFloat():
		return l.compareFloats(o, t, args[0], args[1])
	}
	x, y := l.constantLast(args)
	swapped := x != args[0]
	switch n, ok := l.immediate(y); {
	case ok && n == 0 && l.Sole(x, ir.OpAnd):
		l.testBits(t, l.IR.Args(x))
	case ok:
		l.compareWith(t, l.Use(x), n)
	case l.Foldable(x) || l.Foldable(y):
		l.of(comparison(t), x, y)
	default:
		swapped = swapped != l.compare(t, l.Use(x), l.Use(y))
	}
	return orders[o-ir.OpEq][bit(swapped)]
}

func comparison(t ir.Type) inst {
	return inst{Op: cmp.reg, Size: sizeOf(t), Fold: 1<<codegen.SrcA | 1<<codegen.SrcB}
}

// compare compares two registers, and reports whether it swapped them. If the flags next change in a
// comparison of the same two, this one takes its place: so the caller may add nothing that changes them.
func (l *lowering) compare(t ir.Type, x, y vreg) (swapped bool) {
	later := l.Following()
	for i := len(later) - 1; i >= max(len(later)-chainLooks, 0); i-- {
		in := &later[i]
		if a, b := in.Use[codegen.SrcA], in.Use[codegen.SrcB]; in.Op == cmp.reg && in.Size == sizeOf(t) && (a == x && b == y || a == y && b == x) {
			x, y, swapped = a, b, a != x
			l.Drop(i)
			break
		}
		if !rows[in.Op].has(keepsFlags) {
			break
		}
	}
	l.on(comparison(t), x, y)
	return swapped
}

// compareFloats asks whether y is above x, which a NaN never is.
func (l *lowering) compareFloats(o ir.Op, t ir.Type, x, y ir.Value) condition {
	l.of(l.start(vucomi.of(t), ir.TVoid, 16), y, x)
	switch o {
	case ir.OpFLt:
		return above
	case ir.OpFLe:
		return aboveOrEqual
	}
	l.apply(or.reg, ir.TBool, l.setIf(notEqual), l.setIf(parity))
	return equal ^ condition(bit(o == ir.OpFNe))
}

// testLanes asks whether all, or any, lanes of a mask are true.
func (l *lowering) testLanes(all bool, mask ir.Value) condition {
	if x := l.inverted(mask); x != ir.None {
		return l.testLanes(!all, x) ^ 1
	}
	t := l.IR.Type(mask)
	if l.hasOpposite(mask, chainLooks) {
		return l.testMask(!all, l.opposite(mask), t) ^ 1
	}
	if fillsMask(t) && (l.Sole(mask, ir.OpOr) || l.Sole(mask, ir.OpAnd)) {
		x, y := l.IR.Arg(mask, 0), l.IR.Arg(mask, 1)
		if l.IR.Op(mask) == ir.OpOr {
			return l.testPair(&kortest, all, l.Use(x), l.Use(y), t)
		} else if !all && !l.soleComparison(x) && !l.soleComparison(y) {
			return l.testPair(&ktest, all, l.Use(x), l.Use(y), t)
		}
	}
	return l.testMask(all, l.Use(mask), t)
}

// fillsMask reports whether the instructions on mask registers see no garbage lanes in a type.
func fillsMask(t ir.Type) bool { return codegen.ClassOf(t) == codegen.Mask && t.Lanes() >= 8 }

func (l *lowering) testPair(family *bySize, all bool, x, y vreg, t ir.Type) condition {
	l.on(l.start(family[maskWidth(t)], ir.TVoid, 8), x, y)
	if all {
		return below
	}
	return notEqual
}

// hasOpposite reports whether v joins only inverted masks, so that its opposite takes fewer instructions.
func (l *lowering) hasOpposite(v ir.Value, depth int) bool {
	if x := l.inverted(v); x != ir.None {
		return !l.evex || !l.soleComparison(x) // which AVX-512 negates for nothing
	}
	return depth > 0 && (l.Sole(v, ir.OpOr) || l.Sole(v, ir.OpAnd)) &&
		l.hasOpposite(l.IR.Arg(v, 0), depth-1) && l.hasOpposite(l.IR.Arg(v, 1), depth-1)
}

func (l *lowering) opposite(v ir.Value) vreg {
	if x := l.inverted(v); x != ir.None {
		return l.Use(x)
	}
	t := l.IR.Type(v)
	duals := [...]op{vpor[2], vpand[2]}
	if l.evex {
		duals = [...]op{kor[maskWidth(t)], kand[maskWidth(t)]}
	}
	return l.apply(duals[bit(l.IR.Op(v) == ir.OpOr)], t, l.opposite(l.IR.Arg(v, 0)), l.opposite(l.IR.Arg(v, 1)))
}

func (l *lowering) testMask(all bool, mask vreg, t ir.Type) condition {
	if fillsMask(t) {
		return l.testPair(&kortest, all, mask, mask, t)
	}
	bits, count := l.laneBits(mask, t)
	if all {
		l.compareWith(ir.TI32, bits, int32(int64(1)<<count-1))
		return equal
	}
	l.compareWith(ir.TI32, bits, 0)
	return notEqual
}
