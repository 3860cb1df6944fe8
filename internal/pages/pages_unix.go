//go:build unix

package pages

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Reserve returns inaccessible pages.
func Reserve(size int) ([]byte, error) {
	p, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(p), size), nil
}

// Commit makes reserved pages readable and writable.
func Commit(b []byte) error { return unix.Mprotect(b, unix.PROT_READ|unix.PROT_WRITE) }

// Release undoes one Reserve. That fails only at the limit on mappings, and then the memory merely stays.
func Release(b []byte) { _ = unix.MunmapPtr(unsafe.Pointer(&b[0]), uintptr(len(b))) }
