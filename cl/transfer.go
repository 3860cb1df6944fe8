package cl

import (
	"context"
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Download waits for the buffer's contents, and returns them in a new slice.
// Ending ctx ends only the wait.
func (b *Buffer[T]) Download(ctx context.Context, q *Queue) ([]T, error) {
	data := make([]T, b.base().length)
	done, err := b.Read(q.withEvents(), data)
	return awaited(ctx, data, done, err)
}

func (q *Queue) withEvents() *Queue {
	if q == nil {
		return nil
	}
	view := *q
	view.noEvents = false
	return &view
}

// awaited returns data once the command that fills it has completed.
func awaited[T any](ctx context.Context, data []T, done Event, err error) ([]T, error) {
	if err == nil {
		err = done.Wait(ctx)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

// Read enqueues a copy of the first len(dst) elements into dst. The command
// keeps dst alive; leave it alone until the command has ended.
func (b *Buffer[T]) Read(q *Queue, dst []T) (Event, error) { return b.ReadAt(q, dst, 0) }

// ReadAt is Read from an offset.
func (b *Buffer[T]) ReadAt(q *Queue, dst []T, offset int) (Event, error) {
	return q.begin("Buffer.Read").transfer(driver.Queue.ReadBuffer, b.base(), offset, len(dst), driver.HostOf(dst))
}

// Write enqueues a copy of src to the start of the buffer. The command keeps
// src alive; do not change it until the command has ended.
func (b *Buffer[T]) Write(q *Queue, src []T) (Event, error) { return b.WriteAt(q, src, 0) }

// WriteAt is Write to an offset.
func (b *Buffer[T]) WriteAt(q *Queue, src []T, offset int) (Event, error) {
	return q.begin("Buffer.Write").transfer(driver.Queue.WriteBuffer, b.base(), offset, len(src), driver.HostOf(src))
}

// A transferCommand is a driver's ReadBuffer or WriteBuffer.
type transferCommand func(driver.Queue, driver.Mem, uint64, uint64, driver.Host, driver.Order) (driver.Event, error)

func (c *call) transfer(command transferCommand, m *memory, offset, n int, host driver.Host) (Event, error) {
	mem := c.use(m)
	origin, size := c.span(m, offset, n)
	switch {
	case c.err != nil:
		return c.refuse()
	case n == 0:
		return c.nothing(mem)
	}
	return c.end(command(c.queue, mem, origin, size, host, c.order))
}

// Copy enqueues a copy of all of src to the start of b.
func (b *Buffer[T]) Copy(q *Queue, src *Buffer[T]) (Event, error) {
	return b.CopyAt(q, 0, src, 0, src.base().length)
}

// CopyAt enqueues a copy of n elements of src, from srcOffset on, to offset in b.
// The two ranges must not share memory.
func (b *Buffer[T]) CopyAt(q *Queue, offset int, src *Buffer[T], srcOffset, n int) (Event, error) {
	c := q.begin("Buffer.Copy")
	to, from := c.use(b.base()), c.use(src.base())
	origin, size := c.span(b.base(), offset, n)
	srcOrigin, _ := c.span(src.base(), srcOffset, n)
	switch {
	case c.err != nil:
		return c.refuse()
	case n == 0:
		return c.nothing(to)
	}
	return c.end(c.queue.CopyBuffer(from, to, srcOrigin, origin, size, c.order))
}

// Fill enqueues setting every element to value.
func (b *Buffer[T]) Fill(q *Queue, value T) (Event, error) {
	return b.FillAt(q, value, 0, b.base().length)
}

// FillAt enqueues setting n elements, from offset on, to value.
func (b *Buffer[T]) FillAt(q *Queue, value T, offset, n int) (Event, error) {
	c := q.begin("Buffer.Fill")
	mem := c.use(b.base())
	origin, size := c.span(b.base(), offset, n)
	switch {
	case c.err != nil:
		return c.refuse()
	case n == 0:
		return c.nothing(mem)
	}
	element := c.copyOf(unsafe.Pointer(&value), b.unit)
	if pattern := fillPattern(element); pattern != nil {
		return c.end(c.queue.FillBuffer(mem, pattern, origin, size, c.order))
	}
	return c.end(c.queue.WriteBuffer(mem, origin, size, driver.HostOf(slices.Repeat(element, n)), c.order))
}

// fillPattern returns a pattern that repeats to make element, and that OpenCL
// can fill with: a power of two bytes, up to 128. It returns nil if there is none.
func fillPattern(element []byte) []byte {
	size := min(len(element)&-len(element), 128)
	if !slices.Equal(element[size:], element[:len(element)-size]) {
		return nil
	}
	return element[:size]
}
