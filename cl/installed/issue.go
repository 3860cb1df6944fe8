package installed

import (
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// A command is the arguments of any enqueue. A transfer's host memory takes the place of a nil src or dst.
type command struct {
	kind       uint32
	flags      sched.Flags
	properties uint64 // the queue's, at the enqueue

	src, dst *mem
	host     unsafe.Pointer
	// A launch keeps its offset in from, its local size in to, and its global size in region.
	from, to driver.Rect
	region   [3]uint64
	pattern  []byte

	kernel *kernel // nil for a launch of nothing
	dims   int
	args   []argument

	mems      []*mem // for a launch, those that it reaches
	migration uint64
	plan      *plan
	foreign   func(lane uintptr) error
}

// capture copies what the caller may change once the enqueue returns, and retains the objects that the command uses.
func (c *command) capture() (used []driver.Object) {
	c.pattern, c.args = slices.Clone(c.pattern), slices.Clone(c.args)
	for _, m := range append([]*mem{c.src, c.dst}, c.mems...) {
		if m != nil {
			used = append(used, m)
		}
	}
	for i := range c.args {
		a := &c.args[i]
		if a.value = slices.Clone(a.value); a.object != nil {
			used = append(used, a.object)
		}
	}
	if c.kernel != nil {
		used = append(used, c.kernel)
	}
	if c.plan != nil {
		used = append(used, c.plan)
	}
	for _, object := range used {
		object.Retain()
	}
	return used
}

// borrows reports whether the command uses memory that the driver will not keep alive: a slice, or buffers that a kernel reaches.
func (c *command) borrows() bool { return c.host != nil || c.kernel != nil && len(c.mems) > 0 }

// issue gives the driver a command whose dependencies it has, and puts e in flight unless that is nil.
// It reports whether it is time to reap.
func (q *queue) issue(c *command, wait []driver.Event, e *event) (crowded bool, err error) {
	var few [8]*event
	flying := few[:0]
	defer func() {
		for _, d := range flying {
			d.unuse()
		}
	}()
	for _, dependency := range wait {
		switch d := dependency.(*event); {
		case d.hosted():
		case d.use():
			if flying = append(flying, d); d.queue != q {
				_ = d.queue.flush() // d fails if this does
			}
		case d.driversFailure() != nil:
			return false, driver.Inherited(d.driversFailure())
		}
	}
	return q.issueAfter(flying, c, e)
}

// issueAfter takes the dependencies that are in flight, and in use.
func (q *queue) issueAfter(flying []*event, c *command, e *event) (crowded bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waits = q.waits[:0]
	for _, d := range flying {
		if d.queue != q || c.properties&outOfOrder != 0 {
			q.waits = append(q.waits, d.id)
		}
	}
	var result uintptr
	if e != nil {
		result = address(&q.result)
	}
	if c.kernel != nil && len(c.mems) == 0 && q.lanes[c.properties] == q.lane { // the usual case, in short
		err = q.sendLaunch(c, result)
	} else {
		err = q.sendAny(c, e, result)
	}
	if err == nil && e != nil {
		e.id, q.flying = q.result, append(q.flying, e)
		crowded = len(q.flying)%reapEvery == 0
	}
	q.unflushed = true
	q.recent++
	q.tendSoon()
	return crowded, err
}

func (q *queue) sendAny(c *command, e *event, result uintptr) (err error) {
	if lane := q.lanes[c.properties]; lane != q.lane {
		if err := q.changeLane(lane); err != nil {
			return err
		}
	}
	if c.borrows() {
		e.lend(c)
	}
	if c.plan != nil {
		err = q.sendPlan(c, e, result)
	} else {
		q.issuing = *c
		err = q.sendWhole(result)
	}
	if q.issuing = (command{}); err != nil && e != nil {
		e.letGo()
	}
	return err
}

// address is only for what is on the heap, which does not move.
func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// send makes the driver's call for q.issuing, which stores an event at result unless that is 0.
func (q *queue) send(result uintptr) error {
	if q.issuing.kernel != nil {
		return q.sendLaunch(&q.issuing, result)
	}
	c, a, lane := &q.issuing, q.context.api, q.lane
	n, waits := q.waitList()
	host, region, size := uintptr(c.host), address(&c.region), uintptr(c.region[0])
	from, fromX, fromRow, fromSlice := address(&c.from.Origin), uintptr(c.from.Origin[0]), uintptr(c.from.Pitch.Row), uintptr(c.from.Pitch.Slice)
	to, toX, toRow, toSlice := address(&c.to.Origin), uintptr(c.to.Origin[0]), uintptr(c.to.Pitch.Row), uintptr(c.to.Pitch.Slice)
	pattern := address(unsafe.SliceData(c.pattern))
	if c.foreign != nil { // between two barriers, since it may enqueue anything
		if err := a.direct(clEnqueueBarrierWithWaitList, lane, n, waits, 0); err != nil {
			return err
		}
		if err := c.foreign(lane); err != nil {
			return err
		}
		return a.direct(clEnqueueBarrierWithWaitList, lane, 0, 0, result)
	}
	switch c.kind {
	case driver.COMMAND_READ_BUFFER:
		return a.direct(clEnqueueReadBuffer, lane, c.src.id, 0, fromX, size, host, n, waits, result)
	case driver.COMMAND_WRITE_BUFFER:
		return a.direct(clEnqueueWriteBuffer, lane, c.dst.id, 0, toX, size, host, n, waits, result)
	case driver.COMMAND_COPY_BUFFER:
		return a.direct(clEnqueueCopyBuffer, lane, c.src.id, c.dst.id, fromX, toX, size, n, waits, result)
	case driver.COMMAND_FILL_BUFFER:
		return a.direct(clEnqueueFillBuffer, lane, c.dst.id, pattern, uintptr(len(c.pattern)), toX, size, n, waits, result)
	case driver.COMMAND_READ_BUFFER_RECT:
		return a.direct(clEnqueueReadBufferRect, lane, c.src.id, 0, from, to, region, fromRow, fromSlice, toRow, toSlice, host, n, waits, result)
	case driver.COMMAND_WRITE_BUFFER_RECT:
		return a.direct(clEnqueueWriteBufferRect, lane, c.dst.id, 0, to, from, region, toRow, toSlice, fromRow, fromSlice, host, n, waits, result)
	case driver.COMMAND_COPY_BUFFER_RECT:
		return a.direct(clEnqueueCopyBufferRect, lane, c.src.id, c.dst.id, from, to, region, fromRow, fromSlice, toRow, toSlice, n, waits, result)
	case driver.COMMAND_READ_IMAGE:
		return a.direct(clEnqueueReadImage, lane, c.src.id, 0, from, region, toRow, toSlice, host, n, waits, result)
	case driver.COMMAND_WRITE_IMAGE:
		return a.direct(clEnqueueWriteImage, lane, c.dst.id, 0, to, region, fromRow, fromSlice, host, n, waits, result)
	case driver.COMMAND_COPY_IMAGE:
		return a.direct(clEnqueueCopyImage, lane, c.src.id, c.dst.id, from, to, region, n, waits, result)
	case driver.COMMAND_FILL_IMAGE:
		return a.direct(clEnqueueFillImage, lane, c.dst.id, pattern, to, region, n, waits, result)
	case driver.COMMAND_COPY_IMAGE_TO_BUFFER:
		return a.direct(clEnqueueCopyImageToBuffer, lane, c.src.id, c.dst.id, from, region, toX, n, waits, result)
	case driver.COMMAND_COPY_BUFFER_TO_IMAGE:
		return a.direct(clEnqueueCopyBufferToImage, lane, c.src.id, c.dst.id, fromX, to, region, n, waits, result)
	case driver.COMMAND_MIGRATE_MEM_OBJECTS:
		return q.sendMigration(result)
	}
	return q.sendSignal(result)
}

// sendLaunch takes a command that is on the heap, as every launch is.
func (q *queue) sendLaunch(c *command, result uintptr) error {
	var offset, local uintptr
	if first := &c.from.Origin; first[0]|first[1]|first[2] != 0 {
		offset = address(first)
	}
	if c.to.Origin[0] != 0 {
		local = address(&c.to.Origin)
	}
	k := c.kernel
	if k.References() > 1 { // else no other command holds it, and package cl makes one call on it at a time
		k.mu.Lock()
		defer k.mu.Unlock()
	}
	if err := k.apply(c); err != nil {
		return err
	}
	n, waits := q.waitList()
	return q.context.direct(clEnqueueNDRangeKernel, q.lane, k.id, uintptr(c.dims), offset, address(&c.region), local, n, waits, result)
}

func (q *queue) sendMigration(result uintptr) error {
	c, a, lane := &q.issuing, q.context.api, q.lane
	n, waits := q.waitList()
	ids := make([]uintptr, len(c.mems))
	for i, m := range c.mems {
		ids[i] = m.id
	}
	// NVIDIA's event for it has no times and ignores the wait list, so a marker waits for both.
	moved := new(uintptr)
	err := a.call(clEnqueueMigrateMemObjects, lane, uintptr(len(ids)), uintptr(unsafe.Pointer(&ids[0])), uintptr(c.migration), n, waits, uintptr(unsafe.Pointer(moved)))
	if err != nil {
		return err
	}
	defer a.do(clReleaseEvent, *moved)
	q.waits = append(q.waits, *moved)
	return q.sendSignal(result)
}

// sendSignal sends a command that only waits.
func (q *queue) sendSignal(result uintptr) error {
	c, selective := q.context, q.issuing.properties&outOfOrder != 0 && q.issuing.flags&sched.AfterAll == 0
	if selective && len(q.waits) == 0 {
		q.waits = append(q.waits, c.passed) // an empty list would mean everything
	}
	n, waits := q.waitList()
	switch {
	case q.issuing.kind == driver.COMMAND_BARRIER:
		return c.direct(clEnqueueBarrierWithWaitList, q.lane, n, waits, result)
	case selective && c.token != 0:
		return c.direct(clEnqueueMigrateMemObjects, q.lane, 1, address(&c.token), 0, n, waits, result)
	}
	return c.direct(clEnqueueMarkerWithWaitList, q.lane, n, waits, result)
}

func (q *queue) waitList() (n, list uintptr) {
	if len(q.waits) == 0 {
		return 0, 0
	}
	return uintptr(len(q.waits)), address(&q.waits[0])
}
