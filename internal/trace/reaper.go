package trace

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// The recorder learns commands' times by polling, which unlike a wait or a
// callback changes nothing in how they run. It polls after each wait, in a
// long run without one, and on a timer, so that a hang or a kill loses little.
// While commands keep coming the timer leaves it to the next: a second thread
// in the driver would make every enqueue fight for the driver's locks.

const (
	reapEvery = 1024 // commands
	lookAhead = 16   // commands of an in-order queue for which the status of the last will do
	reapTick  = 50 * time.Millisecond
	// patience bounds a wait for another reaper, which may be a caller of this very thread.
	patience = 100 * time.Millisecond
)

// Ticket is a reference to a command's event.
type Ticket interface {
	Status() int32
	// Redeem takes the status that the command is thought to have ended with, and returns the true one.
	// If it has ended, Redeem gives up the reference. Only with clock need the times include Queued.
	Redeem(status int32, clock bool) (int32, driver.Profile)
}

type pending struct {
	id     ID
	ticket Ticket
	event  *Handle
}

// An unfinished is a queue's commands that have not been seen to end.
type unfinished struct {
	fresh []pending // under the recorder's lock
	busy  bool      // likewise: the queue is in reaper.queues
	old   []pending // under reaper.reaping
	swept int       // the length of old after it was last searched to the end
}

type reaper struct {
	reaping      sync.Mutex
	queues       []*Handle // under the recorder's lock
	polling      []*Handle
	ended        []Done
	since        int  // commands, since it last polled
	fed          bool // there has been one since the last tick
	ticking      bool
	due, stopped atomic.Bool
}

func (r *Recorder) await(queue *Handle, p pending) {
	queue.fresh = append(queue.fresh, p)
	if !queue.busy {
		queue.busy, r.queues = true, append(r.queues, queue)
	}
	if !r.ticking {
		r.ticking = true
		time.AfterFunc(reapTick, r.tick)
	}
	if r.since, r.fed = r.since+1, true; r.since >= reapEvery {
		r.due.Store(true)
	}
}

// Due reports whether enough commands or time have passed since the last Reap.
func (r *Recorder) Due() bool { return r.due.Load() }

// Tend is Reap, if that is Due.
func (r *Recorder) Tend() {
	if r.Due() {
		r.Reap()
	}
}

func (r *Recorder) tick() {
	r.mu.Lock()
	fed := r.fed
	r.since, r.fed = reapEvery, false
	r.mu.Unlock()
	if !fed && r.reaping.TryLock() {
		if !r.stopped.Load() {
			r.reap(true)
		}
		r.reaping.Unlock()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ticking = len(r.queues) > 0 && !r.stopped.Load(); r.ticking {
		time.AfterFunc(reapTick, r.tick)
	}
}

// Reap records the commands that are first in their queues and have ended, unless another thread is doing so.
func (r *Recorder) Reap() {
	if r.reaping.TryLock() {
		r.reap(false)
		r.reaping.Unlock()
	}
}

// Pause records every command that has ended, and keeps the recorder's references as they are until resume.
func (r *Recorder) Pause() (resume func()) {
	for deadline := time.Now().Add(patience); !r.reaping.TryLock(); time.Sleep(50 * time.Microsecond) {
		if time.Now().After(deadline) {
			return func() {}
		}
	}
	r.reap(true)
	return r.reaping.Unlock
}

// Exit records an orderly exit, and stops the timer, since the driver is about to be torn down.
func (r *Recorder) Exit() {
	r.stopped.Store(true)
	r.Pause()()
	r.Put(&Exit{})
}

func (r *Recorder) reap(thorough bool) {
	r.mu.Lock()
	r.due.Store(false)
	r.since, r.polling = 0, append(r.polling[:0], r.queues...)
	for _, q := range r.polling {
		q.old = append(q.old, q.fresh...)
		clear(q.fresh)
		q.fresh = q.fresh[:0]
	}
	r.mu.Unlock()
	if len(r.polling) == 0 {
		return
	}
	for _, q := range r.polling {
		outOfOrder := q.Properties()&driver.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0
		r.poll(&q.unfinished, !outOfOrder, outOfOrder && (thorough || len(q.old) > 2*q.swept))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.ended {
		r.out.put(&r.ended[i])
	}
	r.ended = r.ended[:0]
	busy := r.queues[:0]
	for _, q := range r.queues {
		if q.busy = len(q.old)+len(q.fresh) > 0; q.busy {
			busy = append(busy, q)
		}
	}
	r.queues = busy
}

// poll stops at the first unfinished command unless it is to sweep. Each question to the
// driver costs about as much as all our own work for a command, so it asks as few as it can.
func (r *Recorder) poll(b *unfinished, inOrder, sweep bool) {
	all, kept := b.old, b.old[:0]
	complete, clock := 0, true
	for i, p := range all {
		if ahead := i + lookAhead; inOrder && i == complete && ahead < len(all) && !all[ahead].lost() && all[ahead].ticket.Status() == driver.COMPLETE {
			complete = ahead + 1
		}
		switch done := p.redeem(i < complete, clock); {
		case done.Status <= driver.COMPLETE:
			r.ended, clock = append(r.ended, done), clock && done.Queued == 0
		case sweep:
			kept = append(kept, p)
		default:
			clear(all[:i])
			b.old, b.swept = all[i:], min(b.swept, len(all)-i)
			return
		}
	}
	clear(all[len(kept):])
	b.old, b.swept = kept, len(kept)
}

func (p *pending) lost() bool { return p.event != nil && p.event.lost.Load() }

func (p *pending) redeem(complete, clock bool) Done {
	done := Done{ID: p.id}
	if !p.lost() {
		if !complete {
			done.Status = p.ticket.Status()
		}
		var t driver.Profile
		if done.Status <= driver.COMPLETE {
			done.Status, t = p.ticket.Redeem(done.Status, clock)
		}
		if t.Started != 0 && t.Ended >= t.Started {
			done.Started, done.Length = t.Started, int64(t.Ended-t.Started)
			if clock || t.Queued != 0 {
				done.Queued = min(cmp.Or(t.Queued, t.Started), t.Started)
			}
		}
	}
	if p.event != nil && done.Status <= driver.COMPLETE {
		p.event.held.Store(false)
	}
	return done
}
