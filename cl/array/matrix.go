package array

import (
	"math"

	"github.com/trefoil-cl/trefoil/cl"
)

// Matrix is a buffer that holds rows, one after another.
type Matrix[T Number] struct {
	Data          *cl.Buffer[T]
	Rows, Columns int
}

// Product multiplies matrices.
type Product[T Number] struct{ plan }

// rowsPerItem is how many rows of dst a work-item makes: of one column on a CPU, and of as many on a GPU.
const rowsPerItem = 4

// NewProduct builds a matrix product.
func NewProduct[T Number](dev *cl.Device) (*Product[T], error) {
	p := &Product[T]{newPlan(dev)}
	return built(p, p.build("product.cl", declare[T](), define("ROWS", rowsPerItem), define("SIDE", p.groupSide())))
}

// groupSide is the side of a work-group whose items are set out in a square.
func (p *Product[T]) groupSide() int { return int(math.Sqrt(float64(p.groupSize))) }

// Run enqueues setting dst, which is apart from a and b, to a times b.
func (p *Product[T]) Run(q *cl.Queue, dst, a, b Matrix[T]) (cl.Event, error) {
	c := p.newChain("Product", q)
	for _, m := range []Matrix[T]{dst, a, b} {
		c.require(min(m.Rows, m.Columns) >= 0 && float64(m.Rows)*float64(m.Columns) == float64(m.Data.Len()) && m.Data.Len() <= math.MaxInt32,
			"a matrix of %d by %d has %d elements", m.Rows, m.Columns, m.Data.Len())
	}
	c.require(a.Columns == b.Rows && dst.Rows == a.Rows && dst.Columns == b.Columns,
		"%d by %d times %d by %d does not make %d by %d", a.Rows, a.Columns, b.Rows, b.Columns, dst.Rows, dst.Columns)
	c.require(dst.Data != a.Data && dst.Data != b.Data, "dst is one of the factors")
	items := cl.Global(dst.Columns, divideUp(dst.Rows, rowsPerItem))
	if block := rowsPerItem * p.groupSide(); !p.cpu {
		items = p.groups(divideUp(dst.Rows, block) * divideUp(dst.Columns, block))
	}
	c.launch(p.kernels["product"], items, dst.Data, a.Data, b.Data, dst.Rows, dst.Columns, a.Columns)
	return c.end()
}
