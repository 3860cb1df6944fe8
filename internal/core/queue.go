package core

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

const queueProperties = driver.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | driver.QUEUE_PROFILING_ENABLE

// Queue implements driver.Queue.
type Queue struct {
	context      *Context
	device       *Device
	deviceIndex  int
	recording    *Recording // that it adds its commands to, instead of running them
	propertyList []uint64
	properties   atomic.Uint64
	changing     sync.Mutex // makes a change of properties one step
	object
	tasks     sched.Queue
	immediate command // the one that runs within its enqueue, between tasks.Enter and Leave
}

// NewQueue implements driver.Context.
func (c *Context) NewQueue(device driver.Device, properties uint64) (driver.Queue, error) {
	return orNil[driver.Queue](c.newQueue(device, properties, nil))
}

// NewQueueWith takes a list of properties, with its terminator.
func (c *Context) NewQueueWith(device driver.Device, list []uint64) (*Queue, error) {
	var properties uint64
	sized := false
	err := parseProperties(list, driver.INVALID_VALUE, func(name, value uint64) bool {
		if name == driver.QUEUE_PROPERTIES {
			properties = value
		}
		sized = sized || name == driver.QUEUE_SIZE
		return name == driver.QUEUE_PROPERTIES || name == driver.QUEUE_SIZE
	})
	const onDevice = driver.QUEUE_ON_DEVICE | driver.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	switch {
	case err != nil:
		return nil, err
	case properties&onDevice == onDevice && properties < driver.QUEUE_ON_DEVICE_DEFAULT<<1:
		return nil, driver.Errorf(driver.INVALID_QUEUE_PROPERTIES, "the device has no on-device queues")
	case sized:
		return nil, driver.Errorf(driver.INVALID_VALUE, "only an on-device queue has a size")
	}
	return c.newQueue(device, properties, slices.Clone(list))
}

func checkQueueProperties(bits uint64) error {
	if bits&^queueProperties != 0 {
		return driver.Errorf(driver.INVALID_VALUE, "%#x is not a property of a host queue", bits&^queueProperties)
	}
	return nil
}

func inOrder(properties uint64) bool {
	return properties&driver.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
}

func (c *Context) newQueue(device driver.Device, properties uint64, list []uint64) (*Queue, error) {
	index, err := c.deviceIndex(device)
	if err = cmp.Or(err, checkQueueProperties(properties)); err != nil {
		return nil, err
	}
	q := &Queue{context: c, device: c.devices[index], deviceIndex: index, propertyList: list}
	q.properties.Store(properties)
	q.tasks.Init(c.platform.pool, inOrder(properties), c.options.ForC)
	q.immediate.isImmediate, q.immediate.mems = true, make([]*Mem, 0, cacheLine/8)
	if err := c.addQueue(q); err != nil {
		return nil, err
	}
	c.Retain()
	return q, nil
}

// Release implements driver.Object. Pending commands carry on.
func (q *Queue) Release() {
	if q.Drop() {
		q.freeHandle()
		q.context.Release()
	}
}

// Context returns the queue's context, without a reference.
func (q *Queue) Context() *Context { return q.context }

// Properties implements driver.Queue.
func (q *Queue) Properties() uint64 { return q.properties.Load() }

// SetProperties implements driver.Queue. It does not wait: later commands follow earlier ones.
func (q *Queue) SetProperties(bits uint64, on bool) (old uint64, err error) {
	if err := checkQueueProperties(bits); err != nil {
		return 0, err
	}
	q.changing.Lock()
	defer q.changing.Unlock()
	old = q.Properties()
	properties := old &^ bits
	if on {
		properties |= bits
	}
	q.tasks.SetInOrder(inOrder(properties))
	q.properties.Store(properties)
	return old, nil
}

// Flush implements driver.Queue. Commands start without it, though short ones not at once.
func (q *Queue) Flush() error {
	q.tasks.Flush()
	return nil
}

// Finish implements driver.Queue.
func (q *Queue) Finish(ctx context.Context) error {
	failure, err := q.tasks.Finish(ctx)
	if failure == nil || failure.Manual && q.context.options.ForC {
		return err
	}
	code := driver.OUT_OF_RESOURCES
	if !q.context.options.ForC {
		code = driver.CodeOf(failure.Err)
	}
	return driver.Errorf(code, "a command failed: %w", failure.Err)
}

// Info answers clGetCommandQueueInfo.
func (q *Queue) Info(param uint32) (any, error) {
	switch param {
	case driver.QUEUE_CONTEXT:
		return handle(q.context.Handle), nil
	case driver.QUEUE_DEVICE:
		return handle(q.device.Handle), nil
	case driver.QUEUE_REFERENCE_COUNT:
		return q.References(), nil
	case driver.QUEUE_PROPERTIES:
		return q.Properties(), nil
	case driver.QUEUE_PROPERTIES_ARRAY:
		return q.propertyList, nil
	case driver.QUEUE_DEVICE_DEFAULT:
		return handle(0), nil
	case driver.QUEUE_SIZE:
		return nil, driver.Errorf(driver.INVALID_COMMAND_QUEUE, "only an on-device queue has a size")
	}
	return unknownQuery("a queue", param)
}
