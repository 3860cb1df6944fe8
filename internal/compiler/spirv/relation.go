package spirv

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// comparison is an instruction as one operation of the IR.
type comparison struct {
	op                ir.Op
	kind              *kindOf
	swapped, inverted bool
}

var comparisons = map[opcode]comparison{
	opLogicalEqual:           {ir.OpXor, &truths, false, true},
	opLogicalNotEqual:        {ir.OpXor, &truths, false, false},
	opLogicalOr:              {ir.OpOr, &truths, false, false},
	opLogicalAnd:             {ir.OpAnd, &truths, false, false},
	opIEqual:                 {ir.OpEq, &integers, false, false},
	opINotEqual:              {ir.OpNe, &integers, false, false},
	opULessThan:              {ir.OpLtU, &integers, false, false},
	opSLessThan:              {ir.OpLtS, &integers, false, false},
	opULessThanEqual:         {ir.OpLeU, &integers, false, false},
	opSLessThanEqual:         {ir.OpLeS, &integers, false, false},
	opUGreaterThan:           {ir.OpLtU, &integers, true, false},
	opSGreaterThan:           {ir.OpLtS, &integers, true, false},
	opUGreaterThanEqual:      {ir.OpLeU, &integers, true, false},
	opSGreaterThanEqual:      {ir.OpLeS, &integers, true, false},
	opFOrdEqual:              {ir.OpFEq, &floats, false, false},
	opFUnordNotEqual:         {ir.OpFNe, &floats, false, false},
	opFOrdLessThan:           {ir.OpFLt, &floats, false, false},
	opFOrdLessThanEqual:      {ir.OpFLe, &floats, false, false},
	opFOrdGreaterThan:        {ir.OpFLt, &floats, true, false},
	opFOrdGreaterThanEqual:   {ir.OpFLe, &floats, true, false},
	opFUnordGreaterThanEqual: {ir.OpFLt, &floats, false, true},
	opFUnordGreaterThan:      {ir.OpFLe, &floats, false, true},
	opFUnordLessThanEqual:    {ir.OpFLt, &floats, true, true},
	opFUnordLessThan:         {ir.OpFLe, &floats, true, true},
}

// floatTests are the instructions that are functions of the library, or for OpFUnordEqual the opposite of one.
var floatTests = map[opcode]string{
	opIsNan: "isnan", opIsInf: "isinf", opIsFinite: "isfinite", opIsNormal: "isnormal", opSignBitSet: "signbit",
	opOrdered: "isordered", opUnordered: "isunordered",
	opLessOrGreater: "islessgreater", opFOrdNotEqual: "islessgreater", opFUnordEqual: "islessgreater",
}

// relation translates comparisons, tests and logic.
func (r *reader) relation() *ast.Node {
	if c, ok := comparisons[r.op]; ok {
		x, y := r.pair(*c.kind)
		n := combine(c.op, pick(c.swapped, y, x), pick(c.swapped, x, y))
		return pick(c.inverted, not(n), n)
	}
	if name, ok := floatTests[r.op]; ok {
		args := []*ast.Node{r.operandIn(floats)}
		if r.more() {
			args = append(args, r.operandOf(args[0].Type))
		}
		return combineInt(pick(r.op == opFUnordEqual, ir.OpEq, ir.OpNe), r.library(name, args...), 0)
	}
	switch r.op {
	case opLogicalNot:
		return not(r.operandIn(truths))
	case opSelect:
		c, t := r.operandIn(truths), r.sized(r.result())
		if c.Type.IsVector() {
			r.expect(c, types.Vector(types.Bool, t.Count()))
		}
		return choose(c, r.operandOf(t.Type), r.operandOf(t.Type))
	}
	x := r.operandIn(truths)
	n := lane(x, 0)
	for i := 1; i < x.Type.Count(); i++ {
		n = combine(pick(r.op == opAny, ir.OpOr, ir.OpAnd), n, lane(x, i))
	}
	return n
}
