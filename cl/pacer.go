package cl

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// A pacer starts collections as device memory grows. The collector cannot see
// that memory, so forgotten buffers would otherwise pile up behind a quiet heap.
//
// Like the collector's own, its rule is proportional: memory may grow by as
// much as survived the last collection, on the devices and the Go heap together.
type pacer struct {
	live     atomic.Int64 // bytes of device memory
	survived atomic.Int64 // about the least that live has been since the last collection
	heap     atomic.Int64 // what survived it on the Go heap
}

const (
	leastGrowth = 128 << 20
	// maxUnpaced is about what a buffer takes on the Go heap, so the collector keeps up with one that small by itself.
	maxUnpaced = 512
)

var devicePacer pacer

// makeRoom collects if device memory has grown enough.
func (p *pacer) makeRoom() {
	if survived := p.survived.Load(); p.live.Load()-survived > max(survived+p.heap.Load(), leastGrowth) {
		p.collect()
	}
}

func (p *pacer) collect() {
	cleaned := make(chan struct{})
	emptyNursery()
	afterCollection(func() { close(cleaned) })
	runtime.GC()
	select {
	case <-cleaned: // so the other cleanups have run, or soon will
	case <-time.After(100 * time.Millisecond): // one of the program's is blocking
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	p.survived.Store(p.live.Load())
	p.heap.Store(int64(sample[0].Value.Uint64()))
}

func (p *pacer) allocated(size uint64) { p.live.Add(int64(size)) }

func (p *pacer) freed(size uint64) {
	if live := p.live.Add(-int64(size)); live < p.survived.Load() {
		p.survived.Store(live)
	}
}
