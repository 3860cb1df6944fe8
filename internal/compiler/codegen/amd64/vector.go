package amd64

// This file selects operations on vectors of integers.

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/legal"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

var integerOps = [ir.NumOps]*bySize{
	ir.OpAdd: &vpadd, ir.OpSub: &vpsub, ir.OpMul: &vpmull, ir.OpMulHiS: &vpmulh, ir.OpMulHiU: &vpmulhu,
	ir.OpMulLowS: &vpmuldq, ir.OpMulLowU: &vpmuludq, ir.OpAnd: &vpand, ir.OpOr: &vpor, ir.OpXor: &vpxor,
	ir.OpMinS: &vpmins, ir.OpMinU: &vpminu, ir.OpMaxS: &vpmaxs, ir.OpMaxU: &vpmaxu,
	ir.OpAddSatS: &vpadds, ir.OpAddSatU: &vpaddus, ir.OpSubSatS: &vpsubs, ir.OpSubSatU: &vpsubus,
	ir.OpAbs: &vpabs, ir.OpClz: &vplzcnt,
}

// shifts has the forms of a shift: by an immediate, by a count for each lane, and for words by one count in a register.
type shifts struct {
	constant, variable bySize
	words              op
}

var shiftOps = [...]shifts{{vpsllImm, vpsllv, vpsllw}, {vpsraImm, vpsrav, vpsraw}, {vpsrlImm, vpsrlv, vpsrlw}, {vprolImm, vprolv, 0}}

func shiftsOf(o ir.Op) *shifts { return &shiftOps[o-ir.OpShl] }

func (l *lowering) vector(v ir.Value, o ir.Op, t ir.Type, args []ir.Value) vreg {
	x, w := args[0], width(t.Kind())
	from := l.IR.Type(x)
	if r := l.moveBytes(v, t); r != 0 {
		return r
	}
	switch {
	case o == ir.OpShl && l.isConst(args[1], 1):
		return l.apply(vpadd[w], t, l.Use(x), l.Use(x)) // more ports add than shift
	case o >= ir.OpShl && o <= ir.OpRotl:
		return l.shiftLanes(shiftsOf(o), t, x, args[1])
	case o.Is(ir.Converts) && from.Kind() == ir.Bool:
		ones := l.compute(vpmovm2[w], t, x)
		if o == ir.OpZExt {
			return l.apply(vpabs[w], t, ones)
		}
		return ones
	case o == ir.OpSExt:
		return l.compute(vpmovsx[width(from.Kind())][w], t, x)
	case o == ir.OpZExt:
		return l.compute(vpmovzx[width(from.Kind())][w], t, x)
	case o == ir.OpTrunc:
		return l.of(l.start(vpmov[w][width(from.Kind())], t, sizeOf(from)), x)
	case isSaturation(o):
		return l.packOne(o, t, x)
	case o == ir.OpPopcount:
		return l.popcount(t, x)
	case o.IsDot():
		return l.dot(o, t, x, args[1], args[2])
	case legal.IsLogic(o):
		if r := l.logic(v, o, t, args); r != 0 {
			return r
		}
	}
	return l.compute(integerOps[o][w], t, args...)
}

func (l *lowering) shiftLanes(forms *shifts, t ir.Type, x, count ir.Value) vreg {
	w := width(t.Kind())
	if n, ok := l.IR.ConstBits(count); ok {
		return l.computeImm(forms.constant[w], t, int(n)&(t.Kind().Bits()-1), x)
	}
	if t.Kind() == ir.I16 && !l.evex {
		return l.apply(forms.words, t, l.Use(x), l.useAsCount(count))
	}
	return l.compute(forms.variable[w], t, x, count)
}

// wordCount is a splat as shifts of words take it: alone in the first lane.
type wordCount struct {
	reg  vreg
	uses int
}

// useAsCount returns the register of that form, which all the shifts share.
func (l *lowering) useAsCount(splat ir.Value) vreg {
	c := l.counts[splat]
	if c.uses++; c.reg == 0 {
		c.reg = l.NewFor(bytesOf(16))
		l.Use(splat) // or it would not be lowered
	}
	l.counts[splat] = c
	return c.reg
}

// lowerCount makes that register, and the splat itself if anything else uses it.
func (l *lowering) lowerCount(splat ir.Value) vreg {
	c := l.counts[splat]
	delete(l.counts, splat)
	l.on(inst{Op: vmovd, Size: 16, Def: c.reg}, l.apply(movzx[1], ir.TI32, l.Use(l.IR.Arg(splat, 0))))
	if c.uses == l.Uses(splat) {
		return c.reg
	}
	return l.lower(splat)
}

// logic returns one instruction that does the work of several, or 0.
func (l *lowering) logic(v ir.Value, o ir.Op, t ir.Type, args []ir.Value) vreg {
	if l.evex {
		if r := l.ternaryLogic(v, t); r != 0 {
			return r
		}
	}
	if x, y := l.cleared(args[0], args[1]); o == ir.OpAnd && x != ir.None {
		return l.compute(vpandn[width(t.Kind())], t, x, y)
	}
	return 0
}

func (l *lowering) ternaryLogic(v ir.Value, t ir.Type) vreg {
	opens := func(a ir.Value, depth int) bool {
		return depth > 0 && l.Sole(a, l.IR.Op(a)) || depth >= 0 && l.inverted(a) != ir.None
	}
	for _, depths := range [...][2]int{{3, 3}, {3, 0}, {0, 3}, {1, 0}, {0, 1}} {
		var f legal.Formula
		table, ok := f.Read(l.IR, v, depths, opens)
		if !ok {
			continue
		}
		// Of two values, vpandn does as well and overwrites neither.
		if f.Ops < 2 || f.Count == 0 || f.Ops == 2 && f.Count == 2 && l.IR.Op(v) == ir.OpAnd {
			return 0
		}
		sources := uint8(1<<f.Count - 1)
		in := inst{Op: vpternlog[width(t.Kind())], Size: sizeOf(t), Def: l.NewFor(t), Imm: int32(table), Tie: sources}
		if f.Count == len(f.Leaves) {
			in.Fold = sources
		}
		l.fill(&in, f.Leaves[:f.Count]...)
		for i := f.Count; i < len(f.Leaves); i++ {
			in.Use[i] = in.Use[codegen.SrcA]
		}
		return l.Add(in)
	}
	return 0
}
