//go:build cgo && linux

package main

// #include "front/shared.h"
import "C"
import (
	"cmp"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// A handle counts the program's references, which together hold one in the core. The front
// changes the count by itself, and crosses here when it leaves or reaches zero.

// counter returns the count of the program's references, or nil for the root device, which has none.
func counter(name uintptr) *int32 {
	if name == uintptr(unsafe.Pointer(&shared.device)) {
		return nil
	}
	return (*int32)(unsafe.Pointer(&handleAt(offsetOf(name)).count))
}

func overReleased(name uintptr) error {
	kind := handleAt(offsetOf(name)).state & C.KIND_MASK
	return driver.Errorf(cmp.Or(-driver.Code(kind), driver.INVALID_VALUE), "the program holds no reference to the object")
}

// retain may find a count of zero, if only commands, callbacks or children hold the object.
func retain(frame unsafe.Pointer) error {
	name := (*firstWords)(frame).subject
	for count := counter(name); count != nil; {
		n, o := atomic.LoadInt32(count), find(name)
		if n == math.MaxInt32 {
			return driver.Errorf(driver.OUT_OF_RESOURCES, "the object has %d references, which is the limit", n)
		}
		if n == 0 && (o == nil || !o.TryRetain()) {
			return overReleased(name)
		}
		if atomic.CompareAndSwapInt32(count, n, n+1) {
			break
		}
		if n == 0 {
			o.Release()
		}
	}
	return nil
}

func release(frame unsafe.Pointer) error {
	err := releaseHandle((*firstWords)(frame).subject)
	makePostponedRelease() // of another thread, which saw this context just before its release
	return err
}

// releaseHandle never takes a reference that is not the program's.
func releaseHandle(name uintptr) error {
	for count := counter(name); count != nil; {
		n := atomic.LoadInt32(count)
		if n == 0 {
			return overReleased(name)
		}
		if atomic.CompareAndSwapInt32(count, n, n-1) {
			if n == 1 {
				find(name).Release()
			}
			break
		}
	}
	return nil
}
