//go:build (linux || darwin || windows) && (amd64 || arm64)

package installed

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

const supported = true

func callC(function uintptr, args []uintptr) uintptr {
	// SyscallN copies its arguments, but is declared so as to move them to the heap. This hides them from that.
	hidden := unsafe.Slice((*uintptr)(foreign(uintptr(unsafe.Pointer(unsafe.SliceData(args))))), len(args))
	result, _, _ := purego.SyscallN(function, hidden...)
	runtime.KeepAlive(args)
	return result
}

func newCallback(f any) uintptr { return purego.NewCallback(f) }
