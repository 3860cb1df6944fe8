package sched

import (
	"context"
	"reflect"
	"runtime"
	"slices"
)

// mail is a queue's delivery of callbacks. A courier is a goroutine that calls
// one task's callbacks in order, with no lock held, so a callback that blocks
// holds up no task.
type mail struct {
	serial     bool  // there is one courier at most
	busy       bool  // and it is at work
	unclaimed  *Task // what it will begin with, unless a Finish comes first
	backlog    []*Task
	delivering []*Task // every task with callbacks due or running
	finishers  []*finisher
}

// finisher is a Finish that waits for the callbacks of the tasks up to through.
type finisher struct {
	through   uint64
	remaining int
	done      chan struct{}
}

// dispatch notes that t has callbacks due, and reports whether the caller must provide a courier.
func (q *Queue) dispatch(t *Task) bool {
	m := &q.mail
	if t.watch.delivering != 0 {
		return false
	}
	t.work.Retain()
	m.delivering = append(m.delivering, t)
	t.watch.delivering = len(m.delivering)
	m.count(t, 1)
	if m.busy {
		m.backlog = append(m.backlog, t)
		return false
	}
	m.busy = m.serial
	return true
}

func (m *mail) count(t *Task, change int) {
	m.finishers = slices.DeleteFunc(m.finishers, func(f *finisher) bool {
		if t.seq <= f.through {
			f.remaining += change
		}
		if f.remaining == 0 {
			close(f.done)
		}
		return f.remaining == 0
	})
}

// next returns the next task for a courier, or dismisses it.
func (m *mail) next() *Task {
	if len(m.backlog) == 0 {
		m.busy, m.backlog = false, nil
		return nil
	}
	t := m.backlog[0]
	m.backlog[0], m.backlog = nil, m.backlog[1:]
	return t
}

// sendCourier starts one for t, if that is not nil.
func (q *Queue) sendCourier(t *Task) {
	switch {
	case t == nil:
	case q.mail.serial:
		q.mail.unclaimed = t
		go q.courier(nil)
	default:
		go q.courier(t)
	}
}

func (q *Queue) courier(t *Task) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if t == nil {
		t, q.mail.unclaimed = q.mail.unclaimed, nil
	}
	for ; t != nil; t = q.mail.next() {
		q.deliver(t)
	}
}

// deliver calls t's due callbacks. It holds the lock at entry and exit, but not throughout.
func (q *Queue) deliver(t *Task) {
	m, w := &q.mail, t.watch
	// Deferred, since a callback may end its goroutine with runtime.Goexit.
	defer func() {
		if len(w.due) > 0 {
			go q.courier(t)
			return
		}
		last := len(m.delivering) - 1
		moved := m.delivering[last]
		m.delivering[w.delivering-1], moved.watch.delivering = moved, w.delivering
		m.delivering[last], m.delivering, w.delivering = nil, m.delivering[:last], 0
		m.count(t, -1)
		q.mu.Unlock()
		t.work.Release()
		q.mu.Lock()
	}()
	for len(w.due) > 0 {
		c := w.due[0]
		w.due = w.due[1:]
		q.call(c)
	}
	w.due = nil
}

// call is the frame that insideCallback looks for.
//
//go:noinline
func (q *Queue) call(c callback) {
	q.mu.Unlock()
	defer q.mu.Lock()
	c.f(c.status)
}

// insideCallback reports whether this goroutine is running a callback, also by
// way of C. Go has no goroutine-local storage, and this is needed too rarely to matter.
func insideCallback() bool {
	entry := reflect.ValueOf((*Queue).call).Pointer()
	var pcs [64]uintptr
	for skip := 0; ; skip += len(pcs) {
		n := runtime.Callers(skip, pcs[:])
		for _, pc := range pcs[:n] {
			if f := runtime.FuncForPC(pc - 1); f != nil && f.Entry() == entry {
				return true
			}
		}
		if n < len(pcs) {
			return false
		}
	}
}

func (m *mail) dueThrough(seq uint64) (tasks int) {
	for _, t := range m.delivering {
		if t.seq <= seq {
			tasks++
		}
	}
	return tasks
}

// deliverUnclaimed does a serial courier's work for the tasks up to through. Waking it, and being
// woken by it, takes longer than a small launch.
func (q *Queue) deliverUnclaimed(through uint64) {
	t := q.mail.unclaimed
	if t == nil || t.seq > through {
		return
	}
	for q.mail.unclaimed = nil; t != nil && t.seq <= through; t = q.mail.next() {
		q.deliver(t)
	}
	q.sendCourier(t)
}

func (q *Queue) awaitCallbacksAndUnlock(ctx context.Context, through uint64) error {
	m := &q.mail
	if m.dueThrough(through) == 0 || insideCallback() {
		q.mu.Unlock()
		return nil
	}
	if cancellable(ctx) == nil {
		q.deliverUnclaimed(through)
	}
	remaining := m.dueThrough(through)
	if remaining == 0 {
		q.mu.Unlock()
		return nil
	}
	f := &finisher{through, remaining, make(chan struct{})}
	m.finishers = append(m.finishers, f)
	q.mu.Unlock()
	err := Receive(ctx, f.done)
	if err != nil {
		q.mu.Lock()
		m.finishers = slices.DeleteFunc(m.finishers, func(other *finisher) bool { return other == f })
		q.mu.Unlock()
	}
	return err
}
