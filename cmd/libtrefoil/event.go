//go:build cgo && linux

package main

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func (a *clCreateUserEvent) call() error { return a.created(a.context.get().NewUserEvent()) }

func (a *clSetUserEventStatus) call() error { return a.event.get().Set(a.executionStatus, nil) }

func (a *clWaitForEvents) call() error {
	events := borrowEvents(a.eventList, a.numEvents)
	defer events.giveBack()
	return core.WaitForEvents(*events)
}

func (a *clSetEventCallback) call() error {
	var f func(int32)
	if notify, event, userData := a.pfnNotify, uintptr(a.event), a.userData; notify != 0 {
		// A clFinish on the exiting thread may deliver it, when the data of one that was set earlier may be destroyed.
		setInExit := isExiting()
		f = func(status int32) {
			if setInExit || !isExiting() {
				notify.call(event, uintptr(status), userData, 0)
			}
		}
	}
	return a.event.get().OnStatus(a.commandExecCallbackType, f)
}

func (a *clGetEventInfo) call() error {
	return describe(&a.answer, a.event, a.paramName, driver.EVENT_REFERENCE_COUNT)
}

func (a *clGetEventProfilingInfo) call() error {
	time, err := a.event.get().ProfilingInfo(a.paramName)
	if err != nil || a.value == nil || a.room < uint64(unsafe.Sizeof(time)) {
		return a.give(time, err)
	}
	// Programs ask this of every command, and the general way allocates.
	*(*uint64)(a.value) = time
	store(a.size, uint64(unsafe.Sizeof(time)))
	return nil
}
