// Package core holds OpenCL's objects and every rule about them, for both faces.
// The objects implement the interfaces of package driver, and have further methods
// for what only C needs. A Backend does the work; package sched decides when.
//
// Wherever an object is an argument, nil stands for an invalid one and is refused
// with the specified code.
package core

import (
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// HandleFreed, if set before any object exists, is told when an object with a Handle is destroyed.
var HandleFreed func(handle uintptr)

// What each enqueue writes is allocated in whole cache lines, so that threads with their own objects share none.
const cacheLine = 64

type object struct {
	// Handle is the object's name in C, which queries answer with. It is for the C face to set.
	Handle uintptr
	driver.Count
}

func (o *object) freeHandle() {
	if o.Handle != 0 {
		HandleFreed(o.Handle)
	}
}

// destructors run when their object is destroyed.
type destructors struct {
	latest atomic.Pointer[destructor]
}

type destructor struct {
	f       func()
	earlier *destructor
}

// OnDestroy registers f to run when the last reference goes. The latest runs first.
func (d *destructors) OnDestroy(f func()) {
	for added := (&destructor{f: f}); ; {
		added.earlier = d.latest.Load()
		if d.latest.CompareAndSwap(added.earlier, added) {
			return
		}
	}
}

func (d *destructors) run() {
	for at := d.latest.Load(); at != nil; at = at.earlier {
		at.f()
	}
}

// parseProperties reads names and values up to a zero name, which the list includes
// unless it is nil. It gives each pair to accept, which reports whether it is valid.
func parseProperties(list []uint64, code driver.Code, accept func(name, value uint64) bool) error {
	for i := 0; i < len(list) && list[i] != 0; i += 2 {
		if i+1 == len(list) {
			return driver.Errorf(code, "property %#x has no value", list[i])
		}
		for j := 0; j < i; j += 2 {
			if list[j] == list[i] {
				return driver.Errorf(code, "property %#x is given twice", list[i])
			}
		}
		if !accept(list[i], list[i+1]) {
			return driver.Errorf(code, "property %#x with the value %#x is not supported", list[i], list[i+1])
		}
	}
	return nil
}
