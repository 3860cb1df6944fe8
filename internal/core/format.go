package core

import (
	"encoding/binary"
	"math"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// channelOrders lists the supported orders, with the component of RGBA that each channel stores.
var channelOrders = []struct {
	order      uint32
	components []int
}{
	{driver.R, []int{0}},
	{driver.A, []int{3}},
	{driver.RG, []int{0, 1}},
	{driver.RA, []int{0, 3}},
	{driver.RGB, []int{0, 1, 2}},
	{driver.RGBA, []int{0, 1, 2, 3}},
	{driver.BGRA, []int{2, 1, 0, 3}},
	{driver.ARGB, []int{3, 0, 1, 2}},
	{driver.ABGR, []int{3, 2, 1, 0}},
	{driver.INTENSITY, []int{0}},
	{driver.LUMINANCE, []int{0}},
}

var channelTypes = []uint32{
	driver.UNORM_INT8, driver.UNORM_INT16, driver.SNORM_INT8, driver.SNORM_INT16, driver.HALF_FLOAT, driver.FLOAT,
	driver.UNSIGNED_INT8, driver.UNSIGNED_INT16, driver.UNSIGNED_INT32, driver.SIGNED_INT8, driver.SIGNED_INT16, driver.SIGNED_INT32,
	driver.UNORM_SHORT_565, driver.UNORM_SHORT_555, driver.UNORM_INT_101010, driver.UNORM_INT_101010_2,
}

// packedWidths has the bits of each channel of the types that fill one word, the highest first.
var packedWidths = map[uint32][]int{
	driver.UNORM_SHORT_565:    {5, 6, 5},
	driver.UNORM_SHORT_555:    {5, 5, 5},
	driver.UNORM_INT_101010:   {10, 10, 10},
	driver.UNORM_INT_101010_2: {10, 10, 10, 2},
}

func components(order uint32) []int {
	for _, o := range channelOrders {
		if o.order == order {
			return o.components
		}
	}
	return nil
}

func supported(f driver.ImageFormat) bool {
	return f.PixelSize() != 0 && components(f.Order) != nil
}

// ImageFormats implements driver.Context.
func (c *Context) ImageFormats(flags uint64, imageType uint32) ([]driver.ImageFormat, error) {
	if err := checkMemFlags(flags &^ driver.MEM_KERNEL_READ_AND_WRITE); err != nil {
		return nil, err
	}
	if _, ok := imageShapes[imageType]; !ok {
		return nil, driver.Errorf(driver.INVALID_VALUE, "%#x is not an image type", imageType)
	}
	var formats []driver.ImageFormat
	for _, o := range channelOrders {
		for _, t := range channelTypes {
			if f := (driver.ImageFormat{Order: o.order, Type: t}); supported(f) {
				formats = append(formats, f)
			}
		}
	}
	return formats, nil
}

// packPixel converts a colour as write_image does.
func packPixel(f driver.ImageFormat, color [4]uint32) (pixel [16]byte) {
	if widths, ok := packedWidths[f.Type]; ok {
		var word uint32
		for i, width := range widths {
			word = word<<width | packChannel(driver.UNORM_INT16, width, color[i])
		}
		binary.LittleEndian.PutUint32(pixel[:], word)
		return pixel
	}
	size := f.PixelSize() / f.Channels()
	for i, component := range components(f.Order) {
		var channel [4]byte
		binary.LittleEndian.PutUint32(channel[:], packChannel(f.Type, 8*size, color[component]))
		copy(pixel[i*size:], channel[:size])
	}
	return pixel
}

func packChannel(channelType uint32, width int, v uint32) uint32 {
	unsigned, signed := int64(1)<<width-1, int64(1)<<(width-1)-1
	normalise := func(low, high int64) uint32 {
		scaled := math.RoundToEven(float64(math.Float32frombits(v) * float32(high)))
		if math.IsNaN(scaled) {
			return 0
		}
		return uint32(int64(min(max(scaled, float64(low)), float64(high))))
	}
	switch channelType {
	case driver.UNORM_INT8, driver.UNORM_INT16:
		return normalise(0, unsigned)
	case driver.SNORM_INT8, driver.SNORM_INT16:
		return normalise(-signed-1, signed)
	case driver.UNSIGNED_INT8, driver.UNSIGNED_INT16:
		return min(v, uint32(unsigned))
	case driver.SIGNED_INT8, driver.SIGNED_INT16:
		return uint32(min(max(int64(int32(v)), -signed-1), signed))
	case driver.HALF_FLOAT:
		return uint32(ir.Eval(ir.OpFToHalf, ir.I16, ir.F32, uint64(v), 0, 0))
	}
	return v
}
