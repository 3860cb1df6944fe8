package installed

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// event implements driver.Event. It gives up the driver's event when its command
// lands, and after that is only Go memory, which needs no releasing.
type event struct {
	queue     *queue     // nil for a user event
	admission *admission // nil if it was admitted within its enqueue
	kind      uint32
	timed     bool
	inOrder   bool

	id      uintptr // the driver's event, while it has users
	users   driver.Count
	landed  atomic.Bool
	outcome int32 // once it has landed
	mu      sync.Mutex
	extras  *extras
}

// extras is what few events need.
type extras struct {
	pinner  runtime.Pinner
	reached []*mem
	first   uintptr // the driver's event for the first step of a timed replay
	times   [4]uint64
	landing *sched.Task
	ticket  uintptr
	done    chan struct{}
}

func (e *event) extra() *extras {
	if e.extras == nil {
		e.extras = new(extras)
	}
	return e.extras
}

func (e *event) Retain()         {}
func (e *event) Release()        {}
func (e *event) Command() uint32 { return e.kind }

func (e *event) owner() *clContext {
	if e.queue == nil {
		return e.admission.context
	}
	return e.queue.context
}

func (e *event) Device() driver.Device { return e.owner().device }

// hosted reports whether the admission is all there is to the event.
func (e *event) hosted() bool {
	return e.queue == nil || e.admission != nil && e.admission.hosted
}

// admitted reports whether the command has passed the first stage.
func (e *event) admitted() bool {
	return e.admission == nil || e.admission.task.Status() == sched.Complete
}

// flown reports whether the driver has been given the command.
func (e *event) flown() bool { return !e.hosted() && e.admitted() }

// use keeps e.id valid until unuse, if the command is in flight.
func (e *event) use() bool { return !e.landed.Load() && e.users.TryRetain() }

func (e *event) unuse() {
	if e.users.Drop() {
		e.queue.context.do(clReleaseEvent, e.id)
	}
}

var statuses = sync.Pool{New: func() any { return new(int32) }}

// poll returns the status of a flown command, and lands it if it has ended.
func (e *event) poll() int32 {
	if !e.use() {
		return e.outcome
	}
	defer e.unuse()
	answer := statuses.Get().(*int32)
	defer statuses.Put(answer)
	if err := e.queue.context.direct(clGetEventInfo, e.id, driver.EVENT_COMMAND_EXECUTION_STATUS, 4, address(answer), 0); err != nil {
		*answer = int32(driver.CodeOf(err))
	}
	if *answer > driver.COMPLETE {
		return *answer
	}
	e.land(*answer)
	return e.outcome
}

// land records the end of a flown command. The first call counts.
func (e *event) land(status int32) {
	if e.settle(status) {
		e.queue.context.do(clReleaseEvent, e.id)
	}
}

// settle is land, but reports whether the driver's event is left to release.
func (e *event) settle(status int32) (spent bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.landed.Load() {
		return false
	}
	if e.timed && status == driver.COMPLETE {
		e.readProfile()
	}
	e.outcome = status
	if status < 0 {
		e.queue.unreported.CompareAndSwap(nil, e)
	}
	e.landed.Store(true)
	e.letGo()
	if x := e.extras; x != nil && x.landing != nil {
		tickets.Delete(x.ticket)
		x.landing.Set(e.driversFailure())
	}
	return e.users.Drop()
}

// lend keeps what a command borrows until letGo.
func (e *event) lend(c *command) {
	x := e.extra()
	if c.host != nil {
		x.pinner.Pin(c.host)
	}
	for _, m := range c.mems {
		m.Retain()
		x.reached = append(x.reached, m)
	}
}

// letGo drops what a command holds only while it is in flight.
func (e *event) letGo() {
	if x := e.extras; x != nil {
		x.pinner.Unpin()
		releaseAll(x.reached)
		if x.reached = nil; x.first != 0 {
			e.queue.context.do(clReleaseEvent, x.first)
		}
	}
}

// readProfile puts the times in order, since drivers leave some out for some commands.
func (e *event) readProfile() {
	t := &e.extra().times
	for i := len(t) - 1; i >= 0; i-- {
		id := e.id
		if i < len(t)-1 {
			id = cmp.Or(e.extra().first, id)
		}
		_ = e.queue.context.direct(clGetEventProfilingInfo, id, uintptr(driver.PROFILING_COMMAND_QUEUED+i), 8, address(&t[i]), 0)
		if i < len(t)-1 && (t[i] == 0 || t[i] > t[i+1] && t[i+1] != 0) {
			t[i] = t[i+1]
		}
	}
	t[0] = cmp.Or(t[0], e.queue.latest.Load()) // for one that it leaves with none
	for i := 1; i < len(t); i++ {
		t[i] = max(t[i], t[i-1])
	}
	e.queue.latest.Store(t[len(t)-1])
}

func (e *event) driversFailure() error {
	if !e.landed.Load() || e.outcome == driver.COMPLETE {
		return nil
	}
	return driver.Errorf(driver.Code(e.outcome), "the driver ended the command with %v", driver.Code(e.outcome))
}

