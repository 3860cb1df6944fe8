package core

import (
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// Context implements driver.Context.
type Context struct {
	object
	destructors
	platform      *Platform
	devices       []*Device
	backend       Backend
	options       ContextOptions
	userEvents    sched.Queue
	maxAllocation uint64
	spare         atomic.Pointer[Mem]
	aborted       atomic.Bool
	svm           allocations

	mu     sync.Mutex
	queues []weak.Pointer[Queue] // for Abort; Go programs may drop a queue without releasing it
}

// ContextOptions adds what C programs can say.
type ContextOptions struct {
	driver.ContextOptions
	// Properties is the caller's list, with its terminator.
	Properties []uint64
	// Notify is the error callback. Commands that fail call it by themselves.
	Notify func(message string)
	// Report, if set, takes the sanitizer's findings, which otherwise fail their launch.
	Report func(finding string)
	// ForC selects C's conventions. An event keeps its queue and context alive. A
	// queue's callbacks run one at a time, and one registered late runs at once.
	// Finish does not report a failure that the program set on a user event.
	// Releasing memory during a call that uses it is the program's fault.
	ForC bool
}

// NewContext implements driver.Platform.
func (p *Platform) NewContext(devices []driver.Device, options driver.ContextOptions) (driver.Context, error) {
	own := make([]*Device, len(devices))
	for i, d := range devices {
		own[i], _ = d.(*Device)
	}
	return orNil[driver.Context](p.NewContextWith(own, ContextOptions{ContextOptions: options}))
}

// orNil turns an object into an interface, which is nil if there is an error.
func orNil[I any](o any, err error) (none I, _ error) {
	if err != nil {
		return none, err
	}
	return o.(I), nil
}

// CheckContextProperties is for calls that must judge the properties before they look for devices.
func (p *Platform) CheckContextProperties(properties []uint64) error {
	otherPlatform := false
	err := parseProperties(properties, driver.INVALID_PROPERTY, func(name, value uint64) bool {
		if name == driver.CONTEXT_PLATFORM {
			otherPlatform = value != uint64(p.Handle)
			return !otherPlatform
		}
		return name == driver.CONTEXT_INTEROP_USER_SYNC && value <= driver.TRUE
	})
	if otherPlatform {
		return driver.Errorf(driver.INVALID_PLATFORM, "the platform in the properties is not Trefoil")
	}
	return err
}

// NewContextWith makes a context. It ignores repeated devices.
func (p *Platform) NewContextWith(devices []*Device, options ContextOptions) (*Context, error) {
	if err := p.CheckContextProperties(options.Properties); err != nil {
		return nil, err
	}
	if len(devices) == 0 {
		return nil, driver.Errorf(driver.INVALID_VALUE, "a context needs a device")
	}
	options.Properties = slices.Clone(options.Properties)
	if options.Output == nil {
		options.Output = os.Stdout
	}
	c := &Context{platform: p, options: options}
	for i, d := range devices {
		if d == nil || d.platform != p {
			return nil, driver.Errorf(driver.INVALID_DEVICE, "device %d is not a device of this platform", i)
		}
		if !slices.Contains(c.devices, d) {
			c.devices = append(c.devices, d)
		}
	}
	for _, d := range c.devices {
		d.Retain()
	}
	c.backend, c.maxAllocation = p.root.backend, p.root.maxAllocation()
	c.userEvents.Init(p.pool, false, options.ForC)
	return c, nil
}

// Release implements driver.Object.
func (c *Context) Release() {
	if c.Drop() {
		c.run()
		for _, m := range c.svm.byCell {
			m.Release()
		}
		if m := c.spare.Load(); m != nil {
			c.backend.Free(m.data, m.size)
		}
		c.freeHandle()
		for _, d := range c.devices {
			d.Release()
		}
	}
}

// Notify passes an error's sentence to the context's error callback, if it has one.
func (c *Context) Notify(err error) {
	if c.options.Notify != nil {
		c.options.Notify(err.Error())
	}
}

// deviceIndex finds a device among the context's.
func (c *Context) deviceIndex(device driver.Device) (int, error) {
	d, _ := device.(*Device)
	i := slices.Index(c.devices, d)
	if i < 0 {
		return 0, driver.Errorf(driver.INVALID_DEVICE, "the device is not one of the context's")
	}
	return i, nil
}

func (c *Context) addQueue(q *Queue) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.aborted.Load() {
		return driver.ErrAborted
	}
	if len(c.queues) == cap(c.queues) {
		c.queues = slices.DeleteFunc(c.queues, func(p weak.Pointer[Queue]) bool { return p.Value() == nil })
		c.queues = slices.Grow(c.queues, len(c.queues))
	}
	c.queues = append(c.queues, weak.Make(q))
	return nil
}

// Abort implements driver.Context.
func (c *Context) Abort() {
	c.mu.Lock()
	c.aborted.Store(true)
	queues := c.queues
	c.mu.Unlock()
	var waits []func()
	for _, p := range queues {
		if q := p.Value(); q != nil {
			waits = append(waits, q.tasks.Close(driver.ErrAborted))
		}
	}
	for _, wait := range append(waits, c.userEvents.Close(driver.ErrAborted)) {
		wait()
	}
}

// Info answers clGetContextInfo.
func (c *Context) Info(param uint32) (any, error) {
	switch param {
	case driver.CONTEXT_REFERENCE_COUNT:
		return c.References(), nil
	case driver.CONTEXT_NUM_DEVICES:
		return uint32(len(c.devices)), nil
	case driver.CONTEXT_DEVICES:
		return deviceHandles(c.devices), nil
	case driver.CONTEXT_PROPERTIES:
		return c.options.Properties, nil
	}
	return unknownQuery("a context", param)
}
