package cl

import (
	"context"
	"math"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Box is a block of an image's pixels.
type Box struct {
	X, Y, Z int
	Size    Extent
}

// Bounds returns the box of the whole image.
func (m *Image[T]) Bounds() Box { return Box{Size: m.shape.size} }

func (c *call) box(b Box) (origin, size [3]uint64) {
	return c.triple("the origin", [3]int{b.X, b.Y, b.Z}, 1), c.triple("the size", b.Size, 1)
}

// elements is the length of a slice that holds so many pixels.
func (m *Image[T]) elements(pixels int) int {
	var element T
	return pixels * m.unit / int(unsafe.Sizeof(element))
}

// Download waits for the image's pixels, and returns them in a new slice, row
// after row. Ending ctx ends only the wait.
func (m *Image[T]) Download(ctx context.Context, q *Queue) ([]T, error) {
	data := make([]T, m.elements(m.length))
	done, err := m.Read(q.withEvents(), data, m.Bounds())
	return awaited(ctx, data, done, err)
}

// Read enqueues a copy of a box into dst, row after row. The command keeps dst
// alive; leave it alone until the command has ended.
func (m *Image[T]) Read(q *Queue, dst []T, box Box) (Event, error) {
	return m.ReadPitched(q, dst, box, 0, 0)
}

// ReadPitched is Read with so many elements of dst from one row, and from one
// slice, to the next. Zero means as few as the box allows.
func (m *Image[T]) ReadPitched(q *Queue, dst []T, box Box, rowPitch, slicePitch int) (Event, error) {
	c := q.begin("Image.Read")
	pitch := c.pitch(rowPitch, slicePitch, int(unsafe.Sizeof(dst[0])))
	return c.transferImage(driver.Queue.ReadImage, m.base(), box, pitch, driver.HostOf(dst))
}

// Write enqueues a copy of src, row after row, into a box. The command keeps
// src alive; do not change it until the command has ended.
func (m *Image[T]) Write(q *Queue, src []T, box Box) (Event, error) {
	return m.WritePitched(q, src, box, 0, 0)
}

// WritePitched is Write with pitches, as for ReadPitched.
func (m *Image[T]) WritePitched(q *Queue, src []T, box Box, rowPitch, slicePitch int) (Event, error) {
	c := q.begin("Image.Write")
	pitch := c.pitch(rowPitch, slicePitch, int(unsafe.Sizeof(src[0])))
	return c.transferImage(driver.Queue.WriteImage, m.base(), box, pitch, driver.HostOf(src))
}

// An imageCommand is a driver's ReadImage or WriteImage.
type imageCommand func(driver.Queue, driver.Mem, [3]uint64, [3]uint64, driver.Pitch, driver.Host, driver.Order) (driver.Event, error)

func (c *call) transferImage(command imageCommand, m *memory, box Box, pitch driver.Pitch, host driver.Host) (Event, error) {
	mem := c.use(m)
	origin, size := c.box(box)
	if c.err != nil {
		return c.refuse()
	}
	return c.end(command(c.queue, mem, origin, size, pitch, host, c.order))
}

// Map enqueues making a box available to the host, row after row.
func (m *Image[T]) Map(q *Queue, mode MapMode, box Box) (*Mapping[T], error) {
	c, pixels := q.beginMap("Image.Map", mode), 1
	c.use(m.base())
	for d, origin := range [3]int{box.X, box.Y, box.Z} { // before the copy is allocated
		if n := box.Size[d]; origin < 0 || n < 1 || n > m.shape.size[d] || origin > m.shape.size[d]-n {
			c.fail(invalid("the box %+v is empty, or outside an image of size %v", box, m.shape.size))
		}
		pixels *= box.Size[d]
	}
	move := func(command imageCommand) func(*call, driver.Host) (Event, error) {
		return func(c *call, host driver.Host) (Event, error) {
			return c.transferImage(command, &m.memory, box, driver.Pitch{}, host)
		}
	}
	return mapCopy[T](c, &m.memory, mode, nil, m.elements(pixels), move(driver.Queue.ReadImage), move(driver.Queue.WriteImage))
}

// Fill enqueues setting a box to a colour: red, green, blue and alpha as a kernel would write them.
func (m *Image[T]) Fill(q *Queue, color [4]float64, box Box) (Event, error) {
	c := q.begin("Image.Fill")
	mem := c.use(m.base())
	origin, size := c.box(box)
	if c.err != nil {
		return c.refuse()
	}
	var bits [4]uint32
	for i, v := range color {
		switch {
		case !m.format.forDriver().IsInteger():
			bits[i] = math.Float32bits(float32(v))
		case m.format.Type.isSigned():
			bits[i] = uint32(int32(min(max(v, math.MinInt32), math.MaxInt32)))
		default:
			bits[i] = uint32(min(max(v, 0), math.MaxUint32))
		}
	}
	return c.end(c.queue.FillImage(mem, bits, origin, size, c.order))
}

// Copy enqueues a copy of a box of src, which has the same format, to x, y and z in m.
func (m *Image[T]) Copy(q *Queue, x, y, z int, src *Image[T], box Box) (Event, error) {
	c := q.begin("Image.Copy")
	to, from := c.use(m.base()), c.use(src.base())
	origin := c.triple("the origin", [3]int{x, y, z}, 1)
	srcOrigin, size := c.box(box)
	if c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.CopyImage(from, to, srcOrigin, origin, size, c.order))
}

// CopyToBuffer enqueues a copy of a box to dst, row after row from offset on.
func (m *Image[T]) CopyToBuffer(q *Queue, dst *Buffer[T], offset int, box Box) (Event, error) {
	c := q.begin("Image.CopyToBuffer")
	image, buffer, at := c.use(m.base()), c.useElements(dst.base()), c.scale("the offset", offset, dst.base().unit)
	origin, size := c.box(box)
	if c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.CopyImageToBuffer(image, buffer, origin, size, at, c.order))
}

// CopyFromBuffer enqueues a copy of src, row after row from offset on, to a box.
func (m *Image[T]) CopyFromBuffer(q *Queue, src *Buffer[T], offset int, box Box) (Event, error) {
	c := q.begin("Image.CopyFromBuffer")
	image, buffer, at := c.use(m.base()), c.useElements(src.base()), c.scale("the offset", offset, src.base().unit)
	origin, size := c.box(box)
	if c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.CopyBufferToImage(buffer, image, at, origin, size, c.order))
}
