package parse

import (
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// operations gives each binary operator's IR operation for signed, unsigned and floating operands.
var operations = [...][3]ir.Op{
	cpp.Star:      {ir.OpMul, ir.OpMul, ir.OpFMul},
	cpp.Slash:     {ir.OpDivS, ir.OpDivU, ir.OpFDiv},
	cpp.Percent:   {ir.OpRemS, ir.OpRemU},
	cpp.Plus:      {ir.OpAdd, ir.OpAdd, ir.OpFAdd},
	cpp.Minus:     {ir.OpSub, ir.OpSub, ir.OpFSub},
	cpp.Shl:       {ir.OpShl, ir.OpShl},
	cpp.Shr:       {ir.OpShrS, ir.OpShrU},
	cpp.Amp:       {ir.OpAnd, ir.OpAnd},
	cpp.Caret:     {ir.OpXor, ir.OpXor},
	cpp.Pipe:      {ir.OpOr, ir.OpOr},
	cpp.Less:      {ir.OpLtS, ir.OpLtU, ir.OpFLt},
	cpp.Greater:   {ir.OpLtS, ir.OpLtU, ir.OpFLt},
	cpp.LessEq:    {ir.OpLeS, ir.OpLeU, ir.OpFLe},
	cpp.GreaterEq: {ir.OpLeS, ir.OpLeU, ir.OpFLe},
	cpp.Eq:        {ir.OpEq, ir.OpEq, ir.OpFEq},
	cpp.NotEq:     {ir.OpNe, ir.OpNe, ir.OpFNe},
}

func operation(operator cpp.Kind, k types.Kind) ir.Op {
	if k.IsFloat() {
		return operations[operator][2]
	}
	return operations[operator][pick(k.IsSigned(), 0, 1)]
}

func (p *parser) failOperands(x, y *ast.Node, pos source.Pos) {
	p.fail(pos, "invalid operands to binary expression ('%s' and '%s')", x.Type, y.Type)
}

func (p *parser) binary(operator cpp.Kind, x, y *ast.Node, pos source.Pos) *ast.Node {
	x, y = p.value(x), p.value(y)
	numbers := x.Type.Kind.IsNumber() && y.Type.Kind.IsNumber()
	switch {
	case operator == cpp.AndAnd || operator == cpp.OrOr:
		return p.logical(operator == cpp.AndAnd, x, y, pos)
	case !numbers:
		return p.pointerBinary(operator, x, y, pos)
	case operator == cpp.Shl || operator == cpp.Shr:
		return p.shift(operator, x, y, pos)
	}
	t := p.commonType(x, y, pos)
	op := operation(operator, t.Kind)
	if op == ir.OpInvalid {
		p.failOperands(x, y, pos)
	}
	x, y = p.convert(x, t), p.convert(y, t)
	if op.Is(ir.Compares) {
		return p.compare(operator, x, y, pos)
	}
	if p.contract && (op == ir.OpFAdd || op == ir.OpFSub) {
		if n := p.fuse(op == ir.OpFSub, x, y, pos); n != nil {
			return n
		}
	}
	return p.arithmetic(op, x, y, pos)
}

func (p *parser) arithmetic(op ir.Op, x, y *ast.Node, pos source.Pos) *ast.Node {
	t := x.Type
	n := p.op(op, t.WithKind(t.Kind), pos, x, y)
	if t.Kind.IsSigned() && !t.IsVector() && (op == ir.OpAdd || op == ir.OpSub || op == ir.OpMul) {
		n.Flags |= ast.NoWrap
	}
	return n
}

// fuse contracts a sum or difference with a product in it, or returns nil.
// Halves are fused as floats: rounding only once would cost more than not fusing.
func (p *parser) fuse(subtract bool, x, y *ast.Node, pos source.Pos) *ast.Node {
	t := x.Type.WithKind(max(x.Type.Kind, types.Float))
	signed := func(n *ast.Node) *ast.Node {
		if n = p.convert(n, t); subtract {
			return p.op(ir.OpFNeg, t, pos, n)
		}
		return n
	}
	var n *ast.Node
	switch {
	case x.Kind == ast.Op && x.Op == ir.OpFMul:
		n = p.op(ir.OpFMA, t, pos, p.convert(x.X, t), p.convert(x.Y, t), signed(y))
	case y.Kind == ast.Op && y.Op == ir.OpFMul:
		n = p.op(ir.OpFMA, t, pos, signed(y.X), p.convert(y.Y, t), p.convert(x, t))
		n.Flags |= ast.LastFirst
	default:
		return nil
	}
	return p.convert(n, x.Type)
}

func (p *parser) compare(operator cpp.Kind, x, y *ast.Node, pos source.Pos) *ast.Node {
	var order ast.Flags
	if operator == cpp.Greater || operator == cpp.GreaterEq {
		x, y, order = y, x, ast.LastFirst
	}
	c := p.op(operation(operator, x.Type.Kind), x.Type.WithKind(types.Bool), pos, x, y)
	c.Flags |= order
	return p.truthValue(c, x.Type)
}

func (p *parser) shift(operator cpp.Kind, x, y *ast.Node, pos source.Pos) *ast.Node {
	if !x.Type.Kind.IsInteger() || !y.Type.Kind.IsInteger() || y.Type.IsVector() && y.Type.Lanes != x.Type.Lanes {
		p.failOperands(x, y, pos)
	}
	x = p.promote(x)
	t, countType := x.Type.WithKind(x.Type.Kind), y.Type.WithKind(x.Type.Kind)
	count := p.op(ir.OpAnd, countType, pos, p.convert(y, countType), p.constant(countType, pos, uint64(8*t.Kind.Size()-1)))
	return p.op(operation(operator, t.Kind), t, pos, x, p.convert(count, t))
}

func (p *parser) logical(and bool, x, y *ast.Node, pos source.Pos) *ast.Node {
	if x.Type.IsVector() || y.Type.IsVector() {
		if !x.Type.Kind.IsNumber() || !y.Type.Kind.IsNumber() {
			p.failOperands(x, y, pos)
		}
		t := p.commonType(x, y, pos)
		x, y = p.nonzero(p.convert(x, t)), p.nonzero(p.convert(y, t))
		return p.truthValue(p.op(pick(and, ir.OpAnd, ir.OpOr), x.Type, pos, x, y), t)
	}
	x, y = p.condition(x), p.condition(y)
	if and {
		return p.truthValue(p.choose(x, y, p.constant(boolType, pos, 0), pos), intType)
	}
	return p.truthValue(p.choose(x, p.constant(boolType, pos, 1), y, pos), intType)
}

// choose is c ? x : y, for a bool and two operands of one type.
func (p *parser) choose(c, x, y *ast.Node, pos source.Pos) *ast.Node {
	if c.Kind == ast.Const {
		return p.rvalue(pick(c.Bits != 0, x, y))
	}
	n := p.node(ast.Cond, x.Type, pos, c, x, y)
	charge(n, 1)
	return n
}

func (p *parser) conditional(c, x, y *ast.Node, pos source.Pos) *ast.Node {
	c, x, y = p.value(c), p.value(x), p.value(y)
	if c.Type.IsVector() {
		return p.selectLanes(c, x, y, pos)
	}
	c = p.condition(c)
	switch a, b := x.Type, y.Type; {
	case a.Kind.IsNumber() && b.Kind.IsNumber():
		t := p.commonType(x, y, pos)
		x, y = p.convert(x, t), p.convert(y, t)
	case a.Kind == types.Void || b.Kind == types.Void:
		x, y = p.retype(x, voidType), p.retype(y, voidType)
	case a.Kind == types.Pointer || b.Kind == types.Pointer:
		x, y = p.commonPointer(x, y, pos)
	case !types.Same(a, b):
		p.fail(pos, "incompatible operand types ('%s' and '%s')", a, b)
	}
	return p.choose(c, x, y, pos)
}

// selectLanes is ?: with a vector condition, which tests each lane's top bit.
func (p *parser) selectLanes(c, x, y *ast.Node, pos source.Pos) *ast.Node {
	if !c.Type.Kind.IsInteger() || !x.Type.Kind.IsNumber() || !y.Type.Kind.IsNumber() {
		p.fail(pos, "invalid operands to a vector conditional ('%s', '%s' and '%s')", c.Type, x.Type, y.Type)
	}
	t := p.commonType(x, y, pos)
	if !t.IsVector() {
		k := max(x.Type.Kind, y.Type.Kind)
		if k.IsInteger() && k.Size() != c.Type.Kind.Size() && x.Kind == ast.Const && y.Kind == ast.Const || k == types.Bool {
			k = c.Type.Kind
		}
		t = c.Type.WithKind(k)
	}
	if t.Lanes != c.Type.Lanes || t.Kind.Size() != c.Type.Kind.Size() {
		p.fail(pos, "vector condition type '%s' and result type '%s' differ in the number or size of their elements", c.Type, t)
	}
	if c.Kind == ast.Op && c.Op == ir.OpSExt && c.X.Type.Kind == types.Bool {
		c = c.X
	} else {
		c = p.op(ir.OpLtS, t.WithKind(types.Bool), pos, c, p.constant(c.Type, pos, 0))
	}
	return p.op(ir.OpSelect, t, pos, c, p.convert(x, t), p.convert(y, t))
}

// commonPointer gives one type to two operands of which at least one is a pointer.
func (p *parser) commonPointer(x, y *ast.Node, pos source.Pos) (*ast.Node, *ast.Node) {
	a, b := x.Type, y.Type
	switch {
	case a.Kind == types.Pointer && (isNull(y) || b.IsScalarInteger()):
		return x, p.assigned(y, a, "using")
	case b.Kind == types.Pointer && (isNull(x) || a.IsScalarInteger()):
		return p.assigned(x, b, "using"), y
	case a.Kind != b.Kind:
		p.failOperands(x, y, pos)
	}
	if x, y = p.sameSpace(x, y, pos); !samePointee(a, b) {
		p.Warnf(pos, "operands have distinct pointer types ('%s' and '%s')", a, b)
	}
	t := p.pointerTo(pick(b.Elem.Kind == types.Void, b, a).Elem, x.Type.Quals|y.Type.Quals)
	return p.retype(x, t), p.retype(y, t)
}

func (p *parser) pointerBinary(operator cpp.Kind, x, y *ast.Node, pos source.Pos) *ast.Node {
	left, right := x.Type.Kind == types.Pointer, y.Type.Kind == types.Pointer
	switch {
	case (left || right) && operator >= cpp.Less:
		x, y = p.commonPointer(x, y, pos)
		return p.compare(operator, x, y, pos)
	case right && operator == cpp.Plus && x.Type.IsScalarInteger():
		return p.offset(y, p.index(x), pos)
	case left && operator == cpp.Plus && y.Type.IsScalarInteger():
		return p.offset(x, p.index(y), pos)
	case left && operator == cpp.Minus && y.Type.IsScalarInteger():
		return p.offset(x, p.arithmetic(ir.OpSub, p.constant(longType, pos, 0), p.index(y), pos), pos)
	case !left || !right || operator != cpp.Minus || !types.Same(x.Type.Elem, y.Type.Elem):
		p.failOperands(x, y, pos)
	}
	x, y = p.sameSpace(x, y, pos)
	bytes := p.op(ir.OpSub, longType, pos, p.op(ir.OpBitcast, longType, pos, x), p.op(ir.OpBitcast, longType, pos, y))
	size := max(p.stride(x.Type, pos), 1)
	if size&(size-1) == 0 {
		return p.op(ir.OpShrS, longType, pos, bytes, p.constant(longType, pos, uint64(bits.TrailingZeros64(size))))
	}
	return p.op(ir.OpDivS, longType, pos, bytes, p.constant(longType, pos, size))
}

// index widens a scalar integer to 64 bits.
func (p *parser) index(x *ast.Node) *ast.Node {
	if x.Type.Kind >= types.Long {
		return x
	}
	return p.convert(x, longType)
}

// stride is the distance between the elements of a pointer or array.
func (p *parser) stride(t *types.Type, pos source.Pos) uint64 {
	if !t.Elem.IsComplete() && t.Elem.Kind != types.Void {
		p.fail(pos, "arithmetic on a pointer to incomplete type '%s'", t.Elem)
	}
	return uint64(t.Elem.Size())
}

func (p *parser) offset(pointer, index *ast.Node, pos source.Pos) *ast.Node {
	stride := p.stride(pointer.Type, pos)
	if pointer.Kind == ast.Const && index.Kind == ast.Const {
		return p.constant(pointer.Type, pos, pointer.Bits+index.Bits*stride)
	}
	if stride == 0 {
		index, stride = p.op(ir.OpAnd, longType, pos, index, p.constant(longType, pos, 0)), 1
	}
	n := p.op(ir.OpIndex, pointer.Type, pos, pointer, index)
	n.Bits = stride
	return n
}

func (p *parser) unary(operator cpp.Kind, x *ast.Node, pos source.Pos) *ast.Node {
	x = p.value(x)
	k := x.Type.Kind
	switch {
	case operator == cpp.Not && (k.IsNumber() || k == types.Pointer):
		return p.truthValue(p.not(p.nonzero(x)), x.Type)
	case !k.IsNumber() || operator == cpp.Tilde && !k.IsInteger():
		p.fail(pos, "invalid argument type '%s' to unary expression", x.Type)
	}
	switch x = p.promote(x); {
	case operator == cpp.Plus:
		return p.rvalue(x)
	case operator == cpp.Tilde:
		return p.op(ir.OpXor, x.Type, pos, x, p.constant(x.Type, pos, ^uint64(0)))
	case k.IsFloat():
		return p.op(ir.OpFNeg, x.Type, pos, x)
	}
	return p.arithmetic(ir.OpSub, p.constant(x.Type, pos, 0), x, pos)
}
