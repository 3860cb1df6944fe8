package array_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/array"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

// bin is one output of the transform of a signal, by the definition.
func bin(signal []complex128, lengths []int, index int) (sum complex128) {
	if len(lengths) == 0 {
		return signal[0]
	}
	last := len(lengths) - 1
	n, inner := lengths[last], len(signal)/lengths[last]
	for j := range n {
		sum += bin(signal[j*inner:][:inner], lengths[:last], index%inner) * cmplx.Rect(1, -2*math.Pi*float64(j*(index/inner)%n)/float64(n))
	}
	return sum
}

func transforms[T array.Complex](r *rig, tolerance float64, batch int, lengths ...int) {
	r.Helper()
	size := 1
	for _, length := range lengths {
		size *= length
	}
	n := batch * size
	parts, exact, data := random[float64](2*n, 9), make([]complex128, n), make([]T, n)
	for i := range data {
		exact[i] = complex(parts[2*i], parts[2*i+1])
		data[i] = T(exact[i])
	}
	near := func(i int, got T, want complex128, scale float64) {
		if !(cmplx.Abs(complex128(got)-want) < 9*scale*tolerance) {
			r.Helper()
			r.Fatalf("%d of %v: element %d is %v, want %v", batch, lengths, i, got, want)
		}
	}
	fft := cl.Must(array.NewFFT[T](r.dev, lengths...))
	defer fft.Close()
	src, dst := upload(r, data), zeros[T](r, n)
	r.done(fft.Forward(r.q, dst, src))
	holds(r, src, data)
	// The definition is slow, so long signals are checked in places. The way back checks all of them.
	spectrum, step := download(r, dst), min(n*size/(1<<20), n/7)|1
	for i := 0; i < n; i += step {
		near(i, spectrum[i], bin(exact[i/size*size:][:size], lengths, i%size), math.Sqrt(float64(size)))
	}
	r.done(fft.Inverse(r.q, dst, dst))
	for i, got := range download(r, dst) {
		near(i, got, exact[i], 1)
	}
}

func TestFFT(t *testing.T) {
	r := open(t)
	for _, lengths := range [][]int{{1}, {2}, {512}, {420}, {202}, {8, 6}, {13, 11}} {
		transforms[complex64](r, 3e-6, 3, lengths...)
	}
	transforms[complex64](r, 0, 0, 22)
	transforms[complex128](r, 1e-13, 1, 35, 17)
}

func TestLongFFT(t *testing.T) {
	r := open(t)
	transforms[complex128](r, 1e-13, 1, 44100)
	transforms[complex64](r, 3e-6, 2, 16, 1024)
	if !devicetest.BuiltIn() && r.dev.Info().Type == cl.CPU || testing.Short() {
		return // PoCL takes a second to build each pass
	}
	transforms[complex64](r, 3e-6, 1, 1<<21)
	transforms[complex64](r, 6e-6, 1, 100_003)
	transforms[complex128](r, 1e-13, 2, 59049)
	transforms[complex64](r, 3e-6, 1, 3, 100, 49)
}
