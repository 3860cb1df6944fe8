package cpu

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
)

// worker is what a thread needs to lead a launch or to take part in one.
type worker struct {
	busy   atomic.Bool
	engine engine.Worker
	launch launch

	mu      sync.Mutex
	serving *atomic.Bool // the Stop of the launch that it is running
}

// workers has as many as have ever been in use at once.
type workers struct {
	all    atomic.Pointer[[]*worker]
	adding sync.Mutex
}

func (ws *workers) list() []*worker {
	if all := ws.all.Load(); all != nil {
		return *all
	}
	return nil
}

func (w *worker) tryAcquire() bool { return !w.busy.Load() && w.busy.CompareAndSwap(false, true) }

func (w *worker) release() { w.busy.Store(false) }

// acquire prefers the worker that the caller had last, which is likely to be free and in its cache.
func (ws *workers) acquire(last *worker) *worker {
	if last != nil && last.tryAcquire() {
		return last
	}
	for _, w := range ws.list() {
		if w.tryAcquire() {
			return w
		}
	}
	w := new(worker)
	w.busy.Store(true)
	ws.adding.Lock()
	defer ws.adding.Unlock()
	all := append(slices.Clip(ws.list()), w)
	ws.all.Store(&all)
	return w
}

// run does blocks of a part of l, unless it is stopped.
func (w *worker) run(l *launch, part *abi.Launch) error {
	if w.engine.Brief = l.brief; l.stop == nil {
		return l.variant.Run(part, &w.engine)
	}
	w.serve(l.stop)
	defer w.serve(nil)
	if l.stop.Load() {
		return engine.ErrCancelled
	}
	return l.variant.Run(part, &w.engine)
}

func (w *worker) serve(stop *atomic.Bool) {
	w.mu.Lock()
	w.serving = stop
	w.mu.Unlock()
}

// Interrupt repeats itself because a worker ignores a Cancel that comes just before its Run.
func (m *machine) Interrupt(stop *atomic.Bool) {
	for {
		found := false
		for _, w := range m.workers.list() {
			w.mu.Lock()
			if w.serving == stop {
				found = true
				w.engine.Cancel()
			}
			w.mu.Unlock()
		}
		if !found {
			return
		}
		time.Sleep(200 * time.Microsecond)
	}
}
