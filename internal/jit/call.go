package jit

import (
	"errors"
	"fmt"
	_ "unsafe" // for go:linkname

	"github.com/trefoil-cl/trefoil/internal/pages"
)

// ErrCancelled is the error of a call on a cancelled Stack.
var ErrCancelled = errors.New("the call was cancelled")

// Fault is the error of a call that the processor stopped. See Contained.
type Fault struct {
	Offset   int     // of the instruction in the code, or -1 if it lies elsewhere
	Address  uintptr // that it could not access, or 0 if the processor does not say
	Overflow bool    // the address is in the stack's guard
	Illegal  bool    // the processor lacks the instruction, whose address Address is
}

func (f *Fault) Error() string {
	switch {
	case f.Overflow:
		return "stack overflow"
	case f.Illegal:
		return "illegal instruction"
	}
	return fmt.Sprintf("invalid memory access at address %#x", f.Address)
}

const sigill = 4

// How a call ends.
const (
	returned = iota
	Stopped
	faulted
)

// Call runs the code on a stack that no other call is using. To the Go runtime
// it is a system call, so it delays neither the collector nor other goroutines.
// The caller keeps alive whatever a and b point to, which must not be on a
// goroutine's stack. The error is a *Fault or ErrCancelled, and leaves the code
// and the stack fit for more calls.
func (c *Code) Call(s *Stack, a, b uintptr) (uint64, error) {
	KeepHandlers()
	enterAsSystemCall(c.prepare(s), a, b, false)
	return s.outcome()
}

// CallLong is a Call that gives up its goroutine's processor at once, which costs microseconds.
// Otherwise the runtime's monitor wakes every 70 µs to look at it, and takes a fifth of a core.
func (c *Code) CallLong(s *Stack, a, b uintptr) (uint64, error) {
	KeepHandlers()
	enterAsSystemCall(c.prepare(s), a, b, true)
	return s.outcome()
}

// CallBrief is a cheaper Call for code that is known to return within a fraction of a
// millisecond. Cancel does not interrupt it, and a collection that starts
// meanwhile stalls the whole program.
func (c *Code) CallBrief(s *Stack, a, b uintptr) (uint64, error) {
	keepHandlersCheaply()
	enter(c.prepare(s), a, b, 0)
	return s.outcome()
}

func (c *Code) prepare(s *Stack) *control {
	s.control.start, s.control.size, s.control.outcome = c.Address(), uintptr(len(c.memory)), returned
	return s.control
}

func (s *Stack) outcome() (uint64, error) {
	c := s.control
	switch c.outcome {
	case returned:
		return c.result, nil
	case Stopped:
		return 0, ErrCancelled
	}
	fault := &Fault{Offset: -1, Address: c.faultAddress, Overflow: pages.Address(s.memory)-1-c.faultAddress < guardSize}
	fault.Illegal = c.faultSignal == sigill
	if offset := c.faultPC - c.start; offset < c.size {
		fault.Offset = int(offset)
	}
	return 0, fault
}

// Between the runtime's two calls the goroutine keeps its thread. Its stack must
// not grow there, nor the race detector run.
//
//go:nosplit
//go:norace
//go:noinline
func enterAsSystemCall(c *control, a, b uintptr, long bool) {
	if long {
		entersyscallblock()
	} else {
		entersyscall()
	}
	enter(c, a, b, threadID())
	exitsyscall()
}

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
