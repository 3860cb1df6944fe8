package driver

import "sync/atomic"

// Count is the references to an Object. The zero Count has one.
type Count struct{ extra atomic.Int32 }

// Retain adds a reference.
func (c *Count) Retain() { c.extra.Add(1) }

// TryRetain adds a reference unless the last has gone.
func (c *Count) TryRetain() bool {
	for {
		n := c.extra.Load()
		if n < 0 || c.extra.CompareAndSwap(n, n+1) {
			return n >= 0
		}
	}
}

// Drop removes a reference, and reports whether it was the last.
func (c *Count) Drop() bool { return c.extra.Add(-1) == -1 }

// Alive reports whether any reference is left.
func (c *Count) Alive() bool { return c.extra.Load() >= 0 }

// References counts those of the program, and of pending commands and child objects.
func (c *Count) References() uint32 { return uint32(c.extra.Load() + 1) }
