package array

import (
	"fmt"
	"math"

	"github.com/trefoil-cl/trefoil/cl"
)

// A pass is one launch of a Stockham transform, with a kernel of its own. fft.cl explains its numbers.
type pass[T Complex] struct {
	kernel          string
	radix, m, run   int
	twiddles, roots *cl.Buffer[T]
}

// keepsToOneCore reports whether a CPU gives each signal one work-group. Moving
// a short signal between cores' caches would cost more than a second core gains.
func (p *pass[T]) keepsToOneCore() bool {
	const fullGang, short = 16, 1 << 13
	return p.m*p.run >= fullGang && p.m*p.run <= 256 && p.radix*p.m*p.run <= short
}

// stagesOf returns the factors of a smooth n among the transforms that fft.cl has written out, and what is left of any other.
func stagesOf(n int) (stages []int, rest int) {
	for _, size := range []int{8, 7, 5, 4, 3, 2} {
		for ; n%size == 0; n /= size {
			stages = append(stages, size)
		}
	}
	return stages, n
}

// nextRadix cuts a smooth n into as few passes as it can, of about one radix. A butterfly must fit in
// a CPU's second-level cache with those of its gang, or in the registers of a GPU's work-item.
func (f *FFT[T]) nextRadix(n, run int) (radix int) {
	largest, mostStages := 256/sizeOf[T](), 2
	if f.cpu {
		largest, mostStages = 1024, 4
	}
	passes := 1
	if run < 16 && n > 64 {
		passes = 2 // or there would be too few butterflies side by side to fill the lanes
	}
	for power(largest, passes) < float64(n) {
		passes++
	}
	for r := 1; r <= largest && (radix == 0 || power(radix, passes) < float64(n)); r++ {
		if stages, _ := stagesOf(r); n%r == 0 && len(stages) <= mostStages {
			radix = r
		}
	}
	return radix
}

func power(base, exponent int) float64 { return math.Pow(float64(base), float64(exponent)) }

// newPasses prepares a transform of a smooth length.
func (f *FFT[T]) newPasses(n, stride int) (passes []pass[T], err error) {
	for run := stride; n > 1 || passes == nil; {
		radix := f.nextRadix(n, run)
		stages, _ := stagesOf(radix)
		stages = append(stages, 1, 1, 1, 1)
		a, b, c, d := stages[0], stages[2], stages[3], stages[1] // the largest are those that reach memory
		p := pass[T]{kernel: fmt.Sprint("pass", len(f.parts)), radix: radix, m: n / radix, run: run}
		if p.roots, err = f.table(radix, func(k int) complex128 { return root(k, radix) }); err != nil {
			return nil, err
		}
		if p.twiddles, err = f.table((a*b*c+d)*p.m, twiddles(a*b*c, p.m, n)); err != nil {
			return nil, err
		}
		signalID := "get_global_id"
		if f.cpu && p.keepsToOneCore() {
			signalID = "get_group_id"
		}
		f.passes += fmt.Sprintf("PASS(%s, %d, %d, %d, %d, %d, %d, %d, %d, %s) ",
			p.kernel, a, b, c, d, p.m, run, truth(passes == nil), truth(p.m == 1), signalID)
		passes, n, run = append(passes, p), p.m, run*radix
	}
	return passes, nil
}

// twiddles gives, two at a time, the numbers of an array [abc+d][real, imaginary][m]. Output k + abc*l of
// butterfly p is to be multiplied by root p*(k + abc*l): row k has the first factor of that, and row abc+l the second.
func twiddles(abc, m, n int) func(pair int) complex128 {
	number := func(i int) float64 {
		output, p := i/(2*m), i%m
		if output >= abc {
			output = abc * (output - abc)
		}
		if i/m%2 == 0 {
			return real(root(p*output, n))
		}
		return imag(root(p*output, n))
	}
	return func(pair int) complex128 { return complex(number(2*pair), number(2*pair+1)) }
}

// stockham enqueues passes over count elements, which go back and forth between spare and dst.
// The last may be in place, since each of its items writes where it read.
func (f *FFT[T]) stockham(c *chain, passes []pass[T], dst, src, spare *cl.Buffer[T], count int, before, after T) {
	for i, p := range passes {
		to, items := dst, cl.Global(p.run, p.m, count/(p.radix*p.m*p.run))
		if i%2 == 0 && p.m > 1 {
			to = spare
		}
		if !f.cpu {
			items = f.groups(divideUp(count/p.radix, f.groupSize))
		} else if p.keepsToOneCore() {
			items = items.Local(p.run, p.m, 1)
		}
		c.launch(f.kernels[p.kernel], items, to, src, count, p.twiddles, p.roots, before, after)
		src = to
	}
}
