// Spectrum finds the tones in a second of noisy signal.
package main

import (
	"context"
	"fmt"
	"math"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/array"
)

const rate = 44100 // samples a second, and so one bin for each hertz

func main() {
	dev := cl.Must(cl.Open())
	defer dev.Close()
	ctx, q := context.Background(), dev.Queue()

	// To a map, the signal is real and imaginary parts in turn.
	signal := cl.Must(cl.NewBuffer[complex64](dev, rate))
	parts := cl.Must(cl.Reinterpret[float32](signal))
	chord := cl.Must(array.NewMap[float32](dev,
		"i % 2 ? 0 : noise + sinpi(440 * i / rate) + 0.5f * sinpi(554 * i / rate) + 0.25f * sinpi(659 * i / rate)",
		array.Each[float32]("noise"), array.Scalar[float32]("rate")))

	cl.Must(cl.Must(array.NewNormal[float32](dev)).Run(q, parts, 1))
	cl.Must(chord.Run(q, parts, parts, float32(rate)))
	cl.Must(cl.Must(array.NewFFT[complex64](dev, rate)).Forward(q, signal, signal))

	for hertz, bin := range cl.Must(signal.Download(ctx, q))[:rate/2] {
		if amplitude := 2 * math.Hypot(float64(real(bin)), float64(imag(bin))) / rate; amplitude > 0.1 {
			fmt.Printf("%d Hz at %d dB\n", hertz, int(math.Round(20*math.Log10(amplitude))))
		}
	}
}
