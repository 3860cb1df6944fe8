package parse

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// value prepares an operand for being read: an array becomes a pointer, and a
// variable that can only have one value becomes that value.
func (p *parser) value(x *ast.Node) *ast.Node {
	switch {
	case x.Type.Kind == types.Array:
		return p.addressOf(x, x.Type.Elem, x.Pos)
	case x.Type.Kind == types.Record && !x.Type.Defined:
		p.fail(x.Pos, "incomplete type '%s' where a complete type is required", x.Type)
	case x.Kind == ast.Var && x.Quals&(types.Const|types.Constant) != 0 && x.Quals&types.Volatile == 0:
		if init := x.Sym.Init; init != nil && init.Kind == ast.Const {
			return p.constant(x.Type, x.Pos, init.Bits)
		}
	}
	return x
}

// convert changes a number to another numeric type with the same lanes, or a scalar to a vector.
func (p *parser) convert(x *ast.Node, to *types.Type) *ast.Node {
	from := x.Type
	step := func(op ir.Op) *ast.Node { return p.op(op, to, x.Pos, x) }
	via := func(k types.Kind) *ast.Node { return p.convert(p.convert(x, from.WithKind(k)), to) }
	switch f, t := from.Kind, to.Kind; {
	case to.IsVector() && !from.IsVector():
		return p.op(ir.OpSplat, to, x.Pos, p.convert(x, types.Of(t)))
	case f == t:
		return x
	case t == types.Bool:
		return p.nonzero(x)
	case f.IsFloat() && t.IsFloat():
		return step(pick(t > f, ir.OpFExt, ir.OpFTrunc))
	case f.IsFloat() && t < types.Int, t.IsFloat() && f < types.Int:
		return via(types.Int)
	case f.IsFloat():
		return step(pick(t.IsSigned(), ir.OpFToS, ir.OpFToU))
	case t.IsFloat():
		return step(pick(f.IsSigned(), ir.OpSToF, ir.OpUToF))
	case f == types.Bool || f.Size() < t.Size():
		return step(pick(f.IsSigned(), ir.OpSExt, ir.OpZExt))
	case f.Size() > t.Size():
		return step(ir.OpTrunc)
	}
	return p.retype(x, to)
}

func pick[T any](c bool, x, y T) T {
	if c {
		return x
	}
	return y
}

// nonzero compares each lane of a number or pointer with zero.
func (p *parser) nonzero(x *ast.Node) *ast.Node {
	t := x.Type
	switch {
	case t.Kind == types.Bool:
		return x
	case x.Kind == ast.Op && (x.Op == ir.OpZExt || x.Op == ir.OpSExt):
		return p.nonzero(x.X)
	}
	return p.op(pick(t.Kind.IsFloat(), ir.OpFNe, ir.OpNe), t.WithKind(types.Bool), x.Pos, x, p.constant(t, x.Pos, 0))
}

// condition is an operand as a bool.
func (p *parser) condition(x *ast.Node) *ast.Node {
	x = p.value(x)
	if t := x.Type; t.IsVector() || !t.Kind.IsNumber() && t.Kind != types.Pointer {
		p.fail(x.Pos, "a condition must have scalar type, not '%s'", t)
	}
	return p.nonzero(x)
}

// truthValue turns bools into what a comparison of operands of type t gives: 1 as an int, or -1 in a vector's lanes.
func (p *parser) truthValue(c *ast.Node, t *types.Type) *ast.Node {
	if t.IsVector() {
		return p.op(ir.OpSExt, t.WithKind(t.Kind.Signed()), c.Pos, c)
	}
	return p.convert(c, intType)
}

func (p *parser) not(c *ast.Node) *ast.Node {
	return p.op(ir.OpXor, c.Type, c.Pos, c, p.constant(c.Type, c.Pos, 1))
}

func (p *parser) promote(x *ast.Node) *ast.Node {
	if x.Type.IsScalarInteger() && x.Type.Kind < types.Int {
		return p.convert(x, intType)
	}
	return x
}

// commonType applies the usual arithmetic conversions to two numbers.
func (p *parser) commonType(x, y *ast.Node, pos source.Pos) *types.Type {
	if !x.Type.IsVector() {
		x, y = y, x
	}
	a, b := x.Type, y.Type
	switch {
	case !a.IsVector():
		return types.Of(max(a.Kind, b.Kind, types.Int))
	case b.IsVector() && !types.Same(a, b):
		p.fail(pos, "implicit conversions between vector types ('%s' and '%s') are not permitted", a, b)
	case b.Kind > a.Kind && (y.Kind != ast.Const || b.Kind.IsFloat() != a.Kind.IsFloat()):
		// Constants are let through, as in "pixels + 1": compilers disagree, and the meaning is plain.
		p.fail(pos, "scalar operand type '%s' has greater rank than the elements of '%s'", b, a)
	}
	return a.WithKind(a.Kind)
}

func isNull(x *ast.Node) bool {
	t := x.Type
	return x.Kind == ast.Const && x.Bits == 0 && (t.Kind.IsInteger() || t.Kind == types.Pointer && t.Elem.Kind == types.Void)
}

