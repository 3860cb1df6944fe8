package sched

import (
	"context"
	"reflect"
	"runtime"
	"slices"
)

// watch is what few tasks need: a channel and callbacks.
type watch struct {
	counted    bool // in the pool's watchers
	done       chan struct{}
	callbacks  [Queued][]func(Status) // by the status that each awaits
	due        []callback
	delivering int // its place in mail.delivering plus one, or zero
}

type callback struct {
	f      func(Status)
	status Status
}

// mail is a queue's delivery of callbacks. A courier is a goroutine that calls
// one task's callbacks in order, with no lock held, so a callback that blocks
// holds up no task.
type mail struct {
	serial     bool // there is one courier at most
	busy       bool // and it is at work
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

var closedChannel = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// watched returns an unfinished task's watch, and makes ready work urgent until the task ends.
func (t *Task) watched() *watch {
	if t.watch == nil {
		t.watch = new(watch)
	}
	t.pin()
	if !t.watch.counted && t.flags&manual == 0 {
		t.watch.counted = true
		t.queue.pool.watchers.Add(1)
	}
	return t.watch
}

// Done returns a channel that is closed when the task has ended.
func (t *Task) Done() <-chan struct{} {
	if t.Ended() {
		return closedChannel
	}
	q := t.queue
	q.mu.Lock()
	done := closedChannel
	if !t.Ended() {
		w := t.watched()
		if w.done == nil {
			w.done = make(chan struct{})
		}
		done = w.done
	}
	q.mu.Unlock()
	q.pool.hurry()
	return done
}

// OnStatus has f called once, with status when t reaches or passes it, or with
// Failed. On a serial queue a callback that is already due may run within the call.
func (t *Task) OnStatus(status Status, f func(Status)) {
	q := t.queue
	q.mu.Lock()
	now := t.Status()
	if now > status {
		w := t.watched()
		w.callbacks[status] = append(w.callbacks[status], f)
		q.mu.Unlock()
		q.pool.hurry()
		return
	}
	if now == Failed {
		status = Failed
	}
	if t.watch == nil {
		t.watch = new(watch)
	}
	t.watch.due = append(t.watch.due, callback{f, status})
	switch {
	case !q.dispatch(t):
		q.mu.Unlock()
	case q.mail.serial:
		q.deliver(t)
		if next := q.mail.next(); next != nil {
			go q.courier(next)
		}
		q.mu.Unlock()
	default:
		q.mu.Unlock()
		go q.courier(t)
	}
}

// notify acts on a change of status.
func (t *Task) notify() {
	q, w, now := t.queue, t.watch, t.Status()
	for status := Submitted; status >= max(now, Complete); status-- {
		for _, f := range w.callbacks[status] {
			c := callback{f, status}
			if now == Failed {
				c.status = Failed
			}
			w.due = append(w.due, c)
		}
		w.callbacks[status] = nil
	}
	if len(w.due) > 0 && q.dispatch(t) {
		go q.courier(t)
	}
	if now <= Complete {
		if w.done != nil {
			close(w.done)
		}
		if w.counted {
			q.pool.watchers.Add(-1)
		}
	}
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

func (q *Queue) courier(t *Task) {
	q.mu.Lock()
	defer q.mu.Unlock()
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

func (q *Queue) awaitCallbacksAndUnlock(ctx context.Context, through uint64) error {
	m := &q.mail
	f := &finisher{through: through, done: make(chan struct{})}
	for _, t := range m.delivering {
		if t.seq <= through {
			f.remaining++
		}
	}
	if f.remaining == 0 || insideCallback() {
		q.mu.Unlock()
		return nil
	}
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
