package spirv

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// These make nodes from operands whose types have been checked.

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// constant has these bits in every lane.
func constant(t *types.Type, bits uint64) *ast.Node {
	return &ast.Node{Kind: ast.Const, Type: t, Bits: bits & t.IR().Kind().Ones()}
}

func undefined(t *types.Type) *ast.Node { return operation(ir.OpUndef, t) }

func variable(sym *ast.Symbol) *ast.Node {
	return &ast.Node{Kind: ast.Var, Type: sym.Type, Sym: sym, Quals: sym.Quals, Flags: ast.Lvalue}
}

func address(sym *ast.Symbol) *ast.Node {
	sym.Addressed, sym.Assigned = true, true
	return &ast.Node{Kind: ast.Address, Type: types.PointerTo(voidType, sym.Quals), X: variable(sym)}
}

func assign(to, from *ast.Node) *ast.Node {
	return &ast.Node{Kind: ast.Assign, Type: to.Type, X: to, Y: from}
}

func retype(n *ast.Node, t *types.Type) *ast.Node {
	if types.Same(n.Type, t) {
		return n
	}
	return &ast.Node{Kind: ast.Retype, Type: t, X: n}
}

// withSign makes integers signed or unsigned, which picks among the library's overloads.
func withSign(t *types.Type, signed bool) *types.Type {
	if !integers.has(t.Kind) {
		return t
	}
	return t.WithKind(pick(signed, t.Kind.Signed(), t.Kind.Unsigned()))
}

func signedIf(signed bool, n *ast.Node) *ast.Node { return retype(n, withSign(n.Type, signed)) }

func operation(op ir.Op, t *types.Type, operands ...*ast.Node) *ast.Node {
	var x [3]*ast.Node
	copy(x[:], operands)
	return &ast.Node{Kind: ast.Op, Op: op, Type: t, X: x[0], Y: x[1], Z: x[2]}
}

func combine(op ir.Op, x, y *ast.Node) *ast.Node {
	if op.Is(ir.Compares) {
		return operation(op, types.Vector(types.Bool, x.Type.Count()), x, y)
	}
	return operation(op, x.Type, x, y)
}

func combineInt(op ir.Op, x *ast.Node, y int64) *ast.Node {
	return combine(op, x, constant(x.Type, uint64(y)))
}

func not(x *ast.Node) *ast.Node { return combineInt(ir.OpXor, x, -1) }

func choose(c, x, y *ast.Node) *ast.Node {
	if x.Type.IsAggregate() {
		return &ast.Node{Kind: ast.Cond, Type: x.Type, X: c, Y: x, Z: y}
	}
	return operation(ir.OpSelect, x.Type, c, x, y)
}

// resize extends or truncates integers.
func resize(x *ast.Node, to types.Kind, signed bool) *ast.Node {
	t := x.Type.WithKind(to)
	switch {
	case x.Type.IR() == t.IR():
		return retype(x, t)
	case to.Size() < x.Type.Kind.Size():
		return operation(ir.OpTrunc, t, x)
	}
	return operation(pick(signed, ir.OpSExt, ir.OpZExt), t, x)
}

func bitcast(x *ast.Node, t *types.Type) *ast.Node {
	if x.Type.IR() == t.IR() {
		return retype(x, t)
	}
	return operation(ir.OpBitcast, t, x)
}

// lane is one lane of a vector, or a scalar itself.
func lane(x *ast.Node, i int) *ast.Node {
	if !x.Type.IsVector() {
		return x
	}
	return operation(ir.OpExtract, types.Of(x.Type.Kind), x, constant(uintType, uint64(i)))
}

// tabulate makes a vector from its lanes, or a scalar from one.
func tabulate(t *types.Type, laneAt func(i int) *ast.Node) *ast.Node {
	if !t.IsVector() {
		return laneAt(0)
	}
	n := &ast.Node{Kind: ast.Vector, Type: t, List: make([]*ast.Node, t.Count())}
	for i := range n.List {
		n.List[i] = laneAt(i)
	}
	return n
}

func splat(x *ast.Node, lanes int) *ast.Node {
	if lanes == 1 {
		return x
	}
	return operation(ir.OpSplat, types.Vector(x.Type.Kind, lanes), x)
}

// displaced is a pointer plus index times scale bytes.
func displaced(p, index *ast.Node, scale int64) *ast.Node {
	n := operation(ir.OpIndex, p.Type, p, index)
	n.Bits = uint64(scale)
	return n
}

// part is the object at an offset in an aggregate.
func part(whole *ast.Node, t *types.Type, offset int64) *ast.Node {
	return &ast.Node{Kind: ast.Member, Type: stored(t), X: whole, Bits: uint64(offset), Flags: ast.Lvalue}
}

// toStored gives a value its stored type.
func toStored(x *ast.Node) *ast.Node {
	if t := stored(x.Type); t != x.Type {
		return operation(ir.OpZExt, t, x)
	}
	return x
}

// fromStored undoes toStored.
func fromStored(x *ast.Node, t *types.Type) *ast.Node {
	if stored(t) != t {
		return combineInt(ir.OpNe, x, 0)
	}
	return x
}
