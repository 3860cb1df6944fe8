package core

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// Every enqueue validates its own arguments, calls begin, fills in the command
// that it is given, and calls commit.
//
// A short command that nothing stands before is run by commit, with no event
// unless one is wanted. That is the common case, and takes one lock and no allocation.

// command is what there is to do, and what must stay alive until it is done.
type command struct {
	isImmediate bool
	kind        uint32
	flags       sched.Flags
	cost        time.Duration
	refusal     error

	function  Function // to launch
	launch    Launch
	transfer  Transfer     // to do if its Dst is set
	host      func() error // to call
	plan      *plan        // to replay
	recording *Recording

	mems         []*Mem
	kernel       *Kernel
	captured     []byte
	stopHost     context.CancelCauseFunc
	forgetCancel func() bool
}

var commandPool = sync.Pool{New: func() any { return new(command) }}

// begin checks what all commands share. After it succeeds, commit must follow.
func (q *Queue) begin(kind uint32, o *driver.Order, flags sched.Flags, cost time.Duration) (*command, error) {
	if q.recording != nil {
		if !recordable(kind, o) {
			return nil, errNotRecordable
		}
		return &command{cost: cost}, nil
	}
	free := flags&sched.Bounded != 0 && cost < sched.Short
	for i, event := range o.Wait {
		e, _ := event.(*Event)
		if e == nil || e.context != q.context {
			return nil, refuseEvent(i, e)
		}
		free = free && e.task.Status() == sched.Complete
	}
	if o.Cancel != nil && o.Cancel.Err() != nil {
		return nil, driver.Cancellation(o.Cancel)
	}
	var c *command
	if o.Event && q.Properties()&driver.QUEUE_PROFILING_ENABLE != 0 {
		flags |= sched.Timed
	}
	switch {
	case free && q.tasks.Enter(flags):
		c = &q.immediate
	case q.context.aborted.Load():
		return nil, driver.ErrAborted
	default:
		c = commandPool.Get().(*command)
	}
	c.kind, c.flags, c.cost = kind, flags, cost
	return c, nil
}

func refuseEvent(i int, e *Event) error {
	if e == nil || e.context == nil {
		return driver.Errorf(driver.INVALID_EVENT_WAIT_LIST, "event %d of the wait list is not an event", i)
	}
	return driver.Errorf(driver.INVALID_CONTEXT, "event %d of the wait list belongs to another context", i)
}

// hold keeps m alive until the command ends, or has commit refuse the command.
func (c *command) hold(m *Mem) {
	switch {
	case c.isImmediate && m.context.options.ForC && m.Alive():
	case m.TryRetain():
		c.mems = append(c.mems, m)
	default:
		c.refusal = driver.Errorf(driver.INVALID_MEM_OBJECT, "a buffer or image of the command has been released")
	}
}

// capture copies what the caller may change once the enqueue returns. A command has one such thing.
func (c *command) capture(b []byte) []byte {
	c.captured = append(c.captured[:0], b...)
	return c.captured
}

func (c *command) isEmpty() bool {
	return len(c.mems) == 0 && c.function == nil && c.transfer.Dst == nil && c.host == nil && c.plan == nil
}

func (c *command) run(in *Context) error {
	switch {
	case c.function != nil:
		return c.function.Run(&c.launch)
	case c.transfer.Dst != nil:
		in.backend.Transfer(&c.transfer)
	case c.host != nil:
		return c.host()
	case c.plan != nil:
		return c.recording.replay(c.plan, c.launch.Stop)
	}
	return nil
}

// commit runs or submits a command from begin.
func (q *Queue) commit(c *command, o *driver.Order) (driver.Event, error) {
	var e *Event
	var err error
	switch {
	case c.isImmediate:
		e, err = q.runImmediate(c, o.Event)
	case q.recording != nil:
		err = q.recording.add(c)
	default:
		e, err = q.submit(c, o)
	}
	if e == nil {
		return nil, err
	}
	if o.Block {
		err = e.Wait(cmp.Or(o.Cancel, context.Background()))
	}
	if err != nil || !o.Event {
		e.Release()
		return nil, err
	}
	return e, nil
}

