package amd64

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/gangtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// orderlyPattern picks m of 2n lanes in one of the ways that some instruction is good at.
func orderlyPattern(rng *rand.Rand, n, m, laneSize int) []uint64 {
	unit := 1 << rng.IntN(log2(n)+1) // lanes that move together
	if rng.IntN(2) == 0 {
		unit = 1
	}
	units, block := n/unit, max(min(blockBytes/laneSize, n)/unit, 1)
	start, flip, random := rng.IntN(2*units), rng.IntN(2), rng.Perm(256)
	rules := []func(i int) int{
		func(i int) int { return random[i] },
		func(i int) int { return random[i] % units },
		func(i int) int { return i + start },
		func(i int) int { return 2*i + flip },
		func(i int) int { return 4*i + start%4 },
		func(i int) int { return i/2 + i%2*units + flip*units/2 },
		func(i int) int { return i&^(block-1) + i%block/2 + i%2*units + flip*block/2 },
		func(i int) int { return i&^(block-1) + random[i%block]%block + flip*(2*i/block%2)*units },
		func(i int) int { return i&^(block-1) + random[i]%block + flip*random[i+64]%2*units },
		func(i int) int { return i&^(block-1) + (i+start)%block + (i%block+start%block)/block*units },
		func(i int) int { return i + random[i]%2*units },
		func(i int) int { return random[i]%units + 2*i/units*units },
		func(i int) int { return flip * start },
		func(i int) int { return units - 1 - i%units },
	}
	rule, swap, gaps := rules[rng.IntN(len(rules))], rng.IntN(2)*n, rng.IntN(3) == 0
	pattern := make([]uint64, m)
	for i := range pattern {
		if pattern[i] = uint64((rule(i/unit)*unit + i%unit + swap) % (2 * n)); gaps && rng.IntN(3) == 0 {
			pattern[i] = ir.AnyLane
		}
	}
	return pattern
}

func TestShuffles(t *testing.T) {
	for _, v := range []variant{avx2, avx512} {
		t.Run(v.name, func(t *testing.T) {
			run, rng := v.runner(t), rand.New(rand.NewPCG(2, 2))
			for range 20 {
				for _, k := range []ir.Kind{ir.I8, ir.I16, ir.I32, ir.I64} {
					lanes := func() int { return max(v.target.VectorBytes()>>max(rng.IntN(6)-3, 0)/k.Size(), 2) }
					checkShuffles(t, run, rng, k.Vector(lanes()), lanes())
				}
			}
		})
	}
}

func checkShuffles(t *testing.T, run gangtest.Runner, rng *rand.Rand, from ir.Type, lanes int) {
	const stride = 64
	f := ir.NewFunc("shuffles", ir.TI64, ir.TPtr, ir.TPtr)
	b := ir.Builder{Func: f, At: f.NewBlock()}
	x, y := b.Load(from, f.Params[0], ir.Mem{}), b.Load(from, b.Offset(f.Params[0], int64(from.Size())), ir.Mem{})
	patterns, laneSize := make([][]uint64, 80), from.Kind().Size()
	for i := range patterns {
		patterns[i] = orderlyPattern(rng, from.Lanes(), lanes, laneSize)
		b.Store(b.Offset(f.Params[1], int64(i*stride)), b.Shuffle(x, y, slices.Clone(patterns[i])), ir.Mem{})
	}
	b.Return(b.Int(ir.TI64, 0))
	in, out := make([]byte, 2*stride), make([]byte, len(patterns)*stride)
	for i := range in {
		in[i] = byte(i)
	}
	call(t, run, &ir.Module{Funcs: []*ir.Func{f}}, in, out)
	for i, pattern := range patterns {
		got := out[i*stride:][:lanes*laneSize]
		for j, value := range got {
			if lane := pattern[j/laneSize]; lane != ir.AnyLane && int(value) != int(lane)*laneSize+j%laneSize {
				t.Fatalf("the shuffle %v of %v gives the bytes %v", pattern, from, got)
			}
		}
	}
}

func call[T any](t *testing.T, run gangtest.Runner, m *ir.Module, in, out []T) uint64 {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&in[0])
	pinner.Pin(&out[0])
	result, err := run(m, uintptr(unsafe.Pointer(&in[0])), uintptr(unsafe.Pointer(&out[0])))
	if err != nil {
		t.Fatal(err)
	}
	return result
}
