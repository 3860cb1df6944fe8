package installed

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// clContext implements driver.Context.
type clContext struct {
	driver.Count
	*api
	device *device
	id     uintptr
	rules  rules

	// errands is an in-order queue for work that the host waits for, and passed is a completed event of it.
	errands, passed uintptr
	// token is a buffer to migrate in place of a marker on PoCL, whose markers wait for the whole queue.
	token   uintptr
	staging staging
	// moving is held for reading while a hosted command touches memory.
	moving sync.RWMutex

	userEvents sched.Queue
	aborted    atomic.Bool
	mu         sync.Mutex
	queues     map[*queue]struct{}
}

// newContext takes over a reference to the driver's context.
func (d *device) newContext(id uintptr) (_ driver.Context, err error) {
	c := &clContext{api: &d.platform.api, device: d, id: id, queues: map[*queue]struct{}{}}
	c.userEvents.Init(pool(), false, false)
	if c.rules, err = newRules(); err == nil {
		c.errands, err = c.create(clCreateCommandQueue, id, d.id, 0)
	}
	if err == nil {
		err = c.call(clEnqueueMarkerWithWaitList, c.errands, 0, 0, uintptr(unsafe.Pointer(&c.passed)))
	}
	if err == nil {
		err = c.call(clFinish, c.errands)
	}
	if err == nil && d.platform.info.Name == "Portable Computing Language" {
		c.token, err = c.create(clCreateBuffer, id, driver.MEM_READ_ONLY, 1, 0)
	}
	if err != nil {
		c.Release()
		return nil, err
	}
	return c, nil
}

func (c *clContext) Device() driver.Device { return c.device }

func (c *clContext) Release() {
	if !c.Drop() {
		return
	}
	c.staging.free(c)
	if c.passed != 0 {
		c.do(clReleaseEvent, c.passed)
	}
	if c.token != 0 {
		c.do(clReleaseMemObject, c.token)
	}
	if c.errands != 0 {
		c.do(clReleaseCommandQueue, c.errands)
	}
	c.do(clReleaseContext, c.id)
}

// errand enqueues a command that waits for nothing, and returns when it has ended.
// The arguments are those between the queue and the wait list.
//
//go:uintptrescapes
func (c *clContext) errand(e entry, args ...uintptr) error {
	done := new(uintptr)
	code := callAppending(c.api[e], append([]uintptr{c.errands}, args...), 0, 0, uintptr(unsafe.Pointer(done)))
	if err := e.failure(int32(code)); err != nil {
		return err
	}
	defer c.do(clReleaseEvent, *done)
	return c.call(clWaitForEvents, 1, uintptr(unsafe.Pointer(done)))
}

// Abort cannot stop what is in flight, and waits for it.
func (c *clContext) Abort() {
	c.mu.Lock()
	c.aborted.Store(true)
	queues := slices.Collect(maps.Keys(c.queues))
	c.mu.Unlock()
	var waits []func()
	for _, q := range queues {
		waits = append(waits, q.admissions.Close(driver.ErrAborted))
	}
	for _, wait := range append(waits, c.userEvents.Close(driver.ErrAborted)) {
		wait()
	}
	c.moving.Lock()
	defer c.moving.Unlock()
	c.staging.dismissCourier()
	for _, q := range queues {
		if q.TryRetain() {
			_ = q.drain() // its events tell of any failure
			q.Release()
		} else {
			<-q.gone
		}
	}
}

// sampler implements driver.Sampler.
type sampler struct {
	driver.Count
	context *clContext
	id      uintptr
}

func (c *clContext) NewSampler(normalized bool, addressing, filter uint32) (driver.Sampler, error) {
	judged, err := c.rules.NewSampler(normalized, addressing, filter)
	if err != nil {
		return nil, err
	}
	judged.Release()
	var coordinates uintptr
	if normalized {
		coordinates = driver.TRUE
	}
	id, err := c.create(clCreateSampler, c.id, coordinates, uintptr(addressing), uintptr(filter))
	if err != nil {
		return nil, err
	}
	return &sampler{context: c, id: id}, nil
}

func (s *sampler) Release() {
	if s.Drop() {
		s.context.do(clReleaseSampler, s.id)
	}
}
