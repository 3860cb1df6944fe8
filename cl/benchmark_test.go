package cl_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

// BenchmarkQueue times the patterns of bench/yardstick/queue.c. An operation is
// one command, so -benchtime 1000000x makes each chain, fan and batch a million long.
func BenchmarkQueue(b *testing.B) {
	one := cl.Global(1).Local(1)
	batch := func(view func(*cl.Queue) *cl.Queue) func(*rig, *cl.Kernel, int) {
		return func(r *rig, k *cl.Kernel, n int) {
			for q := view(r.q); n > 0; n-- {
				cl.Must(q.Launch(k, one))
			}
		}
	}
	quiet, evented := batch((*cl.Queue).WithoutEvents), batch(func(q *cl.Queue) *cl.Queue { return q })
	patterns := []struct {
		name  string
		flags cl.QueueFlags
		run   func(r *rig, k *cl.Kernel, n int)
	}{
		{"round_trip", 0, func(r *rig, k *cl.Kernel, n int) {
			for range n {
				if err := r.q.Run(background, k, one); err != nil {
					r.Fatal(err)
				}
			}
		}},
		{"batch", 0, quiet},
		{"batch_events", 0, evented},
		{"batch_profiling", cl.Profiling, evented},
		{"write_read", 0, func(r *rig, _ *cl.Kernel, n int) {
			for buffer, host := r.ints(0), count(1); n > 0; n-- {
				cl.Must(buffer.Write(r.q.WithoutEvents(), host))
				check(cl.Must(buffer.Read(r.q, host)).Wait(background))
			}
		}},
		{"markers", 0, func(r *rig, _ *cl.Kernel, n int) {
			for range n {
				cl.Must(r.q.Marker())
			}
		}},
		{"ooo_independent", cl.OutOfOrder, evented},
		{"ooo_chain", cl.OutOfOrder, func(r *rig, k *cl.Kernel, n int) {
			for last := r.done(r.q.Marker()); n > 0; n-- {
				last = cl.Must(r.q.After(last).Launch(k, one))
			}
		}},
		{"ooo_dag", cl.OutOfOrder, func(r *rig, k *cl.Kernel, n int) {
			var window [64]cl.Event
			for i := range window {
				window[i] = cl.Must(r.q.Marker())
			}
			for i := range n {
				window[i%64] = cl.Must(r.q.After(window[(i+3)%64], window[(i+21)%64], window[(i+40)%64], window[(i+63)%64]).Launch(k, one))
			}
		}},
		{"user_event_gate", cl.OutOfOrder, func(r *rig, k *cl.Kernel, n int) {
			gate := r.gate()
			batch(func(q *cl.Queue) *cl.Queue { return q.After(gate) })(r, k, n)
			r.ok(gate.Complete())
		}},
		{"ping_pong", 0, func(r *rig, k *cl.Kernel, n int) {
			last, queues := r.done(r.q.Marker()), [2]*cl.Queue{r.q, r.Queue()}
			for i := range n {
				last = cl.Must(queues[i%2].After(last).Launch(k, one))
			}
			r.ok(last.Wait(background))
		}},
		{"callback", 0, func(r *rig, k *cl.Kernel, n int) {
			called := make(chan struct{}, 1)
			for notify := func(cl.Status, error) { called <- struct{}{} }; n > 0; n-- {
				check(cl.Must(r.q.Launch(k, one)).OnStatus(cl.Complete, notify))
				<-called
			}
		}},
		{"create_buffer", 0, func(r *rig, _ *cl.Kernel, n int) {
			for range n {
				cl.Must(cl.NewBuffer[int32](r.Device, 1024)).Close()
			}
		}},
		{"threads_one_queue", 0, func(r *rig, k *cl.Kernel, n int) {
			var both sync.WaitGroup
			both.Go(func() { quiet(r, k, n/2) })
			both.Go(func() { quiet(r, k, n-n/2) })
			both.Wait()
		}},
		{"arguments", 0, func(r *rig, _ *cl.Kernel, n int) {
			for q, add, buffer := r.q.WithoutEvents(), r.kernel(addSource), r.ints(0); n > 0; n-- {
				cl.Must(q.Launch(add, one, buffer, n))
			}
		}},
	}
	for _, p := range patterns {
		b.Run(p.name, func(b *testing.B) {
			r := open(b, p.flags)
			empty := r.kernel("kernel void empty(void) {}")
			r.ok(r.q.Run(background, empty, one))
			b.ReportAllocs()
			b.ResetTimer()
			p.run(r, empty, b.N)
			r.ok(r.q.Finish(background))
		})
	}
}

// BenchmarkTransfer times plain slices to and from a buffer, as bench/yardstick/transfer.c does.
func BenchmarkTransfer(b *testing.B) {
	for _, mebibytes := range []int{1, 4, 8, 32, 256} {
		r, host := open(b), slices.Repeat([]byte{1}, mebibytes<<20)
		buffer := cl.Must(cl.Upload(r.Device, host))
		for i, transfer := range []func(*cl.Queue, []byte) (cl.Event, error){buffer.Write, buffer.Read} {
			b.Run(fmt.Sprintf("%s_%dMiB", [...]string{"write", "read"}[i], mebibytes), func(b *testing.B) {
				b.SetBytes(int64(len(host)))
				for b.Loop() {
					check(cl.Must(transfer(r.q, host)).Wait(background))
				}
			})
		}
	}
}
