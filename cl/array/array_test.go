package array_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/array"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

func TestOnPoCL(t *testing.T) { devicetest.RepeatOnPoCL(t) }

// TestGPUKernels runs what a GPU would, under the sanitizer, which finds the races that a CPU would hide.
func TestGPUKernels(t *testing.T) {
	devicetest.NeedBuiltIn(t, "a sanitizer")
	t.Setenv("TREFOIL_CHECK", "all")
	defer func(usual int) { large = usual }(large)
	for _, groupSize := range []int{64, 256} {
		array.PretendGPU(t, groupSize)
		large = 50*groupSize + 7 // several tiles
		for name, test := range map[string]func(*testing.T){
			"MapAndReduce": TestMapAndReduce, "Scan": TestScan, "Filter": TestFilter, "Sort": TestSort,
			"SortByKey": TestSortByKeyIsStable, "Histogram": TestHistogram, "Product": TestProduct, "FFT": TestFFT,
		} {
			t.Run(fmt.Sprint(name, groupSize), test)
		}
	}
}

// large is a length that gives every core several pieces.
var large = 150_001

// lengths for a GPU reach one that fills it.
func (r *rig) lengths() []int {
	if r.dev.Info().Type == cl.GPU {
		return []int{0, 1, 67, large, 10_000_019}
	}
	return []int{0, 1, 67, large}
}

// A rig runs plans on an out-of-order queue, where a missing dependency shows.
type rig struct {
	testing.TB
	dev *cl.Device
	q   *cl.Queue
}

func open(t testing.TB) *rig {
	dev := cl.Must(cl.Open())
	t.Cleanup(func() { dev.Close() })
	return &rig{t, dev, cl.Must(dev.NewQueue(cl.OutOfOrder))}
}

func (r *rig) done(e cl.Event, err error) {
	r.Helper()
	if err == nil {
		err = e.Wait(context.Background())
	}
	if err != nil {
		r.Fatal(err)
	}
}

func upload[T any](r *rig, data []T) *cl.Buffer[T] { return cl.Must(cl.Upload(r.dev, data)) }
func zeros[T any](r *rig, n int) *cl.Buffer[T]     { return cl.Must(cl.NewBuffer[T](r.dev, n)) }
func download[T any](r *rig, b *cl.Buffer[T]) []T {
	return cl.Must(b.Download(context.Background(), r.q))
}

func holds[T comparable](r *rig, b *cl.Buffer[T], want []T) {
	r.Helper()
	for i, got := range download(r, b)[:len(want)] {
		if got != want[i] {
			r.Fatalf("element %d of %d is %v, want %v", i, len(want), got, want[i])
		}
	}
}

// random returns whole numbers from -spread to spread, wrapped to fit T.
func random[T array.Number](n int, spread int64) []T {
	source, values := rand.New(rand.NewPCG(uint64(n), uint64(spread))), make([]T, n)
	for i := range values {
		values[i] = T(source.Int64N(2*spread+1) - spread)
	}
	return values
}

func TestMapAndReduce(t *testing.T) {
	r := open(t)
	x, n := array.Each[int16]("x"), array.Scalar[int64]("n")
	scale := cl.Must(array.NewMap[int64](r.dev, "n * x + i", n, x))
	sum := cl.Must(array.NewReduce(r.dev, array.Sum[int64](), "n * x + i", n, x))
	least := cl.Must(array.NewReduce(r.dev, array.Min[float32](), "x == 0 ? NAN : x", x))
	greatest := cl.Must(array.NewReduce(r.dev, array.Max[int16](), "x", x))
	for _, length := range r.lengths() {
		data := random[int16](length, 30000)
		src, mapped, total, low, high := upload(r, data), zeros[int64](r, length), zeros[int64](r, 1), zeros[float32](r, 1), zeros[int16](r, 1)
		r.done(scale.Run(r.q, mapped, 3, src))
		r.done(sum.Run(r.q, total, 3, src))
		r.done(least.Run(r.q, low, src))
		r.done(greatest.Run(r.q, high, src))

		want, wantTotal, wantLow, wantHigh := make([]int64, length), int64(0), float32(math.Inf(1)), int16(math.MinInt16)
		for i, x := range data {
			want[i] = 3*int64(x) + int64(i)
			wantTotal, wantLow, wantHigh = wantTotal+want[i], min(wantLow, float32(x)), max(wantHigh, x)
		}
		holds(r, mapped, want)
		holds(r, total, []int64{wantTotal})
		holds(r, low, []float32{wantLow})
		holds(r, high, []int16{wantHigh})
	}
}

