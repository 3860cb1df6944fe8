package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// Extract copies one kernel, as Kernels[0] and Funcs[0], and the functions that
// it reaches. The variables are shared with m and keep their numbers.
func Extract(m *ir.Module, kernel int) *ir.Module {
	k := m.Kernels[kernel]
	out := &ir.Module{Funcs: []*ir.Func{m.Funcs[k.Func].Clone()}, Globals: m.Globals, Files: m.Files}
	k.Func = 0
	out.Kernels = []ir.Kernel{k}
	numbers := make([]int64, len(m.Funcs))
	for i := 0; i < len(out.Funcs); i++ {
		eachCall(out.Funcs[i], func(call *ir.Inst) {
			if numbers[call.Aux] == 0 {
				numbers[call.Aux] = int64(len(out.Funcs))
				out.Funcs = append(out.Funcs, m.Funcs[call.Aux].Clone())
			}
			call.Aux = numbers[call.Aux]
		})
	}
	return out
}

func eachCall(f *ir.Func, visit func(call *ir.Inst)) {
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Code {
			if in := f.Inst(v); in.Op == ir.OpCall {
				visit(in)
			}
		}
	}
}
