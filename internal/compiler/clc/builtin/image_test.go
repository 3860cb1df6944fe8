package builtin_test

import (
	"bytes"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/builtin"
)

func code(name string) uint16 {
	text, _ := builtin.Macro("CLK_"+name, 300)
	value, _ := strconv.ParseUint(text, 0, 16)
	return uint16(value)
}

// Each colour is written between two other pixels, must be stored as the bytes
// shown, and must read back as the second colour.
func TestPixelFormats(t *testing.T) {
	for _, c := range []struct{ order, channel, kind, written, stored, read string }{
		{"RGBA", "UNORM_INT8", "f", "2, 0.2f, NAN, 0.5f", "ff330080", "1, 0.2f, 0, 128 / 255.0f"},
		{"BGRA", "UNORM_INT8", "f", "1, 0.2f, -1, 0.4f", "0033ff66", "1, 0.2f, 0, 0.4f"},
		{"ARGB", "UNSIGNED_INT8", "ui", "1, 2, 3, 300", "ff010203", "1, 2, 3, 255"},
		{"ABGR", "SIGNED_INT8", "i", "1, -2, -300, 300", "7f80fe01", "1, -2, -128, 127"},
		{"RGBA", "SNORM_INT8", "f", "-2, 1, NAN, 0.5f", "817f0040", "-1, 1, 0, 64 / 127.0f"},
		{"R", "UNORM_INT8", "f", "1, 1, 1, 0", "ff", "1, 0, 0, 1"},
		{"A", "UNORM_INT16", "f", "0.2f, 0, 0, 1", "ffff", "0, 0, 0, 1"},
		{"RG", "UNSIGNED_INT8", "ui", "1, 2, 3, 4", "0102", "1, 2, 0, 1"},
		{"RA", "SNORM_INT16", "f", "1, 0, 0, -1", "ff7f0180", "1, 0, 0, -1"},
		{"RGBA", "SIGNED_INT16", "i", "1, -2, 40000, 4", "0100feffff7f0400", "1, -2, 32767, 4"},
		{"R", "UNSIGNED_INT16", "ui", "70000, 2, 3, 4", "ffff", "65535, 0, 0, 1"},
		{"RG", "SIGNED_INT32", "i", "INT_MIN, 2, 3, 4", "0000008002000000", "INT_MIN, 2, 0, 1"},
		{"RGBA", "UNSIGNED_INT32", "ui", "1, 2, 3, ~0u", "010000000200000003000000ffffffff", "1, 2, 3, ~0u"},
		{"RGBA", "HALF_FLOAT", "f", "1, -2, 0.5f, 0", "003c00c000380000", "1, -2, 0.5f, 0"},
		{"RGBA", "HALF_FLOAT", "h", "0.1h, -2, 0x1p-24h, HALF_MAX", "662e00c00100ff7b", "0.1h, -2, 0x1p-24h, HALF_MAX"},
		{"BGRA", "UNORM_INT8", "h", "1, 0.2h, -1, 0.4h", "0033ff66", "1, 0.2h, 0, 0.4h"},
		{"INTENSITY", "FLOAT", "f", "2, 3, 4, 5", "00000040", "2, 2, 2, 2"},
		{"LUMINANCE", "HALF_FLOAT", "f", "2, 3, 4, 5", "0040", "2, 2, 2, 1"},
		{"RGB", "UNORM_SHORT_565", "f", "1, 1 / 63.0f, 0, 0", "20f8", "1, 1 / 63.0f, 0, 1"},
		{"RGB", "UNORM_SHORT_565", "f", "0, 1, 1, 1", "ff07", "0, 1, 1, 1"},
		{"RGB", "UNORM_SHORT_555", "f", "1, 0, 1, 1", "1f7c", "1, 0, 1, 1"},
		{"RGB", "UNORM_INT_101010", "f", "1, 0, 1, 1", "ff03f03f", "1, 0, 1, 1"},
		{"RGBA", "UNORM_INT_101010_2", "f", "0, 1, 0, 1", "03f03f00", "0, 1, 0, 1"},
	} {
		stored, _ := hex.DecodeString(c.stored)
		other := bytes.Repeat([]byte{0x55}, len(stored))
		im := image{abi.Image{RowPitch: uint64(3 * len(stored)), Width: 3, Height: 1, Depth: 1, Order: code(c.order), ChannelType: code(c.channel)}, bytes.Repeat(other, 3)}
		vector := map[string]string{"f": "float4", "h": "half4", "i": "int4", "ui": "uint4"}[c.kind]
		build(t, `kernel void k(write_only image1d_t image) {
			for (int x = -1; x < 4; x += 2) write_image%s(image, x, (%s)(%s));
		}`, c.kind, vector, c.written).run(1, im)
		if !bytes.Equal(im.pixels, slices.Concat(other, stored, other)) {
			t.Errorf("%v: stored %x", c, im.pixels)
		}
		out := make([]float64, 8)
		build(t, `kernel void k(read_only image1d_t image, global double4 *out) {
			out[0] = convert_double4(read_image%s(image, 1)), out[1] = convert_double4((%s)(%s));
		}`, c.kind, vector, c.read).run(1, im, out)
		for i, want := range out[4:] {
			if math.Abs(out[i]-want) > 1e-7*truth(want != math.Trunc(want)) {
				t.Errorf("%v: read %v", c, out[:4])
			}
		}
	}
}

