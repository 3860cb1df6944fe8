package lower

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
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

// printf appends a record to the launch's abi.PrintBuffer, and gives 0, or -1 if that is full.
func (f *function) printf(n *ast.Node) ir.Value {
	args := f.take(f.operands(n.List))
	f.locate(n.Pos)
	words := []ir.Value{ir.None, args[0]}
	for i, x := range n.List[1:] {
		k, v := x.Type.Kind, args[i+1]
		words = append(words, f.Int(ir.TI64, int64(k.Class())|int64(k.Size())<<8|int64(x.Type.Count())<<16))
		switch {
		case k.IsFloat():
			v = f.Convert(ir.OpFExt, ir.F64, v)
		case k.IsSigned():
			v = f.Convert(ir.OpSExt, ir.I64, v)
		case k != types.Pointer:
			v = f.Convert(ir.OpZExt, ir.I64, v)
		}
		for lane := range x.Type.Count() {
			words = append(words, f.Extract(v, lane))
		}
	}
	size := f.Int(ir.TI64, 8*int64(len(words)))
	words[0] = size

	word := ir.Mem{Space: ir.Global, Align: 8}
	buffer := f.Leaf(ir.OpEnv, ir.TPtr, abi.LaunchPrint)
	start := f.Raw(ir.OpAtomic, ir.TI64, ir.Mem{Space: ir.Global, Atomic: ir.AtomicAdd, Align: 8}.Aux(), 0, buffer, size)
	capacity := f.Load(ir.TI64, f.Offset(buffer, int64(unsafe.Offsetof(abi.PrintBuffer{}.Capacity))), word)
	fits := f.Binary(ir.OpLeU, f.Binary(ir.OpAdd, start, size), capacity)
	write, done := f.newBlock(), f.newBlock()
	f.fork(fits, write, done, ir.NoBlock)
	f.enter(write)
	record := f.Index(f.Offset(buffer, int64(unsafe.Sizeof(abi.PrintBuffer{}))), start, 1)
	for i, v := range words {
		f.Store(f.Offset(record, 8*int64(i)), v, word)
	}
	f.join(done)
	return f.Select(fits, f.Int(ir.TI32, 0), f.Int(ir.TI32, -1))
}
