package array

import (
	"fmt"
	"io"

	"github.com/trefoil-cl/trefoil/cl"
)

// A chain is one run of a plan: commands that each wait for the one before.
// It keeps its first error, and enqueues nothing after that.
type chain struct {
	op      string
	queue   *cl.Queue
	steps   cl.EventList // receives the events that the caller's view would have
	last    cl.Event
	scratch []io.Closer
	err     error
}

func newChain(op string, q *cl.Queue) *chain { return &chain{op: op, queue: q} }

func (c *chain) require(ok bool, format string, args ...any) {
	if !ok && c.err == nil {
		c.err = fmt.Errorf("array: %s: %w: %s", c.op, cl.ErrInvalid, fmt.Sprintf(format, args...))
	}
}

func (c *chain) requireLen(name string, b interface{ Len() int }, n int) {
	c.require(b.Len() == n, "%s has %d elements, not %d", name, b.Len(), n)
}

func (c *chain) then(enqueue func(*cl.Queue) (cl.Event, error)) {
	if c.err != nil {
		return
	}
	q := c.queue.Into(&c.steps)
	if c.last != (cl.Event{}) {
		q = q.After(c.last)
	}
	c.last, c.err = enqueue(q)
}

func (c *chain) launch(k *cl.Kernel, r cl.Range, args ...any) {
	c.then(func(q *cl.Queue) (cl.Event, error) { return q.Launch(k, r, args...) })
}

// scratch returns a buffer that is freed when the chain's commands have ended.
func scratch[T any](c *chain, n int) (b *cl.Buffer[T]) {
	if c.err == nil {
		if b, c.err = cl.NewBuffer[T](c.queue.Device(), n); c.err == nil {
			c.scratch = append(c.scratch, b)
		}
	}
	return b
}

func (c *chain) end() (cl.Event, error) {
	for _, b := range c.scratch {
		b.Close()
	}
	if c.err != nil {
		return cl.Event{}, c.err
	}
	return c.queue.After(c.last).Marker()
}

// A split cuts n elements into contiguous pieces: a few for each core of a
// CPU, and enough to fill a GPU. There is always at least one.
type split struct {
	pieces, length int
	cpu            bool
}

func splitFor(dev *cl.Device, n, shortest int) split {
	info := dev.Info()
	s, most := split{cpu: info.Type == cl.CPU}, 256*info.ComputeUnits
	if s.cpu {
		most = 4 * info.ComputeUnits
	}
	s.length = shortest * max(divideUp(n, most*shortest), 1)
	s.pieces = max(divideUp(n, s.length), 1)
	return s
}

// items gives each piece a work-item. On a CPU each has a group to itself, and so may have a core.
func (s split) items() cl.Range {
	if s.cpu {
		return cl.Global(s.pieces).Local(1)
	}
	return cl.Global(s.pieces)
}

// groups gives each piece a work-group.
func (s split) groups() cl.Range { return cl.Global(s.pieces * groupSize).Local(groupSize) }

const groupSize = 64

func divideUp(n, d int) int { return (n + d - 1) / d }
