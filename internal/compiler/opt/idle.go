package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// dropIdle removes the masks, limits and conversions that intervals show to change
// nothing, and the care that a division takes over a sign that its operand cannot have.
func dropIdle(u *unit) (changed bool) {
	dom := ir.Dominators(u.Func)
	s := FindIntervals(u.Func, dom, u.facts.LastID)
	for _, b := range dom.Order {
		for _, v := range u.Blocks[b].Code {
			if same := s.unchangedOperand(v); same != ir.None {
				u.Replace(v, same)
				changed = true
			} else if op := u.Op(v); (op == ir.OpDivS || op == ir.OpRemS) && s.Of(u.Arg(v, 0), true).Low >= 0 && s.Of(u.Arg(v, 1), true).Low >= 0 {
				u.Inst(v).Op, changed = unsignedForms[op], true
			}
		}
	}
	if changed {
		u.Resolve()
	}
	return s.divideWords() || changed
}

// divideWords makes 32-bit divisions of those whose 64-bit operands are small, as ids are. Wide ones are far dearer in lanes.
func (s *Intervals) divideWords() bool {
	isSmall := func(v ir.Value) bool {
		op := s.Op(v)
		return (op == ir.OpDivU || op == ir.OpRemU) && s.Type(v) == ir.TI64 && s.fits(s.Arg(v, 0), ir.I32, false) && s.fits(s.Arg(v, 1), ir.I32, false)
	}
	small := map[ir.Value]bool{}
	for _, block := range s.Blocks {
		for _, v := range block.Code {
			if isSmall(v) {
				small[v] = true
			}
		}
	}
	if len(small) == 0 {
		return false
	}
	s.Rewrite(func(b *ir.Builder, v ir.Value) bool {
		if small[v] {
			x, y := b.Convert(ir.OpTrunc, ir.I32, b.Arg(v, 0)), b.Convert(ir.OpTrunc, ir.I32, b.Arg(v, 1))
			b.Replace(v, b.Convert(ir.OpZExt, ir.I64, b.Binary(b.Op(v), x, y)))
		}
		return small[v]
	})
	return true
}

func (s *Intervals) unchangedOperand(v ir.Value) ir.Value {
	switch op, args := s.Op(v), s.Args(v); op {
	case ir.OpSExt, ir.OpZExt:
		if cut := args[0]; s.Op(cut) == ir.OpTrunc && s.Type(s.Arg(cut, 0)) == s.Type(v) && s.fits(s.Arg(cut, 0), s.Type(cut).Kind(), op == ir.OpSExt) {
			return s.Arg(cut, 0)
		}
	case ir.OpAnd:
		if mask, ok := s.ConstInt(args[1]); ok && mask > 0 && mask < farthest && mask&(mask+1) == 0 && s.Of(args[0], false).within(Interval{0, mask}) {
			return args[0]
		}
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		x, y := s.Of(args[0], readsSigned[op]), s.Of(args[1], readsSigned[op])
		if x != anything && y != anything && (op <= ir.OpMinU && x.High <= y.Low || op > ir.OpMinU && x.Low >= y.High) {
			return args[0]
		}
	}
	return ir.None
}
