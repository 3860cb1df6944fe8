package core

import (
	"cmp"
	"math"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// The limits on images, in pixels.
const (
	maxImageSide    = 16384
	maxVolumeSide   = 2048
	maxImageLayers  = 2048
	maxBufferPixels = 1 << 27
)

// image is the shape of an image. As in abi.Image, the layers of both array types lie along z.
type image struct {
	kind   uint32
	shape  abi.ImageType
	format driver.ImageFormat
	pixel  uint64 // bytes
	size   [3]uint64
	pitch  driver.Pitch
}

// imageShapes has the limit on each size of each type. A limit of 1 marks a size that it lacks.
var imageShapes = map[uint32]struct {
	shape abi.ImageType
	limit [3]uint64
}{
	driver.MEM_OBJECT_IMAGE1D:        {abi.Image1D, [3]uint64{maxImageSide, 1, 1}},
	driver.MEM_OBJECT_IMAGE1D_BUFFER: {abi.Image1DBuffer, [3]uint64{maxBufferPixels, 1, 1}},
	driver.MEM_OBJECT_IMAGE1D_ARRAY:  {abi.Image1DArray, [3]uint64{maxImageSide, 1, maxImageLayers}},
	driver.MEM_OBJECT_IMAGE2D:        {abi.Image2D, [3]uint64{maxImageSide, maxImageSide, 1}},
	driver.MEM_OBJECT_IMAGE2D_ARRAY:  {abi.Image2DArray, [3]uint64{maxImageSide, maxImageSide, maxImageLayers}},
	driver.MEM_OBJECT_IMAGE3D:        {abi.Image3D, [3]uint64{maxVolumeSide, maxVolumeSide, maxVolumeSide}},
}

func (im *image) isArray() bool { return im.shape == abi.Image1DArray || im.shape == abi.Image2DArray }

func (im *image) hasSlices() bool { return im.isArray() || im.shape == abi.Image3D }

// HasSlices reports whether m is a 3D image or an array, whose mapping has a slice pitch.
func (m *Mem) HasSlices() bool { return m.image != nil && m.image.hasSlices() }

// inBytes turns a region of pixels into one of bytes.
func (im *image) inBytes(region [3]uint64) [3]uint64 {
	return [3]uint64{region[0] * im.pixel, region[1], region[2]}
}

func (im *image) reportedPitch() driver.Pitch {
	if im.hasSlices() {
		return im.pitch
	}
	return driver.Pitch{Row: im.pitch.Row}
}

// describeImage judges a format and shape, and lays the pixels out with no gaps.
func describeImage(format driver.ImageFormat, desc *driver.ImageDesc) (*image, error) {
	shape, ok := imageShapes[desc.Type]
	im := &image{kind: desc.Type, shape: shape.shape, format: format, pixel: uint64(format.PixelSize())}
	switch {
	case im.pixel == 0:
		return nil, driver.Errorf(driver.INVALID_IMAGE_FORMAT_DESCRIPTOR, "channel order %#x with type %#x is not an image format", format.Order, format.Type)
	case !ok:
		return nil, driver.Errorf(driver.INVALID_IMAGE_DESCRIPTOR, "%#x is not an image type", desc.Type)
	case desc.MipLevels != 0 || desc.Samples != 0:
		return nil, driver.Errorf(driver.INVALID_IMAGE_DESCRIPTOR, "images cannot have mipmaps or several samples")
	case desc.Buffer != nil && im.shape == abi.Image2D:
		return nil, driver.Errorf(driver.INVALID_OPERATION, "a 2D image cannot be made from a buffer or another image")
	case (desc.Buffer != nil) != (im.shape == abi.Image1DBuffer):
		return nil, driver.Errorf(driver.INVALID_IMAGE_DESCRIPTOR, "a 1D buffer image needs a buffer, and no other type takes one")
	}
	im.size = [3]uint64{desc.Width, desc.Height, desc.Depth}
	if im.isArray() {
		im.size[2] = desc.Layers
	}
	for d, limit := range shape.limit {
		if limit == 1 {
			im.size[d] = 1
		}
	}
	for d, limit := range shape.limit {
		if im.size[d] == 0 || im.size[d] > limit {
			return nil, driver.Errorf(driver.INVALID_IMAGE_SIZE, "the image's size, %v, must be from 1 to %v each way", im.size, shape.limit)
		}
	}
	if !supported(format) {
		return nil, driver.Errorf(driver.IMAGE_FORMAT_NOT_SUPPORTED, "channel order %#x with type %#x is not supported", format.Order, format.Type)
	}
	im.pitch = driver.Pitch{Row: im.size[0] * im.pixel, Slice: im.size[0] * im.pixel * im.size[1]}
	return im, nil
}

// hostPitch judges the pitches of the host memory that an image is made from.
func (im *image) hostPitch(given driver.Pitch, host driver.Host) (driver.Pitch, error) {
	if !im.hasSlices() {
		given.Slice = 0
	}
	if host.Pointer == nil {
		if given != (driver.Pitch{}) {
			return given, driver.Errorf(driver.INVALID_IMAGE_DESCRIPTOR, "an image has pitches only if it has host memory")
		}
		return given, nil
	}
	region := im.inBytes(im.size)
	pitch, err := completePitch(given, region, "image", driver.INVALID_IMAGE_DESCRIPTOR)
	if err == nil && (pitch.Row%im.pixel != 0 || given.Slice%pitch.Row != 0) {
		err = driver.Errorf(driver.INVALID_IMAGE_DESCRIPTOR, "the pitches %v must be whole pixels and whole rows", pitch)
	}
	return pitch, cmp.Or(err, checkHost(host, extent(region, pitch), driver.INVALID_HOST_PTR))
}

// NewImage implements driver.Context.
func (c *Context) NewImage(flags uint64, format driver.ImageFormat, desc driver.ImageDesc, host driver.Host) (driver.Mem, error) {
	im, err := describeImage(format, &desc)
	if err = cmp.Or(checkMemFlags(flags), err); err != nil {
		return nil, err
	}
	if desc.Buffer != nil {
		return orNil[driver.Mem](c.newBufferImage(flags, im, desc.Buffer, host))
	}
	pitch, err := im.hostPitch(desc.Pitch, host)
	if err = cmp.Or(checkHostPointer(flags, host), err); err != nil {
		return nil, err
	}
	if flags&driver.MEM_USE_HOST_PTR != 0 {
		if mulAdd(pitch.Row/im.pixel, im.size[1], 0) > math.MaxInt32 {
			return nil, driver.Errorf(driver.INVALID_IMAGE_SIZE, "with a row pitch of %d, a slice spans more than 2^31 pixels", pitch.Row)
		}
		im.pitch = pitch
	}
	size := mulAdd(im.pitch.Slice, im.size[2], 0)
	if size > c.maxAllocation {
		return nil, driver.Errorf(driver.MEM_OBJECT_ALLOCATION_FAILURE, "the image's %d bytes are more than the limit of %d", size, c.maxAllocation)
	}
	m, err := c.newMem(flags, size, host)
	if err != nil {
		return nil, err
	}
	m.image = im
	if flags&driver.MEM_COPY_HOST_PTR != 0 {
		m.initialise(host.Pointer, pitch, im.pitch, im.inBytes(im.size))
	}
	return m, nil
}

func (c *Context) newBufferImage(flags uint64, im *image, mem driver.Mem, host driver.Host) (*Mem, error) {
	buffer, err := c.ownBuffer(mem, "image's buffer")
	if err != nil {
		return nil, driver.Errorf(driver.INVALID_IMAGE_DESCRIPTOR, "%s", err.Error())
	}
	flags, err = buffer.inherit(flags)
	if err = cmp.Or(err, checkHostPointer(0, host)); err != nil {
		return nil, err
	}
	if im.pitch.Row > buffer.size {
		return nil, driver.Errorf(driver.INVALID_IMAGE_SIZE, "the image's %d bytes are more than its buffer's %d", im.pitch.Row, buffer.size)
	}
	m, err := buffer.child(flags, 0, im.pitch.Row)
	if err == nil {
		m.image = im
	}
	return m, err
}

// ImageInfo answers clGetImageInfo.
func (m *Mem) ImageInfo(param uint32) (any, error) {
	im := m.image
	if im == nil {
		return nil, driver.Errorf(driver.INVALID_MEM_OBJECT, "the object is a buffer, not an image")
	}
	sizeIf := func(has bool, d int) (any, error) {
		if has {
			return im.size[d], nil
		}
		return uint64(0), nil
	}
	switch param {
	case driver.IMAGE_FORMAT:
		return im.format, nil
	case driver.IMAGE_ELEMENT_SIZE:
		return im.pixel, nil
	case driver.IMAGE_ROW_PITCH:
		return im.pitch.Row, nil
	case driver.IMAGE_SLICE_PITCH:
		return im.reportedPitch().Slice, nil
	case driver.IMAGE_WIDTH:
		return im.size[0], nil
	case driver.IMAGE_HEIGHT:
		return sizeIf(imageShapes[im.kind].limit[1] > 1, 1)
	case driver.IMAGE_DEPTH:
		return sizeIf(im.shape == abi.Image3D, 2)
	case driver.IMAGE_ARRAY_SIZE:
		return sizeIf(im.isArray(), 2)
	case driver.IMAGE_BUFFER:
		return m.parentHandle(), nil
	case driver.IMAGE_NUM_MIP_LEVELS, driver.IMAGE_NUM_SAMPLES:
		return uint32(0), nil
	}
	return unknownQuery("an image", param)
}
