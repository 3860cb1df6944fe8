package cl

import (
	"context"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"math"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// FromImage makes a 2D RGBA image from one of Go's, with channels of type
// Unorm8, Unorm16 or Float32 according to T. Alpha is not premultiplied.
func FromImage[T uint8 | uint16 | float32](d *Device, src image.Image, access ...Access) (*Image[T], error) {
	bounds := image.Rectangle{Max: src.Bounds().Size()}
	format, shape := Format{Order: RGBA}, Image2D(bounds.Dx(), bounds.Dy())
	// An image.Uniform, for one, is too large to convert before the device can refuse it.
	if pixels := float64(bounds.Dx()) * float64(bounds.Dy()); 4*pixels > float64(d.info.MaxAllocation) {
		return nil, failure("FromImage", driver.Errorf(driver.INVALID_IMAGE_SIZE, "an image of %v pixels is too large", bounds.Max))
	}
	var channels []T
	switch channels := any(&channels).(type) {
	case *[]uint8:
		format.Type, *channels = Unorm8, channels8(src, bounds)
	case *[]uint16:
		format.Type, *channels = Unorm16, channels16(src, bounds, func(v uint16) uint16 { return v })
	case *[]float32:
		format.Type, *channels = Float32, channels16(src, bounds, func(v uint16) float32 { return float32(v) / math.MaxUint16 })
	}
	return newImage(d, "FromImage", format, shape, union(access)|driver.MEM_COPY_HOST_PTR, channels, nil)
}

func channels8(src image.Image, bounds image.Rectangle) []uint8 {
	if straight, ok := src.(*image.NRGBA); ok { // drawing would round through premultiplied colour
		channels := make([]uint8, 0, 4*bounds.Dx()*bounds.Dy())
		for y := range bounds.Dy() {
			channels = append(channels, straight.Pix[y*straight.Stride:][:4*bounds.Dx()]...)
		}
		return channels
	}
	if o, ok := src.(interface{ Opaque() bool }); ok && o.Opaque() { // draw is quickest into an RGBA
		dst := image.NewRGBA(bounds)
		draw.Draw(dst, bounds, src, src.Bounds().Min, draw.Src)
		return dst.Pix
	}
	return channels16(src, bounds, func(v uint16) uint8 { return uint8(v >> 8) })
}

func channels16[T any](src image.Image, bounds image.Rectangle, convert func(uint16) T) []T {
	channels, corner := make([]T, 0, 4*bounds.Dx()*bounds.Dy()), src.Bounds().Min
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			c := straightColor(src.At(corner.X+x, corner.Y+y))
			channels = append(channels, convert(c.R), convert(c.G), convert(c.B), convert(c.A))
		}
	}
	return channels
}

func straightColor(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{R: 0x101 * uint16(c.R), G: 0x101 * uint16(c.G), B: 0x101 * uint16(c.B), A: 0x101 * uint16(c.A)}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// channelPlaces says where red, green, blue and alpha are in a pixel, or that it is one grey channel.
var channelPlaces = map[ChannelOrder][]int{
	R: {0}, Luminance: {0}, Intensity: {0}, Depth: {0},
	RGBA: {0, 1, 2, 3}, SRGBA: {0, 1, 2, 3}, BGRA: {2, 1, 0, 3}, ARGB: {1, 2, 3, 0}, ABGR: {3, 2, 1, 0},
}

// ToImage waits for a 2D image's pixels, and returns them as an *image.NRGBA or
// an *image.Gray, or their 16-bit forms. The image must have one or four channels,
// of type Unorm8, Uint8, Unorm16, Uint16 or Float32; floats are clamped to [0, 1].
func (m *Image[T]) ToImage(ctx context.Context, q *Queue) (image.Image, error) {
	places, kind := channelPlaces[m.format.Order], m.format.Type
	narrow := kind == Unorm8 || kind == Uint8
	if m.shape.kind != driver.MEM_OBJECT_IMAGE2D || places == nil || !narrow && kind != Unorm16 && kind != Uint16 && kind != Float32 {
		return nil, failure("Image.ToImage", driver.Errorf(driver.IMAGE_FORMAT_MISMATCH,
			"the image must be 2D and grey or RGBA, with 8-bit or 16-bit unsigned channels or floats"))
	}
	data, err := m.Download(ctx, q)
	if err != nil {
		return nil, err
	}
	stored, size := unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), m.length*m.unit), m.unit/len(places)
	pix := make([]byte, 0, m.length*len(places)*min(size, 2))
	for pixel := range m.length {
		for _, place := range places {
			switch channel := stored[pixel*m.unit+place*size:]; size {
			case 1:
				pix = append(pix, channel[0])
			case 2:
				pix = binary.BigEndian.AppendUint16(pix, binary.NativeEndian.Uint16(channel))
			default:
				pix = binary.BigEndian.AppendUint16(pix, unorm16(math.Float32frombits(binary.NativeEndian.Uint32(channel))))
			}
		}
	}
	bounds := image.Rect(0, 0, m.shape.size[0], m.shape.size[1])
	switch stride, grey := len(pix)/bounds.Dy(), len(places) == 1; {
	case grey && narrow:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}, nil
	case grey:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}, nil
	case narrow:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}, nil
	default:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}, nil
	}
}

func unorm16(v float32) uint16 {
	if v > 0 { // false for a NaN
		return uint16(min(v, 1)*math.MaxUint16 + 0.5)
	}
	return 0
}
