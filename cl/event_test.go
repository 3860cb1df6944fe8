package cl_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

func TestStatusFollowsTheCommand(t *testing.T) {
	r := open(t)
	gate, started, resume := r.gate(), make(chan struct{}), make(chan struct{})
	e := cl.Must(r.q.After(gate).Call(func() { close(started); <-resume }))
	r.status(gate.Event, cl.Submitted)
	r.status(e, cl.Queued)
	r.ok(gate.Complete())
	<-started
	r.status(e, cl.Running)
	if isClosed(e.Done()) || e.Err() != nil {
		t.Error("a running command has ended")
	}
	close(resume)
	<-e.Done()
	r.status(e, cl.Complete)
	if got := e.String(); got != "call (complete)" {
		t.Errorf("String() = %q", got)
	}
}

func TestUserEventIsSetOnce(t *testing.T) {
	r := open(t, cl.Profiling)
	gate := r.gate()
	r.ok(gate.Complete())
	r.fails(gate.Complete(), cl.ErrInvalid)
	r.fails(gate.Fail(errPlanted), cl.ErrInvalid)
	r.status(gate.Event, cl.Complete)
	r.fails(errOf(gate.Profile()), cl.ErrNoProfile)
}

func TestTwoFailuresEndACommandOnce(t *testing.T) {
	r := open(t, cl.OutOfOrder)
	var endings atomic.Int32
	const rounds = 200
	for range rounds {
		a, b := r.gate(), r.gate()
		e := cl.Must(r.q.After(a, b).Marker())
		r.ok(e.OnStatus(cl.Complete, func(cl.Status, error) { endings.Add(1) }))
		var both sync.WaitGroup
		both.Go(func() { check(a.Fail(errPlanted)) })
		both.Go(func() { check(b.Fail(errPlanted)) })
		r.fails(e.Wait(background), errPlanted)
		both.Wait()
	}
	r.ok(r.q.Finish(background))
	if endings.Load() != rounds {
		t.Errorf("%d commands ended %d times", rounds, endings.Load())
	}
}

func TestCallbacksFireOnceWithTheirStatus(t *testing.T) {
	for _, fail := range []bool{false, true} {
		r := open(t, cl.OutOfOrder)
		gate := r.gate()
		q := r.q.After(gate)
		events := []cl.Event{gate.Event, cl.Must(q.Marker()), cl.Must(r.ints(0).Fill(q, 1)), cl.Must(q.Barrier())}
		var fired sync.WaitGroup // a second firing makes its counter negative
		listen := func() {
			for _, e := range events {
				for _, status := range []cl.Status{cl.Submitted, cl.Running, cl.Complete, cl.Complete} {
					early := e.Status() == cl.Submitted && status == cl.Submitted
					fired.Add(1)
					r.ok(e.OnStatus(status, func(got cl.Status, err error) {
						defer fired.Done()
						switch {
						case !fail && (got != status || err != nil):
							t.Errorf("%v: the callback for %v got %v, %v", e, status, got, err)
						case fail && got != status && (got != cl.Failed || !errors.Is(err, errPlanted)),
							fail && got == status && !early && e != gate.Event:
							t.Errorf("%v: the callback for %v got %v, %v", e, status, got, err)
						}
					}))
				}
			}
		}
		listen()
		if fail {
			r.ok(gate.Fail(errPlanted))
		} else {
			r.ok(gate.Complete())
		}
		fired.Wait()
		listen()
		fired.Wait()
		r.fails(gate.OnStatus(cl.Queued, func(cl.Status, error) {}), cl.ErrInvalid, "queued")
		r.fails(gate.OnStatus(cl.Complete, nil), cl.ErrInvalid, "nil")
	}
}

func TestCallbackMayEnqueueSetAndFinish(t *testing.T) {
	r := open(t)
	b, start, finished := r.ints(0), r.gate(), r.gate()
	r.ok(cl.Must(r.q.After(start).Marker()).OnStatus(cl.Complete, func(cl.Status, error) {
		if err := errors.Join(errOf(b.Fill(r.q, 7)), r.q.Finish(background)); err != nil {
			t.Error(err)
		}
		check(finished.Complete())
	}))
	r.ok(start.Complete())
	r.ok(finished.Wait(background))
	r.holds(b, 7)
}

func TestFinishWaitsForCallbacksButCommandsDoNot(t *testing.T) {
	r := open(t)
	gate, resume := r.gate(), make(chan struct{})
	var returned atomic.Bool
	r.ok(cl.Must(r.q.After(gate).Marker()).OnStatus(cl.Complete, func(cl.Status, error) {
		<-resume
		returned.Store(true)
	}))
	next := cl.Must(r.ints(0).Fill(r.q, 1))
	r.ok(gate.Complete())
	r.ok(next.Wait(background))
	time.AfterFunc(5*time.Millisecond, func() { close(resume) })
	r.ok(r.q.Finish(background))
	if !returned.Load() {
		t.Error("Finish returned before the callback")
	}
}

