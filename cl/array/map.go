package array

import (
	"slices"

	"github.com/trefoil-cl/trefoil/cl"
)

// Map sets each element of a buffer to an expression.
type Map[T Number] struct {
	plan
	params []Param
}

// NewMap builds a map from an OpenCL C expression of the parameters.
func NewMap[T Number](dev *cl.Device, expression string, params ...Param) (*Map[T], error) {
	m := &Map[T]{newPlan(dev), slices.Clone(params)}
	return built(m, m.build("map.cl", declare[T](), define("EACH_", mappedByEach), defineExpression(expression, params)))
}

// mappedByEach is the elements for each work-item of a GPU, which needs several loads in flight to fill its bus.
const mappedByEach = 4

// Run enqueues the map, with an argument for each parameter. dst may be one of them.
func (m *Map[T]) Run(q *cl.Queue, dst *cl.Buffer[T], args ...any) (cl.Event, error) {
	c := m.newChain("Map", q)
	n := c.commonLength(m.params, args, dst.Len())
	items := cl.Global(n)
	if !m.cpu {
		items = m.groups(divideUp(n, mappedByEach*m.groupSize))
	}
	c.launch(m.kernels["map"], items, append([]any{dst, n}, args...)...)
	return c.end()
}
