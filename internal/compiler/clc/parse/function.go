package parse

import (
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// declareFunction merges a function with its earlier declarations.
func (p *parser) declareFunction(s *specifiers, d *declarator) *ast.Symbol {
	sym := p.symbol(ast.Func, d)
	if d.variadic && sym.Name != "printf" {
		p.fail(sym.Pos, "variadic functions are not allowed in OpenCL C")
	}
	n := &p.names[d.name.Name]
	if n.linked != nil && n.linked.Class != ast.Func {
		p.conflict(sym, n.linked, "redefinition of '%s' as a different kind of symbol")
		p.abandon()
	}
	if old := p.earlierFunction(n.linked, sym, d); old != nil {
		sym = old
	} else {
		sym.Function = &ast.Function{Overload: n.linked, Overloadable: d.overloadable}
		sym.Exported, n.linked = s.storage != kwStatic, sym
	}
	if old := p.inScope(d.name.Name); old != nil && old.Class != ast.Func {
		p.conflict(sym, old, "redefinition of '%s' as a different kind of symbol")
	}
	p.bind(d.name.Name, n.linked)
	sym.Inline = sym.Inline || s.inline
	if d.inlining != ir.InlineAuto {
		sym.Inlining = d.inlining
	}
	if s.kernel && sym.Kernel == nil {
		sym.Kernel = &abi.Signature{Name: sym.Name}
	}
	if k := sym.Kernel; k != nil {
		if d.required[0] != 0 {
			k.Required = d.required
		}
		if len(d.reported) > 0 {
			k.Attributes = strings.Join(d.reported, " ")
		}
		if p.tok.Kind == cpp.LBrace {
			p.describeKernel(sym, d)
		}
	}
	return sym
}

// earlierFunction finds the function, among those of one name, that sym declares again.
func (p *parser) earlierFunction(first, sym *ast.Symbol, d *declarator) *ast.Symbol {
	for old := first; old != nil; old = old.Overload {
		if types.Same(old.Type, sym.Type) {
			return old
		}
		if len(old.Type.Params) == 0 && !old.Defined && !old.Overloadable && !old.Addressed && types.Same(old.Type.Elem, d.t.Elem) {
			// "int f();" says nothing of the parameters.
			old.Type = sym.Type
			return old
		}
		if !old.Overloadable && !d.overloadable || slices.EqualFunc(old.Type.Params, d.t.Params, types.Same) {
			p.conflict(sym, old, "conflicting types for '%s'")
			p.abandon()
		}
	}
	return nil
}

func (p *parser) defineFunction(sym *ast.Symbol, d *declarator) {
	if sym.Defined {
		p.conflict(p.symbol(ast.Func, d), sym, "redefinition of '%s'")
		p.abandon()
	}
	if result := d.t.Elem; !result.IsComplete() && result.Kind != types.Void {
		p.fail(d.name.Pos, "incomplete result type '%s' in a function definition", result)
	}
	sym.Defined, sym.Pos = true, d.name.Pos
	p.body = &body{sym: sym, Function: sym.Function}
	made := p.made
	p.openScope()
	for _, param := range d.params {
		if !param.Type.IsComplete() {
			p.fail(param.Pos, "parameter has incomplete type '%s'", param.Type)
		}
		sym.Parameters = append(sym.Parameters, p.automatic(param.Symbol))
		if param.name != 0 {
			p.bind(param.name, param.Symbol)
		}
	}
	if len(sym.Parameters) != len(d.t.Params) {
		p.fail(d.name.Pos, "a function cannot be defined through a typedef")
	}
	pos := p.tok.Pos
	sym.Body = p.list(ast.Block, nil, pos, p.statements())
	p.closeScope()
	p.checkLabels()
	sym.Nodes, p.body = p.made-made, nil
	p.unit.Definitions = append(p.unit.Definitions, sym)
}

func (p *parser) describeKernel(sym *ast.Symbol, d *declarator) {
	switch {
	case d.t.Elem.Kind != types.Void:
		p.Errorf(d.name.Pos, "a kernel must have the return type void")
	case !sym.Exported:
		p.Errorf(d.name.Pos, "a kernel cannot be static")
	case sym.Name == "main":
		p.Errorf(d.name.Pos, "a kernel cannot be called 'main'")
	case sym.Overloadable:
		p.Errorf(d.name.Pos, "a kernel cannot be overloadable")
	}
	k := sym.Kernel
	k.Args = make([]abi.Arg, len(d.params))
	for i, param := range d.params {
		k.Args[i] = p.describeArgument(param)
	}
	if p.Failed() {
		return
	}
	if k.Place(); k.ArgBytes > abi.MaxArgBytes {
		p.Errorf(d.name.Pos, "a kernel's arguments cannot be larger than %d MiB", abi.MaxArgBytes>>20)
	}
}

func (p *parser) describeArgument(param parameter) abi.Arg {
	t := param.Type
	arg := abi.Arg{Name: param.Name, TypeName: param.spelling + strings.Repeat("*", param.stars)}
	switch t.Kind {
	case types.Pointer:
		space := t.Quals.Space()
		if space == ir.Private || space == ir.Generic {
			p.Errorf(param.Pos, "a kernel's pointer parameter must point to the global, constant or local address space")
		}
		arg.Kind = [...]abi.ArgKind{ir.Global: abi.ArgGlobal, ir.Constant: abi.ArgConstant, ir.Local: abi.ArgLocal, ir.Generic: 0}[space]
		arg.Const, arg.Volatile = t.Quals&(types.Const|types.Constant) != 0, t.Quals&types.Volatile != 0
		arg.Restrict, arg.Layout = param.Quals&types.Restrict != 0, t.Elem.Layout()
	case types.Image:
		arg.Kind, arg.Image, arg.Access = abi.ArgImage, t.Image, t.Access
	case types.Sampler:
		arg.Kind = abi.ArgSampler
	default:
		hostSized := slices.Contains([]string{"size_t", "ptrdiff_t", "intptr_t", "uintptr_t"}, param.spelling)
		if arg.Layout = t.Layout(); hostSized || t.Kind == types.Bool || t.Kind == types.Event || arg.Layout == nil {
			p.Errorf(param.Pos, "'%s' cannot be used as the type of a kernel parameter", param.spelling)
		}
	}
	return arg
}
