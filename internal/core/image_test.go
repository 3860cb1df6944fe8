package core_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// modelImage is an image of uint32 pixels, and what it should hold, in the caller's coordinates.
type modelImage struct {
	*core.Mem
	size   [3]uint64
	pixels map[[3]uint64]uint32
}

func eachPixel(origin, region [3]uint64, visit func(at, within [3]uint64)) {
	for z := range region[2] {
		for y := range region[1] {
			for x := range region[0] {
				visit([3]uint64{origin[0] + x, origin[1] + y, origin[2] + z}, [3]uint64{x, y, z})
			}
		}
	}
}

// modelImages makes every type of image, with and without padded host memory.
func (r *rig) modelImages() (images []modelImage) {
	for _, c := range []struct {
		kind  uint32
		size  [3]uint64
		pitch driver.Pitch
	}{
		{driver.MEM_OBJECT_IMAGE1D, [3]uint64{5, 1, 1}, driver.Pitch{Row: 24}},
		{driver.MEM_OBJECT_IMAGE1D_ARRAY, [3]uint64{5, 3, 1}, driver.Pitch{Row: 24, Slice: 48}},
		{driver.MEM_OBJECT_IMAGE2D, [3]uint64{5, 4, 1}, driver.Pitch{Row: 28}},
		{driver.MEM_OBJECT_IMAGE2D_ARRAY, [3]uint64{5, 4, 3}, driver.Pitch{Row: 24, Slice: 120}},
		{driver.MEM_OBJECT_IMAGE3D, [3]uint64{5, 4, 2}, driver.Pitch{Slice: 100}},
		{driver.MEM_OBJECT_IMAGE1D_BUFFER, [3]uint64{5, 1, 1}, driver.Pitch{}},
	} {
		desc := driver.ImageDesc{Type: c.kind, Width: 5, Height: 4, Depth: 2, Layers: 3}
		add := func(flags uint64, host driver.Host) {
			images = append(images, modelImage{must(r.NewImage(flags, rgba8, desc, host)).(*core.Mem), c.size, map[[3]uint64]uint32{}})
		}
		if c.kind == driver.MEM_OBJECT_IMAGE1D_BUFFER {
			desc.Buffer = r.buffer(20)
		}
		add(0, driver.Host{})
		if desc.Pitch = c.pitch; desc.Buffer == nil {
			add(driver.MEM_USE_HOST_PTR, driver.HostOf(make([]byte, 360)))
			add(driver.MEM_COPY_HOST_PTR, driver.HostOf(make([]byte, 360)))
		}
	}
	return images
}

