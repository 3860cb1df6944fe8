package bench

import (
	"context"
	"sync"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

const queueSource = `
kernel void empty(global uint *v) {}
kernel void count(global uint *v, uint i) { v[i]++; }
kernel void node(global uint *v, uint i, uint4 p) { v[i] = 1 + v[p.x] + 3 * v[p.y] + 5 * v[p.z] + 7 * v[p.w]; }
kernel void saxpy(global float *y, global const float *x, float a) { size_t i = get_global_id(0); y[i] += a * x[i]; }`

// BenchmarkQueue is yardstick/queue.c through package cl, with the same kernels and
// lengths of batch. An operation is one command.
func BenchmarkQueue(b *testing.B) {
	dev, _ := openQueue(b)
	ctx, one, program := context.Background(), cl.Global(1).Local(1), cl.Must(dev.Build(queueSource))
	kernel := func(name string) *cl.Kernel { return cl.Must(program.Kernel(name)) }
	empty, count, otherCount, node, saxpy := kernel("empty"), kernel("count"), kernel("count"), kernel("node"), kernel("saxpy")
	slots, otherSlots := cl.Must(cl.NewBuffer[uint32](dev, 100_001)), cl.Must(cl.NewBuffer[uint32](dev, 1))
	x, y := cl.Must(cl.NewBuffer[float32](dev, 4096)), cl.Must(cl.NewBuffer[float32](dev, 4096))
	second, events, host := cl.Must(dev.NewQueue()), make([]cl.Event, 100_000), make([]uint32, 64)
	check := func(err error) { cl.Must(0, err) }
	batch := func(q *cl.Queue, n int) {
		for i := range n {
			events[i] = cl.Must(q.Launch(empty, one, slots))
		}
	}
	feed := func(q *cl.Queue, k *cl.Kernel, words *cl.Buffer[uint32], n int) {
		for q = q.WithoutEvents(); n > 0; n-- {
			cl.Must(q.Launch(k, one, words, uint32(0)))
		}
		check(q.Finish(ctx))
	}
	twoThreads := func(q, other *cl.Queue, otherWords *cl.Buffer[uint32], n int) {
		var thread sync.WaitGroup
		thread.Go(func() { feed(other, otherCount, otherWords, n/2) })
		feed(q, count, slots, n-n/2)
		thread.Wait()
	}
	chain := func(queues [2]*cl.Queue, n int) {
		last := cl.Must(queues[1].Marker())
		for i := range n {
			last = cl.Must(queues[i%2].After(last).Launch(count, one, slots, uint32(0)))
		}
		check(last.Wait(ctx))
	}
	for _, p := range []struct {
		name   string
		length int
		flags  cl.QueueFlags
		run    func(q *cl.Queue, n int)
	}{
		{"round_trip", 2000, 0, func(q *cl.Queue, n int) {
			for range n {
				check(q.Run(ctx, empty, one, slots))
			}
		}},
		{"batch", 100_000, 0, func(q *cl.Queue, n int) { batch(q.WithoutEvents(), n) }},
		{"batch_events", 100_000, 0, batch},
		{"batch_profiling", 100_000, cl.Profiling, func(q *cl.Queue, n int) {
			batch(q, n)
			check(q.Finish(ctx))
			for _, e := range events[:n] {
				cl.Must(e.Profile())
			}
		}},
		{"write_read", 2000, 0, func(q *cl.Queue, n int) {
			for q = q.WithoutEvents(); n > 0; n-- {
				cl.Must(slots.Write(q, host[:1]))
				cl.Must(slots.Read(q, host[1:2]))
				check(q.Finish(ctx))
			}
		}},
		{"markers", 20_000, 0, func(q *cl.Queue, n int) {
			for i := range n {
				events[i] = cl.Must(q.Marker())
			}
		}},
		{"ooo_independent", 10_000, cl.OutOfOrder, func(q *cl.Queue, n int) {
			for i := range n {
				cl.Must(q.WithoutEvents().Launch(count, one, slots, i))
			}
		}},
		{"ooo_chain", 10_000, cl.OutOfOrder, func(q *cl.Queue, n int) { chain([2]*cl.Queue{q, q}, n) }},
		{"ooo_dag", 10_000, cl.OutOfOrder, func(q *cl.Queue, n int) {
			const window = 64
			batch(q, window)
			for i := window; i < n; i++ {
				p := [4]uint32{uint32(i - 1 - i%16), uint32(i - 17 - i*3%16), uint32(i - 33 - i*5%16), uint32(i - 49 - i*7%16)}
				events[i] = cl.Must(q.After(events[p[0]], events[p[1]], events[p[2]], events[p[3]]).Launch(node, one, slots, i, p))
			}
		}},
		{"user_event_gate", 20_000, 0, func(q *cl.Queue, n int) {
			gate := cl.Must(dev.NewUserEvent())
			for q = q.After(gate).WithoutEvents(); n > 0; n-- {
				cl.Must(q.Launch(count, one, slots, uint32(0)))
			}
			check(gate.Complete())
		}},
		{"ping_pong", 10_000, 0, func(q *cl.Queue, n int) { chain([2]*cl.Queue{q, second}, n) }},
		{"callback", 2000, 0, func(q *cl.Queue, n int) {
			called := make(chan struct{}, 1)
			for notify := func(cl.Status, error) { called <- struct{}{} }; n > 0; n-- {
				check(cl.Must(q.Launch(empty, one, slots)).OnStatus(cl.Complete, notify))
				<-called
			}
		}},
		{"create_buffer", 20_000, 0, func(_ *cl.Queue, n int) {
			for range n {
				cl.Must(cl.Upload(dev, host)).Close()
			}
		}},
		{"threads_one_queue", 20_000, 0, func(q *cl.Queue, n int) { twoThreads(q, q, slots, n) }},
		{"threads_two_queues", 20_000, 0, func(q *cl.Queue, n int) { twoThreads(q, second, otherSlots, n) }},
		{"saxpy_round_trip", 2000, 0, func(q *cl.Queue, n int) {
			for range n {
				check(q.Run(ctx, saxpy, cl.Global(4096), y, x, 2.0))
			}
		}},
	} {
		b.Run(p.name, func(b *testing.B) {
			q := cl.Must(dev.NewQueue(p.flags))
			b.ReportAllocs()
			for left := b.N; left > 0; left -= p.length {
				p.run(q, min(left, p.length))
				check(q.Finish(ctx))
				clear(events[:min(left, p.length)])
			}
		})
	}
}
