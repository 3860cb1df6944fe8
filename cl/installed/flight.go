package installed

import (
	"context"
	"runtime"
	"slices"
	"sort"
	"time"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// A queue lists the events that it has in flight, and lands them in runs: at a
// Finish, during a long run of enqueues, and on a timer when nobody does either.

const (
	// tendInterval is how long a command may go unflushed, or an ended one unnoticed.
	tendInterval = 2 * time.Millisecond
	// A second thread in the driver doubles the cost of an enqueue. So during a burst
	// of so many commands in an interval, tending is put off, up to a limit.
	burst, burstInterval, mostPutOff = 64, 8 * time.Millisecond, 64
	// reapEvery is after how many events the enqueuer looks for ended ones, which the driver can then use again.
	reapEvery = 256
)

// tendSoon is called with q.mu held.
func (q *queue) tendSoon() {
	if !q.tending {
		q.tending = true
		q.tender.Reset(tendInterval)
	}
}

// tend makes commands progress, and lets go of the ended ones, when nobody waits.
func (q *queue) tend() {
	q.overdue.Store(true)
	if q.inBurst() {
		q.tender.Reset(burstInterval)
		return
	}
	_ = q.flush() // the commands fail, or Finish does
	q.reap()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.tending = false; q.unflushed || len(q.flying) > 0 {
		q.tendSoon()
	}
}

// inBurst reports whether to put off tending once more.
func (q *queue) inBurst() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.putOff++; q.recent < burst || q.putOff > mostPutOff {
		q.putOff = 0
	}
	q.recent = 0
	return q.putOff > 0
}

// pause is the enqueuer's share of the tending. It also lets the scheduler run: after 10 ms without
// that, Go takes the processor from a goroutine whenever it finds it in C, which costs a system call each time.
func (q *queue) pause(crowded bool) {
	if crowded {
		q.reap()
	}
	if q.overdue.Swap(false) {
		runtime.Gosched()
	}
}

// reap lands the oldest events if they have ended, unless another thread is doing so.
func (q *queue) reap() {
	if !q.reaping.TryLock() {
		return
	}
	defer q.reaping.Unlock()
	flying := q.inFlight()
	ended := sort.Search(len(flying), func(i int) bool { return !flying[i].endsAllBefore() })
	q.landAll(flying[:ended], driver.COMPLETE)
	for ended < len(flying) && flying[ended].poll() <= driver.COMPLETE {
		ended++
	}
	q.forget(ended)
}

// endsAllBefore reports whether an event speaks for the earlier ones of its queue. In order, a failure would have reached it.
func (e *event) endsAllBefore() bool { return e.inOrder && e.poll() == driver.COMPLETE }

// landAll is called with q.reaping held.
func (q *queue) landAll(events []*event, status int32) {
	for run := range slices.Chunk(events, len(q.spent)) {
		spent := q.spent[:0]
		for _, e := range run {
			if e.settle(status) {
				spent = append(spent, e.id)
			}
		}
		callEach(q.context.api[clReleaseEvent], spent)
	}
}

// inFlight returns a slice that stays as it is while the caller holds q.reaping.
func (q *queue) inFlight() []*event {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.flying
}

// forget drops the oldest events. The caller holds q.reaping.
func (q *queue) forget(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.reaped += n
	if n >= len(q.flying)/2 && cap(q.flying) <= 1<<12 {
		q.flying = slices.Delete(q.flying, 0, n)
		return
	}
	clear(q.flying[:n])
	if q.flying = q.flying[n:]; len(q.flying) == 0 {
		q.flying = nil
	}
}

// drain waits for the commands in flight.
func (q *queue) drain() error {
	q.mu.Lock()
	lane, through, hasEvents := q.lane, q.reaped+len(q.flying), len(q.flying) > 0
	q.unflushed = false
	q.mu.Unlock()
	err := q.context.direct(clFinish, lane)
	if !hasEvents {
		return err
	}

	q.reaping.Lock()
	defer q.reaping.Unlock()
	ended := q.inFlight()[:max(through-q.reaped, 0)]
	if err != nil || len(ended) > 0 && !ended[len(ended)-1].endsAllBefore() {
		for _, e := range ended {
			e.poll()
		}
	}
	q.landAll(ended, int32(driver.CodeOf(err)))
	q.forget(len(ended))
	return err
}

// drainWithin is drain, unless ctx ends first.
func (q *queue) drainWithin(ctx context.Context) error {
	if !q.TryRetain() {
		return sched.Receive(ctx, q.gone)
	}
	if ctx.Done() == nil {
		defer q.Release()
		return q.drain()
	}
	drained := make(chan struct{})
	var failure error
	go func() {
		defer q.Release()
		failure = q.drain()
		close(drained)
	}()
	if err := sched.Receive(ctx, drained); err != nil {
		return err
	}
	return failure
}

// An awaited is the event of a command for which the driver was asked for none, since
// NVIDIA's cost a quarter of a small launch. Its one use is a Wait, which drains the queue.
type awaited struct{ event }

func (e *awaited) Wait(context.Context) error {
	if !e.landed.Load() {
		e.outcome = int32(driver.CodeOf(e.queue.drainWithin(context.Background())))
		if e.queue.takeUnreported() != nil && e.outcome == driver.COMPLETE {
			e.outcome = int32(driver.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
		}
		e.landed.Store(true)
	}
	return e.driversFailure()
}

// takeUnreported returns a failed event that nothing has reported yet, or nil.
func (q *queue) takeUnreported() *event {
	if q.unreported.Load() == nil {
		return nil
	}
	return q.unreported.Swap(nil)
}
