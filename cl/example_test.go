package cl_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
	"time"

	"github.com/trefoil-cl/trefoil/cl"
)

func ExampleQueue_Launch() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	sum := cl.Must(dev.BuildKernel(`
		kernel void sum(global int *sums, global const int *values, local int *shared) {
			shared[get_local_id(0)] = values[get_global_id(0)];
			barrier(CLK_LOCAL_MEM_FENCE);
			if (get_local_id(0) == 0)
				for (int i = 0; i < get_local_size(0); i++)
					sums[get_group_id(0)] += shared[i];
		}`))
	values := cl.Must(cl.Upload(dev, []int32{1, 2, 3, 4, 5, 6}))
	sums := cl.Must(cl.NewBuffer[int32](dev, 2))
	cl.Must(q.Launch(sum, cl.Global(6).Local(3), sums, values, cl.Local[int32](3)))
	fmt.Println(sums.Download(ctx, q))
	// Output: [6 15] <nil>
}

func ExampleQueue_Launch_structs() {
	dev := cl.Must(cl.Open())
	defer dev.Close()

	move := cl.Must(dev.BuildKernel(`
		typedef struct { float mass; float2 position; } Body;
		kernel void move(global Body *bodies) { bodies[get_global_id(0)].position += 1; }`))
	type Body struct {
		Mass     float32
		Position [2]float32 // needs "_ float32" before it
	}
	_, err := dev.Queue().Launch(move, cl.Global(1), cl.Must(cl.NewBuffer[Body](dev, 1)))
	fmt.Println(err)
	// Output: cl: Launch move: argument 0 (global Body* bodies): cl_test.Body.Position is at byte 4, but the kernel's Body.position is at byte 8
}

func ExampleQueue_After() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx := context.Background()
	add := cl.Must(dev.BuildKernel(`kernel void add(global int *a, global int *b) { a[get_global_id(0)] += b[get_global_id(0)]; }`))
	a, b := cl.Must(cl.NewBuffer[int32](dev, 3)), cl.Must(cl.NewBuffer[int32](dev, 3))

	q := cl.Must(dev.NewQueue(cl.OutOfOrder))
	written := cl.Must(a.Write(q, []int32{1, 2, 3}))
	filled := cl.Must(b.Fill(q, 10))
	added := cl.Must(q.After(written, filled).Launch(add, cl.Global(3), a, b))
	fmt.Println(a.Download(ctx, q.After(added)))
	// Output: [11 12 13] <nil>
}

func ExampleEventList() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), cl.Must(dev.NewQueue(cl.OutOfOrder))
	rows := cl.Must(cl.NewBuffer[int32](dev, 6))

	var filled cl.EventList
	for row := range 3 {
		cl.Must(rows.FillAt(q.Into(&filled), int32(row), 2*row, 2))
	}
	fmt.Println(rows.Download(ctx, q.After(&filled)))
	fmt.Println(&filled)
	// Output:
	// [0 0 1 1 2 2] <nil>
	// [fill (complete) fill (complete) fill (complete)]
}

func ExampleUserEvent() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()
	buffer := cl.Must(cl.NewBuffer[int32](dev, 1))

	approved := cl.Must(dev.NewUserEvent())
	filled := cl.Must(buffer.Fill(q.After(approved), 1))
	fmt.Println(filled.Status())

	refused := errors.New("not today")
	check(approved.Fail(refused))
	err := filled.Wait(ctx)
	fmt.Println(filled.Status(), errors.Is(err, cl.ErrDependency), errors.Is(err, refused))
	// Output:
	// queued
	// failed true true
}

func ExampleEvent_OnStatus() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()
	buffer := cl.Must(cl.NewBuffer[int32](dev, 1))

	filled := cl.Must(buffer.Fill(q, 1))
	check(filled.OnStatus(cl.Complete, func(status cl.Status, err error) {
		fmt.Println(status, err)
	}))
	check(q.Finish(ctx))
	// Output: complete <nil>
}

func ExampleEvent_Profile() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx := context.Background()

	q := cl.Must(dev.NewQueue(cl.Profiling))
	nap := cl.Must(q.Call(func() { time.Sleep(time.Millisecond) }))
	check(nap.Wait(ctx))
	fmt.Println(cl.Must(nap.Profile()).Duration() >= time.Millisecond)
	// Output: true
}

