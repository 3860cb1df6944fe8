package installed

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

const (
	outOfOrder = driver.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	profiling  = driver.QUEUE_PROFILING_ENABLE
)

// queue implements driver.Queue.
type queue struct {
	driver.Count
	context    *clContext
	rules      driver.Queue
	recording  *recording // that takes its commands, if it is a recorder
	properties atomic.Uint64
	changing   sync.Mutex
	gone       chan struct{} // closed when it has been destroyed

	admissions sched.Queue
	landings   sched.Queue // a task for each command in flight that has a channel or callbacks
	unreported atomic.Pointer[event]
	overdue    atomic.Bool   // the tender has run since the last yield
	latest     atomic.Uint64 // the end of the last timed command to land
	reaping    sync.Mutex    // held from taking events out of flying until they have landed
	spent      [64]uintptr   // the driver's events to release, under reaping

	mu sync.Mutex
	// A driver's queue cannot change its properties, so there is a lane for each set that has been used.
	lanes     [(outOfOrder | profiling) + 1]uintptr
	lane      uintptr
	unflushed bool
	flying    []*event
	reaped    int // how many events have left flying
	tender    *time.Timer
	tending   bool
	recent    int // commands issued since the tender last looked
	putOff    int // how many times in a row it has then done nothing
	// The driver reads and writes these during an enqueue.
	issuing command
	waits   []uintptr
	result  uintptr
}

func (c *clContext) NewQueue(_ driver.Device, properties uint64) (driver.Queue, error) {
	q := &queue{context: c, gone: make(chan struct{})}
	var err error
	if q.rules, err = c.rules.NewQueue(c.rules.device, outOfOrder); err != nil {
		return nil, err
	}
	q.admissions.Init(pool(), properties&outOfOrder == 0, false)
	q.landings.Init(pool(), false, false)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.aborted.Load() {
		return nil, driver.ErrAborted
	}
	if err := q.openLane(properties); err != nil {
		return nil, err
	}
	q.lane = q.lanes[properties]
	q.properties.Store(properties)
	q.tender = time.AfterFunc(time.Hour, q.tend)
	q.tender.Stop()
	c.Retain()
	c.queues[q] = struct{}{}
	return q, nil
}

// openLane settles for an in-order lane where the device has no other. Commands are admitted in an order that suits it.
func (q *queue) openLane(properties uint64) (err error) {
	if properties >= uint64(len(q.lanes)) {
		return driver.Errorf(driver.INVALID_VALUE, "%#x is not a property of a host queue", properties&^(outOfOrder|profiling))
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if c := q.context; q.lanes[properties] == 0 {
		q.lanes[properties], err = c.create(clCreateCommandQueue, c.id, c.device.id, uintptr(properties&c.device.queueProperties))
	}
	return err
}

// changeLane makes what follows wait for what has gone before. The caller holds q.mu.
func (q *queue) changeLane(lane uintptr) error {
	c, end := q.context, new(uintptr)
	if err := c.call(clEnqueueMarkerWithWaitList, q.lane, 0, 0, uintptr(unsafe.Pointer(end))); err != nil {
		return err
	}
	defer c.do(clReleaseEvent, *end)
	c.do(clFlush, q.lane)
	err := c.call(clEnqueueBarrierWithWaitList, lane, 1, uintptr(unsafe.Pointer(end)), 0)
	if err == nil {
		q.lane = lane
	}
	return err
}

func (q *queue) Properties() uint64 { return q.properties.Load() }

func (q *queue) SetProperties(bits uint64, on bool) (old uint64, err error) {
	q.changing.Lock()
	defer q.changing.Unlock()
	old = q.Properties()
	properties := old &^ bits
	if on || bits >= uint64(len(q.lanes)) {
		properties |= bits
	}
	if err := q.openLane(properties); err != nil {
		return 0, err
	}
	q.admissions.SetInOrder(properties&outOfOrder == 0)
	q.properties.Store(properties)
	return old, nil
}

func (q *queue) Flush() error {
	q.admissions.Flush()
	return q.flush()
}

func (q *queue) flush() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.unflushed {
		return nil
	}
	q.unflushed = false
	return q.context.direct(clFlush, q.lane)
}

func (q *queue) Finish(ctx context.Context) error {
	failure, err := q.admissions.Finish(ctx)
	if err != nil {
		return err
	}
	if err = q.drainWithin(ctx); err == nil {
		_, err = q.landings.Finish(ctx)
	}
	var cause error
	if failure != nil {
		cause = failure.Err
	} else if failed := q.takeUnreported(); failed != nil {
		cause = failed.Err()
	}
	if cause != nil {
		return driver.Errorf(driver.CodeOf(cause), "a command failed: %w", cause)
	}
	return err
}

// Release does not wait for the commands in flight.
func (q *queue) Release() {
	if q.Drop() {
		go q.destroy()
	}
}

func (q *queue) destroy() {
	c := q.context
	_ = q.drain() // its events tell of any failure
	for _, lane := range q.lanes {
		if lane != 0 {
			c.do(clReleaseCommandQueue, lane)
		}
	}
	c.mu.Lock()
	delete(c.queues, q)
	c.mu.Unlock()
	c.Release()
	close(q.gone)
}
