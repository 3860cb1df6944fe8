package cl

import (
	"reflect"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Format is how an image stores a pixel.
type Format struct {
	Order ChannelOrder
	Type  ChannelType
}

// ChannelOrder says which channels a pixel has.
type ChannelOrder uint32

// The channel orders.
const (
	R         ChannelOrder = driver.R
	A         ChannelOrder = driver.A
	RG        ChannelOrder = driver.RG
	RA        ChannelOrder = driver.RA
	RGB       ChannelOrder = driver.RGB // only with a packed type
	RGBA      ChannelOrder = driver.RGBA
	BGRA      ChannelOrder = driver.BGRA
	ARGB      ChannelOrder = driver.ARGB
	ABGR      ChannelOrder = driver.ABGR
	SRGBA     ChannelOrder = driver.SRGBA
	Intensity ChannelOrder = driver.INTENSITY
	Luminance ChannelOrder = driver.LUMINANCE
	Depth     ChannelOrder = driver.DEPTH
)

// ChannelType says how a channel is stored. Kernels see Unorm types as floats
// from 0 to 1, and Snorm types as floats from -1 to 1.
type ChannelType uint32

// The channel types. Go holds Float16 in a uint16, and the last three pack a whole pixel.
const (
	Unorm8      ChannelType = driver.UNORM_INT8
	Unorm16     ChannelType = driver.UNORM_INT16
	Snorm8      ChannelType = driver.SNORM_INT8
	Snorm16     ChannelType = driver.SNORM_INT16
	Uint8       ChannelType = driver.UNSIGNED_INT8
	Uint16      ChannelType = driver.UNSIGNED_INT16
	Uint32      ChannelType = driver.UNSIGNED_INT32
	Int8        ChannelType = driver.SIGNED_INT8
	Int16       ChannelType = driver.SIGNED_INT16
	Int32       ChannelType = driver.SIGNED_INT32
	Float16     ChannelType = driver.HALF_FLOAT
	Float32     ChannelType = driver.FLOAT
	Unorm565    ChannelType = driver.UNORM_SHORT_565
	Unorm555    ChannelType = driver.UNORM_SHORT_555
	Unorm101010 ChannelType = driver.UNORM_INT_101010
)

// channelKinds gives the Go type that holds each channel type.
var channelKinds = map[ChannelType]reflect.Type{
	Unorm8: reflect.TypeFor[uint8](), Uint8: reflect.TypeFor[uint8](),
	Snorm8: reflect.TypeFor[int8](), Int8: reflect.TypeFor[int8](),
	Unorm16: reflect.TypeFor[uint16](), Uint16: reflect.TypeFor[uint16](), Float16: reflect.TypeFor[uint16](),
	Unorm565: reflect.TypeFor[uint16](), Unorm555: reflect.TypeFor[uint16](),
	Snorm16: reflect.TypeFor[int16](), Int16: reflect.TypeFor[int16](),
	Uint32: reflect.TypeFor[uint32](), Unorm101010: reflect.TypeFor[uint32](),
	Int32: reflect.TypeFor[int32](), Float32: reflect.TypeFor[float32](),
}

func (f Format) forDriver() driver.ImageFormat {
	return driver.ImageFormat{Order: uint32(f.Order), Type: uint32(f.Type)}
}

// pixelSize returns the bytes in a pixel, if T is one of its channels or all of them.
func pixelSize[T any](f Format) (int, error) {
	unit, err := elementSize[T]()
	t, channel, pixel := reflect.TypeFor[T](), channelKinds[f.Type], f.forDriver().PixelSize()
	if err != nil || pixel == 0 || t == rawType { // the driver explains an undefined format
		return pixel, err
	}
	if channel == nil || goUniform(t) != goNumber(channel) || unit != pixel && unit != int(channel.Size()) {
		return 0, driver.Errorf(driver.IMAGE_FORMAT_MISMATCH,
			"%s is neither a channel of this format (%v) nor a pixel of them (%d bytes)", t, channel, pixel)
	}
	return pixel, nil
}

// isSigned reports whether the channel type holds negative integers.
func (t ChannelType) isSigned() bool {
	return channelKinds[t] != nil && goNumber(channelKinds[t]).class == abi.Signed
}

// ImageFormats lists the formats that the device supports for images like shape.
func (d *Device) ImageFormats(shape Shape, access ...Access) ([]Format, error) {
	supported, err := with(d.context, "ImageFormats", func(c driver.Context) ([]driver.ImageFormat, error) {
		return c.ImageFormats(union(access), shape.kind)
	})
	var formats []Format
	for _, f := range supported {
		formats = append(formats, Format{ChannelOrder(f.Order), ChannelType(f.Type)})
	}
	return formats, err
}
