package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	_ "unsafe" // for go:linkname
)

const (
	// A thread that has done its share spins for as long as that took, within these limits. That spans
	// the wait for the slowest thread and the gap between launches, since waking takes longer than a small one.
	minSpin, maxSpin = 200 * time.Microsecond, time.Millisecond
	// grace is how long a helper leaves a task to its submitter, who may be about to wait for it.
	grace = 5 * time.Microsecond
	// lateStart is when helpers take up short work that nobody has waited for.
	lateStart = 500 * time.Microsecond
	// When ready work has gone untouched for stallTime, it gets one more thread
	// than there are processors, up to maxExtra, so that endless work starves nothing.
	stallTime = 20 * time.Millisecond
	maxExtra  = 64
	// maxTurns is how many tasks a helper takes from one queue before it looks at the others.
	maxTurns = 256

	cacheLine = 64
)

// Pool is the helpers that run what no caller does. They are goroutines that exist
// only while there is work, and briefly after.
type Pool struct {
	size     int32
	spinners int32  // the most helpers that may spin, which leaves a processor to the program
	start    func() // help, bound once so that starting a helper does not allocate
	jobs     []atomic.Pointer[Job]
	late     alarm
	stall    alarm
	resting  dormitory

	_         [cacheLine]byte
	signal    atomic.Uint32 // changes when searching helpers should look
	_         [cacheLine]byte
	helpers   atomic.Int32
	searching atomic.Int32 // helpers that are starting or spinning
	starting  atomic.Int32 // goroutines that may be waiting for a processor
	inTasks   atomic.Int32 // helpers that are running tasks, and so may lead a job
	watchers  atomic.Int32 // sleeping waiters, and tasks with a channel or callbacks
	_         [cacheLine]byte
	backlog   atomic.Int32 // the length of the list

	mu          sync.Mutex
	first, last *Queue // queues that may have ready tasks
	taken       bool   // one has been since the stall alarm last rang
}

// NewPool makes a pool for so many processors. It starts nothing.
func NewPool(size int) *Pool {
	p := &Pool{size: int32(size), spinners: int32(min(size, runtime.GOMAXPROCS(0)) - 1)}
	p.jobs = make([]atomic.Pointer[Job], max(size, 8))
	p.start = p.help
	p.late.init(lateStart, p.rescue)
	p.stall.init(stallTime, p.relieve)
	return p
}

// alarm calls a function some time after it is set. Setting it again meanwhile costs one load.
type alarm struct {
	armed atomic.Bool
	delay time.Duration
	timer *time.Timer
}

func (a *alarm) init(delay time.Duration, f func()) {
	a.delay = delay
	a.timer = time.AfterFunc(time.Hour, func() {
		a.armed.Store(false)
		f()
	})
	a.timer.Stop()
}

func (a *alarm) set() {
	if !a.armed.Load() && a.armed.CompareAndSwap(false, true) {
		a.timer.Reset(a.delay)
	}
}

func (p *Pool) push(q *Queue) {
	p.mu.Lock()
	if p.last == nil {
		p.first = q
	} else {
		p.last.nextPosted = q
	}
	p.last = q
	p.backlog.Add(1)
	p.mu.Unlock()
}

func (p *Pool) pop() *Queue {
	// Helpers come all at once, and those who are too late must not go to sleep on the lock.
	for tries := 0; ; tries++ {
		if p.backlog.Load() == 0 {
			return nil
		}
		if p.mu.TryLock() {
			break
		}
		if tries > 1000 {
			runtime.Gosched()
		}
	}
	defer p.mu.Unlock()
	q := p.first
	if q != nil {
		p.first, q.nextPosted, p.taken = q.nextPosted, nil, true
		if p.first == nil {
			p.last = nil
		}
		p.backlog.Add(-1)
	}
	return q
}

// wake has n helpers look for work, if that many can.
func (p *Pool) wake(n int32) {
	p.signal.Add(1)
	if n -= p.searching.Load(); n > 0 && p.recruit(n, p.size) < n && p.backlog.Load() > 0 {
		p.stall.set()
	}
}

// wakeForJob is wake for a thread that keeps a processor itself. The count of those searching
// falls as they join it, so without a limit it would wake one more than there is room for.
func (p *Pool) wakeForJob(n int32) {
	p.signal.Add(1)
	if n > 0 {
		p.recruit(n-p.searching.Load(), p.size-1+min(p.inTasks.Load(), 1))
	}
}

