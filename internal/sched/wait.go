package sched

import (
	"context"
	"time"
)

// waiterSpin is about what it costs to sleep and be woken.
const waiterSpin = 50 * time.Microsecond

func cancellable(ctx context.Context) context.Context {
	if ctx.Done() == nil {
		return nil
	}
	return ctx
}

// Wait returns nil once t has ended, having reported its failure to its queue, or
// else the error of ctx. If ctx can end, it runs no long task but an Attended t.
func (t *Task) Wait(ctx context.Context) error {
	q := t.queue
	if !t.Ended() {
		r := runner{target: t, ctx: cancellable(ctx)}
		if t.flags&AfterAll != 0 {
			r.through = t.seq
		}
		q.mu.Lock()
		q.workAndUnlock(&r)
		if t.flags&Attended != 0 { // its context cancels it, so it will end
			ctx = context.Background()
		}
		if err := t.sleep(ctx); err != nil {
			return err
		}
	}
	if t.Status() == Failed {
		only := t.failure
		if t.flags&AfterAll != 0 {
			only = nil
		}
		q.mu.Lock()
		q.report(t.seq, only)
		q.mu.Unlock()
	}
	return nil
}

func (q *Queue) workAndUnlock(r *runner) {
	t := q.take(r)
	q.postAndUnlock()
	t.run(r)
}

// sleep waits for other threads to end t.
func (t *Task) sleep(ctx context.Context) error {
	if t.Ended() {
		return nil
	}
	p := t.queue.pool
	p.watchers.Add(1)
	defer p.watchers.Add(-1)
	p.hurry()
	for start := Now(); p.canSpin() && Now()-start < int64(waiterSpin); {
		if t.Ended() {
			return nil
		}
	}
	return Receive(ctx, t.Done())
}

// Receive waits for done to close, or else returns the error of ctx.
func Receive(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
	case <-ctx.Done():
		select {
		case <-done:
		default:
			return ctx.Err()
		}
	}
	return nil
}

// Finish waits for the tasks submitted so far and, unless it is called from a
// callback, for their callbacks. It returns a failure that no wait had reported,
// or else the error of ctx.
func (q *Queue) Finish(ctx context.Context) (*Failure, error) {
	q.mu.Lock()
	through := q.seq
	if q.pending.head != nil {
		q.workAndUnlock(&runner{through: through, ctx: cancellable(ctx)})
		q.mu.Lock()
	}
	if head := q.pending.head; head != nil && head.seq <= through {
		if err := q.awaitAndUnlock(ctx, through); err != nil {
			return nil, err
		}
		q.mu.Lock()
	}
	if len(q.mail.delivering) > 0 {
		if err := q.awaitCallbacksAndUnlock(ctx, through); err != nil {
			return nil, err
		}
		q.mu.Lock()
	}
	var failure *Failure
	if len(q.episodes) > 0 {
		failure = q.report(through, nil)
	}
	q.mu.Unlock()
	return failure, nil
}

// awaitAndUnlock sleeps until the tasks up to through have ended, behind a bookmark
// that it puts right after them.
func (q *Queue) awaitAndUnlock(ctx context.Context, through uint64) error {
	before := q.pending.tail
	for before.seq > through {
		before = before.links[pendingList].prev
	}
	marker := before
	if before.flags&bookmark == 0 { // else another Finish has left one
		marker = q.newMarker(bookmark)
		marker.seq = through
		marker.status.Store(int32(Queued))
		q.pending.insert(pendingList, before, marker)
	}
	q.mu.Unlock()
	return marker.sleep(ctx)
}
