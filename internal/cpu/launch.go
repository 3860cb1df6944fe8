package cpu

import (
	"math"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/pages"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

type executable struct {
	machine   *machine
	program   *engine.Program
	functions []func() *function
}

func (d *device) Load(p *compiler.Program, o driver.ContextOptions) (core.Executable, error) {
	loaded, err := engine.Load(p, engine.Options{
		Target: d.target, Bounds: o.CheckBounds, Sanitize: o.Sanitize,
		Cache: d.cache, CacheBytes: min(d.cacheBytes, maxCached), PerfMap: d.perfMap,
	})
	if err != nil {
		return nil, err
	}
	e := &executable{machine: d.machine, program: loaded}
	for i := range p.Kernels() {
		e.functions = append(e.functions, sync.OnceValue(func() *function { return &function{executable: e, kernel: loaded.Kernel(i)} }))
	}
	return e, nil
}

func (e *executable) Function(i int) core.Function { return e.functions[i]() }

type function struct {
	*executable
	kernel *engine.Kernel
	// nanosPerItem holds the bits of what the latest timed launch would take on one thread, or zero.
	nanosPerItem atomic.Uint64
	threads      atomic.Int32 // that the latest bounded launch to be shared was given
}

func (f *function) Limits() driver.KernelLimits {
	k := f.kernel
	return driver.KernelLimits{
		MaxGroupSize: engine.MaxGroupSize, GroupSizeMultiple: uint64(k.Lanes), SubGroupSize: uint64(k.SubGroupSize),
		LocalMemory: uint64(k.LocalBytes), PrivateMemory: uint64(k.PrivateBytes),
	}
}

func (f *function) LocalSize(global [3]uint64, units int) [3]uint64 {
	return f.kernel.LocalSize(global, units)
}

const (
	// A bounded launch is timed from this cost on, since counting instructions says little about memory.
	minTimed = time.Microsecond
	// From this cost on it repays sharing, at least with helpers that are awake.
	minSpread = 12 * time.Microsecond
	// threadCost is about what each further thread adds to a launch, in traffic between caches.
	threadCost = 400 * time.Nanosecond
)

func (f *function) Estimate(items uint64) (time.Duration, bool) {
	cost, bounded := f.kernel.Estimate(items)
	bounded = bounded && !f.kernel.Prints // the output may block
	if bounded && cost < minTimed {
		return cost, true
	}
	nanos := math.Float64frombits(f.nanosPerItem.Load())
	if nanos == 0 && !bounded {
		return time.Millisecond, false // it has to be compiled
	}
	return max(cost, time.Duration(min(nanos*float64(items), float64(time.Hour)))), bounded
}

func (f *function) isTimed() bool { return f.nanosPerItem.Load() != 0 }

// threadsFor minimises cost/threads + threads*threadCost. It keeps its last answer
// if that is near enough, since any other would deal the data to different caches.
func (f *function) threadsFor(cost time.Duration) int {
	if cost < minSpread {
		return 1
	}
	best, last := int32(min(math.Sqrt(float64(cost/threadCost)), float64(f.machine.processors))), f.threads.Load()
	if 2*best > 3*last || 3*best < 2*last || int(best) == f.machine.processors {
		last = best
		f.threads.Store(best)
	}
	return int(last)
}

// launch is the state that the threads of a launch share.
type launch struct {
	abi.Launch
	lanes   []lane
	machine *machine
	variant *engine.Variant
	stop    *atomic.Bool
	args    []byte // aligned as any argument needs
	print   printBuffer
	job     sched.Job
	brief   bool                  // as engine.Worker.Brief, for each lane
	kept    uint64                // the blocks in keptEnd
	failure atomic.Pointer[error] // the first
}

// prepared is a short launch that repeats, and so is prepared only once.
type prepared struct {
	launch
	worker *worker
}

func (f *function) Run(request *core.Launch) (err error) {
	if request.Repeats && request.Bounded && request.Cost < minTimed {
		err = f.repeat(request)
	} else {
		last, _ := request.Hint.(*worker)
		w := f.machine.workers.acquire(last)
		if w != last {
			request.Hint = w
		}
		err = f.lead(w, request)
		w.launch.variant, w.launch.stop = nil, nil
		w.release()
	}
	if err != nil {
		return driver.Errorf(driver.OUT_OF_RESOURCES, "%w", err)
	}
	return nil
}

func (f *function) repeat(request *core.Launch) (err error) {
	p, _ := request.Hint.(*prepared)
	if p == nil {
		p = new(prepared)
		p.describe(f, request)
		if p.variant, err = f.kernel.Prepare(&p.Launch, p.args, 1); err != nil {
			return err
		}
		request.Hint = p
	}
	p.Next.Store(0)
	p.worker = f.machine.workers.acquire(p.worker)
	err = p.variant.Run(&p.Launch, &p.worker.engine)
	p.worker.release()
	return err
}

func (f *function) lead(w *worker, request *core.Launch) (err error) {
	l := &w.launch
	l.describe(f, request)
	threads := request.Units
	if request.Bounded {
		threads = min(threads, f.threadsFor(request.Cost))
	}
	if f.kernel.Prints {
		if l.Print, err = l.print.open(); err != nil {
			return err
		}
		defer l.print.deliver(request.Output, f.program)
	}
	if l.variant, err = f.kernel.Prepare(&l.Launch, l.args, threads); err != nil {
		return err
	}
	request.Compiled = l.variant.Compiled
	if request.Rules != nil {
		l.variant = l.variant.Under(request.Rules)
	}
	l.brief = request.Bounded && f.isTimed() && request.Cost < engine.LongRun*time.Duration(min(uint64(threads), l.Total))
	if request.Bounded && request.Cost < minTimed {
		return w.run(l, &l.Launch)
	}
	alone, err := f.spread(w, threads, request.Cost, request.Bounded)
	if err == nil {
		items := l.Global[0] * l.Global[1] * l.Global[2]
		f.nanosPerItem.Store(math.Float64bits(float64(max(alone, 1)) / float64(items)))
	}
	return err
}

func (l *launch) describe(f *function, r *core.Launch) {
	if cap(l.args) < len(r.Args) {
		l.args = make([]byte, len(r.Args)+2*abi.Alignment)
		l.args = l.args[-pages.Address(l.args)%abi.Alignment:]
	}
	l.args = l.args[:len(r.Args)]
	copy(l.args, r.Args)
	l.Dims = uint64(r.Dims)
	for d := range l.Global { // by words, as they were written
		l.Offset[d], l.Global[d], l.Local[d] = r.Offset[d], r.Global[d], r.Local[d]
	}
	if !r.HasLocal && f.kernel.SeesGroups() { // chosen here, so as not to depend on how many threads take part
		l.Local = f.LocalSize(r.Global, r.Units)
	}
	l.Loose, l.Shared, l.SharedCount = r.Loose, uint64(uintptr(unsafe.Pointer(unsafe.SliceData(r.Shared)))), uint64(len(r.Shared))
	l.Args, l.LocalBytes, l.Print, l.stop = uint64(pages.Address(l.args)), r.LocalBytes, 0, r.Stop
}
