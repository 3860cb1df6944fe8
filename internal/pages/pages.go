// Package pages allocates zeroed memory outside the Go heap, between guard regions.
package pages

import (
	"fmt"
	"math"
	"os"
	"unsafe"
)

const (
	// Guard is the least inaccessible address space on either side of a Region.
	Guard = 64 << 10
	// HugeSize is the size of a huge page. A Region at least this large starts on a multiple of it.
	HugeSize = 2 << 20
)

// Region is readable and writable memory. The zero Region is empty.
type Region struct {
	Bytes    []byte // whole pages
	reserved []byte
}

// Allocate maps at least size bytes, which take no memory until they are touched.
func Allocate(size int) (Region, error) {
	if size <= 0 || size > math.MaxInt/2 {
		return Region{}, fmt.Errorf("cannot allocate %d bytes", size)
	}
	align := os.Getpagesize()
	size = (size + align - 1) / align * align
	if size >= HugeSize {
		align = HugeSize
	}
	reserved, err := Reserve(size + align + 2*Guard)
	if err != nil {
		return Region{}, fmt.Errorf("cannot reserve %d bytes: %w", size, err)
	}
	start := Guard + int(-(Address(reserved)+Guard)&uintptr(align-1))
	r := Region{reserved[start : start+size : start+size], reserved}
	if err := Commit(r.Bytes); err != nil {
		r.Free()
		return Region{}, fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	return r, nil
}

// Free unmaps the region and leaves it empty.
func (r *Region) Free() {
	if r.reserved != nil {
		Release(r.reserved)
	}
	*r = Region{}
}

// PreferHuge asks for huge pages, which suit memory that will be touched throughout.
func (r *Region) PreferHuge() {
	if len(r.Bytes) >= HugeSize {
		adviseHuge(r.Bytes)
	}
}

// Address is that of b's first byte.
func Address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
