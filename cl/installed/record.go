package installed

import (
	"fmt"
	"slices"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// recording implements driver.Recording on any driver. Its commands are judged
// once, and a replay is admitted as one, but the driver still takes them one by one.
type recording struct {
	driver.Count
	recorder queue

	mu        sync.Mutex
	plan      *plan
	finalized bool
}

// A plan does not change once it is finalized.
type plan struct {
	driver.Count
	steps []*step
}

type step struct {
	driver.Count
	command
	held []driver.Object
}

func (s *step) Release() {
	if s.Drop() {
		releaseAll(s.held)
	}
}

func (p *plan) Release() {
	if p.Drop() {
		releaseAll(p.steps)
	}
}

func releaseAll[O driver.Object](objects []O) {
	for _, object := range objects {
		object.Release()
	}
}

var errNotRecordable = driver.Errorf(driver.INVALID_OPERATION, "this command cannot be recorded, nor can any with an event, wait list or context")

func (q *queue) Record() (driver.Recording, error) {
	r := &recording{plan: new(plan)}
	r.recorder.context, r.recorder.rules, r.recorder.recording = q.context, q.rules, r
	return r, nil
}

func (r *recording) add(c *command, o *driver.Order) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finalized || c.plan != nil || len(o.Wait) > 0 || o.Cancel != nil || o.Event || o.Block {
		return errNotRecordable
	}
	s := &step{command: *c}
	s.held = s.capture()
	r.plan.steps = append(r.plan.steps, s)
	return nil
}

func (r *recording) Recorder() driver.Queue { return &r.recorder }

func (r *recording) Finalize() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finalized = true
	return nil
}

func (r *recording) Len() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.plan.steps)
}

func (r *recording) Release() {
	if r.Drop() {
		r.plan.Release()
	}
}

// planOf returns the plan of a finalized recording of this context, with a reference.
func (c *clContext) planOf(object driver.Recording) (*plan, error) {
	r, _ := object.(*recording)
	if r == nil || r.recorder.context != c {
		return nil, driver.Errorf(driver.INVALID_CONTEXT, "the recording belongs to another context")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.finalized {
		return nil, driver.Errorf(driver.INVALID_OPERATION, "the recording has not been finalized")
	}
	r.plan.Retain()
	return r.plan, nil
}

func (r *recording) Replace(first int, with driver.Recording) error {
	from, err := r.recorder.context.planOf(with)
	if err != nil {
		return err
	}
	defer from.Release()
	r.mu.Lock()
	defer r.mu.Unlock()
	old := r.plan
	if first < 0 || first > len(old.steps)-len(from.steps) {
		return driver.Errorf(driver.INVALID_VALUE, "%d commands from number %d run past the recording's %d", len(from.steps), first, len(old.steps))
	}
	r.plan = &plan{steps: slices.Clone(old.steps)}
	copy(r.plan.steps[first:], from.steps)
	for _, s := range r.plan.steps {
		s.Retain()
	}
	old.Release()
	return nil
}

func (q *queue) Replay(object driver.Recording, o driver.Order) (driver.Event, error) {
	p, err := q.context.planOf(object)
	if err != nil {
		return nil, err
	}
	defer p.Release()
	return q.enqueue(&command{kind: driver.COMMAND_COMMAND_BUFFER_KHR, plan: p}, &o)
}

// sendPlan sends each step after the one before. The caller holds q.mu.
func (q *queue) sendPlan(replay *command, e *event, result uintptr) error {
	c := chain{queue: q, properties: replay.properties}
	for i, s := range replay.plan.steps {
		if s.kind == driver.COMMAND_MARKER || s.kind == driver.COMMAND_BARRIER {
			continue
		}
		if s.borrows() {
			e.lend(&s.command)
		}
		startsClock := e.timed && e.extra().first == 0
		if err := c.send(&s.command, startsClock, q.sendWhole); err != nil {
			return c.end(result, fmt.Errorf("recorded command %d: %w", i, err))
		}
		if startsClock {
			q.context.do(clRetainEvent, c.last)
			e.extras.first = c.last
		}
	}
	return c.end(result, nil)
}
