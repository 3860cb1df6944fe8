package core

import "github.com/trefoil-cl/trefoil/internal/driver"

// Programs often make and release a small buffer for each call of theirs. So a context keeps the
// last, memory and all, to be the next of its size. Only C's do: Go may hold on to a released Mem.

const maxSpare = 64 << 10

// revive returns the spare as a new buffer, or nil if it has another size.
func (c *Context) revive(flags, size uint64) *Mem {
	m := c.spare.Load()
	if m == nil || m.size != size || !c.spare.CompareAndSwap(m, nil) {
		return nil
	}
	if m.flags = flags; flags&driver.MEM_COPY_HOST_PTR == 0 {
		clear(m.bytes())
	}
	m.Retain()
	return m
}

// retire disposes of the memory that a destroyed object owns.
func (m *Mem) retire() {
	c := m.context
	plain := m.image == nil && m.role == unshared && !m.listed && m.latest.Load() == nil && m.maps.Load() == nil
	if c.options.ForC && plain && m.size <= maxSpare {
		m.Handle = 0
		m.life++
		m = c.spare.Swap(m)
	}
	if m != nil {
		c.backend.Free(m.data, m.size)
	}
}
