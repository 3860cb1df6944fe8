package main

import (
	"image"
	"math"
	"runtime"
	"sync"
)

// gaussian returns the weights of the blur.
func gaussian() []float32 {
	const sigma = radius / 3.0
	weights := make([]float32, 2*radius+1)
	for i := range weights {
		d := float64(i-radius) / sigma
		weights[i] = float32(math.Exp(-d*d/2) / (sigma * math.Sqrt(2*math.Pi)))
	}
	return weights
}

// newPlainPainter returns a function that does the work of picture.cl in Go, on all cores.
func newPlainPainter(picture *image.RGBA) func() {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	layer := func() []float32 { return make([]float32, width*height) }
	heat, smear, glow, sky, weights := layer(), layer(), layer(), layer(), gaussian()

	julia := func(x, y int) {
		pixel := 3.4 / float32(width)
		zr, zi, n := float32(x-width/2)*pixel, float32(y-height/2)*pixel, 0
		for ; n < limit && zr*zr+zi*zi < 256; n++ {
			// The conversions forbid fused multiply-adds, as the kernel's pragma does.
			zr, zi = float32(zr*zr)-float32(zi*zi)+real(seed), float32(2*zr*zi)+imag(seed)
		}
		heat[y*width+x] = 1
		if n < limit {
			smooth := float64(n+1) - math.Log2(math.Log2(float64(zr*zr+zi*zi))/8)
			heat[y*width+x] = float32(min(max(smooth/limit, 0), 1))
		}
	}
	backdrop := func(x, y int) {
		u, v := float64(x-width/2)/float64(width), float64(y-height/2)/float64(width)
		ripple := math.Sin(40*u+3*math.Sin(17*v)) * math.Sin(31*v+2*math.Sin(13*u))
		sky[y*width+x] = float32((0.85 + 0.15*ripple) * math.Exp(-3*(u*u+v*v)))
	}
	blur := func(dst, src []float32, dx, dy int) func(x, y int) {
		return func(x, y int) {
			var sum float32
			for i := -radius; i <= radius; i++ {
				sum += weights[i+radius] * src[min(max(y+i*dy, 0), height-1)*width+min(max(x+i*dx, 0), width-1)]
			}
			dst[y*width+x] = sum
		}
	}
	compose := func(x, y int) {
		i := y*width + x
		for c, tint := range [3][3]float32{{0.01, 0.9, 1.5}, {0.02, 0.15, 1.6}, {0.09, 0.2, 0.5}} {
			light := sky[i]*tint[0] + glow[i]*tint[1] + heat[i]*heat[i]*tint[2]
			picture.Pix[4*i+c] = uint8(min(255*math.Sqrt(float64(light))+0.5, 255))
		}
		picture.Pix[4*i+3] = 255
	}
	return func() {
		for _, stage := range []func(x, y int){julia, backdrop, blur(smear, heat, 1, 0), blur(glow, smear, 0, 1), compose} {
			eachPixel(width, height, stage)
		}
	}
}

// eachPixel deals the rows out to all cores.
func eachPixel(width, height int, f func(x, y int)) {
	cores := runtime.GOMAXPROCS(0)
	var workers sync.WaitGroup
	for first := range cores {
		workers.Go(func() {
			for y := first; y < height; y += cores {
				for x := range width {
					f(x, y)
				}
			}
		})
	}
	workers.Wait()
}
