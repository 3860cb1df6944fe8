package sched

import (
	"sync/atomic"
	"time"
)

// Sharer is work that several threads can do at once.
type Sharer interface {
	// Share does parts of the work until none is left to start. The leader has seat
	// 0, and the others different ones, as far as MaxSeats go round. A helper keeps
	// its seat from job to job if it can, so parts chosen by seat stay in its cache.
	Share(seat int)
}

// MaxSeats is more than any seat.
const MaxSeats = 64

// Job lets helpers join a thread in its work. The zero Job is ready, and can be reused.
//
// All helpers arrive at once, so none of their steps is one that contention makes them repeat.
type Job struct {
	work    Sharer
	round   uint64 // how often the job has been opened
	seats   []seat
	leading stint
	left    chan struct{} // tells a sleeping leader to look at state

	_     [cacheLine]byte
	state atomic.Int64
	_     [cacheLine]byte
}

// The parts of Job.state. A helper that comes too late also counts itself for a moment, and may make the free seats negative.
const (
	leaderSleeps = 1
	open         = 2
	oneHelper    = 4
	helpersMask  = oneSeat - oneHelper
	oneSeat      = 1 << 32
)

// seat holds the latest round in which it was taken.
type seat struct {
	atomic.Uint64
	_ [cacheLine - 8]byte
}

func freeSeats(state int64) int32 {
	if state&open == 0 {
		return 0
	}
	return int32(max(state>>32, 0))
}

// Share calls work.Share on this thread and on up to so many helpers, and returns
// when all have finished. If the cost is Short, helpers come only if it proves wrong.
func (p *Pool) Share(j *Job, work Sharer, helpers int, cost time.Duration) {
	var slot *atomic.Pointer[Job]
	for i := 0; i < len(p.jobs) && helpers > 0 && slot == nil; i++ {
		if p.jobs[i].Load() == nil && p.jobs[i].CompareAndSwap(nil, j) {
			slot = &p.jobs[i]
		}
	}
	if slot == nil {
		work.Share(0)
		return
	}
	j.open(work, helpers)
	// Helpers that are spinning anyway repay less work than those that must be woken.
	worthWaking := min(int64(helpers), int64(2*cost/Short))
	if cost < Short {
		worthWaking = 0
	}
	if cost >= Short/8 {
		p.wakeForJob(int32(worthWaking))
	}
	if worthWaking < int64(helpers) {
		p.wakeLater()
	}
	start := Now()
	work.Share(0)
	j.close()
	slot.Store(nil)
	j.await(start)
	j.leading.yieldIfDue(start)
}

func (j *Job) open(work Sharer, helpers int) {
	if j.left == nil {
		j.left = make(chan struct{}, 1)
	}
	seats := min(helpers+1, MaxSeats)
	if cap(j.seats) < seats {
		j.seats = make([]seat, seats)
	}
	j.work, j.seats = work, j.seats[:seats]
	j.round++
	for {
		if state := j.state.Load(); j.state.CompareAndSwap(state, state&helpersMask|open|int64(helpers)*oneSeat) {
			return
		}
	}
}

func (j *Job) close() { j.state.And(^open) }

func (j *Job) isDeserted() bool { return j.state.Load()&helpersMask == 0 }

func (j *Job) await(start int64) {
	if j.isDeserted() {
		return
	}
	for until := spinUntil(start); Now() < until; pause() {
		if j.isDeserted() {
			return
		}
	}
	j.state.Or(leaderSleeps)
	for !j.isDeserted() {
		<-j.left
	}
}

// join takes a seat in an open job.
func (p *Pool) join() *Job {
	for i := range p.jobs {
		j := p.jobs[i].Load()
		if j == nil || freeSeats(j.state.Load()) == 0 {
			continue
		}
		if before := j.state.Add(oneHelper-oneSeat) - (oneHelper - oneSeat); freeSeats(before) > 0 {
			return j
		}
		j.leave()
	}
	return nil
}

// share is a helper's part, in the seat that it had last if that is free.
func (j *Job) share(seat *int) {
	for range j.seats {
		if *seat >= len(j.seats) {
			*seat = 1
		}
		if j.seats[*seat].Swap(j.round) != j.round {
			break
		}
		*seat++
	}
	j.work.Share(*seat % len(j.seats))
}

// leave reports whether it woke the leader.
func (j *Job) leave() bool {
	if j.state.Add(-oneHelper)&(helpersMask|leaderSleeps) != leaderSleeps {
		return false
	}
	select {
	case j.left <- struct{}{}:
	default:
	}
	return true
}

func (p *Pool) freeSeats() (n int32) {
	for i := range p.jobs {
		if j := p.jobs[i].Load(); j != nil {
			n += freeSeats(j.state.Load())
		}
	}
	return n
}
