package cpu

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/pages"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// BenchmarkSpread shows where the time of a compute-bound launch on all processors goes, in medians:
//   - speedup over one thread, and how many threads took part;
//   - the µs from the enqueue until the first thread comes, and from then until the last does;
//   - the µs from when the first runs out of work until the last does, and from then until Finish returns;
//   - work, the threads' time over that of one alone, which exceeds 1 if they share cores or run slower together.
func BenchmarkSpread(b *testing.B) {
	const source = `kernel void k(global float *p, uint n) {
		float x = get_local_id(0);
		for (uint i = 0; i < n; i++) x = x * 0.5f + 1;
		p[get_global_id(0)] = x;
	}`
	m := theMachine()
	q, k := queueAndKernel(fromEnvironment(), source)
	for _, groupsEach := range []uint64{4, 256} {
		r := driver.Range{Dims: 1, Global: [3]uint64{64 * groupsEach * uint64(m.processors)}, Local: [3]uint64{64}, HasLocal: true}
		trips := uint32(200_000 / groupsEach)
		if err := cmp.Or(k.SetMem(0, must(q.Context().NewBuffer(0, 4*r.Global[0], driver.Host{}))),
			k.SetValue(1, []byte{byte(trips), byte(trips >> 8), 0, 0})); err != nil {
			b.Fatal(err)
		}
		run := func(r driver.Range) (start, end int64) {
			start = sched.Now()
			must(q.Launch(k, r, driver.Order{}))
			if err := q.Finish(context.Background()); err != nil {
				b.Fatal(err)
			}
			return start, sched.Now()
		}
		b.Run(fmt.Sprint(groupsEach, "_groups_a_thread"), func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
			sched.SpareProcessor() // as the command and the platform do
			samples := map[string][]float64{}
			note := func(unit string, value float64) { samples[unit] = append(samples[unit], value) }
			alone := timeAlone(m, func() { run(r) })
			for b.Loop() {
				start, end := run(r)
				came, went := seatTimes(m, start)
				if len(came) == 0 {
					b.Skip("this machine has one processor")
				}
				var busy int64
				for i := range came {
					busy += went[i] - came[i]
				}
				note("speedup", alone/float64(end-start))
				note("threads", float64(len(came)))
				note("work", float64(busy)/alone)
				note("µs-first-comes", float64(slices.Min(came)-start)/1e3)
				note("µs-last-comes", float64(slices.Max(came)-slices.Min(came))/1e3)
				note("µs-tail", float64(slices.Max(went)-slices.Min(went))/1e3)
				note("µs-return", float64(end-slices.Max(went))/1e3)
			}
			for unit, values := range samples {
				b.ReportMetric(median(values), unit)
			}
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// timeAlone runs a launch with a pool that has no helpers.
func timeAlone(m *machine, launch func()) float64 {
	defer func(pool *sched.Pool) { m.pool = pool }(m.pool)
	m.pool = sched.NewPool(1)
	times := make([]float64, 15)
	for i := range times {
		start := sched.Now()
		launch()
		times[i] = float64(sched.Now() - start)
	}
	return median(times)
}

// seatTimes returns when threads came to, and went from, the launch that was spread since start.
func seatTimes(m *machine, start int64) (came, went []int64) {
	for _, w := range m.workers.list() {
		for i := range w.launch.lanes {
			if lane := &w.launch.lanes[i]; lane.came.Load() >= start {
				came, went = append(came, lane.came.Load()), append(went, lane.went.Load())
			}
		}
	}
	return came, went
}

func TestLanesCoverALaunchInEitherDirection(t *testing.T) {
	const source = `kernel void k(global uint *count, global uint *turn) {
		size_t group = get_group_id(0) + get_num_groups(0) * get_group_id(1);
		turn[group] += ++*count;
	}`
	best := must(target.Choose(""))
	if best == target.Interp {
		t.Skip("the interpreter goes forwards only")
	}
	program, _, err := compiler.Build(compiler.Source{Text: source}, "")
	k := must(engine.Load(must(program, err), engine.Options{Target: best})).Kernel(0)
	for _, test := range []struct {
		backwards bool
		want      []uint32
	}{{false, []uint32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}, {true, []uint32{5, 3, 4, 1, 2, 10, 8, 9, 6, 7}}} {
		m, args := testMachine(), new([2]abi.Buffer)
		memory := (*[11]uint32)(must(m.Allocate(44, true)))
		address := uint64(uintptr(unsafe.Pointer(memory)))
		args[0], args[1] = abi.Buffer{Address: address, Size: 4}, abi.Buffer{Address: address + 4, Size: 40}
		l := &launch{machine: m, args: unsafe.Slice((*byte)(unsafe.Pointer(args)), unsafe.Sizeof(*args))}
		l.Dims, l.Global, l.Local, l.Args = 2, [3]uint64{5, 2, 1}, [3]uint64{1, 1, 1}, uint64(pages.Address(l.args))
		l.variant = must(k.Prepare(&l.Launch, l.args, 2))
		l.cutIntoLanes(2, 2, test.backwards)
		l.Share(0)
		if got := memory[1:]; !slices.Equal(got, test.want) {
			t.Errorf("backwards %v: the groups' turns were %v, not %v", test.backwards, got, test.want)
		}
	}
}

// Going backwards, the last group would wait for ever for one that nobody has started.
func TestGroupsThatWaitForEarlierOnesGoForwards(t *testing.T) {
	const source = `kernel void k(volatile global uint *done) {
		while (atomic_or(done, 0) < get_group_id(0)) {}
		atomic_inc(done);
	}`
	m := testMachine()
	m.processors, m.memoryBytes = 2, 1<<30
	q, k := queueAndKernel(core.NewPlatform(&device{machine: m, target: must(target.Choose(""))}, m.pool), source)
	for range 4 {
		done := make([]uint32, 1)
		must(0, k.SetMem(0, must(q.Context().NewBuffer(driver.MEM_USE_HOST_PTR, 4, driver.HostOf(done)))))
		must(q.Launch(k, driver.Range{Dims: 1, Global: [3]uint64{200}, Local: [3]uint64{1}, HasLocal: true}, driver.Order{Block: true}))
		if done[0] != 200 {
			t.Fatalf("%d groups of 200 ran", done[0])
		}
	}
}

func queueAndKernel(p *core.Platform, source string) (*core.Queue, driver.Kernel) {
	devices := must(p.Devices())
	c := must(p.NewContext(devices, driver.ContextOptions{}))
	program := must(c.NewProgram("", source))
	must(program.Build(""))
	return must(c.NewQueue(devices[0], 0)).(*core.Queue), must(program.NewKernel("k"))
}
