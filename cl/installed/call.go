//go:build (linux || darwin || windows) && (amd64 || arm64)

package installed

import "github.com/ebitengine/purego"

const supported = true

func callC(function uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

func newCallback(f any) uintptr { return purego.NewCallback(f) }
