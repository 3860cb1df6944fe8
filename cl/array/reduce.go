package array

import (
	"slices"

	"github.com/trefoil-cl/trefoil/cl"
)

// Reduce combines an expression's values over all elements.
type Reduce[T Number] struct {
	plan
	params []Param
}

// NewReduce builds a reduction. The operator must also be commutative, and one
// parameter at least must be a buffer.
func NewReduce[T Number](dev *cl.Device, operator Operator[T], expression string, params ...Param) (*Reduce[T], error) {
	r := &Reduce[T]{newPlan(dev), slices.Clone(params)}
	return built(r, r.build("reduce.cl", declare[T](), operator.define(r.shape), defineExpression(expression, params)))
}

// shortestReduction is the unit of a piece's length.
const shortestReduction = 1 << 14

// Run enqueues the reduction into dst, which has one element. Empty buffers give the identity.
func (r *Reduce[T]) Run(q *cl.Queue, dst *cl.Buffer[T], args ...any) (cl.Event, error) {
	c := r.newChain("Reduce", q)
	c.requireLen("dst", dst, 1)
	n := c.commonLength(r.params, args, -1)
	c.require(n >= 0, "no argument is a buffer")
	s := r.split(n, shortestReduction)
	partial := dst
	if s.pieces > 1 {
		partial = scratch[T](c, s.pieces)
	}
	c.launch(r.kernels["reduce"], r.groups(s.pieces), append([]any{partial, n, s.length}, args...)...)
	if s.pieces > 1 {
		c.launch(r.kernels["reduce_partials"], r.groups(1), dst, partial, s.pieces)
	}
	return c.end()
}
