package cl_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/trace/analysis"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

const doubling = `kernel void twice(global int *y, global int *x) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }`

// openTraced returns a device, and a function that analyses its trace so far.
func openTraced(t testing.TB) (dev *cl.Device, path string, analyse func() *analysis.Result) {
	path = filepath.Join(cl.Must(os.MkdirTemp("", "trace")), "run.trace")
	dev = cl.Must(cl.Open(cl.Trace(path)))
	t.Cleanup(func() {
		dev.Close()
		os.RemoveAll(filepath.Dir(path)) // Windows refuses, since a trace stays open
	})
	return dev, path, func() *analysis.Result { return cl.Must(analysis.Files([]string{path}, analysis.Options{})) }
}

func TestTraceFindsRace(t *testing.T) {
	dev, _, analyse := openTraced(t)
	q, k := cl.Must(dev.NewQueue(cl.OutOfOrder)), cl.Must(dev.BuildKernel(doubling))
	x, y, z := cl.Must(cl.Upload(dev, []int32{1, 2})), cl.Must(cl.NewBuffer[int32](dev, 2)), cl.Must(cl.NewBuffer[int32](dev, 2))
	first := cl.Must(q.Launch(k, cl.Global(2), y, x))
	cl.Must(q.After(first).Launch(k, cl.Global(2), z, y))
	if err := q.Finish(t.Context()); err != nil {
		t.Fatal(err)
	}
	if r := analyse(); len(r.Findings) != 0 || r.Commands[0].Name != "twice" || r.Commands[0].Count != 2 {
		t.Fatalf("findings %v, commands %v", r.Findings, r.Commands)
	}
	if _, err := first.Profile(); !errors.Is(err, cl.ErrNoProfile) || cl.Must(q.Flags()) != cl.OutOfOrder {
		t.Errorf("profiling shows: %v", err)
	}
	cl.Must(q.Launch(k, cl.Global(2), y, x))
	cl.Must(q.Launch(k, cl.Global(2), z, y))
	if f := analyse().Findings; len(f) != 1 || f[0].Kind != "race" || !strings.Contains(f[0].Steps[0].Site.String(), "cl/trace_test.go:") ||
		f[0].Steps[1].Site.Line != f[0].Steps[0].Site.Line+1 {
		t.Errorf("findings %v", f)
	}
}

func TestTraceFindsRaceOnWhatAKernelReaches(t *testing.T) {
	dev, _, analyse := openTraced(t)
	k := cl.Must(dev.BuildKernel(`typedef struct { global int *to; } ref; kernel void fetch(global int *y, global ref *r) { *y = *r->to; }`))
	x, y := cl.Must(cl.NewBuffer[int32](dev, 1, cl.Shared)), cl.Must(cl.NewBuffer[int32](dev, 1))
	cl.Must(dev.Queue().Task(k, y, cl.Must(cl.Upload(dev, []cl.Pointer[int32]{cl.Must(x.Pointer(0))})), cl.Reach(x)))
	cl.Must(x.Fill(cl.Must(dev.NewQueue()), 0))
	if f := analyse().Findings; len(f) != 1 || !strings.Contains(f[0].Title, "fetch and Fill") {
		t.Errorf("findings %v", f)
	}
}

func TestTraceFindsHang(t *testing.T) {
	dev, _, analyse := openTraced(t)
	gate := cl.Must(dev.NewUserEvent())
	marker := cl.Must(dev.Queue().After(gate).Marker())
	ended := make(chan error)
	go func() { ended <- marker.Wait(context.Background()) }()
	var found []*analysis.Finding
	for deadline := time.Now().Add(time.Minute); len(found) == 0 && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		found = analyse().Findings
	}
	if len(found) != 1 || found[0].Kind != "hang" {
		t.Errorf("findings %v", found)
	}
	if err := errors.Join(gate.Complete(), <-ended); err != nil || len(analyse().Findings) != 0 {
		t.Errorf("afterwards: %v, %v", err, analyse().Findings)
	}
}

func TestTraceCaptures(t *testing.T) {
	t.Setenv("TREFOIL_TRACE_CAPTURE", "twice:3")
	dev, path, _ := openTraced(t)
	q, k := dev.Queue(), cl.Must(dev.BuildKernel(doubling))
	x, y := cl.Must(cl.Upload(dev, []int32{1, 2})), cl.Must(cl.NewBuffer[int32](dev, 2))
	cl.Must(q.Task(k, y, x)) // a task counts as a launch
	cl.Must(q.Launch(k, cl.Global(2), y, x))
	cl.Must(q.Launch(k, cl.Global(2), x, y))
	if err := q.Finish(t.Context()); err != nil {
		t.Fatal(err)
	}
	replay := cl.Must(cl.Must(workload.Load(path + ".twice.cl")).Prepare(dev))
	cl.Must(replay.Run(t.Context()))
	if got := cl.Must(replay.Read(0)).(workload.Numbers[int32]); got[0] != 4 || got[1] != 8 {
		t.Errorf("the replay gave %v, want [4 8]", got)
	}
}

// BenchmarkTracedLaunch compares a traced launch with one that the program profiles itself.
func BenchmarkTracedLaunch(b *testing.B) {
	traced, _, _ := openTraced(b)
	for i, q := range []*cl.Queue{open(b, cl.Profiling).q, traced.Queue().WithoutEvents()} {
		k, x := cl.Must(q.Device().BuildKernel(doubling)), cl.Must(cl.NewBuffer[int32](q.Device(), 1))
		b.Run([...]string{"profiled", "traced"}[i], func(b *testing.B) {
			events := make([]cl.Event, 1000)
			for left := b.N; left > 0; left -= len(events) {
				batch := events[:min(left, len(events))]
				for j := range batch {
					batch[j] = cl.Must(q.Launch(k, cl.Global(1), x, x))
				}
				cl.Must(0, q.Finish(background))
				for j := 0; i == 0 && j < len(batch); j++ {
					cl.Must(batch[j].Profile())
				}
			}
		})
	}
}
