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
	counted
	recorder queue

	mu        sync.Mutex
	plan      *plan
	finalized bool
}

// A plan does not change once it is finalized.
type plan struct {
	counted
	steps []*step
}

type step struct {
	counted
	command
	held []driver.Object
}

func (s *step) Release() {
	if s.drop() {
		releaseAll(s.held)
	}
}

func (p *plan) Release() {
	if p.drop() {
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
	if r.drop() {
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

// sendPlan sends each step after the one before, and puts the last in flight as e. The caller holds q.mu.
func (q *queue) sendPlan(c *command, e *event) (err error) {
	var before uintptr
	defer func() {
		if before != 0 {
			q.context.do(clReleaseEvent, before)
		}
		if err != nil { // e will not be there to keep the slices
			q.context.do(clFinish, q.lane)
		}
	}()
	for i, s := range c.plan.steps {
		if s.kind == driver.COMMAND_MARKER || s.kind == driver.COMMAND_BARRIER {
			continue
		}
		if s.host != nil {
			e.extra().pinner.Pin(s.host)
		}
		q.issuing = s.command
		q.issuing.properties = c.properties
		// Only the first step needs an event in order, to time the replay from.
		var result uintptr
		if c.properties&outOfOrder != 0 || e.timed && before == 0 {
			result = address(&q.result)
		}
		if err := q.send(result); err != nil {
			return fmt.Errorf("recorded command %d: %w", i, err)
		}
		q.waits = q.waits[:0]
		if result != 0 {
			if before != 0 {
				q.context.do(clReleaseEvent, before)
			} else if e.timed {
				q.context.do(clRetainEvent, q.result)
				e.extra().first = q.result
			}
			before, q.waits = q.result, append(q.waits, q.result)
		}
	}
	q.issuing = command{kind: driver.COMMAND_MARKER, properties: c.properties}
	return q.send(address(&q.result))
}