func TestFailureReachesEveryDependant(t *testing.T) {
	for _, when := range []string{"before the enqueue", "first", "last"} {
		t.Run(when, func(t *testing.T) {
			r := open(t, cl.OutOfOrder)
			queues, bad, good := []*cl.Queue{r.q, cl.Must(r.NewQueue(cl.OutOfOrder))}, r.gate(), r.gate()
			if when == "before the enqueue" {
				r.ok(bad.Fail(errPlanted))
			}
			last := cl.Must(r.q.After(good, bad).Marker())
			for i := range 100 {
				last = cl.Must(queues[i%2].After(last).Call(func() { t.Error("a dependant ran") }))
			}
			if when == "first" {
				r.ok(bad.Fail(errPlanted))
			}
			r.ok(good.Complete())
			if when == "last" {
				r.ok(bad.Fail(errPlanted))
			}
			r.fails(last.Wait(background), cl.ErrDependency)
			r.fails(last.Err(), errPlanted)
			r.status(last, cl.Failed)
		})
	}
}

func TestInOrderQueueFailsUntilTheFailureIsReported(t *testing.T) {
	reports := map[string]func(r *rig, failed cl.Event, b *cl.Buffer[int32]) error{
		"wait":     func(_ *rig, failed cl.Event, _ *cl.Buffer[int32]) error { return failed.Wait(background) },
		"finish":   func(r *rig, _ cl.Event, _ *cl.Buffer[int32]) error { return r.q.Finish(background) },
		"download": func(r *rig, _ cl.Event, b *cl.Buffer[int32]) error { return errOf(b.Download(background, r.q)) },
	}
	for name, report := range reports {
		t.Run(name, func(t *testing.T) {
			r := open(t)
			b := r.ints(1)
			failed := cl.Must(r.q.Call(func() error { return errPlanted }))
			<-failed.Done()
			r.fails(failed.Err(), errPlanted)
			for _, follower := range []cl.Event{cl.Must(b.Fill(r.q, 2)), cl.Must(r.q.Barrier())} {
				<-follower.Done()
				r.fails(follower.Err(), cl.ErrDependency)
			}
			r.fails(report(r, failed, b), errPlanted)
			r.done(r.q.Marker())
			r.done(r.q.Barrier())
			r.holds(b, 1)
			r.ok(r.q.Finish(background))
		})
	}
}

func TestCommandsProgressWithNoWaiter(t *testing.T) {
	r := open(t)
	b, result := r.ints(1), make(chan int32)
	added := cl.Must(r.q.Launch(r.kernel(addSource), cl.Global(1), b, 2))
	cl.Must(r.Queue().After(added).Call(func(b []int32) { result <- b[0] }, b))
	if got := <-result; got != 3 {
		t.Errorf("got %d, want 3", got)
	}
}

func TestOutOfOrderQueue(t *testing.T) {
	r := open(t, cl.OutOfOrder)
	gate, b := r.gate(), r.ints(0)
	var blocked cl.EventList
	for range 1000 {
		cl.Must(r.q.After(gate).Into(&blocked).Marker())
	}
	marker := cl.Must(r.q.Marker())
	ready := r.done(b.Fill(r.q, 1)) // overtakes them all, and the marker
	r.done(r.q.After(ready).Barrier())
	r.done(b.Fill(r.q, 2))

	barrier := cl.Must(r.q.Barrier())
	held := cl.Must(b.Fill(r.q, 3))
	for _, e := range []cl.Event{marker, barrier, held} {
		r.status(e, cl.Queued)
	}
	r.ok(gate.Complete())
	r.ok(held.Wait(background))
	for _, e := range blocked.All() {
		r.status(e, cl.Complete)
	}
	r.holds(b, 3)
}

