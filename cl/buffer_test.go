package cl_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

func TestTransfers(t *testing.T) {
	r := open(t)
	b := cl.Must(cl.NewBuffer[int32](r.Device, 6))
	cl.Must(b.Write(r.q, []int32{1, 2}))
	cl.Must(b.WriteAt(r.q, []int32{9}, 5))
	cl.Must(b.FillAt(r.q, 7, 2, 2))
	r.holds(b, 1, 2, 7, 7, 0, 9)
	cl.Must(b.CopyAt(r.q, 3, b, 0, 2))
	cl.Must(b.Copy(r.q, r.ints(5)))
	cl.Must(r.q.Migrate(cl.ToDevice, b))
	part := make([]int32, 2)
	r.done(b.ReadAt(r.q, part, 4))
	same(t, part, []int32{2, 9})
	r.holds(b, 5, 2, 7, 1, 2, 9)
}

func TestNewMemoryIsZero(t *testing.T) {
	r := open(t)
	for _, n := range []int{1, 100, 100_000} {
		for range 3 {
			b := cl.Must(cl.NewBuffer[int32](r.Device, n))
			if slices.Max(cl.Must(b.Download(background, r.q))) != 0 {
				t.Errorf("a new buffer of %d is not zero", n)
			}
			r.done(b.Fill(r.q, 1))
			r.ok(b.Close())
		}
	}
}

func fills[T comparable](r *rig, value T) {
	b := cl.Must(cl.NewBuffer[T](r.Device, 5))
	cl.Must(b.FillAt(r.q, value, 1, 3))
	var zero T
	same(r, cl.Must(b.Download(background, r.q)), []T{zero, value, value, value, zero})
}

func TestFillTakesElementsOfAnySize(t *testing.T) {
	r := open(t)
	fills(r, byte(1))
	fills(r, complex128(1+2i))
	fills(r, [3]byte{1, 2, 3})
	fills(r, [3]float32{4, 4, 4})
	fills(r, [64]int32{63: 1})
}

func TestEmptyBuffersAndTransfers(t *testing.T) {
	r := open(t, cl.OutOfOrder)
	cl.Must(r.q.After(r.gate()).Marker()) // an empty command must not wait for this
	for _, b := range []*cl.Buffer[int32]{r.ints(), cl.Must(cl.Wrap(r.Device, []int32{})), cl.Must(r.ints(1).Sub(1, 0))} {
		r.done(b.Fill(r.q, 1))
		r.done(b.Write(r.q, nil))
		r.done(b.Copy(r.q, b))
		r.done(cl.Must(b.Map(r.q, cl.MapWrite)).Unmap(r.q))
		r.done(r.q.Call(func(b []int32) { same(t, b, nil) }, b))
		r.done(r.q.Launch(r.kernel(addSource), cl.Global(b.Len()), b, 1))
		r.holds(b)
		r.fails(errOf(b.Read(r.q, make([]int32, 1))), cl.ErrInvalid)
		r.fails(errOf(b.ReadRect(r.q, make([]int32, 1), cl.Rect{Size: cl.Size(1)})), cl.ErrInvalid)
	}
}

func TestElementsMustBePlain(t *testing.T) {
	r := open(t)
	type node struct {
		Value int32
		Next  [2]*node
	}
	r.fails(errOf(cl.NewBuffer[node](r.Device, 1)), cl.ErrInvalid, "node.Next[0]")
	r.fails(errOf(cl.Upload(r.Device, []string{""})), cl.ErrInvalid, "string")
	r.fails(errOf(cl.Reinterpret[*int](r.ints(1, 2))), cl.ErrInvalid, "*int")
	r.fails(errOf(cl.NewBuffer[struct{}](r.Device, 1)), cl.ErrInvalid, "no size")
}

func TestNothingWrapsAndARefusalChangesNothing(t *testing.T) {
	r := open(t)
	b, host := r.ints(1, 2, 3, 4), []int32{9, 9}
	for _, n := range []int{-1, 5, math.MaxInt, math.MinInt, math.MaxInt/2 + 1, math.MaxInt/4 + 1} {
		for _, err := range []error{
			errOf(b.ReadAt(r.q, host, n)), errOf(b.WriteAt(r.q, host, n)),
			errOf(b.FillAt(r.q, 0, n, 1)), errOf(b.FillAt(r.q, 0, 1, n)), errOf(b.FillAt(r.q, 0, n, n)),
			errOf(b.CopyAt(r.q, n, b, 0, 1)), errOf(b.CopyAt(r.q, 0, b, n, 1)),
			errOf(b.MapAt(r.q, cl.MapRead, 0, n)), errOf(b.Sub(0, n)),
			errOf(b.WriteRect(r.q, host, cl.Rect{Size: cl.Size(n)})),
			errOf(b.WriteRect(r.q, host, cl.Rect{Size: cl.Size(1, n, n)})),
			errOf(b.WriteRect(r.q, host, cl.Rect{Size: cl.Size(1), To: cl.Place{X: n}})),
			errOf(b.WriteRect(r.q, host, cl.Rect{Size: cl.Size(1), To: cl.Place{Y: 4, RowPitch: n}})),
			errOf(b.ReadRect(r.q, host, cl.Rect{Size: cl.Size(1), To: cl.Place{Z: n}})),
			errOf(b.ReadRect(r.q, host, cl.Rect{Size: cl.Size(1, 2), To: cl.Place{RowPitch: n}})),
		} {
			r.fails(err, cl.ErrInvalid)
		}
	}
	r.fails(errOf(cl.NewBuffer[int64](r.Device, math.MaxInt/4+2)), cl.ErrMemory)
	r.fails(errOf(cl.NewBuffer[int64](r.Device, -1)), cl.ErrInvalid, "negative")
	r.holds(b, 1, 2, 3, 4)
	same(t, host, []int32{9, 9})
}

