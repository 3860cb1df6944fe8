package trace

import (
	"math/bits"
	"slices"
	"sync/atomic"
)

// Place is an address, as an offset in shared virtual memory or else in [HostMemory].
type Place struct {
	Memory *Handle
	Offset uint64
}

var host = &Handle{ID: HostMemory}

// Shared returns the allocation that holds the place, or nil if it is the process's own memory.
func (p Place) Shared() *Handle {
	if p.Memory == host {
		return nil
	}
	return p.Memory
}

// allocations finds shared virtual memory by any address within it. One of under 2ⁿ bytes
// is listed for the one or two blocks of that size that it touches, where few others can fit.
type allocations struct {
	blocks map[block][]*Handle
	scales atomic.Uint64 // a bit for each n in use
}

type block struct {
	scale  int
	number uintptr
}

func blocksOf(h *Handle) [2]block {
	scale := min(bits.Len64(h.Size), 63)
	first := h.address >> scale
	return [2]block{{scale, first}, {scale, first + 1}}
}

func (a *allocations) add(h *Handle) {
	for _, b := range blocksOf(h) {
		a.blocks[b] = append(a.blocks[b], h)
		a.scales.Or(1 << b.scale)
	}
}

func (a *allocations) remove(h *Handle) {
	for _, b := range blocksOf(h) {
		if a.blocks[b] = slices.DeleteFunc(a.blocks[b], func(other *Handle) bool { return other == h }); len(a.blocks[b]) == 0 {
			delete(a.blocks, b)
		}
	}
}

// Locate returns the place of an address.
func (r *Recorder) Locate(address uintptr) Place {
	a := &r.handles.shared
	if scales := a.scales.Load(); scales != 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		for ; scales != 0; scales &= scales - 1 {
			scale := bits.TrailingZeros64(scales)
			for _, h := range a.blocks[block{scale, address >> scale}] {
				if offset := uint64(address - h.address); offset < h.Size && h.references > 0 {
					return Place{h, offset}
				}
			}
		}
	}
	return Place{host, uint64(address)}
}

// TouchAt adds an access to the bytes from a place on.
func (e *Enqueue) TouchAt(p Place, mode Mode, size uint64) {
	e.Touch(p.Memory, mode, Span(p.Offset, size))
}

// PointerArg is an argument that points to a place. A kernel is taken to use only that
// byte, since programs often give kernels that run together parts of one allocation.
func PointerArg(p Place) Arg { return Arg{Memory: p.Memory, Area: Span(p.Offset, 1)} }

// SetReachable follows the memory that a kernel may use besides its arguments, which it is taken to read.
func (h *Handle) SetReachable(memory []*Handle) {
	if h != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.reachable = slices.DeleteFunc(memory, func(m *Handle) bool { return m == nil })
	}
}
