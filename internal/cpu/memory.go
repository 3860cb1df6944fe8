package cpu

import (
	"fmt"
	"math/bits"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

const (
	// Up to maxSmall bytes, memory comes from slabs, in sizes that are powers of two.
	smallClasses = 10
	maxSmall     = abi.Alignment << (smallClasses - 1)
	slabBytes    = 1 << 20
	// Larger memory is mapped between guard regions. A little is kept for reuse,
	// since faulting pages in again costs several times more than clearing them.
	maxSpares     = 16
	maxSpareBytes = 64 << 20
)

// allocator hands out memory that the collector neither scans nor counts. Its
// records are kept apart from that memory, which kernels may scribble on.
type allocator struct {
	small [smallClasses]struct {
		latest atomic.Pointer[byte] // one freed block, which is passed on with no lock
		sync.Mutex
		free []unsafe.Pointer
		slab []byte
	}

	mu          sync.Mutex
	limit, used uint64
	large       map[unsafe.Pointer]pages.Region
	spares      []pages.Region // the oldest first
	spareBytes  int
}

func classOf(size uint64) int { return bits.Len64((size - 1) / abi.Alignment) }

func (m *machine) Allocate(size uint64, zero bool) (p unsafe.Pointer, err error) {
	var used bool
	if size <= maxSmall {
		p, used, err = m.memory.allocateSmall(classOf(size))
	} else {
		p, used, err = m.memory.allocateLarge(size)
	}
	if used && zero {
		clear(unsafe.Slice((*byte)(p), size))
	}
	return p, err
}

func (a *allocator) allocateSmall(class int) (p unsafe.Pointer, used bool, err error) {
	c := &a.small[class]
	if latest := c.latest.Swap(nil); latest != nil {
		return unsafe.Pointer(latest), true, nil
	}
	c.Lock()
	defer c.Unlock()
	if last := len(c.free) - 1; last >= 0 {
		p, c.free = c.free[last], c.free[:last]
		return p, true, nil
	}
	if len(c.slab) == 0 {
		slab, used, err := a.allocateLarge(slabBytes)
		if err != nil {
			return nil, false, err
		}
		if c.slab = unsafe.Slice((*byte)(slab), slabBytes); used {
			clear(c.slab)
		}
	}
	p, c.slab = unsafe.Pointer(&c.slab[0]), c.slab[abi.Alignment<<class:]
	return p, false, nil
}

func (a *allocator) allocateLarge(size uint64) (p unsafe.Pointer, used bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// The system would promise more than it has, and kill the process on touching it.
	if size > a.limit-a.used {
		return nil, false, fmt.Errorf("cannot allocate %d bytes: %d of the device's %d are in use", size, a.used, a.limit)
	}
	var r pages.Region
	i := slices.IndexFunc(a.spares, func(r pages.Region) bool { return uint64(len(r.Bytes))-size < uint64(os.Getpagesize()) })
	if used = i >= 0; used {
		r = a.takeSpare(i)
	} else {
		if r, err = pages.Allocate(int(size)); err != nil {
			return nil, false, err
		}
		r.PreferHuge()
	}
	// Against the upper guard, since kernels mostly overrun upwards.
	p = unsafe.Pointer(&r.Bytes[(uint64(len(r.Bytes))-size)&^(abi.Alignment-1)])
	if a.large == nil {
		a.large = map[unsafe.Pointer]pages.Region{}
	}
	a.large[p] = r
	a.used += size
	return p, used, nil
}

func (a *allocator) takeSpare(i int) pages.Region {
	r := a.spares[i]
	a.spares = slices.Delete(a.spares, i, i+1)
	a.spareBytes -= len(r.Bytes)
	return r
}

func (m *machine) Free(p unsafe.Pointer, size uint64) {
	a := &m.memory
	if size <= maxSmall {
		c := &a.small[classOf(size)]
		if earlier := c.latest.Swap((*byte)(p)); earlier != nil {
			c.Lock()
			c.free = append(c.free, unsafe.Pointer(earlier))
			c.Unlock()
		}
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	r := a.large[p]
	delete(a.large, p)
	a.used -= size
	if len(r.Bytes) > maxSpareBytes/2 {
		r.Free()
		return
	}
	a.spares = append(a.spares, r)
	for a.spareBytes += len(r.Bytes); len(a.spares) > maxSpares || a.spareBytes > maxSpareBytes; {
		oldest := a.takeSpare(0)
		oldest.Free()
	}
}
