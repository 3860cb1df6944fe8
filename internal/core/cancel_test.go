package core_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

const endless = "kernel void k(volatile global int *p) { atomic_xchg(p, 1); while (p[1] == 0) {} }"

// startEndless returns once an endless kernel is running.
func (r *rig) startEndless(q *core.Queue, o driver.Order) driver.Event {
	flags := make([]atomic.Int32, 2)
	launch := driver.Range{Dims: 1, Global: [3]uint64{64}, Local: [3]uint64{1}, HasLocal: true}
	e := must(q.Launch(r.kernel(endless, wrap(r, flags)), launch, o))
	r.eventually("the kernel's start", func() bool { return flags[0].Load() != 0 })
	return e
}

func TestCancellingAWaitLeavesTheCommand(t *testing.T) {
	r := goRig(t)
	gate := r.gate()
	e := must(r.q.Marker(after(gate)))
	must(r.q.Launch(r.kernel(endless, r.buffer(8)), items(1), driver.Order{}))
	for _, wait := range []func(context.Context) error{e.Wait, gate.Wait, r.q.Finish} {
		ctx, cancel := context.WithTimeout(background, time.Millisecond)
		r.is(wait(ctx), context.DeadlineExceeded)
		cancel()
	}
	r.open(gate)
	ctx, cancel := context.WithTimeout(background, 5*time.Millisecond)
	defer cancel()
	r.is(r.q.Finish(ctx), context.DeadlineExceeded) // so it did not take up the endless kernel
	r.ok(e.Wait(background))
}

func TestCancellingAPendingCommand(t *testing.T) {
	r := goRig(t)
	for _, enqueue := range r.everyCommand(r.q) {
		ctx, cancel := context.WithCancelCause(background)
		gate := r.gate()
		before := must(r.q.Marker(after(gate)))
		e := must(enqueue(driver.Order{Wait: []driver.Event{gate}, Cancel: ctx, Event: true}))
		follower := r.forbidden(r.q, after())
		cancel(errPlanted)
		r.is(e.Wait(background), errPlanted)
		r.status(e, int32(driver.Cancelled))
		e.Release()
		r.code(errOf(enqueue(driver.Order{Cancel: ctx})), driver.Cancelled)
		r.open(gate)
		r.ok(before.Wait(background))
		r.is(follower.Wait(background), errPlanted)
		r.ok(r.q.Finish(background))
	}
}

func TestACancelledBarrierKeepsItsPlace(t *testing.T) {
	r := goRig(t)
	q, gate := r.queue(outOfOrder), r.gate()
	ctx, cancel := context.WithCancel(background)
	must(q.Barrier(after(gate)))
	second := must(q.Barrier(driver.Order{Wait: []driver.Event{r.gate()}, Cancel: ctx, Event: true}))
	follower := r.forbidden(q, after())
	cancel()
	time.Sleep(time.Millisecond)
	r.status(follower, driver.QUEUED)
	r.open(gate)
	r.is(follower.Wait(background), context.Canceled)
	r.status(second, int32(driver.Cancelled))
}

func TestCancellingARunningCommand(t *testing.T) {
	r := goRig(t)
	ctx, cancel := context.WithCancel(background)
	o := driver.Order{Cancel: ctx, Event: true}
	kernel := r.startEndless(r.q, o)
	// With every helper caught in that kernel, other queues still make progress.
	r.ends(must(r.queue(inOrder).FillBuffer(r.buffer(1<<20), word(1), 0, 1<<20, after())))
	host := must(r.queue(inOrder).Call(func(ctx context.Context, _ [][]byte) error { <-ctx.Done(); return ctx.Err() }, nil, o))
	cancel()
	for _, e := range []driver.Event{kernel, host} {
		r.is(e.Wait(background), context.Canceled)
		r.status(e, int32(driver.Cancelled))
	}

	ctx, cancel = context.WithTimeout(background, 5*time.Millisecond)
	defer cancel()
	r.is(errOf(r.q.Launch(r.kernel(endless, r.buffer(8)), items(1), driver.Order{Cancel: ctx, Block: true})), context.DeadlineExceeded)
	r.ok(errOf(r.q.Launch(r.kernel("kernel void k() {}"), items(1), blocking)))
}

func TestAbortNeverHangs(t *testing.T) {
	r := goRig(t)
	q, gate, idle := r.queue(outOfOrder), r.gate(), r.gate()
	started, deaf := make(chan bool), make(chan bool)
	defer close(deaf)
	call(q, after(), func() error { close(started); <-deaf; return nil })
	<-started
	events := []driver.Event{
		r.startEndless(r.q, after()), r.forbidden(r.q, after()), gate,
		r.forbidden(q, after(gate)), must(q.Barrier(after())), r.forbidden(q, after()),
	}
	r.Abort()
	for _, e := range events {
		r.is(e.Err(), driver.Cancelled)
	}
	r.is(idle.Wait(background), driver.Cancelled)
	r.code(errOf(r.q.Marker(after())), driver.Cancelled)
	r.code(errOf(r.NewQueue(r.device, 0)), driver.Cancelled)
}

func TestAbortDoesNotLetFinishSucceed(t *testing.T) {
	r := goRig(t)
	release, finished := make(chan bool), make(chan error, 1)
	call(r.q, after(), func() error { <-release; return errPlanted })
	go func() { finished <- r.q.Finish(background) }()
	time.Sleep(5 * time.Millisecond) // so that it is likely to be waiting
	r.Abort()
	time.Sleep(5 * time.Millisecond)
	close(release)
	r.is(<-finished, driver.Cancelled)
}