// recruit adds up to n helpers, without exceeding the limit, and returns how many.
func (p *Pool) recruit(n, limit int32) int32 {
	for {
		now := p.helpers.Load()
		if n = min(n, limit-now); n <= 0 {
			return 0
		}
		if p.helpers.CompareAndSwap(now, now+n) {
			break
		}
	}
	p.searching.Add(n)
	p.starting.Add(n)
	for range n {
		if !p.resting.call() {
			go p.start()
		}
	}
	p.resting.ring()
	return n
}

func (p *Pool) wakeLater() { p.late.set() }

// hurry starts the work that was left for later.
func (p *Pool) hurry() {
	if p.backlog.Load() > 0 {
		p.wake(1)
	}
}

// rescue starts the tasks that nobody waited for, and helps the jobs that outlasted their estimates.
func (p *Pool) rescue() {
	if n := min(p.backlog.Load(), 1) + p.freeSeats(); n > 0 {
		p.wake(n)
	}
}

func (p *Pool) relieve() {
	p.mu.Lock()
	stalled := !p.taken
	p.taken = false
	p.mu.Unlock()
	if p.backlog.Load() > 0 {
		if stalled {
			p.recruit(1, p.size+maxExtra)
		}
		p.stall.set()
	}
}

// canSpin reports whether a waiter would take a processor from no helper by spinning.
func (p *Pool) canSpin() bool {
	n := p.helpers.Load()
	return n > 0 && n <= p.spinners && p.starting.Load() == 0
}

func (p *Pool) help() {
	seat := 1
	for p.serve(&seat); p.resting.doze(); {
		p.serve(&seat)
	}
}

// spinUntil is when to stop spinning, after work that began at start.
func spinUntil(start int64) int64 {
	now := Now()
	return now + min(max(now-start, int64(minSpin)), int64(maxSpin))
}

// serve works until other helpers have been enough for a while.
func (p *Pool) serve(seat *int) {
	p.starting.Add(-1)
	var working stint
	for until := spinUntil(Now()); ; {
		seen, start := p.signal.Load(), Now()
		woke, found := p.find(seat)
		if found {
			until = spinUntil(start)
			if woke {
				runtime.Gosched()
			}
			working.yieldIfDue(start)
			if p.helpers.Load() <= p.size {
				continue
			}
			p.searching.Add(-1)
		} else if p.spin(seen, until) {
			continue
		}
		p.helpers.Add(-1)
		// A waker may have counted on this helper, or found no room for another.
		if found || p.signal.Load() != seen {
			p.rescue()
		}
		return
	}
}

// spin reports whether the signal changes in time. If not, the helper is no longer searching.
func (p *Pool) spin(seen uint32, until int64) bool {
	for {
		// Of those who see that they are too many, only the excess must leave.
		if n := p.searching.Load(); (n > p.spinners || Now() >= until) && p.searching.CompareAndSwap(n, n-1) {
			return false
		}
		for range 64 {
			if p.signal.Load() != seen {
				return true
			}
			pause()
		}
	}
}

// pause spends some tens of nanoseconds, in which it leaves the core to its other hardware thread.
func pause() { procyield(1) }

//go:linkname procyield runtime.procyield
func procyield(cycles uint32)

// find does some work, if there is any, during which the helper is not searching.
func (p *Pool) find(seat *int) (woke, found bool) {
	for start := int64(0); ; {
		if j := p.join(); j != nil {
			p.searching.Add(-1)
			p.passOn()
			j.share(seat)
			p.searching.Add(1) // before the leader can go on, and want it again
			j.close()          // nothing is left to start
			return j.leave(), true
		}
		if p.backlog.Load() == 0 {
			return false, false
		}
		if now := Now(); start == 0 {
			start = now
		} else if now-start >= int64(grace) || p.watchers.Load() > 0 {
			break
		}
	}
	for q := p.pop(); q != nil; q = p.pop() {
		r := runner{turns: maxTurns}
		q.mu.Lock()
		if t := q.visitAndUnlock(&r); t != nil {
			p.searching.Add(-1)
			p.rescue() // whatever else was left to this helper
			p.inTasks.Add(1)
			t.run(&r)
			p.inTasks.Add(-1)
			p.searching.Add(1)
			return r.woke, true
		}
	}
	return false, false
}

// passOn finds another helper for the listed queues. The first is usually the job's
// own, with nothing left. Its lock may be held by the leader, who is waiting for this helper.
func (p *Pool) passOn() {
	switch q := p.pop(); {
	case q == nil:
	case q.mu.TryLock():
		q.visitAndUnlock(&runner{})
		p.hurry()
	default:
		p.push(q)
		p.wakeLater()
	}
}

// visitAndUnlock takes a task from a queue that has left the list, and lists it again if it has more.
func (q *Queue) visitAndUnlock(r *runner) *Task {
	defer q.mu.Unlock()
	q.posted = false
	t := q.take(r)
	q.post()
	return t
}
