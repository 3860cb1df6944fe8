package spmd

import (
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// With shared virtual memory, a pointer that was found in memory, or an argument that does
// not start its object, may lead into any extent of abi.Launch.Shared. There may be many, so
// they are searched only after the usual check has failed, and a lane at a time.

// withShared adds shared memory to a site that may reach it.
func (k *kernel) withShared(s site, set objectSet, space ir.Space) site {
	loose := func(o object) bool { return o.kind == bufferArgument && k.Loose&abi.ArgBit(o.index) != 0 }
	if k.Shared && (space == ir.Global || space == ir.Constant) && (set&lost != 0 || slices.ContainsFunc(s, loose)) {
		return append(s, object{kind: sharedMemory, space: space})
	}
	return s
}

// excuseShared branches to carryOn if the bytes of all the lanes, given as bits, are in shared
// memory or the site's other objects. Otherwise it returns the lanes from the first that is not.
func (w *widener) excuseShared(s site, lanes ir.Value, addressOf func(lane ir.Value) ir.Value, bytes int64, carryOn ir.BlockID) ir.Value {
	if len(s) == 0 || s[len(s)-1].kind != sharedMemory {
		return lanes
	}
	var left ir.Value
	w.repeat(lanes, func(lanes ir.Value) (next, again ir.Value) {
		address := addressOf(w.Unary(ir.OpCtz, lanes))
		fits := w.Binary(ir.OpOr, w.rangeFits(s, address, w.Int(ir.TI64, bytes)), w.isShared(address, bytes))
		left = w.Select(fits, w.Binary(ir.OpAnd, lanes, w.BinaryInt(ir.OpAdd, lanes, -1)), lanes)
		return left, w.Binary(ir.OpAnd, fits, w.BinaryInt(ir.OpNe, left, 0))
	})
	failed := w.newBlock(true)
	w.Branch(w.BinaryInt(ir.OpEq, left, 0), carryOn, failed)
	w.resume(failed)
	return left
}

// isShared looks for the last extent that starts by an address, in steps that halve.
func (w *widener) isShared(pointer ir.Value, bytes int64) ir.Value {
	address, table := w.Bitcast(ir.TI64, pointer), w.constant(ir.TPtr, w.launch, abi.LaunchShared)
	read := func(i ir.Value, field uintptr) ir.Value {
		return fetch(&w.Builder, ir.TI64, w.Offset(w.Index(table, i, int64(abi.BufferSize)), int64(field)), ir.Constant)
	}
	found := w.vars.New(ir.TI64)
	w.vars.Set(w.At, found, w.Int(ir.TI64, 0))
	w.repeat(w.field(abi.LaunchSharedCount), func(n ir.Value) (next, again ir.Value) {
		low, half := w.vars.Get(w.At, found), w.BinaryInt(ir.OpShrU, n, 1)
		middle := w.Binary(ir.OpAdd, low, half)
		w.vars.Set(w.At, found, w.Select(w.Binary(ir.OpLeU, read(middle, 0), address), middle, low))
		next = w.Binary(ir.OpSub, n, half)
		return next, w.BinaryInt(ir.OpNe, next, 1)
	})
	i := w.vars.Get(w.At, found)
	places := w.BinaryInt(ir.OpMaxS, w.BinaryInt(ir.OpAdd, read(i, unsafe.Offsetof(abi.Buffer{}.Size)), 1-bytes), 0)
	return w.Binary(ir.OpLtU, w.Binary(ir.OpSub, address, read(i, 0)), places)
}