// coerce converts as if by assignment, and returns nil if that is not allowed.
func (p *parser) coerce(x *ast.Node, to *types.Type) *ast.Node {
	from := x.Type
	switch {
	case from.Kind.IsNumber() && to.Kind.IsNumber():
		if !from.IsVector() || types.Same(from, to) {
			return p.convert(x, to)
		}
	case to.Kind == types.Bool && from.Kind == types.Pointer:
		return p.nonzero(x)
	case (to.Kind == types.Pointer || to.Kind == types.Event) && isNull(x):
		return p.constant(to, x.Pos, 0)
	case to.Kind == types.Sampler && from.IsScalarInteger():
		return p.retype(p.convert(x, uintType), to)
	case to.Kind == types.Pointer && from.Kind == types.Pointer:
		if encloses(to, from) {
			return p.convertPointer(x, to)
		}
	case types.Same(from, to) && to.Kind != types.Void:
		return x
	}
	return nil
}

// crossPointer converts between a pointer and an integer, and otherwise returns nil.
// A private pointer goes by way of a generic one, since the integer may become either.
func (p *parser) crossPointer(x *ast.Node, to *types.Type) *ast.Node {
	detours := func(t *types.Type) bool { return p.Generic && t.Quals.Space() == ir.Private && x.Kind != ast.Const }
	switch from := x.Type; {
	case from.Kind == types.Pointer && to.IsScalarInteger():
		if detours(from) {
			x = p.generic(x)
		}
		return p.convert(p.op(ir.OpBitcast, ulongType, x.Pos, x), to)
	case !from.IsScalarInteger() || to.Kind != types.Pointer:
	case detours(to):
		return p.convertPointer(p.crossPointer(x, p.inSpace(to, types.Generic)), to)
	default:
		return p.op(ir.OpBitcast, to, x.Pos, p.convert(x, longType))
	}
	return nil
}

// assigned converts x for storing in an object of type to. Action says what for, as in "passing".
func (p *parser) assigned(x *ast.Node, to *types.Type, action string) *ast.Node {
	x = p.value(x)
	from := x.Type
	y := p.coerce(x, to)
	pointers := from.Kind == types.Pointer && to.Kind == types.Pointer
	switch {
	case y == nil && pointers && encloses(from, to):
		p.fail(x.Pos, "%s '%s' as a pointer to %s memory needs a cast", action, from, to.Quals.Space())
	case y == nil && pointers:
		p.fail(x.Pos, "%s '%s' as '%s' changes the address space of the pointer", action, from, to)
	case y == nil:
		if y = p.crossPointer(x, to); y == nil {
			p.fail(x.Pos, "%s '%s' as incompatible type '%s'", action, from, to)
		}
		p.Warnf(x.Pos, "%s '%s' as '%s' converts between a pointer and an integer", action, from, to)
	case !pointers || isNull(x):
	case !storedAlike(from, to):
		p.fail(x.Pos, "%s '%s' as '%s' changes the address space of a nested pointer", action, from, to)
	case !samePointee(from, to):
		p.Warnf(x.Pos, "incompatible pointer types %s '%s' as '%s'", action, from, to)
	case from.Quals&^to.Quals&(types.Const|types.Volatile) != 0 && to.Quals&types.Constant == 0:
		p.Warnf(x.Pos, "%s '%s' as '%s' discards qualifiers", action, from, to)
	}
	return y
}

func samePointee(a, b *types.Type) bool {
	return a.Elem.Kind == types.Void || b.Elem.Kind == types.Void || types.Same(a.Elem, b.Elem)
}

func (p *parser) cast(x *ast.Node, to *types.Type, pos source.Pos) *ast.Node {
	x = p.value(x)
	from := x.Type
	if to.Kind == types.Void {
		return p.retype(x, to)
	}
	if from.Kind == types.Bool && to.IsVector() && to.Kind.IsInteger() {
		x = p.op(ir.OpSExt, types.Of(to.Kind), pos, x)
	}
	y := p.coerce(x, to)
	if y == nil {
		y = p.crossPointer(x, to)
	}
	switch {
	case y != nil:
	case from.Kind == types.Pointer && to.Kind == types.Pointer && encloses(from, to):
		y = p.convertPointer(x, to)
	case from.Kind == types.Pointer && to.Kind == types.Pointer:
		p.fail(pos, "casting '%s' to '%s' changes the address space of the pointer", from, to)
	case from.IsVector() && to.IsVector():
		p.fail(pos, "cannot cast '%s' to '%s'; use convert_%[2]s or as_%[2]s", from, to)
	default:
		p.fail(pos, "cannot cast '%s' to '%s'", from, to)
	}
	return p.rvalue(y)
}

// rvalue keeps the result of an operator from being assigned to.
func (p *parser) rvalue(x *ast.Node) *ast.Node {
	if x.Is(ast.Lvalue) {
		return p.retype(x, x.Type)
	}
	return x
}

// reinterpret is as_type.
func (p *parser) reinterpret(x *ast.Node, to *types.Type, pos source.Pos) *ast.Node {
	x = p.value(x)
	from := x.Type
	plain := func(t *types.Type) bool {
		return t.Kind.IsNumber() && t.Kind != types.Bool || t.Kind == types.Pointer
	}
	switch {
	case !plain(from) || !plain(to):
		p.fail(pos, "cannot reinterpret '%s' as '%s'", from, to)
	case from.Size() != to.Size():
		p.fail(pos, "invalid reinterpretation: the sizes of '%s' and '%s' must match", to, from)
	case from.IR() == to.IR():
		return p.retype(x, to)
	case from.Lanes == 3 && to.Lanes != 3:
		return p.reinterpret(p.lanes(x, 0x2210, 4, pos), to, pos)
	case from.Lanes != 3 && to.Lanes == 3:
		return p.lanes(p.reinterpret(x, types.Vector(to.Kind, 4), pos), 0x210, 3, pos)
	}
	return p.op(ir.OpBitcast, to, pos, x)
}
