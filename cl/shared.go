package cl

import "github.com/trefoil-cl/trefoil/internal/driver"

// Shared puts a new buffer in shared virtual memory, so that data may hold pointers
// into it: see Buffer.Pointer and Reach. Its sub-buffers and views are shared too.
const Shared Access = 1 << 62

// Pointer is the address of an element of a Shared buffer, which kernels see as a
// "global T*" in a struct or a buffer. Zero is null. It does not keep the buffer open.
type Pointer[T any] uint64

var errNotShared = invalid("the buffer was not made with cl.Shared")

// makeBuffer returns the buffer's address too if the flags include Shared.
func makeBuffer(context driver.Context, flags, size uint64, host driver.Host) (mem driver.Mem, address uint64, err error) {
	if flags&uint64(Shared) == 0 {
		mem, err = context.NewBuffer(flags, size, host)
		return mem, 0, err
	}
	if sharer, ok := context.(driver.Sharer); ok {
		return sharer.NewSharedBuffer(flags&^uint64(Shared), size, host)
	}
	return nil, 0, driver.ErrCannotShare
}

// Pointer returns the address of element i of a Shared buffer. If i is Len, that is the buffer's end.
func (b *Buffer[T]) Pointer(i int) (Pointer[T], error) {
	var c call
	m := b.base()
	if m.address == 0 {
		c.fail(errNotShared)
	}
	if origin, _ := c.span(m, i, 0); c.err == nil {
		return Pointer[T](m.address + origin), nil
	}
	return 0, failure("Buffer.Pointer", c.err)
}

// Index returns the element of b that p points to, if there is one.
func (b *Buffer[T]) Index(p Pointer[T]) (i int, ok bool) {
	m := b.base()
	offset := uint64(p) - m.address
	if m.address == 0 || offset >= uint64(m.length*m.unit) || offset%uint64(m.unit) != 0 {
		return 0, false
	}
	return int(offset) / m.unit, true
}

// Reachable is what Reach returns.
type Reachable struct{ buffers []*memory }

// Reach names the Shared buffers, other than its arguments, that a kernel may follow pointers into.
// Give the result to a launch after its arguments. Bounds checks stop a kernel that goes anywhere else.
func Reach(buffers ...Memory) Reachable {
	r := Reachable{make([]*memory, len(buffers))}
	for i, b := range buffers {
		if r.buffers[i] = &noMemory; b != nil {
			r.buffers[i] = b.base()
		}
	}
	return r
}

// setReachable gives the driver any Reachable that ends args, and returns the rest. The caller holds k.mu.
func (k *Kernel) setReachable(c *call, kernel driver.Kernel, args []any) ([]any, error) {
	var r Reachable
	if last := len(args) - 1; last >= 0 {
		var given bool
		if r, given = args[last].(Reachable); given {
			args = args[:last]
		}
	}
	if len(r.buffers) == 0 && !k.reaches {
		return args, nil
	}
	for _, m := range r.buffers {
		if c.mems = append(c.mems, c.use(m)); m.address == 0 {
			c.fail(errNotShared)
		}
	}
	reacher, ok := kernel.(driver.Reacher)
	if !ok {
		c.fail(driver.ErrCannotShare)
	}
	if c.err == nil {
		c.err = reacher.SetReachable(c.mems)
	}
	if c.err != nil {
		return nil, driver.Errorf(driver.INVALID_ARG_VALUE, "the buffers to reach: %w", c.err)
	}
	k.reaches = len(r.buffers) > 0
	return args, nil
}
