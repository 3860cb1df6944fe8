package pages

import (
	"math"
	"runtime/debug"
	"testing"
	"unsafe"
)

func faults(p unsafe.Pointer) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	*(*byte)(p) = 1
	return false
}

func TestRegionsAreZeroAndGuarded(t *testing.T) {
	for _, size := range []int{1, 100_000, HugeSize + 1} {
		r, err := Allocate(size)
		if err != nil {
			t.Fatal(err)
		}
		r.PreferHuge()
		start, end := unsafe.Pointer(&r.Bytes[0]), len(r.Bytes)
		if end < size || r.Bytes[0]|r.Bytes[end-1] != 0 || size >= HugeSize && Address(r.Bytes)%HugeSize != 0 {
			t.Errorf("size %d: got %d bytes at %p", size, end, start)
		}
		for offset, want := range map[int]bool{-Guard: true, -1: true, 0: false, end - 1: false, end: true, end + Guard - 1: true} {
			if got := faults(unsafe.Add(start, offset)); got != want {
				t.Errorf("size %d: a store at %d faults: %v", size, offset, got)
			}
		}
		r.Free()
		r.Free()
	}
}

func TestImpossibleSizesAreErrors(t *testing.T) {
	for _, size := range []int{0, -1, math.MaxInt / 2, math.MaxInt} {
		if _, err := Allocate(size); err == nil {
			t.Errorf("allocated %d bytes", size)
		}
	}
}
