package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// dropIdle removes the masks, limits and conversions that intervals show to change
// nothing, and the care that a division takes over a sign that its operand cannot have.
func dropIdle(u *unit) (changed bool) {
	dom := ir.Dominators(u.Func)
	s := FindIntervals(u.Func, dom, nil)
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
	return changed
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
