package core

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// Recording implements driver.Recording. Its recorder is a Queue, so a recorded
// command passes the same checks as any other. A replay is one command, which
// runs the steps in the order they were recorded: that satisfies any dependencies
// among them, and each step may still use every compute unit.
type Recording struct {
	object
	destructors
	queue    *Queue
	recorder Queue

	mu        sync.Mutex
	plan      *plan
	finalized bool

	// running is held by the replay that may use the steps' Hints.
	running sync.Mutex
}

// plan is a list of steps. It is copied rather than changed while a replay holds it.
type plan struct {
	object
	steps []*step
	// What the steps took together when they last ran.
	cost    atomic.Int64
	bounded atomic.Bool
}

type step struct {
	object
	*command
}

func (s *step) release() {
	if s.Drop() {
		s.recycle()
	}
}

func (p *plan) release() {
	if p.Drop() {
		for _, s := range p.steps {
			s.release()
		}
	}
}

// Record implements driver.Replayer.
func (q *Queue) Record() (driver.Recording, error) {
	if q.recording != nil {
		return nil, errNotRecordable
	}
	return q.newRecording(), nil
}

func (q *Queue) newRecording() *Recording {
	q.Retain()
	r := &Recording{queue: q, plan: new(plan)}
	r.plan.cost.Store(int64(sched.Short))
	rec := &r.recorder
	rec.context, rec.device, rec.deviceIndex, rec.recording = q.context, q.device, q.deviceIndex, r
	rec.tasks.Init(q.context.platform.pool, true, false)
	return r
}

var errNotRecordable = driver.Errorf(driver.INVALID_OPERATION,
	"only launches, transfers, markers and barriers can be recorded, with no event, wait list or context")

func recordable(kind uint32, o *driver.Order) bool {
	switch kind {
	case driver.COMMAND_MAP_BUFFER, driver.COMMAND_MAP_IMAGE, driver.COMMAND_UNMAP_MEM_OBJECT,
		driver.COMMAND_NATIVE_KERNEL, driver.COMMAND_COMMAND_BUFFER_KHR:
		return false
	}
	return len(o.Wait) == 0 && o.Cancel == nil && !o.Event && !o.Block
}

var errFinalized = driver.Errorf(driver.INVALID_OPERATION, "the recording has been finalized")

func (r *Recording) add(c *command) error {
	r.mu.Lock()
	err := c.refusal
	if r.finalized {
		err = errFinalized
	}
	if err == nil {
		c.launch.Repeats = true
		r.plan.steps = append(r.plan.steps, &step{command: c})
	}
	r.mu.Unlock()
	if err != nil {
		c.recycle()
	}
	return err
}

// Recorder implements driver.Recording.
func (r *Recording) Recorder() driver.Queue { return &r.recorder }

// Finalize implements driver.Recording.
func (r *Recording) Finalize() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finalized {
		return errFinalized
	}
	r.finalized = true
	return nil
}

// Len implements driver.Recording.
func (r *Recording) Len() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.plan.steps)
}

// Release implements driver.Object. Pending replays carry on.
func (r *Recording) Release() {
	if r.Drop() {
		r.run()
		r.freeHandle()
		r.plan.release()
		r.queue.Release()
	}
}

// current returns the plan, with a reference, of a finalized recording that suits q.
func current(recording driver.Recording, q *Queue) (*Recording, *plan, error) {
	r, _ := recording.(*Recording)
	switch {
	case r == nil || !r.Alive():
		return nil, nil, driver.Errorf(driver.INVALID_COMMAND_BUFFER_KHR, "the recording is not a recording, or has been released")
	case r.queue.context != q.context:
		return nil, nil, driver.Errorf(driver.INVALID_CONTEXT, "the recording belongs to another context")
	case r.queue.device != q.device:
		return nil, nil, driver.Errorf(driver.INVALID_DEVICE, "the recording was made for another device")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.finalized {
		return nil, nil, driver.Errorf(driver.INVALID_OPERATION, "the recording has not been finalized")
	}
	r.plan.Retain()
	return r, r.plan, nil
}

// Replace implements driver.Recording.
func (r *Recording) Replace(first int, with driver.Recording) error {
	_, from, err := current(with, r.queue)
	if err != nil {
		return err
	}
	defer from.release()
	if n := r.Len(); first < 0 || first > n-len(from.steps) {
		return driver.Errorf(driver.INVALID_VALUE, "%d commands from number %d run past the recording's %d", len(from.steps), first, n)
	}
	r.swap(func(i int) int { return first + i }, from.steps)
	return nil
}

// swap puts a copy of each step at its place, all at once.
func (r *Recording) swap(place func(i int) int, steps []*step) {
	var dropped []func()
	r.mu.Lock()
	if old := r.plan; old.References() > 1 {
		r.plan = &plan{steps: slices.Clone(old.steps)}
		for _, s := range old.steps {
			s.Retain()
		}
		dropped = append(dropped, old.release)
	}
	for i, s := range steps {
		at := &r.plan.steps[place(i)]
		dropped = append(dropped, (*at).release)
		*at = &step{command: s.clone()}
	}
	r.plan.bounded.Store(false)
	r.mu.Unlock()
	for _, release := range dropped { // which may run destructors
		release()
	}
}

// clone copies a recorded command, but for its Hint, which a replay may be using.
func (c *command) clone() *command {
	d := &command{function: c.function, launch: Launch{Request: c.launch.Request}, transfer: c.transfer, kernel: c.kernel, mems: slices.Clone(c.mems)}
	for _, m := range d.mems {
		m.Retain()
	}
	if d.kernel != nil {
		d.kernel.Retain()
	}
	d.captured = slices.Clone(c.captured)
	d.launch.Args, d.transfer.Pattern, d.launch.Repeats, d.cost = d.captured, d.captured, true, c.cost
	return d
}

// Replay implements driver.Replayer.
func (q *Queue) Replay(recording driver.Recording, o driver.Order) (driver.Event, error) {
	r, p, err := current(recording, q)
	if err != nil {
		return nil, err
	}
	var flags sched.Flags
	if p.bounded.Load() {
		flags = sched.Bounded
	}
	c, err := q.begin(driver.COMMAND_COMMAND_BUFFER_KHR, &o, flags, time.Duration(p.cost.Load()))
	if err != nil {
		p.release()
		return nil, err
	}
	if c.recording, c.plan = r, p; c.isImmediate {
		defer p.release()
	}
	return q.commit(c, &o)
}

// stepOverhead is about what a step costs besides its work.
const stepOverhead = 50 * time.Nanosecond

// replay runs the steps of p, unless it is stopped.
func (r *Recording) replay(p *plan, stop *atomic.Bool) error {
	alone := r.running.TryLock()
	if alone {
		defer r.running.Unlock()
	}
	var total time.Duration
	bounded := true
	for i, s := range p.steps {
		if stop != nil && stop.Load() {
			return driver.Cancelled
		}
		var err error
		if s.function == nil {
			err = s.run(r.queue.context)
			total += s.cost + stepOverhead
		} else {
			l := &s.launch
			if !alone {
				l = &Launch{Request: s.launch.Request}
			}
			l.Stop = stop
			l.Cost, l.Bounded = s.function.Estimate(volume(&l.Global))
			err = s.function.Run(l)
			total, bounded = total+l.Cost+stepOverhead, bounded && l.Bounded
		}
		if err != nil {
			return driver.Errorf(driver.CodeOf(err), "recorded command %d: %w", i, err)
		}
	}
	p.cost.Store(int64(total))
	p.bounded.Store(bounded)
	return nil
}
