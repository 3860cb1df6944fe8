package array_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/array"
)

func BenchmarkPlans(b *testing.B) {
	r := open(b)
	q, x := r.dev.Queue(), array.Each[uint32]("x")
	sum, scan := cl.Must(array.NewReduce(r.dev, array.Sum[uint32](), "x", x)), cl.Must(array.NewScan(r.dev, array.Sum[uint32]()))
	sort, product := cl.Must(array.NewSort[uint32](r.dev)), cl.Must(array.NewProduct[float32](r.dev))
	for _, side := range []int{64, 1024} {
		n := side * side
		data, signal := random[uint32](n, 1<<32), zeros[complex64](r, n)
		src, dst, total := upload(r, data), zeros[uint32](r, n), zeros[uint32](r, 1)
		factor, result, fft := matrix(r, side, side), matrix(r, side, side), cl.Must(array.NewFFT[complex64](r.dev, n))
		run := func(name string, f func()) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				f()
				for b.Loop() {
					f()
				}
			})
		}
		run("reduce", func() { r.done(sum.Run(q, total, src)) })
		run("scan", func() { r.done(scan.Inclusive(q, dst, src)) })
		run("sort", func() { cl.Must(dst.Copy(q, src)); r.done(sort.Run(q, dst)) })
		run("slices.Sort", func() { slices.Sort(slices.Clone(data)) })
		run("product", func() { r.done(product.Run(q, result, factor, factor)) })
		run("fft", func() { r.done(fft.Forward(q, signal, signal)) })
	}
}
