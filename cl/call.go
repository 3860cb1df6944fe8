package cl

import (
	"context"
	"math"
	"strings"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/attach"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// A call is one enqueue in progress. It gathers the driver's arguments, keeping
// the first error, and holds the objects it uses open until it ends. Whatever is
// passed to a driver escapes to the heap, so calls are pooled.
type call struct {
	op, subject string
	err         error
	queue       driver.Queue
	order       driver.Order
	into        *listState
	held        []*handle
	mems        []driver.Mem
	bytes       []byte
}

var calls = sync.Pool{New: func() any { return new(call) }}

// newCall returns a call that belongs to no queue.
func newCall(op string) *call {
	c := calls.Get().(*call)
	c.op = op
	return c
}

func (q *Queue) begin(op string) *call {
	c := newCall(op)
	if c.err = q.acquire(); c.err != nil {
		return c
	}
	c.held = append(c.held, q.queue)
	c.queue = q.queue.object.(driver.Queue)
	if c.order.Event = !q.noEvents; q.records || q.inFirst > 0 || q.into != nil || q.cancel != nil {
		c.applyView(q)
	}
	return c
}

// applyView is apart to keep the usual path short: between calls to a GPU's driver, code runs at half its usual speed.
func (c *call) applyView(q *Queue) {
	if q.records {
		c.order.Event, c.err = false, q.checkRecordable()
		return
	}
	c.into, c.order.Event = q.into, c.order.Event || q.into != nil
	if q.cancel != nil && q.cancel.Done() != nil {
		c.order.Cancel = q.cancel
	}
	for _, d := range q.first[:q.inFirst] {
		c.depend(d)
	}
	for _, d := range q.others {
		c.depend(d)
	}
	if attach.Platforms != nil {
		c.bridge(q.device)
	}
	if q.into != nil && q.into.closed.Load() {
		c.fail(listClass.closed())
	}
}

func (c *call) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// depend adds to the wait list.
func (c *call) depend(d dependency) {
	switch {
	case d.event != nil:
		c.order.Wait = append(c.order.Wait, d.event)
	case d.list != nil:
		var err error
		c.order.Wait, err = d.list.appendTo(c.order.Wait)
		c.fail(err)
	default:
		c.fail(driver.Errorf(driver.INVALID_EVENT_WAIT_LIST, "dependency %d is nil, or the zero Event", len(c.order.Wait)))
	}
}

// hold returns a handle's object, which stays valid until the call ends, or nil.
func (c *call) hold(h *handle) driver.Object {
	if err := h.acquire(); err != nil {
		c.fail(err)
		return nil
	}
	c.held = append(c.held, h)
	return h.object
}

func (c *call) use(m *memory) driver.Mem {
	if c.hold(m.handle) == nil {
		return nil
	}
	return m.mem
}

func (c *call) useAll(memories []Memory) {
	for _, m := range memories {
		if m == nil {
			c.fail(bufferClass.isNil())
			return
		}
		c.mems = append(c.mems, c.use(m.base()))
	}
}

// scale converts a count to bytes. One too large for that is too large for the driver.
func (c *call) scale(what string, n, unit int) uint64 {
	if n < 0 {
		c.fail(invalid("%s %d is negative", what, n))
	}
	if unit > 1 && n > math.MaxInt/unit {
		return math.MaxInt
	}
	return uint64(n * unit)
}

func (c *call) triple(what string, v [3]int, unitX int) [3]uint64 {
	return [3]uint64{c.scale(what, v[0], unitX), c.scale(what, v[1], 1), c.scale(what, v[2], 1)}
}

// nothing ends a call with a command that keeps its place in the graph and has no effect.
// A marker would not do: without dependencies, it waits for the whole queue.
func (c *call) nothing(mem driver.Mem) (Event, error) {
	c.mems = append(c.mems, mem)
	return c.end(c.queue.Migrate(c.mems, 0, c.order))
}

func (c *call) refuse() (Event, error) { return c.end(nil, c.err) }

// end turns the driver's results into the caller's, and recycles the call.
func (c *call) end(event driver.Event, err error) (Event, error) {
	if event != nil && c.into != nil {
		c.into.collect(event)
	}
	if err != nil {
		err = failure(strings.TrimSpace(c.op+" "+c.subject), err)
	}
	c.recycle()
	return Event{event}, err
}

func (c *call) recycle() {
	for i, h := range c.held {
		h.release()
		c.held[i] = nil
	}
	if c.held = c.held[:0]; len(c.order.Wait)+len(c.mems) > 0 {
		c.order.Wait, c.mems = emptied(c.order.Wait), emptied(c.mems)
	}
	c.subject, c.err, c.queue, c.into, c.order.Cancel, c.order.Awaited = "", nil, nil, nil, nil, false
	calls.Put(c)
}

// emptied keeps a slice's room, but nothing that it pointed to.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// waitFailure passes a context's own error through, as Go's other waits do.
func waitFailure(ctx context.Context, op string, err error) error {
	if err == nil || err == ctx.Err() { //nolint:errorlint // A cancelled command wraps the same error.
		return err
	}
	return failure(op, err)
}
