//go:build amd64 || (arm64 && !windows)

package jit

const hasEntry = true

// enter switches to the stack below c and calls entry(a, b).
//
//go:noescape
func enter(entry uintptr, c *control, a, b uintptr) uint64

// flushInstructions makes what was written between two addresses visible to instruction fetch.
func flushInstructions(start, end uintptr)
