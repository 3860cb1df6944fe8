package sched

import (
	"sync"
	"sync/atomic"
	"time"
)

// Queue orders the tasks submitted to it.
type Queue struct {
	pool *Pool

	mu        sync.Mutex
	inOrder   bool
	posted    bool // it is in the pool's list, or a helper has just taken it from there
	seq       uint64
	pending   list // every task that has not ended, by seq
	ready     list
	readyCost time.Duration
	barrier   *Task  // the latest, until it ends
	afterAll  uint64 // the seq of the latest AfterAll task
	closed    *Failure
	episodes  []episode
	mail      mail

	direct atomic.Bool  // the latest Enter succeeded
	rivals atomic.Int32 // threads in lockInTurn

	nextPosted *Queue // guarded by the pool's lock
}

// Init prepares a zero queue. With serial, the callbacks of its tasks run one at a time.
func (q *Queue) Init(p *Pool, inOrder, serial bool) {
	q.pool, q.inOrder, q.mail.serial = p, inOrder, serial
}

// SetInOrder changes the order of later tasks, which follow all earlier ones.
func (q *Queue) SetInOrder(inOrder bool) {
	q.mu.Lock()
	if q.inOrder == inOrder {
		q.mu.Unlock()
		return
	}
	q.inOrder = inOrder
	t := q.newMarker(Barrier)
	t.status.Store(int32(Queued))
	q.admitAndUnlock(t)
}

// Enter reports whether a short task with no unfinished dependency can run right
// now. If so the caller runs it and calls Leave, and the queue is locked meanwhile.
func (q *Queue) Enter(flags Flags) bool {
	if !q.mu.TryLock() {
		q.lockInTurn()
	}
	free := len(q.episodes) == 0 && q.closed == nil &&
		(q.pending.head == nil || !q.inOrder && flags&AfterAll == 0 && q.barrier == nil)
	if q.direct.Load() != free {
		q.direct.Store(free)
	}
	if !free {
		q.mu.Unlock()
	}
	return free
}

// lockInTurn lets another submitter run many tasks before it tries the lock. Taking
// turns at each would move the queue between caches, which costs more than a short task.
func (q *Queue) lockInTurn() {
	const turn, maxTries = 12 * time.Microsecond, 8
	rivals := min(q.rivals.Add(1), q.pool.spinners)
	defer q.rivals.Add(-1)
	for try := 0; try < maxTries && rivals > 0 && q.direct.Load(); try++ {
		for until := Now() + int64(rivals)*int64(turn); Now() < until; {
		}
		if q.mu.TryLock() {
			return
		}
	}
	q.mu.Lock()
}

// Leave follows Enter. It ends t, which is initialised but not submitted, and
// which may be nil if the work succeeded.
func (q *Queue) Leave(t *Task, err error) {
	q.seq++
	if t != nil {
		t.seq, t.phase = q.seq, claimed
		t.Times[1], t.Times[2] = t.Times[0], max(t.Times[0], t.Times[2])
		t.stamp(3)
		if err != nil {
			q.order(t)
			t.failure = &Failure{Err: err}
			t.status.Store(int32(Failed))
			q.record(t)
		}
	}
	q.mu.Unlock()
}

// Submit adds t, to run after its dependencies. It takes over one reference to t's work.
func (q *Queue) Submit(t *Task, dependencies []*Task) {
	t.status.Store(int32(Queued))
	var failure *Failure
	var waits int32
	follow := func(d *Task) {
		if d.Ended() {
			if failure == nil {
				failure = d.failure
			}
			return
		}
		d.pin()
		if d.dependants == nil {
			d.dependants = d.few[:0]
		}
		d.dependants = append(d.dependants, t)
		waits++
	}
	for _, d := range dependencies {
		if d.queue != q {
			d.queue.mu.Lock()
			follow(d)
			d.queue.mu.Unlock()
		}
	}
	q.mu.Lock()
	for _, d := range dependencies {
		if d.queue == q {
			follow(d)
		}
	}
	t.waits += waits // it is negative if a dependency has ended meanwhile
	t.inherit(failure)
	q.admitAndUnlock(t)
}

// order gives t the flags that its queue implies.
func (q *Queue) order(t *Task) {
	if q.inOrder {
		t.flags = t.flags&^Barrier | AfterAll
	}
}

func (q *Queue) admitAndUnlock(t *Task) {
	q.order(t)
	t.held = q.barrier != nil || t.flags&AfterAll != 0 && q.pending.head != nil
	q.list(t)
	if t.flags&Barrier != 0 {
		q.barrier = t
	}
	if t.flags&AfterAll != 0 {
		q.afterAll = t.seq
	}
	if t.cancelled == nil {
		t.cancelled = q.closed
	}
	if t.cancelled != nil {
		t.cancelAndUnlock()
		return
	}
	q.release(t)
	if t.phase != ready || t.flags&Attended != 0 {
		q.mu.Unlock()
		return
	}
	q.postAndUnlock()
}

func (q *Queue) list(t *Task) {
	q.seq++
	t.seq, t.phase = q.seq, waiting
	q.pending.push(pendingList, t)
}

// release makes t ready if nothing stands before it.
func (q *Queue) release(t *Task) {
	if t.phase != waiting || t.held || t.waits != 0 && t.cancelled == nil || t.flags&manual != 0 {
		return
	}
	if t.cancelled != nil {
		t.failure, t.inherited = t.cancelled, false
	}
	t.inherit(q.closed)
	t.inherit(q.doom(t))
	if t.failure == nil {
		t.stamp(1)
		if t.flags&Blocking != 0 {
			t.claim()
			q.pool.starting.Add(1)
			go t.runBlocking()
			return
		}
		t.advance(Submitted)
	}
	t.phase = ready
	q.ready.push(readyList, t)
	q.readyCost += t.cost
}

func (q *Queue) unready(t *Task) {
	q.ready.remove(readyList, t)
	q.readyCost -= t.cost
}

// postAndUnlock sees to it that the ready tasks will run.
func (q *Queue) postAndUnlock() {
	if q.ready.head == nil {
		q.mu.Unlock()
		return
	}
	long := q.readyCost >= Short
	q.post()
	q.mu.Unlock()
	if p := q.pool; long || p.watchers.Load() > 0 {
		p.wake(1)
	} else {
		p.wakeLater()
	}
}

func (q *Queue) post() {
	if !q.posted && q.ready.head != nil {
		q.posted = true
		q.pool.push(q)
	}
}

// Flush starts the ready tasks now rather than soon.
func (q *Queue) Flush() {
	q.mu.Lock()
	idle := q.pending.head == nil
	q.mu.Unlock()
	if !idle {
		q.pool.hurry()
	}
}

// Close cancels every task, present and future, with err. It returns a function
// that waits for the present ones, other than Blocking ones, to end.
func (q *Queue) Close(err error) (wait func()) {
	var tasks []*Task
	q.mu.Lock()
	if q.closed == nil {
		q.closed = &Failure{Err: err}
	}
	for t := q.pending.tail; t != nil; t = t.links[pendingList].prev {
		if t.flags&bookmark == 0 { // a Finish must not return before what it waits for has ended
			t.work.Retain()
			tasks = append(tasks, t)
		}
	}
	q.mu.Unlock()
	for _, t := range tasks {
		t.Cancel(err)
	}
	return func() {
		for _, t := range tasks {
			if t.flags&Blocking == 0 {
				<-t.Done()
			}
			t.work.Release()
		}
	}
}

func (q *Queue) newMarker(flags Flags) *Task {
	t := new(Task)
	t.Init(q, Idle{}, flags|AfterAll|Bounded, 0)
	return t
}
