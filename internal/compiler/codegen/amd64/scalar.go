package amd64

// This file selects operations on integers and pointers in general registers.

import (
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func (l *lowering) scalar(v ir.Value, o ir.Op, t ir.Type, args []ir.Value) vreg {
	if codegen.IsTest(o) {
		return l.setIf(l.test(v))
	}
	x, y := args[0], args[len(args)-1]
	if o.Is(ir.Commutative) {
		x, y = l.constantLast(args)
	}
	if t == ir.TBool && (o == ir.OpAnd || o == ir.OpOr) {
		if r := l.joinTest(o == ir.OpAnd, x, y); r != 0 {
			return r
		}
	}
	switch o {
	case ir.OpAdd:
		return l.add(t, x, y)
	case ir.OpSub:
		if l.isConst(x, 0) {
			return l.apply(neg, t, l.Use(y))
		}
		return l.arithmetic(sub, t, x, y)
	case ir.OpMul:
		if n, ok := l.immediate(y); ok {
			return l.times(t, l.Use(x), int64(n))
		}
		return l.arithmetic(imul, t, x, y)
	case ir.OpAnd:
		return l.and(t, x, y)
	case ir.OpOr:
		return l.arithmetic(or, t, x, y)
	case ir.OpXor:
		return l.arithmetic(xor, t, x, y)
	case ir.OpShl:
		if l.isConst(y, 1) {
			return l.apply(sum, t, l.Use(x), l.Use(x))
		}
		return l.shift(shl, t, x, y)
	case ir.OpShrS:
		return l.shift(sar, t, x, y)
	case ir.OpShrU:
		if n, ok := l.IR.ConstBits(y); ok && n < 32 && t == ir.TI32 && l.Sole(x, ir.OpMulHiU) {
			return l.highProduct(false, t, l.IR.Arg(x, 0), l.IR.Arg(x, 1), int(n))
		}
		return l.shift(shr, t, x, y)
	case ir.OpRotl:
		return l.rotate(t, x, y)
	case ir.OpMulHiS, ir.OpMulHiU:
		return l.highProduct(o == ir.OpMulHiS, t, x, y, 0)
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		return l.divide(o, t, x, y)
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		if l.compare(t, l.Use(x), l.Use(y)) {
			x, y = y, x
		}
		return l.pick([...]condition{less, below, greater, above}[o-ir.OpMinS], t, l.Use(x), l.Use(y))
	case ir.OpAbs:
		return l.pick(negative, t, l.Use(x), l.apply(neg, t, l.Use(x)))
	case ir.OpClz:
		return l.compute(lzcnt, t, x)
	case ir.OpCtz:
		return l.compute(tzcnt, t, x)
	case ir.OpPopcount:
		return l.compute(popcnt, t, x)
	case ir.OpSExt, ir.OpZExt:
		return l.extend(o == ir.OpSExt, t, x)
	case ir.OpTrunc:
		if t == ir.TBool {
			return l.applyImm(and.imm, t, 1, l.Use(x))
		}
		return l.Use(x)
	case ir.OpSelect:
		a, b := l.Use(args[1]), l.Use(y)
		return l.pick(l.condition(x), t, a, b)
	case ir.OpIndex:
		return l.index(v, x, y)
	case ir.OpMaskBits:
		return l.maskBits(x)
	}
	panic("amd64: no instruction for " + o.String() + " " + t.String())
}

func (l *lowering) arithmetic(a alu, t ir.Type, x, y ir.Value) vreg {
	if n, ok := l.immediate(y); ok {
		return l.applyImm(a.imm, t, int(n), l.Use(x))
	}
	return l.compute(a.reg, t, x, y)
}

func (l *lowering) add(t ir.Type, x, y ir.Value) vreg {
	if n, ok := l.immediate(y); ok {
		return l.applyImm(sum, t, int(n), l.Use(x))
	}
	for range 2 {
		if index, scale := l.scaled(y, 1); scale > 1 && l.Uses(y) == 1 {
			return l.lea(t, l.Use(x), l.Use(index), scale)
		}
		if l.Foldable(y) {
			return l.compute(add.reg, t, x, y)
		}
		x, y = y, x
	}
	return l.apply(sum, t, l.Use(x), l.Use(y))
}

func (l *lowering) lea(t ir.Type, base, index vreg, scale int64) vreg {
	in := l.start(lea, t, sizeOf(t))
	in.Mode, in.Use[codegen.Base], in.Use[codegen.Index], in.Scale = 1, base, index, uint8(scale)
	return l.Add(in)
}

func (l *lowering) times(t ir.Type, x vreg, n int64) vreg {
	switch {
	case n == 2 || n == 3 || n == 5 || n == 9:
		return l.lea(t, x, x, n-1)
	case n > 0 && n&(n-1) == 0:
		return l.applyImm(shl.imm, t, bits.TrailingZeros64(uint64(n)), x)
	case n == int64(int32(n)):
		return l.applyImm(imul.imm, t, int(n), x)
	}
	return l.apply(imul.reg, t, x, l.Repeated(t, uint64(n)))
}

func (l *lowering) and(t ir.Type, x, y ir.Value) vreg {
	for _, k := range [...]ir.Kind{ir.I8, ir.I16, ir.I32} {
		if pattern, ok := l.IR.ConstBits(y); ok && pattern == k.Ones() {
			return l.apply(movzx[width(k)], t, l.Use(x))
		}
	}
	for range 2 {
		if l.Sole(y, ir.OpAdd) && l.IR.Arg(y, 0) == x && l.isConst(l.IR.Arg(y, 1), -1) {
			return l.apply(blsr, t, l.Use(x))
		}
		x, y = y, x
	}
	if cleared, kept := l.cleared(x, y); cleared != ir.None {
		return l.compute(andn, t, cleared, kept)
	}
	return l.arithmetic(and, t, x, y)
}

func (l *lowering) shift(a alu, t ir.Type, x, count ir.Value) vreg {
	last := int64(t.Kind().Bits() - 1)
	if n, ok := l.IR.ConstInt(count); ok {
		return l.applyImm(a.imm, t, int(n&last), l.Use(x))
	}
	// The instruction masks its count as OpenCL does.
	if l.IR.Op(count) == ir.OpAnd && l.InLoop(count) && l.isConst(l.IR.Arg(count, 1), last) {
		count = l.IR.Arg(count, 0)
	}
	return l.compute(a.reg, t, x, count)
}

func (l *lowering) rotate(t ir.Type, x, count ir.Value) vreg {
	if n, ok := l.IR.ConstInt(count); ok {
		return l.computeImm(rorx, t, int(-n)&(t.Kind().Bits()-1), x)
	}
	low := l.apply(shr.reg, t, l.Use(x), l.apply(neg, t, l.Use(count)))
	return l.apply(or.reg, t, low, l.apply(shl.reg, t, l.Use(x), l.Use(count)))
}

// highProduct multiplies words in one register, which leaves rax and rdx alone, and shifts them further right.
func (l *lowering) highProduct(signed bool, t ir.Type, x, y ir.Value, shift int) vreg {
	if t == ir.TI64 {
		return l.throughPair([...]op{mulWide, mulSign}[bit(signed)], t, rdx, l.Use(x), l.Use(y))
	}
	var product vreg
	if n, ok := l.IR.ConstInt(y); !ok {
		product = l.apply(imul.reg, ir.TI64, l.extend(signed, ir.TI64, x), l.extend(signed, ir.TI64, y))
	} else if signed {
		product = l.times(ir.TI64, l.extend(signed, ir.TI64, x), n)
	} else {
		product = l.times(ir.TI64, l.extend(signed, ir.TI64, x), int64(uint32(n)))
	}
	return l.applyImm(shr.imm, ir.TI64, 32+shift, product)
}

// throughPair adds an instruction that works on rdx and rax, and leaves the wanted result in one.
func (l *lowering) throughPair(o op, t ir.Type, result reg, x, y vreg) vreg {
	return l.on(inst{Op: o, Size: sizeOf(t), Def: l.NewFor(t), Imm: int32(result), Fold: 1 << codegen.SrcB, Clobbers: 1<<rax | 1<<rdx}, x, y)
}

// divide replaces the divisors that could trap, 0 and -1, by 1.
func (l *lowering) divide(o ir.Op, t ir.Type, x, y ir.Value) vreg {
	signed := o == ir.OpDivS || o == ir.OpRemS
	dividend, divisor := l.Use(x), l.Use(y)
	if n, ok := l.IR.ConstInt(y); !ok || n == 0 || n == -1 {
		if o == ir.OpDivS {
			negated := l.apply(neg, t, dividend)
			l.compareWith(t, divisor, -1)
			dividend = l.pick(equal, t, negated, dividend)
		}
		if signed {
			l.compareWith(t, l.applyImm(sum, t, 1, divisor), 2)
		} else {
			l.compareWith(t, divisor, 1)
		}
		divisor = l.pick(below, t, l.Repeated(t, 1), divisor)
	}
	result := rax
	if o == ir.OpRemS || o == ir.OpRemU {
		result = rdx
	}
	return l.throughPair([...]op{div, idiv}[bit(signed)], t, result, dividend, divisor)
}

func (l *lowering) extend(signed bool, t ir.Type, x ir.Value) vreg {
	from := l.IR.Type(x).Kind()
	switch {
	case from == ir.Bool:
		bit := l.Use(x)
		if t.Size() == 8 && !l.clearsUpperHalf(x) {
			bit = l.apply(movzx[2], t, bit)
		}
		if signed {
			return l.apply(neg, t, bit)
		}
		return bit
	case signed:
		return l.compute(movsx[width(from)], t, x)
	case from == ir.I32 && l.clearsUpperHalf(x), l.IR.Op(x) == ir.OpLoad:
		return l.Use(x)
	}
	return l.compute(movzx[width(from)], t, x)
}

// clearsUpperHalf reports whether x surely comes from a 32-bit instruction.
func (l *lowering) clearsUpperHalf(x ir.Value) bool {
	o := l.IR.Op(x)
	return o >= ir.OpAdd && o <= ir.OpPopcount || o.Is(ir.Compares)
}

func (l *lowering) index(v, base, index ir.Value) vreg {
	if in := l.start(lea, ir.TPtr, 8); l.addressMode(&in, v, true) {
		if in.Mode |= 1; in.Use[codegen.Index] == 0 && in.Mode&stackBased == 0 {
			return l.applyImm(sum, ir.TPtr, int(in.Disp), in.Use[codegen.Base])
		}
		return l.Add(in)
	}
	offset, scale, row := l.Use(index), l.IR.Inst(v).Aux, sum
	if scale < 0 {
		scale, row = -scale, sub.reg
	}
	if scale != 1 {
		offset = l.times(ir.TI64, offset, scale)
	}
	return l.apply(row, ir.TPtr, l.Use(base), offset)
}
