//go:build cgo && linux

package main

import (
	"context"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func (a *clCreateCommandQueue) call() error {
	return a.created(a.context.get().NewQueue(a.device.get(), a.properties))
}

func (a *clCreateCommandQueueWithProperties) call() error {
	return a.created(a.context.get().NewQueueWith(a.device.get(), properties(a.properties)))
}

func (a *clCreateCommandQueueWithPropertiesKHR) call() error {
	return (*clCreateCommandQueueWithProperties)(a).call()
}

func (a *clGetCommandQueueInfo) call() error {
	return describe(&a.answer, a.commandQueue, a.paramName, driver.QUEUE_REFERENCE_COUNT)
}

func (a *clSetCommandQueueProperty) call() error {
	old, err := a.commandQueue.get().SetProperties(a.properties, a.enable != 0)
	if err == nil {
		store(a.oldProperties, old)
	}
	return err
}

func (a *clFlush) call() error { return a.commandQueue.get().Flush() }

func (a *clFinish) call() error { return a.commandQueue.get().Finish(context.Background()) }

func (a *clEnqueueMarkerWithWaitList) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.Marker(o)
}

func (a *clEnqueueBarrierWithWaitList) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.Barrier(o)
}

func (a *clEnqueueMarker) call() error {
	if a.event == nil {
		return null("event")
	}
	return (&order{event: a.event}).submit(a.commandQueue, 0, (*core.Queue).Marker)
}

func (a *clEnqueueBarrier) call() error {
	return new(order).submit(a.commandQueue, 0, (*core.Queue).Barrier)
}

func (a *clEnqueueWaitForEvents) call() error {
	events := borrowEvents(a.eventList, a.numEvents)
	defer events.giveBack()
	return a.commandQueue.get().WaitForEvents(*events)
}
