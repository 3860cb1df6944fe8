package cl

import (
	"runtime"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// A handle owns one reference to a driver's object. It gives that up once it
// has been closed and no call is using it, or when it becomes unreachable.
type handle struct {
	object  driver.Object
	class   *class
	state   atomic.Int64 // twice the calls in progress, plus one until Close
	cleanup runtime.Cleanup
	_       [16]byte // to fill a cache line, which every call writes
}

// A class is what messages and codes say about a kind of object.
type class struct {
	noun string
	code driver.Code
}

var (
	deviceClass    = &class{"device", driver.INVALID_CONTEXT}
	queueClass     = &class{"queue", driver.INVALID_COMMAND_QUEUE}
	bufferClass    = &class{"buffer", driver.INVALID_MEM_OBJECT}
	imageClass     = &class{"image", driver.INVALID_MEM_OBJECT}
	samplerClass   = &class{"sampler", driver.INVALID_SAMPLER}
	programClass   = &class{"program", driver.INVALID_PROGRAM}
	kernelClass    = &class{"kernel", driver.INVALID_KERNEL}
	recordingClass = &class{"recording", driver.INVALID_OPERATION}
	listClass      = &class{"event list", driver.INVALID_EVENT_WAIT_LIST}
)

func (c *class) closed() error { return driver.Errorf(c.code, "the %s is %w", c.noun, ErrClosed) }
func (c *class) isNil() error  { return driver.Errorf(c.code, "the %s is nil", c.noun) }

func newHandle(object driver.Object, c *class) *handle {
	h := &handle{object: object, class: c}
	h.state.Store(1)
	nurse(h)
	return h
}

// acquire keeps the object valid until release.
func (h *handle) acquire() error {
	switch {
	case h == nil:
		return invalid("an object is nil, or was not made by a device")
	case !h.tryAcquire():
		return h.class.closed()
	}
	return nil
}

func (h *handle) tryAcquire() bool {
	for {
		state := h.state.Load()
		if state&1 == 0 {
			return false
		}
		if h.state.CompareAndSwap(state, state+2) {
			return true
		}
	}
}

func (h *handle) release() {
	if h.state.Add(-2) == 0 {
		h.free()
	}
}

func (h *handle) isClosed() bool { return h.state.Load()&1 == 0 }

func (h *handle) close() error {
	if h != nil && h.state.And(^1) == 1 {
		h.free()
	}
	return nil
}

func (h *handle) free() {
	h.cleanup.Stop()
	h.object.Release()
	h.object = nil // which the nursery must not keep
}

// with calls f on the handle's object, and names the call in any error.
func with[O driver.Object, R any](h *handle, op string, f func(O) (R, error)) (result R, err error) {
	if err = h.acquire(); err == nil {
		defer h.release()
		result, err = f(h.object.(O))
	}
	return result, failure(op, err)
}
