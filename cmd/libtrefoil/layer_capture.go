//go:build cgo && linux

package main

import (
	"runtime/cgo"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

// A capturing is a launch whose wait list has been replaced by the reads of its buffers.
type capturing struct {
	*trace.Capture
	given order
	reads []uintptr
}

func beginCapture(f *function, c *traced) {
	var offset, local []uint64
	global, after := []uint64{1}, argument[order](c, f.waitsAt)
	if f.name == "clEnqueueNDRangeKernel" {
		a := frameOf[clEnqueueNDRangeKernel](c)
		dims := min(a.workDim, 3)
		offset, global, local = array(a.globalWorkOffset, dims), array(a.globalWorkSize, dims), array(a.localWorkSize, dims)
	}
	capture := recorder.Capture(recorder.Find(c.word(2), trace.Kernel), offset, global, local)
	if capture == nil {
		return
	}
	reads := allocate[uintptr](uint64(len(capture.Args) + 1))[:0]
	for i := range capture.Args {
		if arg := &capture.Args[i]; arg.Memory != nil {
			arg.Value, reads = allocate[byte](arg.Memory.Size), reads[:len(reads)+1]
			if code := readLater(c.word(1), arg.Native.(uintptr), arg.Value, after, &reads[len(reads)-1]); code != 0 {
				capture.Finish(driver.Code(code)) // earlier reads may still be using their memory
				return
			}
		}
	}
	*c.memo() = uint64(cgo.NewHandle(&capturing{capture, *after, reads}))
	if len(reads) > 0 {
		after.waits, *argument[*uintptr](c, f.waitsAt+1) = uint32(len(reads)), &reads[0]
	}
}

// endCapture takes the launch's ticket, or nil if it was refused.
func endCapture(f *function, c *traced, launch trace.Ticket) trace.Ticket {
	h := cgo.Handle(*c.memo())
	defer h.Delete()
	capture := h.Value().(*capturing)
	*argument[order](c, f.waitsAt) = capture.given
	for _, read := range capture.reads {
		releaseEvent(read)
	}
	free(&capture.reads[:1][0])
	if launch == nil {
		capture.Finish(driver.Code(c.failure()))
		return nil
	}
	return capture.After(launch, func() {
		for _, arg := range capture.Args {
			if arg.Memory != nil {
				free(&arg.Value[0])
			}
		}
	})
}
