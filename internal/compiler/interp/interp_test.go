package interp

import (
	"errors"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func load(t testing.TB, name string, stage ir.Stage) (*Program, string) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	m, err := ir.Parse(string(text))
	if err == nil {
		err = ir.Verify(m, stage)
	}
	if err != nil {
		t.Fatal(err)
	}
	return Load(m), string(text)
}

// memory returns the address of bytes that last as long as the test.
func memory(t testing.TB, size int64) uint64 {
	a := newArena(size, 8)
	t.Cleanup(func() { runtime.KeepAlive(a) })
	return a.start
}

// launch has groups of 6 items from id 10. The arguments are one buffer and 16 bytes of local memory.
func launch(t testing.TB, groups, buffer uint64) *abi.Launch {
	args := memory(t, 32)
	update(ir.AtomicXchg, ir.I64, args, buffer, 0)
	return &abi.Launch{Dims: 1, Offset: [3]uint64{10}, Global: [3]uint64{6 * groups, 1, 1}, Local: [3]uint64{6, 1, 1},
		Groups: [3]uint64{groups, 1, 1}, Args: args, LocalBytes: 16, Total: groups, Chunk: 3}
}

// The kernels of testdata/kernels.ir.
const (
	rotate = iota
	stray
	overrun
	spin
	count
)

func TestCalls(t *testing.T) {
	p, text := load(t, "calls.ir", ir.Gang)
	for _, match := range regexp.MustCompile(`// want (\w+)\nfunc @(\w+)`).FindAllStringSubmatch(text, -1) {
		want, _ := strconv.ParseUint(match[1], 0, 64)
		address := memory(t, 256)
		for i := range span(address, 256) {
			span(address, 256)[i] = byte(i)
		}
		got, err := p.Call(slices.IndexFunc(p.module.Funcs, func(f *ir.Func) bool { return f.Name == match[2] }), address)
		if got != want || err != nil {
			t.Errorf("%s = %#x, %v; want %#x", match[2], got, err, want)
		}
	}
}

func TestBarriers(t *testing.T) {
	p, _ := load(t, "kernels.ir", ir.Item)
	out := memory(t, 48)
	if err := p.RunKernel(rotate, launch(t, 2, out), nil); err != nil {
		t.Fatal(err)
	}
	for i := range uint64(12) {
		id, want := 10+i, uint64(0)
		if local := i % 6; local < 4 {
			want = id<<16 | (1000 + id - local + (local+1)%4)
		}
		if got := read(out+4*i, 4); got != want {
			t.Errorf("out[%d] = %#x, want %#x", i, got, want)
		}
	}
}

func TestWorkersShareALaunch(t *testing.T) {
	p, _ := load(t, "kernels.ir", ir.Item)
	out := memory(t, 20)
	l := launch(t, 20, out)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			if err := p.RunKernel(count, l, nil); err != nil {
				t.Error(err)
			}
		})
	}
	workers.Wait()
	if got := read(out, 4); got != 120 {
		t.Errorf("%d items ran, want 120", got)
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	p, _ := load(t, "kernels.ir", ir.Item)
	for _, c := range []struct {
		kernel, line int
		buffer       uint64
	}{{stray, 12, 0}, {stray, 12, 8}, {stray, 12, 0x5000}, {overrun, 20, 0}} {
		var fault *Fault
		err := p.RunKernel(c.kernel, launch(t, 1, c.buffer), nil)
		if !errors.As(err, &fault) || fault.File != "k.cl" || fault.Pos.Line() != c.line || c.kernel == stray && fault.Address != c.buffer {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestStop(t *testing.T) {
	p, _ := load(t, "kernels.ir", ir.Item)
	var stop atomic.Bool
	l, result := launch(t, 1, 0), make(chan error)
	go func() { result <- p.RunKernelUntil(&stop, spin, l, nil) }()
	for l.Next.Load() == 0 {
		runtime.Gosched()
	}
	stop.Store(true)
	if err := <-result; !errors.Is(err, ErrStopped) {
		t.Errorf("got %v", err)
	}
	if _, err := p.CallUntil(&stop, p.module.Kernels[spin].Func, 0); !errors.Is(err, ErrStopped) {
		t.Errorf("a call gave %v", err)
	}
}

func BenchmarkLoop(b *testing.B) {
	p, _ := load(b, "kernels.ir", ir.Item)
	out := memory(b, 20)
	if err := p.RunKernel(count, launch(b, uint64(b.N), out), nil); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(b.N)*6*10*1000/1e6/b.Elapsed().Seconds(), "Mops/s")
}
