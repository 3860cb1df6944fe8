package cl_test

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/trefoil-cl/trefoil/cl"
)

func ExampleOpen() {
	// Device 0 is the built-in one, even where there is a GPU.
	dev := cl.Must(cl.Open(cl.Choose("0"), cl.PrintTo(os.Stdout)))
	defer dev.Close()

	hello := cl.Must(dev.BuildKernel(`kernel void hello(int n) { printf("hello, %d\n", n); }`))
	check(dev.Queue().Run(context.Background(), hello, cl.Global(1), 42))
	// Output: hello, 42
}

func ExampleDevices() {
	devices, broken := cl.Devices()
	if broken != nil {
		fmt.Fprintln(os.Stderr, "some are missing:", broken)
	}
	fmt.Println(devices[0].Platform, devices[0].Type)
	// Output: Trefoil cpu
}

func ExampleSanitize() {
	dev := cl.Must(cl.Open(cl.Choose("0"), cl.Sanitize()))
	defer dev.Close()

	racy := cl.Must(dev.BuildKernel(`kernel void racy(global int *count) { *count += 1; }`))
	err := dev.Queue().Run(context.Background(), racy, cl.Global(2), cl.Must(cl.NewBuffer[int32](dev, 1)))
	fmt.Println(errors.Is(err, cl.ErrFault))
	// Output: true
}

func ExampleDevice_Build() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	program := cl.Must(dev.Build(`
		kernel void count(global int *x) { x[get_global_id(0)] = get_global_id(0); }
		kernel void scale(global int *x) { x[get_global_id(0)] *= FACTOR; }`, cl.Define("FACTOR", 10)))
	x := cl.Must(cl.NewBuffer[int32](dev, 4))
	cl.Must(q.Launch(cl.Must(program.Kernel("count")), cl.Global(4), x))
	cl.Must(q.Launch(cl.Must(program.Kernel("scale")), cl.Global(2).Offset(2), x))
	fmt.Println(x.Download(ctx, q))
	// Output: [0 1 20 30] <nil>
}

func ExampleDevice_LoadBinary() {
	dev := cl.Must(cl.Open())
	defer dev.Close()

	binary := cl.Must(cl.Must(dev.Build(`kernel void one(global int *x) { *x = 1; }`)).Binary())
	fmt.Println(cl.Must(dev.LoadBinary(binary)).KernelNames())
	// Output: [one]
}

func ExampleError() {
	dev := cl.Must(cl.Open(cl.Choose("0")))
	defer dev.Close()

	_, err := dev.Build("kernel void k() { oops; }", cl.FileName("k.cl"))
	if e, ok := errors.AsType[*cl.Error](err); ok && errors.Is(e, cl.ErrBuild) {
		fmt.Print(e.Log)
	}
	// Output:
	// k.cl:1:19: error: use of undeclared identifier 'oops'
	// kernel void k() { oops; }
	//                   ^
}

func ExampleError_fault() {
	dev := cl.Must(cl.Open(cl.Choose("0")))
	defer dev.Close()

	stray := cl.Must(dev.BuildKernel("kernel void stray(global int *x) { x[4] = 1; }", cl.FileName("stray.cl")))
	err := dev.Queue().Run(context.Background(), stray, cl.Global(1), cl.Must(cl.NewBuffer[int32](dev, 4)))
	fmt.Println(errors.Is(err, cl.ErrFault), err)
	// Output: true cl: launch: kernel fault in stray at stray.cl:1: work-item (0) writes x at index 4, but its length is 4
}
