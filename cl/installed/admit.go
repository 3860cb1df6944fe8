package installed

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// An admission is a command that could not go to the driver within its enqueue, or a user event.
type admission struct {
	sched.Idle
	task    sched.Task
	context *clContext
	done    chan struct{} // the event's, if it was asked for before the admission
	started atomic.Int64  // when a hosted command did
	hosted  bool
	stop    context.CancelCauseFunc
	*pending
}

// pending is what an admission holds until it ends.
type pending struct {
	command
	event        *event
	wait         []driver.Event
	run          func(*admission) error // a hosted command
	ctx          context.Context        // and its context
	held         []driver.Object
	forgetCancel func() bool
}

// issueCost is about what a driver takes to enqueue.
const issueCost = 2 * time.Microsecond

// check judges an order, and reports whether all that it waits for has been admitted.
func (q *queue) check(o *driver.Order) (admitted bool, err error) {
	admitted = true
	for i, dependency := range o.Wait {
		e, _ := dependency.(*event)
		if e == nil || e.owner() != q.context {
			return false, driver.Errorf(driver.INVALID_CONTEXT, "event %d of the wait list belongs to another context", i)
		}
		admitted = admitted && e.admitted() && e.driversFailure() == nil
	}
	switch {
	case o.Cancel != nil && o.Cancel.Err() != nil:
		return false, driver.Cancellation(o.Cancel)
	case q.context.aborted.Load():
		return false, driver.ErrAborted
	}
	return admitted, nil
}

// enqueue takes a command that has been judged, and keeps nothing that it points to.
func (q *queue) enqueue(c *command, o *driver.Order) (_ driver.Event, err error) {
	if q.recording != nil {
		return nil, q.recording.add(c, o)
	}
	admitted := true
	if len(o.Wait) > 0 || o.Cancel != nil || q.context.aborted.Load() {
		if admitted, err = q.check(o); err != nil {
			return nil, err
		}
	}
	c.properties = q.Properties()
	if !admitted || !q.admissions.Enter(c.flags) {
		return q.postpone(c, nil, o)
	}
	var e *event
	drains := o.Awaited && c.properties == 0
	if o.Event && !drains || o.Block || c.borrows() || c.plan != nil {
		e = q.newEvent(c, o)
	}
	var crowded bool
	if len(o.Wait) == 0 {
		crowded, err = q.issueAfter(nil, c, e)
	} else {
		crowded, err = q.issue(c, o.Wait, e)
	}
	q.admissions.Leave(nil, nil)
	if crowded || q.overdue.Load() {
		q.pause(crowded)
	}
	switch {
	case e != nil:
		return deliver(e, o, err)
	case drains && err == nil:
		return &awaited{event{queue: q, kind: c.kind}}, nil
	}
	return nil, err
}

func (q *queue) newEvent(c *command, o *driver.Order) *event {
	return &event{queue: q, kind: c.kind, timed: o.Event && c.properties&profiling != 0, inOrder: c.properties&outOfOrder == 0}
}

func deliver(e *event, o *driver.Order, err error) (driver.Event, error) {
	if err == nil && o.Block {
		err = e.Wait(context.Background())
	}
	if err != nil || !o.Event {
		return nil, err
	}
	return e, nil
}

// host enqueues a command that runs on a goroutine, once all that it follows has landed.
func (q *queue) host(c *command, o *driver.Order, run func(context.Context) error) (driver.Event, error) {
	if q.recording != nil {
		return nil, errNotRecordable
	}
	if _, err := q.check(o); err != nil {
		return nil, err
	}
	c.properties = q.Properties()
	return q.postpone(c, func(a *admission) error {
		// A marker stands in for the command in the driver's order.
		place := &event{queue: q}
		_, err := q.issue(&command{kind: driver.COMMAND_MARKER, properties: a.properties}, a.wait, place)
		if err == nil {
			if err = place.awaitLanding(a.ctx); err == nil && place.driversFailure() != nil {
				err = driver.Inherited(place.driversFailure())
			}
		}
		if err == nil {
			a.started.Store(sched.Now())
			err = run(a.ctx)
		}
		if err != nil && a.ctx.Err() != nil {
			return driver.Cancellation(a.ctx)
		}
		return err
	}, o)
}

func (q *queue) postpone(c *command, run func(*admission) error, o *driver.Order) (driver.Event, error) {
	e := q.newEvent(c, o)
	p := &pending{command: *c, event: e, wait: slices.Clone(o.Wait), run: run}
	q.Retain()
	p.held = append(p.capture(), q)
	a := &admission{context: q.context, hosted: run != nil, pending: p}
	e.admission = a
	flags := c.flags | sched.Bounded
	if a.hosted {
		flags = sched.Blocking | sched.Timed
		p.ctx, a.stop = context.WithCancelCause(cmp.Or(o.Cancel, context.Background()))
	}
	a.task.Init(&q.admissions, a, flags, issueCost)
	if ctx := o.Cancel; ctx != nil {
		p.forgetCancel = context.AfterFunc(ctx, func() { a.task.Cancel(driver.Cancellation(ctx)) })
	}
	var dependencies []*sched.Task
	for _, dependency := range o.Wait {
		if d := dependency.(*event); !d.admitted() {
			dependencies = append(dependencies, &d.admission.task)
		}
	}
	q.admissions.Submit(&a.task, dependencies)
	return deliver(e, o, nil)
}

func (a *admission) Run() error {
	if a.hosted {
		return a.run(a)
	}
	return refusal(a.event.queue.issue(&a.command, a.wait, a.event))
}

func (a *admission) Stop() {
	if a.stop != nil {
		a.stop(driver.Cancelled)
	}
}

func (a *admission) Ended(error) {
	p := a.pending
	a.pending = nil
	a.Stop()
	if p.forgetCancel != nil {
		p.forgetCancel()
	}
	releaseAll(p.held)
}
