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

// lane is a launch narrowed to some of its blocks.
type lane struct {
	abi.Launch
	_      [2 * cacheLine]byte    // after Launch.Next, which its thread writes
	worker atomic.Pointer[worker] // that served this seat last
	took   int64                  // the leader, if this is its own
}

// maxWholeLane is the time up to which a lane of even work is claimed whole. Taking over
// the end of one that has begun would save less than it costs to move its data there and back.
const maxWholeLane = 50 * time.Microsecond

// spread runs w's prepared launch on up to so many threads, and returns the time that it would take on one.
// The work is even if every item takes about as long.
func (m *machine) spread(w *worker, threads int, cost time.Duration, even bool) (alone int64, err error) {
	l := &w.launch
	if threads == 1 || l.Total <= l.Chunk {
		start := sched.Now()
		err = w.run(l, &l.Launch)
		return sched.Now() - start, err
	}
	claims := (l.Total-1)/l.Chunk + 1
	threads = int(min(uint64(threads), claims))
	count := min(threads, sched.MaxSeats)
	l.machine, l.even, l.lanes = m, even, slices.Grow(l.lanes[:0], count)[:count]
	start, each, extra := uint64(0), claims/uint64(count), claims%uint64(count)
	for i := range l.lanes {
		part := &l.lanes[i].Launch
		*(*launchBytes)(unsafe.Pointer(part)) = *(*launchBytes)(unsafe.Pointer(&l.Launch))
		part.Next.Store(start)
		if start += each * l.Chunk; uint64(i) < extra {
			start += l.Chunk
		}
		part.Total = min(start, l.Total)
		if even && cost < maxWholeLane*time.Duration(count) {
			part.Chunk *= each + 1
		}
	}
	m.pool.Share(&l.job, l, threads-1, cost)
	if failure := l.failure.Swap(nil); failure != nil {
		err = *failure
	}
	if even { // the others' times include fetching the launch, so sharing would seem ever more worthwhile
		return l.lanes[0].took * int64(count), err
	}
	return l.busy.Swap(0), err
}

// launchBytes lets a launch that nobody is running be copied, counter and all.
type launchBytes [unsafe.Sizeof(abi.Launch{})]byte

func (l *launch) Share(seat int) {
	start := sched.Now()
	w := l.machine.workers.acquire(l.lanes[seat].worker.Load())
	defer w.release()
	for i := range l.lanes {
		part := &l.lanes[(seat+i)%len(l.lanes)].Launch
		if part.Next.Load() >= part.Total {
			continue
		}
		if err := w.run(l, part); err != nil {
			l.fail(err)
		}
		if seat == 0 && i == 0 {
			l.lanes[0].took = sched.Now() - start
		}
	}
	if l.lanes[seat].worker.Load() != w {
		l.lanes[seat].worker.Store(w)
	}
	if !l.even {
		l.busy.Add(sched.Now() - start)
	}
}

// fail keeps the first error, and lets no further block start.
func (l *launch) fail(err error) {
	l.failure.CompareAndSwap(nil, &err)
	for i := range l.lanes {
		l.lanes[i].Next.Store(l.Total)
	}
}
