package spirv

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// LLVM passes a struct as a pointer marked ByVal, and returns one through a
// pointer marked Sret. The IR does the same, so a function links with its
// counterpart in OpenCL C once its type has the structs again.

// function is a function of the module.
type function struct {
	*ast.Symbol
	t          *typ
	parameters []parameter
	first, end int // the instructions of its blocks
	entries    int // the entry points that name it
}

type parameter struct {
	*typ
	id, number uint32
	marks
}

func (r *reader) declareFunction() {
	f := &function{Symbol: r.symbol(ast.Func)}
	f.Function = &ast.Function{Ordered: true}
	// DontInline is only a hint, and clang gives it to every function unless it optimises.
	if r.word()&functionInline != 0 {
		f.Inlining = ir.InlineAlways
	}
	if f.t = r.typeOperand(); f.t.Kind != types.Function || !types.Same(f.t.elem.Type, r.result().Type) {
		r.fail("its type is not that of a function with its result")
	}
	if f.Type = &(types.Type{Kind: types.Function, Elem: stored(f.t.elem.Type)}); f.Type.Elem != voidType {
		r.sized(f.t.elem)
	}
	heading := r.instruction
	r.entities[r.number], r.functions = f, append(r.functions, f)
	for r.op != opFunctionEnd {
		switch {
		case !r.next() || r.op == opFunction:
			heading.fail("it has no OpFunctionEnd")
		case f.first != 0 || r.op == opFunctionEnd:
		case r.op == opFunctionParameter:
			r.declareParameter(f)
		case r.op == opLabel:
			f.first = r.number
		case r.op != opExtInst && !r.hasNoEffect():
			r.unsupported()
		}
	}
	switch f.end = r.number; {
	case len(f.parameters) != len(f.t.members):
		heading.fail("it has %d parameters, and its type %d", len(f.parameters), len(f.t.members))
	case f.Defined != (f.first != 0):
		heading.fail("a function must have a body unless it is imported")
	case f.parameters != nil && f.parameters[0].has(structResult) && f.Type.Elem == voidType:
		f.Linked = &types.Type{Kind: types.Function, Elem: f.parameters[0].elem.Type, Params: f.Type.Params[1:]}
	}
}

func (r *reader) declareParameter(f *function) {
	p := parameter{r.result(), r.id, uint32(r.number), r.decorationsOf(r.id).marks}
	i := len(f.parameters)
	if i == len(f.t.members) || !types.Same(p.Type, f.t.members[i].Type) {
		r.fail("the function's type has no such parameter")
	}
	if p.Kind != types.Pointer || p.Quals != 0 || p.elem == nil || !p.elem.IsComplete() {
		p.marks &^= byValue | structResult
	}
	if p.has(structResult) && (p.has(byValue) || !p.elem.IsAggregate()) {
		p.marks &^= structResult
	}
	f.parameters, f.Type.Params = append(f.parameters, p), append(f.Type.Params, stored(pick(p.has(byValue), p.elem, p.typ).Type))
}

// bindParameters gives the parameters their values, at the start of the body.
func (r *reader) bindParameters(f *function) {
	for i, p := range f.parameters {
		r.seek(int(p.number))
		sym := r.enrol(r.symbol(ast.Automatic))
		sym.Type, f.Parameters, r.derived.volatile = f.Type.Params[i], append(f.Parameters, sym), p.has(volatile)
		if p.has(byValue) {
			r.define(address(sym))
		} else {
			r.define(fromStored(variable(sym), p.Type))
		}
	}
}

func (r *reader) call() *ast.Node {
	f := find[*function](r, r.word(), "a function")
	n := &ast.Node{Kind: ast.Call, Type: f.Type.Elem, Sym: f.Symbol, Pos: r.position()}
	r.body.Calls = append(r.body.Calls, n)
	for _, p := range f.parameters {
		x := r.operand()
		if r.expect(x.Node, p.Type); p.has(byValue) {
			n.List = append(n.List, object(x, p.elem.Type, access{}))
		} else {
			n.List = append(n.List, toStored(x.Node))
		}
	}
	if r.more() {
		r.fail("%s takes only %d arguments", f.Name, len(f.parameters))
	}
	return fromStored(n, f.t.elem.Type)
}
