package parse

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// meaning is what a name stands for in the current scope.
type meaning struct {
	sym                *ast.Symbol
	tag                *types.Type
	symDepth, tagDepth int32
}

// name is what the parser knows about one spelling.
type name struct {
	meaning
	linked    *ast.Symbol // the function or variable with linkage, even if it is out of scope
	keyword   keyword
	reported  bool // as undeclared
	called    bool
	inLibrary bool // known once it has been called
}

// shadow is a meaning to restore when a scope closes.
type shadow struct {
	meaning
	name  cpp.Name
	depth int32
}

func (n *name) predefine(text string, dialect Config) {
	if n.keyword = keywordOf(text); text == "generic" && dialect.Generic {
		n.keyword = kwGeneric
	}
	if n.keyword != notKeyword {
		return
	}
	t := types.Named(text)
	if t == nil && dialect.Version >= 200 {
		t = types.NamedSince20(text)
	}
	if t != nil {
		n.sym = &ast.Symbol{Name: text, Class: ast.Typedef, Type: t}
	}
}

func (p *parser) openScope() { p.depth++ }

func (p *parser) closeScope() {
	for n := len(p.shadowed); n > 0 && p.shadowed[n-1].depth == p.depth; n-- {
		s := p.shadowed[n-1]
		p.names[s.name].meaning, p.shadowed = s.meaning, p.shadowed[:n-1]
	}
	p.depth--
}

// rebind returns a name's meaning, to be changed for the rest of the current scope.
func (p *parser) rebind(n cpp.Name) *meaning {
	m := &p.names[n].meaning
	if p.depth > 0 {
		p.shadowed = append(p.shadowed, shadow{*m, n, p.depth})
	}
	return m
}

// inScope returns the symbol that the current scope itself declares with this name.
func (p *parser) inScope(n cpp.Name) *ast.Symbol {
	if m := &p.names[n]; m.symDepth == p.depth {
		return m.sym
	}
	return nil
}

func (p *parser) bind(n cpp.Name, sym *ast.Symbol) {
	m := p.rebind(n)
	m.sym, m.symDepth = sym, p.depth
}

// declare binds a name that the current scope must not have yet.
func (p *parser) declare(n cpp.Name, sym *ast.Symbol) {
	if old := p.inScope(n); old != nil {
		p.conflict(sym, old, "redefinition of '%s'")
	}
	p.bind(n, sym)
}

func (p *parser) conflict(sym, old *ast.Symbol, format string) {
	p.Errorf(sym.Pos, format, sym.Name)
	p.Notef(old.Pos, "previous declaration is here")
}

func (p *parser) isTypedef(t cpp.Token) bool {
	sym := p.names[t.Name].sym
	return sym != nil && sym.Class == ast.Typedef
}

func (p *parser) startsType(t cpp.Token) bool {
	return p.names[t.Name].keyword >= kwVoid || p.isTypedef(t)
}

func (p *parser) startsDeclaration() bool { return p.keyword() >= kwTypedef || p.isTypedef(p.tok) }
