package engine

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/printf"
	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/cpu/sanitize"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

// ways lists how a kernel can be run here: as machine code and, but in short tests, emulated for the other targets.
func ways() []Options {
	var all []Options
	for _, t := range []target.Target{target.AVX512, target.AVX2, target.NEON} {
		if t.Runs() || !testing.Short() || target.Available()[0] == target.Interp {
			all = append(all, Options{Target: t, Emulate: !t.Runs(), Verify: true})
		}
	}
	return all
}

func (o Options) String() string {
	return fmt.Sprintf("%s (emulated %t, bounds checks %t, %+v)", o.Target, o.Emulate, o.Bounds, o.Choice)
}

func build(t testing.TB, source, options string) *compiler.Program {
	t.Helper()
	p, log, err := compiler.Build(compiler.Source{Name: "test.cl", Text: source}, options)
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return p
}

func load(t testing.TB, source *compiler.Program, name string, o Options) *Kernel {
	t.Helper()
	p, err := Load(source, o)
	if err != nil {
		t.Fatal(err)
	}
	return p.Kernel(slices.IndexFunc(source.Kernels(), func(s *abi.Signature) bool { return s.Name == name }))
}

// guarded copies data to memory that ends at a guard, so that reading past it faults.
func guarded(t testing.TB, data []byte) ([]byte, func()) {
	region, err := pages.Allocate(len(data))
	if err != nil {
		t.Fatal(err)
	}
	memory := region.Bytes[len(region.Bytes)-len(data):]
	copy(memory, data)
	return memory, region.Free
}

var patience = flag.Duration("patience", time.Minute, "when to give up on a launch")

var keptAlive any

// launch runs a case on two workers, and returns its output buffers.
func launch(t testing.TB, k *Kernel, c randkernel.Case) ([][]byte, error) {
	args, free := guarded(t, make([]byte, abi.RoundUp(int64(k.ArgBytes+1), abi.Alignment)))
	defer free()
	l := &abi.Launch{Dims: uint64(len(c.Global)), Global: [3]uint64{1, 1, 1}, Args: uint64(pages.Address(args))}
	keptAlive = l // which puts it on the heap
	if c.Local != nil {
		l.Local = l.Global
	}
	for d, n := range c.Global {
		l.Global[d] = uint64(n)
		if c.Local != nil {
			l.Local[d] = uint64(c.Local[d])
		}
		if c.Offset != nil {
			l.Offset[d] = uint64(c.Offset[d])
		}
	}
	var outputs [][]byte
	for i, arg := range c.Args {
		address := l.LocalBytes
		switch arg.Kind {
		case randkernel.Local:
			l.LocalBytes += abi.RoundUp(uint64(len(arg.Data)), abi.Alignment)
		case randkernel.Input, randkernel.Output:
			memory, free := guarded(t, arg.Data)
			defer free()
			if address = uint64(pages.Address(memory)); arg.Kind == randkernel.Output {
				outputs = append(outputs, memory)
			}
		}
		arg.Encode(args[k.Args[i].Offset:], address)
	}
	var printed func() []byte
	if k.Prints {
		l.Print, printed = printBuffer(t, k.program)
	}
	failures := make([]error, 2)
	v, err := k.Prepare(l, args, len(failures))
	if err != nil {
		return nil, err
	}
	if v.sanitizer != nil {
		v, failures = v.Under(new(sanitize.Rules)), failures[:1]
	}
	var workers sync.WaitGroup
	for i := range failures {
		workers.Go(func() {
			var w Worker
			defer w.Free()
			// Wrong code may never end.
			defer time.AfterFunc(*patience, w.Cancel).Stop()
			failures[i] = v.Run(l, &w)
		})
	}
	workers.Wait()
	runtime.KeepAlive(k)
	for i := range outputs {
		outputs[i] = bytes.Clone(outputs[i])
	}
	if k.Prints {
		outputs = append(outputs, printed())
	}
	return outputs, errors.Join(failures...)
}

// printBuffer returns the address of an abi.PrintBuffer, and a function that frees it and gives its lines, sorted.
func printBuffer(t testing.TB, p *Program) (uint64, func() []byte) {
	const capacity, start = 256 << 20, int(unsafe.Sizeof(abi.PrintBuffer{}))
	region, err := pages.Allocate(start + capacity)
	if err != nil {
		t.Fatal(err)
	}
	header := (*abi.PrintBuffer)(unsafe.Pointer(&region.Bytes[0]))
	header.Capacity = capacity
	return uint64(pages.Address(region.Bytes)), func() []byte {
		defer region.Free()
		var text bytes.Buffer
		if err := printf.Format(region.Bytes[start:][:min(header.Used.Load(), capacity)], p.String, &text); err != nil {
			t.Fatal(err)
		}
		return bytes.Join(slices.SortedFunc(bytes.Lines(text.Bytes()), bytes.Compare), nil)
	}
}

// agrees checks that each way of running a case gives what the interpreter does.
func agrees(t *testing.T, p *compiler.Program, c randkernel.Case, ways []Options) bool {
	t.Helper()
	want, err := launch(t, load(t, p, c.Kernel, Options{}), c)
	if err != nil {
		t.Errorf("the interpreter failed: %v", err)
		return false
	}
	// A trial may put a rival, or a rival's rival, in the place of any variant.
	random, given := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE(slices.Concat(want...))), 0)), len(ways)
	ways = slices.Clone(ways)
	for i, tried := 0, random.IntN(given); i < len(ways); i++ {
		o := ways[i]
		k := load(t, p, c.Kernel, o)
		got, err := launch(t, k, c)
		if err == nil {
			err = firstDifference(got, want)
		}
		if err != nil {
			t.Errorf("%s over %v in groups of %v from %v, on %v: %v", c.Kernel, c.Global, c.Local, c.Offset, o, err)
			return false
		}
		if rivals := (*k.variants.Load())[0].layout.Rivals; len(rivals) > 0 && o.Cache == nil && (i == tried || i == given) && !testing.Short() {
			o.Choice = rivals[random.IntN(len(rivals))]
			ways = append(ways, o)
		}
	}
	return true
}

func firstDifference(got, want [][]byte) error {
	for i := range want {
		if len(got[i]) != len(want[i]) {
			return fmt.Errorf("output %d has %d bytes, not %d", i, len(got[i]), len(want[i]))
		}
		for at := range want[i] {
			if got[i][at] != want[i][at] {
				from, to := at&^3, min(at&^3+8, len(want[i]))
				return fmt.Errorf("output %d has %x at byte %d, not %x", i, got[i][from:to], from, want[i][from:to])
			}
		}
	}
	return nil
}

func words(values ...uint32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

// Free releases a worker's memory. The device has no need to, since it keeps its workers.
func (w *Worker) Free() {
	w.changing.Lock()
	defer w.changing.Unlock()
	if w.stack != nil {
		w.stack.Free()
		w.stack = nil
	}
	w.scratch.Free()
}
