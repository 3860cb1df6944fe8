package spirv

import (
	"cmp"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// renamed holds the instructions of OpenCL.std whose functions have other names. So have those with a prefix for the sign.
var renamed = map[string]string{"fclamp": "clamp", "fmax_common": "max", "fmin_common": "min"}

// extended translates an instruction of OpenCL.std.
func (r *reader) extended() *ast.Node {
	r.word()
	name := choice(&r.instruction, extendedNames[:], "an instruction of "+standardSet)
	switch {
	case name == "":
		r.unsupported()
	case name == "printf":
		return r.printf()
	case strings.HasPrefix(name, "vload"):
		return r.vectorLoad(name)
	case strings.HasPrefix(name, "vstore"):
		return r.vectorStore(name)
	case name == "prefetch":
		return nil
	}
	name, unsigned := strings.CutPrefix(strings.TrimPrefix(cmp.Or(renamed[name], name), "s_"), "u_")
	unsigned = unsigned || name == "nan" || strings.HasPrefix(name, "shuffle")
	var args []*ast.Node
	for r.more() {
		x, signed := r.operand(), !unsigned && (name != "upsample" || args == nil)
		if x.Type.Kind == types.Pointer {
			args = append(args, r.typed(x, signed))
		} else {
			r.check(x.Type, numbers)
			args = append(args, signedIf(signed, x.Node))
		}
	}
	return r.library(name, args...)
}

// stem is the name of a vload or vstore without the letters that stand for its width and rounding.
func stem(name string) string { return strings.TrimSuffix(strings.TrimSuffix(name, "_r"), "n") }

func (r *reader) vectorLoad(name string) *ast.Node {
	t := r.check(r.result().Type, numbers)
	return r.library(stem(name)+suffix(t), r.operandOf(ulongType), r.typed(r.pointer(), false))
}

func (r *reader) vectorStore(name string) *ast.Node {
	x, offset, p := r.operandIn(numbers), r.operandOf(ulongType), r.typed(r.pointer(), false)
	function := stem(name) + suffix(x.Type)
	if strings.HasSuffix(name, "_r") {
		function += choice(&r.instruction, roundings, "a rounding mode")
	}
	return r.library(function, x, offset, p)
}

func (r *reader) printf() *ast.Node {
	n := &ast.Node{Kind: ast.Printf, Type: uintType, List: []*ast.Node{r.operandOf(types.PointerTo(voidType, types.Constant))}}
	for r.more() {
		x := r.operand().Node
		if x.Type.Kind == types.Bool || !x.Type.Kind.IsNumber() && x.Type.Kind != types.Pointer {
			r.fail("printf cannot print a %s", x.Type)
		}
		n.List = append(n.List, signedIf(true, x))
	}
	return n
}