// indices lists the elements of a block, by the definition.
func indices(size cl.Extent, p cl.Place) (all []int) {
	if p.RowPitch == 0 {
		p.RowPitch = size[0]
	}
	if p.SlicePitch == 0 {
		p.SlicePitch = p.RowPitch * size[1]
	}
	for z := range size[2] {
		for y := range size[1] {
			for x := range size[0] {
				all = append(all, p.X+x+(p.Y+y)*p.RowPitch+(p.Z+z)*p.SlicePitch)
			}
		}
	}
	return all
}

func drawPlace(t *rapid.T, size cl.Extent) cl.Place {
	small := rapid.IntRange(0, 3)
	p := cl.Place{X: small.Draw(t, "x"), Y: small.Draw(t, "y"), Z: small.Draw(t, "z")}
	if rapid.Bool().Draw(t, "pitched") {
		p.RowPitch = size[0] + small.Draw(t, "row gap")
		p.SlicePitch = p.RowPitch * (size[1] + small.Draw(t, "slice gap"))
	}
	return p
}

func drawSize(t *rapid.T) cl.Extent {
	side := rapid.IntRange(1, 3)
	return cl.Size(side.Draw(t, "width"), side.Draw(t, "height"), side.Draw(t, "depth"))
}

func TestRectanglesMayEndOnTheLastElement(t *testing.T) {
	r := open(t)
	seeded(t, func(t *rapid.T) {
		size := drawSize(t)
		rect := cl.Rect{Size: size, From: drawPlace(t, size), To: drawPlace(t, size)}
		from, to := indices(size, rect.From), indices(size, rect.To)
		src, want := count(slices.Max(from)+1), slices.Repeat([]int32{-1}, slices.Max(to)+1)
		read, written, copied := slices.Clone(want), r.ints(want...), r.ints(want...)
		for i := range to {
			want[to[i]] = src[from[i]]
		}
		r.done(r.ints(src...).ReadRect(r.q, read, rect))
		r.done(written.WriteRect(r.q, src, rect))
		r.done(copied.CopyRect(r.q, r.ints(src...), rect))
		same(r, read, want)
		r.holds(written, want...)
		r.holds(copied, want...)

		r.fails(errOf(r.ints(src...).ReadRect(r.q, read[1:], rect)), cl.ErrInvalid)
		r.fails(errOf(written.WriteRect(r.q, src[1:], rect)), cl.ErrInvalid)
		r.fails(errOf(r.ints(want[1:]...).WriteRect(r.q, src, rect)), cl.ErrInvalid)
	})
}

func TestCopiesOverlapExactlyWhenTheyShareAnElement(t *testing.T) {
	r := open(t)
	b := r.ints(count(512)...)
	seeded(t, func(t *rapid.T) {
		size := drawSize(t)
		rect := cl.Rect{Size: size, From: drawPlace(t, size), To: drawPlace(t, size)}
		rect.To.RowPitch, rect.To.SlicePitch = rect.From.RowPitch, rect.From.SlicePitch
		to := indices(size, rect.To)
		shared := slices.ContainsFunc(indices(size, rect.From), func(i int) bool { return slices.Contains(to, i) })
		if _, err := b.CopyRect(r.q, b, rect); errors.Is(err, cl.ErrOverlap) != shared || !shared && err != nil {
			t.Errorf("%+v shares an element: %v; got %v", rect, shared, err)
		}
	})

	step := r.Info().Alignment / 4
	low, high := cl.Must(b.Sub(0, step+1)), cl.Must(b.Sub(step, step))
	r.fails(errOf(b.CopyAt(r.q, 3, b, 3, 1)), cl.ErrOverlap)
	r.fails(errOf(low.CopyAt(r.q, step, high, 0, 1)), cl.ErrOverlap)
	r.fails(errOf(b.CopyAt(r.q, step+1, high, 0, 2)), cl.ErrOverlap)
	r.done(low.CopyAt(r.q, 0, high, 0, step))
}

