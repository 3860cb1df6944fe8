package sched

// InitManual prepares a zero task that ends by Set. Its queue must be out of
// order, and have only such tasks.
func (t *Task) InitManual(q *Queue, w Work) {
	t.Init(q, w, manual, 0)
	t.status.Store(int32(Submitted))
}

// pin lists a manual task, with a reference, once something depends on it. Until
// then it can be dropped without ever being set.
func (t *Task) pin() {
	if t.flags&manual == 0 || t.phase != unlisted {
		return
	}
	q := t.queue
	t.work.Retain()
	q.list(t)
	if q.closed != nil {
		t.phase, t.failure = claimed, q.closed
		go t.end(&runner{})
	}
}

// Set ends a manual task, with failure if err is not nil, and reports whether it was the first to.
func (t *Task) Set(err error) bool {
	q := t.queue
	q.mu.Lock()
	t.pin()
	if t.phase == claimed {
		q.mu.Unlock()
		return false
	}
	t.phase = claimed
	if err != nil {
		t.failure = &Failure{Err: err, Manual: true}
	}
	q.mu.Unlock()
	t.end(&runner{})
	return true
}
