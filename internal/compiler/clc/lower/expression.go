package lower

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// update is a compound assignment in progress.
type update struct {
	place place
	old   ir.Value
}

// value evaluates an expression that is no aggregate. It gives None for void.
func (f *function) value(n *ast.Node) ir.Value {
	switch n.Kind {
	case ast.Const:
		return f.Const(n.Type.IR(), n.Bits)
	case ast.Op:
		return f.operation(n)
	case ast.Address:
		return f.address(n.X)
	case ast.Retype, ast.Expect:
		if n.Type.Kind != types.Void {
			return f.value(n.X)
		}
		f.statement(n.X)
		return ir.None
	case ast.Vector:
		mark := f.operands(n.List)
		f.locate(n.Pos)
		return f.Vector(f.take(mark)...)
	case ast.Cond:
		return f.conditional(n)
	case ast.Comma, ast.Block:
		if last := f.prelude(n); last != nil {
			return f.value(last)
		}
		return ir.None
	case ast.Assign:
		v, p := f.value(n.Y), f.place(n.X)
		f.locate(n.Pos)
		f.store(p, v)
		return v
	case ast.Update:
		return f.compound(n)
	case ast.Old:
		f.locate(n.Pos)
		u := &f.updates[len(f.updates)-1]
		u.old = f.load(u.place)
		return u.old
	case ast.Call:
		return f.call(n, ir.None)
	case ast.Printf:
		return f.printf(n)
	}
	p := f.place(n)
	if n.Type.Kind == types.Void {
		return ir.None
	}
	f.locate(n.Pos)
	return f.load(p)
}

// address is where an object is. An aggregate that is no lvalue may lie outside
// private memory, though its type says otherwise, and is then copied there.
func (f *function) address(n *ast.Node) ir.Value {
	p := f.place(n)
	if !n.Is(ast.Lvalue) && n.Kind != ast.Assign && p.space != n.Quals.Space() {
		return f.private(p).at
	}
	return p.at
}

func (f *function) private(p place) place {
	temporary := f.slot("", p.t, p.t.Align())
	f.copy(temporary, p)
	return temporary
}

// prelude runs all but the last part of a comma or statement expression, which it returns.
func (f *function) prelude(n *ast.Node) *ast.Node {
	if n.Kind == ast.Comma {
		f.statement(n.X)
		return n.Y
	}
	f.statements(n.List)
	return n.X
}

// operands pushes the values of a list, and returns the mark to take them from.
// That of an aggregate is the address of a private copy.
func (f *function) operands(list []*ast.Node) int {
	mark := len(f.values)
	for _, x := range list {
		var v ir.Value
		switch {
		case !x.Type.IsAggregate():
			v = f.value(x)
		case x.Kind == ast.Call:
			v = f.place(x).at
		default:
			v = f.private(f.place(x)).at
		}
		f.values = append(f.values, v)
	}
	return mark
}

// take pops values. They last until the next push.
func (f *function) take(mark int) []ir.Value {
	values := f.values[mark:]
	f.values = f.values[:mark]
	return values
}

func (f *function) operation(n *ast.Node) ir.Value {
	if n.X == nil && n.Op.Is(ir.Floating) {
		return f.Leaf(n.Op, n.Type.IR(), int64(n.Bits))
	}
	parts, count := [...]*ast.Node{n.X, n.Y, n.Z}, 0
	for count < len(parts) && parts[count] != nil {
		count++
	}
	var args [3]ir.Value
	inOrder := count
	if n.Is(ast.LastFirst) {
		inOrder--
		args[inOrder] = f.value(parts[inOrder])
	}
	for i, x := range parts[:inOrder] {
		args[i] = f.value(x)
	}
	var flags ir.Flags
	if n.Is(ast.NoWrap) {
		flags = ir.NoSignedWrap
	}
	if n.Is(ast.NoCarry) {
		flags |= ir.NoUnsignedWrap
	}
	if n.Op == ir.OpLoad || n.Op == ir.OpStore {
		flags = ir.Volatile | ir.Indivisible
	}
	f.locate(n.Pos)
	mark := len(f.values)
	f.values = append(f.values, args[:count]...)
	return f.Emit(n.Op, n.Type.IR(), int64(n.Bits), flags, f.take(mark)...)
}

func (f *function) compound(n *ast.Node) ir.Value {
	p, depth := f.place(n.X), len(f.updates)
	f.updates = append(f.updates, update{place: p})
	v := f.value(n.Y)
	old := f.updates[depth].old
	f.updates = f.updates[:depth]
	f.locate(n.Pos)
	if f.store(p, v); n.Is(ast.Postfix) {
		return old
	}
	return v
}

func (f *function) conditional(n *ast.Node) ir.Value {
	if n.Type.Kind == types.Void {
		f.either(n.X, n.Y, n.Z, f.statement)
		return ir.None
	}
	if !flattens(n) {
		result := f.vars.New(n.Type.IR())
		f.either(n.X, n.Y, n.Z, func(arm *ast.Node) {
			if f.At != limbo {
				v := f.value(arm)
				f.vars.Set(f.At, result, v)
			}
		})
		return f.vars.Get(f.At, result)
	}
	c := f.value(n.X)
	if bits, known := f.ConstBits(c); known {
		return f.value([...]*ast.Node{n.Z, n.Y}[bits])
	}
	x, y := f.value(n.Y), f.value(n.Z)
	f.locate(n.Pos)
	switch logical := n.Type.Kind == types.Bool; {
	case logical && n.Z.Kind == ast.Const && n.Z.Bits == 0:
		return f.Binary(ir.OpAnd, c, x)
	case logical && n.Y.Kind == ast.Const && n.Y.Bits == 1:
		return f.Binary(ir.OpOr, c, y)
	}
	return f.Select(c, x, y)
}

// aggregate evaluates an expression that gives a struct or union without naming one.
func (f *function) aggregate(n *ast.Node) place {
	switch n.Kind {
	case ast.Retype:
		return f.place(n.X)
	case ast.Comma, ast.Block:
		return f.place(f.prelude(n))
	case ast.Assign:
		from, to := f.place(n.Y), f.place(n.X)
		f.locate(n.Pos)
		f.copy(to, from)
		return to
	}
	result := f.slot("", n.Type, n.Type.Align())
	if n.Kind == ast.Call {
		f.call(n, result.at)
	} else {
		f.either(n.X, n.Y, n.Z, func(arm *ast.Node) { f.copy(result, f.place(arm)) })
	}
	return result
}
