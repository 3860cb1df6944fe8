package cl

import (
	"runtime"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Asking the collector to watch an object, and then to stop, costs as much as making a small
// buffer. So the newest handles wait in a nursery, where many are closed. One that is
// still open when it is pushed out, or at the next collection, is watched from then on.
var nursery struct {
	handles [8]atomic.Pointer[handle]
	next    atomic.Uint32
	armed   atomic.Bool // the next collection will empty it
}

func nurse(h *handle) {
	nursery.handles[nursery.next.Add(1)%uint32(len(nursery.handles))].Swap(h).watch()
	if !nursery.armed.Load() && nursery.armed.CompareAndSwap(false, true) {
		afterCollection(func() {
			nursery.armed.Store(false)
			emptyNursery()
		})
	}
}

func emptyNursery() {
	for i := range nursery.handles {
		nursery.handles[i].Swap(nil).watch()
	}
}

// afterCollection has f called once the collector has next run.
func afterCollection(f func()) { runtime.AddCleanup(new(*byte), func(f func()) { f() }, f) }

// watch has the collector release the object of an open handle that becomes unreachable.
func (h *handle) watch() {
	if h != nil && h.tryAcquire() {
		h.cleanup = runtime.AddCleanup(h, driver.Object.Release, h.object)
		h.release()
	}
}
