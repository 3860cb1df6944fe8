//go:build cgo && linux

package main

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func (a *clCreateBuffer) call() error {
	err := a.created(a.context.get().NewBuffer(a.flags, a.size, host(a.hostPtr)))
	if err == nil && a.size <= maxPostponed {
		allowPostponing(a.pointer, a.context)
	}
	return err
}

func (a *clCreateBufferWithProperties) call() error {
	return a.created(core.WithMemProperties(properties(a.properties), func() (driver.Mem, error) {
		return a.context.get().NewBuffer(a.flags, a.size, host(a.hostPtr))
	}))
}

func (a *clCreateSubBuffer) call() error {
	region := (*struct{ origin, size uint64 })(a.bufferCreateInfo)
	if a.bufferCreateType != driver.BUFFER_CREATE_TYPE_REGION || region == nil {
		return driver.Errorf(driver.INVALID_VALUE, "a sub-buffer needs CL_BUFFER_CREATE_TYPE_REGION and a region")
	}
	return a.created(a.buffer.get().SubBuffer(a.flags, region.origin, region.size))
}

func (a *clGetMemObjectInfo) call() error {
	return describe(&a.answer, a.memobj, a.paramName, driver.MEM_REFERENCE_COUNT)
}

func (a *clGetPipeInfo) call() error {
	return driver.Errorf(driver.INVALID_MEM_OBJECT, "the object is not a pipe")
}

func (a *clSetMemObjectDestructorCallback) call() error {
	allowPostponing(uintptr(a.memobj), 0)
	return onDestroy(a.memobj.get().OnDestroy, a.pfnNotify.bound(uintptr(a.memobj), a.userData))
}

func (a *clEnqueueReadBuffer) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.ReadBuffer(a.buffer.get(), a.offset, a.size, host(a.ptr), o)
}

func (a *clEnqueueWriteBuffer) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.WriteBuffer(a.buffer.get(), a.offset, a.size, host(a.ptr), o)
}

func (a *clEnqueueCopyBuffer) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopyBuffer(a.srcBuffer.get(), a.dstBuffer.get(), a.srcOffset, a.dstOffset, a.size, o)
}

func (a *clEnqueueFillBuffer) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.FillBuffer(a.buffer.get(), bytesAt(a.pattern, a.patternSize), a.offset, a.size, o)
}

// bytesAt cuts short a size that no memory has, which the core then refuses without reading it.
func bytesAt(p unsafe.Pointer, size uint64) []byte { return array((*byte)(p), min(size, 1<<40-1)) }

func rect(origin *[3]uint64, row, slice uint64) driver.Rect {
	return driver.Rect{Origin: *origin, Pitch: driver.Pitch{Row: row, Slice: slice}}
}

func (a *clEnqueueReadBufferRect) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.ReadRect(a.buffer.get(), rect(a.bufferOrigin, a.bufferRowPitch, a.bufferSlicePitch),
		rect(a.hostOrigin, a.hostRowPitch, a.hostSlicePitch), *a.region, host(a.ptr), o)
}

func (a *clEnqueueWriteBufferRect) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.WriteRect(a.buffer.get(), rect(a.bufferOrigin, a.bufferRowPitch, a.bufferSlicePitch),
		rect(a.hostOrigin, a.hostRowPitch, a.hostSlicePitch), *a.region, host(a.ptr), o)
}

func (a *clEnqueueCopyBufferRect) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopyRect(a.srcBuffer.get(), a.dstBuffer.get(), rect(a.srcOrigin, a.srcRowPitch, a.srcSlicePitch),
		rect(a.dstOrigin, a.dstRowPitch, a.dstSlicePitch), *a.region, o)
}

func (a *clEnqueueMapBuffer) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	m, e, err := q.MapBuffer(a.buffer.get(), a.mapFlags, a.offset, a.size, o)
	a.pointer = uintptr(m.Pointer)
	return e, err
}

func (a *clEnqueueUnmapMemObject) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.Unmap(a.memobj.get(), a.mappedPtr, o)
}

func asMems(objects []*core.Mem) []driver.Mem {
	mems := make([]driver.Mem, len(objects))
	for i, m := range objects {
		mems[i] = m
	}
	return mems
}

func (a *clEnqueueMigrateMemObjects) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.Migrate(asMems(getAll(a.memObjects, a.numMemObjects)), a.flags, o)
}
