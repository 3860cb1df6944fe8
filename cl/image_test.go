package cl_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

var oneInt = cl.Format{Order: cl.R, Type: cl.Int32}

func (r *rig) image(shape cl.Shape, pixels []int32) *cl.Image[int32] {
	return cl.Must(cl.UploadImage(r.Device, oneInt, shape, pixels))
}

func (r *rig) shows(m *cl.Image[int32], want ...int32) {
	r.Helper()
	same(r, cl.Must(m.Download(background, r.q)), want)
}

func TestKernelsReadEveryTypeOfImage(t *testing.T) {
	r := open(t)
	tests := []struct {
		parameter, coordinate string
		image                 *cl.Image[int32]
	}{
		{"image1d_t", "7", r.image(cl.Image1D(12), count(12))},
		{"image1d_buffer_t", "7", cl.Must(cl.NewBufferImage(r.Device, oneInt, r.ints(count(12)...)))},
		{"image1d_array_t", "(int2)(1, 2)", r.image(cl.Image1DArray(3, 4), count(12))},
		{"image2d_t", "(int2)(3, 1)", r.image(cl.Image2D(4, 3), count(12))},
		{"image2d_array_t", "(int4)(1, 0, 1, 0)", r.image(cl.Image2DArray(3, 2, 2), count(12))},
		{"image3d_t", "(int4)(1, 1, 1, 0)", r.image(cl.Image3D(2, 2, 3), count(12))},
	}
	for i, test := range tests {
		b := r.ints(0)
		k := r.kernel("kernel void k(global int *p, " + test.parameter + " m) { *p = read_imagei(m, " + test.coordinate + ").x; }")
		cl.Must(r.q.Task(k, b, test.image))
		r.holds(b, 7)
		r.shows(test.image, count(12)...)
		r.fails(errOf(r.q.Task(k, b, tests[(i+1)%len(tests)].image)), cl.ErrArgument, " m)")
	}
}

func TestSamplers(t *testing.T) {
	r := open(t)
	k := r.kernel(`kernel void k(global float *p, image1d_t m, sampler_t s, float x) { *p = read_imagef(m, s, x).x; }`)
	m := cl.Must(cl.UploadImage(r.Device, cl.Format{Order: cl.R, Type: cl.Float32}, cl.Image1D(4), []float32{1, 2, 4, 8}))
	b := cl.Must(cl.NewBuffer[float32](r.Device, 1))
	for _, test := range []struct {
		sampler cl.Sampler
		x, want float32
	}{
		{cl.Sampler{}, 9, 8},
		{cl.Sampler{Filter: cl.Linear}, 2, 3},
		{cl.Sampler{Addressing: cl.ClampToBorder}, 9, 0},
		{cl.Sampler{Addressing: cl.NoAddressing}, 1.5, 2},
		{cl.Sampler{Addressing: cl.Repeat, Normalized: true}, 1.375, 2},
		{cl.Sampler{Addressing: cl.MirroredRepeat, Normalized: true}, 1.375, 4},
	} {
		cl.Must(r.q.Task(k, b, m, test.sampler, test.x))
		same(t, cl.Must(b.Download(background, r.q)), []float32{test.want})
	}
	r.fails(errOf(r.q.Task(k, b, m, cl.Sampler{Addressing: 9}, 0.0)), cl.ErrArgument)
	r.fails(errOf(r.q.Task(k, b, m, cl.Sampler{Filter: 9}, 0.0)), cl.ErrArgument)
}

func TestImageCommands(t *testing.T) {
	r := open(t)
	m := cl.Must(cl.NewImage[int32](r.Device, oneInt, cl.Image2D(3, 2)))
	right, corner := cl.Box{X: 1, Size: cl.Size(2, 2)}, cl.Box{Size: cl.Size(1)}
	cl.Must(m.WritePitched(r.q, count(7), right, 5, 0))
	cl.Must(m.Fill(r.q, [4]float64{-3}, corner))
	r.shows(m, -3, 0, 1, 0, 5, 6)

	host := make([]int32, 5)
	r.done(m.ReadPitched(r.q, host, right, 3, 0))
	same(t, host, []int32{0, 1, 0, 5, 6})

	b := r.ints(9, 9, 9, 9, 9)
	cl.Must(m.CopyToBuffer(r.q, b, 1, right))
	r.holds(b, 9, 0, 1, 5, 6)
	cl.Must(m.CopyFromBuffer(r.q, b, 3, cl.Box{Size: cl.Size(1, 2)}))
	cl.Must(m.Copy(r.q, 2, 0, 0, r.image(cl.Image3D(1, 1, 2), []int32{7, 8}), cl.Box{Z: 1, Size: cl.Size(1)}))
	r.shows(m, 5, 0, 8, 6, 5, 6)

	mapped := cl.Must(m.Map(r.q, cl.MapRead|cl.MapWrite, right))
	r.ok(mapped.Ready.Wait(background))
	slices.Reverse(mapped.Data)
	cl.Must(mapped.Unmap(r.q))
	r.shows(m, 5, 6, 5, 6, 8, 0)

	for _, box := range []cl.Box{
		{}, {X: 2, Size: cl.Size(2)}, {X: -1, Size: cl.Size(1)}, {Z: 1, Size: cl.Size(1)}, {Size: cl.Size(1, 1, 2)},
		{Y: math.MaxInt, Size: cl.Size(1, 2)}, {Size: cl.Size(math.MaxInt, math.MaxInt)},
	} {
		r.fails(errOf(m.Write(r.q, count(64), box)), cl.ErrInvalid)
		r.fails(errOf(m.Fill(r.q, [4]float64{}, box)), cl.ErrInvalid)
		r.fails(errOf(m.Map(r.q, cl.MapRead, box)), cl.ErrInvalid)
	}
	r.fails(errOf(m.Read(r.q, host, m.Bounds())), cl.ErrInvalid)
	r.fails(errOf(m.CopyToBuffer(r.q, b, 2, right)), cl.ErrInvalid)
	r.fails(errOf(m.Copy(r.q, 0, 0, 0, m, right)), cl.ErrOverlap)
	wider := cl.Must(cl.NewImage[int32](r.Device, cl.Format{Order: cl.RGBA, Type: cl.Int32}, cl.Image2D(3, 2)))
	r.fails(errOf(m.Copy(r.q, 0, 0, 0, wider, corner)), cl.ErrFormat)
	r.shows(m, 5, 6, 5, 6, 8, 0)
}

