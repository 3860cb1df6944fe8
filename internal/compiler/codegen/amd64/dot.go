package amd64

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

func (l *lowering) dot(o ir.Op, t ir.Type, x, y, sum ir.Value) vreg {
	if o == ir.OpDotUS {
		return l.compute(vpdpbusd[bit(l.evex)], t, sum, x, y)
	}
	products := l.compute(vpmaddwd, t, x, y)
	if l.isConst(sum, 0) {
		return products
	}
	return l.apply(vpadd[width(ir.I32)], t, l.Use(sum), products)
}