func TestImageCommandsFollowAPixelModel(t *testing.T) {
	r, random := goRig(t), rand.New(rand.NewPCG(7, 8))
	images, linear := r.modelImages(), make([]uint32, 100)
	buffer, done := wrap(r, linear), 0
	place := func(im modelImage, region [3]uint64) (origin [3]uint64, fits bool) {
		fits = true
		for d, size := range im.size {
			origin[d] = random.Uint64N(size-min(region[d], size)+1) + random.Uint64N(30)/29
			fits = fits && origin[d]+region[d] <= size
		}
		return origin, fits
	}
	for range 20_000 {
		im, other := images[random.IntN(len(images))], images[random.IntN(len(images))]
		var region [3]uint64
		for d, size := range im.size {
			region[d] = 1 + random.Uint64N(size)
		}
		origin, fits := place(im, region)
		for i := range linear {
			linear[i] = random.Uint32()
		}
		// Rows in host memory are a pixel apart, and those of a 1D array are slices.
		padded, pitch := func(p [3]uint64) uint64 { return p[0] + (p[1]+p[2]*region[1])*(region[0]+1) }, driver.Pitch{Row: 4*region[0] + 4}
		tight := func(p [3]uint64) uint64 { return 3 + p[0] + (p[1]+p[2]*region[1])*region[0] }
		var err error
		var visit func(at, within [3]uint64)
		want := driver.SUCCESS
		switch random.IntN(7) {
		case 0:
			_, err = r.q.WriteImage(im.Mem, origin, region, pitch, driver.HostOf(linear), blocking)
			visit = func(at, within [3]uint64) { im.pixels[at] = linear[padded(within)] }
		case 1:
			_, err = r.q.ReadImage(im.Mem, origin, region, pitch, driver.HostOf(linear), blocking)
			visit = func(at, within [3]uint64) { r.equal(linear[padded(within)], im.pixels[at]) }
		case 2:
			_, err = r.q.CopyBufferToImage(buffer, im.Mem, 12, origin, region, blocking)
			visit = func(at, within [3]uint64) { im.pixels[at] = linear[tight(within)] }
		case 3:
			_, err = r.q.CopyImageToBuffer(im.Mem, buffer, origin, region, 12, blocking)
			visit = func(at, within [3]uint64) { r.equal(linear[tight(within)], im.pixels[at]) }
		case 4:
			_, err = r.q.FillImage(im.Mem, [4]uint32{1, 2, 300, linear[0] & 255}, origin, region, blocking)
			visit = func(at, _ [3]uint64) { im.pixels[at] = linear[0]<<24 | 0xff0201 }
		case 5:
			var m driver.Mapping
			m, _, err = r.q.MapImage(im.Mem, driver.MAP_READ, origin, region, blocking)
			if im.HasSlices() && im.size[2] == 1 {
				m.Pitch.Row = m.Pitch.Slice
			}
			visit = func(at, p [3]uint64) {
				r.equal(unsafe.Slice((*uint32)(m.Pointer), m.Size/4)[p[0]+(p[1]*m.Pitch.Row+p[2]*m.Pitch.Slice)/4], im.pixels[at])
			}
		case 6:
			to, alsoFits := place(other, region)
			fits = fits && alsoFits
			apart := func(d int) bool { return max(to[d], origin[d])-min(to[d], origin[d]) >= region[d] }
			if im.Mem == other.Mem && !apart(0) && !apart(1) && !apart(2) {
				want = driver.MEM_COPY_OVERLAP
			}
			_, err = r.q.CopyImage(im.Mem, other.Mem, origin, to, region, blocking)
			visit = func(at, p [3]uint64) {
				other.pixels[[3]uint64{to[0] + p[0], to[1] + p[1], to[2] + p[2]}] = im.pixels[at]
			}
		}
		if !fits {
			want = driver.INVALID_VALUE
		}
		if r.code(err, want); err == nil {
			done++
			eachPixel(origin, region, visit)
		}
		if t.Failed() {
			t.Fatalf("with %v at %v of %v", region, origin, im.size)
		}
	}
	r.equal(done > 10_000, true)
}

