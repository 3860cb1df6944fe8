//go:build cgo && linux

package main

// #include "front/shared.h"
import "C"

import (
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
)

// Crossing into Go costs more than freeing a plain buffer: a small one with no parent and
// no destructor callback. So the front may leave the last release of one to the next
// crossing, on any thread, which makes it first. No call can tell the difference.

// maxPostponed is the most bytes whose freeing may wait.
const maxPostponed = 64 << 10

// allowPostponing marks a buffer as plain or, with a zero context, as not.
func allowPostponing(buffer uintptr, context ref[core.Context]) {
	handleAt(offsetOf(buffer)).link = C.uintptr_t(context)
}

// makePostponedRelease returns the handle that this has made invalid, or zero.
func makePostponedRelease() (ended uintptr) {
	postponed := (*uintptr)(unsafe.Pointer(&shared.postponed))
	if atomic.LoadUintptr(postponed) == 0 {
		return 0
	}
	name := atomic.SwapUintptr(postponed, 0)
	if name == 0 || releaseHandle(name) != nil || find(name) != nil {
		return 0
	}
	return name
}
