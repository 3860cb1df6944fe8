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