// taps gives the pixels that a sampler mixes along one axis, by the formulas of
// the specification. A pixel outside the image is the border.
func taps(s float64, size int, sampler uint32) (pixels [2]int, weight float64) {
	mode, w := sampler&abi.SamplerAddressMask, float64(size)
	switch {
	case mode == abi.SamplerRepeat:
		s = (s - math.Floor(s)) * w
	case mode == abi.SamplerMirroredRepeat:
		s = math.Abs(s-2*math.RoundToEven(s/2)) * w
	case sampler&abi.SamplerNormalized != 0:
		s *= w
	}
	if sampler&abi.SamplerLinear != 0 {
		s -= 0.5
		weight = s - math.Floor(s)
	}
	for i := range pixels {
		switch pixels[i] = int(math.Floor(s)) + i; mode {
		case abi.SamplerRepeat:
			pixels[i] = (pixels[i] + size) % size
		case abi.SamplerClamp:
		default:
			pixels[i] = min(max(pixels[i], 0), size-1)
		}
	}
	return pixels, weight
}

// shape is an image type. Its pixel at (x, y, z) holds 1 + x + 8y + 40z, and its rows are padded.
type shape struct {
	name, coordinate string
	size             [3]int
	filtered         int // how many axes are; the next coordinate is the layer
}

func (s shape) image() image {
	im := image{abi.Image{RowPitch: 8, SlicePitch: 40, Order: code("R"), ChannelType: code("UNORM_INT8")}, make([]byte, 40*s.size[2])}
	im.Width, im.Height, im.Depth = uint32(s.size[0]), uint32(s.size[1]), uint32(s.size[2])
	for i := range im.pixels {
		im.pixels[i] = byte(1 + i)
	}
	return im
}

func (s shape) sample(c []float32, sampler uint32) (value float64) {
	for corner := range 1 << s.filtered {
		at, weight := [3]int{}, 1.0
		if s.filtered < 3 {
			at[2] = min(max(int(math.RoundToEven(float64(c[s.filtered]))), 0), s.size[2]-1)
		}
		for d := range s.filtered {
			pixels, w := taps(float64(c[d]), s.size[d], sampler)
			at[d] = pixels[corner>>d&1]
			weight *= []float64{1 - w, w}[corner>>d&1] * truth(at[d] >= 0 && at[d] < s.size[d])
		}
		value += weight * float64(1+at[0]+8*at[1]+40*at[2]) / 255
	}
	return value
}

var shapes = []shape{
	{"image1d_t", "x", [3]int{5, 1, 1}, 1},
	{"image1d_array_t", "xy", [3]int{5, 1, 3}, 1},
	{"image2d_t", "xy", [3]int{5, 4, 1}, 2},
	{"image2d_array_t", "xyzw", [3]int{5, 4, 3}, 2},
	{"image3d_t", "xyzw", [3]int{5, 4, 3}, 3},
}

