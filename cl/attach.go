package cl

import (
	"github.com/trefoil-cl/trefoil/internal/attach"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace/gotrace"
)

func init() { attach.CL = face{} }

// face implements attach.Face.
type face struct{}

func (face) With(op string, object any, f func(driver.Object) error) error {
	var h *handle
	switch o := object.(type) {
	case *Device:
		if o != nil {
			h = o.context
		}
	case *Program:
		if o != nil {
			h = o.program
		}
	case *Queue:
		if o != nil {
			h = o.queue
		}
	case Memory:
		h = o.base().handle
	}
	_, err := with(h, op, func(o driver.Object) (struct{}, error) { return struct{}{}, f(gotrace.Unwrap(o)) })
	return err
}

func (face) Open(platform driver.Platform, device driver.Device, context driver.Context) (any, error) {
	found, _ := candidates(builtInSettings(), true)
	c := candidate{platform: platform, device: device}
	for _, other := range found {
		if other.device == device {
			c = other
		}
	}
	return newDevice(c, context)
}

func (face) Adopt(buffer any, mem driver.Mem, size uint64) error {
	return buffer.(interface{ adopt(driver.Mem, int) error }).adopt(mem, toInt(size))
}

func (face) Event(event driver.Event) any { return Event{event} }

func (face) Enqueue(op string, queue, memories any, f func(driver.Queue, []driver.Mem, driver.Order) (driver.Event, error)) (any, error) {
	c := queue.(*Queue).begin(op)
	if c.useAll(memories.([]Memory)); c.err != nil {
		return c.refuse()
	}
	order := c.order
	order.Wait = gotrace.UnwrapAll(order.Wait)
	return c.end(f(gotrace.Unwrap(c.queue), gotrace.UnwrapAll(c.mems), order))
}

// originOf returns the installed device that a context or an event belongs to, or nil for the built-in one.
func originOf(object any) driver.Device {
	if installed, ok := gotrace.Unwrap(object).(attach.Installed); ok {
		return installed.Device()
	}
	return nil
}

// bridge replaces each event of another device in the wait list with a user event that ends as it does.
func (c *call) bridge(d *Device) {
	for i, event := range c.order.Wait {
		if originOf(event) == d.origin {
			continue
		}
		context, open := c.hold(d.context).(driver.Context)
		if !open {
			return
		}
		standIn, err := context.NewUserEvent()
		if err != nil {
			c.fail(err)
			return
		}
		c.order.Wait[i] = standIn
		relay := func() { _ = standIn.Set(event.Status(), event.Err()) } // it fails only if d has been closed
		if event.Status() <= driver.COMPLETE {
			relay()
			continue
		}
		go func() { // and not a callback, which an earlier one could hold up
			select {
			case <-event.Done():
				relay()
			case <-standIn.Done():
			}
		}()
	}
}
