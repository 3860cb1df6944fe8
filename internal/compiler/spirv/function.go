package spirv

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// LLVM passes a struct as a pointer marked ByVal, and returns one through a
// pointer marked Sret. These become plain parameters and results again, so that
// a function links with its counterpart in OpenCL C.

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
	if p.has(structResult) && (i > 0 || f.Type.Elem != voidType || !p.elem.IsAggregate()) {
		p.marks &^= structResult
	}
	switch f.parameters = append(f.parameters, p); {
	case p.has(structResult):
		f.Type.Elem = p.elem.Type
	case p.has(byValue):
		f.Type.Params = append(f.Type.Params, stored(p.elem.Type))
	default:
		f.Type.Params = append(f.Type.Params, stored(p.Type))
	}
}

// bindParameters gives the parameters their values, at the start of the body.
func (r *reader) bindParameters(f *function) {
	for _, p := range f.parameters {
		r.seek(int(p.number))
		sym := r.enrol(r.symbol(ast.Automatic))
		var n *ast.Node
		if p.has(byValue | structResult) {
			sym.Type = stored(p.elem.Type)
			n = address(sym)
		} else {
			sym.Type = stored(p.Type)
			n = fromStored(variable(sym), p.Type)
		}
		if r.define(n).volatile = p.has(volatile); p.has(structResult) {
			r.body.returned = variable(sym)
		} else {
			f.Parameters = append(f.Parameters, sym)
		}
	}
}

func (r *reader) call() *ast.Node {
	f := find[*function](r, r.word(), "a function")
	n := &ast.Node{Kind: ast.Call, Type: f.Type.Elem, Sym: f.Symbol, Pos: r.position()}
	r.body.Calls = append(r.body.Calls, n)
	var result *ast.Node
	for _, p := range f.parameters {
		x := r.operand()
		switch r.expect(x.Node, p.Type); {
		case p.has(structResult):
			result = object(x, p.elem.Type, access{})
		case p.has(byValue):
			n.List = append(n.List, object(x, p.elem.Type, access{}))
		default:
			n.List = append(n.List, toStored(x.Node))
		}
	}
	if r.more() {
		r.fail("%s takes only %d arguments", f.Name, len(f.parameters))
	}
	if result != nil {
		r.emit(assign(result, n))
		return nil
	}
	return fromStored(n, f.t.elem.Type)
}
