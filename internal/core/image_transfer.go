package core

import (
	"cmp"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// pixels finds a region of an image, and returns it in bytes, rows and slices.
func (c *Context) pixels(mem driver.Mem, origin, region [3]uint64, role string) (a area, inBytes [3]uint64, err error) {
	m, err := c.own(mem, role)
	if err != nil {
		return a, region, err
	}
	im := m.image
	if im == nil {
		return a, region, driver.Errorf(driver.INVALID_MEM_OBJECT, "the %s is a buffer, not an image", role)
	}
	if err := checkRegion(region); err != nil {
		return a, region, err
	}
	size := im.rearrange(im.size)
	for d := range size {
		if origin[d] > size[d] || region[d] > size[d]-origin[d] {
			return a, region, driver.Errorf(driver.INVALID_VALUE, "the region %v at %v runs past the %s's %v pixels", region, origin, role, size)
		}
	}
	offset := offsetOf(im.inBytes(im.rearrange(origin)), im.pitch)
	return area{m, unsafe.Add(m.data, offset), im.pitch}, im.inBytes(im.rearrange(region)), nil
}

// rearrange converts between the caller's coordinates, where a 1D array's layers lie along y, and ours.
func (im *image) rearrange(at [3]uint64) [3]uint64 {
	if im.shape == abi.Image1DArray {
		at[1], at[2] = at[2], at[1]
	}
	return at
}

func (q *Queue) exchangeImage(kind uint32, image driver.Mem, origin, region [3]uint64, pitch driver.Pitch, host driver.Host, o *driver.Order) (driver.Event, error) {
	a, region, err := q.context.pixels(image, origin, region, "image")
	if err != nil {
		return nil, err
	}
	if pitch.Slice != 0 && !a.mem.HasSlices() {
		return nil, driver.Errorf(driver.INVALID_VALUE, "a 1D or 2D image takes no slice pitch, but %d was given", pitch.Slice)
	}
	pitch, err = completePitch(pitch, region, "host memory", driver.INVALID_VALUE)
	if err = cmp.Or(err, checkHost(host, extent(region, pitch), driver.INVALID_VALUE)); err != nil {
		return nil, err
	}
	return q.exchange(kind, &a, &area{start: host.Pointer, pitch: pitch}, &region, o)
}

// ReadImage implements driver.Queue.
func (q *Queue) ReadImage(image driver.Mem, origin, region [3]uint64, pitch driver.Pitch, dst driver.Host, o driver.Order) (driver.Event, error) {
	return q.exchangeImage(driver.COMMAND_READ_IMAGE, image, origin, region, pitch, dst, &o)
}

// WriteImage implements driver.Queue.
func (q *Queue) WriteImage(image driver.Mem, origin, region [3]uint64, pitch driver.Pitch, src driver.Host, o driver.Order) (driver.Event, error) {
	return q.exchangeImage(driver.COMMAND_WRITE_IMAGE, image, origin, region, pitch, src, &o)
}

// CopyImage implements driver.Queue.
func (q *Queue) CopyImage(src, dst driver.Mem, srcOrigin, dstOrigin, region [3]uint64, o driver.Order) (driver.Event, error) {
	from, _, err := q.context.pixels(src, srcOrigin, region, "source")
	to, _, dstErr := q.context.pixels(dst, dstOrigin, region, "destination")
	if err = cmp.Or(err, dstErr); err != nil {
		return nil, err
	}
	if a, b := from.mem.image.format, to.mem.image.format; a != b {
		return nil, driver.Errorf(driver.IMAGE_FORMAT_MISMATCH, "the source's format is %#x, but the destination's is %#x", a, b)
	}
	// The layers of a 1D array pair with the rows of another type.
	for _, a := range []*area{&from, &to} {
		if a.mem.image.shape == abi.Image1DArray {
			a.pitch = driver.Pitch{Row: a.pitch.Slice, Slice: a.mem.size}
		}
	}
	region = to.mem.image.inBytes(region)
	return q.move(driver.COMMAND_COPY_IMAGE, &to, &from, nil, &region, &o)
}

// FillImage implements driver.Queue.
func (q *Queue) FillImage(image driver.Mem, color [4]uint32, origin, region [3]uint64, o driver.Order) (driver.Event, error) {
	to, region, err := q.context.pixels(image, origin, region, "image")
	if err != nil {
		return nil, err
	}
	pixel := packPixel(to.mem.image.format, color)
	return q.move(driver.COMMAND_FILL_IMAGE, &to, &area{}, pixel[:to.mem.image.pixel], &region, &o)
}

func (q *Queue) copyWithBuffer(kind uint32, image, buffer driver.Mem, origin, region [3]uint64, offset uint64, o *driver.Order) (driver.Event, error) {
	inImage, region, err := q.context.pixels(image, origin, region, "image")
	if err != nil {
		return nil, err
	}
	inBuffer, err := q.context.span(buffer, offset, volume(&region), "buffer")
	if err != nil {
		return nil, err
	}
	if inImage.mem.parent == inBuffer.mem {
		return nil, driver.Errorf(driver.INVALID_MEM_OBJECT, "the image was made from this very buffer")
	}
	inBuffer.pitch = driver.Pitch{Row: region[0], Slice: region[0] * region[1]}
	if kind == driver.COMMAND_COPY_IMAGE_TO_BUFFER {
		return q.move(kind, &inBuffer, &inImage, nil, &region, o)
	}
	return q.move(kind, &inImage, &inBuffer, nil, &region, o)
}

// CopyImageToBuffer implements driver.Queue.
func (q *Queue) CopyImageToBuffer(image, buffer driver.Mem, origin, region [3]uint64, offset uint64, o driver.Order) (driver.Event, error) {
	return q.copyWithBuffer(driver.COMMAND_COPY_IMAGE_TO_BUFFER, image, buffer, origin, region, offset, &o)
}

// CopyBufferToImage implements driver.Queue.
func (q *Queue) CopyBufferToImage(buffer, image driver.Mem, offset uint64, origin, region [3]uint64, o driver.Order) (driver.Event, error) {
	return q.copyWithBuffer(driver.COMMAND_COPY_BUFFER_TO_IMAGE, image, buffer, origin, region, offset, &o)
}
