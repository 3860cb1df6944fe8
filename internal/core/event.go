package core

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// Event implements driver.Event.
type Event struct {
	object
	kind    uint32
	context *Context
	queue   *Queue   // nil for a user event
	command *command // until it ends, unless there is nothing to do
	// stopHost ends the context of a host function.
	stopHost context.CancelCauseFunc
	task     sched.Task
}

var eventPool = sync.Pool{New: func() any { return new(Event) }}

func (q *Queue) newEvent(kind uint32, flags sched.Flags, cost time.Duration) *Event {
	e := eventPool.Get().(*Event)
	e.kind, e.context, e.queue = kind, q.context, q
	if q.context.options.ForC {
		q.Retain()
	}
	e.task.Init(&q.tasks, (*work)(e), flags, cost)
	return e
}

// NewUserEvent implements driver.Context.
func (c *Context) NewUserEvent() (driver.Event, error) {
	e := eventPool.Get().(*Event)
	e.kind, e.context = driver.COMMAND_USER, c
	if c.options.ForC {
		c.Retain()
	}
	e.task.InitManual(&c.userEvents, (*work)(e))
	return e, nil
}

// Release implements driver.Object.
func (e *Event) Release() {
	if !e.Drop() {
		return
	}
	e.freeHandle()
	c, q := e.context, e.queue
	*e = Event{}
	eventPool.Put(e)
	switch {
	case !c.options.ForC:
	case q != nil:
		q.Release()
	default:
		c.Release()
	}
}

// Context returns the event's context, without a reference.
func (e *Event) Context() *Context { return e.context }

// Command implements driver.Event.
func (e *Event) Command() uint32 { return e.kind }

// Status implements driver.Event.
func (e *Event) Status() int32 {
	if status := e.task.Status(); status != sched.Failed {
		return int32(status) // sched numbers them as OpenCL does
	}
	return int32(driver.CodeOf(e.Err()))
}

// Err implements driver.Event.
func (e *Event) Err() error {
	failure, inherited := e.task.Failure()
	switch {
	case failure == nil:
		return nil
	case inherited:
		return driver.Inherited(failure.Err)
	}
	return failure.Err
}

// Wait implements driver.Event.
func (e *Event) Wait(ctx context.Context) error {
	if e.task.Status() == sched.Complete {
		return nil
	}
	if err := e.task.Wait(ctx); err != nil {
		return err
	}
	return e.Err()
}

// Done implements driver.Event.
func (e *Event) Done() <-chan struct{} { return e.task.Done() }

// OnStatus implements driver.Event.
func (e *Event) OnStatus(status int32, f func(status int32)) error {
	if err := driver.CheckCallback(status, f); err != nil {
		return err
	}
	e.task.OnStatus(sched.Status(status), func(reached sched.Status) {
		if reached == sched.Failed {
			f(e.Status())
		} else {
			f(status)
		}
	})
	return nil
}

// Set implements driver.Event.
func (e *Event) Set(status int32, cause error) error {
	failure, refusal := driver.CheckSet(e.queue == nil, status, cause)
	if refusal == nil && !e.task.Set(failure) {
		return driver.ErrSetAgain
	}
	return refusal
}

// Profile implements driver.Event.
func (e *Event) Profile() (driver.Profile, error) {
	if !e.task.Timed() || e.task.Status() != sched.Complete {
		return driver.Profile{}, driver.ErrNoProfile
	}
	t := &e.task.Times
	return driver.Profile{Queued: uint64(t[0]), Submitted: uint64(t[1]), Started: uint64(t[2]), Ended: uint64(t[3])}, nil
}

// ProfilingInfo answers clGetEventProfilingInfo.
func (e *Event) ProfilingInfo(param uint32) (uint64, error) {
	p, err := e.Profile()
	switch param {
	case driver.PROFILING_COMMAND_QUEUED:
		return p.Queued, err
	case driver.PROFILING_COMMAND_SUBMIT:
		return p.Submitted, err
	case driver.PROFILING_COMMAND_START:
		return p.Started, err
	case driver.PROFILING_COMMAND_END, driver.PROFILING_COMMAND_COMPLETE:
		return p.Ended, err
	}
	_, err = unknownQuery("profiling", param)
	return 0, err
}

// Info answers clGetEventInfo.
func (e *Event) Info(param uint32) (any, error) {
	switch param {
	case driver.EVENT_COMMAND_QUEUE:
		if e.queue == nil {
			return handle(0), nil
		}
		return handle(e.queue.Handle), nil
	case driver.EVENT_CONTEXT:
		return handle(e.context.Handle), nil
	case driver.EVENT_COMMAND_TYPE:
		return e.kind, nil
	case driver.EVENT_COMMAND_EXECUTION_STATUS:
		return e.Status(), nil
	case driver.EVENT_REFERENCE_COUNT:
		return e.References(), nil
	}
	return unknownQuery("an event", param)
}

// checkEvents judges a list that must not be empty, and returns its context.
func checkEvents(events []driver.Event) (*Context, error) {
	if len(events) == 0 {
		return nil, driver.Errorf(driver.INVALID_VALUE, "the list of events is empty")
	}
	var c *Context
	for i, event := range events {
		e, _ := event.(*Event)
		if e == nil {
			return nil, driver.Errorf(driver.INVALID_EVENT, "event %d of the list is not an event", i)
		}
		if c = cmp.Or(c, e.context); c != e.context {
			return nil, driver.Errorf(driver.INVALID_CONTEXT, "events 0 and %d belong to different contexts", i)
		}
	}
	return c, nil
}

// WaitForEvents is clWaitForEvents.
func WaitForEvents(events []driver.Event) error {
	if _, err := checkEvents(events); err != nil {
		return err
	}
	var first error
	for i, e := range events {
		if err := e.Wait(context.Background()); err != nil && first == nil {
			first = driver.Errorf(driver.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event %d failed: %w", i, err)
		}
	}
	return first
}

// work is an event as the scheduler sees it.
type work Event

func (w *work) Release() { (*Event)(w).Release() }

func (w *work) Run() error {
	if w.command == nil {
		return nil
	}
	err := w.command.run(w.context)
	w.task.StartedAfter(w.command.launch.Compiled)
	if err != nil && !w.task.Stop.Load() {
		w.context.Notify(err)
	}
	return err
}

func (w *work) Stop() {
	if w.stopHost != nil {
		w.stopHost(driver.Cancelled)
	}
	w.context.backend.Interrupt(&w.task.Stop)
}

func (w *work) Ended(error) {
	if c := w.command; c != nil {
		w.command = nil
		if c.forgetCancel != nil && c.forgetCancel() {
			w.Release()
		}
		c.recycle()
	}
}
