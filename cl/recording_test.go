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

func TestRecordingsRefuseMisuse(t *testing.T) {
	q, commands := counting(t)
	var kept *cl.Queue
	recording := cl.Must(q.Record(func(q *cl.Queue) error { kept = q; return commands(q) }))
	planted := errors.New("planted")
	check := func(err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	check(errOf(kept.Marker()), cl.ErrClosed)
	check(errOf(q.Record(func(*cl.Queue) error { return planted })), planted)
	check(errOf(q.Record(func(q *cl.Queue) error { return errOf(q.Replay(recording)) })), cl.ErrInvalid)
	check(recording.Replace(recording.Len()-999, commands), cl.ErrInvalid)
	check(errOf(q.Replay(nil)), cl.ErrInvalid)
	check(errors.Join(errOf(q.Replay(recording)), recording.Close(), q.Finish(context.Background())), nil)
	check(errOf(q.Replay(recording)), cl.ErrClosed)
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
