package installed

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// A discrete device reaches its full rate only from pinned memory, and a driver
// copies any other to that on one thread. Here several workers each copy a chunk
// to a pinned slot and send it, so that some copy while the bus carries the rest.
//
// Only one thread, the courier, calls the driver for them. Once a dozen have done
// so at the same time, NVIDIA's takes 2 to 4 µs longer over every later launch.
var (
	slotSize    = 4 << 20
	leastStaged = 4 << 20
)

const mostWorkers = 12

// staging is a context's pinned memory, which is made at its first large transfer.
type staging struct {
	once           sync.Once
	buffer, mapped uintptr
	slots          chan []byte // nil if the driver would pin nothing
	errands        chan func()
	dismissed      sync.Once
}

func (c *clContext) stages(size uint64) bool {
	return c.device.staged && size >= uint64(leastStaged)
}

func (s *staging) allocate(c *clContext) {
	workers := min(max(runtime.GOMAXPROCS(0), 2), mostWorkers)
	size := uintptr(workers * slotSize)
	buffer, err := c.create(clCreateBuffer, c.id, driver.MEM_ALLOC_HOST_PTR, size, 0)
	if err != nil {
		return
	}
	mapped, err := c.create(clEnqueueMapBuffer, c.errands, buffer, driver.TRUE, driver.MAP_READ|driver.MAP_WRITE, 0, size, 0, 0, 0)
	if err != nil {
		c.do(clReleaseMemObject, buffer)
		return
	}
	s.buffer, s.mapped, s.slots = buffer, mapped, make(chan []byte, workers)
	for i := range workers {
		s.slots <- unsafe.Slice((*byte)(foreign(mapped+uintptr(i*slotSize))), slotSize)
	}
	s.errands = make(chan func(), workers)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		for errand := range s.errands {
			errand()
		}
	}()
}

// byCourier returns when the courier has called f.
func (s *staging) byCourier(f func() error) error {
	done := make(chan error, 1)
	s.errands <- func() { done <- f() }
	return <-done
}

// dismissCourier is called once nothing can move any more.
func (s *staging) dismissCourier() {
	if s.errands != nil {
		s.dismissed.Do(func() { close(s.errands) })
	}
}

func (s *staging) free(c *clContext) {
	if s.dismissCourier(); s.slots != nil {
		_ = c.errand(clEnqueueUnmapMemObject, s.buffer, s.mapped) // it is released either way
		c.do(clReleaseMemObject, s.buffer)
	}
}

// move reads or writes part of a buffer, and returns when that is done. Closing stop ends it early.
func (c *clContext) move(e entry, m *mem, offset uint64, data []byte, stop <-chan struct{}) error {
	c.moving.RLock()
	defer c.moving.RUnlock()
	switch {
	case c.aborted.Load():
		return driver.ErrAborted
	case len(data) == 0:
		return nil
	}
	direct := func(at int, host []byte) error {
		return c.errand(e, m.id, 0, uintptr(offset)+uintptr(at), uintptr(len(host)), uintptr(unsafe.Pointer(&host[0])))
	}
	if !c.stages(uint64(len(data))) {
		return direct(0, data)
	}
	s := &c.staging
	if s.once.Do(func() { s.allocate(c) }); s.slots == nil {
		return direct(0, data)
	}
	return eachChunk(data, cap(s.slots), stop, func(at int, chunk []byte) error {
		slot := <-s.slots
		defer func() { s.slots <- slot }()
		if e == clEnqueueWriteBuffer {
			copy(slot, chunk)
		}
		err := s.byCourier(func() error { return direct(at, slot[:len(chunk)]) })
		if err == nil && e == clEnqueueReadBuffer {
			copy(chunk, slot)
		}
		return err
	})
}

// eachChunk shares data among some workers, until one fails.
func eachChunk(data []byte, workers int, stop <-chan struct{}, f func(at int, chunk []byte) error) error {
	// Each chunk costs a wait in the driver, and the first and last overlap with nothing.
	chunkSize := min(max(len(data)/16&^63, slotSize/4), slotSize)
	var claimed atomic.Int64
	var failure atomic.Pointer[error]
	var all sync.WaitGroup
	for range workers {
		all.Go(func() {
			for failure.Load() == nil {
				at := int(claimed.Add(int64(chunkSize))) - chunkSize
				if at >= len(data) {
					return
				}
				var err error
				select {
				case <-stop:
					err = driver.Cancelled
				default:
					err = f(at, data[at:min(at+chunkSize, len(data))])
				}
				if err != nil {
					failure.CompareAndSwap(nil, &err)
				}
			}
		})
	}
	all.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
