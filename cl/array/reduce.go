package array

import (
	"fmt"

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

func (o Operator[T]) define() string {
	return function("element_t combine_(element_t a, element_t b)", o.Expression) + function("element_t identity_(void)", o.Identity)
}

// Reduce combines an expression's values over all elements.
type Reduce[T Number] struct {
	plan
	params []Param
}

// NewReduce builds a reduction. The operator must also be commutative, and one
// parameter at least must be a buffer.
func NewReduce[T Number](dev *cl.Device, operator Operator[T], expression string, params ...Param) (*Reduce[T], error) {
	r := &Reduce[T]{params: append([]Param{}, params...)}
	return built(r, r.build(dev, "reduce.cl", declare[T](), operator.define(), defineExpression(expression, params),
		fmt.Sprintf("#define GROUP_SIZE %d\n", groupSize)))
}

// Run enqueues the reduction into dst, which has one element. Empty buffers give the identity.
func (r *Reduce[T]) Run(q *cl.Queue, dst *cl.Buffer[T], args ...any) (cl.Event, error) {
	c := newChain("Reduce", q)
	c.requireLen("dst", dst, 1)
	n := c.commonLength(r.params, args, -1)
	c.require(n >= 0, "no argument is a buffer")
	s := splitFor(r.dev, n, 64*groupSize)
	partial := dst
	if s.pieces > 1 {
		partial = scratch[T](c, s.pieces)
	}
	c.launch(r.kernels["reduce"], s.groups(), append([]any{partial, n, s.length}, args...)...)
	if s.pieces > 1 {
		c.launch(r.kernels["reduce_partials"], split{pieces: 1}.groups(), dst, partial, s.pieces)
	}
	return c.end()
}