func ExampleQueue_WithContext() {
	dev := cl.Must(cl.Open(cl.Choose("trefoil"))) // no installed driver can stop a kernel
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	endless := cl.Must(dev.BuildKernel(`kernel void endless(global volatile int *p) { for (;;) *p = 1; }`))
	limited, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	err := cl.Must(q.WithContext(limited).Task(endless, cl.Must(cl.NewBuffer[int32](dev, 1)))).Wait(ctx)
	fmt.Println(errors.Is(err, cl.ErrCancelled), errors.Is(err, context.DeadlineExceeded))
	// Output: true true
}

func ExampleQueue_Call() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	scores := cl.Must(cl.Upload(dev, []float32{3, 1, 2}))
	cl.Must(q.Call(func(scores []float32) { slices.Sort(scores) }, scores))
	fmt.Println(scores.Download(ctx, q))
	// Output: [1 2 3] <nil>
}

func ExampleBuffer_Map() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	buffer := cl.Must(cl.Wrap(dev, make([]int32, 3)))
	m := cl.Must(buffer.Map(q, cl.MapWrite))
	check(m.Ready.Wait(ctx))
	m.Data[1] = 7
	cl.Must(m.Unmap(q))
	fmt.Println(buffer.Download(ctx, q))
	// Output: [0 7 0] <nil>
}

func ExampleBuffer_ReadRect() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	matrix := cl.Must(cl.Upload(dev, []int32{
		1, 2, 3,
		4, 5, 6,
		7, 8, 9,
	}))
	corner := make([]int32, 4)
	block := cl.Rect{Size: cl.Size(2, 2), From: cl.Place{X: 1, Y: 1, RowPitch: 3}}
	check(cl.Must(matrix.ReadRect(q, corner, block)).Wait(ctx))
	fmt.Println(corner)
	// Output: [5 6 8 9]
}

func ExampleFromImage() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()
	photo := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	photo.Set(0, 0, color.NRGBA{R: 200, A: 255})
	photo.Set(1, 0, color.NRGBA{B: 100, A: 255})

	halve := cl.Must(dev.BuildKernel(`
		kernel void halve(write_only image2d_t dst, read_only image2d_t src, sampler_t sampler) {
			int2 p = (int2)(get_global_id(0), get_global_id(1));
			write_imagef(dst, p, read_imagef(src, sampler, convert_float2(2 * p + 1)));
		}`))
	src := cl.Must(cl.FromImage[uint8](dev, photo))
	dst := cl.Must(cl.NewImage[uint8](dev, src.Format(), cl.Image2D(1, 1)))
	cl.Must(q.Launch(halve, cl.Global(1, 1), dst, src, cl.Sampler{Filter: cl.Linear}))
	fmt.Println(cl.Must(dst.ToImage(ctx, q)).At(0, 0))
	// Output: {100 0 50 255}
}

func ExampleQueue_Record() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	add := cl.Must(dev.BuildKernel(`kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }`))
	x := cl.Must(cl.NewBuffer[int32](dev, 2))
	adding := func(n int) func(*cl.Queue) error {
		return func(q *cl.Queue) error {
			_, err := q.Launch(add, cl.Global(2), x, n)
			return err
		}
	}
	steps := cl.Must(q.Record(adding(1)))
	cl.Must(q.Replay(steps))
	check(steps.Replace(0, adding(10)))
	cl.Must(q.Replay(steps))
	fmt.Println(x.Download(ctx, q))
	// Output: [11 11] <nil>
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleReach() {
	dev := cl.Must(cl.Open(cl.Choose("0")))
	defer dev.Close()
	q, ctx := dev.Queue(), context.Background()
	type Node struct {
		Next  cl.Pointer[Node]
		Value int64
	}
	total := cl.Must(dev.BuildKernel(`
		typedef struct Node { global struct Node *next; long value; } Node;
		kernel void total(global Node *head) {
			for (global Node *n = head->next; n; n = n->next) head->value += n->value;
		}`))
	rest := cl.Must(cl.NewBuffer[Node](dev, 2, cl.Shared))
	cl.Must(rest.Write(q, []Node{{Value: 30}, {cl.Must(rest.Pointer(0)), 10}}))
	head := cl.Must(cl.Upload(dev, []Node{{cl.Must(rest.Pointer(1)), 2}}))
	cl.Must(q.Task(total, head, cl.Reach(rest)))
	fmt.Println(cl.Must(head.Download(ctx, q))[0].Value)
	// Output: 42
}
