package installed

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// BenchmarkAddedCost takes turns with a loop in C on one queue, since a driver's speed
// differs more from one process to the next than by what we add. An iteration is a turn each.
func BenchmarkAddedCost(b *testing.B) {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	var q *queue
	if with("", dev.Queue(), func(behind *queue) error { q = behind; return nil }) != nil {
		b.Skip("set TREFOIL_DEVICE to an installed device")
	}
	library := filepath.Join(b.TempDir(), "launches.so")
	if out, err := exec.Command(testenv.Need(b, "cc"), "-O2", "-shared", "-fPIC", "-o", library, "testdata/launches.c").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	c, launches := q.context, symbol(cl.Must(openLibrary(library)), "launches")
	program, buffer := cl.Must(dev.Build("kernel void empty(global uint *v) {}")), cl.Must(cl.NewBuffer[uint32](dev, 1))
	defer buffer.Close()
	k, raw := cl.Must(program.Kernel("empty")), cl.Must(c.create(clCreateKernel, uintptr(cl.Must(ProgramOf(program))), uintptr(cString("empty"))))
	defer c.do(clReleaseKernel, raw)
	memory := cl.Must(MemoryOf(buffer))
	cl.Must(0, c.call(clSetKernelArg, raw, 0, unsafe.Sizeof(memory), uintptr(unsafe.Pointer(&memory))))

	const count = 5000
	ctx, one := context.Background(), cl.Global(1).Local(1)
	compare := func(name string, run uintptr, events []uintptr, inGo func()) {
		b.Run(name, func(b *testing.B) {
			var ours, theirs, added []float64
			for b.Loop() {
				start := time.Now()
				code := callAppending(launches, nil, c.api[clEnqueueNDRangeKernel], c.api[clFinish], c.api[clReleaseEvent],
					q.lane, raw, count, run, uintptr(unsafe.Pointer(unsafe.SliceData(events))))
				cl.Must(0, clEnqueueNDRangeKernel.failure(int32(code)))
				middle := time.Now()
				for range count {
					inGo()
				}
				cl.Must(0, dev.Queue().Finish(ctx))
				g, c := float64(time.Since(middle))/count, float64(middle.Sub(start))/count
				ours, theirs, added = append(ours, g), append(theirs, c), append(added, g-c)
			}
			b.ReportMetric(median(ours), "ns/op")
			b.ReportMetric(median(theirs), "C-ns/op")
			b.ReportMetric(median(added), "added-ns/op")
		})
	}
	silent := dev.Queue().WithoutEvents()
	compare("batch", count, nil, func() { cl.Must(silent.Launch(k, one, buffer)) })
	compare("batch_events", count, make([]uintptr, count), func() { cl.Must(dev.Queue().Launch(k, one, buffer)) })
	compare("round_trip", 1, nil, func() { cl.Must(0, dev.Queue().Run(ctx, k, one, buffer)) })
}
