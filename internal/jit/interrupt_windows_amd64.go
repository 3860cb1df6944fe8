package jit

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/trefoil-cl/trefoil/internal/pages"
)

// Interruptible reports whether Cancel stops running code.
const Interruptible = true

var (
	kernel32         = windows.NewLazySystemDLL("kernel32.dll")
	suspendThread    = kernel32.NewProc("SuspendThread")
	getThreadContext = kernel32.NewProc("GetThreadContext")
	setThreadContext = kernel32.NewProc("SetThreadContext")

	leaveAddress uintptr // set in assembly
)

// threadContext is the system's CONTEXT, which must be 16-byte aligned.
type threadContext struct {
	_     [0x30]byte
	flags uint32
	_     [0xf8 - 0x34]byte
	pc    uintptr
	_     [0x4d0 - 0x100]byte
}

const (
	contextControl = 0x100001
	threadRights   = windows.THREAD_SUSPEND_RESUME | windows.THREAD_GET_CONTEXT | windows.THREAD_SET_CONTEXT
)

func threadID() uint32

// interrupt suspends the running thread and, if that is in the code, resumes it
// at leave. It reports whether there was a thread to suspend.
func (c *control) interrupt() bool {
	c.suspenders.Add(1)
	defer c.suspenders.Add(-1)
	id := c.thread.Load()
	if id == 0 {
		return false
	}
	thread, err := windows.OpenThread(threadRights, false, id)
	if err != nil {
		return false
	}
	defer windows.CloseHandle(thread)
	if count, _, _ := suspendThread.Call(uintptr(thread)); int32(count) < 0 {
		return false
	}
	defer windows.ResumeThread(thread)

	room := make([]byte, unsafe.Sizeof(threadContext{})+15)
	context := (*threadContext)(unsafe.Pointer(&room[-pages.Address(room)%16]))
	context.flags = contextControl
	done, _, _ := getThreadContext.Call(uintptr(thread), uintptr(unsafe.Pointer(context)))
	if done != 0 && context.pc-c.start < c.size && c.cancelled.Load() != 0 {
		context.pc = leaveAddress
		if done, _, _ = setThreadContext.Call(uintptr(thread), uintptr(unsafe.Pointer(context))); done != 0 {
			c.outcome = Stopped
		}
	}
	return done != 0
}
