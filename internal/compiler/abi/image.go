package abi

import "unsafe"

// ImageType is the shape of an image.
type ImageType uint8

// The image types.
const (
	NotImage ImageType = iota
	Image1D
	Image1DBuffer
	Image1DArray
	Image2D
	Image2DArray
	Image3D
)

// Image is an image argument in the argument block. Pixel (x, y, z) is at
// Address + x*pixel size + y*RowPitch + z*SlicePitch. The layers of both array
// types lie along z, and an unused dimension has size 1.
type Image struct {
	Address              uint64
	RowPitch, SlicePitch uint64
	Width, Height, Depth uint32
	Order, ChannelType   uint16 // cl_channel_order and cl_channel_type
	Size                 uint64 // the bytes from Address to the end of the last pixel
}

// The size of an Image, and the offset of its Order and ChannelType, which a
// kernel reads as one 32-bit word that a launch may specialise on.
const (
	ImageSize   = int(unsafe.Sizeof(Image{}))
	ImageFormat = int64(unsafe.Offsetof(Image{}.Order))
)

// The bits of a sampler: the values of the CLK_ constants in OpenCL C.
const (
	SamplerNormalized = 0x01

	SamplerAddressMask    = 0x0e
	SamplerAddressNone    = 0x00
	SamplerClampToEdge    = 0x02
	SamplerClamp          = 0x04
	SamplerRepeat         = 0x06
	SamplerMirroredRepeat = 0x08

	SamplerNearest = 0x10
	SamplerLinear  = 0x20
)
