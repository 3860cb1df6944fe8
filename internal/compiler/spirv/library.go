package spirv

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/parse"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// library calls a built-in function of OpenCL C. The arguments' signs, and what
// their pointers point to, pick the overload. An integer result is unsigned.
func (r *reader) library(name string, args ...*ast.Node) *ast.Node {
	sym, err := parse.Library(name, args)
	if err != nil {
		r.fail("%v", err)
	}
	for i, x := range args {
		t := sym.Type.Params[i]
		if t.IsVector() && x.Type == types.Of(t.Kind) {
			args[i] = splat(x, t.Count())
		} else if !types.SameShape(t, x.Type) || t.Kind.IsFloat() != x.Type.Kind.IsFloat() {
			r.fail("found %s where %s takes %s", x.Type, name, t)
		}
	}
	return &ast.Node{Kind: ast.Call, Type: withSign(sym.Type.Elem, false), Sym: sym, List: args}
}

// typed is a pointer as an argument of the library.
func (r *reader) typed(p *value, signed bool) *ast.Node {
	return retype(p.Node, types.PointerTo(withSign(r.pointee(p).Type, signed), p.Type.Quals))
}

// truth is the result of a library function that tests something, as a bool.
func truth(n *ast.Node) *ast.Node { return combineInt(ir.OpNe, n, 0) }

// predicate reads a bool for a library function that takes an int.
func (r *reader) predicate() *ast.Node { return resize(r.operandOf(boolType), types.Int, false) }

// suffix is the end of the names of the library's functions for a type: its lanes, if it is a vector.
func suffix(t *types.Type) string { return t.String()[len(types.Of(t.Kind).String()):] }
