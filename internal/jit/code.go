// Package jit loads machine code and runs it, without cgo.
//
// Generated code receives its two arguments in RDI and RSI, or X0 and X1, on
// every system, and returns a result in RAX or X0. It may change every register
// but the stack pointer and, on arm64, X18 and X28. It runs on a Stack of its
// own, which is 64-byte aligned before the call instruction, in the default
// floating-point environment of IEEE 754.
package jit

import (
	"errors"
	"fmt"
	"os"

	"github.com/trefoil-cl/trefoil/internal/pages"
)

// ErrUnsupported is the error of Load and NewStack where Supported is false.
var ErrUnsupported = errors.New("generated code cannot run on this system")

// Supported reports whether generated code can run on this system.
const Supported = hasMemory && hasEntry

// Code is machine code in executable memory. Any number of goroutines may call it at once.
type Code struct {
	memory []byte
}

// Load copies position-independent code, whose entry is its first byte, to the
// start of a page. The memory is never writable and executable at once.
func Load(machineCode []byte) (*Code, error) {
	if !Supported {
		return nil, ErrUnsupported
	}
	if len(machineCode) == 0 {
		return nil, errors.New("there is no machine code to load")
	}
	page := os.Getpagesize()
	memory, err := pages.Reserve((len(machineCode) + page - 1) / page * page)
	if err == nil {
		if err = fill(memory, machineCode); err != nil {
			pages.Release(memory)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("loading %d bytes of machine code: %w", len(machineCode), err)
	}
	return &Code{memory}, nil
}

func fill(memory, machineCode []byte) error {
	if err := pages.Commit(memory); err != nil {
		return err
	}
	copy(memory, machineCode)
	if err := makeExecutable(memory); err != nil {
		return err
	}
	flushInstructions(pages.Address(memory), pages.Address(memory)+uintptr(len(machineCode)))
	return nil
}

// Address is where the code starts.
func (c *Code) Address() uintptr { return pages.Address(c.memory) }

// Free releases the code, which must not be running. Freeing it again does nothing.
func (c *Code) Free() {
	if c.memory != nil {
		pages.Release(c.memory)
		c.memory = nil
	}
}
