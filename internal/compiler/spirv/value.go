package spirv

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// value is what an id of a constant, a variable or a computation stands for. Its node may be evaluated any number of times.
type value struct {
	*ast.Node
	t     *typ
	block *block // nil outside functions
	cost
	parts   []*value // of an aggregate constant, unless it is all zeros
	builtIn string   // the function that gives a built-in variable's contents
	traits           // of a pointer
}

// operand reads the id of a value.
func (r *reader) operand() *value { return r.value(r.word()) }

func (r *reader) value(id uint32) *value {
	v := r.visible(id)
	if v.builtIn != "" {
		return r.copyOfBuiltIn(v)
	}
	if v.Op == ir.OpUndef && r.body == nil && r.op != opVariable {
		return r.zero(v.t) // so that constants fold
	}
	if v.Kind == ast.Address {
		v.X.Sym.Addressed = true
	}
	return v
}

// visible is value for a load or a store, which does not let the address of a variable escape.
func (r *reader) visible(id uint32) *value {
	v := find[*value](r, id, "a value")
	if v.block != nil && (r.body == nil || !r.body.sees(v.block)) {
		r.fail("the definition of %%%d does not dominate this use", id)
	}
	if v.misplaced && !r.allowsMisplaced() {
		r.fail("%%%d leads to a private variable outside functions, which can only be read", id)
	}
	r.cost = r.plus(v.cost)
	return v
}

// operandOf reads a value that must have a certain type.
func (r *reader) operandOf(t *types.Type) *ast.Node { return r.expect(r.operand().Node, t) }

func (r *reader) expect(n *ast.Node, t *types.Type) *ast.Node {
	if !types.Same(n.Type, t) {
		r.fail("found %s where %s is needed", n.Type, t)
	}
	return n
}

// kindOf is a test of a scalar's kind, or that of a vector's lanes.
type kindOf struct {
	name string
	has  func(types.Kind) bool
}

var (
	integers = kindOf{"an integer", func(k types.Kind) bool { return k.IsInteger() && k != types.Bool }}
	floats   = kindOf{"a floating-point", types.Kind.IsFloat}
	truths   = kindOf{"a Boolean", func(k types.Kind) bool { return k == types.Bool }}
	numbers  = kindOf{"a numerical", types.Kind.IsNumber}
)

func (r *reader) check(t *types.Type, kind kindOf) *types.Type {
	if !kind.has(t.Kind) {
		r.fail("found %s where %s type is needed", t, kind.name)
	}
	return t
}

// operandIn reads a scalar or vector of some kind.
func (r *reader) operandIn(kind kindOf) *ast.Node {
	n := r.operand().Node
	r.check(n.Type, kind)
	return n
}

// index reads a scalar integer of any width, and gives it that of t. Indexes are signed.
func (r *reader) index(t *types.Type) *ast.Node {
	n := r.operandIn(integers)
	return resize(r.expect(n, types.Of(n.Type.Kind)), t.Kind, true)
}

// result is the type of the current instruction's result.
func (r *reader) result() *typ { return find[*typ](r, r.typeID, "a type") }

// define gives the current instruction its result.
func (r *reader) define(n *ast.Node) {
	t := r.result()
	r.entities[r.number] = &value{Node: r.let(r.expect(n, t.Type)), t: t, block: r.body.at, traits: r.derived}
}

// let evaluates an expression once, and returns a node that stands for its value.
func (r *reader) let(n *ast.Node) *ast.Node {
	switch {
	case n.Kind == ast.Const || n.Kind == ast.Var && !n.Sym.Assigned || n.Kind == ast.Address:
		return n
	case r.body == nil:
		return r.fold(n)
	}
	sym := r.automatic(n.Type)
	if n.Type.IsAggregate() {
		r.emit(assign(variable(sym), n))
	} else {
		sym.Init = n
		r.emit(&ast.Node{Kind: ast.Declare, Sym: sym})
	}
	return variable(sym)
}
