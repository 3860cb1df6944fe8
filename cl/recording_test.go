package cl_test

import (
	"context"
	"errors"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

// counting returns a queue, and a function that enqueues a thousand small launches.
func counting(tb testing.TB) (*cl.Queue, func(*cl.Queue) error) {
	device := cl.Must(cl.Open())
	tb.Cleanup(func() { device.Close() })
	k := cl.Must(device.BuildKernel("kernel void count(global uint *v, uint i) { v[i]++; }"))
	counts := cl.Must(cl.NewBuffer[uint32](device, 1000))
	return cl.Must(device.NewQueue()).WithoutEvents(), func(q *cl.Queue) error {
		for i := range uint32(1000) {
			if _, err := q.Task(k, counts, i); err != nil {
				return err
			}
		}
		return nil
	}
}

func BenchmarkThousandCommands(b *testing.B) {
	q, commands := counting(b)
	recording := cl.Must(q.Record(commands))
	run := func(name string, enqueue func(*cl.Queue) error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := errors.Join(enqueue(q), q.Finish(context.Background())); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("enqueued", commands)
	run("replayed", func(q *cl.Queue) error { return errOf(q.Replay(recording)) })
}

func TestReplayRunsInRecordedOrderWithChanges(t *testing.T) {
	for _, flags := range []cl.QueueFlags{0, cl.Profiling, cl.OutOfOrder | cl.Profiling} {
		r := open(t, flags)
		add, a, b := r.kernel(addSource), r.ints(0, 0), r.ints(0, 0)
		in, out, freed := []int32{1, 2}, make([]int32, 2), whenFreed(a)
		recording := cl.Must(r.q.Record(func(q *cl.Queue) error {
			written := cl.Must(a.Write(q, in))
			return errors.Join(errOf(q.After(written).Launch(add, cl.Global(2), a, 10)), errOf(q.Barrier()),
				errOf(b.Copy(q, a)), errOf(q.Launch(add, cl.Global(1), b, 100)), errOf(b.Read(q, out)))
		}))
		r.ok(a.Close())
		r.holds(b, 0, 0)
		if done := r.done(r.q.Replay(recording)); done.Command() != "replay" || recording.Len() != 6 {
			t.Errorf("got %v, of %d commands", done, recording.Len())
		} else if p, err := done.Profile(); flags != 0 && (err != nil || p.Started > p.Ended) {
			t.Errorf("the times are %+v, %v", p, err)
		}
		same(t, out, []int32{111, 12})

		in[1] = 5
		gate := r.gate()
		pending := cl.Must(r.q.After(gate).Replay(recording))
		change := func(q *cl.Queue) error { return errOf(q.Launch(add, cl.Global(2), b, 200)) }
		r.ok(recording.Replace(4, change))
		r.fails(recording.Replace(6, change), cl.ErrInvalid, "number 6")
		r.ok(gate.Complete())
		r.ok(pending.Wait(background))
		same(t, out, []int32{111, 15})

		last := cl.Must(r.q.Replay(recording))
		r.ok(recording.Close())
		r.ok(last.Wait(background))
		same(t, out, []int32{211, 215})
		r.fails(errOf(r.q.Replay(recording)), cl.ErrClosed, "recording")
		<-freed
	}
}

func TestWhatCannotBeRecordedIsRefused(t *testing.T) {
	r := open(t)
	b, add, empty := r.ints(1), r.kernel(addSource), cl.Must(r.q.Record(func(*cl.Queue) error { return nil }))
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	var kept *cl.Queue
	recording := cl.Must(r.q.Record(func(q *cl.Queue) error {
		for _, err := range []error{
			errOf(b.Download(background, q)), errOf(b.Map(q, cl.MapRead)), errOf(q.Call(func() {})), errOf(q.Replay(empty)), errOf(q.Record(nil)),
			errOf(b.Fill(q.After(r.gate()), 2)), errOf(b.Fill(q.WithContext(ctx), 2)), errOf(b.FillAt(q, 2, 1, 1)),
			q.Run(background, add, cl.Global(1), b, 1), q.Finish(background), q.SetFlags(cl.Profiling, true),
		} {
			r.fails(err, cl.ErrInvalid)
		}
		kept = q
		return nil
	}))
	r.fails(errOf(kept.Marker()), cl.ErrClosed)
	r.done(r.q.Replay(recording))
	r.holds(b, 1)
	r.fails(errOf(r.q.Record(func(*cl.Queue) error { return errPlanted })), errPlanted)
	r.fails(errOf(open(t).q.Replay(recording)), cl.ErrInvalid, "context")
	r.fails(errOf(r.q.Replay(nil)), cl.ErrInvalid, "nil")
}
