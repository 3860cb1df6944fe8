package core_test

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func perCommand(b *testing.B, n int) {
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/command")
}

// The cost of a command must not grow with their number. Ten thousand fit in the caches
// and reuse pooled events; from there on every command pays for memory and its collection.
func BenchmarkGraph(b *testing.B) {
	for _, shape := range graphShapes {
		for _, n := range []int{10_000, 250_000, 1_000_000, 4_000_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				r := goRig(b)
				q := r.queue(shape.properties)
				for b.Loop() {
					gate := r.gate()
					last := shape.build(q, gate, n)
					r.open(gate)
					r.ok(last.Wait(background))
				}
				perCommand(b, n)
			})
		}
	}
}

func BenchmarkTenMillionLeaveMemoryFlat(b *testing.B) {
	r := goRig(b)
	const rounds, each = 10_000, 1000
	before := heapInUse()
	for b.Loop() {
		for range rounds {
			gate := r.gate()
			last := graphShapes[0].build(r.q, gate, each)
			r.open(gate)
			<-last.Done()
		}
	}
	perCommand(b, rounds*each)
	b.ReportMetric(float64(heapInUse()-before), "B-retained")
}

func BenchmarkQueue(b *testing.B) {
	const batch = 1000
	r := cRig(b)
	m, host := r.buffer(1<<20), driver.HostOf(make([]byte, 4))
	kernels := map[string]*core.Kernel{"plain": r.kernel("kernel void k(global uint *v) { v[0]++; }", m), "loop": r.kernel(counter, m, 1)}
	one := driver.Range{Dims: 1, Global: [3]uint64{1}, Local: [3]uint64{1}, HasLocal: true}
	ooo, timed, second, events := r.queue(outOfOrder), r.queue(profiling), r.queue(inOrder), make([]driver.Event, batch)
	var calls atomic.Int32
	count := func(int32) { calls.Add(1) }
	previous := func(i int) driver.Order { return driver.Order{Wait: events[max(i-1, 0):i], Event: true} }
	patterns := []struct {
		name string
		step func(k *core.Kernel, i int) driver.Event
	}{
		{"round_trip", func(k *core.Kernel, _ int) driver.Event {
			must(r.q.Launch(k, one, driver.Order{}))
			r.ok(r.q.Finish(background))
			return nil
		}},
		{"batch", func(k *core.Kernel, _ int) driver.Event { return must(r.q.Launch(k, one, driver.Order{})) }},
		{"events", func(k *core.Kernel, _ int) driver.Event { return must(r.q.Launch(k, one, after())) }},
		{"profiling", func(k *core.Kernel, _ int) driver.Event { return must(timed.Launch(k, one, after())) }},
		{"chain", func(k *core.Kernel, i int) driver.Event { return must(ooo.Launch(k, one, previous(i))) }},
		{"ping_pong", func(k *core.Kernel, i int) driver.Event {
			return must([]*core.Queue{r.q, second}[i%2].Launch(k, one, previous(i)))
		}},
		{"write", func(*core.Kernel, int) driver.Event { return must(r.q.WriteBuffer(m, 0, 4, host, blocking)) }},
		{"buffer", func(*core.Kernel, int) driver.Event {
			must(r.NewBuffer(driver.MEM_COPY_HOST_PTR, 4, host)).Release()
			return nil
		}},
		{"gate", func(k *core.Kernel, i int) driver.Event {
			if i == 0 {
				return r.gate()
			}
			if must(r.q.Launch(k, one, driver.Order{Wait: events[:1]})); i == batch-1 {
				r.open(events[0])
			}
			return nil
		}},
		{"callback", func(k *core.Kernel, _ int) driver.Event {
			e := must(r.q.Launch(k, one, after()))
			r.ok(e.OnStatus(driver.COMPLETE, count))
			for !calls.CompareAndSwap(1, 0) {
				runtime.Gosched()
			}
			return e
		}},
	}
	for _, name := range []string{"plain", "loop"} {
		k := kernels[name]
		must(r.q.Launch(k, one, blocking))
		for _, p := range patterns {
			b.Run(name+"/"+p.name, func(b *testing.B) {
				for b.Loop() {
					for i := range events {
						events[i] = p.step(k, i)
					}
					for _, q := range []*core.Queue{r.q, ooo, timed, second} {
						r.ok(q.Finish(background))
					}
					for _, e := range events {
						if e != nil {
							e.Release()
						}
					}
				}
				perCommand(b, batch)
			})
		}
	}
}

func BenchmarkThreads(b *testing.B) {
	r := goRig(b)
	b.RunParallel(func(pb *testing.PB) {
		q, m, host := r.queue(inOrder), r.buffer(4), driver.HostOf(make([]byte, 4))
		for pb.Next() {
			must(q.ReadBuffer(m, 0, 4, host, driver.Order{}))
		}
	})
}

func BenchmarkLaunch(b *testing.B) {
	r := goRig(b)
	k := r.kernel("kernel void k(global float *y, global float *x) { size_t i = get_global_id(0); y[i] += 2 * x[i]; }", r.buffer(4<<20), r.buffer(4<<20))
	for _, n := range []uint64{1, 1000, 30_000, 100_000, 300_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				must(r.q.Launch(k, items(n), driver.Order{}))
				r.ok(r.q.Finish(background))
			}
		})
	}
}

func BenchmarkTransfer(b *testing.B) {
	r := goRig(b)
	for _, size := range []uint64{4 << 10, 256 << 10, 1 << 20, 16 << 20, 256 << 20} {
		from, to, pattern := r.buffer(size), r.buffer(size), word(1)
		must(r.q.FillBuffer(from, pattern, 0, size, blocking))
		must(r.q.FillBuffer(to, pattern, 0, size, blocking))
		run := func(name string, enqueue func() (driver.Event, error)) {
			b.Run(fmt.Sprint(name, "/", size>>10, "KiB"), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					must(enqueue())
					r.ok(r.q.Finish(background))
				}
			})
		}
		run("copy", func() (driver.Event, error) { return r.q.CopyBuffer(from, to, 0, 0, size, driver.Order{}) })
		run("fill", func() (driver.Event, error) { return r.q.FillBuffer(to, pattern, 0, size, driver.Order{}) })
		from.Release()
		to.Release()
	}
}
