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
}

// spread runs w's prepared launch on up to so many threads, and returns how many took part.
func (m *machine) spread(w *worker, threads int, cost time.Duration) (int, error) {
	l := &w.launch
	if threads == 1 || l.Total <= l.Chunk {
		return 1, w.run(l, &l.Launch)
	}
	claims := (l.Total-1)/l.Chunk + 1
	threads = int(min(uint64(threads), claims))
	count := min(threads, sched.MaxSeats)
	l.machine, l.lanes = m, slices.Grow(l.lanes[:0], count)[:count]
	start, each, extra := uint64(0), claims/uint64(count), claims%uint64(count)
	for i := range l.lanes {
		part := &l.lanes[i].Launch
		*(*launchBytes)(unsafe.Pointer(part)) = *(*launchBytes)(unsafe.Pointer(&l.Launch))
		part.Next.Store(start)
		if start += each * l.Chunk; uint64(i) < extra {
			start += l.Chunk
		}
		part.Total = min(start, l.Total)
	}
	m.pool.Share(&l.job, l, threads-1, cost)
	threads = int(l.threads.Swap(0))
	if failure := l.failure.Swap(nil); failure != nil {
		return threads, *failure
	}
	return threads, nil
}

// launchBytes lets a launch that nobody is running be copied, counter and all.
type launchBytes [unsafe.Sizeof(abi.Launch{})]byte

func (l *launch) Share(seat int) {
	l.threads.Add(1)
	w := l.machine.workers.acquire(l.lanes[seat].worker.Load())
	defer w.release()
	l.lanes[seat].worker.Store(w)
	for i := range l.lanes {
		part := &l.lanes[(seat+i)%len(l.lanes)].Launch
		if part.Next.Load() >= part.Total {
			continue
		}
		if err := w.run(l, part); err != nil {
			l.fail(err)
		}
	}
}

// fail keeps the first error, and lets no further block start.
func (l *launch) fail(err error) {
	l.failure.CompareAndSwap(nil, &err)
	for i := range l.lanes {
		l.lanes[i].Next.Store(l.Total)
	}
}
