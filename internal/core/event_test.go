package core_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// record registers two callbacks for each status, and returns what they have received so far.
func record(r *rig, e driver.Event) func() []int32 {
	var mu sync.Mutex
	var got []int32
	for _, status := range []int32{driver.SUBMITTED, driver.SUBMITTED, driver.RUNNING, driver.RUNNING, driver.COMPLETE, driver.COMPLETE} {
		r.ok(e.OnStatus(status, func(status int32) {
			mu.Lock()
			defer mu.Unlock()
			got = append(got, status)
		}))
	}
	return func() []int32 {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(got)
	}
}

var everyStatus = []int32{2, 2, 1, 1, 0, 0}

func TestEveryCommandHasStatusCallbacksAndTimes(t *testing.T) {
	bothFaces(t, func(r *rig) {
		for _, properties := range []uint64{profiling, profiling | outOfOrder} {
			q := r.queue(properties)
			for kind, enqueue := range r.everyCommand(q) {
				before, gate := core.Now(), r.gate()
				gated := must(enqueue(after(gate)))
				early := record(r, gated)
				r.status(gated, driver.QUEUED)
				r.code(errOf(gated.Profile()), driver.PROFILING_INFO_NOT_AVAILABLE)
				opened := core.Now()
				r.open(gate)
				r.ok(q.Finish(background))
				r.equal(early(), everyStatus)

				free := must(enqueue(after()))
				r.ok(free.Wait(background))
				late := record(r, free)
				r.ok(q.Finish(background))
				r.equal(late(), everyStatus)

				g, f := must(gated.Profile()), must(free.Profile())
				times := []uint64{before, g.Queued, opened, g.Submitted, g.Started, g.Ended, f.Queued, f.Submitted, f.Started, f.Ended, core.Now()}
				if !slices.IsSorted(times) || gated.Command() != kind || free.Command() != kind {
					r.Errorf("command %#x: types %#x and %#x, times %v", kind, gated.Command(), free.Command(), times)
				}
			}
		}
	})
}

func TestEveryCommandFailsAfterAFailure(t *testing.T) {
	r := goRig(t)
	for _, enqueue := range r.everyCommand(r.q) {
		gate := r.gate()
		e := must(enqueue(after(gate)))
		got := record(r, e)
		r.ok(gate.Set(-7, errPlanted))
		r.is(r.q.Finish(background), errPlanted)
		r.equal(got(), slices.Repeat([]int32{int32(notRun)}, 6))
		r.code(errOf(enqueue(driver.Order{Wait: []driver.Event{gate}, Block: true})), notRun)
		r.ok(r.q.Finish(background))
	}
}

func TestEveryCommandJudgesItsWaitList(t *testing.T) {
	r := goRig(t)
	foreign := goRig(t).gate()
	for _, enqueue := range r.everyCommand(r.q) {
		r.code(errOf(enqueue(after(r.gate(), nil))), driver.INVALID_EVENT_WAIT_LIST)
		r.code(errOf(enqueue(after((*core.Event)(nil)))), driver.INVALID_EVENT_WAIT_LIST)
		r.code(errOf(enqueue(after(r.gate(), foreign))), driver.INVALID_CONTEXT)
	}
	r.ok(r.q.Finish(background)) // nothing is stuck behind those gates
	for _, wait := range []func([]driver.Event) error{core.WaitForEvents, r.q.WaitForEvents} {
		r.code(wait(nil), driver.INVALID_VALUE)
		r.code(wait([]driver.Event{nil}), driver.INVALID_EVENT)
		r.code(wait([]driver.Event{r.gate(), foreign}), driver.INVALID_CONTEXT)
	}
	r.code(r.q.WaitForEvents([]driver.Event{foreign}), driver.INVALID_CONTEXT)
}

func TestARunningCommandSaysSo(t *testing.T) {
	r := goRig(t)
	started, finish := make(chan bool), make(chan bool)
	e := call(r.q, after(), func() error { started <- true; <-finish; return nil })
	<-started
	r.status(e, driver.RUNNING)
	got := record(r, e)
	r.eventually("the early callbacks", func() bool { return len(got()) == 4 })
	close(finish)
	r.ok(r.q.Finish(background))
	r.equal(got(), everyStatus)
	r.code(errOf(e.Profile()), driver.PROFILING_INFO_NOT_AVAILABLE)
}