func (e *event) Status() int32 {
	if a := e.admission; a != nil {
		switch status := a.task.Status(); {
		case status == sched.Failed:
			return int32(driver.CodeOf(e.Err()))
		case e.queue == nil || a.hosted && (status == sched.Complete || a.started.Load() != 0):
			return int32(status) // sched numbers them as OpenCL does
		case status != sched.Complete:
			return driver.QUEUED
		}
	}
	return e.poll()
}

func (e *event) Err() error {
	if e.flown() {
		e.poll()
		return e.driversFailure()
	}
	switch failure, inherited := e.admission.task.Failure(); {
	case failure == nil:
		return nil
	case inherited:
		return driver.Inherited(failure.Err)
	default:
		return failure.Err
	}
}

func (e *event) Wait(ctx context.Context) error {
	if a := e.admission; a != nil {
		if err := a.task.Wait(ctx); err != nil {
			return err
		}
		if !e.flown() {
			// In order, the caller may take it that what is before a failed command has ended too.
			q, err := e.queue, e.Err()
			if err != nil && q != nil && q.Properties()&outOfOrder == 0 && driver.CodeOf(err) != driver.Cancelled {
				_ = q.drainWithin(ctx) // err is the better reason
			}
			return err
		}
	}
	if err := e.awaitLanding(ctx); err != nil {
		return err
	}
	err := e.driversFailure()
	if err != nil {
		e.queue.unreported.Store(nil)
	}
	return err
}

// awaitLanding has a thread wait in the driver, which answers that sooner than it calls back.
func (e *event) awaitLanding(ctx context.Context) error {
	if ctx.Done() == nil {
		e.block()
		return nil
	}
	if e.poll() <= driver.COMPLETE {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	e.mu.Lock()
	x := e.extra()
	if x.done == nil {
		x.done = make(chan struct{})
		go func() {
			e.block()
			close(x.done)
		}()
	}
	e.mu.Unlock()
	return sched.Receive(ctx, x.done)
}

func (e *event) block() {
	if !e.use() {
		return
	}
	defer e.unuse()
	err := e.queue.context.direct(clWaitForEvents, 1, address(&e.id))
	if err == nil || e.poll() > driver.COMPLETE {
		e.land(int32(driver.CodeOf(err)))
	}
}

// landing returns a task that ends when a flown command lands.
func (e *event) landing() *sched.Task {
	e.mu.Lock()
	x, q := e.extra(), e.queue
	if x.landing != nil {
		e.mu.Unlock()
		return x.landing
	}
	x.landing = new(sched.Task)
	x.landing.InitManual(&q.landings, sched.Idle{})
	inFlight := e.use()
	if inFlight {
		x.ticket = newTicket(e.land)
	} else {
		x.landing.Set(e.driversFailure())
	}
	e.mu.Unlock()
	if inFlight {
		// If either of these fails, or the driver never calls back, tend will notice the end.
		_ = q.context.call(clSetEventCallback, e.id, driver.COMPLETE, eventCallback(), x.ticket)
		_ = q.flush()
		e.unuse()
	}
	return x.landing
}

func (e *event) Done() <-chan struct{} {
	switch {
	case e.flown():
		e.poll()
		return e.landing().Done()
	case e.hosted() || e.admission.task.Status() == sched.Failed:
		return e.admission.task.Done()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	a := e.admission
	if a.done == nil {
		a.done = make(chan struct{})
		go func() {
			if <-a.task.Done(); e.flown() {
				<-e.landing().Done()
			}
			close(a.done)
		}()
	}
	return a.done
}

func (e *event) OnStatus(status int32, f func(status int32)) error {
	if err := driver.CheckCallback(status, f); err != nil {
		return err
	}
	report := func(reached sched.Status) {
		if reached == sched.Failed {
			f(e.Status())
		} else {
			f(status)
		}
	}
	switch {
	case e.hosted():
		e.admission.task.OnStatus(sched.Status(status), report)
	case e.admitted():
		e.landing().OnStatus(sched.Status(status), report)
	default:
		e.admission.task.OnStatus(sched.Complete, func(reached sched.Status) {
			if reached == sched.Failed {
				report(reached)
			} else {
				e.landing().OnStatus(sched.Status(status), report)
			}
		})
	}
	return nil
}

func (e *event) Profile() (driver.Profile, error) {
	switch {
	case !e.timed || e.Status() != driver.COMPLETE:
		return driver.Profile{}, driver.ErrNoProfile
	case e.hosted():
		t, started := &e.admission.task.Times, uint64(e.admission.started.Load())
		return driver.Profile{Queued: uint64(t[0]), Submitted: started, Started: started, Ended: uint64(t[3])}, nil
	}
	t := &e.extras.times
	return driver.Profile{Queued: t[0], Submitted: t[1], Started: t[2], Ended: t[3]}, nil
}

func (c *clContext) NewUserEvent() (driver.Event, error) {
	e := &event{kind: driver.COMMAND_USER, admission: &admission{context: c}}
	e.admission.task.InitManual(&c.userEvents, sched.Idle{})
	return e, nil
}

func (e *event) Set(status int32, cause error) error {
	failure, refusal := driver.CheckSet(e.queue == nil, status, cause)
	if refusal == nil && !e.admission.task.Set(failure) {
		return driver.ErrSetAgain
	}
	return refusal
}
