package cpu

import (
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// A launch is shared out as a run of consecutive blocks, a lane, for each thread.
// A thread does its own lane and then helps with the others. One counter for all
// would balance as well, but would deal the blocks differently at each launch, and
// moving data between the caches of two cores costs more than a second core gains.
//
// Every other launch runs its lanes backwards, a chunk at a time. It then starts on the data that
// its thread touched last, which going the same way each time would evict before it got there.

// lane is a launch narrowed to some of its blocks.
type lane struct {
	abi.Launch
	first  uint64                 // block
	_      [2 * cacheLine]byte    // after Launch.Next, which other threads read
	worker atomic.Pointer[worker] // that served this seat last
	// When the seat's thread came, had done this lane, and went.
	came, finished, went atomic.Int64
	_                    [cacheLine]byte
}

const (
	// keptEnd is how much of a lane of even work is left to the thread that has begun it. Helping would save
	// less than it costs to move the data there and back, and would delay that thread so that it needed help again.
	keptEnd = 30 * time.Microsecond
	// claimTime is the work that repays a claim, which waits for the stores before it and interrupts prefetching.
	claimTime = 6 * time.Microsecond
	// maxClaims, for a lane, is enough to make the threads end together.
	maxClaims = 96
)

// spread runs w's prepared launch on up to so many threads, and returns the time that it would take on one.
// The work is even if every item takes about as long.
func (f *function) spread(w *worker, threads int, cost time.Duration, even bool) (alone int64, err error) {
	l, m := &w.launch, f.machine
	if threads == 1 || l.Total <= l.Chunk {
		start := sched.Now()
		err = w.run(l, &l.Launch)
		return sched.Now() - start, err
	}
	threads = int(min(uint64(threads), l.Total))
	count := min(threads, sched.MaxSeats)
	laneTime := cost / time.Duration(count)
	chunk := (l.Total/uint64(count)-1)/uint64(min(laneTime/claimTime+1, maxClaims)) + 1
	if !even { // the cost is only a guess
		chunk = min(chunk, l.Chunk)
	}
	if l.machine, l.kept = m, 0; even {
		l.kept = uint64(float64(l.Total) * min(float64(keptEnd)/float64(cost+1), 1))
	}
	// Short and untried launches go forwards, so that a fault is mostly reported for the first item that has it.
	turns := laneTime >= claimTime && f.isTimed() && f.kernel.IgnoresOrder()
	l.cutIntoLanes(count, chunk, turns && m.passes.Add(1)%2 == 0)
	start := sched.Now()
	m.pool.Share(&l.job, l, threads-1, cost)
	if failure := l.failure.Swap(nil); failure != nil {
		err = *failure
	}
	if even { // the others' times include fetching the launch, so sharing would seem ever more worthwhile
		return (l.lanes[0].finished.Load() - l.lanes[0].came.Load()) * int64(count), err
	}
	for i := range l.lanes {
		if came := l.lanes[i].came.Load(); came >= start {
			alone += l.lanes[i].went.Load() - came
		}
	}
	return alone * int64(threads) / int64(count), err
}

func (l *launch) cutIntoLanes(count int, chunk uint64, backwards bool) {
	l.lanes = slices.Grow(l.lanes[:0], count)[:count]
	start, each, extra := uint64(0), l.Total/uint64(count), l.Total%uint64(count)
	for i := range l.lanes {
		part := &l.lanes[i]
		part.CopyFrom(&l.Launch)
		part.first, part.Chunk, part.Total = start, chunk, start+each
		if uint64(i) < extra {
			part.Total++
		}
		if backwards {
			part.Mirror = start + part.Total
		}
		*(*uint64)(unsafe.Pointer(&part.Next)) = start // an atomic store would wait for each lane's cache lines in turn
		start = part.Total
	}
}

func (l *launch) Share(seat int) {
	own := &l.lanes[seat]
	own.came.Store(sched.Now())
	w := l.machine.workers.acquire(own.worker.Load())
	defer w.release()
	own.worker.Store(w)
	for i := range l.lanes {
		part := &l.lanes[(seat+i)%len(l.lanes)]
		if next := part.Next.Load(); next < part.Total && (i == 0 || next == part.first || part.Total-next > l.kept) {
			if err := w.run(l, &part.Launch); err != nil {
				l.fail(err)
			}
		}
		if i == 0 {
			own.finished.Store(sched.Now())
		}
	}
	own.went.Store(sched.Now())
}

// fail keeps the first error, and lets no further block start.
func (l *launch) fail(err error) {
	l.failure.CompareAndSwap(nil, &err)
	for i := range l.lanes {
		l.lanes[i].Next.Store(l.Total)
	}
}
