package sched

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// The graph's rules are tested through package core. These tests are about the
// pool, at sizes that the machine may not have.

// No helper outlives its work.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type function struct {
	Idle
	run func()
}

func (f function) Run() error { f.run(); return nil }

type sharer func(seat int)

func (f sharer) Share(seat int) { f(seat) }

func submit(q *Queue, cost time.Duration, run func(), dependencies ...*Task) *Task {
	t := new(Task)
	t.Init(q, function{run: run}, 0, cost)
	q.Submit(t, dependencies)
	return t
}

func newQueue(p *Pool) *Queue {
	q := new(Queue)
	q.Init(p, false, false)
	return q
}

// meeting returns a function that returns once n threads have called it.
func meeting(n int) func() {
	var all sync.WaitGroup
	all.Add(n)
	return func() { all.Done(); all.Wait() }
}

func TestHelpersJoinAJobWhateverItsEstimate(t *testing.T) {
	p := NewPool(6)
	var job Job
	for _, cost := range []time.Duration{0, Short / 4, Short, time.Second} {
		var finished atomic.Int32
		meet := meeting(6)
		p.Share(&job, sharer(func(seat int) { meet(); time.Sleep(time.Millisecond); finished.Or(1 << seat) }), 5, cost)
		if n := finished.Load(); n != 0b111111 {
			t.Errorf("with a cost of %v, only the seats %b had finished", cost, n)
		}
	}
}

func TestJobsDoEachPartOnce(t *testing.T) {
	p := NewPool(4)
	var leaders sync.WaitGroup
	for range 12 { // more than there are slots
		leaders.Go(func() {
			var job Job
			for range 200 {
				var next, threads atomic.Int32
				var parts [50]int
				p.Share(&job, sharer(func(int) {
					threads.Add(1)
					for i := next.Add(1); int(i) <= len(parts); i = next.Add(1) {
						parts[i-1]++
						if i%16 == 0 {
							runtime.Gosched()
						}
					}
				}), 2, time.Second)
				if slices.Min(parts[:]) != 1 || slices.Max(parts[:]) != 1 || threads.Load() > 3 {
					t.Errorf("%d threads did %v", threads.Load(), parts)
				}
			}
		})
	}
	leaders.Wait()
}

// Tasks that only end together need a thread each: the pool's own, and then extra ones.
func TestReadyTasksAreNeverStarved(t *testing.T) {
	for _, size := range []int{1, 3, 8} {
		for _, cost := range []time.Duration{0, time.Second} {
			p := NewPool(size)
			queues, meet, start := []*Queue{newQueue(p), newQueue(p)}, meeting(5), make(chan bool)
			first := submit(queues[0], cost, func() { <-start })
			var ended sync.WaitGroup
			for i := range 5 {
				ended.Add(1)
				submit(queues[i%2], cost, func() { meet(); ended.Done() }, first)
			}
			close(start)
			ended.Wait()
			for _, q := range queues {
				if failure, err := q.Finish(context.Background()); failure != nil || err != nil {
					t.Error(failure, err)
				}
			}
		}
	}
}

func TestAWaiterRunsOnlyWhatItWaitsFor(t *testing.T) {
	q, release := newQueue(NewPool(1)), make(chan bool)
	defer close(release)
	for range 3 {
		submit(q, 0, func() { <-release })
	}
	ran := false
	if err := submit(q, 0, func() { ran = true }).Wait(context.Background()); err != nil || !ran {
		t.Error(ran, err)
	}
}

func TestAJobMayRunUnderItsQueuesLock(t *testing.T) {
	p := NewPool(2)
	q, meet := newQueue(p), meeting(2)
	if !q.Enter(0) {
		t.Fatal("an idle queue cannot be entered")
	}
	q.posted = true // as an earlier task leaves it
	p.push(q)
	var seats atomic.Int32
	p.Share(new(Job), sharer(func(seat int) { meet(); seats.Or(1 << seat) }), 1, time.Second)
	q.Leave(nil, nil)
	if seats.Load() != 0b11 {
		t.Errorf("the seats were %b", seats.Load())
	}
}
