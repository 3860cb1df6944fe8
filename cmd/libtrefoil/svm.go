//go:build cgo && linux

package main

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func (a *clSVMAlloc) call() error {
	p, err := a.context.get().AllocateSVM(a.flags, a.size, a.alignment)
	a.pointer = uintptr(p)
	return err
}

func (a *clSVMFree) call() error { return a.context.get().FreeSVM(a.svmPointer) }

func (a *clEnqueueSVMFree) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	if err := checkList(a.svmPointers, a.numSvmPointers, "svm_pointers"); err != nil {
		return nil, err
	}
	pointers := slices.Clone(array(a.svmPointers, a.numSvmPointers))
	var free func()
	if f, queue, userData := a.pfnFreeFunc, uintptr(a.commandQueue), a.userData; f != 0 {
		free = func() {
			f.call(queue, uintptr(len(pointers)), uintptr(unsafe.Pointer(unsafe.SliceData(pointers))), userData)
			runtime.KeepAlive(pointers)
		}
	}
	return q.FreeSVM(pointers, free, o)
}

func (a *clEnqueueSVMMemcpy) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopySVM(a.dstPtr, a.srcPtr, a.size, o)
}

func (a *clCommandSVMMemcpyKHR) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopySVM(a.dstPtr, a.srcPtr, a.size, o)
}

func (a *clEnqueueSVMMemFill) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.FillSVM(a.svmPtr, bytesAt(a.pattern, a.patternSize), a.size, o)
}

func (a *clCommandSVMMemFillKHR) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.FillSVM(a.svmPtr, bytesAt(a.pattern, a.patternSize), a.size, o)
}

func (a *clEnqueueSVMMap) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.MapSVM(a.svmPtr, a.flags, a.size, o)
}

func (a *clEnqueueSVMUnmap) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.UnmapSVM(a.svmPtr, o)
}

func (a *clEnqueueSVMMigrateMem) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.MigrateSVM(array(a.svmPointers, a.numSvmPointers), array(a.sizes, a.numSvmPointers), a.flags, o)
}

func (a *clSetKernelArgSVMPointer) call() error {
	err := a.kernel.get().SetPointer(int(a.argIndex), a.argValue)
	if err == nil {
		forgetArgument(a.kernel, a.argIndex)
	}
	return err
}

func (a *clSetKernelExecInfo) call() error {
	return a.kernel.get().SetExecInfo(a.paramName, driver.Host{Pointer: a.paramValue, Size: a.paramValueSize})
}
