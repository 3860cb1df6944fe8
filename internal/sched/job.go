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
type Job struct {
	state atomic.Int64  // free seats, helpers at work, and whether the leader sleeps
	taken atomic.Uint64 // a bit for each seat
	seats int
	work  Sharer
	done  chan struct{}
}

const (
	leaderSleeps = 1
	oneHelper    = 2
	oneSeat      = 1 << 32
)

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
	if j.done == nil {
		j.done = make(chan struct{}, 1)
	}
	j.work, j.seats = work, min(helpers+1, MaxSeats)
	j.taken.Store(1)
	j.state.Store(int64(helpers) * oneSeat)
	switch {
	case cost >= Short:
		p.wake(int32(min(int64(helpers), int64(2*cost/Short))))
		if int64(helpers) > int64(2*cost/Short) {
			p.wakeLater()
		}
	case cost >= Short/8: // enough to repay helpers that are spinning anyway
		p.wake(0)
		fallthrough
	default:
		p.wakeLater()
	}
	start := Now()
	work.Share(0)
	j.state.And(oneSeat - 1)
	slot.Store(nil)
	j.await(start)
}

func (j *Job) await(start int64) {
	if j.state.Load() == 0 {
		return
	}
	for until := spinUntil(start); Now() < until; {
		if j.state.Load() == 0 {
			return
		}
	}
	if j.state.Or(leaderSleeps) != 0 {
		<-j.done
	}
	j.state.Store(0)
}

// join takes a seat in an open job.
func (p *Pool) join() *Job {
	for i := range p.jobs {
		j := p.jobs[i].Load()
		if j == nil {
			continue
		}
		for state := j.state.Load(); state >= oneSeat; state = j.state.Load() {
			if j.state.CompareAndSwap(state, state-oneSeat+oneHelper) {
				return j
			}
		}
	}
	return nil
}

// share is a helper's part, in the seat that it had last if that is free. It reports whether it woke the leader.
func (j *Job) share(seat *int) bool {
	*seat %= j.seats
	for range j.seats {
		if bit := uint64(1) << *seat; j.taken.Or(bit)&bit == 0 {
			break
		}
		*seat = (*seat + 1) % j.seats
	}
	j.work.Share(*seat)
	j.state.And(oneSeat - 1) // nothing is left to start
	last := j.state.Add(-oneHelper) == leaderSleeps
	if last {
		j.done <- struct{}{}
	}
	return last
}

func (p *Pool) freeSeats() (n int32) {
	for i := range p.jobs {
		if j := p.jobs[i].Load(); j != nil {
			n += int32(j.state.Load() / oneSeat)
		}
	}
	return n
}
