package array

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/cl"
)

// Param is a name that an expression may use. It may also use i, the element's index.
type Param struct {
	name, typeName string
	isBuffer       bool
}

// Each names the current element of a buffer. Its argument is a *cl.Buffer[T].
func Each[T Number](name string) Param { return Param{name, scalarOf[T]().name, true} }

// Scalar names a value that all elements share. Its argument is a T.
func Scalar[T Number](name string) Param { return Param{name, scalarOf[T]().name, false} }

// defineExpression gives a kernel PARAMS to declare, and VALUE(i) to evaluate.
func defineExpression(expression string, params []Param) string {
	var declared, formal, actual strings.Builder
	for _, p := range params {
		fmt.Fprintf(&formal, ", %s %s", p.typeName, p.name)
		if p.isBuffer {
			fmt.Fprintf(&declared, ", global const %s *%s", p.typeName, p.name)
			fmt.Fprintf(&actual, ", %s[i]", p.name)
		} else {
			fmt.Fprintf(&declared, ", %s %s", p.typeName, p.name)
			fmt.Fprintf(&actual, ", %s", p.name)
		}
	}
	return function("element_t value_(int i"+formal.String()+")", expression) +
		fmt.Sprintf("#define PARAMS %s\n#define VALUE(i) value_(i%s)\n", &declared, &actual)
}

// commonLength returns the length that the buffers among args must share: n, or the first's if n is negative.
func (c *chain) commonLength(params []Param, args []any, n int) int {
	c.require(len(args) == len(params), "got %d arguments for %d parameters", len(args), len(params))
	for i, arg := range args[:min(len(args), len(params))] {
		if b, ok := arg.(interface{ Len() int }); ok {
			if n < 0 {
				n = b.Len()
			}
			c.requireLen(params[i].name, b, n)
		}
	}
	return n
}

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
