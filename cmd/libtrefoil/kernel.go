//go:build cgo && linux

package main

// #include <stdlib.h>
// #include "front/shared.h"
import "C"

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func (a *clCreateKernel) call() error {
	if a.kernelName == nil {
		return null("kernel_name")
	}
	return a.created(a.program.get().NewKernel(goString(a.kernelName)))
}

func (a *clCreateKernelsInProgram) call() error {
	kernels, err := a.program.get().NewKernels()
	if err != nil {
		return err
	}
	return publishAll(kernels, a.numKernels, a.kernels, a.numKernelsRet)
}

func (a *clCloneKernel) call() error { return a.created(a.sourceKernel.get().Clone()) }

func (a *clGetKernelInfo) call() error {
	return describe(&a.answer, a.kernel, a.paramName, driver.KERNEL_REFERENCE_COUNT)
}

func (a *clGetKernelArgInfo) call() error {
	return a.give(a.kernel.get().ArgInfo(int(a.argIndex), a.paramName))
}

func deviceOrNil(device ref[core.Device]) driver.Device {
	if device == 0 {
		return nil
	}
	return device.get()
}

func (a *clGetKernelWorkGroupInfo) call() error {
	return a.give(a.kernel.get().WorkGroupInfo(deviceOrNil(a.device), a.paramName))
}

func (a *clGetKernelSubGroupInfo) call() error {
	input := driver.Host{Pointer: a.inputValue, Size: a.inputValueSize}
	return a.give(a.kernel.get().SubGroupInfo(deviceOrNil(a.device), a.paramName, input, a.room))
}

func (a *clGetKernelSubGroupInfoKHR) call() error {
	return (*clGetKernelSubGroupInfo)(unsafe.Pointer(a)).call() // only the names of their fields differ
}

func (a *clGetKernelSuggestedLocalWorkSize) call() error {
	var r driver.Range
	readRange(&r, a.workDim, a.globalWorkOffset, a.globalWorkSize, nil)
	local, err := a.commandQueue.get().SuggestLocalSize(a.kernel.get(), r)
	if err != nil {
		return err
	}
	if a.suggestedLocalWorkSize == nil {
		return null("suggested_local_work_size")
	}
	copy(array(a.suggestedLocalWorkSize, a.workDim), local[:])
	return nil
}

func (a *clGetKernelSuggestedLocalWorkSizeKHR) call() error {
	return (*clGetKernelSuggestedLocalWorkSize)(a).call()
}

func argumentsOf(kernel *handle) *C.struct_arguments {
	return *(**C.struct_arguments)(unsafe.Pointer(&kernel.link))
}

// shareArguments moves a kernel's arguments to C's memory, after their slots, and reports whether it could.
func shareArguments(h *handle, k *core.Kernel) bool {
	s := k.Signature()
	front := C.sizeof_struct_arguments + len(s.Args)*C.sizeof_struct_slot
	memory := C.calloc(1, C.size_t(front+s.ArgBytes))
	if memory == nil {
		return false
	}
	*(*C.struct_arguments)(memory) = C.struct_arguments{
		count: C.uint64_t(len(s.Args)), slots: (*C.struct_slot)(unsafe.Add(memory, C.sizeof_struct_arguments)),
	}
	k.MoveArgs(unsafe.Slice((*byte)(unsafe.Add(memory, front)), s.ArgBytes))
	h.link = C.uintptr_t(uintptr(memory))
	return true
}

// call notes what the core accepts in the argument's slot, so that the front can take the like by itself.
func (a *clSetKernelArg) call() error {
	k, index := a.kernel.get(), int(a.argIndex)
	err := k.SetArg(index, driver.Host{Pointer: a.argValue, Size: a.argSize}, func(h uintptr) any { return find(h) })
	h := handleAt(offsetOf(uintptr(a.kernel)))
	if err != nil || h.link == 0 && !shareArguments(h, k) {
		return err
	}
	arguments := argumentsOf(h)
	slot := &unsafe.Slice(arguments.slots, arguments.count)[index]
	*slot = C.struct_slot{size: C.uint64_t(a.argSize)}
	if arg := &k.Signature().Args[index]; arg.Kind == abi.ArgValue {
		slot.value = unsafe.Add(unsafe.Pointer(arguments.slots), int(arguments.count)*C.sizeof_struct_slot+arg.Offset)
	} else if a.argValue != nil {
		if slot.object = *(**handle)(a.argValue); slot.object != nil {
			slot.state = slot.object.state
		}
	}
	return nil
}

// forgetArgument empties the slot of an argument that has been set in another way.
func forgetArgument(kernel ref[core.Kernel], index uint32) {
	if arguments := argumentsOf(handleAt(offsetOf(uintptr(kernel)))); arguments != nil {
		unsafe.Slice(arguments.slots, arguments.count)[index] = C.struct_slot{}
	}
}

func (a *clEnqueueNDRangeKernel) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	var r driver.Range
	readRange(&r, a.workDim, a.globalWorkOffset, a.globalWorkSize, a.localWorkSize)
	return q.Launch(a.kernel.get(), r, o)
}

func readRange(r *driver.Range, dims uint32, offset, global, local *uint64) {
	r.Dims, r.HasLocal = int(dims), local != nil
	if r.Dims <= len(r.Global) {
		readSizes(&r.Offset, offset, dims)
		readSizes(&r.Global, global, dims)
		readSizes(&r.Local, local, dims)
	}
}

// readSizes loops, since copy would cost a call.
func readSizes(to *[3]uint64, from *uint64, dims uint32) {
	for d, size := range array(from, dims) {
		to[d] = size
	}
}

func (a *clEnqueueTask) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.Task(a.kernel.get(), o)
}

func (a *clEnqueueNativeKernel) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	buffers, err := optional(a.memList, a.numMemObjects, "mem_list")
	switch {
	case err != nil:
		return nil, err
	case a.userFunc == 0:
		return nil, null("user_func")
	case (a.args == nil) != (a.cbArgs == 0) || (a.argsMemLoc == nil) != (buffers == nil):
		return nil, driver.Errorf(driver.INVALID_VALUE, "args needs its size, and mem_list its locations, and neither may come alone")
	}
	var offsets []uint64
	for _, location := range array(a.argsMemLoc, a.numMemObjects) {
		offsets = append(offsets, uint64(uintptr(location)-uintptr(a.args)))
	}
	return q.Native(a.userFunc.runNative, array((*byte)(a.args), a.cbArgs), asMems(buffers), offsets, o)
}