func TestScan(t *testing.T) {
	r := open(t)
	sum := cl.Must(array.NewScan(r.dev, array.Sum[int32]()))
	latest := cl.Must(array.NewScan(r.dev, array.Operator[int32]{Expression: "b ? b : a", Identity: "0"}))
	for _, n := range r.lengths() {
		data := random[int32](n, 2)
		src, dst := upload(r, data), zeros[int32](r, n)
		r.done(latest.Inclusive(r.q, dst, src))
		r.done(sum.Exclusive(r.q, src, src))
		sums, latests := make([]int32, n+1), make([]int32, n+1)
		for i, x := range data {
			sums[i+1], latests[i+1] = sums[i]+x, cmp.Or(x, latests[i])
		}
		holds(r, src, sums[:n])
		holds(r, dst, latests[1:])
	}
}

func TestARunningMinimumIgnoresNaNs(t *testing.T) {
	r, nan := open(t), float32(math.NaN())
	values := upload(r, []float32{5, nan, 4, 6, nan, 3, 7, nan, 2})
	r.done(cl.Must(array.NewScan(r.dev, array.Min[float32]())).Inclusive(r.q, values, values))
	holds(r, values, []float32{5, 5, 4, 4, 4, 3, 3, 3, 2})
}

func TestFilter(t *testing.T) {
	r := open(t)
	positive := cl.Must(array.NewFilter[float64](r.dev, "x > 0"))
	for _, n := range r.lengths() {
		data := random[float64](n, 100)
		dst, kept := zeros[float64](r, n), upload(r, []uint32{99})
		r.done(positive.Run(r.q, dst, kept, upload(r, data)))
		want := slices.DeleteFunc(data, func(x float64) bool { return x <= 0 })
		holds(r, kept, []uint32{uint32(len(want))})
		holds(r, dst, append(want, make([]float64, n-len(want))...))
	}
}

func TestHistogram(t *testing.T) {
	r := open(t)
	histogram := cl.Must(array.NewHistogram[float32](r.dev, "x / 2 // any expression may end in a comment"))
	for _, bins := range []int{0, 100, 5000} {
		for _, n := range r.lengths() {
			data, want := random[float32](n, int64(3*bins)), make([]uint32, bins)
			counts := upload(r, slices.Repeat([]uint32{9}, bins))
			r.done(histogram.Run(r.q, counts, upload(r, data)))
			for _, x := range data {
				if x >= 0 && int(x/2) < bins {
					want[int(x/2)]++
				}
			}
			holds(r, counts, want)
		}
	}
}

func philox(block uint32, seed uint64) [4]uint32 {
	c, k0, k1 := [4]uint32{block}, uint32(seed), uint32(seed>>32)
	for range 10 {
		p, q := 0xD2511F53*uint64(c[0]), 0xCD9E8D57*uint64(c[2])
		c = [4]uint32{uint32(q>>32) ^ c[1] ^ k0, uint32(q), uint32(p>>32) ^ c[3] ^ k1, uint32(p)}
		k0, k1 = k0+0x9E3779B9, k1+0xBB67AE85
	}
	return c
}

func moments[T array.Float](r *rig, generator *array.Random[T], wantMean, wantVariance float64) {
	r.Helper()
	b := zeros[T](r, 40_003)
	r.done(generator.Run(r.q, b, 7))
	var mean, square float64
	for _, x := range download(r, b) {
		mean, square = mean+float64(x)/float64(b.Len()), square+float64(x*x)/float64(b.Len())
	}
	if variance := square - mean*mean; !(math.Abs(mean-wantMean) < 0.02 && math.Abs(variance/wantVariance-1) < 0.03) {
		r.Errorf("%T: the mean is %v and the variance %v", generator, mean, variance)
	}
}

func TestRandom(t *testing.T) {
	r := open(t)
	words := cl.Must(array.NewUniform[uint32](r.dev))
	b := zeros[uint32](r, 4)
	r.done(words.Run(r.q, b, 0))
	holds(r, b, []uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}) // the generator's known answer
	for _, n := range r.lengths() {
		const seed = 0x0123456789abcdef
		b, want := zeros[uint32](r, n), make([]uint32, n)
		r.done(words.Run(r.q, b, seed))
		for i := range want {
			want[i] = philox(uint32(i/4), seed)[i%4]
		}
		holds(r, b, want)
	}
	moments(r, cl.Must(array.NewUniform[float32](r.dev)), 0.5, 1.0/12)
	moments(r, cl.Must(array.NewUniform[float64](r.dev)), 0.5, 1.0/12)
	moments(r, cl.Must(array.NewNormal[float32](r.dev)), 0, 1)
	moments(r, cl.Must(array.NewNormal[float64](r.dev)), 0, 1)
}

