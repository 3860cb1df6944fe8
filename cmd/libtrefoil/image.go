//go:build cgo && linux

package main

import (
	"errors"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// imageDesc is cl_image_desc.
type imageDesc struct {
	kind                         uint32
	width, height, depth, layers uint64
	pitch                        driver.Pitch
	mipLevels, samples           uint32
	buffer                       ref[core.Mem]
}

func newImage(c *core.Context, flags uint64, format *driver.ImageFormat, d *imageDesc, pixels unsafe.Pointer) (driver.Mem, error) {
	if format == nil {
		return nil, driver.Errorf(driver.INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null")
	}
	if d == nil {
		return nil, driver.Errorf(driver.INVALID_IMAGE_DESCRIPTOR, "image_desc is null")
	}
	desc := driver.ImageDesc{
		Type: d.kind, Width: d.width, Height: d.height, Depth: d.depth, Layers: d.layers,
		Pitch: d.pitch, MipLevels: d.mipLevels, Samples: d.samples,
	}
	if d.buffer != 0 {
		desc.Buffer = d.buffer.get()
	}
	return c.NewImage(flags, *format, desc, host(pixels))
}

func (a *clCreateImage) call() error {
	return a.created(newImage(a.context.get(), a.flags, a.imageFormat, a.imageDesc, a.hostPtr))
}

func (a *clCreateImageWithProperties) call() error {
	return a.created(core.WithMemProperties(properties(a.properties), func() (driver.Mem, error) {
		return newImage(a.context.get(), a.flags, a.imageFormat, a.imageDesc, a.hostPtr)
	}))
}

// withoutDescriptor gives an error the code that it had before there were descriptors.
func withoutDescriptor(m driver.Mem, err error) (driver.Mem, error) {
	if errors.Is(err, driver.INVALID_IMAGE_DESCRIPTOR) {
		err = driver.Errorf(driver.INVALID_IMAGE_SIZE, "%w", err)
	}
	return m, err
}

func (a *clCreateImage2D) call() error {
	desc := imageDesc{kind: driver.MEM_OBJECT_IMAGE2D, width: a.imageWidth, height: a.imageHeight, pitch: driver.Pitch{Row: a.imageRowPitch}}
	return a.created(withoutDescriptor(newImage(a.context.get(), a.flags, a.imageFormat, &desc, a.hostPtr)))
}

func (a *clCreateImage3D) call() error {
	if a.imageDepth == 1 {
		return driver.Errorf(driver.INVALID_IMAGE_SIZE, "this function needs a depth of more than 1")
	}
	desc := imageDesc{
		kind: driver.MEM_OBJECT_IMAGE3D, width: a.imageWidth, height: a.imageHeight, depth: a.imageDepth,
		pitch: driver.Pitch{Row: a.imageRowPitch, Slice: a.imageSlicePitch},
	}
	return a.created(withoutDescriptor(newImage(a.context.get(), a.flags, a.imageFormat, &desc, a.hostPtr)))
}

func (a *clGetSupportedImageFormats) call() error {
	if a.numEntries == 0 && a.imageFormats != nil {
		return driver.Errorf(driver.INVALID_VALUE, "image_formats has room for no format")
	}
	formats, err := a.context.get().ImageFormats(a.flags, a.imageType)
	if err == nil {
		fill(formats, a.numEntries, a.imageFormats, a.numImageFormats)
	}
	return err
}

func (a *clGetImageInfo) call() error { return a.give(a.image.get().ImageInfo(a.paramName)) }

func (a *clEnqueueReadImage) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.ReadImage(a.image.get(), *a.origin, *a.region, driver.Pitch{Row: a.rowPitch, Slice: a.slicePitch}, host(a.ptr), o)
}

func (a *clEnqueueWriteImage) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.WriteImage(a.image.get(), *a.origin, *a.region, driver.Pitch{Row: a.inputRowPitch, Slice: a.inputSlicePitch}, host(a.ptr), o)
}

func (a *clEnqueueCopyImage) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopyImage(a.srcImage.get(), a.dstImage.get(), *a.srcOrigin, *a.dstOrigin, *a.region, o)
}

func (a *clEnqueueFillImage) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	if a.fillColor == nil {
		return nil, null("fill_color")
	}
	return q.FillImage(a.image.get(), *(*[4]uint32)(a.fillColor), *a.origin, *a.region, o)
}

func (a *clEnqueueCopyImageToBuffer) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopyImageToBuffer(a.srcImage.get(), a.dstBuffer.get(), *a.srcOrigin, *a.region, a.dstOffset, o)
}

func (a *clEnqueueCopyBufferToImage) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopyBufferToImage(a.srcBuffer.get(), a.dstImage.get(), a.srcOffset, *a.dstOrigin, *a.region, o)
}

func (a *clEnqueueMapImage) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	image := a.image.get()
	if a.imageRowPitch == nil || a.imageSlicePitch == nil && image != nil && image.HasSlices() {
		return nil, null("the address for a pitch of the mapping")
	}
	m, e, err := q.MapImage(image, a.mapFlags, *a.origin, *a.region, o)
	if err == nil {
		a.pointer, *a.imageRowPitch = uintptr(m.Pointer), m.Pitch.Row
		store(a.imageSlicePitch, m.Pitch.Slice)
	}
	return e, err
}
