package sched

import (
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// dozeTime is how long a helper with no work keeps its thread. It spans the gap between the frames of a video.
const dozeTime = 50 * time.Millisecond

// dormitory is where helpers sleep in the kernel, each on its thread. Go starts the threads for
// new goroutines one after another, whereas these wake each other as a tree.
type dormitory struct {
	sleepers atomic.Int32 // less those that have been called
	calls    atomic.Int32 // that no sleeper has answered
}

// doze reports whether the helper is called before it should exit.
func (d *dormitory) doze() bool {
	d.sleepers.Add(1)
	for end := Now() + int64(dozeTime); ; {
		if decrement(&d.calls) {
			d.ring()
			return true
		}
		left := end - Now()
		if left <= 0 && decrement(&d.sleepers) {
			return false
		}
		timeout := syscall.NsecToTimespec(max(left, int64(time.Millisecond)))
		awaitCall(&d.calls, &timeout)
	}
}

// call reports whether there was a sleeper. It stirs only after ring.
func (d *dormitory) call() bool {
	called := decrement(&d.sleepers)
	if called {
		d.calls.Add(1)
	}
	return called
}

const futexWait, futexWake = 128, 129 // private to the process

// ring wakes a few of those who have been called, who do the same.
func (d *dormitory) ring() {
	const fanOut = 3
	if n := d.calls.Load(); n > 0 {
		_, _, _ = syscall.RawSyscall(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&d.calls)), futexWake, uintptr(min(n, fanOut)))
	}
}

func decrement(count *atomic.Int32) bool {
	for n := count.Load(); n > 0; n = count.Load() {
		if count.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// awaitCall gives up its processor at once, which a plain system call would keep from other goroutines for a while.
//
//go:nosplit
//go:norace
func awaitCall(calls *atomic.Int32, timeout *syscall.Timespec) {
	entersyscallblock()
	_, _, _ = syscall.RawSyscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(calls)), futexWait, 0, uintptr(unsafe.Pointer(timeout)), 0, 0)
	exitsyscall()
}

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