func TestSubBuffersAndViewsShareMemory(t *testing.T) {
	r := open(t)
	step := r.Info().Alignment / 4
	parent := r.ints(make([]int32, step+3)...)
	sub := cl.Must(parent.Sub(step, 2))
	r.fails(errOf(parent.Sub(1, 2)), cl.ErrMisaligned)
	cl.Must(parent.Fill(r.q, 1))
	cl.Must(r.q.Launch(r.kernel(addSource), cl.Global(2), sub, 0x100))
	same(t, cl.Must(parent.Download(background, r.q))[step-1:], []int32{1, 0x101, 0x101, 1})

	bytes := cl.Must(cl.Reinterpret[byte](sub))
	r.fails(errOf(cl.Reinterpret[[3]byte](sub)), cl.ErrInvalid, "8 bytes")
	r.ok(errors.Join(parent.Close(), sub.Close()))
	same(t, cl.Must(bytes.Download(background, r.q)), []byte{1, 1, 0, 0, 1, 1, 0, 0})
}

func TestWrappedSliceOfAnyAlignmentIsMappedInPlace(t *testing.T) {
	r := open(t)
	double := r.kernel(`kernel void twice(global uchar4 *p) { p[get_global_id(0)] *= (uchar4)(2); }`)
	for skew := range 4 {
		data := slices.Repeat([]byte{3}, 256+skew)[skew:]
		b := cl.Must(cl.Wrap(r.Device, data))
		cl.Must(r.q.Launch(double, cl.Global(64), b))
		first, second := cl.Must(b.MapAt(r.q, cl.MapRead, 5, 9)), cl.Must(b.MapAt(r.q, cl.MapRead, 5, 9))
		r.ok(second.Ready.Wait(background))
		if &first.Data[0] != &data[5] || cap(first.Data) != 9 {
			t.Error("the mapping is not that part of the slice")
		}
		same(t, first.Data, slices.Repeat([]byte{6}, 9))
		if devicetest.BuiltIn() { // which works in the slice itself
			same(t, data, slices.Repeat([]byte{6}, 256))
		}
		r.done(first.Unmap(r.q))
		r.fails(errOf(first.Unmap(r.q)), cl.ErrInvalid, "not mapped")
		r.done(second.Unmap(r.q))
	}
}

func TestMapModes(t *testing.T) {
	r := open(t)
	for _, create := range []func(*cl.Device, []int32, ...cl.Access) (*cl.Buffer[int32], error){cl.Upload[int32], cl.Wrap[int32]} {
		for _, mode := range []cl.MapMode{cl.MapWrite, cl.MapRead | cl.MapWrite, cl.MapOverwrite} {
			b := cl.Must(create(r.Device, count(4)))
			m := cl.Must(b.MapAt(r.q.WithoutEvents(), mode, 1, 2))
			r.ok(m.Ready.Wait(background))
			if mode != cl.MapOverwrite {
				same(t, m.Data, []int32{1, 2})
			}
			copy(m.Data, []int32{8, 9})
			cl.Must(m.Unmap(r.q))
			r.holds(b, 0, 8, 9, 3)
		}
		b := cl.Must(create(r.Device, count(2)))
		r.fails(errOf(b.Map(r.q, cl.MapRead|cl.MapOverwrite)), cl.ErrInvalid, "mode")

		gate := r.gate()
		never := cl.Must(b.Map(r.q.After(gate), cl.MapWrite))
		r.ok(gate.Fail(errPlanted))
		r.fails(never.Ready.Wait(background), errPlanted)
		r.fails(cl.Must(never.Unmap(r.q)).Wait(background), errPlanted)
		r.holds(b, 0, 1)
	}
}

func TestAccessLimits(t *testing.T) {
	r := open(t)
	b := cl.Must(cl.Upload(r.Device, count(2), cl.ReadOnly))
	cl.Must(b.Fill(r.q, 3)) // the host is not limited
	r.holds(b, 3, 3)
	r.fails(errOf(b.Sub(0, 1, cl.WriteOnly)), cl.ErrInvalid)
	r.fails(errOf(cl.Upload(r.Device, count(2), cl.ReadOnly, cl.WriteOnly)), cl.ErrInvalid)
}

func TestElementTypeCannotBeConvertedAway(t *testing.T) {
	if reflect.TypeFor[*cl.Buffer[byte]]().ConvertibleTo(reflect.TypeFor[*cl.Buffer[*int]]()) ||
		reflect.TypeFor[*cl.Image[byte]]().ConvertibleTo(reflect.TypeFor[*cl.Image[*int]]()) {
		t.Error("a conversion would let a device write pointers")
	}
}

func TestALargeMappingIsNotReusedUntilItIsStored(t *testing.T) {
	r := open(t)
	b, other, gate := r.ints(count(1<<14)...), cl.Must(r.NewQueue()), r.gate()
	mapped := func(q *cl.Queue, mode cl.MapMode) *cl.Mapping[int32] {
		m := cl.Must(b.Map(q, mode))
		r.ok(m.Ready.Wait(background))
		return m
	}
	first := mapped(r.q, cl.MapWrite)
	first.Data[1] = 7
	cl.Must(first.Unmap(r.q.After(gate).WithoutEvents()))
	second := mapped(other, cl.MapRead)
	same(r, second.Data[:3], []int32{0, 1, 2})
	r.done(second.Unmap(other))
	r.ok(gate.Complete())
	third, fourth := mapped(r.q, cl.MapRead), mapped(r.q, cl.MapOverwrite)
	clear(fourth.Data)
	same(r, third.Data[:3], []int32{0, 7, 2})
}
