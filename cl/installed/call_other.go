//go:build !(linux || darwin || windows) || !(amd64 || arm64)

package installed

import "errors"

// No library opens here, so nothing is ever called.
const supported = false

func openLibrary(string) (uintptr, error) { return 0, errors.ErrUnsupported }
func symbol(uintptr, string) uintptr      { panic(errors.ErrUnsupported) }
func callC(uintptr, []uintptr) uintptr    { panic(errors.ErrUnsupported) }
func newCallback(any) uintptr             { panic(errors.ErrUnsupported) }
