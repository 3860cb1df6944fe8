// Package lower links checked translation units and turns what their kernels
// reach into one IR module in item form.
//
// Linking trees, not IR, means that a function that no kernel reaches is never
// lowered, whether it is in the same unit, another, or the built-in library.
package lower

import (
	"slices"
	"strconv"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

type module struct {
	*ir.Module
	*linker
	funcs     map[version]int
	queue     []version // parallel to Funcs
	globals   map[*ast.Symbol]int
	files     map[string]int
	names     map[string]int
	dataBytes [len(maxDataBytes)]int64

	converges  bool // some function has a collective of a sub-group
	departures map[*ir.Func][]departure
}

// version is a function to lower. A kernel that takes a struct receives it
// differently from a launch than from a call, so it can have two.
type version struct {
	sym      *ast.Symbol
	launched bool
}

func newModule(l *linker) *module {
	return &module{Module: new(ir.Module), linker: l, funcs: map[version]int{}, departures: map[*ir.Func][]departure{},
		globals: map[*ast.Symbol]int{}, files: map[string]int{}, names: map[string]int{}}
}

// Evaluate returns the lanes of an expression that names no variable, if it folds to a constant.
func Evaluate(n *ast.Node) (lanes []uint64, ok bool) {
	f := newModule(new(linker)).newFunction(ir.NewFunc("", ir.TVoid))
	v := f.value(n)
	lanes = make([]uint64, n.Type.Count())
	for i := range lanes {
		lanes[i], ok = f.ConstLane(v, i)
	}
	return lanes, ok || f.Op(v) == ir.OpUndef
}

// Module lowers the units. Call it within log.Run.
func Module(units []*ast.Unit, log *source.Log) *ir.Module {
	m := newModule(link(units, log))
	if log.Failed() {
		return nil
	}
	for _, u := range units {
		for _, sym := range u.Definitions {
			if sym.Class == ast.Func && sym.Kernel != nil && m.exports[sym.Name] == sym {
				number := m.function(version{sym, slices.ContainsFunc(sym.Type.Params, (*types.Type).IsAggregate)})
				m.Kernels = append(m.Kernels, ir.Kernel{Signature: *sym.Kernel, Func: number})
			}
		}
	}
	for i := 0; i < len(m.queue); i++ {
		m.lowerFunction(m.Funcs[i], m.queue[i])
	}
	m.keepLoopsWhole()
	return m.Module
}

// function returns the number of a function, and queues it if it is new.
func (m *module) function(v version) int {
	if number, ok := m.funcs[v]; ok {
		return number
	}
	t := v.sym.Type
	f := ir.NewFunc(m.uniqueName(v.sym.Name), t.Elem.IR())
	if f.Inlining = v.sym.Inlining; t.Elem.IsAggregate() {
		f.Result = ir.TVoid
		f.AddParam(ir.TPtr)
	}
	for _, param := range t.Params {
		f.AddParam(param.IR())
	}
	m.funcs[v] = len(m.Funcs)
	m.Funcs, m.queue = append(m.Funcs, f), append(m.queue, v)
	return len(m.Funcs) - 1
}

func (m *module) uniqueName(name string) string {
	if m.names[name]++; m.names[name] > 1 {
		return name + "." + strconv.Itoa(m.names[name])
	}
	return name
}

func (m *module) position(line source.Line) ir.Pos {
	number, ok := m.files[line.File]
	if !ok {
		number = len(m.Files)
		m.files[line.File], m.Files = number, append(m.Files, line.File)
	}
	return ir.MakePos(number, line.Number)
}