func TestUserEvents(t *testing.T) {
	bothFaces(t, func(r *rig) {
		for status, want := range map[int32][]int32{driver.COMPLETE: everyStatus, -3: {2, 2, -3, -3, -3, -3}} {
			e := r.gate()
			r.status(e, driver.SUBMITTED)
			r.equal(e.Command(), uint32(driver.COMMAND_USER))
			got := record(r, e)
			r.code(e.Set(driver.RUNNING, nil), driver.INVALID_VALUE)
			r.code(e.OnStatus(driver.QUEUED, func(int32) {}), driver.INVALID_VALUE)
			r.ok(e.Set(status, nil))
			r.code(e.Set(driver.COMPLETE, nil), driver.INVALID_OPERATION)
			r.code(e.Wait(background), driver.Code(status))
			r.status(e, status)
			r.code(errOf(e.Profile()), driver.PROFILING_INFO_NOT_AVAILABLE)
			r.eventually("the callbacks", func() bool { return len(got()) == 6 })
			r.equal(got(), want)
		}
		r.code(must(r.q.Marker(after())).Set(driver.COMPLETE, nil), driver.INVALID_EVENT)
	})
}

func TestACallbackMayCallAnything(t *testing.T) {
	bothFaces(t, func(r *rig) {
		first, second := r.gate(), r.gate()
		e := must(r.q.Marker(after(first)))
		must(r.q.Marker(driver.Order{Wait: []driver.Event{second}}))
		done := make(chan error)
		r.ok(e.OnStatus(driver.COMPLETE, func(int32) {
			e.Release()
			err := errors.Join(second.Set(driver.COMPLETE, nil), errOf(r.q.Marker(blocking)), r.q.Finish(background))
			r.status(e, driver.COMPLETE) // the callback keeps it alive
			done <- err
		}))
		r.open(first)
		r.ok(<-done)
	})
}

func TestCallbacksThatEnqueueMoreDoNotRecurse(t *testing.T) {
	bothFaces(t, func(r *rig) {
		done := make(chan int)
		var step func(left int)
		step = func(left int) {
			if left == 0 {
				done <- runtime.Callers(0, make([]uintptr, 1000))
				return
			}
			e := must(r.q.Marker(after()))
			r.ok(e.OnStatus(driver.COMPLETE, func(int32) { step(left - 1) }))
			e.Release()
		}
		step(1000)
		if depth := <-done; depth > 20 {
			r.Errorf("the last callback was %d frames deep", depth)
		}
	})
}

// Either a courier or the thread in Finish may deliver them, whichever comes first.
func TestCCallbacksRunInTurnBeforeFinishReturns(t *testing.T) {
	r := cRig(t)
	for range 200 {
		var order []int
		gate := r.gate()
		for i := range 3 {
			e := must(r.q.Marker(after(gate)))
			r.ok(e.OnStatus(driver.COMPLETE, func(int32) {
				r.ok(r.q.Finish(background))
				order = append(order, i)
			}))
			e.Release()
		}
		r.open(gate)
		r.ok(r.q.Finish(background))
		r.equal(order, []int{0, 1, 2})
	}
}

func TestABlockedCallbackStallsOnlyFinish(t *testing.T) {
	r := goRig(t)
	unblock, others := make(chan bool), make(chan bool)
	var returned atomic.Int32
	for range 100 {
		r.ok(must(r.q.Marker(after())).OnStatus(driver.COMPLETE, func(int32) { <-unblock; returned.Add(1) }))
	}
	r.ok(call(r.q, after(), func() error { return nil }).OnStatus(driver.COMPLETE, func(int32) { close(others) }))
	<-others
	brief, cancel := context.WithTimeout(background, time.Millisecond)
	defer cancel()
	r.is(r.q.Finish(brief), context.DeadlineExceeded)
	close(unblock)
	r.ok(r.q.Finish(background))
	r.equal(returned.Load(), int32(100))
}

func TestACallbackMayEndItsGoroutine(t *testing.T) {
	r := goRig(t)
	gate := r.gate()
	e := must(r.q.Marker(after(gate)))
	r.ok(e.OnStatus(driver.SUBMITTED, func(int32) { runtime.Goexit() }))
	got := record(r, e)
	r.open(gate)
	r.ok(r.q.Finish(background))
	r.equal(got(), everyStatus)
}
