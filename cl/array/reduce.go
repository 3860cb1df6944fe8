package array

import (
	"slices"

	"github.com/trefoil-cl/trefoil/cl"
)

// Operator combines two values. It must be associative, as far as rounding allows.
type Operator[T Number] struct {
	Expression string // in OpenCL C, of a and b
	Identity   string // the value that changes nothing
}

// Sum is the operator that adds.
func Sum[T Number]() Operator[T] { return Operator[T]{"a + b", "0"} }

// Min is the operator that keeps the lesser value, and ignores NaNs.
func Min[T Number]() Operator[T] { return Operator[T]{"b < a ? b : a", scalarOf[T]().greatest} }

// Max is the operator that keeps the greater value, and ignores NaNs.
func Max[T Number]() Operator[T] { return Operator[T]{"b > a ? b : a", scalarOf[T]().least} }

// define gives kernels the operator, and a scan with it across a work-group.
func (o Operator[T]) define(s shape) string {
	return "typedef " + scalarOf[T]().name + " total_t;\n" + function("total_t combine_(total_t a, total_t b)", o.Expression) +
		function("total_t identity_(void)", o.Identity) + s.source("group.cl")
}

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
