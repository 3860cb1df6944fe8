// Saxpy computes y += a*x on the default device.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/trefoil-cl/trefoil/cl"
)

const source = `
kernel void saxpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}`

func main() {
	dev := cl.Must(cl.Open())
	defer dev.Close()

	saxpy := cl.Must(dev.BuildKernel(source))
	x := cl.Must(cl.Upload(dev, []float32{1, 2, 3, 4}))
	y := cl.Must(cl.Upload(dev, []float32{10, 20, 30, 40}))

	ctx, q := context.Background(), dev.Queue()
	if err := q.Run(ctx, saxpy, cl.Global(y.Len()), y, x, 2.5); err != nil {
		log.Fatal(err)
	}
	fmt.Println(cl.Must(y.Download(ctx, q))) // [12.5 25 37.5 50]
}
