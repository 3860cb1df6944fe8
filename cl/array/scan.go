package array

import "github.com/trefoil-cl/trefoil/cl"

// Scan makes running totals.
type Scan[T Number] struct{ plan }

// NewScan builds a scan. The operator need not be commutative.
func NewScan[T Number](dev *cl.Device, operator Operator[T]) (*Scan[T], error) {
	s := new(Scan[T])
	return built(s, s.build(dev, "scan.cl", declare[T](), operator.define()))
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
	c := newChain("Scan", q)
	c.requireLen("dst", dst, src.Len())
	s.enqueue(c, dst, src, src.Len(), kernel)
	return c.end()
}

// enqueue totals each piece, scans those totals, and then scans each piece from its own start.
func (s *Scan[T]) enqueue(c *chain, dst, src *cl.Buffer[T], n int, kernel string) {
	pieces := splitFor(s.dev, n, 4096)
	var starts any
	if pieces.pieces > 1 {
		totals := scratch[T](c, pieces.pieces)
		c.launch(s.kernels["total"], pieces.items(), totals, src, n, pieces.length)
		s.enqueue(c, totals, totals, pieces.pieces, "exclusive")
		starts = totals
	}
	c.launch(s.kernels[kernel], pieces.items(), dst, src, starts, n, pieces.length)
}

// newOffsets gives a plan a scan that turns counts into offsets.
func (p *plan) newOffsets() (*Scan[uint32], error) {
	s, err := NewScan(p.dev, Sum[uint32]())
	if err == nil {
		p.parts = append(p.parts, s)
	}
	return s, err
}
