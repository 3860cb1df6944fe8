package trace

import (
	"cmp"
	"math"
)

// HostMemory stands for the process's own memory, in which an offset is an address.
const HostMemory ID = 1

// Mode says how a command uses memory. From Argument on, it is the number of a kernel's argument.
type Mode int

// The modes.
const (
	Read Mode = iota
	Write
	Argument
)

// Access is a command's use of memory.
type Access struct {
	Memory ID
	Mode   Mode
	Area
}

// Area is slices of rows of bytes. In an image it counts pixels, with fixed pitches. The zero Area is all of the memory.
type Area struct {
	Offset, Width      uint64
	Rows, RowPitch     uint64
	Slices, SlicePitch uint64
}

func (a *Access) fields(c *codec) {
	number(c, &a.Memory)
	number(c, &a.Mode)
	if number(c, &a.Width); a.Width != 0 {
		number(c, &a.Offset)
		number(c, &a.Rows)
		number(c, &a.RowPitch)
		number(c, &a.Slices)
		number(c, &a.SlicePitch)
	}
}

// Span is a run of bytes.
func Span(offset, size uint64) Area { return Area{offset, size, 1, 0, 1, 0} }

// Everything is a Span that covers any memory.
var Everything = Span(0, math.MaxInt64)

// Box is a rectangle in a buffer. A pitch of zero follows from the region.
func Box(origin, region [3]uint64, row, slice uint64) Area {
	row = cmp.Or(row, region[0])
	slice = cmp.Or(slice, row*region[1])
	return Area{origin[0] + origin[1]*row + origin[2]*slice, region[0], region[1], row, region[2], slice}
}

// Pixels is a region of an image.
func Pixels(origin, region [3]uint64) Area { return Box(origin, region, 1<<30, 1<<46) }

// Count is the number of bytes or pixels.
func (a Area) Count() uint64 { return a.Width * a.Rows * a.Slices }

// End is just past the last byte.
func (a Area) End() uint64 {
	return a.Offset + (a.Slices-1)*a.SlicePitch + (a.Rows-1)*a.RowPitch + a.Width
}

// Covers reports whether a is sure to hold all of b.
func (a Area) Covers(b Area) bool {
	return a == b || a.Count() == a.End()-a.Offset && a.Offset <= b.Offset && b.End() <= a.End()
}

// maxRows bounds the work of Overlaps.
const maxRows = 1 << 16

// Overlaps reports whether the areas share a byte, looking at no more than maxRows rows of the smaller.
func (a Area) Overlaps(b Area) bool {
	if a.End() <= b.Offset || b.End() <= a.Offset {
		return false
	}
	if a.Rows*a.Slices > b.Rows*b.Slices {
		a, b = b, a
	}
	for i := range min(a.Rows*a.Slices, maxRows) {
		first := a.Offset + i/a.Rows*a.SlicePitch + i%a.Rows*a.RowPitch
		if b.firstFrom(first) < first+a.Width {
			return true
		}
	}
	return false
}

// firstFrom returns the first byte of the area that is not before at.
func (a Area) firstFrom(at uint64) uint64 {
	if at <= a.Offset {
		return a.Offset
	}
	if at >= a.End() {
		return math.MaxUint64
	}
	slice := a.Offset + min((at-a.Offset)/max(a.SlicePitch, 1), a.Slices-1)*a.SlicePitch
	y := min((at-slice)/max(a.RowPitch, 1), a.Rows-1)
	switch row := slice + y*a.RowPitch; {
	case at < row+a.Width:
		return at
	case y+1 < a.Rows:
		return row + a.RowPitch
	}
	return slice + a.SlicePitch
}
