package core_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"
	"weak"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func noise(random *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(random.Uint32())
	}
	return b
}

// places lists the offset of each byte of a rectangle, and says whether it is valid in size bytes.
func places(r driver.Rect, region [3]uint64, size uint64) (offsets []uint64, pitch driver.Pitch, valid bool) {
	pitch.Row = cmp.Or(r.Pitch.Row, region[0])
	pitch.Slice = cmp.Or(r.Pitch.Slice, region[1]*pitch.Row)
	for z := range region[2] {
		for y := range region[1] {
			for x := range region[0] {
				offsets = append(offsets, (r.Origin[2]+z)*pitch.Slice+(r.Origin[1]+y)*pitch.Row+r.Origin[0]+x)
			}
		}
	}
	return offsets, pitch, offsets != nil && pitch.Row >= region[0] && pitch.Slice >= region[1]*pitch.Row &&
		pitch.Slice%pitch.Row == 0 && slices.Max(offsets) < size
}

func randomRect(random *rand.Rand, region [3]uint64) driver.Rect {
	r := driver.Rect{Origin: [3]uint64{random.Uint64N(12), random.Uint64N(4), random.Uint64N(3)}}
	if random.IntN(4) != 0 {
		r.Pitch.Row = region[0] + random.Uint64N(12) - min(region[0], 1)
	}
	if random.IntN(2) == 0 {
		r.Pitch.Slice = cmp.Or(r.Pitch.Row, region[0])*(region[1]+random.Uint64N(3)) + random.Uint64N(20)/19
	}
	return r
}

func TestRectanglesFollowAByteModel(t *testing.T) {
	r, random := goRig(t), rand.New(rand.NewPCG(1, 2))
	outcomes := map[driver.Code]int{}
	for range 20_000 {
		region := [3]uint64{(random.Uint64N(60) + 9) / 10, 1 + random.Uint64N(4), 1 + random.Uint64N(3)}
		from, to := randomRect(random, region), randomRect(random, region)
		if random.IntN(3) == 0 {
			to.Pitch = from.Pitch
		}
		// Both sides are sub-buffers of one parent, and often end on the rectangle's last byte.
		memory := noise(random, 1024)
		parent := wrap(r, memory)
		side := func(rect driver.Rect) (m driver.Mem, host driver.Host, offsets []uint64, pitch driver.Pitch, valid bool) {
			base, size := 128*(random.Uint64N(5)/4), 1+random.Uint64N(800)
			if offsets, _, _ := places(rect, region, 0); offsets != nil && random.IntN(2) == 0 {
				size = min(max(slices.Max(offsets)+1-random.Uint64N(8)/7, 1), 800)
			}
			offsets, pitch, valid = places(rect, region, size)
			for i := range offsets {
				offsets[i] += base
			}
			return must(parent.SubBuffer(0, base, size)), driver.HostOf(memory[base:][:size]), offsets, pitch, valid
		}
		src, srcHost, reads, _, srcValid := side(from)
		dst, dstHost, writes, _, dstValid := side(to)
		want, expected := driver.SUCCESS, slices.Clone(memory)
		switch {
		case !srcValid || !dstValid:
			want = driver.INVALID_VALUE
		case slices.ContainsFunc(reads, func(at uint64) bool { return slices.Contains(writes, at) }):
			want = driver.MEM_COPY_OVERLAP
		default:
			for i := range reads {
				expected[writes[i]] = memory[reads[i]]
			}
		}
		var err error
		switch op := random.IntN(3); {
		case op == 0 || want == driver.MEM_COPY_OVERLAP:
			_, err = r.q.CopyRect(src, dst, from, to, region, blocking)
		case op == 1:
			_, err = r.q.ReadRect(src, from, to, region, dstHost, blocking)
		default:
			_, err = r.q.WriteRect(dst, to, from, region, srcHost, blocking)
		}
		if outcomes[want]++; driver.CodeOf(err) != want || !bytes.Equal(memory, expected) {
			t.Fatalf("%v from %v to %v: got %v, want %v", region, from, to, err, want)
		}
	}
	for _, code := range []driver.Code{driver.SUCCESS, driver.INVALID_VALUE, driver.MEM_COPY_OVERLAP} {
		if outcomes[code] < 500 {
			t.Errorf("only %d cases gave %v", outcomes[code], code)
		}
	}
}

