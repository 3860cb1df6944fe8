package array_test

import (
	"context"
	"fmt"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/array"
)

func Example() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	x, y := array.Each[float32]("x"), array.Each[float32]("y")
	saxpy := cl.Must(array.NewMap[float32](dev, "a * x + y", array.Scalar[float32]("a"), x, y))
	dot := cl.Must(array.NewReduce(dev, array.Sum[float32](), "x * y", x, y))

	xs, ys := cl.Must(cl.Upload(dev, []float32{1, 2, 3})), cl.Must(cl.Upload(dev, []float32{1, 1, 1}))
	result := cl.Must(cl.NewBuffer[float32](dev, 1))
	cl.Must(saxpy.Run(q, ys, 2.0, xs, ys))
	cl.Must(dot.Run(q, result, xs, ys))
	fmt.Println(result.Download(ctx, q))
	// Output: [34] <nil>
}

func ExampleFFT() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	signal := cl.Must(cl.Upload(dev, []complex64{3, 2, 1, 2}))
	cl.Must(cl.Must(array.NewFFT[complex64](dev, signal.Len())).Forward(q, signal, signal))
	for _, bin := range cl.Must(signal.Download(ctx, q)) {
		fmt.Print(int(real(bin)), " ")
	}
	// Output: 8 2 0 2
}

func ExampleMap() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	// An expression may use i, and every built-in function of OpenCL C.
	ramp := cl.Must(array.NewMap[int32](dev, "min(i * i, limit)", array.Scalar[int32]("limit")))
	dst := cl.Must(cl.NewBuffer[int32](dev, 6))
	cl.Must(ramp.Run(q, dst, 10))
	fmt.Println(dst.Download(ctx, q))
	// Output: [0 1 4 9 10 10] <nil>
}

func ExampleReduce() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	worst := cl.Must(array.NewReduce(dev, array.Max[float32](), "fabs(got - want)", array.Each[float32]("got"), array.Each[float32]("want")))
	result := cl.Must(cl.NewBuffer[float32](dev, 1))
	cl.Must(worst.Run(q, result, cl.Must(cl.Upload(dev, []float32{1, 2, 3})), cl.Must(cl.Upload(dev, []float32{1, 2.5, 3.25}))))
	fmt.Println(result.Download(ctx, q))
	// Output: [0.5] <nil>
}

func ExampleScan() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	products := cl.Must(array.NewScan(dev, array.Operator[int64]{Expression: "a * b", Identity: "1"}))
	x := cl.Must(cl.Upload(dev, []int64{1, 2, 3, 4, 5}))
	cl.Must(products.Inclusive(q, x, x))
	fmt.Println(x.Download(ctx, q))
	// Output: [1 2 6 24 120] <nil>
}

func ExampleFilter() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	src := cl.Must(cl.Upload(dev, []int32{5, -2, 0, 8, -1}))
	dst, kept := cl.Must(cl.NewBuffer[int32](dev, src.Len())), cl.Must(cl.NewBuffer[uint32](dev, 1))
	cl.Must(cl.Must(array.NewFilter[int32](dev, "x > 0")).Run(q, dst, kept, src))
	n := cl.Must(kept.Download(ctx, q))[0]
	fmt.Println(cl.Must(dst.Download(ctx, q))[:n])
	// Output: [5 8]
}

func ExampleSort() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), cl.Must(dev.NewQueue(cl.OutOfOrder))

	// A run waits for events, and gives one, as a single command does.
	keys := cl.Must(cl.NewBuffer[float32](dev, 4))
	written := cl.Must(keys.Write(q, []float32{2.5, -1, 7, 0}))
	sorted := cl.Must(cl.Must(array.NewSort[float32](dev)).Run(q.After(written), keys))
	fmt.Println(keys.Download(ctx, q.After(sorted)))
	// Output: [-1 0 2.5 7] <nil>
}

func ExampleSortByKey() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	// With indexes as the values, it gives the order of the keys.
	keys, order := cl.Must(cl.Upload(dev, []float32{30, 10, 20, 10})), cl.Must(cl.Upload(dev, []int32{0, 1, 2, 3}))
	cl.Must(cl.Must(array.NewSortByKey[float32, int32](dev)).Run(q, keys, order))
	fmt.Println(order.Download(ctx, q))
	// Output: [1 3 2 0] <nil>
}

func ExampleHistogram() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	ages, decades := cl.Must(cl.Upload(dev, []uint8{3, 25, 29, 31, 99})), cl.Must(cl.NewBuffer[uint32](dev, 4))
	cl.Must(cl.Must(array.NewHistogram[uint8](dev, "x / 10")).Run(q, decades, ages))
	fmt.Println(decades.Download(ctx, q))
	// Output: [1 0 2 1] <nil>
}

func ExampleRandom() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	const seed = 0 // which gives the same numbers on every device
	x := cl.Must(cl.NewBuffer[float32](dev, 4))
	cl.Must(cl.Must(array.NewUniform[float32](dev)).Run(q, x, seed))
	fmt.Printf("%.2f\n", cl.Must(x.Download(ctx, q)))
	// Output: [0.40 0.88 0.74 0.61]
}

func ExampleProduct() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	a := array.Matrix[float32]{Data: cl.Must(cl.Upload(dev, []float32{1, 2, 3, 4, 5, 6})), Rows: 2, Columns: 3}
	b := array.Matrix[float32]{Data: cl.Must(cl.Upload(dev, []float32{1, 10, 100})), Rows: 3, Columns: 1}
	dst := array.Matrix[float32]{Data: cl.Must(cl.NewBuffer[float32](dev, 2)), Rows: 2, Columns: 1}
	cl.Must(cl.Must(array.NewProduct[float32](dev)).Run(q, dst, a, b))
	fmt.Println(dst.Data.Download(ctx, q))
	// Output: [321 654] <nil>
}

func ExampleFFT_Inverse() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	// Two rows of four: a mean of 5, and a wave of 1 from row to row.
	spectrum := cl.Must(cl.Upload(dev, []complex64{40, 0, 0, 0, 8, 0, 0, 0}))
	cl.Must(cl.Must(array.NewFFT[complex64](dev, 4, 2)).Inverse(q, spectrum, spectrum))
	for _, x := range cl.Must(spectrum.Download(ctx, q)) {
		fmt.Print(real(x), " ")
	}
	// Output: 6 6 6 6 4 4 4 4
}
