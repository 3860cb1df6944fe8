package sched

import (
	"context"
	"errors"
)

// runner is a thread that runs tasks, and says which it may take. The zero runner takes none.
type runner struct {
	// A helper may take any task, for so many turns before it looks at other queues.
	turns int
	// A waiter takes tasks until its target, or else everything up to through, has ended.
	target  *Task
	through uint64
	ctx     context.Context // if it can end the wait
	// woke records that a goroutine was made runnable, which spinning would delay.
	woke bool
}

// take claims a ready task for r, if there is one that it may run. A waiter must
// not be caught in long work that it is not waiting for, or cannot walk away from.
func (q *Queue) take(r *runner) *Task {
	t := q.ready.head
	switch {
	case t == nil:
		return nil
	case r.turns > 0:
		r.turns--
	case r.ctx != nil && r.ctx.Err() != nil:
		return nil
	case r.target == nil:
		if q.pending.head.seq > r.through || !t.short() && (r.ctx != nil || t.seq > r.through) {
			return nil
		}
	case r.target.phase == claimed:
		return nil
	case r.target.phase == ready && (r.ctx == nil || r.target.short() || r.target.flags&Attended != 0):
		t = r.target
	case !t.short() && (r.ctx != nil || t.seq > r.through):
		return nil
	}
	q.unready(t)
	t.claim()
	return t
}

func (t *Task) claim() {
	t.phase = claimed
	if t.failure == nil {
		t.advance(Running)
	}
}

// run runs a claimed task, and then those of its queue that r may take.
func (t *Task) run(r *runner) {
	for t != nil {
		if t.failure == nil {
			t.perform()
		}
		if r.turns > 0 && t.cost >= Short && t.queue.pool.backlog.Load() > 0 {
			r.turns = 0
		}
		t = t.end(r)
	}
}

func (t *Task) perform() {
	t.stamp(2)
	err := t.work.Run()
	t.stamp(3)
	if err != nil {
		t.fail(err)
	}
}

var errGoexit = errors.New("the function ended its goroutine")

func (t *Task) runBlocking() {
	t.queue.pool.starting.Add(-1)
	growStack(0)
	returned := false
	defer func() {
		if !returned {
			t.fail(errGoexit)
		}
		t.end(&runner{})
	}()
	t.perform()
	returned = true
}

// growStack makes room while there is no frame to move, which is several times quicker than within the work.
//
//go:noinline
func growStack(touch int) byte {
	var room [4 << 10]byte
	return room[touch]
}

func (t *Task) fail(err error) {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	t.failure = t.cancelled
	if t.failure == nil {
		t.failure = &Failure{Err: err}
	}
}

// end retires a claimed task, releases what waited for it, and returns r's next task.
func (t *Task) end(r *runner) (next *Task) {
	q, work, failure := t.queue, t.work, t.failure
	status := Complete
	if failure == nil {
		work.Ended(nil)
	} else {
		status = Failed
		work.Ended(failure.Err)
	}

	q.mu.Lock()
	r.woke = q.retire(t, status) || r.woke
	dependants := t.dependants
	t.dependants = nil
	// Those of this queue are settled under the lock that is held anyway.
	rest := dependants[:0]
	for _, d := range dependants {
		if d.queue == q && d.phase != claimed {
			d.settle(failure)
		} else {
			rest = append(rest, d)
		}
	}
	if t.waits != 0 { // it was cancelled, and its last dependency will release it
		work.Retain()
	}
	next = q.take(r)
	q.postAndUnlock()

	for _, d := range rest {
		other := d.queue
		other.mu.Lock()
		d.settle(failure)
		abandoned := d.waits == 0 && d.Ended()
		other.postAndUnlock()
		if abandoned {
			d.work.Release()
		}
	}
	t.few = [len(t.few)]*Task{}
	work.Release()
	return next
}

// settle tells t that one of its dependencies has ended.
func (t *Task) settle(failure *Failure) {
	t.waits--
	if t.phase != claimed {
		t.inherit(failure)
		t.queue.release(t)
	}
}

// retire publishes the end of t, and releases the tasks that its place in the queue held.
// It reports whether anything was watching.
func (q *Queue) retire(t *Task, status Status) (watched bool) {
	watched = t.watch != nil
	after := t.links[pendingList].next
	q.pending.remove(pendingList, t)
	if status == Failed && t.flags&manual == 0 {
		q.record(t)
	}
	t.advance(status)
	if t.flags&Barrier != 0 {
		if q.barrier == t {
			q.barrier = nil
		}
		for ; after != nil && q.closed == nil; after = after.links[pendingList].next {
			if after.flags&AfterAll == 0 {
				after.held = false
				q.release(after)
			}
			if after.flags&Barrier != 0 {
				break
			}
		}
	}
	head := q.pending.head
	for ; head != nil && head.flags&bookmark != 0; head = q.pending.head {
		q.pending.remove(pendingList, head)
		head.advance(Complete)
		watched = watched || head.watch != nil
	}
	if head != nil && head.held {
		head.held = false
		q.release(head)
	}
	q.forget()
	return watched
}