func TestSamplers(t *testing.T) {
	const items = 100
	coordinates, r := make([]float32, 4*items), seeded()
	for i := range coordinates {
		coordinates[i] = float32(r.IntN(64<<(i/4%3))-24) / 32
	}
	for _, s := range shapes {
		p := build(t, `kernel void k(%s image, sampler_t sampler, global const float4 *at, global float *out) {
			out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].%s).x;
		}`, s.name, s.coordinate)
		for _, mode := range []uint32{0, 2, 3, 4, 5, abi.SamplerRepeat + 1, abi.SamplerMirroredRepeat + 1} {
			for _, sampler := range []uint32{mode | abi.SamplerNearest, mode | abi.SamplerLinear} {
				out := make([]float32, items)
				p.run(items, s.image(), sampler, coordinates, out)
				for i, got := range out {
					if want := s.sample(coordinates[4*i:], sampler); math.Abs(float64(got)-want) > 1e-6 {
						t.Errorf("%s with sampler %#x at %v gives %g, not %g", s.name, sampler, coordinates[4*i:][:3], got, want)
						break
					}
				}
			}
		}
	}
}

func TestWildCoordinatesStayInside(t *testing.T) {
	var coordinates []float32
	for _, x := range []float64{nan, inf, -inf, 3e9, -3e9, 1e30} {
		coordinates = append(coordinates, slices.Repeat([]float32{float32(x)}, 4)...)
	}
	for _, s := range shapes {
		p := build(t, `kernel void k(%s image, sampler_t sampler, global const float4 *at, global float *out) {
			float4 c = at[get_global_id(0)];
			out[get_global_id(0)] = min(read_imagef(image, sampler, c.%[2]s).x, read_imagef(image, as_int4(c).%[2]s).x);
		}`, s.name, s.coordinate)
		for _, sampler := range []uint32{abi.SamplerNearest, abi.SamplerLinear | abi.SamplerRepeat | abi.SamplerNormalized} {
			out := make([]float32, len(coordinates)/4)
			if p.run(len(out), s.image(), sampler, coordinates, out); !(slices.Min(out) > 0) {
				t.Errorf("%s with sampler %#x gives %v", s.name, sampler, out)
			}
		}
	}
}

func TestAnItemReadsWhatItWroteAfterAFence(t *testing.T) {
	for _, s := range shapes {
		out := make([]float32, 2)
		build(t, `kernel void k(read_write %s image, global float *out) {
			for (int i = 0; i < 2; i++) {
				write_imagef(image, ((int4)(2)).%s, (float4)(i));
				atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
				out[i] = read_imagef(image, ((int4)(2)).%[2]s).x;
			}
		}`, s.name, s.coordinate).run(1, s.image(), out)
		if !slices.Equal(out, []float32{0, 1}) {
			t.Errorf("%s: read %v", s.name, out)
		}
	}
}

func TestWritesAndQueries(t *testing.T) {
	for _, s := range shapes {
		size := "get_image_width(image)"
		if strings.Contains(s.name, "array") {
			size += " + 10 * get_image_array_size(image)"
		} else if s.filtered > 1 {
			size += " + 10 * get_image_dim(image).y"
		}
		im, out := s.image(), make([]int32, 3)
		build(t, `kernel void k(read_write %s image, global int *out) {
			write_imagef(image, ((int4)(2)).%s, (float4)(0));
			out[0] = %s, out[1] = get_image_channel_order(image) == CLK_R, out[2] = get_image_channel_data_type(image) == CLK_UNORM_INT8;
		}`, s.name, s.coordinate, size).run(1, im, out)
		place := 2 + 8*min(2, s.size[1]-1) + 40*min(2, s.size[2]-1)
		want := map[string]int32{"image1d_t": 5, "image2d_t": 45, "image3d_t": 45, "image1d_array_t": 35, "image2d_array_t": 35}[s.name]
		if at := bytes.IndexByte(im.pixels, 0); at != place || !slices.Equal(out, []int32{want, 1, 1}) {
			t.Errorf("%s: wrote at %d, not %d; queries gave %v", s.name, at, place, out)
		}
	}
}
