package array

import (
	"cmp"
	"fmt"
	"io"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// A chain is one run of a plan: commands that each wait for the one before.
// It keeps its first error, and enqueues nothing after that.
type chain struct {
	op    string
	queue *cl.Queue
	steps cl.EventList // receives the events that the caller's view would have
	last  cl.Event
	err   error

	spare           *spare
	line            driver.Object // the queue, if it is in order
	scratch, unused []io.Closer   // the buffers that this run has, and those of the last that it has not needed yet
}

func (p *plan) newChain(op string, q *cl.Queue) *chain {
	c := &chain{op: op, queue: q, spare: &p.spare}
	c.require(q != nil, "the queue is nil")
	return c
}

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

func (c *chain) end() (done cl.Event, err error) {
	if c.err == nil {
		done, c.err = c.queue.After(c.last).Marker()
	}
	if c.err != nil {
		c.last = cl.Event{}
	}
	c.returnScratch(cmp.Or(done, c.last))
	return done, c.err
}
