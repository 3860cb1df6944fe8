//go:build amd64 || (arm64 && !windows)

package jit

const hasEntry = true

// enter records the thread and, unless c is cancelled, calls its code on the stack below it.
//
//go:noescape
func enter(c *control, a, b uintptr, thread uint32)

// leave ends enter. It finds c from the stack pointer, so code that is stopped anywhere can resume there.
func leave() //nolint:unused // Assembly jumps to it.

// flushInstructions makes what was written between two addresses visible to instruction fetch.
func flushInstructions(start, end uintptr)
