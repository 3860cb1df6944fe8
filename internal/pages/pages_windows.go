package pages

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// Reserve returns inaccessible pages.
func Reserve(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), nil
}

// Commit makes reserved pages readable and writable.
func Commit(b []byte) error {
	_, err := windows.VirtualAlloc(Address(b), uintptr(len(b)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

// Release undoes one Reserve.
func Release(b []byte) { _ = windows.VirtualFree(Address(b), 0, windows.MEM_RELEASE) }
