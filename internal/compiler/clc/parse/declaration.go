package parse

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// external reads a declaration at program scope.
func (p *parser) external() *ast.Node {
	switch {
	case p.tok.Kind == cpp.Pragma:
		p.pragma()
	case !p.accept(cpp.Semicolon) && !p.staticAssertion():
		p.declaration(attributes{})
	}
	return nil
}

// declaration reads a declaration or a function definition, and returns the code that it needs, if any.
func (p *parser) declaration(leading attributes) *ast.Node {
	s := specifiers{attributes: leading}
	pos, mark := p.tok.Pos, len(p.pending)
	p.specifiers(&s)
	for first, more := true, p.tok.Kind != cpp.Semicolon; more; first, more = false, p.accept(cpp.Comma) {
		d := p.declarator(&s, true)
		switch {
		case s.storage == kwTypedef:
			p.typedef(&d)
		case d.t.Kind == types.Function:
			sym := p.declareFunction(&s, &d)
			if first && p.tok.Kind == cpp.LBrace && p.body == nil {
				p.defineFunction(sym, &d)
				return nil
			}
		case s.kernel || s.inline:
			p.fail(d.name.Pos, "only a function can be a kernel or inline")
		default:
			p.push(p.object(&s, &d))
		}
	}
	p.expect(cpp.Semicolon)
	return p.sequence(pos, mark)
}

func (p *parser) symbol(class ast.Class, d *declarator) *ast.Symbol {
	return &ast.Symbol{Name: p.text(d.name), Class: class, Pos: d.name.Pos, Type: d.t, Quals: d.quals, Align: int32(d.align), Unit: p.unit}
}

func (p *parser) typedef(d *declarator) {
	if d.t.Kind == types.Record && d.t.Name == "" {
		d.t.Name = p.text(d.name)
	}
	if d.align != 0 {
		d.t = d.t.Aligned(d.align)
	}
	sym := p.symbol(ast.Typedef, d)
	if old := p.inScope(d.name.Name); old == nil || old.Class != ast.Typedef || !types.Same(old.Type, d.t) {
		p.declare(d.name.Name, sym)
	}
}

// object declares a variable, and returns its initialisation if that happens at run time.
func (p *parser) object(s *specifiers, d *declarator) *ast.Node {
	pos, initialised := d.name.Pos, p.tok.Kind == cpp.Assign
	linked := p.body == nil || s.storage == kwExtern
	lasting := linked || s.storage == kwStatic
	if lasting && d.quals&types.Spaces == 0 {
		d.quals |= pick(d.t.Kind == types.Sampler, types.Constant, pick(p.Version >= 200, types.Global, 0))
	}
	space := d.quals & types.Spaces
	sym := p.symbol(ast.Static, d)
	switch {
	case linked:
		sym = p.declareLinked(s, d, sym, initialised)
	case space&(types.Global|types.Constant|types.Local) != 0:
		p.declare(d.name.Name, sym)
	default:
		p.declare(d.name.Name, p.automatic(sym))
	}
	defines := initialised || s.storage != kwExtern
	switch misplaced := space != types.Constant && (space != types.Global || p.Version < 200); {
	case misplaced && (linked || lasting && space != types.Local):
		p.fail(pos, "a %s variable must reside in the %s", pick(linked, "program scope", "static"),
			pick(p.Version >= 200, "global or constant address space", "constant address space, or be built with -cl-std=CL2.0 or later"))
	case space == types.Generic || space == types.Global && !lasting:
		p.fail(pos, "a function's variable cannot be declared in the %s address space", space.Space())
	case space == types.Global && (d.t.Kind == types.Sampler || d.t.Kind == types.Event):
		p.fail(pos, "a variable of type '%s' cannot be in the global address space", d.t)
	case space == types.Local && p.body.Kernel == nil:
		p.fail(pos, "only a kernel can declare a variable in the local address space")
	case space == types.Local && initialised:
		p.fail(pos, "a variable in the local address space cannot have an initializer")
	case space == types.Constant && !initialised && s.storage != kwExtern:
		p.fail(pos, "a variable in the constant address space must be initialized")
	case d.t.Kind == types.Image:
		p.fail(pos, "type '%s' can only be used for a function's parameter", d.t)
	case !sym.Type.IsComplete() && (d.t.Kind != types.Array || !initialised) && defines:
		p.fail(pos, "variable has incomplete type '%s'", d.t)
	}
	if linked && defines && !sym.Defined {
		p.unit.Definitions = append(p.unit.Definitions, sym)
	}
	if sym.Defined = sym.Defined || defines; p.accept(cpp.Assign) {
		p.initialise(sym)
	}
	if space == types.Global && sym.Type.Size() > MaxVariableBytes {
		p.fail(pos, "a variable in the global address space cannot be larger than %d MiB", MaxVariableBytes>>20)
	}
	if initialised && sym.Class == ast.Automatic {
		return p.initialisation(sym)
	}
	return nil
}

// declareLinked merges a variable with its earlier declarations.
func (p *parser) declareLinked(s *specifiers, d *declarator, sym *ast.Symbol, initialised bool) *ast.Symbol {
	n := &p.names[d.name.Name]
	old := n.linked
	switch {
	case old == nil:
		sym.Exported, n.linked = s.storage != kwStatic, sym
	case old.Class != ast.Static || !types.Same(old.Type, sym.Type) || old.Quals.Space() != sym.Quals.Space():
		p.conflict(sym, old, "conflicting types for '%s'")
		p.abandon()
	case old.Init != nil && initialised:
		p.conflict(sym, old, "redefinition of '%s'")
		p.abandon()
	default:
		if !old.Type.IsComplete() {
			old.Type = sym.Type
		}
		sym, old.Align = old, max(old.Align, sym.Align)
	}
	if p.inScope(d.name.Name) != sym {
		p.declare(d.name.Name, sym)
	}
	return sym
}

// automatic gives a variable its place in the current function.
func (p *parser) automatic(sym *ast.Symbol) *ast.Symbol {
	sym.Class, sym.Index = ast.Automatic, int32(p.body.Locals)
	p.body.Locals++
	return sym
}

func (p *parser) initialisation(sym *ast.Symbol) *ast.Node {
	n := p.node(ast.Declare, nil, sym.Pos, sym.Init)
	n.Sym = sym
	return effect(n)
}
