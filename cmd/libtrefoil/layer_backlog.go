//go:build cgo && linux

package main

import (
	"sync"
	"sync/atomic"
	"time"
)

// Between calls to a GPU's driver, recording each as it returns takes over twice as long as recording
// many in a row. During an unbroken run of launches and the like, the layer therefore copies calls
// to a backlog. A timer records those on another thread, and so does any other crossing before it goes on.

const (
	// leastRun is the length of a run that has a backlog. In shorter ones, a crash loses no call.
	leastRun = 32
	// backlogTick is about what a crash or kill loses of longer ones.
	backlogTick = time.Millisecond
)

// A pointee is what the hook reads through a parameter: units of so many bytes, which another parameter counts.
type pointee struct {
	parameter, count string
	unit             uint8
}

var waitList = pointee{"event_wait_list", "num_events_in_wait_list", 8}

// deferrable has the functions that may join the backlog. Their hooks do not call the driver.
var deferrable = map[string][]pointee{
	"clEnqueueNDRangeKernel":   {{"global_work_size", "work_dim", 8}, {"local_work_size", "work_dim", 8}, waitList},
	"clEnqueueTask":            {waitList},
	"clEnqueueReadBuffer":      {waitList},
	"clEnqueueWriteBuffer":     {waitList},
	"clEnqueueCopyBuffer":      {waitList},
	"clEnqueueFillBuffer":      {waitList},
	"clEnqueueSVMMemcpy":       {waitList},
	"clEnqueueSVMMemFill":      {waitList},
	"clSetKernelArg":           {{"arg_value", "arg_size", 1}},
	"clSetKernelArgSVMPointer": {},
}

// A backlog is the core's end of the layer's ring of calls.
type backlog struct {
	added, taken, open *atomic.Uint32
	calls              []deferred

	taking sync.Mutex
	run    atomic.Int64
	timed  atomic.Bool
	ticked atomic.Uint32 // added, at the last tick
}

// catchUp records the calls that have been added so far.
func (b *backlog) catchUp() {
	end := b.added.Load()
	at := func(n uint32) *deferred { return &b.calls[n%uint32(len(b.calls))] }
	if b.taken.Load() == end {
		return
	}
	b.taking.Lock()
	defer b.taking.Unlock()
	for n := b.taken.Load(); int32(end-n) > 0; n = b.taken.Load() {
		f, c := at(n).unpack()
		if address := c.returnAddress(); knownSite(address) == nil {
			// Naming a site takes the dynamic linker's lock, which a thread that waits for ours may hold.
			b.taking.Unlock()
			siteAt(address)
			b.taking.Lock()
			continue
		}
		f.after(f, c)
		b.taken.Store(n + 1)
	}
}

// crossed follows a call that was recorded as it returned, and opens or closes the backlog.
func (b *backlog) crossed(f *function) {
	switch {
	case !f.defers:
		b.endRun()
	case b.run.Add(1) >= leastRun && b.open.Load() == 0 && recorder.SeesAll(): // else a hook may release an event
		if b.open.Store(1); !b.timed.Swap(true) {
			time.AfterFunc(backlogTick, b.tick)
		}
	}
}

func (b *backlog) endRun() {
	if b.run.Load() != 0 {
		b.run.Store(0)
		b.open.Store(0)
	}
}

// tick closes the backlog once the run has stopped, or when the program's thread should cross to ask after its commands.
func (b *backlog) tick() {
	switch added := b.added.Load(); {
	case b.ticked.Swap(added) == added:
		b.run.Store(0)
		fallthrough
	case recorder.Due():
		b.timed.Store(false)
		b.open.Store(0)
	default:
		time.AfterFunc(backlogTick, b.tick)
	}
	b.catchUp()
}
