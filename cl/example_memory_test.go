package cl_test

import (
	"context"
	"fmt"
	"math"

	"github.com/trefoil-cl/trefoil/cl"
)

func ExampleWrap() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	data := []int32{1, 2, 3}
	buffer := cl.Must(cl.Wrap(dev, data))
	negate := cl.Must(dev.BuildKernel(`kernel void negate(global int *x) { x[get_global_id(0)] *= -1; }`))
	cl.Must(q.Launch(negate, cl.Global(len(data)), buffer))
	// On the built-in device this copies nothing. On a GPU it brings data up to date.
	check(cl.Must(buffer.Read(q, data)).Wait(ctx))
	fmt.Println(data)
	// Output: [-1 -2 -3]
}

func ExampleBuffer_CopyAt() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	dst, src := cl.Must(cl.NewBuffer[int32](dev, 5)), cl.Must(cl.Upload(dev, []int32{1, 2, 3}))
	cl.Must(dst.Fill(q, 9))
	cl.Must(dst.CopyAt(q, 3, src, 1, 2))
	fmt.Println(dst.Download(ctx, q))
	// Output: [9 9 9 2 3] <nil>
}

func ExampleBuffer_Sub() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	start := dev.Info().Alignment
	whole := cl.Must(cl.NewBuffer[int8](dev, start+3))
	cl.Must(cl.Must(whole.Sub(start, 2)).Fill(q, 7))
	fmt.Println(cl.Must(whole.Download(ctx, q))[start:])
	// Output: [7 7 0]
}

func ExampleReinterpret() {
	dev := cl.Must(cl.Open())
	defer dev.Close()

	signal := cl.Must(cl.Upload(dev, []complex64{1 + 2i, 3 + 4i}))
	parts := cl.Must(cl.Reinterpret[float32](signal))
	fmt.Println(parts.Download(context.Background(), dev.Queue()))
	// Output: [1 2 3 4] <nil>
}

func ExampleHalfOf() {
	fmt.Println(cl.HalfOf(math.Pi).Float32(), cl.HalfOf(1e5).Float32())
	// Output: 3.140625 +Inf
}

func ExampleNewImage() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	picture := cl.Must(cl.NewImage[uint8](dev, cl.Format{Order: cl.RGBA, Type: cl.Unorm8}, cl.Image2D(2, 1)))
	cl.Must(picture.Fill(q, [4]float64{0, 0, 1, 1}, picture.Bounds()))
	cl.Must(picture.Write(q, []uint8{10, 20, 30, 40}, cl.Box{X: 1, Size: cl.Size(1, 1)}))
	fmt.Println(picture.Download(ctx, q))
	// Output: [0 0 255 255 10 20 30 40] <nil>
}

func ExampleQueue_Barrier() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), cl.Must(dev.NewQueue(cl.OutOfOrder))

	x := cl.Must(cl.NewBuffer[int32](dev, 4))
	cl.Must(x.FillAt(q, 1, 0, 2)) // these two may run in either order
	cl.Must(x.FillAt(q, 2, 2, 2))
	cl.Must(q.Barrier())
	fmt.Println(x.Download(ctx, q))
	// Output: [1 1 2 2] <nil>
}
