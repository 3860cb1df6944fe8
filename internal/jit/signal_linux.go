//go:build amd64 || arm64

package jit

// The Go runtime cannot recover from a fault in code that it does not know, so a
// handler in assembly goes in front of it. If the interrupted stack pointer is in
// the arena, the handler records the fault and resumes the thread at leave.
// Anything else it passes to the handler that it replaced.
//
// A library that installs its own handler later may or may not pass signals on to
// ours, so we go in front of that one too. Putting the same handler back would
// then make a cycle; there are several copies, each with its own link.

import (
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Contained reports whether a fault in generated code is an error of its call.
const Contained = true

// Interruptible reports whether Cancel stops running code.
const Interruptible = true

const (
	handlerCopies      = 8
	checkInterval      = time.Millisecond
	briefCheckInterval = 10 * time.Millisecond

	// Cancellation borrows a signal that no thread of a Go program blocks, and tells its own by a cookie.
	cancelSignal = unix.SIGBUS
	cancelCookie = 0x74726566
	siQueue      = -1

	saSiginfo   = 0x4
	saRestorer  = 0x4000000
	saOnStack   = 0x8000000
	saRestart   = 0x10000000
	saResetHand = 0x80000000
)

var handledSignals = [...]unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL}

// action is the kernel's struct sigaction.
type action struct {
	handler  uintptr
	flags    uint64
	restorer uintptr
	mask     uint64
}

// signalInfo is the kernel's siginfo_t for a queued signal. A fault has its address in place of pid and uid.
type signalInfo struct {
	signal, _, code, _ int32
	pid, uid           uint32
	value              uint64
	_                  [96]byte
}

var (
	handlerEntries [handlerCopies]uintptr // set in assembly
	signalReturn   uintptr                // likewise

	// links holds, by signal number, the action that each copy replaced.
	links [unix.SIGSEGV + 1][handlerCopies]action

	installing sync.Mutex
	copiesUsed [len(links)]int

	epoch         = time.Now()
	nextCheck     atomic.Int64
	checkedLately atomic.Bool
)

func threadID() uint32

func sigaction(signal unix.Signal, set, old *action) bool {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(set.mask), 0, 0)
	return errno == 0
}

// KeepHandlers puts back any displaced handler, unless some thread has looked lately. Every call does
// this, but does not wait for another that is looking, so a thread does it before it sets others going.
func KeepHandlers() {
	if now, due := int64(time.Since(epoch)), nextCheck.Load(); now >= due && nextCheck.CompareAndSwap(due, now+int64(checkInterval)) {
		keepHandlersNow()
	}
}

// keepHandlersCheaply is for calls too brief to read the clock. Only a call sets the timer, so an idle process has none.
func keepHandlersCheaply() {
	if !checkedLately.Load() && !checkedLately.Swap(true) {
		keepHandlersNow()
		time.AfterFunc(briefCheckInterval, func() { checkedLately.Store(false) })
	}
}

func keepHandlersNow() {
	for _, signal := range handledSignals {
		keepHandler(signal)
	}
}

// keepHandler puts a copy of the handler first in line for a signal, and reports whether one is.
func keepHandler(signal unix.Signal) bool {
	installing.Lock()
	defer installing.Unlock()
	var current action
	if !sigaction(signal, nil, &current) {
		return false
	}
	if slices.Contains(handlerEntries[:], current.handler) {
		return true
	}
	used := links[signal][:copiesUsed[signal]]
	n := slices.IndexFunc(used, func(a action) bool { return a.handler == current.handler })
	if n < 0 {
		if n = len(used); n == handlerCopies {
			return false
		}
		links[signal][n] = current
		copiesUsed[signal]++
	}
	// The replaced handler still runs with the signal mask that it asked for.
	ours := current
	ours.handler = handlerEntries[n]
	ours.flags = ours.flags&^saResetHand | saSiginfo | saOnStack | saRestart
	if ours.flags&saRestorer == 0 && signalReturn != 0 {
		ours.flags, ours.restorer = ours.flags|saRestorer, signalReturn
	}
	return sigaction(signal, &ours, nil)
}

// interrupt sends the cancelling signal to the running thread, and reports whether it did.
func (c *control) interrupt() bool {
	thread := c.thread.Load()
	if thread == 0 || !keepHandler(cancelSignal) {
		return false
	}
	info := signalInfo{signal: int32(cancelSignal), code: siQueue, pid: uint32(os.Getpid()), uid: uint32(os.Getuid()), value: cancelCookie}
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_TGSIGQUEUEINFO, uintptr(info.pid), uintptr(thread),
		uintptr(cancelSignal), uintptr(unsafe.Pointer(&info)), 0, 0)
	return errno == 0
}
