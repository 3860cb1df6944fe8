package core_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func (r *rig) record(commands func(q driver.Queue)) driver.Recording {
	recording := must(r.q.Record())
	commands(recording.Recorder())
	r.ok(recording.Finalize())
	return recording
}

func TestAReplayDoesWhatItsCommandsWould(t *testing.T) {
	bothFaces(t, func(r *rig) {
		const n = 1 << 17
		kernels := []*core.Kernel{
			r.kernel("kernel void k(global uint *p, uint v) { p[get_global_id(0)] = p[get_global_id(0)] * 3 + v; }"),
			r.kernel("kernel void k(global uint *p, uint v) { for (uint i = 0; i < v % 5; i++) p[get_global_id(0)] ^= p[get_global_id(0)] << 3; }"),
		}
		// command enqueues the same command for the same seed.
		command := func(q driver.Queue, m driver.Mem, seed uint64) {
			random := rand.New(rand.NewPCG(seed, 0))
			count, value := 1+random.Uint64N(n/2)>>random.IntN(18), word(random.Uint32())
			switch kind := random.IntN(8); kind {
			case 0:
				must(q.FillBuffer(m, value, 4*count, 4*count, driver.Order{}))
			case 1:
				must(q.CopyBuffer(m, m, 4*count, 0, 4*count, driver.Order{}))
			case 2:
				must(q.Barrier(driver.Order{}))
			default:
				k := kernels[kind%2]
				r.ok(errors.Join(k.SetMem(0, m), k.SetValue(1, value)))
				must(q.Launch(k, items(count), driver.Order{}))
			}
		}
		for round := range uint64(20) {
			got, want, gate := make([]uint32, n), make([]uint32, n), r.gate()
			recorded, direct, seeds := wrap(r, got), wrap(r, want), make([]uint64, 1+round)
			recording := r.record(func(q driver.Queue) {
				for i := range seeds {
					seeds[i] = round<<8 + uint64(i)
					command(q, recorded, seeds[i])
				}
			})
			for replay := range uint64(8) {
				if replay == 4 { // the rest are still pending when they are changed
					r.ok(r.q.Finish(background))
					must(r.q.Marker(after(gate)))
				}
				must(r.q.Replay(recording, driver.Order{Block: replay < 4}))
				for _, seed := range seeds {
					command(r.q, direct, seed)
				}
				if at := replay % (round + 1); replay%3 == 2 {
					seeds[at] += 1000
					with := r.record(func(q driver.Queue) { command(q, recorded, seeds[at]) })
					r.ok(recording.Replace(int(at), with))
					with.Release()
				}
			}
			var freed atomic.Bool
			recorded.OnDestroy(func() { freed.Store(true) })
			recorded.Release()
			recording.Release()
			r.open(gate)
			r.ok(r.q.Finish(background))
			r.equal([]bool{slices.Equal(got, want), freed.Load()}, []bool{true, true})
		}
	})
}

func TestReplaysMayOverlap(t *testing.T) {
	r, total := goRig(t), []uint32{0}
	k := r.kernel("kernel void k(global uint *p) { atomic_inc(p); }", wrap(r, total))
	recording := r.record(func(q driver.Queue) {
		for range 50 {
			must(q.Launch(k, items(2), driver.Order{}))
		}
	})
	var threads sync.WaitGroup
	for range 4 {
		threads.Go(func() {
			q := r.queue(inOrder)
			for range 100 {
				must(q.Replay(recording, blocking))
			}
		})
	}
	threads.Wait()
	r.equal(total[0], uint32(40_000))
}

func TestRecordingRefusals(t *testing.T) {
	r := goRig(t)
	recording := must(r.q.Record())
	q := recording.Recorder().(*core.Queue)
	for kind, enqueue := range r.everyCommand(q) {
		want := driver.SUCCESS
		if slices.Contains([]uint32{driver.COMMAND_MAP_BUFFER, driver.COMMAND_MAP_IMAGE, driver.COMMAND_UNMAP_MEM_OBJECT, driver.COMMAND_NATIVE_KERNEL}, kind) {
			want = driver.INVALID_OPERATION
		}
		r.code(errOf(enqueue(driver.Order{})), want)
		r.code(errOf(enqueue(blocking)), driver.INVALID_OPERATION)
	}
	r.code(errOf(r.q.Replay(recording, blocking)), driver.INVALID_OPERATION)
	r.ok(recording.Finalize())
	r.code(errOf(q.Marker(driver.Order{})), driver.INVALID_OPERATION)
	r.code(errOf(goRig(t).q.Replay(recording, blocking)), driver.INVALID_CONTEXT)
	r.code(recording.Replace(1, recording), driver.INVALID_VALUE)
	r.ok(recording.Replace(0, recording))
	r.ok(errOf(r.q.Replay(recording, blocking)))
}

func TestAReplayStopsAtAFailureOrCancellation(t *testing.T) {
	r := newRig(t, core.ContextOptions{ContextOptions: driver.ContextOptions{CheckBounds: true}})
	out := []uint32{0}
	for source, want := range map[string]error{endless: context.DeadlineExceeded, "kernel void k(global int *p) { p[2] = 1; }": engine.ErrFault} {
		recording := r.record(func(q driver.Queue) {
			must(q.Task(r.kernel(source, r.buffer(8)), driver.Order{}))
			must(q.FillBuffer(wrap(r, out), word(1), 0, 4, driver.Order{}))
		})
		o := blocking
		if source == endless {
			ctx, cancel := context.WithTimeout(background, 20*time.Millisecond)
			defer cancel()
			o.Cancel = ctx
		}
		r.is(errOf(r.q.Replay(recording, o)), want)
	}
	r.equal(out[0], uint32(0))
}
