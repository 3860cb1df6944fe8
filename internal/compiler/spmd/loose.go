package spmd

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// hasLoosePointers reports whether a kernel gets pointers in ways that leave
// the size of their objects unknown, or moves them far outside those objects.
func hasLoosePointers(m *ir.Module) bool {
	seen := map[*abi.Layout]bool{}
	return slices.ContainsFunc(m.Kernels[0].Args, func(a abi.Arg) bool { return holdsAddress(a.Layout, seen) }) ||
		slices.ContainsFunc(m.Funcs, makesLoosePointers)
}

func holdsAddress(l *abi.Layout, seen map[*abi.Layout]bool) bool {
	if l == nil || seen[l] {
		return false
	}
	seen[l] = true
	return l.Scalar == abi.Address || holdsAddress(l.Elem, seen) ||
		slices.ContainsFunc(l.Fields, func(f abi.Field) bool { return holdsAddress(f.Layout, seen) })
}

func makesLoosePointers(f *ir.Func) bool {
	for _, block := range f.Blocks {
		for _, v := range block.Code {
			switch in := f.Inst(v); {
			case in.Type != ir.TPtr:
			case in.Op == ir.OpLoad && in.Mem().Space == ir.Global, in.Op == ir.OpBitcast && !wasPointer(f, f.Arg(v, 0), maxCastDepth):
				return true
			case in.Op == ir.OpIndex:
				if c, ok := f.ConstInt(f.Arg(v, 1)); ok && magnitude(c*in.Aux) >= SmallLimit/2 {
					return true
				}
			}
		}
	}
	return false
}

const maxCastDepth = 5

// wasPointer reports whether an integer was plainly computed from one of the function's pointers.
func wasPointer(f *ir.Func, v ir.Value, depth int) bool {
	return f.Type(v) == ir.TPtr ||
		depth > 0 && f.Op(v).Is(ir.Pure) && slices.ContainsFunc(f.Args(v), func(x ir.Value) bool { return wasPointer(f, x, depth-1) })
}
