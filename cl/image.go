package cl

import (
	"reflect"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Image is pixels that kernels read through samplers. In Go its contents are a
// []T, where T is one channel (uint8, say) or one pixel (color.RGBA, [4]float32).
type Image[T any] struct {
	_ [0]T // as in Buffer
	memory
	format Format
	shape  Shape
}

func (m *Image[T]) base() *memory {
	if m == nil {
		return &noMemory
	}
	return &m.memory
}

func (*Image[T]) argumentType() (abi.ArgKind, reflect.Type) {
	return abi.ArgImage, reflect.TypeFor[T]()
}

// Shape is an image's type and size.
type Shape struct {
	kind uint32
	size Extent // the layers of an array come after its other dimensions
}

// Image1D is the shape of an image1d_t.
func Image1D(width int) Shape { return Shape{driver.MEM_OBJECT_IMAGE1D, Size(width)} }

// Image1DArray is the shape of an image1d_array_t. Its layers lie along y.
func Image1DArray(width, layers int) Shape {
	return Shape{driver.MEM_OBJECT_IMAGE1D_ARRAY, Size(width, layers)}
}

// Image2D is the shape of an image2d_t.
func Image2D(width, height int) Shape { return Shape{driver.MEM_OBJECT_IMAGE2D, Size(width, height)} }

// Image2DArray is the shape of an image2d_array_t. Its layers lie along z.
func Image2DArray(width, height, layers int) Shape {
	return Shape{driver.MEM_OBJECT_IMAGE2D_ARRAY, Size(width, height, layers)}
}

// Image3D is the shape of an image3d_t.
func Image3D(width, height, depth int) Shape {
	return Shape{driver.MEM_OBJECT_IMAGE3D, Size(width, height, depth)}
}

// NewImage makes an image of zeros.
func NewImage[T any](d *Device, format Format, shape Shape, access ...Access) (*Image[T], error) {
	return newImage[T](d, "NewImage", format, shape, union(access), nil, nil)
}

// UploadImage makes an image that starts as a copy of pixels, row after row.
func UploadImage[T any](d *Device, format Format, shape Shape, pixels []T, access ...Access) (*Image[T], error) {
	return newImage(d, "UploadImage", format, shape, union(access)|driver.MEM_COPY_HOST_PTR, pixels, nil)
}

// NewBufferImage makes an image1d_buffer_t whose pixels are all of a buffer's memory.
func NewBufferImage[T any](d *Device, format Format, b *Buffer[T], access ...Access) (*Image[T], error) {
	m := b.base()
	if err := m.handle.acquire(); err != nil {
		return nil, failure("NewBufferImage", err)
	}
	defer m.handle.release()
	shape := Shape{driver.MEM_OBJECT_IMAGE1D_BUFFER, Size(m.length * m.unit / max(format.forDriver().PixelSize(), 1))}
	return newImage[T](d, "NewBufferImage", format, shape, union(access), nil, m.mem)
}

func newImage[T any](d *Device, op string, format Format, shape Shape, flags uint64, pixels []T, buffer driver.Mem) (*Image[T], error) {
	return with(d.context, op, func(context driver.Context) (*Image[T], error) {
		pixel, err := pixelSize[T](format)
		c := call{err: err}
		size := c.triple("the size", shape.size, 1)
		if c.err != nil {
			return nil, c.err
		}
		desc := driver.ImageDesc{Type: shape.kind, Width: size[0], Height: size[1], Depth: size[2], Layers: size[2], Buffer: buffer}
		if shape.kind == driver.MEM_OBJECT_IMAGE1D_ARRAY {
			desc.Layers = size[1]
		}
		count := size[0] * size[1] * size[2] // used only if the driver accepts the sizes
		mem, err := allocate(count*uint64(pixel), func() (driver.Mem, error) {
			return context.NewImage(flags, format.forDriver(), desc, driver.HostOf(pixels))
		})
		if err != nil {
			return nil, err
		}
		return &Image[T]{memory: newMemory(mem, imageClass, int(count), pixel), format: format, shape: shape}, nil
	})
}

// Format returns the image's format.
func (m *Image[T]) Format() Format { return m.format }

// Size returns the image's size in pixels. The layers of an array follow its other dimensions.
func (m *Image[T]) Size() Extent { return m.shape.size }
