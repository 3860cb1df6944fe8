package array

import "github.com/trefoil-cl/trefoil/cl"

// Scan makes running totals.
type Scan[T Number] struct {
	plan
	unit int
}

// NewScan builds a scan. The operator need not be commutative.
func NewScan[T Number](dev *cl.Device, operator Operator[T]) (*Scan[T], error) {
	s := &Scan[T]{plan: newPlan(dev)}
	s.unit = s.tile(sizeOf[T](), 2*sizeOf[T]())
	return built(s, s.build("scan.cl", declare[T](), define("TILE", s.unit), operator.define(s.shape)))
}

// Inclusive enqueues setting dst[i] to the total of src[:i+1]. dst may be src.
func (s *Scan[T]) Inclusive(q *cl.Queue, dst, src *cl.Buffer[T]) (cl.Event, error) {
	return s.run(q, dst, src, "inclusive")
}

// Exclusive enqueues setting dst[i] to the total of src[:i]. dst may be src.
func (s *Scan[T]) Exclusive(q *cl.Queue, dst, src *cl.Buffer[T]) (cl.Event, error) {
	return s.run(q, dst, src, "exclusive")
}

func (s *Scan[T]) run(q *cl.Queue, dst, src *cl.Buffer[T], kernel string) (cl.Event, error) {
	c := s.newChain("Scan", q)
	c.requireLen("dst", dst, src.Len())
	s.enqueue(c, dst, src, src.Len(), kernel)
	return c.end()
}

// enqueue totals each piece, scans those totals, and then scans each piece from its own start.
func (s *Scan[T]) enqueue(c *chain, dst, src *cl.Buffer[T], n int, kernel string) {
	cut := s.split(n, s.unit)
	var starts any
	if cut.pieces > 2 {
		totals := scratch[T](c, cut.pieces)
		c.launch(s.kernels["total"], s.walkers(cut.pieces), totals, src, n, cut.length)
		c.launch(s.kernels["exclusive"], s.walkers(1), totals, totals, nil, cut.pieces, cut.pieces)
		starts = totals
	} else {
		cut = split{1, n} // two pieces would be read twice, in the time that one walker reads both
	}
	c.launch(s.kernels[kernel], s.walkers(cut.pieces), dst, src, starts, n, cut.length)
}

// newOffsets gives a plan a scan that turns counts into offsets.
func (p *plan) newOffsets() (*Scan[uint32], error) {
	s, err := NewScan(p.dev, Sum[uint32]())
	return s, p.own(s, err)
}
