package analysis

import (
	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

// Few kernels declare every input const, so to learn what one does with its
// arguments we compile its source and follow each pointer to the loads and stores.
// Only a write that is seen counts as one, and atomic updates may overlap as reads do.

type use uint8

const (
	reads use = 1 << iota
	writes
)

// useOf falls back on the memory's flags if there is no source, or it does not compile here.
func (kernel *object) useOf(index int, memory *object) use {
	if memory.Kind == trace.Pipe {
		return 0
	}
	if kernel != nil && kernel.parent != nil {
		program := kernel.parent
		if program.uses == nil {
			program.uses = kernelUses(program.Text, program.options)
		}
		if uses := program.uses[kernel.Text]; index < len(uses) {
			return uses[index]
		}
	}
	if memory.Flags&driver.MEM_WRITE_ONLY != 0 {
		return writes
	}
	return reads
}

func kernelUses(source, options string) map[string][]use {
	found := map[string][]use{}
	program, _, err := compiler.Build(compiler.Source{Name: "source", Text: source}, options)
	if err != nil {
		return found
	}
	m := program.Module()
	summaries := make([][]use, len(m.Funcs))
	for _, k := range m.Kernels {
		uses := parameterUses(m, k.Func, summaries)
		for i, arg := range k.Args {
			if arg.Kind == abi.ArgImage && arg.Access == abi.ReadOnly {
				uses[i] = reads
			} else if arg.Kind == abi.ArgImage {
				uses[i] = writes
			}
		}
		found[k.Name] = uses
	}
	return found
}

func parameterUses(m *ir.Module, function int, summaries [][]use) []use {
	if summaries[function] != nil {
		return summaries[function]
	}
	f := m.Funcs[function]
	uses := make([]use, len(f.Params))
	summaries[function] = uses
	origin := origins(f)
	mark := func(pointer ir.Value, u use) {
		if origin[pointer] > 0 {
			uses[origin[pointer]-1] |= u
		}
	}
	for _, block := range f.Blocks {
		for _, v := range block.Code {
			switch args := f.Args(v); f.Op(v) {
			case ir.OpLoad, ir.OpAtomic:
				mark(args[0], reads)
			case ir.OpStore:
				mark(args[0], writes)
			case ir.OpCopy:
				mark(args[0], writes)
				mark(args[1], reads)
			case ir.OpCall:
				for i, u := range parameterUses(m, int(f.Inst(v).Aux), summaries) {
					mark(args[i], u)
				}
			}
		}
	}
	return uses
}

// origins gives each pointer the number, from 1, of a parameter that it may derive from.
func origins(f *ir.Func) []int {
	origin := make([]int, len(f.Insts))
	for i, p := range f.Params {
		if f.Type(p) == ir.TPtr {
			origin[p] = i + 1
		}
	}
	for changed := true; changed; {
		changed = false
		for v := range ir.Value(len(f.Insts)) {
			if origin[v] != 0 || f.Type(v) != ir.TPtr || f.Op(v) == ir.OpLoad {
				continue
			}
			for _, arg := range f.Args(v) {
				if origin[arg] != 0 {
					origin[v], changed = origin[arg], true
					break
				}
			}
		}
	}
	return origin
}
