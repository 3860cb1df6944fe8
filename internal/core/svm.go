package core

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Kernels run in the host's address space, so all memory is shared virtual memory at the
// finest grain. An allocation is a Mem with no handle, which its context finds by address:
// commands then keep it alive, and checks know where it ends.

const svmCapabilities = driver.DEVICE_SVM_COARSE_GRAIN_BUFFER | driver.DEVICE_SVM_FINE_GRAIN_BUFFER |
	driver.DEVICE_SVM_FINE_GRAIN_SYSTEM | driver.DEVICE_SVM_ATOMICS

// allocations finds an allocation by any address within it, in a time that does not grow with their number.
type allocations struct {
	mu     sync.RWMutex
	byCell map[cell]*Mem
	scales atomic.Uint64 // a bit for each that has been used
}

// A cell is 2^scale bytes of addresses. An allocation is filed under the largest cell that it could fill,
// and in which it starts. So no other is filed there, and it ends within the two cells that follow.
type cell struct {
	scale int
	index uintptr
}

func cellOf(m *Mem) cell {
	scale := bits.Len64(max(m.size, abi.Alignment)) - 1
	return cell{scale, uintptr(m.data) >> scale}
}

func (a *allocations) add(m *Mem) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byCell == nil {
		a.byCell = map[cell]*Mem{}
	}
	at := cellOf(m)
	a.byCell[at] = m
	a.scales.Or(1 << at.scale)
}

// remove reports whether m was there.
func (a *allocations) remove(m *Mem) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	at := cellOf(m)
	found := a.byCell[at] == m
	if found {
		delete(a.byCell, at)
	}
	return found
}

// find returns the allocation that p points into, or else that ends at p, or nil.
func (a *allocations) find(p unsafe.Pointer) (ending *Mem) {
	scales := a.scales.Load()
	if scales == 0 {
		return nil
	}
	a.mu.RLock()
	defer a.mu.RUnlock()
	for ; scales != 0; scales &= scales - 1 {
		scale := bits.TrailingZeros64(scales)
		for back := range uintptr(3) {
			switch m := a.byCell[cell{scale, uintptr(p)>>scale - back}]; {
			case m == nil:
			case m.offsetOf(p) < m.size:
				return m
			case m.offsetOf(p) == m.size:
				ending = m
			}
		}
	}
	return ending
}

// offsetOf is beyond any size if p is before m.
func (m *Mem) offsetOf(p unsafe.Pointer) uint64 { return uint64(uintptr(p) - uintptr(m.data)) }

// AllocateSVM is clSVMAlloc. The memory lasts no longer than the context.
func (c *Context) AllocateSVM(flags, size uint64, alignment uint32) (unsafe.Pointer, error) {
	const grain = driver.MEM_SVM_FINE_GRAIN_BUFFER | driver.MEM_SVM_ATOMICS
	switch {
	case flags&^(kernelAccess|grain) != 0 || bits.OnesCount64(flags&kernelAccess) > 1 || flags&grain == driver.MEM_SVM_ATOMICS:
		return nil, driver.Errorf(driver.INVALID_VALUE, "%#x is not a valid set of flags for shared memory", flags)
	case alignment > abi.Alignment || bits.OnesCount32(alignment) > 1:
		return nil, driver.Errorf(driver.INVALID_VALUE, "an alignment is a power of two up to %d, not %d", abi.Alignment, alignment)
	}
	if err := c.checkBufferSize(size); err != nil {
		return nil, err
	}
	m, err := c.newMem(flags|driver.MEM_COPY_HOST_PTR, size, driver.Host{}) // which leaves it uncleared, as malloc does
	if err != nil {
		return nil, err
	}
	m.role = allocation
	c.svm.add(m)
	c.Release()
	return m.data, nil
}

// allocationAt returns the allocation that starts at p.
func (c *Context) allocationAt(p unsafe.Pointer) (*Mem, error) {
	if m := c.svm.find(p); m != nil && m.data == p {
		return m, nil
	}
	return nil, driver.Errorf(driver.INVALID_VALUE, "%p is not shared memory that this context allocated, or has been freed", p)
}

// FreeSVM is clSVMFree. Pending commands keep the memory that they were given.
func (c *Context) FreeSVM(p unsafe.Pointer) error {
	if p == nil {
		return nil
	}
	m, err := c.allocationAt(p)
	if err == nil {
		m.free()
	}
	return err
}

// free gives up the context's reference to an allocation, once.
func (m *Mem) free() {
	if m.context.svm.remove(m) {
		m.Release()
	}
}

// locate finds so many bytes at p, which are either within an allocation or the system's memory.
func (c *Context) locate(p unsafe.Pointer, size uint64, role string) (area, error) {
	a := area{mem: c.svm.find(p), start: p}
	switch {
	case p == nil:
		return a, driver.Errorf(driver.INVALID_VALUE, "the %s is null", role)
	case a.mem != nil:
		return a, a.mem.checkRange(role, a.mem.offsetOf(p), size)
	}
	return a, checkHost(driver.Host{Pointer: p, Size: driver.UnknownSize}, size, driver.INVALID_VALUE)
}

// NewSharedBuffer implements driver.Sharer.
func (c *Context) NewSharedBuffer(flags, size uint64, host driver.Host) (driver.Mem, uint64, error) {
	mem, err := c.NewBuffer(flags, size, host)
	if err != nil {
		return nil, 0, err
	}
	m := mem.(*Mem)
	m.role = sharedBuffer
	return m, m.extent().Address, nil
}
