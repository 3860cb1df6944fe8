package array

import "github.com/trefoil-cl/trefoil/cl"

// Filter keeps the elements that satisfy a condition, in order.
type Filter[T Number] struct {
	plan
	offsets *Scan[uint32]
	unit    int
}

// NewFilter builds a filter from an OpenCL C condition on x, the element, and i, its index.
func NewFilter[T Number](dev *cl.Device, condition string) (f *Filter[T], err error) {
	f = &Filter[T]{plan: newPlan(dev)}
	f.unit = f.tile(sizeOf[T](), 2*sizeOf[uint32]())
	if f.offsets, err = f.newOffsets(); err != nil {
		return nil, err
	}
	return built(f, f.build("filter.cl", declare[T](), define("TILE", f.unit), Sum[uint32]().define(f.shape),
		function("bool keep(element_t x, int i)", condition)))
}

// Run enqueues copying the elements that are kept to the start of dst, and their
// number to the one element of kept. dst is as long as src, and apart from it.
func (f *Filter[T]) Run(q *cl.Queue, dst *cl.Buffer[T], kept *cl.Buffer[uint32], src *cl.Buffer[T]) (cl.Event, error) {
	c, n := f.newChain("Filter", q), src.Len()
	c.requireLen("dst", dst, n)
	c.requireLen("kept", kept, 1)
	c.require(dst != src, "dst is src")
	s := f.split(n, f.unit)
	ends := scratch[uint32](c, s.pieces)
	c.launch(f.kernels["tally"], f.walkers(s.pieces), ends, src, n, s.length)
	f.offsets.enqueue(c, ends, ends, s.pieces, "inclusive")
	c.launch(f.kernels["gather"], f.walkers(s.pieces), dst, kept, src, ends, n, s.length)
	return c.end()
}
