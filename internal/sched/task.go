// Package sched runs a graph of tasks that are submitted to queues.
//
// A task counts its unfinished dependencies, and whoever ends the last one makes
// it ready: nothing is scanned and nothing recurses. A queue's lock guards all of
// its tasks, and no thread holds the locks of two queues.
//
// Work runs on the first of these threads to get to it:
//   - the submitter, if it is short and nothing is before it (Queue.Enter);
//   - a thread that waits for it;
//   - a helper of the Pool, which is started at once for long or watched work,
//     and by a timer for the rest, which a waiter will usually have run by then.
package sched

import (
	"math"
	"sync/atomic"
	"time"
)

// Status is how far a task has got. It only ever decreases.
type Status int32

// The statuses.
const (
	Failed Status = iota - 1
	Complete
	Running
	Submitted // it is ready
	Queued
)

// Short is the cost below which work is cheaper to do than to hand to another thread.
const Short = 25 * time.Microsecond

// Work is the object that holds a Task. Only Retain is called with a lock held.
type Work interface {
	Run() error
	// Stop is called once Task.Stop is set, to make Run return soon if it has not.
	Stop()
	// Ended is called once, after Run or instead of it, before anyone sees the task end.
	Ended(err error)
	Retain()
	Release()
}

// Idle is the Work of a task that has nothing to do.
type Idle struct{}

// Run implements Work.
func (Idle) Run() error { return nil }

// Stop implements Work.
func (Idle) Stop() {}

// Ended implements Work.
func (Idle) Ended(error) {}

// Retain implements Work.
func (Idle) Retain() {}

// Release implements Work.
func (Idle) Release() {}

// Flags describe a task.
type Flags uint8

// The flags.
const (
	AfterAll Flags = 1 << iota // it follows everything submitted before it
	Barrier                    // everything submitted later follows it
	Bounded                    // it cannot take much longer than its cost
	Blocking                   // it may block, so it gets a goroutine of its own
	Attended                   // its submitter is about to wait for it
	Timed                      // it records its Times
	manual                     // it ends by Set
	bookmark                   // it does nothing, and completes when all before it have ended
)

// Failure is why a task failed. The tasks that fail because of it share it.
type Failure struct {
	Err    error
	Manual bool // it was given to Set
}

type phase uint8

const (
	unlisted phase = iota
	waiting
	ready
	claimed // one thread is running or ending it
)

// Task is a node of the graph. It holds one reference to its Work from Submit until it has ended.
type Task struct {
	// Times are when a Timed task was queued, became ready, started and ended.
	Times [4]int64
	// Stop is set when a running task is cancelled.
	Stop atomic.Bool

	status    atomic.Int32
	work      Work
	queue     *Queue
	seq       uint64
	cost      time.Duration
	waits     int32 // unfinished dependencies
	flags     Flags
	phase     phase
	held      bool // by its place in the queue
	inherited bool // the failure is another task's
	failure   *Failure
	cancelled *Failure
	links     [2]link

	dependants []*Task
	few        [2]*Task // backs dependants at first
	watch      *watch
}

var epoch = time.Now()

// Now is the monotonic clock of Task.Times, in nanoseconds. It is never zero.
func Now() int64 { return int64(time.Since(epoch)) + 1 }

// Init prepares a zero task for q.
func (t *Task) Init(q *Queue, w Work, flags Flags, cost time.Duration) {
	t.queue, t.work, t.flags, t.cost = q, w, flags, min(cost, time.Hour)
	if flags&Timed != 0 {
		t.Times[0] = Now()
	}
}

// Status never blocks.
func (t *Task) Status() Status { return Status(t.status.Load()) }

// Ended reports whether the task has completed or failed.
func (t *Task) Ended() bool { return t.Status() <= Complete }

// Timed reports whether the task records its Times.
func (t *Task) Timed() bool { return t.flags&Timed != 0 }

// Failure returns why the task failed, or nil, and whether it failed only because another had.
func (t *Task) Failure() (f *Failure, inherited bool) {
	if t.Status() != Failed {
		return nil, false
	}
	return t.failure, t.inherited
}

// Cancel makes the task fail with err, unless it ends first. It may come before Submit.
// A barrier still waits for its turn, since what follows relies on that.
func (t *Task) Cancel(err error) {
	q := t.queue
	q.mu.Lock()
	if t.cancelled == nil {
		t.cancelled = &Failure{Err: err}
	}
	t.cancelAndUnlock()
}

func (t *Task) cancelAndUnlock() {
	q := t.queue
	switch {
	case t.phase == claimed:
		q.mu.Unlock()
		if !t.Ended() {
			t.Stop.Store(true)
			t.work.Stop()
		}
	case t.phase == unlisted, t.flags&Barrier != 0 && t.held && q.closed == nil:
		q.mu.Unlock()
	default:
		if t.phase == ready {
			q.unready(t)
		}
		t.phase, t.failure, t.inherited = claimed, t.cancelled, false
		q.mu.Unlock()
		t.end(&runner{})
	}
}

func (t *Task) inherit(f *Failure) {
	if f != nil && t.failure == nil {
		t.failure, t.inherited = f, true
	}
}

// short reports whether any thread can afford to run a ready task.
func (t *Task) short() bool { return t.failure != nil || t.flags&Bounded != 0 && t.cost < Short }

// advance moves the task to a status, under its queue's lock.
func (t *Task) advance(s Status) {
	t.status.Store(int32(s))
	if t.watch != nil {
		t.notify()
	}
}

// StartedAfter lets the running work leave what it did before some past time out of its Times.
func (t *Task) StartedAfter(when int64) { t.Times[2] = max(t.Times[2], when) }

func (t *Task) stamp(i int) {
	if t.flags&Timed != 0 {
		t.Times[i] = Now()
	}
}

const never = math.MaxUint64

type link struct{ prev, next *Task }

// The lists that a task can be in.
const (
	pendingList = iota
	readyList
)

type list struct {
	head, tail *Task
}

func (l *list) push(which int, t *Task) { l.insert(which, l.tail, t) }

// insert puts t after prev, which is nil only in an empty list.
func (l *list) insert(which int, prev, t *Task) {
	at := link{prev: prev}
	if prev == nil {
		l.head = t
	} else {
		at.next, prev.links[which].next = prev.links[which].next, t
	}
	if at.next == nil {
		l.tail = t
	} else {
		at.next.links[which].prev = t
	}
	t.links[which] = at
}

func (l *list) remove(which int, t *Task) {
	at := t.links[which]
	if at.prev == nil {
		l.head = at.next
	} else {
		at.prev.links[which].next = at.next
	}
	if at.next == nil {
		l.tail = at.prev
	} else {
		at.next.links[which].prev = at.prev
	}
	t.links[which] = link{}
}
