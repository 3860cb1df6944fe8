package lower

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// maxExpandedNodes bounds the library functions that are expanded in place of a call.
const maxExpandedNodes = 160

// call calls a function. One that gives an aggregate writes it to result.
func (f *function) call(n *ast.Node, result ir.Value) ir.Value {
	callee, mark := f.m.definition(n.Sym, n.Pos), len(f.values)
	if result != ir.None {
		f.values = append(f.values, result)
	}
	f.operands(n.List)
	f.locate(n.Pos)
	if callee.Unit == nil && callee.Inlining != ir.InlineNever && callee.Nodes <= maxExpandedNodes {
		if steps, last, ok := straightLine(callee.Body); ok {
			return f.expand(callee, f.take(mark), steps, last)
		}
	}
	number := f.m.function(version{sym: callee})
	return f.Raw(ir.OpCall, f.m.Funcs[number].Result, int64(number), 0, f.take(mark)...)
}

// straightLine splits a body with no control statements into its steps and the expression that it returns.
func straightLine(body *ast.Node) (steps []*ast.Node, result *ast.Node, ok bool) {
	steps = body.List
	if last := len(steps) - 1; last >= 0 && steps[last].Kind == ast.Return {
		steps, result = steps[:last], steps[last].X
	}
	return steps, result, plain(steps)
}

func plain(steps []*ast.Node) bool {
	for _, n := range steps {
		if n.Kind > ast.Declare || n.Kind == ast.Block && !plain(n.List) {
			return false
		}
	}
	return true
}

func (f *function) expand(callee *ast.Symbol, args []ir.Value, steps []*ast.Node, result *ast.Node) (v ir.Value) {
	outer := f.frame
	f.frame = newFrame(callee)
	f.bind(callee.Parameters, args, false)
	if f.statements(steps); result != nil {
		v = f.value(result)
	}
	f.frame = outer
	return v
}
