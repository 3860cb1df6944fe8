package cl

import (
	"context"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// QueueFlags change how a queue runs commands.
type QueueFlags uint64

const (
	// OutOfOrder lets a command run as soon as its dependencies have completed.
	// Without it, each command also waits for the one before.
	OutOfOrder QueueFlags = driver.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	// Profiling records the times that Event.Profile returns.
	Profiling QueueFlags = driver.QUEUE_PROFILING_ENABLE
)

func union[F ~uint64](flags []F) (bits uint64) {
	for _, f := range flags {
		bits |= uint64(f)
	}
	return bits
}

// Queue takes commands for a device.
//
// After, Into, WithContext and WithoutEvents return a view of the same queue
// that applies one more setting to every command enqueued through it. A view
// used at once, as in q.After(e).Launch(...), is not allocated.
type Queue struct {
	queue  *handle
	device *Device

	// The first few dependencies are held in place, to keep a view on the stack.
	first    [4]dependency
	inFirst  int
	others   []dependency
	into     *listState
	cancel   context.Context
	noEvents bool
	records  bool // it is the queue of Queue.Record that takes the commands
}

// NewQueue makes another queue. Queues run independently, but for the events that join them.
func (d *Device) NewQueue(flags ...QueueFlags) (*Queue, error) {
	return with(d.context, "NewQueue", func(c driver.Context) (*Queue, error) {
		queue, err := c.NewQueue(d.device, union(flags))
		if err != nil {
			return nil, err
		}
		return &Queue{queue: newHandle(queue, queueClass), device: d}, nil
	})
}

// After returns a view whose commands also wait for the dependencies, and fail
// if one of them does. A list stands for the events it holds at each enqueue.
func (q *Queue) After(dependencies ...Dependency) *Queue {
	view := *q
	view.add(dependencies)
	return &view
}

func (q *Queue) add(dependencies []Dependency) {
	q.others = slices.Clip(q.others) // other views share it
	for _, d := range dependencies {
		if q.inFirst < len(q.first) {
			q.first[q.inFirst] = resolve(d)
			q.inFirst++
		} else {
			q.others = append(q.others, resolve(d))
		}
	}
}

// Into returns a view that appends the event of each command to list, or to none if that is nil.
func (q *Queue) Into(list *EventList) *Queue {
	view := *q
	view.into = list.state()
	return &view
}

// WithContext returns a view whose commands are cancelled when ctx ends, even
// while they run, unless an installed driver already has them. They fail with ErrCancelled and the context's cause.
func (q *Queue) WithContext(ctx context.Context) *Queue {
	view := *q
	view.cancel = ctx
	return &view
}

// WithoutEvents returns a view whose commands return the zero Event, which
// saves their one allocation. Finish reports their failures.
func (q *Queue) WithoutEvents() *Queue {
	view := *q
	view.noEvents = true
	return &view
}

// Device returns the queue's device.
func (q *Queue) Device() *Device { return q.device }

// Flags returns the flags in force.
func (q *Queue) Flags() (QueueFlags, error) {
	return with(q.queue, "Flags", func(queue driver.Queue) (QueueFlags, error) { return QueueFlags(queue.Properties()), nil })
}

// SetFlags turns flags on or off for later commands.
func (q *Queue) SetFlags(flags QueueFlags, on bool) error {
	if q.records {
		return failure("SetFlags", errRecording)
	}
	_, err := with(q.queue, "SetFlags", func(queue driver.Queue) (uint64, error) { return queue.SetProperties(uint64(flags), on) })
	return err
}

// Marker enqueues a command that does nothing but wait: for the view's
// dependencies or, if it has none, for every earlier command of the queue.
func (q *Queue) Marker() (Event, error) {
	c := q.begin("Marker")
	if c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.Marker(c.order))
}

// Barrier enqueues a marker that also holds back every later command of the queue.
func (q *Queue) Barrier() (Event, error) {
	c := q.begin("Barrier")
	if c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.Barrier(c.order))
}

// Flush asks for the commands so far to start soon. The built-in device needs no asking.
func (q *Queue) Flush() error {
	_, err := with(q.queue, "Flush", func(queue driver.Queue) (struct{}, error) { return struct{}{}, queue.Flush() })
	return err
}

// Finish waits for the queue's commands so far, and their callbacks. It
// reports, once, a failure that no wait has. Ending ctx ends only the wait.
func (q *Queue) Finish(ctx context.Context) error {
	if err := q.acquire(); err != nil {
		return failure("Finish", err)
	}
	defer q.queue.release()
	if q.records {
		return failure("Finish", errRecording)
	}
	return waitFailure(ctx, "Finish", q.queue.object.(driver.Queue).Finish(ctx))
}

// Close closes the queue and all its views. Its pending commands still run.
func (q *Queue) Close() error { return q.queue.close() }

func (q *Queue) acquire() error {
	switch {
	case q == nil || q.device == nil:
		return queueClass.isNil()
	case q.device.context.isClosed():
		return deviceClass.closed()
	}
	return q.queue.acquire()
}
