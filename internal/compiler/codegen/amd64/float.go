package amd64

// This file selects floating-point arithmetic and conversions, for scalars and vectors alike.

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func (f *byFloat) of(t ir.Type) op { return f[bit(t.Kind() == ir.F64)+2*bit(!t.IsVector())] }

var floatOps = [ir.NumOps]*byFloat{
	ir.OpFAdd: &vadd, ir.OpFSub: &vsub, ir.OpFMul: &vmul, ir.OpFDiv: &vdiv, ir.OpFMin: &vmin, ir.OpFMax: &vmax,
}

// The immediates of vround, which also keep it from reporting inexact results.
const (
	toNearest = 8 + iota
	downwards
	upwards
	towardsZero
)

func (l *lowering) float(o ir.Op, t ir.Type, args []ir.Value) vreg {
	x, k := args[0], t.Kind()
	sign := uint64(1) << (k.Bits() - 1)
	switch o {
	case ir.OpFMA:
		return l.fma(t, x, args[1], args[2])
	case ir.OpFMul:
		if x, y := l.constantLast(args); l.isTwo(y) {
			return l.apply(vadd.of(t), t, l.Use(x), l.Use(x))
		}
	case ir.OpFNeg:
		return l.apply(vxorp[width(k)], t, l.Use(x), l.Repeated(t, sign))
	case ir.OpFAbs:
		return l.apply(vandp[width(k)], t, l.Use(x), l.Repeated(t, sign-1))
	case ir.OpSqrt:
		return l.unary(vsqrt.of(t), t, 0, x)
	case ir.OpFloor, ir.OpCeil, ir.OpFTruncate, ir.OpRint:
		return l.unary(vround.of(t), t, [...]int{downwards, upwards, towardsZero, toNearest}[o-ir.OpFloor], x)
	case ir.OpRcpApprox:
		return l.unary([...]*byFloat{&vrcp, &vrcp14}[bit(l.evex)].of(t), t, 0, x)
	case ir.OpRsqrtApprox:
		return l.unary([...]*byFloat{&vrsqrt, &vrsqrt14}[bit(l.evex)].of(t), t, 0, x)
	}
	return l.compute(floatOps[o].of(t), t, x, args[1])
}

// isTwo reports whether v is 2.0, which in both formats is the top bit of the exponent.
func (l *lowering) isTwo(v ir.Value) bool { return l.isConst(v, 1<<(l.IR.Type(v).Kind().Bits()-2)) }

// unary gives a scalar instruction its operand twice: the first supplies the
// upper lanes, and any other register would be a false dependence.
func (l *lowering) unary(o op, t ir.Type, imm int, x ir.Value) vreg {
	if t.IsVector() {
		return l.computeImm(o, t, imm, x)
	}
	return l.applyImm(o, t, imm, l.Use(x), l.Use(x))
}

func (l *lowering) fma(t ir.Type, x, y, z ir.Value) vreg {
	var negated [2]uint8
	unsigned := func(v ir.Value, term int) ir.Value {
		if l.IR.Op(v) != ir.OpFNeg || !l.InLoop(v) {
			return v
		}
		negated[term] ^= 1
		return l.IR.Arg(v, 0)
	}
	x, y, z = unsigned(x, 0), unsigned(y, 0), unsigned(z, 1)
	const anySource = 1<<codegen.SrcA | 1<<codegen.SrcB | 1<<codegen.SrcC
	in := inst{Op: vfma[negated[0]][negated[1]].of(t), Size: sizeOf(t), Def: l.NewFor(t), Tie: anySource, Fold: anySource}
	return l.of(in, x, y, z)
}

// conversion is the row that converts between integers and floats.
func conversion(o ir.Op, to, from ir.Type) op {
	if o == ir.OpSToF || o == ir.OpUToF {
		return vcvtToFloat[bit(o == ir.OpUToF)][from.Kind().Size()/8].of(to)
	}
	return vcvtToInt[bit(o == ir.OpFToU)][to.Kind().Size()/8].of(from)
}

func (l *lowering) convert(o ir.Op, t ir.Type, x ir.Value) vreg {
	from := l.IR.Type(x)
	var row op
	switch {
	case o == ir.OpHalfToF:
		row = vcvtph2ps
	case o == ir.OpFToHalf:
		row = vcvtps2ph
	case o == ir.OpFExt && t.IsVector():
		row = vcvtps2pd
	case o == ir.OpFTrunc && t.IsVector():
		row = vcvtpd2ps
	case o == ir.OpFExt:
		return l.unary(vcvtss2sd, t, 0, x)
	case o == ir.OpFTrunc:
		return l.unary(vcvtsd2ss, t, 0, x)
	case o == ir.OpFToS && t.IsVector() && t.Kind() == ir.I32 && from.Kind() == ir.F32 && l.Sole(x, ir.OpRint):
		row, x = vcvtps2dq, l.IR.Arg(x, 0)
	case t.IsVector():
		row = conversion(o, t, from)
	case t.Kind().IsFloat():
		in := l.start(conversion(o, t, from), t, sizeOf(from))
		in.Use[codegen.SrcA] = l.Repeated(t, 0)
		return l.of(in, ir.None, x)
	default:
		return l.compute(conversion(o, t, from), t, x)
	}
	return l.of(l.start(row, t, max(sizeOf(t), sizeOf(from))), x)
}