// runImmediate returns an event if one is wanted or the command failed.
func (q *Queue) runImmediate(c *command, wanted bool) (e *Event, refusal error) {
	var err error
	if refusal = c.refusal; refusal == nil {
		if wanted {
			e = q.newEvent(c.kind, c.flags, 0)
		}
		if err = c.run(q.context); err != nil && e == nil {
			e = q.newEvent(c.kind, c.flags, 0)
		}
	}
	// Destructors must not run under the queue's lock.
	var dead []*Mem
	for i, m := range c.mems {
		if c.mems[i] = nil; m.Drop() {
			dead = append(dead, m)
		}
	}
	c.mems, c.refusal, c.function, c.plan, c.recording = c.mems[:0], nil, nil, nil, nil
	c.transfer.Dst, c.transfer.Src = nil, nil
	if e == nil {
		q.tasks.Leave(nil, nil)
	} else {
		e.task.StartedAfter(c.launch.Compiled)
		q.tasks.Leave(&e.task, err)
	}
	for _, m := range dead {
		m.destroy()
	}
	if err != nil {
		q.context.Notify(err)
	}
	return e, refusal
}

// submit returns the event if the caller will use it.
func (q *Queue) submit(c *command, o *driver.Order) (*Event, error) {
	if err := c.refusal; err != nil {
		c.recycle()
		return nil, err
	}
	if o.Block {
		c.flags |= sched.Attended
	}
	e := q.newEvent(c.kind, c.flags, c.cost)
	e.command, e.stopHost, c.launch.Stop = c, c.stopHost, &e.task.Stop
	if ctx := o.Cancel; ctx != nil && ctx.Done() != nil {
		e.Retain()
		c.forgetCancel = context.AfterFunc(ctx, func() {
			e.task.Cancel(driver.Cancellation(ctx))
			e.Release()
		})
	} else if c.isEmpty() { // it would be two thirds of a pending marker's memory
		e.command = nil
		c.recycle()
	}
	var few [8]*sched.Task
	dependencies := few[:0]
	for _, event := range o.Wait {
		if t := &event.(*Event).task; t.Status() != sched.Complete {
			dependencies = append(dependencies, t)
		}
	}
	if !o.Event && !o.Block {
		q.tasks.Submit(&e.task, dependencies)
		return nil, nil
	}
	e.Retain()
	q.tasks.Submit(&e.task, dependencies)
	return e, nil
}

// recycle drops what a submitted command held.
func (c *command) recycle() {
	for _, m := range c.mems {
		m.Release()
	}
	if c.kernel != nil {
		c.kernel.Release()
	}
	if c.stopHost != nil {
		c.stopHost(nil)
	}
	if c.plan != nil {
		c.plan.release()
	}
	if c.launch.Repeats { // its Hint suits no other launch
		return
	}
	clear(c.mems)
	*c = command{mems: c.mems[:0], captured: c.captured, launch: Launch{Hint: c.launch.Hint}}
	commandPool.Put(c)
}

// signal enqueues a command that only takes its place in the order, and holds mems until then.
func (q *Queue) signal(kind uint32, flags sched.Flags, o *driver.Order, mems ...*Mem) (driver.Event, error) {
	c, err := q.begin(kind, o, flags|sched.Bounded, 0)
	if err != nil {
		return nil, err
	}
	for _, m := range mems {
		c.hold(m)
	}
	return q.commit(c, o)
}

func afterAllIfEmpty(wait []driver.Event) sched.Flags {
	if len(wait) == 0 {
		return sched.AfterAll
	}
	return 0
}

// Marker implements driver.Queue.
func (q *Queue) Marker(o driver.Order) (driver.Event, error) {
	return q.signal(driver.COMMAND_MARKER, afterAllIfEmpty(o.Wait), &o)
}

// Barrier implements driver.Queue.
func (q *Queue) Barrier(o driver.Order) (driver.Event, error) {
	return q.signal(driver.COMMAND_BARRIER, sched.Barrier|afterAllIfEmpty(o.Wait), &o)
}

// WaitForEvents is clEnqueueWaitForEvents.
func (q *Queue) WaitForEvents(events []driver.Event) error {
	if _, err := checkEvents(events); err != nil {
		return err
	}
	_, err := q.Barrier(driver.Order{Wait: events})
	return err
}