func TestImageRefusals(t *testing.T) {
	r := goRig(t)
	zero, one, host := [3]uint64{}, [3]uint64{1, 1, 1}, driver.HostOf(make([]byte, 64))
	im, floats := r.image2D(rgba8, 2, 2), r.image2D(driver.ImageFormat{Order: driver.R, Type: driver.FLOAT}, 2, 2)
	r.code(errOf(r.q.CopyImage(im, floats, zero, zero, one, blocking)), driver.IMAGE_FORMAT_MISMATCH)
	r.code(errOf(r.q.CopyImageToBuffer(im, r.buffer(7), zero, one, 4, blocking)), driver.INVALID_VALUE)
	r.code(errOf(r.q.ReadImage(im, zero, one, driver.Pitch{Slice: 16}, host, blocking)), driver.INVALID_VALUE)
	r.code(errOf(r.q.ReadImage(r.buffer(4), zero, one, driver.Pitch{}, host, blocking)), driver.INVALID_MEM_OBJECT)
	r.code(errOf(r.q.ReadBuffer(im, 0, 4, host, blocking)), driver.INVALID_MEM_OBJECT)

	type desc = driver.ImageDesc
	const flat, onBuffer = driver.MEM_OBJECT_IMAGE2D, driver.MEM_OBJECT_IMAGE1D_BUFFER
	for _, c := range []struct {
		format driver.ImageFormat
		desc   desc
		want   driver.Code
	}{
		{driver.ImageFormat{Order: driver.RGB, Type: driver.FLOAT}, desc{Type: flat, Width: 1, Height: 1}, driver.INVALID_IMAGE_FORMAT_DESCRIPTOR},
		{driver.ImageFormat{Order: driver.SRGBA, Type: driver.UNORM_INT8}, desc{Type: flat, Width: 1, Height: 1}, driver.IMAGE_FORMAT_NOT_SUPPORTED},
		{rgba8, desc{Type: driver.MEM_OBJECT_BUFFER, Width: 1}, driver.INVALID_IMAGE_DESCRIPTOR},
		{rgba8, desc{Type: flat, Width: 1}, driver.INVALID_IMAGE_SIZE},
		{rgba8, desc{Type: flat, Width: 1 << 62, Height: 4}, driver.INVALID_IMAGE_SIZE},
		{rgba8, desc{Type: flat, Width: 1, Height: 1, Pitch: driver.Pitch{Row: 4}}, driver.INVALID_IMAGE_DESCRIPTOR},
		{rgba8, desc{Type: flat, Width: 1, Height: 1, Buffer: r.buffer(4)}, driver.INVALID_OPERATION},
		{rgba8, desc{Type: onBuffer, Width: 1}, driver.INVALID_IMAGE_DESCRIPTOR},
		{rgba8, desc{Type: onBuffer, Width: 2, Buffer: r.buffer(7)}, driver.INVALID_IMAGE_SIZE},
	} {
		r.code(errOf(r.NewImage(0, c.format, c.desc, driver.Host{})), c.want)
	}
}

// A fill must give the bytes that a kernel's write gives, in every format.
func TestFillsAgreeWithKernels(t *testing.T) {
	r := goRig(t)
	source := func(suffix, element string) string {
		return fmt.Sprintf("kernel void k(write_only image2d_t im, %s4 c) { write_image%s(im, (int2)0, c); }", element, suffix)
	}
	floats, signed, unsigned := r.kernel(source("f", "float")), r.kernel(source("i", "int")), r.kernel(source("ui", "uint"))
	bitsOf := math.Float32bits
	formats := must(r.ImageFormats(driver.MEM_WRITE_ONLY, driver.MEM_OBJECT_IMAGE2D))
	r.equal(len(formats), 88)
	for _, format := range formats {
		k, color := floats, [4]uint32{bitsOf(0.3), bitsOf(-0.7), bitsOf(1.5), bitsOf(0.501)}
		if format.IsInteger() {
			k, color = unsigned, [4]uint32{5, 300, 1<<32 - 200, 70_000}
			if format.Type <= driver.SIGNED_INT32 {
				k = signed
			}
		}
		im, pixels := r.image2D(format, 2, 1), make([]byte, 2*format.PixelSize())
		r.ok(errors.Join(k.SetMem(0, im), k.SetValue(1, slices.Concat(word(color[0]), word(color[1]), word(color[2]), word(color[3])))))
		must(r.q.Task(k, driver.Order{}))
		must(r.q.FillImage(im, color, [3]uint64{1}, [3]uint64{1, 1, 1}, driver.Order{}))
		must(r.q.ReadImage(im, [3]uint64{}, [3]uint64{2, 1, 1}, driver.Pitch{}, driver.HostOf(pixels), blocking))
		if written, filled := pixels[:len(pixels)/2], pixels[len(pixels)/2:]; !bytes.Equal(written, filled) {
			t.Errorf("format %#x: the kernel wrote %x, and the fill %x", format, written, filled)
		}
	}
}
