//go:build (linux || darwin) && (amd64 || arm64)

package installed

import "github.com/ebitengine/purego"

func openLibrary(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// symbol returns 0 if the library lacks it.
func symbol(library uintptr, name string) uintptr { return orZero(purego.Dlsym(library, name)) }
