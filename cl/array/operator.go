package array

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
