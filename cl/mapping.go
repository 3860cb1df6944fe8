package cl

import (
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace/gotrace"
)

// MapMode says what the host will do with a mapping.
type MapMode uint64

// The modes. MapRead and MapWrite may be combined.
const (
	MapRead  MapMode = driver.MAP_READ
	MapWrite MapMode = driver.MAP_WRITE
	// MapOverwrite promises to write every element, so the old contents need not be fetched.
	MapOverwrite MapMode = driver.MAP_WRITE_INVALIDATE_REGION
)

// Mapping is part of a buffer or an image, as a slice.
//
// Data is always Go memory, so it cannot dangle whatever is closed or unmapped.
// For a buffer made by Wrap it is part of the wrapped slice. Otherwise it is a
// copy, which Unmap writes back unless the mode was only MapRead, and which a later mapping may reuse.
type Mapping[T any] struct {
	// Data may be used from when Ready completes until Unmap is called.
	Data  []T
	Ready Event

	mu    sync.Mutex
	unmap func(*call) (Event, error) // nil once unmapped
	ended func()                     // or nil
}

// Unmap enqueues the end of the mapping, after Ready. Later commands see what was written.
func (m *Mapping[T]) Unmap(q *Queue) (Event, error) {
	c := q.begin("Unmap")
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unmap == nil {
		c.fail(invalid("the memory is not mapped"))
	}
	if c.err != nil {
		return c.refuse()
	}
	done, err := m.unmap(c)
	if err == nil {
		if m.unmap = nil; m.ended != nil {
			m.ended()
		}
	}
	return done, err
}

// beginMap starts a call that has an event whatever the view says, since a mapping needs one.
func (q *Queue) beginMap(op string, mode MapMode) *call {
	c := q.begin(op)
	c.order.Event = true
	if mode != MapOverwrite && (mode == 0 || mode&^(MapRead|MapWrite) != 0) {
		c.fail(invalid("the mode is %d, not MapRead, MapWrite, both, or MapOverwrite", mode))
	}
	return c
}

// mapCopy maps by way of n elements, which read fills and write stores. They are new if data is nil. It ends the call.
func mapCopy[T any](c *call, m *memory, mode MapMode, data []T, n int, read, write func(*call, driver.Host) (Event, error)) (*Mapping[T], error) {
	if c.err != nil {
		_, err := c.refuse()
		return nil, err
	}
	skip := func(c *call, _ driver.Host) (Event, error) {
		mem := c.use(m)
		if c.err != nil {
			return c.refuse()
		}
		return c.nothing(mem)
	}
	switch mode {
	case MapRead:
		write = skip
	case MapOverwrite:
		read = skip
	}
	reuses := data == nil && m.staging != nil && n > 0
	if data == nil {
		data = staged[T](m.staging, n)
	}
	ready, err := read(c, driver.HostOf(data))
	if err != nil {
		return nil, err
	}
	return &Mapping[T]{Data: data, Ready: ready, unmap: func(c *call) (Event, error) {
		c.depend(resolve(ready)) // so that a copy that was never filled is never stored
		wanted := c.order.Event
		c.order.Event = wanted || reuses
		stored, err := write(c, driver.HostOf(data))
		if err == nil && reuses {
			m.staging.keep(driver.HostOf(data), gotrace.Unwrap(stored.event))
		}
		if !wanted {
			stored = Event{}
		}
		return stored, err
	}}, nil
}

// Map enqueues making all of b available to the host.
func (b *Buffer[T]) Map(q *Queue, mode MapMode) (*Mapping[T], error) {
	return b.MapAt(q, mode, 0, b.base().length)
}

// MapAt is Map for n elements, from offset on.
func (b *Buffer[T]) MapAt(q *Queue, mode MapMode, offset, n int) (*Mapping[T], error) {
	c, m := q.beginMap("Buffer.Map", mode), b.base()
	mem := c.use(m)
	origin, size := c.span(m, offset, n)
	var data []T
	if c.err == nil && m.host != nil && n > 0 {
		data = unsafe.Slice((*T)(unsafe.Add(m.host, origin)), n)
	}
	if data == nil || q.device.origin != nil {
		move := func(command transferCommand) func(*call, driver.Host) (Event, error) {
			return func(c *call, host driver.Host) (Event, error) { return c.transfer(command, m, offset, n, host) }
		}
		mapping, err := mapCopy(c, m, mode, data, n, move(driver.Queue.ReadBuffer), move(driver.Queue.WriteBuffer))
		if noter, ok := gotrace.Unwrap(mem).(driver.MappingNoter); ok && err == nil && n > 0 {
			mapping.ended = noter.NoteMapping(uint64(mode), origin, size)
		}
		return mapping, err
	}
	mapped, event, err := c.queue.MapBuffer(mem, uint64(mode), origin, size, c.order)
	ready, err := c.end(event, err)
	if err != nil {
		return nil, err
	}
	return &Mapping[T]{Data: data, Ready: ready, unmap: func(c *call) (Event, error) {
		mem := c.use(m)
		if c.err != nil {
			return c.refuse()
		}
		c.depend(resolve(ready))
		return c.end(c.queue.Unmap(mem, mapped.Pointer, c.order))
	}}, nil
}
