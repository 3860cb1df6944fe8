package opt_test

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
)

// pinned holds memory whose addresses a kernel has.
type pinned struct{ runtime.Pinner }

func (p *pinned) copyOf(data []byte, size int) ([]byte, uint64) {
	memory := make([]byte, max(size, 1))
	p.Pin(&memory[0])
	copy(memory, data)
	return memory, uint64(uintptr(unsafe.Pointer(&memory[0])))
}

// interpret runs Kernels[0], or else Funcs[0], and returns the bytes of its outputs.
func interpret(t *testing.T, m *ir.Module, c *randkernel.Case) []byte {
	t.Helper()
	var pins pinned
	defer pins.Unpin()
	var outputs [][]byte
	var words []uint64
	launch := &abi.Launch{Dims: uint64(len(c.Global)), Total: 1, Chunk: 1}
	for _, arg := range c.Args {
		memory, word := pins.copyOf(arg.Data, len(arg.Data))
		switch arg.Kind {
		case randkernel.Output:
			outputs = append(outputs, memory)
		case randkernel.Local:
			word = launch.LocalBytes
			launch.LocalBytes += uint64(len(arg.Data)+abi.Alignment) &^ (abi.Alignment - 1)
		case randkernel.Value:
			word = uint64(arg.Data[0])
		}
		words = append(words, word)
	}
	var err error
	if len(m.Kernels) == 0 {
		_, err = interp.Load(m).Call(0, words...)
	} else {
		describe(launch, &m.Kernels[0], c, words, &pins)
		err = interp.Load(m).RunKernel(0, launch, placeGlobals(m, &pins))
	}
	if err != nil {
		t.Fatalf("%v\n%s%s", err, c.Source, m)
	}
	return bytes.Join(outputs, nil)
}

func describe(launch *abi.Launch, k *ir.Kernel, c *randkernel.Case, words []uint64, pins *pinned) {
	block, address := pins.copyOf(nil, k.ArgBytes)
	launch.Args = address
	for i, arg := range c.Args {
		arg.Encode(block[k.Args[i].Offset:], words[i])
	}
	at := func(sizes []int, d int, otherwise uint64) uint64 {
		if d < len(sizes) {
			return uint64(sizes[d])
		}
		return otherwise
	}
	for d := range 3 {
		launch.Offset[d], launch.Global[d], launch.Local[d] = at(c.Offset, d, 0), at(c.Global, d, 1), at(c.Local, d, 1)
		launch.Groups[d] = launch.Global[d] / launch.Local[d]
		launch.Total *= launch.Groups[d]
	}
	launch.Block, launch.Blocks = launch.Local, launch.Groups
}

func placeGlobals(m *ir.Module, pins *pinned) []uint64 {
	addresses, memory := make([]uint64, len(m.Globals)), make([][]byte, len(m.Globals))
	for i, g := range m.Globals {
		memory[i], addresses[i] = pins.copyOf(g.Init, int(g.Size))
	}
	for i, g := range m.Globals {
		for _, p := range g.Pointers {
			binary.LittleEndian.PutUint64(memory[i][p.At:], addresses[p.Global]+uint64(p.Addend))
		}
	}
	return addresses
}

// optimise runs passes on m, and checks after each that it is well formed and still gives the same outputs.
func optimise(t *testing.T, m *ir.Module, passes []opt.Pass, facts *opt.Facts, cases ...randkernel.Case) {
	t.Helper()
	stage := ir.Item
	if len(m.Kernels) == 0 {
		stage = ir.Gang
	}
	var want [][]byte
	before := ""
	for i, pass := range slices.Concat([]opt.Pass{{Name: "nothing", Run: func(*ir.Module, *opt.Facts) {}}}, passes) {
		pass.Run(m, facts)
		if err := ir.Verify(m, stage); err != nil {
			t.Fatalf("after %s: %v\nbefore:\n%safter:\n%s", pass.Name, err, before, m)
		}
		after := m.String()
		for k := 0; k < len(cases) && after != before; k++ {
			if got := interpret(t, m, &cases[k]); i == 0 {
				want = append(want, got)
			} else if !bytes.Equal(got, want[k]) {
				t.Fatalf("%s changed the result of case %d\n%sbefore:\n%safter:\n%s", pass.Name, k, cases[k].Source, before, after)
			}
		}
		before = after
	}
}

var canonicalise = []opt.Pass{{Name: "canonicalise", Run: func(m *ir.Module, _ *opt.Facts) {
	for _, f := range m.Funcs {
		opt.Canonicalise(f)
	}
}}}

// checkCanonical checks what Canonicalise promises.
func checkCanonical(t *testing.T, f *ir.Func) {
	t.Helper()
	dom := ir.Dominators(f)
	loops, returns := ir.FindLoops(f, dom), 0
	fail := func(b ir.BlockID, problem string) { t.Fatalf("block %d %s\n%s", b, problem, f) }
	for _, l := range loops.Loops {
		if preds := f.Blocks[l.Header].Preds; !slices.Equal(preds, []ir.BlockID{l.Preheader(f), l.Latch(f)}) || len(f.Blocks[preds[1]].Succs) != 1 {
			fail(l.Header, "lacks a preheader or a latch")
		}
	}
	for i, b := range dom.Order {
		block := &f.Blocks[b]
		if len(block.Succs) == 0 {
			returns++
		}
		for _, p := range block.Preds {
			if dom.Index(p) >= i && !dom.Dominates(b, p) {
				fail(b, "is a second entry of a cycle")
			}
			if l := loops.Of(p); l != nil && !l.Contains(b) && slices.ContainsFunc(block.Preds, func(q ir.BlockID) bool { return loops.Of(q) != l }) {
				fail(b, "is a shared exit")
			}
		}
		for _, v := range block.Code {
			for k, a := range f.Args(v) {
				at := b
				if f.Op(v) == ir.OpPhi {
					at = block.Preds[k]
				}
				if l := loops.Of(f.Inst(a).Block); l != nil && !l.Contains(at) {
					fail(b, "uses a value outside its loop")
				}
			}
		}
	}
	if returns != 1 {
		t.Fatalf("%d blocks return\n%s", returns, f)
	}
}
