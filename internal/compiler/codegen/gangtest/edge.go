package gangtest

import (
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

// increment(p, n) adds 1 to the first n of the 32 lanes at p.
func increment(k ir.Kind) *ir.Module {
	f := ir.NewFunc("edge", ir.TI64, ir.TPtr, ir.TI64)
	b := ir.Builder{Func: f, At: f.NewBlock()}
	numbers := make([]uint64, 32)
	for i := range numbers {
		numbers[i] = uint64(i)
	}
	t, m := k.Vector(len(numbers)), ir.Mem{Align: k.Size()}.Aux()
	mask := b.Binary(ir.OpLtS, f.ConstVector(k, numbers), b.Splat(b.Convert(ir.OpTrunc, k, f.Params[1]), t.Lanes()))
	old := b.Raw(ir.OpLoadMasked, t, m, 0, f.Params[0], mask)
	b.Raw(ir.OpStoreMasked, ir.TVoid, m, 0, f.Params[0], b.BinaryInt(ir.OpAdd, old, 1), mask)
	b.Return(f.Int(ir.TI64, 0))
	return &ir.Module{Funcs: []*ir.Func{f}}
}

// checkEdge runs masked accesses whose inactive lanes lie in a guard region.
func checkEdge(t *testing.T, run Runner) {
	region, err := pages.Allocate(1 << 20)
	must(t, err)
	defer region.Free()
	end := uintptr(unsafe.Pointer(&region.Bytes[0])) + uintptr(len(region.Bytes))
	for _, k := range dataKinds[:4] {
		for _, n := range []int{0, 1, 7, 16, 31, 32} {
			tail := region.Bytes[len(region.Bytes)-n*k.Size():]
			clear(tail)
			_, err := run(increment(k), end-uintptr(len(tail)), uintptr(n))
			must(t, err)
			for i, b := range tail {
				if (b == 1) != (i%k.Size() == 0) || b > 1 {
					t.Fatalf("%d lanes of %v became % x", n, k, tail)
				}
			}
		}
	}
}
