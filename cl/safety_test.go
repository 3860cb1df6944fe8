package cl_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
	"github.com/trefoil-cl/trefoil/internal/jit"
)

func needContainment(t *testing.T) {
	devicetest.NeedBuiltIn(t, "containment")
	if !jit.Contained {
		t.Skip("a wild access ends the process on this system")
	}
}

func residentBytes() int {
	return os.Getpagesize() * cl.Must(strconv.Atoi(strings.Fields(string(cl.Must(os.ReadFile("/proc/self/statm"))))[1]))
}

func recoversFromNil() (recovered bool) {
	defer func() { _, recovered = recover().(runtime.Error) }()
	return *(*bool)(nil)
}

func TestManyFaultsLeaveNoTrace(t *testing.T) {
	needContainment(t)
	const threads, rounds, share, growth = 4, 10, 100_000 / 4 / 10, 16 << 20
	r := open(t)
	// One is short enough to run in the caller, and the other goes to a worker.
	kernels := []*cl.Kernel{
		cl.Must(r.BuildKernel(`kernel void k(global int *p, long i) { p[i]++; }`, cl.NoBoundsChecks())),
		cl.Must(r.BuildKernel(`kernel void k(global int *p, long i) { for (; i >= 0; i--) p[i]++; }`, cl.NoBoundsChecks())),
	}
	faultAndCount := func() {
		q, counter := cl.Must(r.NewQueue()), r.ints(0)
		defer q.Close()
		for i := range share {
			r.fails(q.Run(background, kernels[i%2], cl.Global(1), counter, int64(1<<50)), cl.ErrFault, ":1: invalid access")
			if err := q.Run(background, kernels[i%2], cl.Global(1), counter, 0); err != nil || i%100 == 0 && !recoversFromNil() {
				t.Errorf("after a fault, a launch gave %v, or Go missed its own", err)
				return
			}
		}
		same(t, cl.Must(counter.Download(background, q)), []int32{share})
	}
	var settled int
	for round := range rounds {
		var running sync.WaitGroup
		for range threads {
			running.Go(faultAndCount)
		}
		running.Wait()
		if runtime.GC(); round == 1 {
			settled = residentBytes()
		}
	}
	if grown := residentBytes() - settled; grown > growth {
		t.Errorf("the process grew by %d bytes", grown)
	}
}

func TestRunningOffALargeBufferFaultsAtItsEnd(t *testing.T) {
	needContainment(t)
	r := open(t)
	const n = 1 << 18
	var buffers []*cl.Buffer[int32]
	for range 3 {
		buffers = append(buffers, cl.Must(cl.NewBuffer[int32](r.Device, n)))
	}
	k := cl.Must(r.BuildKernel(`kernel void k(global int *p, long step) { for (;; p += step) *p = 1; }`, cl.NoBoundsChecks()))
	for _, step := range []int{1, -1} {
		r.fails(r.q.Run(background, k, cl.Global(1), buffers[1], step), cl.ErrFault)
	}
	r.holds(buffers[0], make([]int32, n)...)
	r.holds(buffers[2], make([]int32, n)...)
}

func TestKernelsPastALimitFailAlone(t *testing.T) {
	devicetest.NeedBuiltIn(t, "these limits")
	r := open(t)
	p := r.ints(0, 0)
	for declaration, limit := range map[string]string{"int a[1L << 32]": "private", "local int a[1 << 20]": "the limit is 1048576"} {
		k := r.kernel(`kernel void k(global int *p) {` + declaration + `; a[p[0]] = 1; p[0] = a[p[1]]; }`)
		if err := r.q.Run(background, k, cl.Global(1), p); err == nil || !strings.Contains(err.Error(), limit) {
			t.Errorf("%s gave %v", declaration, err)
		}
	}
	r.ok(r.q.Run(background, r.kernel(addSource), cl.Global(2), p, 3))
	r.holds(p, 3, 3)
}

// BenchmarkCancellation times from the request until an endless kernel, running on every core, has stopped.
func BenchmarkCancellation(b *testing.B) {
	devicetest.NeedBuiltIn(b, "cancellation")
	for _, way := range []string{"context", "close"} {
		b.Run(way, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				r := open(b)
				ctx, cancel := context.WithCancel(background)
				e := cl.Must(r.q.WithContext(ctx).Launch(r.kernel(endlessSource), cl.Global(1<<20), r.ints(0)))
				for e.Status() != cl.Running {
					time.Sleep(time.Millisecond)
				}
				time.Sleep(5 * time.Millisecond) // past compiling it
				start := time.Now()
				if way == "close" {
					r.Close()
				}
				cancel()
				if err := e.Wait(background); !errors.Is(err, cl.ErrCancelled) {
					b.Fatal(err)
				}
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2]), "ns/op")
			b.ReportMetric(float64(times[len(times)-1]), "worst-ns")
		})
	}
}
