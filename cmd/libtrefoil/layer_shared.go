//go:build cgo && linux

package main

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

// The tracer counts an allocation of shared virtual memory as an object with one reference.

var sharedKinds = []trace.Kind{trace.Shared}

func locate(pointer unsafe.Pointer) trace.Place { return recorder.Locate(uintptr(pointer)) }

func sharedAllocated(_ *function, c *traced) {
	if a := frameOf[clSVMAlloc](c); c.word(0) != 0 {
		recorder.Created(c.word(0), nil, trace.Object{Kind: trace.Shared, Site: c.site(), Flags: a.flags, Size: a.size})
	}
}

func sharedFreed(_ *function, c *traced) {
	recorder.Count(c.word(2), sharedKinds, trace.Reference{Site: c.site(), Change: -1})
}

// countFreed counts what clEnqueueSVMFree frees, unless it leaves that to a function of the program's.
func countFreed(c *traced, change int) {
	if a := frameOf[clEnqueueSVMFree](c); a.pfnFreeFunc == 0 {
		for _, pointer := range array(a.svmPointers, a.numSvmPointers) {
			recorder.Count(uintptr(pointer), sharedKinds, trace.Reference{Site: c.site(), Change: change, Enqueued: true})
		}
	}
}

// freeingHook counts before the driver acts, as for a release, and takes that back if the driver refuses.
func freeingHook(command hook) hook {
	after := command.after
	command.before = func(_ *function, c *traced) { countFreed(c, -1) }
	command.after = func(f *function, c *traced) {
		if after(f, c); c.failure() != 0 {
			countFreed(c, +1)
		}
	}
	return command
}

func describeFreeing(e *trace.Enqueue, a *clEnqueueSVMFree) {
	for _, pointer := range array(a.svmPointers, a.numSvmPointers) {
		if m := recorder.Find(uintptr(pointer), trace.Shared); m != nil {
			e.Accesses = append(e.Accesses, trace.Access{Memory: m.ID, Mode: trace.Write})
		}
	}
	if a.pfnFreeFunc != 0 {
		e.Type = driver.COMMAND_NATIVE_KERNEL
	}
}

func pointerSet(_ *function, c *traced) {
	a := frameOf[clSetKernelArgSVMPointer](c)
	var arg trace.Arg
	if a.argValue != nil {
		arg = trace.PointerArg(locate(a.argValue))
	}
	recorder.Find(uintptr(a.kernel), trace.Kernel).SetArg(int(a.argIndex), arg)
}

func reachableSet(_ *function, c *traced) {
	a := frameOf[clSetKernelExecInfo](c)
	if a.paramName != driver.KERNEL_EXEC_INFO_SVM_PTRS {
		return
	}
	var reachable []*trace.Handle
	for _, pointer := range array((*unsafe.Pointer)(a.paramValue), a.paramValueSize/uint64(unsafe.Sizeof(a.paramValue))) {
		reachable = append(reachable, locate(pointer).Shared())
	}
	recorder.Find(uintptr(a.kernel), trace.Kernel).SetReachable(reachable)
}
