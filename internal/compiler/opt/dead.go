package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// RemoveDead drops the instructions that no effect or branch depends on.
func RemoveDead(f *ir.Func) { removeUnused(f, (*ir.Inst).HasEffect) }

// removeDeadArithmetic is RemoveDead, but keeps every load.
func removeDeadArithmetic(f *ir.Func) {
	removeUnused(f, func(in *ir.Inst) bool { return in.Op.Is(ir.Reads) || in.HasEffect() })
}

func removeUnused(f *ir.Func, stays func(*ir.Inst) bool) {
	live := make([]bool, len(f.Insts))
	work := make([]ir.Value, 0, 64)
	for b := range f.Blocks {
		for _, root := range f.Blocks[b].Code {
			if !stays(f.Inst(root)) {
				continue
			}
			live[root] = true
			for work = append(work, root); len(work) > 0; {
				v := work[len(work)-1]
				work = work[:len(work)-1]
				for _, a := range f.Args(v) {
					if !live[a] {
						live[a] = true
						work = append(work, a)
					}
				}
			}
		}
	}
	for b := range f.Blocks {
		f.Blocks[b].Code = slices.DeleteFunc(f.Blocks[b].Code, func(v ir.Value) bool { return !live[v] })
	}
}
