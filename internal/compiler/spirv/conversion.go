package spirv

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// numericConversion says what an instruction converts, and which side is signed.
type numericConversion struct {
	from, to             *kindOf
	fromSigned, toSigned bool
}

var conversions = map[opcode]numericConversion{
	opConvertFToU:    {&floats, &integers, false, false},
	opConvertFToS:    {&floats, &integers, false, true},
	opConvertSToF:    {&integers, &floats, true, false},
	opConvertUToF:    {&integers, &floats, false, false},
	opUConvert:       {&integers, &integers, false, false},
	opSConvert:       {&integers, &integers, true, true},
	opFConvert:       {&floats, &floats, false, false},
	opSatConvertSToU: {&integers, &integers, true, false},
	opSatConvertUToS: {&integers, &integers, false, true},
}

func (r *reader) conversion() *ast.Node {
	t := r.result().Type
	if c, ok := conversions[r.op]; ok {
		return r.convert(r.operandIn(*c.from), r.check(t, *c.to), c)
	}
	switch r.op {
	case opConvertPtrToU:
		return resize(r.reinterpret(r.pointer().Node, ulongType), r.check(t, integers).Kind, false)
	case opConvertUToPtr:
		return r.reinterpret(resize(r.operandIn(integers), types.ULong, false), t)
	case opBitcast:
		x := r.operand()
		r.derived = x.traits
		return r.reinterpret(x.Node, t)
	case opPtrCastToGeneric:
		p := r.pointer().Node
		return inSpace(ir.OpToGeneric, genericType, p, r.narrowSpace(p.Type))
	case opGenericCastToPtr, opGenericCastToPtrExplicit:
		p, space := r.operandOf(genericType), r.narrowSpace(t)
		narrowed := inSpace(ir.OpFromGeneric, t, p, space)
		if r.op == opGenericCastToPtr {
			return narrowed
		}
		return choose(inSpace(ir.OpInSpace, boolType, p, space), narrowed, constant(t, 0))
	}
	r.unsupported()
	return nil
}

func (r *reader) convert(x *ast.Node, t *types.Type, c numericConversion) *ast.Node {
	d := r.decorationsOf(r.id)
	saturates := c.to == &integers && (d.has(saturated) || r.op == opSatConvertSToU || r.op == opSatConvertUToS)
	if c.from == &integers && c.to == &integers && !saturates {
		return resize(x, t.Kind, c.fromSigned)
	}
	return r.library("convert_"+withSign(t, c.toSigned).String()+pick(saturates, "_sat", "")+d.rounding, signedIf(c.fromSigned, x))
}

// reinterpret keeps the bits of a number or a pointer.
func (r *reader) reinterpret(x *ast.Node, t *types.Type) *ast.Node {
	if types.Same(x.Type, t) {
		return x
	}
	hasBits := func(t *types.Type) bool { return t.Kind == types.Pointer || t.Kind.IsNumber() && t.Kind != types.Bool }
	from, to := x.Type.Kind == types.Pointer, t.Kind == types.Pointer
	if !hasBits(x.Type) || !hasBits(t) || x.Type.IR().Size() != t.IR().Size() || from && to {
		r.fail("a %s cannot be read as a %s", x.Type, t)
	}
	// As in OpenCL C, a private pointer goes by way of a generic one, since the number may become either.
	switch {
	case from && r.generic && x.Type.Quals == 0:
		return bitcast(bitcast(inSpace(ir.OpToGeneric, genericType, x, ir.Private), ulongType), t)
	case to && r.generic && t.Quals == 0:
		return inSpace(ir.OpFromGeneric, t, bitcast(bitcast(x, ulongType), genericType), ir.Private)
	case from || to:
		x = bitcast(x, ulongType)
	}
	return bitcast(x, t)
}

// narrowSpace is the address space of a pointer that a generic one can stand for.
func (r *reader) narrowSpace(t *types.Type) ir.Space {
	if t.Kind != types.Pointer || !ir.WritableSpaces.Has(t.Quals.Space()) {
		r.fail("a %s cannot be cast to or from a generic pointer", t)
	}
	return t.Quals.Space()
}

func inSpace(op ir.Op, t *types.Type, p *ast.Node, space ir.Space) *ast.Node {
	n := operation(op, t, p)
	n.Bits = uint64(space)
	return n
}
