package spirv

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

var (
	integerOperations = map[opcode]ir.Op{
		opIAdd: ir.OpAdd, opISub: ir.OpSub, opIMul: ir.OpMul, opUDiv: ir.OpDivU, opSDiv: ir.OpDivS, opUMod: ir.OpRemU, opSRem: ir.OpRemS,
		opBitwiseOr: ir.OpOr, opBitwiseXor: ir.OpXor, opBitwiseAnd: ir.OpAnd,
	}
	shifts          = map[opcode]ir.Op{opShiftLeftLogical: ir.OpShl, opShiftRightLogical: ir.OpShrU, opShiftRightArithmetic: ir.OpShrS}
	floatOperations = map[opcode]ir.Op{opFAdd: ir.OpFAdd, opFSub: ir.OpFSub, opFMul: ir.OpFMul, opFDiv: ir.OpFDiv}
)

// pair reads two operands of one type.
func (r *reader) pair(kind kindOf) (x, y *ast.Node) {
	x = r.operandIn(kind)
	return x, r.operandOf(x.Type)
}

// arithmetic translates the instructions on numbers and on their bits.
func (r *reader) arithmetic() *ast.Node {
	if op, ok := integerOperations[r.op]; ok {
		x, y := r.pair(integers)
		return r.promised(combine(op, x, y))
	}
	if op, ok := floatOperations[r.op]; ok {
		x, y := r.pair(floats)
		return combine(op, x, y)
	}
	if op, ok := shifts[r.op]; ok {
		x := r.operandIn(integers)
		return r.promised(combine(op, x, r.expect(resize(r.operandIn(integers), x.Type.Kind, false), x.Type)))
	}
	switch r.op {
	case opSNegate:
		x := r.operandIn(integers)
		return r.promised(combine(ir.OpSub, constant(x.Type, 0), x))
	case opFNegate:
		x := r.operandIn(floats)
		return operation(ir.OpFNeg, x.Type, x)
	case opNot:
		return not(r.operandIn(integers))
	case opSMod:
		x, y := r.pair(integers)
		rest := r.let(combine(ir.OpRemS, x, y))
		opposed := combine(ir.OpAnd, truth(rest), combineInt(ir.OpLtS, combine(ir.OpXor, rest, y), 0))
		return choose(opposed, combine(ir.OpAdd, rest, y), rest)
	case opFRem:
		x, y := r.pair(floats)
		return r.library("fmod", x, y)
	case opFMod:
		x, y := r.pair(floats)
		rest := r.let(r.library("fmod", x, y))
		signed := r.let(r.library("copysign", rest, y))
		return choose(combine(ir.OpFEq, rest, signed), signed, combine(ir.OpFAdd, rest, y))
	case opVectorTimesScalar:
		x := r.operandIn(floats)
		return combine(ir.OpFMul, x, splat(r.operandOf(types.Of(x.Type.Kind)), x.Type.Count()))
	case opDot:
		return r.dot(r.pair(floats))
	case opIAddCarry, opISubBorrow, opUMulExtended, opSMulExtended:
		return r.extendedResult(r.pair(integers))
	case opSDot, opUDot, opSUDot, opSDotAccSat, opUDotAccSat, opSUDotAccSat:
		return r.integerDot()
	case opBitCount:
		x := r.operandIn(integers)
		return resize(operation(ir.OpPopcount, x.Type, x), r.check(r.result().Type, integers).Kind, false)
	case opBitReverse:
		return r.library("bit_reverse", r.operandIn(integers))
	case opBitFieldInsert:
		x, y := r.pair(integers)
		return r.library("bitfield_insert", x, y, r.index(uintType), r.index(uintType))
	case opBitFieldSExtract, opBitFieldUExtract:
		name := pick(r.op == opBitFieldSExtract, "bitfield_extract_signed", "bitfield_extract_unsigned")
		return r.library(name, r.operandIn(integers), r.index(uintType), r.index(uintType))
	}
	r.unsupported()
	return nil
}

// promised notes that an operation does not wrap, if it is decorated so.
func (r *reader) promised(n *ast.Node) *ast.Node {
	if d := r.decorationsOf(r.id); n.Op == ir.OpAdd || n.Op == ir.OpSub || n.Op == ir.OpMul || n.Op == ir.OpShl {
		n.Flags = pick(d.has(noSignedWrap), ast.NoWrap, 0) | pick(d.has(noUnsignedWrap), ast.NoCarry, 0)
	}
	return n
}

// dot sums longer vectors than the library's function takes by quarters.
func (r *reader) dot(x, y *ast.Node) *ast.Node {
	if x.Type.Count() <= 4 {
		return r.library("dot", x, y)
	}
	var sum *ast.Node
	for first := 0; first < x.Type.Count(); first += 4 {
		four := func(v *ast.Node) *ast.Node {
			return tabulate(types.Vector(v.Type.Kind, 4), func(i int) *ast.Node { return lane(v, first+i) })
		}
		if product := r.library("dot", four(x), four(y)); sum == nil {
			sum = product
		} else {
			sum = combine(ir.OpFAdd, sum, product)
		}
	}
	return sum
}

// extendedResult gives a struct of the low and the high half of a result.
func (r *reader) extendedResult(x, y *ast.Node) *ast.Node {
	var low, high *ast.Node
	switch r.op {
	case opIAddCarry:
		low = r.let(combine(ir.OpAdd, x, y))
		high = resize(combine(ir.OpLtU, low, x), x.Type.Kind, false)
	case opISubBorrow:
		low, high = combine(ir.OpSub, x, y), resize(combine(ir.OpLtU, x, y), x.Type.Kind, false)
	default:
		low, high = combine(ir.OpMul, x, y), combine(pick(r.op == opSMulExtended, ir.OpMulHiS, ir.OpMulHiU), x, y)
	}
	return r.construct(r.result(), []*ast.Node{low, high})
}

// integerDot multiplies four bytes by four. The library's 32 bits hold any such sum exactly.
func (r *reader) integerDot() *ast.Node {
	x, y := r.pair(integers)
	if bytes := types.Vector(types.UChar, 4); x.Type == uintType {
		x, y = bitcast(x, bytes), bitcast(y, bytes)
	}
	signed, accumulates := r.op != opUDot && r.op != opUDotAccSat, r.op >= opSDotAccSat
	x, y = signedIf(signed, x), signedIf(r.op == opSDot || r.op == opSDotAccSat, y)
	t := r.check(r.result().Type, integers)
	if accumulates && t == uintType {
		return r.library("dot_acc_sat", x, y, signedIf(signed, r.operandOf(t)))
	}
	sum := r.expect(resize(r.library("dot", x, y), t.Kind, signed), t)
	if accumulates {
		return combine(pick(signed, ir.OpAddSatS, ir.OpAddSatU), sum, r.operandOf(t))
	}
	return sum
}
