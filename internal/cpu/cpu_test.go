package cpu

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

func TestTheEnvironmentChoosesTheTarget(t *testing.T) {
	for _, want := range target.Available() {
		t.Setenv("TREFOIL_TARGET", want.String())
		devices, err := fromEnvironment().Devices()
		if err != nil || !strings.HasSuffix(devices[0].Describe().Name, "("+want.String()+")") {
			t.Errorf("for %v: got %v, %v", want, devices, err)
		}
	}
	t.Setenv("TREFOIL_TARGET", "vax")
	if _, err := fromEnvironment().Devices(); !errors.Is(err, driver.DEVICE_NOT_FOUND) || !strings.Contains(err.Error(), "vax") {
		t.Errorf("for an unknown target: got %v", err)
	}
}

// fromEnvironment returns the platform that the faces would use.
func fromEnvironment() *core.Platform { return PlatformFor(Environment(os.Getenv)) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestSpreadLaunchesRunEachItemOnce(t *testing.T) {
	const source = `kernel void k(global uint *p, uint n) {
		for (uint i = 0; i < n; i++) p[get_global_id(0) + get_global_size(0) * get_global_id(1)] += 1 + GROUPED;
	}`
	m, random := testMachine(), rand.New(rand.NewPCG(5, 6))
	m.memoryBytes, m.processors = 1<<30, 1
	for i, chosen := range slices.Repeat(target.Available(), 2) {
		m.processors = []int{3, 7, sched.MaxSeats + 5}[i%3]
		p := core.NewPlatform(&device{machine: m, target: chosen}, m.pool)
		devices := must(p.Devices())
		c := must(p.NewContext(devices, driver.ContextOptions{CheckBounds: true}))
		q, program := must(c.NewQueue(devices[0], 0)), must(c.NewProgram("", source))
		must(program.Build([]string{"-DGROUPED=0", "-DGROUPED=get_local_id(2)"}[i/len(target.Available())]))
		k := must(program.NewKernel("k"))
		for round := range 30 {
			size := [3]uint64{4 + 4*random.Uint64N(200), 1 + random.Uint64N(20)}
			counts, short := make([]uint32, size[0]*size[1]), uint64(round%5/4)
			host := driver.HostOf(counts)
			if err := errors.Join(k.SetMem(0, must(c.NewBuffer(driver.MEM_USE_HOST_PTR, host.Size-4*short, host))), k.SetValue(1, []byte{1, 0, 0, 0})); err != nil {
				t.Fatal(err)
			}
			_, err := q.Launch(k, driver.Range{Dims: 2, Global: size, Local: [3]uint64{4, 1}, HasLocal: true}, driver.Order{Block: true})
			if errors.Is(err, engine.ErrFault) != (short == 1) || slices.Max(counts) > 1 || short == 0 && slices.Min(counts) != 1 {
				t.Fatalf("%v on %d threads, %v items: counts from %d to %d, and %v", chosen, m.processors, size, slices.Min(counts), slices.Max(counts), err)
			}
		}
	}
}

// compileClock notes when code was last loaded, by standing in for perf's map file.
type compileClock struct{ last int64 }

func (c *compileClock) Write(line []byte) (int, error) {
	c.last = sched.Now()
	return len(line), nil
}

func TestALaunchStartsAfterItsKernelIsCompiled(t *testing.T) {
	best := must(target.Choose(""))
	if best == target.Interp {
		t.Skip("this processor runs no machine code")
	}
	m, clock := testMachine(), new(compileClock)
	m.memoryBytes, m.processors = 1<<30, 1
	p := core.NewPlatform(&device{machine: m, target: best, perfMap: clock}, m.pool)
	devices := must(p.Devices())
	c := must(p.NewContext(devices, driver.ContextOptions{}))
	q, program := must(c.NewQueue(devices[0], driver.QUEUE_PROFILING_ENABLE)), must(c.NewProgram("", "kernel void k() {}"))
	must(program.Build(""))
	k := must(program.NewKernel("k"))
	// The first launch is queued. The second is known to be short and runs at once, but needs a variant of its own.
	for dims := 1; dims <= 2; dims++ {
		e := must(q.Launch(k, driver.Range{Dims: dims, Global: [3]uint64{1, 1}}, driver.Order{Block: true, Event: true}))
		times, compiled := must(e.Profile()), uint64(clock.last)
		if !slices.IsSorted([]uint64{times.Submitted, compiled, times.Started, times.Ended}) {
			t.Errorf("launch %d was compiled at %d, and has the times %+v", dims, compiled, times)
		}
	}
}
