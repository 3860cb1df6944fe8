package main

import (
	"io"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/array"
)

// A task is one algorithm on one type. Its size counts elements or, for a product, the side of the matrices.
type task struct {
	name       string
	sizes      sizes
	bytesMoved int // for each element, where memory is the limit
	plan       func(b *bench, n int) enqueue
	inGo       []goRival
	inPython   []string
}

type (
	sizes   map[cl.DeviceType][]int
	enqueue func() (cl.Event, error)
)

type goRival struct {
	name    string
	prepare func(n int) (run func()) // nil for a size that it cannot do
}

var (
	streaming = sizes{cl.CPU: {1 << 12, 1 << 24}, cl.GPU: {1 << 12, 1 << 28}}
	sorting   = sizes{cl.CPU: {1 << 12, 1 << 21}, cl.GPU: {1 << 12, 1 << 26}}
	squares   = sizes{cl.CPU: {64, 1024}, cl.GPU: {64, 4096}}
	gonumFFTs = []goRival{{"gonum", fftpack}, {"gonum's radix 4", radix4}}
	onlyCuPy  = []string{cuPy}
	both      = []string{pyOpenCL, cuPy}
)

var tasks = []task{
	{"copy/float32", streaming, 8, copying, nil, onlyCuPy},
	{"map/float32", streaming, 12, saxpy, nil, nil},
	{"reduce/float32", streaming, 4, reduce[float32], nil, both},
	{"reduce/int32", streaming, 4, reduce[int32], nil, both},
	{"scan/float32", streaming, 8, scan[float32], nil, both},
	{"scan/int32", streaming, 8, scan[int32], nil, both},
	{"sort/uint32", sorting, 0, sort[uint32], []goRival{{"slices.Sort", sortInGo[uint32]}}, onlyCuPy},
	{"sort/float64", sorting, 0, sort[float64], []goRival{{"slices.Sort", sortInGo[float64]}}, onlyCuPy},
	{"fft/complex64", sizes{cl.CPU: {1 << 12, 1 << 20}, cl.GPU: {1 << 12, 1 << 20, 1 << 24}}, 0, fft[complex64], nil, onlyCuPy},
	{"fft/complex128", sizes{cl.CPU: {1 << 12, 44100, 1 << 20}, cl.GPU: {1 << 24}}, 0, fft[complex128], gonumFFTs, onlyCuPy},
	{"product/float32", squares, 0, product[float32], []goRival{{"gonum", gemm(gonum.Implementation{}.Sgemm)}}, onlyCuPy},
	{"product/float64", squares, 0, product[float64], []goRival{{"gonum", gemm(gonum.Implementation{}.Dgemm)}}, onlyCuPy},
}

// A bench holds what one row has made.
type bench struct {
	dev  *cl.Device
	q    *cl.Queue
	made []io.Closer
}

func (b *bench) close() {
	for _, object := range b.made {
		object.Close()
	}
}

func own[T io.Closer](b *bench, object T) T {
	b.made = append(b.made, object)
	return object
}

func zeros[T any](b *bench, n int) *cl.Buffer[T] { return own(b, cl.Must(cl.NewBuffer[T](b.dev, n))) }

func uniform[T array.Number](b *bench, n int) *cl.Buffer[T] {
	buffer := zeros[T](b, n)
	cl.Must(own(b, cl.Must(array.NewUniform[T](b.dev))).Run(b.q, buffer, 1))
	return buffer
}

func random[T array.Number](n int) []T {
	source, values := rand.New(rand.NewPCG(1, 2)), make([]T, n)
	for i := range values {
		values[i] = T(source.Float64() * (1 << 32))
	}
	return values
}

func signal[T array.Complex](n int) []T {
	parts, values := random[float64](2*n), make([]T, n)
	for i := range values {
		values[i] = T(complex(parts[2*i], parts[2*i+1]))
	}
	return values
}

func copying(b *bench, n int) enqueue {
	dst, src := zeros[float32](b, n), uniform[float32](b, n)
	return func() (cl.Event, error) { return dst.Copy(b.q, src) }
}

func saxpy(b *bench, n int) enqueue {
	plan := own(b, cl.Must(array.NewMap[float32](b.dev, "2 * x + y", array.Each[float32]("x"), array.Each[float32]("y"))))
	dst, x, y := zeros[float32](b, n), uniform[float32](b, n), uniform[float32](b, n)
	return func() (cl.Event, error) { return plan.Run(b.q, dst, x, y) }
}

func reduce[T array.Number](b *bench, n int) enqueue {
	plan := own(b, cl.Must(array.NewReduce(b.dev, array.Sum[T](), "x", array.Each[T]("x"))))
	dst, src := zeros[T](b, 1), uniform[T](b, n)
	return func() (cl.Event, error) { return plan.Run(b.q, dst, src) }
}

func scan[T array.Number](b *bench, n int) enqueue {
	plan := own(b, cl.Must(array.NewScan(b.dev, array.Sum[T]())))
	dst, src := zeros[T](b, n), uniform[T](b, n)
	return func() (cl.Event, error) { return plan.Inclusive(b.q, dst, src) }
}

// keyPool is how many keys the small sorts take in turn. A processor would learn the branches of a single input.
const keyPool = 1 << 18

func sort[T array.Number](b *bench, n int) enqueue {
	plan := own(b, cl.Must(array.NewSort[T](b.dev)))
	keys, pool, at := zeros[T](b, n), own(b, cl.Must(cl.Upload(b.dev, random[T](max(n, keyPool))))), 0
	return func() (cl.Event, error) {
		at = (at + n) % pool.Len()
		cl.Must(keys.CopyAt(b.q, 0, pool, at, n))
		return plan.Run(b.q, keys)
	}
}

func sortInGo[T array.Number](n int) func() {
	keys, pool, at := make([]T, n), random[T](max(n, keyPool)), 0
	return func() {
		at = (at + n) % len(pool)
		copy(keys, pool[at:])
		slices.Sort(keys)
	}
}

func fft[T array.Complex](b *bench, n int) enqueue {
	plan := own(b, cl.Must(array.NewFFT[T](b.dev, n)))
	dst, src := zeros[T](b, n), own(b, cl.Must(cl.Upload(b.dev, signal[T](n))))
	return func() (cl.Event, error) { return plan.Forward(b.q, dst, src) }
}

func fftpack(n int) func() {
	plan, dst, src := fourier.NewCmplxFFT(n), make([]complex128, n), signal[complex128](n)
	return func() { plan.Coefficients(dst, src) }
}

func radix4(n int) func() {
	if n != 1<<(bits.Len(uint(n))/2*2) {
		return nil
	}
	dst, src := make([]complex128, n), signal[complex128](n)
	return func() {
		copy(dst, src)
		fourier.CoefficientsRadix4(dst)
	}
}

func product[T array.Number](b *bench, n int) enqueue {
	square := func() array.Matrix[T] { return array.Matrix[T]{Data: uniform[T](b, n*n), Rows: n, Columns: n} }
	plan, dst, x, y := own(b, cl.Must(array.NewProduct[T](b.dev))), square(), square(), square()
	return func() (cl.Event, error) { return plan.Run(b.q, dst, x, y) }
}

func gemm[T array.Float](f func(blas.Transpose, blas.Transpose, int, int, int, T, []T, int, []T, int, T, []T, int)) func(int) func() {
	return func(n int) func() {
		dst, x, y := make([]T, n*n), random[T](n*n), random[T](n*n)
		return func() { f(blas.NoTrans, blas.NoTrans, n, n, n, 1, x, n, y, n, 0, dst, n) }
	}
}
