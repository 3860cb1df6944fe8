package cl

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"time"
)

// A pacer starts collections as device memory grows. The collector cannot see
// that memory, so forgotten buffers would otherwise pile up behind a quiet heap.
//
// Like the collector's own, its rule is proportional: memory may grow by as
// much as survived the last collection, on the devices and the Go heap together.
type pacer struct {
	mu       sync.Mutex
	live     uint64 // bytes of device memory
	survived uint64 // the least that live has been since the last collection
	heap     uint64 // what survived it on the Go heap
}

const leastGrowth = 128 << 20

var devicePacer pacer

// makeRoom collects if device memory has grown enough.
func (p *pacer) makeRoom() {
	p.mu.Lock()
	due := p.live-p.survived > max(p.survived+p.heap, leastGrowth)
	p.mu.Unlock()
	if due {
		p.collect()
	}
}

func (p *pacer) collect() {
	cleaned := make(chan struct{})
	runtime.AddCleanup(new(*byte), func(c chan struct{}) { close(c) }, cleaned)
	runtime.GC()
	select {
	case <-cleaned: // so the other cleanups have run, or soon will
	case <-time.After(100 * time.Millisecond): // one of the program's is blocking
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)

	p.mu.Lock()
	defer p.mu.Unlock()
	p.survived, p.heap = p.live, sample[0].Value.Uint64()
}

func (p *pacer) allocated(size uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.live += size
}

func (p *pacer) freed(size uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.live -= size
	p.survived = min(p.survived, p.live)
}
