package lower

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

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
