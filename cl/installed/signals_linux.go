package installed

import (
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// action is the kernel's struct sigaction.
type action struct{ handler, flags, restorer, mask uintptr }

func sigaction(signal unix.Signal, set, old *action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), 8, 0, 0)
}

// saved holds the standard signals' handlers from before the first of the guarded calls in progress.
var saved struct {
	sync.Mutex
	calls   int
	actions [32]action
}

// guardSignals returns a function that undoes what a driver has done to signal
// handling meanwhile. LLVM, for one, takes the signals that Go turns into panics.
func guardSignals() (restore func()) {
	runtime.LockOSThread()
	var stack [3]uintptr // a stack_t
	_, _, _ = unix.RawSyscall(unix.SYS_SIGALTSTACK, 0, uintptr(unsafe.Pointer(&stack)), 0)
	saved.Lock()
	defer saved.Unlock()
	if saved.calls++; saved.calls == 1 {
		for signal := 1; signal < len(saved.actions); signal++ {
			sigaction(unix.Signal(signal), nil, &saved.actions[signal])
		}
	}
	return func() {
		_, _, _ = unix.RawSyscall(unix.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(&stack)), 0, 0)
		runtime.UnlockOSThread()
		saved.Lock()
		defer saved.Unlock()
		saved.calls--
		for signal := 1; signal < len(saved.actions); signal++ {
			restoreHandler(unix.Signal(signal), &saved.actions[signal])
		}
	}
}

func restoreHandler(signal unix.Signal, before *action) {
	const ignore, onStack = 1, 0x8000000
	var now action
	sigaction(signal, nil, &now)
	switch {
	case now == *before:
	case now.handler <= ignore || runtime.FuncForPC(now.handler) != nil: // the program's own doing
		*before = now
	case signal == unix.SIGFPE: // CPU drivers need it to survive a division by zero, and Go tests for that itself
		now.flags |= onStack
		sigaction(signal, &now, nil)
	default:
		sigaction(signal, before, nil)
	}
}
