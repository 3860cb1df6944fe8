package array

import (
	"fmt"
	"strings"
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