func TestLinearCopiesOverlapExactly(t *testing.T) {
	r := goRig(t)
	parent := r.buffer(512)
	sub := must(parent.SubBuffer(0, 128, 256))
	for src := uint64(120); src < 144; src++ {
		for size := range uint64(10) {
			want := driver.SUCCESS
			if src < 132+size && 132 < src+size {
				want = driver.MEM_COPY_OVERLAP
			}
			r.code(errOf(r.q.CopyBuffer(parent, parent, src, 132, size, blocking)), want)
			r.code(errOf(r.q.CopyBuffer(parent, sub, src, 4, size, blocking)), want)
		}
	}
}

func TestNothingWraps(t *testing.T) {
	r := goRig(t)
	memory := noise(rand.New(rand.NewPCG(3, 4)), 256)
	before := slices.Clone(memory)
	a, b, im, q, o := wrap(r, memory[:128]), wrap(r, memory[128:]), r.image2D(rgba8, 4, 4), r.q, blocking
	host := driver.Host{Pointer: unsafe.Pointer(&memory[0]), Size: driver.UnknownSize}
	zero, two := [3]uint64{}, [3]uint64{2, 2, 2}
	for _, huge := range []uint64{math.MaxUint64, math.MaxUint64 - 3, 1 << 63, 1<<63 + 4} {
		var errs []error
		for _, at := range [][2]uint64{{huge, 4}, {4, huge}, {huge, huge}, {huge, -huge}} {
			offset, size := at[0], at[1]
			errs = append(errs, errOf(q.ReadBuffer(a, offset, size, host, o)), errOf(q.WriteBuffer(a, offset, size, host, o)),
				errOf(q.CopyBuffer(a, b, offset, 0, size, o)), errOf(q.CopyBuffer(a, b, 0, offset, size, o)),
				errOf(q.FillBuffer(a, word(1), offset, size, o)), errOf(a.SubBuffer(0, offset, size)), mapErr(q.MapBuffer(a, 0, offset, size, o)))
		}
		rects := []driver.Rect{{Pitch: driver.Pitch{Row: huge}}, {Pitch: driver.Pitch{Row: 4, Slice: huge}}}
		for d := range 3 {
			origin, region, pixels := zero, two, [3]uint64{1, 1, 1}
			origin[d], region[d] = huge, huge
			rects = append(rects, driver.Rect{Origin: origin})
			errs = append(errs, errOf(q.CopyRect(a, b, driver.Rect{}, driver.Rect{}, region, o)),
				errOf(q.FillImage(im, [4]uint32{}, origin, pixels, o)), errOf(q.ReadImage(im, zero, region, driver.Pitch{}, host, o)))
		}
		for _, rect := range rects {
			errs = append(errs, errOf(q.CopyRect(a, b, rect, driver.Rect{}, two, o)), errOf(q.CopyRect(a, b, driver.Rect{}, rect, two, o)),
				errOf(q.ReadRect(b, driver.Rect{}, rect, two, host, o)), errOf(q.WriteRect(b, rect, driver.Rect{}, two, host, o)))
		}
		errs = append(errs, errOf(q.ReadImage(im, zero, [3]uint64{2, 3, 1}, driver.Pitch{Row: huge}, host, o)),
			errOf(q.CopyImageToBuffer(im, a, zero, [3]uint64{1, 1, 1}, huge, o)))
		for i, err := range errs {
			if driver.CodeOf(err) != driver.INVALID_VALUE {
				t.Errorf("call %d with %#x: got %v", i, huge, err)
			}
		}
	}
	r.equal(memory, before)
	r.equal(must(a.Info(driver.MEM_MAP_COUNT)), uint32(0))
	r.code(errOf(q.ReadBuffer(a, 0, 8, driver.HostOf(memory[:7]), o)), driver.INVALID_VALUE)
	r.code(errOf(q.WriteBuffer(a, 0, 8, driver.Host{}, o)), driver.INVALID_VALUE)
}

func TestFills(t *testing.T) {
	r, random := goRig(t), rand.New(rand.NewPCG(5, 6))
	for size := uint64(1); size <= 128; size *= 2 {
		m, pattern, gate := r.buffer(12*size), noise(random, int(size)), r.gate()
		want := slices.Concat(make([]byte, size), bytes.Repeat(pattern, 10), make([]byte, size))
		must(r.q.FillBuffer(m, pattern, size, 10*size, after(gate)))
		clear(pattern)
		r.open(gate)
		r.equal(r.read(m), want)
	}
	for _, bad := range [][3]uint64{{0, 0, 4}, {3, 0, 3}, {256, 0, 256}, {4, 2, 4}, {4, 0, 6}} {
		r.code(errOf(r.q.FillBuffer(r.buffer(256), make([]byte, bad[0]), bad[1], bad[2], blocking)), driver.INVALID_VALUE)
	}
}