func matrix(r *rig, rows, columns int) array.Matrix[float32] {
	return array.Matrix[float32]{Data: upload(r, random[float32](rows*columns, 9)), Rows: rows, Columns: columns}
}

func TestProduct(t *testing.T) {
	r := open(t)
	product := cl.Must(array.NewProduct[float32](r.dev))
	for _, size := range [][3]int{{0, 3, 2}, {2, 0, 3}, {1, 1, 1}, {7, 13, 5}, {66, 40, 131}, {130, 257, 65}} {
		rows, depth, columns := size[0], size[1], size[2]
		a, b, dst := matrix(r, rows, depth), matrix(r, depth, columns), matrix(r, rows, columns)
		r.done(product.Run(r.q, dst, a, b))
		x, y, want := download(r, a.Data), download(r, b.Data), make([]float32, rows*columns)
		for i := range want {
			for k := range depth {
				want[i] += x[i/columns*depth+k] * y[k*columns+i%columns]
			}
		}
		holds(r, dst.Data, want)
	}
}

func TestRunsHonourTheView(t *testing.T) {
	r := open(t)
	sort, keys, gate := cl.Must(array.NewSort[int32](r.dev)), upload(r, []int32{2, 1}), cl.Must(r.dev.NewUserEvent())
	var list cl.EventList
	sorted := cl.Must(sort.Run(r.q.After(gate).Into(&list), keys))
	holds(r, keys, []int32{2, 1})
	if list.Len() != 1 || cl.Must(list.At(0)) != sorted {
		t.Errorf("the list holds %v", &list)
	}
	r.done(sorted, errors.Join(sort.Close(), gate.Complete()))
	holds(r, keys, []int32{1, 2})
}

func errOf[T any](_ T, err error) error { return err }

func TestMisuseIsRefused(t *testing.T) {
	r := open(t)
	x, two, three := array.Each[float32]("x"), zeros[float32](r, 2), zeros[float32](r, 3)
	double, product := cl.Must(array.NewMap[float32](r.dev, "2 * x", x)), cl.Must(array.NewProduct[float32](r.dev))
	square, signal, counts := matrix(r, 2, 2), zeros[complex64](r, 6), zeros[uint32](r, 2)
	for want, err := range map[string]error{
		"expression:1:5: ":             errOf(array.NewMap[float32](r.dev, "x + y", x)),
		"x has 3 elements, not 2":      errOf(double.Run(r.q, two, three)),
		"0 arguments for 1 parameters": errOf(double.Run(r.q, two)),
		"float* x)":                    errOf(double.Run(r.q, two, zeros[int32](r, 2))),
		"nil":                          errOf(double.Run(r.q, nil, zeros[float32](r, 0))),
		"does not make":                errOf(product.Run(r.q, square, matrix(r, 2, 3), matrix(r, 2, 2))),
		"one of the factors":           errOf(product.Run(r.q, square, square, square)),
		"the queue is nil":             errOf(double.Run(nil, two, two)),
		"keys is values":               errOf(cl.Must(array.NewSortByKey[float32, float32](r.dev)).Run(r.q, two, two)),
		"bins is src":                  errOf(cl.Must(array.NewHistogram[uint32](r.dev, "x")).Run(r.q, counts, counts)),
		"lengths [4 -1]":               errOf(array.NewFFT[complex64](r.dev, 4, -1)),
		"whole number of signals":      errOf(cl.Must(array.NewFFT[complex64](r.dev, 4)).Forward(r.q, signal, signal)),
	} {
		if !errors.Is(err, cl.ErrInvalid) && !errors.Is(err, cl.ErrBuild) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRunsCanBeRecorded(t *testing.T) {
	r := open(t)
	sort, data := cl.Must(array.NewSort[int32](r.dev)), make([]int32, 5000)
	keys := upload(r, data)
	recording := cl.Must(r.q.Record(func(q *cl.Queue) error {
		_, err := sort.Run(q.After(cl.Must(keys.Write(q, data))), keys)
		return err
	}))
	for _, spread := range []int64{10, 1 << 30} {
		copy(data, random[int32](len(data), spread))
		r.done(r.q.Replay(recording))
		holds(r, keys, slices.Sorted(slices.Values(data)))
	}
}
