package array

import "github.com/trefoil-cl/trefoil/cl"

// Histogram counts elements into bins.
type Histogram[T Number] struct{ plan }

// NewHistogram builds a histogram from an OpenCL C expression for the bin of x.
// A fraction is rounded down, and an element that has no bin is not counted.
func NewHistogram[T Number](dev *cl.Device, bin string) (*Histogram[T], error) {
	h := &Histogram[T]{newPlan(dev)}
	return built(h, h.build("histogram.cl", declare[T](), "#define BIN(bin) ((bin) >= 0 && (bin) < bins ? (int)(bin) : -1)\n",
		function("int bin_of(element_t x, int bins)", "BIN("+bin+"\n)")))
}

// Run enqueues setting each element of bins, which is apart from src, to its count.
func (h *Histogram[T]) Run(q *cl.Queue, bins *cl.Buffer[uint32], src *cl.Buffer[T]) (cl.Event, error) {
	const mostLocalBins = 4096 // half the local memory that every device has
	c, n := h.newChain("Histogram", q), src.Len()
	c.require(any(bins) != any(src), "bins is src")
	c.then(func(q *cl.Queue) (cl.Event, error) { return bins.Fill(q, 0) })
	if bins.Len() > mostLocalBins {
		c.launch(h.kernels["count_globally"], cl.Global(n), bins, bins.Len(), src)
	} else if s := h.split(n, 4*mostLocalBins); bins.Len() > 0 {
		c.launch(h.kernels["count_locally"], h.groups(s.pieces), bins, bins.Len(), src, n, s.length, cl.Local[uint32](bins.Len()))
	}
	return c.end()
}