func TestCommandsThatDoNothingStillWait(t *testing.T) {
	for _, flags := range []cl.QueueFlags{0, cl.OutOfOrder} {
		r := open(t, flags)
		slow := r.kernel(`kernel void slow(global volatile int *p) { for (int i = 0; i < 20000; i++) p[0]++; }`)
		b, other := r.ints(0), r.ints(0)
		for name, follow := range map[string]func(*cl.Queue) (cl.Event, error){
			"marker":       (*cl.Queue).Marker,
			"barrier":      (*cl.Queue).Barrier,
			"migration":    func(q *cl.Queue) (cl.Event, error) { return q.Migrate(cl.ToDevice, other) },
			"empty write":  func(q *cl.Queue) (cl.Event, error) { return other.Write(q, nil) },
			"empty launch": func(q *cl.Queue) (cl.Event, error) { return q.Launch(slow, cl.Global(0), b) },
			"function":     func(q *cl.Queue) (cl.Event, error) { return q.Call(func() {}) },
		} {
			host := []int32{0}
			read := cl.Must(b.Read(r.q.After(cl.Must(r.q.Task(slow, b))), host))
			if r.done(follow(r.q.After(read))); host[0] == 0 || read.Status() != cl.Complete {
				t.Errorf("with the flags %v, a %s ended before the %v", flags, name, read)
			}
			r.ok(r.q.Finish(background))
		}
	}
}

func TestDeepChainsAndWideFans(t *testing.T) {
	n := 50_000
	if !devicetest.BuiltIn() { // some drivers take quadratic time
		n = 1000
	}
	r := open(t, cl.OutOfOrder)
	gate := r.gate()
	var fan cl.EventList
	last := gate.Event
	for range n {
		last = cl.Must(r.q.After(last).Marker())
		cl.Must(r.q.After(gate).Into(&fan).Marker())
	}
	joined := cl.Must(r.q.After(&fan, last).Marker())
	r.ok(gate.Complete())
	r.ok(joined.Wait(background))
	r.status(last, cl.Complete)
}

func TestLongRunningQueueDoesNotGrow(t *testing.T) {
	r := open(t)
	b := r.ints(0)
	heapAfter := func(commands int) int64 {
		last := r.done(r.q.Marker())
		for range commands {
			last = cl.Must(b.Fill(r.q.After(last), 1))
		}
		r.ok(r.q.Finish(background))
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // empties pools
		runtime.ReadMemStats(&stats)
		runtime.KeepAlive(last)
		return int64(stats.HeapAlloc)
	}
	if before := heapAfter(100); heapAfter(100_000)-before > 1<<20 {
		t.Error("finished commands stay on the heap")
	}
}

func TestProfilesAreOrderedForEveryCommand(t *testing.T) {
	r := open(t)
	b, host := r.ints(count(64)...), make([]int32, 4)
	r.fails(errOf(r.done(r.q.Marker()).Profile()), cl.ErrNoProfile)
	r.ok(r.q.SetFlags(cl.Profiling, true))
	if flags := cl.Must(r.q.Flags()); flags != cl.Profiling {
		t.Errorf("the flags are %v", flags)
	}

	var all cl.EventList
	gate, add := r.gate(), r.kernel(addSource)
	q, rect := r.q.After(gate).Into(&all), cl.Rect{Size: cl.Size(2, 2)}
	picture := cl.Must(cl.NewImage[int32](r.Device, cl.Format{Order: cl.RGBA, Type: cl.Int32}, cl.Image2D(1, 1)))
	box := picture.Bounds()
	const nap = 2 * time.Millisecond
	slept := cl.Must(q.Call(func() { time.Sleep(nap) }))
	r.ok(errors.Join(
		errOf(b.Read(q, host)), errOf(b.Write(q, host)), errOf(b.Fill(q, 1)), errOf(b.CopyAt(q, 0, b, 8, 8)),
		errOf(b.ReadRect(q, host, rect)), errOf(b.WriteRect(q, host, rect)), errOf(b.CopyRect(q, r.ints(1, 2, 3, 4), rect)),
		errOf(cl.Must(cl.Must(cl.Wrap(r.Device, count(4))).Map(q, cl.MapRead)).Unmap(q)), errOf(q.Migrate(cl.ToHost, b)),
		errOf(picture.Read(q, host, box)), errOf(picture.Write(q, host, box)), errOf(picture.Fill(q, [4]float64{}, box)),
		errOf(picture.CopyToBuffer(q, b, 0, box)), errOf(picture.CopyFromBuffer(q, b, 0, box)),
		errOf(q.Launch(add, cl.Global(4), b, 1)), errOf(q.Task(add, b, 1)), errOf(q.Marker()), errOf(q.Barrier()),
	))
	r.fails(errOf(slept.Profile()), cl.ErrNoProfile)
	r.ok(gate.Complete())
	r.ok(r.q.Flush())
	r.ok(all.Wait(background))
	for _, e := range all.All() {
		if p := cl.Must(e.Profile()); p.Queued == 0 || p.Queued > p.Submitted || p.Submitted > p.Started || p.Started > p.Ended {
			t.Errorf("%v has the times %+v", e, p)
		}
	}
	if d := cl.Must(slept.Profile()).Duration(); d < nap {
		t.Errorf("a sleep of %v took %v", nap, d)
	}
}

