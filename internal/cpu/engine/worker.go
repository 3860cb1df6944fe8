package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/jit"
	"github.com/trefoil-cl/trefoil/internal/pages"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

const (
	// keptScratch is the most scratch memory that a worker holds on to between launches.
	keptScratch = 16 << 20
	// briefRun is the longest that a launch may run without telling the Go scheduler, or being timed.
	briefRun = 10 * time.Microsecond
	// After a run of LongRun, a variant's runs are taken to be long until longCredit in a row are not.
	LongRun    = 300 * time.Microsecond
	longCredit = 8
)

// fewCores is set where the share of a core that jit.Code.CallLong saves is worth its cost to every worker.
var fewCores = runtime.NumCPU() <= 4

// Worker is what one thread needs to run launches, one at a time: a stack and
// scratch memory, both made at first use. The zero value is ready.
type Worker struct {
	// Brief says that the next Run has no loops, and has been timed at less than LongRun. The Go scheduler
	// is then not told of it: that would keep its monitor polling, which takes a fifth of a core.
	Brief bool

	stack    *jit.Stack
	changing sync.Mutex // guards stack against Cancel
	scratch  pages.Region
	stop     atomic.Bool
	piece    *abi.Launch // the blocks that one side of a trial is given
}

// Run claims and runs blocks of a prepared launch until none is left; others may
// still be running theirs. After an error no further block starts on any thread.
// The launch and the memory it names must be on the heap or outside Go.
func (v *Variant) Run(l *abi.Launch, w *Worker) error {
	if w.stop.Load() {
		if w.stop.Store(false); w.stack != nil {
			w.stack.Resume()
		}
	}
	var err error
	switch p := v.kernel.program; {
	case v.trial != nil:
		v, err = v.trial.run(l, w)
	case v.sanitizer != nil:
		err = v.runSanitized(l, w)
	case p.options.Target == target.Interp:
		err = v.kernel.interpreter().RunKernelUntil(&w.stop, 0, l, p.addresses)
	default:
		err = v.execute(l, w)
	}
	runtime.KeepAlive(v)
	if err != nil {
		l.Next.Store(l.Total)
		return v.explain(err)
	}
	return nil
}

func (v *Variant) execute(l *abi.Launch, w *Worker) error {
	before := spmd.Slack + int(abi.RoundUp(l.LocalBytes, abi.Alignment))
	size := before + int(v.layout.Scratch) + spmd.Slack
	if len(w.scratch.Bytes) < size {
		w.scratch.Free()
		var err error
		if w.scratch, err = pages.Allocate(max(size, 256<<10)); err != nil {
			return err
		}
	}
	// A masked access that reaches into a page that was never touched is very slow.
	w.scratch.Bytes[spmd.Slack-1], w.scratch.Bytes[size-spmd.Slack] = 0, 0
	scratch := (*spmd.Violation)(unsafe.Pointer(&w.scratch.Bytes[before]))
	*scratch = spmd.Violation{}
	status, err := v.enter(l, w, uintptr(unsafe.Pointer(scratch)))
	if err == nil && status != 0 {
		err = v.outOfBounds(l, scratch)
	}
	if size > keptScratch {
		w.scratch.Free()
	}
	return err
}

func (v *Variant) enter(l *abi.Launch, w *Worker, scratch uintptr) (uint64, error) {
	defer runtime.KeepAlive(l)
	launch := uintptr(unsafe.Pointer(l))
	if v.emulated != nil {
		return v.emulated.CallUntil(&w.stop, 0, uint64(launch), uint64(scratch))
	}
	stack, err := w.ownStack()
	if err != nil {
		return 0, err
	}
	if d, bounded := v.kernel.Estimate(l.Global[0] * l.Global[1] * l.Global[2]); bounded && d < briefRun {
		return v.code.CallBrief(stack, launch, scratch)
	}
	call, credit := (*jit.Code).Call, v.longRuns.Load()
	if w.Brief {
		call = (*jit.Code).CallBrief
	} else if credit > 0 {
		call = (*jit.Code).CallLong
	}
	if !v.isWarming() && !fewCores {
		return call(v.code, stack, launch, scratch)
	}
	start := sched.Now()
	status, err := call(v.code, stack, launch, scratch)
	spent := sched.Now() - start
	if spent >= int64(LongRun) && fewCores {
		v.longRuns.Store(longCredit)
	} else if credit > 0 {
		v.longRuns.Add(-1)
	}
	if v.isWarming() {
		v.warming.spent.Add(spent)
	}
	return status, err
}

func (w *Worker) ownStack() (*jit.Stack, error) {
	if w.stack != nil {
		return w.stack, nil
	}
	stack, err := jit.NewStack()
	if err == nil {
		w.changing.Lock()
		w.stack = stack
		w.changing.Unlock()
	}
	return stack, err
}

// Cancel makes the Run in progress, if any, return ErrCancelled soon. Any goroutine may call it.
func (w *Worker) Cancel() {
	w.changing.Lock()
	defer w.changing.Unlock()
	if w.stack != nil {
		w.stack.Cancel()
	}
	// This comes last, so that the next Run is sure to undo the above.
	w.stop.Store(true)
}
