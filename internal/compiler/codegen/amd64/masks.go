package amd64

// This file selects what makes and uses masks: mask registers with AVX-512, and
// vectors of all-ones lanes without.

import (
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/legal"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// The predicates of vcmp and vpcmp. The bit of isNotEqual negates any of them.
const (
	isEqual       = 0
	isLess        = 1
	isLessOrEqual = 2
	isNotEqual    = 4
)

var predicates = [ir.NumOps]int32{
	ir.OpEq: isEqual, ir.OpNe: isNotEqual, ir.OpLtS: isLess, ir.OpLeS: isLessOrEqual, ir.OpLtU: isLess, ir.OpLeU: isLessOrEqual,
	ir.OpFEq: isEqual, ir.OpFNe: isNotEqual, ir.OpFLt: isLess, ir.OpFLe: isLessOrEqual,
}

// maskWidth indexes the instructions for a Bool vector.
func maskWidth(t ir.Type) int { return log2(max(t.Lanes()/8, 1)) }

// compareLanes computes a comparison as a mask. With AVX-512 it may be negated, and is false wherever guard is.
func (l *lowering) compareLanes(v ir.Value, guard vreg, negated bool) vreg {
	o, x, y := l.IR.Op(v), l.IR.Arg(v, 0), l.IR.Arg(v, 1)
	t := l.IR.Type(x)
	w, result, predicate := width(t.Kind()), t, predicates[o]
	if l.evex {
		result = ir.Bool.Vector(max(t.Lanes(), 2))
	}
	// Only the second operand may be memory.
	swap := func(mirror int32) {
		if l.IR.Op(x) == ir.OpConst || l.Foldable(x) && l.IR.Op(y) != ir.OpConst {
			x, y = y, x
			if predicate == isLess || predicate == isLessOrEqual {
				predicate = mirror - predicate
			}
		}
	}
	var row op
	switch {
	case t.Kind().IsFloat():
		swap(15)
		row = [...]*byFloat{&vcmp, &vcmpK}[bit(l.evex)].of(t)
	case !l.evex && o == ir.OpEq:
		row = vpcmpeq[w]
	case !l.evex:
		row, x, y = vpcmpgt[w], y, x
	case o <= ir.OpNe && l.isConst(y, 0) && l.Sole(x, ir.OpAnd):
		row, x, y = [...]op{vptestnm[w], vptestm[w]}[uint8(o-ir.OpEq)^bit(negated)], l.IR.Arg(x, 0), l.IR.Arg(x, 1)
	default:
		swap(7)
		row = [...]op{vpcmp[w], vpcmpu[w]}[bit(o >= ir.OpLtU)]
	}
	in := l.start(row, result, sizeOf(t))
	in.Imm, in.Use[codegen.Guard] = predicate^int32(bit(negated))*isNotEqual, guard
	return l.of(in, x, y)
}

func (l *lowering) soleComparison(v ir.Value) bool {
	return l.IR.Op(v).Is(ir.Compares) && l.Sole(v, l.IR.Op(v))
}

func (l *lowering) maskLogic(o ir.Op, t ir.Type, x, y ir.Value) vreg {
	w := maskWidth(t)
	switch {
	case o == ir.OpOr:
		return l.compute(kor[w], t, x, y)
	case o == ir.OpXor && l.isConst(y, -1) && l.soleComparison(x):
		return l.compareLanes(x, 0, true)
	case o == ir.OpXor && l.isConst(y, -1):
		return l.compute(knot[w], t, x)
	case o == ir.OpXor:
		return l.compute(kxor[w], t, x, y)
	}
	if cleared, kept := l.cleared(x, y); cleared != ir.None {
		if l.soleComparison(cleared) {
			return l.compareLanes(cleared, l.Use(kept), true)
		}
		return l.compute(kandn[w], t, cleared, kept)
	}
	for range 2 {
		if l.soleComparison(y) {
			return l.compareLanes(y, l.Use(x), false)
		}
		x, y = y, x
	}
	return l.compute(kand[w], t, x, y)
}

// laneBits moves a mask to a general register, and says how many bits it takes
// there: one for each lane, or two for 16-bit ones. The others are zero.
func (l *lowering) laneBits(mask vreg, t ir.Type) (bits vreg, count int) {
	count, whole := t.Lanes(), t.Size() >= 16
	switch {
	case l.evex:
		bits, whole = l.apply(kmovTo[maskWidth(t)], ir.TI64, mask), count >= 8
	case t.Kind() == ir.I16:
		bits, count = l.on(l.start(vmovmsk[0], ir.TI32, sizeOf(t)), mask), 2*count
	default:
		bits = l.on(l.start(vmovmsk[width(t.Kind())], ir.TI32, sizeOf(t)), mask)
	}
	if !whole {
		bits = l.applyImm(and.imm, ir.TI32, 1<<count-1, bits)
	}
	return bits, count
}

func (l *lowering) maskBits(mask ir.Value) vreg {
	t := l.IR.Type(mask)
	if t.Kind() != ir.I16 {
		bits, _ := l.laneBits(l.Use(mask), t)
		return bits
	}
	low := l.Use(mask)
	packed := l.apply(vpackss[0], bytesOf(16), low, l.chunk(low, t.Size(), 16, t.Size()/32))
	bits, _ := l.laneBits(packed, bytesOf(t.Lanes()))
	return bits
}

// splatBool makes a mask of one Bool, for lanes of type t.
func (l *lowering) splatBool(c ir.Value, t ir.Type) vreg {
	ones := l.extend(true, ir.TI64, c)
	if l.evex {
		return l.apply(kmovFrom, ir.Bool.Vector(max(t.Lanes(), 2)), ones)
	}
	return l.toVector(ones, ir.TI64)
}

// blend is a select of vectors or of scalar floats.
func (l *lowering) blend(t ir.Type, c, x, y ir.Value) vreg {
	if not := l.inverted(c); not != ir.None {
		c, x, y = not, y, x
	}
	if r := l.permuteTwo(t, c, x, y); r != 0 {
		return r
	}
	var mask vreg
	switch w := width(t.Kind()); {
	case !t.IsVector() && l.Near(c) && l.IR.Op(c).Is(ir.Compares) && l.IR.Type(l.IR.Arg(c, 0)) == t:
		mask = l.compareLanes(c, 0, false)
	case !t.IsVector():
		mask = l.splatBool(c, t)
	case !l.evex && w >= 2 && l.IR.Op(c) == ir.OpLtS && l.Near(c) && l.isConst(l.IR.Arg(c, 1), 0):
		// The blend looks at signs alone.
		return l.compute(vblendv[w], t, y, x, l.IR.Arg(c, 0))
	case !l.evex && w >= 2 && l.clearBit(c) >= 0:
		in := l.start(vblendv[w], t, sizeOf(t))
		in.Use[codegen.SrcC] = l.applyImm(vpsllImm[w], t, t.Kind().Bits()-1-l.clearBit(c), l.Use(l.IR.Arg(l.IR.Arg(c, 0), 0)))
		return l.of(in, x, y)
	default:
		mask = l.Use(c)
	}
	if l.evex {
		return l.blendUnderMask(t, mask, x, y)
	}
	var in inst
	switch w := width(t.Kind()); {
	case l.isConst(y, 0):
		in, y = l.start(vpand[w], t, sizeOf(t)), ir.None
	case l.isConst(x, 0):
		in, x, y = l.start(vpandn[w], t, sizeOf(t)), y, ir.None
	case l.isConst(x, -1):
		in, x, y = l.start(vpor[w], t, sizeOf(t)), y, ir.None
	default:
		in = l.start(vblendv[w], t, sizeOf(t))
		in.Use[codegen.SrcC] = mask
		return l.of(in, y, x)
	}
	in.Use[codegen.SrcA] = mask
	return l.of(in, y, x)
}

// clearBit returns n if c, which has one use, is "x & 1<<n == 0", and otherwise -1.
func (l *lowering) clearBit(c ir.Value) int {
	if l.Sole(c, ir.OpEq) && l.isConst(l.IR.Arg(c, 1), 0) && l.Sole(l.IR.Arg(c, 0), ir.OpAnd) {
		if pattern, ok := l.IR.ConstBits(l.IR.Arg(l.IR.Arg(c, 0), 1)); ok && bits.OnesCount64(pattern) == 1 {
			return bits.TrailingZeros64(pattern)
		}
	}
	return -1
}

// blendUnderMask lets the instruction that computes x keep y's lanes itself, if it can.
func (l *lowering) blendUnderMask(t ir.Type, mask vreg, x, y ir.Value) vreg {
	k := t.Kind()
	in := l.start(vpblendm[width(k)], t, sizeOf(t))
	in.Use[codegen.Guard] = mask
	o := l.IR.Op(x)
	lanewise := o >= ir.OpAdd && o <= ir.OpRsqrtApprox && (k.Size() >= 4 || !legal.IsLogic(o))
	if t.IsVector() && (lanewise || o == ir.OpLookUp || o == ir.OpPermute) && l.Sole(x, o) {
		computed := l.Lower(x)
		// Wider lanes may be rotated by a shuffle, whose mask would be for bytes.
		if last := l.Last(); last.Def == computed && (last.Op != vpshufb || k == ir.I8) && l.merge(last, y) {
			last.Use[codegen.Guard] = mask
			return computed
		}
		in.Use[codegen.SrcB] = computed
		return l.of(in, y)
	}
	if l.isConst(y, 0) {
		in = l.start(vmovdqu[width(k)], t, sizeOf(t))
		in.Mode, in.Use[codegen.Guard] = zeroes, mask
		return l.of(in, x)
	}
	return l.of(in, y, x)
}

// merge reports whether it could make an instruction give old where its mask is false.
func (l *lowering) merge(in *inst, old ir.Value) bool {
	switch {
	case !rows[in.Op].has(masked):
		return false
	case l.isConst(old, 0):
		in.Mode |= zeroes
	case in.Tie == 0:
		in.Tie, in.Use[codegen.SrcC] = 1<<codegen.SrcC, l.Use(old)
	default:
		i := slices.Index(in.Use[:codegen.Guard], l.Use(old))
		if i < 0 || in.Tie>>i&1 == 0 {
			return false
		}
		in.Tie, in.Fold = 1<<i, in.Fold&^(1<<i)
	}
	return true
}

// rearrangeMask selects the ways in which legal form takes masks apart and joins them.
func (l *lowering) rearrangeMask(v ir.Value, o ir.Op, t ir.Type, args []ir.Value) vreg {
	switch half := t.Lanes() / 2; {
	case o == ir.OpSplat:
		return l.splatBool(args[0], t)
	case o == ir.OpVector && half >= 8:
		return l.compute(kunpck[maskWidth(t)], t, args[1], args[0])
	case o == ir.OpVector:
		low := l.apply(kand[0], t, l.Use(args[0]), l.Repeated(ir.Bool.Vector(half), 1))
		return l.apply(kor[0], t, low, l.applyImm(kshiftl, t, half, l.Use(args[1])))
	}
	if first := int(l.IR.Words(v)[0]); first != 0 {
		return l.applyImm(kshiftr, t, first, l.Use(args[0]))
	}
	return l.Use(args[0])
}
