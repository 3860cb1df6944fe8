package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// partition divides values into sets, each of which one member stands for.
type partition []ir.Value

func newPartition(values int) partition {
	p := make(partition, values)
	for v := range p {
		p[v] = ir.Value(v)
	}
	return p
}

func (p partition) find(v ir.Value) ir.Value {
	for p[v] != v {
		p[v] = p[p[v]]
		v = p[v]
	}
	return v
}

// join adds the set of y to that of x.
func (p partition) join(x, y ir.Value) { p[p.find(y)] = p.find(x) }
