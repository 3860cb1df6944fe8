//go:build cgo && linux

package main

import (
	"strings"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

var enqueues = sync.Pool{New: func() any { return new(trace.Enqueue) }}

func commandHook(f *function) hook {
	describe := describers[strings.TrimPrefix(f.name, "clEnqueue")]
	h := hook{quiet: true, after: func(f *function, c *traced) {
		blocked := f.blockingAt != 0 && c.word(f.blockingAt) != 0
		if c.failure() == 0 {
			enqueued(f, c, describe, blocked)
		} else if f.blockingAt == 0 && *c.memo() != 0 {
			endCapture(f, c, nil)
		}
		if blocked {
			endWait(c, false)
		}
	}}
	switch {
	case f.blockingAt != 0:
		h.before = func(f *function, c *traced) {
			if c.word(f.blockingAt) != 0 {
				beginWait(f, c)
			}
		}
	case (f.name == "clEnqueueNDRangeKernel" || f.name == "clEnqueueTask") && recorder != nil && recorder.Capturing():
		h.before = beginCapture
	}
	return h
}

func enqueued(f *function, c *traced, describe describer, blocked bool) {
	e := enqueues.Get().(*trace.Enqueue)
	defer enqueues.Put(e)
	e.Reset()
	e.Call, e.Blocked = c.record(f), blocked
	queue, event := recorder.Find(c.word(1), trace.Queue), c.heldEvent()
	if f.eventAt != 0 && c.word(f.eventAt) != 0 {
		e.Handle = event
	}
	if describe != nil {
		describe(e, c)
	}
	if event == 0 && e.Handle != 0 { // the old marker's, which the layer does not know of
		event = e.Handle
		retainEvent(event)
	}
	if event != 0 {
		e.Ticket = ticketFor(event)
	}
	if !blocked && *c.memo() != 0 {
		e.Ticket = endCapture(f, c, e.Ticket)
	}
	if f.waitsAt != 0 {
		e.After = eventIDs(e.After, c, f.waitsAt)
	}
	if queue != nil {
		recorder.Enqueued(queue, e)
	} else if event != 0 {
		releaseEvent(event) // an extension made the queue
	}
}

// A describer adds what is particular to a kind of command.
type describer func(*trace.Enqueue, *traced)

func of[T any](describe func(*trace.Enqueue, *T)) describer {
	return func(e *trace.Enqueue, c *traced) { describe(e, frameOf[T](c)) }
}

func memoryAt(memory ref[core.Mem]) *trace.Handle {
	return recorder.Find(uintptr(memory), memoryKinds...)
}

func triple(p *[3]uint64) (value [3]uint64) {
	if p != nil {
		value = *p
	}
	return value
}

func pixels(origin, region *[3]uint64) trace.Area {
	return trace.Pixels(triple(origin), triple(region))
}

func box(origin, region *[3]uint64, row, slice uint64) trace.Area {
	return trace.Box(triple(origin), triple(region), row, slice)
}

func ofType(command uint32) describer {
	return func(e *trace.Enqueue, _ *traced) { e.Type = command }
}

var describers = map[string]describer{
	"ReadBuffer": of(func(e *trace.Enqueue, a *clEnqueueReadBuffer) {
		e.Touch(memoryAt(a.buffer), trace.Read, trace.Span(a.offset, a.size))
		e.TouchAt(locate(a.ptr), trace.Write, a.size)
	}),
	"WriteBuffer": of(func(e *trace.Enqueue, a *clEnqueueWriteBuffer) {
		e.Touch(memoryAt(a.buffer), trace.Write, trace.Span(a.offset, a.size))
		e.TouchAt(locate(a.ptr), trace.Read, a.size)
	}),
	"CopyBuffer": of(func(e *trace.Enqueue, a *clEnqueueCopyBuffer) {
		e.Touch(memoryAt(a.srcBuffer), trace.Read, trace.Span(a.srcOffset, a.size))
		e.Touch(memoryAt(a.dstBuffer), trace.Write, trace.Span(a.dstOffset, a.size))
	}),
	"FillBuffer": of(func(e *trace.Enqueue, a *clEnqueueFillBuffer) {
		e.Touch(memoryAt(a.buffer), trace.Write, trace.Span(a.offset, a.size))
	}),
	"ReadBufferRect": of(func(e *trace.Enqueue, a *clEnqueueReadBufferRect) {
		e.Touch(memoryAt(a.buffer), trace.Read, box(a.bufferOrigin, a.region, a.bufferRowPitch, a.bufferSlicePitch))
	}),
	"WriteBufferRect": of(func(e *trace.Enqueue, a *clEnqueueWriteBufferRect) {
		e.Touch(memoryAt(a.buffer), trace.Write, box(a.bufferOrigin, a.region, a.bufferRowPitch, a.bufferSlicePitch))
	}),
	"CopyBufferRect": of(func(e *trace.Enqueue, a *clEnqueueCopyBufferRect) {
		e.Touch(memoryAt(a.srcBuffer), trace.Read, box(a.srcOrigin, a.region, a.srcRowPitch, a.srcSlicePitch))
		e.Touch(memoryAt(a.dstBuffer), trace.Write, box(a.dstOrigin, a.region, a.dstRowPitch, a.dstSlicePitch))
	}),
	"ReadImage": of(func(e *trace.Enqueue, a *clEnqueueReadImage) {
		e.Touch(memoryAt(a.image), trace.Read, pixels(a.origin, a.region))
	}),
	"WriteImage": of(func(e *trace.Enqueue, a *clEnqueueWriteImage) {
		e.Touch(memoryAt(a.image), trace.Write, pixels(a.origin, a.region))
	}),
	"FillImage": of(func(e *trace.Enqueue, a *clEnqueueFillImage) {
		e.Touch(memoryAt(a.image), trace.Write, pixels(a.origin, a.region))
	}),
	"CopyImage": of(func(e *trace.Enqueue, a *clEnqueueCopyImage) {
		e.Touch(memoryAt(a.srcImage), trace.Read, pixels(a.srcOrigin, a.region))
		e.Touch(memoryAt(a.dstImage), trace.Write, pixels(a.dstOrigin, a.region))
	}),
	"CopyImageToBuffer": of(func(e *trace.Enqueue, a *clEnqueueCopyImageToBuffer) {
		e.TouchAcross(memoryAt(a.srcImage), memoryAt(a.dstBuffer), trace.Read, pixels(a.srcOrigin, a.region), a.dstOffset)
	}),
	"CopyBufferToImage": of(func(e *trace.Enqueue, a *clEnqueueCopyBufferToImage) {
		e.TouchAcross(memoryAt(a.dstImage), memoryAt(a.srcBuffer), trace.Write, pixels(a.dstOrigin, a.region), a.srcOffset)
	}),
	"MapBuffer": of(func(e *trace.Enqueue, a *clEnqueueMapBuffer) {
		e.Map(memoryAt(a.buffer), a.pointer, a.mapFlags, trace.Span(a.offset, a.size))
	}),
	"MapImage": of(func(e *trace.Enqueue, a *clEnqueueMapImage) {
		e.Map(memoryAt(a.image), a.pointer, a.mapFlags, pixels(a.origin, a.region))
	}),
	"UnmapMemObject": of(func(e *trace.Enqueue, a *clEnqueueUnmapMemObject) { e.Unmap(memoryAt(a.memobj), uintptr(a.mappedPtr)) }),
	"SVMMemcpy": of(func(e *trace.Enqueue, a *clEnqueueSVMMemcpy) {
		e.TouchAt(locate(a.srcPtr), trace.Read, a.size)
		e.TouchAt(locate(a.dstPtr), trace.Write, a.size)
	}),
	"SVMMemFill": of(func(e *trace.Enqueue, a *clEnqueueSVMMemFill) { e.TouchAt(locate(a.svmPtr), trace.Write, a.size) }),
	"SVMMap": of(func(e *trace.Enqueue, a *clEnqueueSVMMap) {
		p := locate(a.svmPtr)
		e.Map(p.Shared(), uintptr(a.svmPtr), a.flags, trace.Span(p.Offset, a.size))
	}),
	"SVMUnmap": of(func(e *trace.Enqueue, a *clEnqueueSVMUnmap) { e.Unmap(locate(a.svmPtr).Shared(), uintptr(a.svmPtr)) }),
	"SVMFree":  of(describeFreeing),
	"NDRangeKernel": of(func(e *trace.Enqueue, a *clEnqueueNDRangeKernel) {
		e.Launch(recorder.Find(uintptr(a.kernel), trace.Kernel), array(a.globalWorkSize, a.workDim), array(a.localWorkSize, a.workDim))
	}),
	"Task": of(func(e *trace.Enqueue, a *clEnqueueTask) {
		e.Launch(recorder.Find(uintptr(a.kernel), trace.Kernel), []uint64{1}, nil)
	}),
	"NativeKernel":        ofType(driver.COMMAND_NATIVE_KERNEL),
	"MarkerWithWaitList":  ofType(driver.COMMAND_MARKER),
	"BarrierWithWaitList": ofType(driver.COMMAND_BARRIER),
	"Barrier":             ofType(driver.COMMAND_BARRIER),
	"Marker": of(func(e *trace.Enqueue, a *clEnqueueMarker) {
		e.Type, e.Handle = driver.COMMAND_MARKER, uintptr(*a.event)
	}),
	"WaitForEvents": func(e *trace.Enqueue, c *traced) { e.Type, e.After = driver.COMMAND_BARRIER, eventIDs(e.After, c, 2) },
}
