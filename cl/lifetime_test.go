package cl_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

func TestPendingCommandKeepsWhatItUses(t *testing.T) {
	r := open(t)
	gate, add, b := r.gate(), r.kernel(addSource), r.ints(0, 0)
	freed, result := whenFreed(b), make([]int32, 2)
	cl.Must(b.Write(r.q.After(gate), count(2))) // nothing else holds this slice
	for n := range int32(3) {
		cl.Must(r.q.Launch(add, cl.Global(2), b, 10<<n))
	}
	read := cl.Must(b.Read(r.q, result))
	r.ok(errors.Join(b.Close(), add.Close(), r.q.Close()))
	for range 3 {
		runtime.GC()
		r.ints(-1, -1)
	}
	if isClosed(freed) {
		t.Fatal("the buffer was freed early")
	}
	r.ok(gate.Complete())
	r.ok(read.Wait(background))
	same(t, result, []int32{70, 71})
	<-freed
}

func TestTransfersAreRightUnderConstantCollection(t *testing.T) {
	r := open(t, cl.OutOfOrder)
	var stop atomic.Bool
	var collector sync.WaitGroup
	collector.Go(func() {
		for !stop.Load() {
			runtime.GC()
			runtime.KeepAlive(slices.Repeat([]int32{-1}, 1<<16)) // takes the place of any slice freed early
		}
	})
	defer collector.Wait()
	defer stop.Store(true)
	for _, n := range []int{1 << 16, 1 << 22} {
		b, gate, rounds := cl.Must(cl.NewBuffer[int32](r.Device, n)), r.gate(), 1<<23/n
		results, last := make([][]int32, min(rounds, 32)), gate.Event
		for i := range results {
			if results[i] = make([]int32, n); i == len(results)/2 {
				r.ok(gate.Complete())
			}
			last = cl.Must(b.Write(r.q.After(last), slices.Repeat([]int32{int32(i)}, n)))
			last = cl.Must(b.Read(r.q.After(last), results[i]))
		}
		r.ok(last.Wait(background))
		for i, got := range results {
			if low, high := slices.Min(got), slices.Max(got); low != int32(i) || high != low {
				t.Errorf("transfer %d of %d elements gave values from %d to %d", i, n, low, high)
			}
		}
	}
}

func TestKernelDoesNotKeepItsArguments(t *testing.T) {
	r := open(t)
	add, b := r.kernel(addSource), r.ints(0)
	freed := whenFreed(b)
	r.ok(r.q.Run(background, add, cl.Global(1), b, 1))
	collectUntil(freed)
	runtime.KeepAlive(add)
}

func TestCloseRepeatsAndLaterUseIsAnError(t *testing.T) {
	r := open(t)
	program := cl.Must(r.Build(addSource))
	add, b, q := cl.Must(program.Kernel("add")), r.ints(1), cl.Must(r.NewQueue())
	steps := []struct {
		object io.Closer
		noun   string
		use    func() error
	}{
		{program, "program", func() error { return errOf(program.Kernel("add")) }},
		{q, "queue", func() error { return errOf(q.After().Marker()) }},
		{b, "buffer", func() error { return errOf(r.q.Task(add, b, 1)) }},
		{add, "kernel", func() error { return errOf(r.q.Task(add, r.ints(0), 1)) }},
		{r.Device, "device", func() error { return errors.Join(errOf(r.q.Marker()), errOf(r.NewUserEvent())) }},
	}
	for _, step := range steps {
		r.ok(step.use())
		r.ok(step.object.Close())
		r.ok(step.object.Close())
		r.fails(step.use(), cl.ErrClosed, step.noun+" is closed")
	}
}

func TestNilObjectsAreErrors(t *testing.T) {
	r := open(t)
	var b *cl.Buffer[int32]
	for _, err := range []error{
		errOf(b.Fill(r.q, 0)), errOf(b.Download(background, r.q)), errOf(b.Map(r.q, cl.MapRead)), errOf(r.ints(0).Copy(r.q, b)),
		errOf(r.ints(0).Download(background, nil)), errOf(r.q.Task(nil)), errOf(r.q.Task(r.kernel(addSource), b, 1)),
		errOf(r.q.Migrate(cl.ToHost, nil)), errOf(r.q.Call(func([]int32) {}, b)), errOf(new(cl.Buffer[int32]).Fill(r.q, 0)),
	} {
		r.fails(err, cl.ErrInvalid, "nil")
	}
}

func TestCloseMayRaceWithUse(t *testing.T) {
	r := open(t, cl.OutOfOrder)
	for range 50 {
		b := cl.Must(cl.NewBuffer[int32](r.Device, 1<<16))
		freed := whenFreed(b)
		var all sync.WaitGroup
		for range 2 {
			all.Go(func() {
				if _, err := b.Download(background, r.q); err != nil {
					r.fails(err, cl.ErrClosed)
				}
				b.Close()
			})
		}
		all.Wait()
		<-freed
	}
}

func TestSlicesOutliveTheirBuffer(t *testing.T) {
	r := open(t)
	const n = 1 << 20 // enough to be returned to the system
	b := r.ints(count(n)...)
	freed, mapped := whenFreed(b), cl.Must(b.Map(r.q, cl.MapRead))
	var kept []int32
	r.done(r.q.Call(func(b []int32) { kept = b }, b))
	r.ok(errors.Join(b.Close(), r.Close()))
	<-freed
	if mapped.Data[n-1] != n-1 || kept[n-1] != n-1 {
		t.Error("a slice lost its contents")
	}
}

func TestForgottenMemoryDoesNotPileUp(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	r := open(t)
	var live atomic.Int64
	for i := range 64 {
		b := cl.Must(cl.NewBuffer[byte](r.Device, 32<<20))
		r.ok(b.OnFree(func() { live.Add(-1) }))
		if live.Add(1) > 24 {
			t.Fatalf("%d of %d forgotten buffers are still there", live.Load(), i+1)
		}
	}
}

func TestClosingADeviceStopsEverything(t *testing.T) {
	r := open(t, cl.OutOfOrder)
	gate, started := r.gate(), make(chan struct{})
	pending := []cl.Event{
		gate.Event,
		cl.Must(r.q.After(gate).Marker()),
		cl.Must(r.q.Call(func(ctx context.Context) error { close(started); <-ctx.Done(); return ctx.Err() })),
	}
	if devicetest.BuiltIn() {
		pending = append(pending, cl.Must(r.q.Task(r.kernel(endlessSource), r.ints(0))))
	}
	<-started
	r.ok(r.Close())
	for _, e := range pending {
		r.fails(e.Wait(background), cl.ErrCancelled)
	}
}