func TestImageElementsMatchTheFormat(t *testing.T) {
	r := open(t)
	rgba, shape := cl.Format{Order: cl.RGBA, Type: cl.Unorm8}, cl.Image2D(2, 1)
	m := cl.Must(cl.NewImage[color.RGBA](r.Device, rgba, shape))
	cl.Must(m.Fill(r.q, [4]float64{1, 0, 0.2, 1}, m.Bounds()))
	same(t, cl.Must(m.Download(background, r.q)), slices.Repeat([]color.RGBA{{255, 0, 51, 255}}, 2))

	r.fails(errOf(cl.NewImage[float32](r.Device, rgba, shape)), cl.ErrFormat, "float32")
	r.fails(errOf(cl.NewImage[[3]uint8](r.Device, rgba, shape)), cl.ErrFormat)
	r.fails(errOf(cl.NewImage[uint8](r.Device, cl.Format{}, shape)), cl.ErrFormat)
	r.fails(errOf(cl.UploadImage(r.Device, rgba, shape, make([]uint8, 7))), cl.ErrInvalid)
	for _, bad := range []cl.Shape{{}, cl.Image2D(0, 1), cl.Image2D(-1, 1), cl.Image3D(math.MaxInt, 2, 2)} {
		r.fails(errOf(cl.NewImage[uint8](r.Device, rgba, bad)), cl.ErrInvalid)
	}
	formats := cl.Must(r.ImageFormats(shape))
	if !slices.Contains(formats, rgba) {
		t.Errorf("the formats are %v", formats)
	}
	for _, format := range formats {
		r.ok(errOf(cl.NewImage[cl.Raw](r.Device, format, shape)))
	}
}

func roundTrip[T uint8 | uint16 | float32](r *rig, src image.Image, model color.Model) {
	r.Helper()
	back, corner := cl.Must(cl.Must(cl.FromImage[T](r.Device, src)).ToImage(background, r.q)), src.Bounds().Min
	if back.Bounds() != src.Bounds().Sub(corner) {
		r.Fatalf("%T of %v came back as %v", src, src.Bounds(), back.Bounds())
	}
	for y := range back.Bounds().Dy() {
		for x := range back.Bounds().Dx() {
			if got, want := model.Convert(back.At(x, y)), model.Convert(src.At(corner.X+x, corner.Y+y)); got != want {
				r.Errorf("%T as %T at (%d, %d): got %v, want %v", src, T(0), x, y, got, want)
			}
		}
	}
}

func TestGoImagesSurviveARoundTrip(t *testing.T) {
	r := open(t)
	whole, part := image.Rect(-1, -1, 5, 4), image.Rect(1, 0, 4, 2)
	straight, deep, grey, photo := image.NewNRGBA(whole), image.NewNRGBA64(whole), image.NewGray(whole), image.NewYCbCr(whole, 0)
	for _, pix := range [][]byte{straight.Pix, deep.Pix, grey.Pix, photo.Y, photo.Cb} {
		for i := range pix {
			pix[i] = byte(37 * i)
		}
	}
	for _, src := range []image.Image{straight.SubImage(part), grey.SubImage(part), photo.SubImage(part)} {
		roundTrip[uint8](r, src, color.NRGBAModel)
		roundTrip[uint16](r, src, color.RGBAModel)
	}
	roundTrip[uint16](r, deep.SubImage(part), color.NRGBA64Model)
	roundTrip[float32](r, deep.SubImage(part), color.NRGBA64Model)
	r.fails(errOf(cl.FromImage[uint8](r.Device, image.White)), cl.ErrInvalid, "too large")
}

func TestToImage(t *testing.T) {
	r := open(t)
	blueFirst := cl.Must(cl.UploadImage(r.Device, cl.Format{Order: cl.BGRA, Type: cl.Unorm8}, cl.Image2D(1, 1), []uint8{1, 2, 3, 4}))
	same(t, cl.Must(blueFirst.ToImage(background, r.q)).(*image.NRGBA).Pix, []uint8{3, 2, 1, 4})
	floats := []float32{-1, 0.5, 2, float32(math.NaN())}
	grey := cl.Must(cl.UploadImage(r.Device, cl.Format{Order: cl.R, Type: cl.Float32}, cl.Image2D(2, 2), floats))
	same(t, cl.Must(grey.ToImage(background, r.q)).(*image.Gray16).Pix, []uint8{0, 0, 0x80, 0, 0xff, 0xff, 0, 0})
	r.fails(errOf(r.image(cl.Image2D(1, 1), count(1)).ToImage(background, r.q)), cl.ErrFormat)
}
