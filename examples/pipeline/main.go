// Pipeline draws a picture with five launches joined by events, saves it as a
// PNG file, and checks it against the same job in plain Go.
//
//	julia ── blur across ── blur down ──┐
//	                                    ├── compose
//	backdrop ───────────────────────────┘
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"
	"os"
	"runtime"
	"time"

	"github.com/trefoil-cl/trefoil/cl"
)

//go:embed picture.cl
var source string

const (
	seed   = complex64(-0.7269 + 0.1889i) // picks the Julia set
	limit  = 600                          // iterations for a pixel
	radius = 12                           // of the blur, in pixels
)

// newPainter builds the kernels, and returns a function that draws into the picture.
func newPainter(dev *cl.Device, picture *image.RGBA) func(context.Context) error {
	program := cl.Must(dev.Build(source, cl.FileName("picture.cl")))
	julia, backdrop := cl.Must(program.Kernel("julia")), cl.Must(program.Kernel("backdrop"))
	blur, compose := cl.Must(program.Kernel("blur")), cl.Must(program.Kernel("compose"))

	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	layer := func() *cl.Buffer[float32] { return cl.Must(cl.NewBuffer[float32](dev, width*height)) }
	heat, smear, glow, sky := layer(), layer(), layer(), layer()
	weights := cl.Must(cl.Upload(dev, gaussian()))
	pixels := cl.Must(cl.Wrap(dev, picture.Pix))

	q, all := cl.Must(dev.NewQueue(cl.OutOfOrder)), cl.Global(width, height)
	return func(ctx context.Context) error {
		shape := cl.Must(q.Launch(julia, all, heat, seed, limit))
		ripples := cl.Must(q.Launch(backdrop, all, sky))
		across := cl.Must(q.After(shape).Launch(blur, all, smear, heat, weights, radius, 1, 0))
		down := cl.Must(q.After(across).Launch(blur, all, glow, smear, weights, radius, 0, 1))
		composed := cl.Must(q.After(down, ripples).Launch(compose, all, pixels, heat, glow, sky))
		return cl.Must(pixels.Read(q.After(composed), picture.Pix)).Wait(ctx)
	}
}

func run(out io.Writer, path string, width, height int) error {
	dev, err := cl.Open()
	if err != nil {
		return err
	}
	defer dev.Close()

	bounds := image.Rect(0, 0, width, height)
	picture, reference := image.NewRGBA(bounds), image.NewRGBA(bounds)
	paint, paintInGo := newPainter(dev, picture), newPlainPainter(reference)
	onDevice, err := secondRun(func() error { return paint(context.Background()) })
	if err != nil {
		return err
	}
	inGo, _ := secondRun(func() error { paintInGo(); return nil })

	if err := errors.Join(save(path, picture), verify(picture, reference)); err != nil {
		return err
	}
	fmt.Fprintf(out, "Drew %s, %d by %d, on %s. It matches plain Go.\n", path, width, height, dev.Info().Name)
	fmt.Fprintf(out, "Trefoil   %7.1f ms\n", 1e3*onDevice.Seconds())
	fmt.Fprintf(out, "plain Go  %7.1f ms  on %d cores, %.1f times as long\n",
		1e3*inGo.Seconds(), runtime.GOMAXPROCS(0), float64(inGo)/float64(onDevice))
	return nil
}

// secondRun times f once its kernels are compiled and its memory is in use.
func secondRun(f func() error) (time.Duration, error) {
	if err := f(); err != nil {
		return 0, err
	}
	start := time.Now()
	err := f()
	return time.Since(start), err
}

func save(path string, picture image.Image) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, picture), file.Close())
}

// verify allows each colour value to be rounded the other way.
func verify(picture, reference *image.RGBA) error {
	for i, want := range reference.Pix {
		if got := picture.Pix[i]; max(got, want)-min(got, want) > 1 {
			return fmt.Errorf("pixel (%d, %d) has %d where plain Go has %d", i%picture.Stride/4, i/picture.Stride, got, want)
		}
	}
	return nil
}

func main() {
	path := flag.String("o", "pipeline.png", "the `file` to write")
	flag.Parse()
	if err := run(os.Stdout, *path, 1920, 1080); err != nil {
		log.Fatal(err)
	}
}