func TestBadDependenciesAreRefused(t *testing.T) {
	r := open(t)
	b := r.ints(1)
	for _, d := range []cl.Dependency{nil, cl.Event{}, cl.UserEvent{}, (*cl.EventList)(nil), open(t).gate()} {
		r.fails(errOf(b.Fill(r.q.After(d), 2)), cl.ErrInvalid, "Buffer.Fill")
	}
	r.holds(b, 1)

	var zero cl.Event
	<-zero.Done()
	for _, err := range []error{zero.Wait(background), zero.Err(), errOf(zero.Profile()), cl.UserEvent{}.Complete()} {
		r.fails(err, cl.ErrInvalid, "zero Event")
	}
}

func TestViewsAreIndependent(t *testing.T) {
	r := open(t, cl.OutOfOrder)
	passed, gate := r.done(r.q.Marker()), r.gate()
	common := r.q.After(passed, passed, passed, passed, passed, passed, passed)
	held, free := common.After(gate), common.After(passed)
	e := cl.Must(held.Marker())
	r.done(free.Marker())
	r.status(e, cl.Queued)
	if e := cl.Must(free.WithoutEvents().Marker()); e != (cl.Event{}) {
		t.Errorf("got the event %v", e)
	}
}

func TestGoroutinesShareAQueueAndAKernel(t *testing.T) {
	r := open(t)
	add, total := r.kernel(addSource), r.ints(0)
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			own := r.ints(0)
			for range 100 {
				cl.Must(r.q.Launch(add, cl.Global(1), own, i))
				cl.Must(r.q.Launch(add, cl.Global(1), total, 1))
			}
			r.holds(own, int32(100*i))
		})
	}
	all.Wait()
	r.holds(total, 800)
}

func TestAWaitsContextEndsOnlyTheWait(t *testing.T) {
	r := open(t)
	gate, b := r.gate(), r.ints(0)
	e := cl.Must(b.Fill(r.q.After(gate), 1))
	ctx := cancelled()
	for _, err := range []error{e.Wait(ctx), cl.Wait(ctx, e), r.q.Finish(ctx), errOf(b.Download(ctx, r.q))} {
		if err != context.Canceled { //nolint:errorlint // It must not be wrapped.
			t.Errorf("got %v", err)
		}
	}
	r.ok(gate.Complete())
	r.holds(b, 1)
}

func TestContextCancelsACommand(t *testing.T) {
	r := open(t)
	b, endless := r.ints(0), r.kernel(endlessSource)
	enqueues := map[string]func(q *cl.Queue) (cl.Event, error){
		"blocked":        func(q *cl.Queue) (cl.Event, error) { return b.Fill(q.After(r.gate()), 5) },
		"endless kernel": func(q *cl.Queue) (cl.Event, error) { return q.Task(endless, r.ints(0)) },
		"function": func(q *cl.Queue) (cl.Event, error) {
			return q.Call(func(ctx context.Context) error { <-ctx.Done(); return context.Cause(ctx) })
		},
	}
	if !devicetest.BuiltIn() {
		delete(enqueues, "endless kernel")
	}
	for name, enqueue := range enqueues {
		cause := fmt.Errorf("enough of the %s", name)
		ctx, cancel := context.WithTimeoutCause(background, 20*time.Millisecond, cause)
		err := cl.Must(enqueue(r.q.WithContext(ctx))).Wait(background)
		cancel()
		r.fails(err, cl.ErrCancelled)
		r.fails(err, cause)
		r.holds(b, 0)
	}
}

func TestRunStopsItsKernel(t *testing.T) {
	devicetest.NeedBuiltIn(t, "a way to stop a kernel")
	r := open(t)
	b, endless := r.ints(0), r.kernel(endlessSource)
	ctx, cancel := context.WithTimeout(background, 20*time.Millisecond)
	defer cancel()
	r.fails(r.q.Run(ctx, endless, cl.Global(64), r.ints(0)), context.DeadlineExceeded)
	r.holds(b, 0)
}

func TestRunReturnsWhenCancelledBehindAnotherCommand(t *testing.T) {
	devicetest.NeedBuiltIn(t, "a way to stop a kernel")
	r := open(t)
	cl.Must(r.q.Task(r.kernel(endlessSource), r.ints(0)))
	ctx, cancel := context.WithTimeout(background, 10*time.Millisecond)
	defer cancel()
	r.fails(r.q.Run(ctx, r.kernel(addSource), cl.Global(1), r.ints(0), 1), cl.ErrCancelled)
}
