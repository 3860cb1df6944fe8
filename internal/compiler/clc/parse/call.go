package parse

import (
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/builtin"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// call reads the arguments of a function. Declared is the newest of the program's functions of this name, if any.
func (p *parser) call(name cpp.Token, declared *ast.Symbol) *ast.Node {
	text, pos := p.text(name), name.Pos
	p.advance()
	if declared == nil || text == "printf" && !declared.Defined {
		if n := p.special(text, pos); n != nil {
			return n
		}
	}
	n := &p.names[name.Name]
	if !n.called {
		n.called, n.inLibrary = true, p.library || builtin.Has(text, p.Version)
	}
	inLibrary := n.inLibrary
	if declared == nil && !inLibrary {
		p.failUndeclared(name, "call to undeclared function")
	}
	mark := p.arguments()
	if declared == nil {
		return p.callLibrary(text, mark, pos)
	}
	if declared.Overload != nil || inLibrary {
		declared = p.overload(declared, inLibrary, p.pending[mark:], pos)
	}
	if declared.Unit == nil {
		return p.apply(declared, mark, pos)
	}
	call := p.apply(declared, mark, pos)
	if declared.Addressed = true; p.body != nil {
		p.body.Calls = append(p.body.Calls, call)
	}
	return call
}

// special reads a call that is no function's, or returns nil.
func (p *parser) special(name string, pos source.Pos) *ast.Node {
	if rest, ok := strings.CutPrefix(name, "as_"); ok {
		if t := types.Named(rest); t != nil && t.Kind.IsNumber() {
			return p.reinterpret(p.operands(name, 1, pos)[0], t, pos)
		}
	}
	if rest, ok := strings.CutPrefix(name, "__builtin_"); ok {
		if read := extensionReader(rest); read != nil {
			return read(p, rest, pos)
		}
	}
	if name == "printf" {
		return p.printf(pos)
	}
	if p.Generic && spaceFunctions[name] != 0 {
		return p.toSpace(name, pos)
	}
	if p.library && strings.HasPrefix(name, "__") {
		return p.primitive(name, pos)
	}
	return nil
}

// operands reads the rest of an argument list that must have count values. The result lasts until the next push.
func (p *parser) operands(name string, count int, pos source.Pos) []*ast.Node {
	mark := p.arguments()
	args := p.pending[mark:]
	p.pending = p.pending[:mark]
	p.checkCount(name, count, len(args), pos)
	return args
}

func (p *parser) checkCount(name string, want, have int, pos source.Pos) {
	if have != want {
		p.fail(pos, "too %s arguments to '%s': expected %d, have %d", pick(have < want, "few", "many"), name, want, have)
	}
}

// apply calls a function with the arguments pushed since mark.
func (p *parser) apply(sym *ast.Symbol, mark int, pos source.Pos) *ast.Node {
	args, t := p.pending[mark:], sym.Type
	p.checkCount(sym.Name, len(t.Params), len(args), pos)
	if !t.Elem.IsComplete() && t.Elem.Kind != types.Void {
		p.fail(pos, "calling '%s' with incomplete return type '%s'", sym.Name, t.Elem)
	}
	for i, x := range args {
		if to := t.Params[i]; sym.Unit == nil && to.Kind == types.Pointer {
			// The library's overloads do not record const and volatile.
			args[i] = p.cast(x, to, x.Pos)
		} else {
			args[i] = p.assigned(x, to, "passing")
		}
	}
	n := p.list(ast.Call, t.Elem, pos, mark)
	n.Sym = sym
	return effect(n)
}

// The distances from an argument to a parameter, ranked as in C++.
const (
	exact = iota
	qualified
	promoted
	converted
	widened
	mismatched
	impossible
)

func distance(x *ast.Node, to *types.Type) int {
	switch from := x.Type; {
	case types.Same(from, to):
		return exact
	case from.Kind == types.Pointer && to.Kind == types.Pointer && encloses(to, from):
		if types.Same(from.Elem, to.Elem) && from.Quals&^to.Quals&^types.Spaces == 0 {
			return pick(from.Quals.Space() == to.Quals.Space(), qualified, promoted)
		}
		return pick(samePointee(from, to), converted, mismatched)
	case to.Kind == types.Pointer && isNull(x), to.Kind == types.Sampler && from.IsScalarInteger(),
		to.Kind == types.Bool && from.Kind == types.Pointer:
		return converted
	case from.IsVector() || !from.Kind.IsNumber() || !to.Kind.IsNumber():
		return impossible
	case to.IsVector():
		return pick(from.Kind == to.Kind, widened, mismatched)
	case from.Kind.PromotesTo(to.Kind):
		return promoted
	}
	return converted
}

// overload picks among the program's functions of one name and, if it has that name too, the library's.
func (p *parser) overload(first *ast.Symbol, inLibrary bool, args []*ast.Node, pos source.Pos) *ast.Symbol {
	var viable []*ast.Symbol
	consider := func(sym *ast.Symbol) {
		if slices.EqualFunc(args, sym.Type.Params, func(x *ast.Node, t *types.Type) bool { return distance(x, t) < impossible }) {
			viable = append(viable, sym)
		}
	}
	for sym := first; sym != nil; sym = sym.Overload {
		consider(sym)
	}
	// beats reports whether a is no further than b from any argument, and nearer to one.
	beats := func(a, b *ast.Symbol) (nearer bool) {
		for i, x := range args {
			d, e := distance(x, a.Type.Params[i]), distance(x, b.Type.Params[i])
			if d > e {
				return false
			}
			nearer = nearer || d < e
		}
		return nearer
	}
	var best *ast.Symbol
	for _, sym := range viable {
		if best == nil || beats(sym, best) {
			best = sym
		}
	}
	if inLibrary {
		own, err := Library(first.Name, args)
		if err == nil && (best == nil || beats(own, best) && !own.Yields) {
			return own
		}
		if err == nil && types.SameShape(best.Type, own.Type) {
			best.Restates = own
		}
	}
	if best == nil {
		p.fail(pos, "no matching function for call to '%s'", first.Name)
	}
	for _, sym := range viable {
		if sym != best && !beats(best, sym) {
			p.fail(pos, "call to '%s' is ambiguous", first.Name)
		}
	}
	return best
}

func (p *parser) printf(pos source.Pos) *ast.Node {
	mark := p.arguments()
	args := p.pending[mark:]
	if len(args) == 0 {
		p.checkCount("printf", 1, 0, pos)
	}
	args[0] = p.assigned(args[0], p.pointerTo(types.Of(types.Char), types.Constant|types.Const), "passing")
	for i, x := range args {
		if !x.Type.Kind.IsNumber() && x.Type.Kind != types.Pointer {
			p.fail(x.Pos, "printf cannot print a '%s'", x.Type)
		}
		args[i] = p.promote(x)
	}
	return effect(p.list(ast.Printf, intType, pos, mark))
}
