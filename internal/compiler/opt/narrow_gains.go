package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// Costs are in instructions for one register of the wide kind.
const (
	halvedSaving = 0.5
	// An extension mostly comes with a load, and so saves less when it goes than a new one costs.
	extensionSaving = 1.0
	conversionCost  = 1.4
	// maskCost is for a mask of one width that chooses between values of the other.
	maskCost = 1.0
)

// choose keeps the forms of the groups that gain, and reports whether there are any.
func (n *narrower) choose() (found bool) {
	n.forms = make([]ir.Op, len(n.Insts))
	n.each(func(v ir.Value) { n.forms[v] = n.formOf(v) })
	groups, usedWide := n.group()
	gains, counted, weights := make([]float32, len(n.Insts)), make([]bool, len(n.Insts)), blockWeights(n.Func, n.dom)
	n.each(func(v ir.Value) {
		weight := weights[n.Inst(v).Block]
		if !n.hasForm(v) {
			if n.Op(v) == ir.OpTrunc && n.hasForm(n.Arg(v, 0)) {
				gains[groups.find(n.Arg(v, 0))] += weight * conversionCost
			}
			return
		}
		gain := &gains[groups.find(v)]
		*gain += weight * n.ownGain(v, usedWide[v])
		n.eachInput(v, func(x ir.Value) {
			if !n.hasForm(x) && !counted[x] {
				counted[x] = true
				*gain += min(weight, weights[n.Inst(x).Block]) * n.inputGain(x, usedWide[x])
			}
		})
	})
	n.each(func(v ir.Value) {
		if gains[groups.find(v)] <= 0 {
			n.forms[v] = ir.OpInvalid
		}
		found = found || n.hasForm(v)
	})
	return found
}

func (n *narrower) hasForm(v ir.Value) bool { return n.forms[v] != ir.OpInvalid }

// group joins what has a form with its inputs, and marks the values that something else needs at full width.
func (n *narrower) group() (groups partition, usedWide []bool) {
	groups, usedWide = newPartition(len(n.Insts)), make([]bool, len(n.Insts))
	n.each(func(v ir.Value) {
		n.eachInput(v, func(x ir.Value) {
			switch {
			case n.hasForm(v):
				groups.join(v, x)
			case n.Type(x).Kind() == ir.Bool:
				usedWide[x] = usedWide[x] || n.Type(v).Kind().Size() >= n.from.Size()
			case n.Op(v) != ir.OpTrunc:
				usedWide[x] = true
			}
		})
	})
	return groups, usedWide
}

// eachInput visits the wide operands of v that are in lanes, and the wide comparisons that decide between them.
func (n *narrower) eachInput(v ir.Value, visit func(ir.Value)) {
	var tests func(c ir.Value, depth int)
	tests = func(c ir.Value, depth int) {
		switch op := n.Op(c); {
		case !n.variance.varies(c):
		case op.Is(ir.Compares) && n.Type(n.Arg(c, 0)).Kind().Size() >= n.from.Size():
			visit(c)
		case op >= ir.OpAnd && op <= ir.OpXor && depth > 0:
			tests(n.Arg(c, 0), depth-1)
			tests(n.Arg(c, 1), depth-1)
		}
	}
	switch b := n.Inst(v).Block; n.Op(v) {
	case ir.OpSelect:
		tests(n.Arg(v, 0), maxTestDepth)
	case ir.OpPhi:
		if !isRejoined(n.Func, n.dom, b) {
			tests(condition(n.Func, n.dom.Idom(b)), maxTestDepth)
		}
	}
	for _, x := range n.Args(v) {
		if n.Type(x).Kind() == n.from && n.data[x] {
			visit(x)
		}
	}
}

func (n *narrower) ownGain(v ir.Value, usedWide bool) float32 {
	gain := float32(halvedSaving)
	switch op := n.Op(v); {
	case op >= ir.OpMul && op <= ir.OpRemU:
		gain *= 3
	case op >= ir.OpShl && op <= ir.OpShrU && n.to == ir.I8:
		gain = 0 // bytes are shifted as shorts, and masked
	case op.Is(ir.Compares) && usedWide:
		return gain - maskCost
	}
	if usedWide {
		gain -= conversionCost
	}
	return gain
}

func (n *narrower) inputGain(x ir.Value, usedWide bool) float32 {
	switch op := n.Op(x); {
	case op.Is(ir.Compares):
		return -maskCost
	case op != ir.OpSExt && op != ir.OpZExt:
		return -conversionCost
	case usedWide:
		return 0
	}
	return extensionSaving
}
