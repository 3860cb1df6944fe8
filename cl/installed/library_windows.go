//go:build amd64 || arm64

package installed

import "golang.org/x/sys/windows"

func openLibrary(name string) (uintptr, error) {
	library, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return uintptr(library), err
}

// symbol returns 0 if the library lacks it.
func symbol(library uintptr, name string) uintptr {
	return orZero(windows.GetProcAddress(windows.Handle(library), name))
}
