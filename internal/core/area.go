package core

import (
	"cmp"
	"math"
	"math/bits"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// area is one side of a transfer: rows of bytes, in a memory object or on the host.
type area struct {
	mem   *Mem // nil on the host
	start unsafe.Pointer
	pitch driver.Pitch
}

// mulAdd is a*b + c, or the largest value if that would wrap. No memory is that large.
func mulAdd(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	sum, carry := bits.Add64(low, c, 0)
	if high|carry != 0 {
		return math.MaxUint64
	}
	return sum
}

func offsetOf(at [3]uint64, pitch driver.Pitch) uint64 {
	return mulAdd(at[2], pitch.Slice, mulAdd(at[1], pitch.Row, at[0]))
}

// extent is the distance from a region's first byte to just after its last.
func extent(region [3]uint64, pitch driver.Pitch) uint64 {
	return offsetOf([3]uint64{region[0], region[1] - 1, region[2] - 1}, pitch)
}

func volume(region *[3]uint64) uint64 { return mulAdd(mulAdd(region[0], region[1], 0), region[2], 0) }

func checkRegion(region [3]uint64) error {
	if min(region[0], region[1], region[2]) == 0 {
		return driver.Errorf(driver.INVALID_VALUE, "the region %v has a size of zero", region)
	}
	return nil
}

// completePitch derives the pitches that are zero from a region, and judges the others.
func completePitch(p driver.Pitch, region [3]uint64, role string, code driver.Code) (driver.Pitch, error) {
	p.Row = cmp.Or(p.Row, region[0])
	if p.Row < region[0] {
		return p, driver.Errorf(code, "the %s's row pitch, %d, is less than a row's %d bytes", role, p.Row, region[0])
	}
	slice := mulAdd(region[1], p.Row, 0)
	p.Slice = cmp.Or(p.Slice, slice)
	if p.Slice < slice {
		return p, driver.Errorf(code, "the %s's slice pitch, %d, is less than its rows' %d bytes", role, p.Slice, slice)
	}
	return p, nil
}

// placeRect finds a rectangle in linear memory.
func placeRect(in driver.Host, r driver.Rect, region [3]uint64, role string) (area, error) {
	pitch, err := completePitch(r.Pitch, region, role, driver.INVALID_VALUE)
	if err = cmp.Or(checkRegion(region), err); err != nil {
		return area{}, err
	}
	if r.Pitch.Slice%pitch.Row != 0 {
		return area{}, driver.Errorf(driver.INVALID_VALUE, "the %s's slice pitch, %d, is not a multiple of its row pitch, %d", role, pitch.Slice, pitch.Row)
	}
	offset := offsetOf(r.Origin, pitch)
	end := mulAdd(1, offset, extent(region, pitch))
	if in.Pointer != nil && end > in.Size {
		return area{}, driver.Errorf(driver.INVALID_VALUE, "the region %v at %v ends after %d bytes, but the %s has %d", region, r.Origin, end, role, in.Size)
	}
	if err := checkHost(in, end, driver.INVALID_VALUE); err != nil {
		return area{}, err
	}
	return area{start: unsafe.Add(in.Pointer, offset), pitch: pitch}, nil
}

// overlap reports whether two areas share a byte. Going by address makes that
// exact for sub-buffers, and for images made on buffers.
func overlap(a, b *area, region *[3]uint64) bool {
	aStart, bStart := uint64(uintptr(a.start)), uint64(uintptr(b.start))
	if aStart > bStart {
		a, b, aStart, bStart = b, a, bStart, aStart
	}
	if region[1] == 1 && region[2] == 1 {
		return bStart-aStart < region[0]
	}
	aExtent := extent(*region, a.pitch)
	// Rows are equally long, so a row of b meets one of a only if it has an end within it.
	inA := func(offset uint64) bool {
		offset %= a.pitch.Slice
		return offset/a.pitch.Row < region[1] && offset%a.pitch.Row < region[0]
	}
	for z := range region[2] {
		for y := range region[1] {
			first := bStart - aStart + offsetOf([3]uint64{0, y, z}, b.pitch)
			if first >= aExtent {
				return false
			}
			if last := first + region[0] - 1; inA(first) || last < aExtent && inA(last) {
				return true
			}
		}
	}
	return false
}