func TestSubBuffers(t *testing.T) {
	r := goRig(t)
	align := uint64(must(r.device.Info(driver.DEVICE_MEM_BASE_ADDR_ALIGN)).(uint32) / 8)
	r.equal(align, uint64(128))
	parent := r.buffer(2 * align)
	sub := must(parent.SubBuffer(0, align, 8))
	must(r.q.FillBuffer(parent, word(1), align, 4, blocking))
	must(r.q.FillBuffer(sub, word(2), 4, 4, blocking))
	r.equal(r.read(sub), slices.Concat(word(1), word(2)))
	r.equal(r.read(parent)[align:][:8], r.read(sub))
	r.code(errOf(parent.SubBuffer(0, align/2, 8)), driver.MISALIGNED_SUB_BUFFER_OFFSET)
	r.code(errOf(parent.SubBuffer(0, 0, 0)), driver.INVALID_BUFFER_SIZE)
	r.code(errOf(sub.SubBuffer(0, 0, 4)), driver.INVALID_MEM_OBJECT)

	strict := must(r.NewBuffer(driver.MEM_READ_ONLY|driver.MEM_HOST_READ_ONLY|driver.MEM_ALLOC_HOST_PTR, 8, driver.Host{}))
	for _, flags := range []uint64{driver.MEM_READ_WRITE, driver.MEM_WRITE_ONLY, driver.MEM_HOST_WRITE_ONLY, driver.MEM_ALLOC_HOST_PTR} {
		r.code(errOf(strict.SubBuffer(flags, 0, 8)), driver.INVALID_VALUE)
	}
	child := must(strict.SubBuffer(driver.MEM_HOST_NO_ACCESS, 0, 8)).(*core.Mem)
	r.equal(must(child.Info(driver.MEM_FLAGS)), uint64(driver.MEM_READ_ONLY|driver.MEM_HOST_NO_ACCESS|driver.MEM_ALLOC_HOST_PTR))
}

func TestMakingBuffers(t *testing.T) {
	r, host := goRig(t), driver.HostOf(make([]byte, 8))
	for _, c := range []struct {
		flags, size uint64
		host        driver.Host
		want        driver.Code
	}{
		{0, 0, driver.Host{}, driver.INVALID_BUFFER_SIZE},
		{0, r.device.Describe().MaxAllocation + 1, driver.Host{}, driver.INVALID_BUFFER_SIZE},
		{1 << 20, 8, driver.Host{}, driver.INVALID_VALUE},
		{driver.MEM_READ_ONLY | driver.MEM_WRITE_ONLY, 8, driver.Host{}, driver.INVALID_VALUE},
		{driver.MEM_USE_HOST_PTR | driver.MEM_COPY_HOST_PTR, 8, host, driver.INVALID_VALUE},
		{0, 8, host, driver.INVALID_HOST_PTR},
		{driver.MEM_USE_HOST_PTR, 8, driver.Host{}, driver.INVALID_HOST_PTR},
		{driver.MEM_COPY_HOST_PTR, 9, host, driver.INVALID_HOST_PTR},
		{driver.MEM_ALLOC_HOST_PTR | driver.MEM_COPY_HOST_PTR, 8, host, driver.SUCCESS},
	} {
		r.code(errOf(r.NewBuffer(c.flags, c.size, c.host)), c.want)
	}
	released := r.buffer(8)
	released.Release()
	r.code(errOf(r.q.ReadBuffer(released, 0, 8, host, blocking)), driver.INVALID_MEM_OBJECT)
	r.code(errOf(r.q.ReadBuffer(goRig(t).buffer(8), 0, 8, host, blocking)), driver.INVALID_CONTEXT)
}

