// Split shares one job between the CPU and a GPU: it finds the longest Collatz
// chain below ten million. Each device takes the next chunk when it has finished
// its last, so the faster one does more, and nobody need know how much faster it is.
//
//	split [DEVICE...]
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/cl"
	_ "github.com/trefoil-cl/trefoil/cl/installed" // for the GPU
)

const source = `
kernel void count_steps(global ushort *steps, ulong first) {
    ushort count = 0;
    for (ulong n = first + get_global_id(0); n > 1; count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    steps[get_global_id(0)] = count;
}`

// A job is steps[n] for every n. Devices share no memory, so the slice is where their results meet.
type job struct {
	steps     []uint16
	chunkSize int
	taken     atomic.Int64 // chunks
}

// A worker is a device that is ready for chunks.
type worker struct {
	dev    *cl.Device
	kernel *cl.Kernel
	buffer *cl.Buffer[uint16]
	done   int // numbers
}

// work does chunks on one device, starting with its own.
func (w *worker) work(ctx context.Context, j *job, chunk int) error {
	for q := w.dev.Queue(); chunk*j.chunkSize < len(j.steps); chunk = int(j.taken.Add(1)) - 1 {
		first := chunk * j.chunkSize
		part := j.steps[first:min(first+j.chunkSize, len(j.steps))]
		cl.Must(q.Launch(w.kernel, cl.Global(len(part)), w.buffer, first))
		if err := cl.Must(w.buffer.Read(q, part)).Wait(ctx); err != nil {
			return err
		}
		w.done += len(part)
	}
	return nil
}

func run(out io.Writer, choices []string, limit, chunkSize int) error {
	var workers []*worker
	for _, choice := range choices {
		dev, err := cl.Open(cl.Choose(choice))
		if err != nil {
			return err
		}
		defer dev.Close()
		// All build before any starts, since a driver's compiler may take longer than the job.
		workers = append(workers, &worker{dev, cl.Must(dev.BuildKernel(source)), cl.Must(cl.NewBuffer[uint16](dev, chunkSize)), 0})
	}

	j := &job{steps: make([]uint16, limit), chunkSize: chunkSize}
	j.taken.Store(int64(len(workers)))
	errs := make([]error, len(workers))
	var all sync.WaitGroup
	for i, w := range workers {
		all.Go(func() { errs[i] = w.work(context.Background(), j, i) })
	}
	all.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}

	most := slices.Max(j.steps)
	fmt.Fprintf(out, "Below %d, the longest chain starts at %d and has %d steps.\n", limit, slices.Index(j.steps, most), most)
	for _, w := range workers {
		fmt.Fprintf(out, "%9d numbers on %s\n", w.done, w.dev.Info().Name)
	}
	return nil
}

func main() {
	log.SetFlags(0)
	choices := os.Args[1:]
	if len(choices) == 0 {
		choices = []string{"cpu", "gpu"}
		if found, _ := cl.Devices(); !slices.ContainsFunc(found, func(d cl.DeviceInfo) bool { return d.Type == cl.GPU }) {
			log.Print("There is no GPU, so the CPU does it all.")
			choices = choices[:1]
		}
	}
	if err := run(os.Stdout, choices, 10_000_000, 1<<17); err != nil {
		log.Fatal(err)
	}
}
