package driver

// ImageFormat is a channel order, such as RGBA, and a channel type, such as UNORM_INT8.
type ImageFormat struct {
	Order, Type uint32
}

// ImageDesc is the shape of an image. Sizes that its type lacks are ignored.
type ImageDesc struct {
	Type                         uint32 // a MEM_OBJECT_IMAGE constant
	Width, Height, Depth, Layers uint64
	Pitch                        Pitch // of the host memory, if there is any
	MipLevels, Samples           uint32
	Buffer                       Mem // holds the pixels of a MEM_OBJECT_IMAGE1D_BUFFER
}

// Channels is the number of channels stored, or 0 for an unknown order.
func (f ImageFormat) Channels() int {
	switch f.Order {
	case R, A, INTENSITY, LUMINANCE, DEPTH:
		return 1
	case RG, RA, Rx:
		return 2
	case RGB, RGx, SRGB:
		return 3
	case RGBA, BGRA, ARGB, ABGR, RGBx, SRGBx, SRGBA, SBGRA:
		return 4
	}
	return 0
}

// PixelSize is in bytes, or 0 if OpenCL defines no such format.
func (f ImageFormat) PixelSize() int {
	channel := 0
	switch f.Type {
	case UNORM_SHORT_565, UNORM_SHORT_555:
		return sizeIf(f.Order == RGB || f.Order == RGBx, 2)
	case UNORM_INT_101010:
		return sizeIf(f.Order == RGB || f.Order == RGBx, 4)
	case UNORM_INT_101010_2:
		return sizeIf(f.Order == RGBA, 4)
	case SNORM_INT8, UNORM_INT8, SIGNED_INT8, UNSIGNED_INT8:
		channel = 1
	case SNORM_INT16, UNORM_INT16, SIGNED_INT16, UNSIGNED_INT16, HALF_FLOAT:
		channel = 2
	case SIGNED_INT32, UNSIGNED_INT32, FLOAT:
		channel = 4
	}
	valid := true
	switch f.Order {
	case RGB, RGBx:
		valid = false
	case INTENSITY, LUMINANCE:
		valid = !f.IsInteger()
	case DEPTH:
		valid = f.Type == UNORM_INT16 || f.Type == FLOAT
	case BGRA, ARGB, ABGR:
		valid = channel == 1
	case SRGB, SRGBx, SRGBA, SBGRA:
		valid = f.Type == UNORM_INT8
	}
	return sizeIf(valid, channel*f.Channels())
}

// IsInteger reports whether kernels read the channels as integers rather than floats.
func (f ImageFormat) IsInteger() bool { return f.Type >= SIGNED_INT8 && f.Type <= UNSIGNED_INT32 }

func sizeIf(valid bool, size int) int {
	if valid {
		return size
	}
	return 0
}
