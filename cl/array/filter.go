package array

import "github.com/trefoil-cl/trefoil/cl"

// Filter keeps the elements that satisfy a condition, in order.
type Filter[T Number] struct {
	plan
	offsets *Scan[uint32]
}

// NewFilter builds a filter from an OpenCL C condition on x, the element, and i, its index.
func NewFilter[T Number](dev *cl.Device, condition string) (*Filter[T], error) {
	f := new(Filter[T])
	err := f.build(dev, "filter.cl", declare[T](), function("bool keep(element_t x, int i)", condition))
	if err == nil {
		f.offsets, err = f.newOffsets()
	}
	return built(f, err)
}

// Run enqueues copying the elements that are kept to the start of dst, and their
// number to the one element of kept. dst is as long as src, and apart from it.
func (f *Filter[T]) Run(q *cl.Queue, dst *cl.Buffer[T], kept *cl.Buffer[uint32], src *cl.Buffer[T]) (cl.Event, error) {
	c, n := newChain("Filter", q), src.Len()
	c.requireLen("dst", dst, n)
	c.requireLen("kept", kept, 1)
	c.require(dst != src, "dst is src")
	s := splitFor(f.dev, n, 4096)
	starts := scratch[uint32](c, s.pieces)
	c.launch(f.kernels["tally"], s.items(), starts, src, n, s.length)
	f.offsets.enqueue(c, starts, starts, s.pieces, "exclusive")
	c.launch(f.kernels["gather"], s.items(), dst, kept, src, starts, n, s.length)
	return c.end()
}
