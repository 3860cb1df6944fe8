package array

import "github.com/trefoil-cl/trefoil/cl"

// Histogram counts elements into bins.
type Histogram[T Number] struct{ plan }

// NewHistogram builds a histogram from an OpenCL C expression for the bin of x.
// A fraction is rounded down, and an element that has no bin is not counted.
func NewHistogram[T Number](dev *cl.Device, bin string) (*Histogram[T], error) {
	h := new(Histogram[T])
	return built(h, h.build(dev, "histogram.cl", declare[T](), "#define BIN(bin) ((bin) >= 0 && (bin) < bins ? (int)(bin) : -1)\n",
		function("int bin_of(element_t x, int bins)", "BIN("+bin+")")))
}

// Run enqueues setting each element of bins to its count.
func (h *Histogram[T]) Run(q *cl.Queue, bins *cl.Buffer[uint32], src *cl.Buffer[T]) (cl.Event, error) {
	const mostLocalBins = 4096 // half the local memory that every device has
	c, n := newChain("Histogram", q), src.Len()
	c.then(func(q *cl.Queue) (cl.Event, error) { return bins.Fill(q, 0) })
	if bins.Len() > mostLocalBins {
		c.launch(h.kernels["count_globally"], cl.Global(n), bins, bins.Len(), src)
	} else if s := splitFor(h.dev, n, 256*groupSize); bins.Len() > 0 {
		c.launch(h.kernels["count_locally"], s.groups(), bins, bins.Len(), src, n, s.length, cl.Local[uint32](bins.Len()))
	}
	return c.end()
}
