package spmd

import (
	"encoding/binary"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A small constant array is held in registers, and a permutation looks up all lanes in it at once.

// tableRegisters is the most that a table may fill, at a word for each element.
const tableRegisters = 4

// tableOf returns the small array that a load indexes, or nil.
func (a *analysis) tableOf(load ir.Value) *ir.Variable {
	in, address := a.Inst(load), a.Arg(load, 0)
	size := int64(in.Type.Size())
	if in.Op != ir.OpLoad || in.Flags != 0 || in.Type.IsVector() || size > wordSize || a.shapes[address].level() ||
		a.Op(address) != ir.OpIndex || a.Inst(address).Aux != size || a.Op(a.Arg(address, 0)) != ir.OpGlobal {
		return nil
	}
	v := &a.facts.globals[a.Inst(a.Arg(address, 0)).Aux]
	if elements := v.Size / size; v.Space != ir.Constant || len(v.Pointers) > 0 || elements < 2 || elements*wordSize > int64(tableRegisters*a.facts.Target.VectorBytes()) {
		return nil
	}
	return v
}

func (w *widener) lookUp(table *ir.Variable, a access) ir.Value {
	if a.site != 0 {
		base, index, scale := w.splitAddress(a.address, a.row)
		w.checkScattered(a, base, index, scale)
	}
	size := a.t.Size()
	words := make([]uint64, max(ceilPowerOfTwo(int(table.Size)/size), w.Target.VectorBytes()/wordSize))
	for i := range min(len(words), (len(table.Init)+size-1)/size) {
		var word [8]byte
		copy(word[:size], table.Init[i*size:])
		words[i] = binary.LittleEndian.Uint64(word[:])
	}
	numbers := w.resize(w.vector(w.src.Arg(a.address, 1), a.row), ir.I32)
	found := w.Emit(ir.OpPermute, w.Type(numbers), 0, 0, w.ConstVector(ir.I32, words), numbers)
	return w.Bitcast(w.wide(a.t), w.Convert(ir.OpTrunc, ir.IntOfSize(size), found))
}
