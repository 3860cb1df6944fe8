package array

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/trefoil-cl/trefoil/cl"
)

// Complex is an element type of an FFT.
type Complex interface{ complex64 | complex128 }

// FFT is a discrete Fourier transform of one size.
//
// A length with no prime factor above 7 takes a few Stockham passes. Any other
// becomes a convolution whose length is a power of two, by Bluestein's method.
type FFT[T Complex] struct {
	plan
	axes   []axis[T]
	size   int
	passes string // the definitions of their kernels
}

// An axis is the transform along the middle dimension of an array [batch][length][stride].
type axis[T Complex] struct {
	length, stride int
	passes         []pass[T]

	// For Bluestein's method, where the passes are of the padded length.
	padded          int
	chirp, spectrum *cl.Buffer[T]
}

// longestFFT keeps the indices of a padded transform within an int.
const longestFFT = 1 << 27

// NewFFT builds the transform of a signal of one length, or of an array with
// these lengths along its dimensions, the contiguous one first.
func NewFFT[T Complex](dev *cl.Device, lengths ...int) (*FFT[T], error) {
	size := float64(min(len(lengths), 1))
	for _, n := range lengths {
		size *= float64(max(n, 0))
	}
	if size < 1 || size > longestFFT {
		return nil, fmt.Errorf("array: NewFFT: %w: the lengths %v do not make from 1 to %d elements", cl.ErrInvalid, lengths, longestFFT)
	}
	f := &FFT[T]{plan: newPlan(dev), size: 1}
	f.groupSize = 64      // so that a group's butterflies fit in local memory
	var spectra []axis[T] // each transforms its spectrum, once the kernels are built
	for _, n := range lengths {
		a, err := f.newAxis(n, f.size)
		if err != nil {
			return nil, err
		}
		f.axes, f.size = append(f.axes, a), f.size*n
		if a.padded == 0 {
			continue
		}
		if a.stride > 1 {
			if a.passes, err = f.newPasses(a.padded, 1); err != nil {
				return nil, err
			}
		}
		spectra = append(spectra, a)
	}
	part, suffix := "float", "f"
	if sizeOf[T]() == 16 {
		part, suffix = "double", ""
	}
	if err := f.build("fft.cl", fmt.Sprintf("typedef %s real_t;\ntypedef %[1]s2 complex_t;\n", part),
		define("HALF_ROOT_2", fmt.Sprint(math.Sqrt2/2, suffix)), define("PASSES", f.passes)); err != nil {
		return nil, err
	}
	if err := f.transformSpectra(spectra); err != nil {
		f.Close()
		return nil, err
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
	return b, f.own(b, err)
}

func root(k, n int) complex128 { return cmplx.Rect(1, -2*math.Pi*float64(k%n)/float64(n)) }

func (f *FFT[T]) newAxis(n, stride int) (a axis[T], err error) {
	a = axis[T]{length: n, stride: stride}
	if _, rest := stagesOf(n); rest == 1 {
		a.passes, err = f.newPasses(n, stride)
		return a, err
	}
	a.padded = 1 << bits.Len(uint(2*n-2))
	if a.passes, err = f.newPasses(a.padded, stride); err != nil {
		return a, err
	}
	chirp := func(k int) complex128 { return root(k*k, 2*n) }
	if a.chirp, err = f.table(n, chirp); err != nil {
		return a, err
	}
	a.spectrum, err = f.table(a.padded, func(k int) complex128 {
		if k = min(k, a.padded-k); k < n {
			return cmplx.Conj(chirp(k))
		}
		return 0
	})
	return a, err
}

func (f *FFT[T]) transformSpectra(axes []axis[T]) error {
	if axes == nil {
		return nil
	}
	q, err := f.dev.NewQueue()
	if err != nil {
		return err
	}
	defer q.Close()
	c := f.newChain("NewFFT", q)
	for _, a := range axes {
		f.stockham(c, a.passes, a.spectrum, a.spectrum, scratch[T](c, a.padded), a.padded, unchanged, unchanged)
	}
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

// The kernels scale the real and imaginary parts as they load and store. An
// inverse is the conjugate of the transform of the conjugate, over the length.
const unchanged, conjugated = 1 + 1i, 1 - 1i

func conjugatedOver[T Complex](n int) T { return T(conjugated / complex(float64(n), 0)) }

func (f *FFT[T]) run(q *cl.Queue, dst, src *cl.Buffer[T], inverse bool) (cl.Event, error) {
	c, n := f.newChain("FFT", q), src.Len()
	c.requireLen("dst", dst, n)
	c.require(n%f.size == 0, "%d elements are not a whole number of signals of %d", n, f.size)
	var spareLength, workLength int
	for _, a := range f.axes {
		workLength = max(workLength, n/a.length*a.padded)
		if len(a.passes) > 1 {
			spareLength = max(spareLength, n, workLength)
		}
	}
	spare, work := dst, dst
	if spareLength > 0 {
		spare = scratch[T](c, spareLength)
	}
	if workLength > 0 {
		work = scratch[T](c, workLength)
	}
	for _, a := range f.axes {
		before, after := T(unchanged), T(unchanged)
		if inverse {
			before, after = conjugated, conjugatedOver[T](a.length)
		}
		if a.padded == 0 {
			f.stockham(c, a.passes, dst, src, spare, n, before, after)
		} else {
			batch, count, modulate := n/(a.length*a.stride), n/a.length*a.padded, f.kernels["modulate"]
			all := cl.Global(a.padded*a.stride, batch)
			c.launch(modulate, all, work, src, a.chirp, a.length, a.stride, before, T(unchanged))
			f.stockham(c, a.passes, work, work, spare, count, unchanged, unchanged)
			c.launch(modulate, all, work, work, a.spectrum, a.padded, a.stride, T(unchanged), T(unchanged))
			f.stockham(c, a.passes, work, work, spare, count, conjugated, conjugatedOver[T](a.padded))
			c.launch(modulate, cl.Global(a.length*a.stride, batch), dst, work, a.chirp, a.padded, a.stride, T(unchanged), after)
		}
		src = dst
	}
	return c.end()
}