func TestHostAccessFlags(t *testing.T) {
	r, host := goRig(t), driver.HostOf(make([]byte, 8))
	const refused = driver.INVALID_OPERATION
	for flags, want := range map[uint64][2]driver.Code{
		driver.MEM_HOST_READ_ONLY: {0, refused}, driver.MEM_HOST_WRITE_ONLY: {refused, 0}, driver.MEM_HOST_NO_ACCESS: {refused, refused},
	} {
		m, rect, one := must(r.NewBuffer(flags, 8, driver.Host{})), driver.Rect{}, [3]uint64{1, 1, 1}
		r.code(errOf(r.q.ReadBuffer(m, 0, 8, host, blocking)), want[0])
		r.code(errOf(r.q.ReadRect(m, rect, rect, one, host, blocking)), want[0])
		r.code(mapErr(r.q.MapBuffer(m, driver.MAP_READ, 0, 8, blocking)), want[0])
		r.code(errOf(r.q.WriteBuffer(m, 0, 8, host, blocking)), want[1])
		r.code(errOf(r.q.WriteRect(m, rect, rect, one, host, blocking)), want[1])
		r.code(mapErr(r.q.MapBuffer(m, driver.MAP_WRITE_INVALIDATE_REGION, 0, 8, blocking)), want[1])
		r.ok(errOf(r.q.FillBuffer(m, word(0), 0, 8, blocking)))
	}
}

func TestHostPointersOfAnyAlignment(t *testing.T) {
	r := goRig(t)
	k := r.kernel("kernel void k(global uint4 *p) { p[get_global_id(0)] += 0x01010101u; }")
	for skew := range 17 {
		memory := make([]byte, 1024+17)[skew:][:1024]
		m := wrap(r, memory)
		r.ok(k.SetMem(0, m))
		must(r.q.Launch(k, items(64), driver.Order{}))
		mapping, _, err := r.q.MapBuffer(m, driver.MAP_READ, 5, 9, blocking)
		r.ok(err)
		r.equal(mapping.Host, driver.HostOf(memory[5:14]))
		r.equal(memory, bytes.Repeat([]byte{1}, 1024))
	}
}

func TestMapsAreCountedByPointer(t *testing.T) {
	r := goRig(t)
	memory := make([]byte, 8)
	m := wrap(r, memory)
	for _, offset := range []uint64{0, 4, 0, 0} {
		r.ok(mapErr(r.q.MapBuffer(m, driver.MAP_WRITE, offset, 4, blocking)))
	}
	r.code(mapErr(r.q.MapBuffer(m, driver.MAP_READ|driver.MAP_WRITE_INVALIDATE_REGION, 0, 4, blocking)), driver.INVALID_VALUE)
	r.code(errOf(r.q.Unmap(m, unsafe.Pointer(&memory[0]), after(nil))), driver.INVALID_EVENT_WAIT_LIST)
	r.equal(must(m.Info(driver.MEM_MAP_COUNT)), uint32(4))
	for _, c := range []struct {
		offset int
		mapped bool
	}{{1, false}, {0, true}, {4, true}, {4, false}, {0, true}, {0, true}, {0, false}} {
		r.equal(errOf(r.q.Unmap(m, unsafe.Pointer(&memory[c.offset]), blocking)) == nil, c.mapped)
	}
	r.code(errOf(r.q.Unmap(m, nil, blocking)), driver.INVALID_VALUE)
}

func TestASliceOutlivesItsTransfer(t *testing.T) {
	r := goRig(t)
	m, gate := r.buffer(4096), r.gate()
	source := bytes.Repeat([]byte{7}, 4096)
	alive := weak.Make(&source[0])
	must(r.q.WriteBuffer(m, 0, 4096, driver.HostOf(source), after(gate)))
	runtime.GC()
	r.equal(alive.Value() != nil, true)
	r.open(gate)
	r.equal(r.read(m), bytes.Repeat([]byte{7}, 4096))
	r.eventually("the slice's collection", func() bool { runtime.GC(); return alive.Value() == nil })
}

func TestNativeKernelsGetTheirOwnArguments(t *testing.T) {
	r := cRig(t)
	memory, gate := make([]byte, 256), r.gate()
	args := []byte("0123________abcd")
	var got []byte
	sub := must(wrap(r, memory).SubBuffer(0, 128, 8))
	must(r.q.Native(func(own []byte) { got = slices.Clone(own); clear(own) }, args, []driver.Mem{sub}, []uint64{4}, after(gate)))
	args[0] = 'x'
	r.open(gate)
	r.ok(r.q.Finish(background))
	r.equal(got, append(binary.NativeEndian.AppendUint64([]byte("0123"), uint64(uintptr(unsafe.Pointer(&memory[128])))), "abcd"...))
	r.equal(string(args), "x123________abcd")
	r.code(errOf(r.q.Native(func([]byte) {}, args, []driver.Mem{sub}, []uint64{9}, blocking)), driver.INVALID_VALUE)
	r.code(errOf(r.q.Native(func([]byte) {}, args, []driver.Mem{nil}, []uint64{0}, blocking)), driver.INVALID_MEM_OBJECT)
}
