package array

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
	"reflect"

	"github.com/trefoil-cl/trefoil/cl"
)

// Complex is an element type of an FFT.
type Complex interface{ complex64 | complex128 }

// FFT is a discrete Fourier transform of one size.
//
// A length whose factors are all small takes a Stockham pass for each. Any other
// becomes a convolution whose length is a power of two, by Bluestein's method.
type FFT[T Complex] struct {
	plan
	axes []*axis[T]
	size int
}

// An axis is the transform along one dimension.
type axis[T Complex] struct {
	length  int
	radices []int
	roots   *cl.Buffer[T] // of unity

	// For Bluestein's method.
	padded          *axis[T]
	chirp, spectrum *cl.Buffer[T]
}

// longestFFT keeps the indices of a padded transform within an int.
const longestFFT = 1 << 27

// NewFFT builds the transform of a signal of one length, or of an array with
// these lengths along its dimensions, the contiguous one first.
func NewFFT[T Complex](dev *cl.Device, lengths ...int) (*FFT[T], error) {
	f, size := new(FFT[T]), float64(min(len(lengths), 1))
	for _, n := range lengths {
		size *= float64(max(n, 0))
	}
	if size < 1 || size > longestFFT {
		return nil, fmt.Errorf("array: NewFFT: %w: the lengths %v do not make from 1 to %d elements", cl.ErrInvalid, lengths, longestFFT)
	}
	f.size = int(size)
	part := map[uintptr]string{8: "float", 16: "double"}[reflect.TypeFor[T]().Size()]
	if err := f.build(dev, "fft.cl", fmt.Sprintf("typedef %s real_t;\ntypedef %[1]s2 complex_t;\n", part)); err != nil {
		return nil, err
	}
	for _, n := range lengths {
		a, err := f.newAxis(n)
		if err != nil {
			f.Close()
			return nil, err
		}
		f.axes = append(f.axes, a)
	}
	return f, nil
}

// table uploads the values of a function, and gives them to the plan.
func (f *FFT[T]) table(n int, value func(k int) complex128) (*cl.Buffer[T], error) {
	values := make([]T, n)
	for k := range values {
		values[k] = T(value(k))
	}
	b, err := cl.Upload(f.dev, values)
	if err == nil {
		f.parts = append(f.parts, b)
	}
	return b, err
}

func root(k, n int64) complex128 { return cmplx.Rect(1, -2*math.Pi*float64(k%n)/float64(n)) }

func (f *FFT[T]) newAxis(n int) (a *axis[T], err error) {
	a = &axis[T]{length: n}
	rest := n
	for _, radix := range []int{4, 2, 3, 5, 7} {
		for ; rest%radix == 0; rest /= radix {
			a.radices = append(a.radices, radix)
		}
	}
	if n == 1 {
		a.radices = []int{1}
	}
	if rest > 1 {
		return a, f.prepareConvolution(a)
	}
	a.roots, err = f.table(n, func(k int) complex128 { return root(int64(k), int64(n)) })
	return a, err
}

func (f *FFT[T]) prepareConvolution(a *axis[T]) (err error) {
	n, padded := a.length, 1<<bits.Len(uint(2*a.length-2))
	chirp := func(k int) complex128 { return root(int64(k)*int64(k), 2*int64(n)) }
	if a.padded, err = f.newAxis(padded); err != nil {
		return err
	}
	if a.chirp, err = f.table(n, chirp); err != nil {
		return err
	}
	a.spectrum, err = f.table(padded, func(k int) complex128 {
		if k = min(k, padded-k); k < n {
			return cmplx.Conj(chirp(k))
		}
		return 0
	})
	if err != nil {
		return err
	}
	q, err := f.dev.NewQueue()
	if err != nil {
		return err
	}
	defer q.Close()
	c := newChain("NewFFT", q)
	f.transform(c, a.padded, a.spectrum, a.spectrum, 1, 1, false)
	if _, err := c.end(); err != nil {
		return err
	}
	return q.Finish(context.Background())
}

// Forward enqueues the transform of src into dst, which may be src. The
// buffers may hold a batch of signals, one after another.
func (f *FFT[T]) Forward(q *cl.Queue, dst, src *cl.Buffer[T]) (cl.Event, error) {
	return f.run(q, dst, src, false)
}

// Inverse is like Forward, and undoes it: it divides by the size.
func (f *FFT[T]) Inverse(q *cl.Queue, dst, src *cl.Buffer[T]) (cl.Event, error) {
	return f.run(q, dst, src, true)
}

func (f *FFT[T]) run(q *cl.Queue, dst, src *cl.Buffer[T], inverse bool) (cl.Event, error) {
	c, n, stride := newChain("FFT", q), src.Len(), 1
	c.requireLen("dst", dst, n)
	c.require(n%f.size == 0, "%d elements are not a whole number of signals of %d", n, f.size)
	for _, a := range f.axes {
		f.transform(c, a, dst, src, stride, n/(stride*a.length), inverse)
		src, stride = dst, stride*a.length
	}
	return c.end()
}

// transform works along the middle dimension of an array [batch][a.length][stride].
func (f *FFT[T]) transform(c *chain, a *axis[T], dst, src *cl.Buffer[T], stride, batch int, inverse bool) {
	// The kernels scale the real and imaginary parts as they load and store. An
	// inverse is the conjugate of the transform of the conjugate, over the length.
	const unchanged = 1 + 1i
	before, after := T(unchanged), T(unchanged)
	if inverse {
		before, after = 1-1i, T(complex(1, -1)/complex(float64(a.length), 0))
	}
	if p := a.padded; p != nil {
		work, modulate := scratch[T](c, batch*p.length*stride), f.kernels["modulate"]
		c.launch(modulate, cl.Global(p.length*stride, batch), work, src, a.chirp, a.length, stride, before, T(unchanged))
		f.transform(c, p, work, work, stride, batch, false)
		c.launch(modulate, cl.Global(p.length*stride, batch), work, work, a.spectrum, p.length, stride, T(unchanged), T(unchanged))
		f.transform(c, p, work, work, stride, batch, true)
		c.launch(modulate, cl.Global(a.length*stride, batch), dst, work, a.chirp, p.length, stride, T(unchanged), after)
		return
	}
	// The last pass may be in place, since each of its items writes where it read.
	total, last := batch*a.length*stride, len(a.radices)-1
	buffers := [2]*cl.Buffer[T]{dst, dst}
	if last > 0 {
		buffers[0] = scratch[T](c, total)
	}
	run, butterflies := stride, a.length
	for pass, radix := range a.radices {
		to, scale := buffers[pass%2], T(unchanged)
		if pass == last {
			to, scale = dst, after
		}
		butterflies /= radix
		kernel, items := fmt.Sprint("along_runs", radix), cl.Global(run, butterflies, batch)
		if run < min(butterflies, 16) {
			kernel, items = fmt.Sprint("across_runs", radix), cl.Global(butterflies, run, batch)
		}
		c.launch(f.kernels[kernel], items, to, src, total, a.roots, a.length, before, scale)
		src, run, before = to, run*radix, unchanged
	}
}
