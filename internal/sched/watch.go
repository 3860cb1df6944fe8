package sched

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
		q.sendCourier(q.mail.next())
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
		q.sendCourier(t)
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
