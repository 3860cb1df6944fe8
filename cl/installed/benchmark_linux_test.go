package installed

import (
	"context"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

// BenchmarkAddedCost times launches with the driver's part replaced by a C function that only returns 0.
func BenchmarkAddedCost(b *testing.B) {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	handles, err := ContextOf(dev)
	if err != nil {
		b.Skip("set TREFOIL_DEVICE to an installed device")
	}
	k, buffer := cl.Must(dev.BuildKernel("kernel void empty(global uint *v) {}")), cl.Must(cl.NewBuffer[uint32](dev, 1))
	a := &cl.Must(findDevice(uintptr(handles.Device))).platform.api
	defer func(original api) { *a = original }(*a)
	for _, e := range []entry{clEnqueueNDRangeKernel, clFlush, clFinish, clGetEventInfo, clReleaseEvent} {
		a[e] = symbol(cl.Must(openLibrary("libm.so.6")), "fegetround")
	}
	run := func(name string, q *cl.Queue) {
		b.Run(name, func(b *testing.B) {
			for left := b.N; left > 0; left -= 10_000 {
				for range min(left, 10_000) {
					cl.Must(q.Launch(k, cl.Global(1).Local(1), buffer))
				}
				cl.Must(0, q.Finish(context.Background()))
			}
		})
	}
	run("batch", dev.Queue().WithoutEvents())
	run("batch_events", dev.Queue())
}
