package randkernel

import (
	"fmt"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// channel is a type of an image's channels: how one is stored, and what a kernel sees.
type channel struct {
	code         uint16
	stored, seen scalar
}

var channels = []channel{
	{uint16(driver.UNORM_INT8), integer(1, false), tFloat}, {uint16(driver.SNORM_INT16), integer(2, true), tFloat},
	{uint16(driver.HALF_FLOAT), integer(2, false), tFloat}, {uint16(driver.FLOAT), tFloat, tFloat},
	{uint16(driver.SIGNED_INT8), integer(1, true), tInt}, {uint16(driver.SIGNED_INT32), tInt, tInt},
	{uint16(driver.UNSIGNED_INT8), integer(1, false), tUint}, {uint16(driver.UNSIGNED_INT16), integer(2, false), tUint},
}

// image is an argument. Its coordinates have so many lanes.
type image struct {
	seen         scalar
	lanes, width int
}

func (m image) suffix() string { return map[scalar]string{tFloat: "f", tInt: "i", tUint: "ui"}[m.seen] }

func (g *generator) addImage(kind ArgKind, declaration, name string, width, height, depth int) image {
	c, count := pick(g, channels...), pick(g, 1, 2, 4, 4)
	order := map[int]uint16{1: uint16(driver.R), 2: uint16(driver.RG), 4: uint16(driver.RGBA)}[count]
	pitch := (width + g.IntN(2)) * count
	data := g.data(c.stored, pitch*height*depth)
	g.addArg(kind, declaration, name, data)
	row := uint64(pitch * c.stored.size)
	g.out.Args[len(g.out.Args)-1].Image = &abi.Image{RowPitch: row, SlicePitch: row * uint64(height), Size: uint64(len(data)),
		Width: uint32(width), Height: uint32(height), Depth: uint32(depth), Order: order, ChannelType: c.code}
	return image{seen: c.seen, width: width}
}

func (g *generator) declareImages() {
	shape := pick(g, []struct {
		name                 string
		lanes, height, depth int
	}{{"1d", 1, 1, 1}, {"1d_array", 2, 1, 3}, {"2d", 2, 5, 1}, {"2d", 2, 8, 1}, {"2d_array", 4, 3, 2}, {"3d", 4, 4, 3}}...)
	g.picture = g.addImage(Input, "read_only image"+shape.name+"_t", "picture", g.between(1, 40), shape.height, shape.depth)
	g.picture.lanes = shape.lanes
	g.canvas = g.addImage(Output, "write_only image2d_t", "canvas", g.out.Global[0], g.items/g.out.Global[0], 1)

	mode := pick(g, abi.SamplerClampToEdge, abi.SamplerClamp, abi.SamplerRepeat, abi.SamplerMirroredRepeat) | abi.SamplerNormalized
	filtering := abi.SamplerNearest
	if g.picture.seen.float && g.oneIn(2) {
		filtering = abi.SamplerLinear
	}
	g.addArg(Value, "sampler_t", "scaled", []byte{byte(mode | filtering), 0, 0, 0})
	g.line("const sampler_t exact = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP%s;", pick(g, "", "_TO_EDGE"))
}

// readPixel gives one channel of a pixel, which may lie outside the image.
func (s scope) readPixel() string {
	m := s.picture
	sampler, at := "exact", fmt.Sprintf("(%s)(%s)", vector{tInt, m.lanes}, list(m.lanes, func(d int) string {
		return fmt.Sprintf("(int)%s - %d", s.mixed().below(64>>(2*min(d, 2)), 0), s.IntN(3))
	}))
	if s.oneIn(2) {
		sampler, at = "scaled", fmt.Sprintf("convert_%s(%s) / 16", vector{tFloat, m.lanes}, at)
	}
	return fmt.Sprintf("read_image%s(picture, %s, %s).%s", m.suffix(), sampler, at, pick(s.generator, "x", "x", "y", "z", "w"))
}

func (s scope) writePixel() {
	m := s.canvas
	s.line("write_image%s(canvas, (int2)(x, gid / %s), (%s4)(%s));", m.suffix(), pick(s.generator, fmt.Sprint(m.width), "get_image_width(canvas)"),
		m.seen, list(4, func(int) string { return tamed(m.seen, s.mixed().leaf(m.seen)) }))
}
