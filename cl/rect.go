package cl

import "github.com/trefoil-cl/trefoil/internal/driver"

// Extent is a width, a height and a depth.
type Extent [3]int

// Size returns an extent of one, two or three dimensions. The others are 1.
// It panics if given more than three.
func Size(width int, heightAndDepth ...int) Extent {
	size := Extent{width, 1, 1}
	for i, n := range heightAndDepth {
		size[1+i] = n
	}
	return size
}

// Rect is a block of elements to copy between two arrays that each hold rows, and slices of rows.
type Rect struct {
	Size     Extent
	From, To Place
}

// Place is where a block starts in an array, and how that array is laid out.
type Place struct {
	X, Y, Z int
	// The elements from one row, and from one slice, to the next.
	// Zero means that they are as tight as the block allows.
	RowPitch, SlicePitch int
}

func (c *call) pitch(row, slice, unit int) driver.Pitch {
	return driver.Pitch{Row: c.scale("the row pitch", row, unit), Slice: c.scale("the slice pitch", slice, unit)}
}

func (c *call) rect(r Rect, unit int) (from, to driver.Rect, size [3]uint64) {
	place := func(p Place) driver.Rect {
		return driver.Rect{Origin: c.triple("the origin", [3]int{p.X, p.Y, p.Z}, unit), Pitch: c.pitch(p.RowPitch, p.SlicePitch, unit)}
	}
	return place(r.From), place(r.To), c.triple("the size", r.Size, unit)
}

// useElements is use for commands whose bounds only the driver checks, which sees no buffer as empty.
func (c *call) useElements(m *memory) driver.Mem {
	mem := c.use(m)
	if m.length == 0 {
		c.fail(invalid("the buffer is empty"))
	}
	return mem
}

// ReadRect enqueues a copy of a block of b into dst.
func (b *Buffer[T]) ReadRect(q *Queue, dst []T, r Rect) (Event, error) {
	c := q.begin("Buffer.ReadRect")
	mem := c.useElements(b.base())
	from, to, size := c.rect(r, b.base().unit)
	if c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.ReadRect(mem, from, to, size, driver.HostOf(dst), c.order))
}

// WriteRect enqueues a copy of a block of src into b.
func (b *Buffer[T]) WriteRect(q *Queue, src []T, r Rect) (Event, error) {
	c := q.begin("Buffer.WriteRect")
	mem := c.useElements(b.base())
	from, to, size := c.rect(r, b.base().unit)
	if c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.WriteRect(mem, to, from, size, driver.HostOf(src), c.order))
}

// CopyRect enqueues a copy of a block of src into b. The two blocks must not share memory.
func (b *Buffer[T]) CopyRect(q *Queue, src *Buffer[T], r Rect) (Event, error) {
	c := q.begin("Buffer.CopyRect")
	dstMem, srcMem := c.useElements(b.base()), c.useElements(src.base())
	from, to, size := c.rect(r, b.base().unit)
	if c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.CopyRect(srcMem, dstMem, from, to, size, c.order))
}
