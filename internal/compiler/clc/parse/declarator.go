package parse

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// declarator is one declared thing.
type declarator struct {
	attributes
	name     cpp.Token // EOF if there is none, but with a position
	t        *types.Type
	quals    types.Quals
	params   []parameter // if t is a function
	variadic bool
}

type parameter struct {
	*ast.Symbol
	name     cpp.Name
	spelling string // of the type that the declarator starts from
	stars    int    // that the declarator adds
}

// derivation is one step from a type to a pointer, array or function.
type derivation struct {
	kind     types.Kind
	quals    types.Quals
	variadic bool
	pos      source.Pos
	length   int64
	params   []parameter
}

func (p *parser) typeName() (*types.Type, types.Quals) {
	var s specifiers
	p.specifiers(&s)
	d := p.declarator(&s, false)
	if d.name.Kind == cpp.Ident {
		p.fail(d.name.Pos, "unexpected name '%s' in a type", p.text(d.name))
	}
	if d.t.Kind == types.Function {
		p.fail(d.name.Pos, "a function type is not allowed here")
	}
	return d.t, d.quals
}

func (p *parser) declarator(s *specifiers, named bool) declarator {
	d := declarator{attributes: s.attributes, t: s.base, quals: s.quals}
	d.reported = slices.Clip(d.reported)
	mark := len(p.derived)
	p.derivations(&d, named)
	d.t = p.vectorAttribute(&d)
	for i := len(p.derived) - 1; i >= mark; i-- {
		p.derive(&d, &p.derived[i])
	}
	p.derived = p.derived[:mark]
	return d
}

// derivations reads a declarator, and appends its steps in order from the name outwards.
func (p *parser) derivations(d *declarator, named bool) {
	p.nest()
	p.attributes(&d.attributes)
	if pos := p.tok.Pos; p.accept(cpp.Star) {
		step := derivation{kind: types.Pointer, pos: pos, quals: p.qualifiers(&d.attributes)}
		p.derivations(d, named)
		p.derived = append(p.derived, step)
		p.nesting--
		return
	}
	next := p.peek(1)
	switch {
	case p.atIdentifier():
		d.name = p.advance()
	case p.tok.Kind == cpp.LParen && (named || next.Kind != cpp.RParen && !p.startsType(next)):
		p.advance()
		p.derivations(d, named)
		p.expect(cpp.RParen)
	case named:
		p.failExpected("identifier")
	default:
		d.name.Pos = p.tok.Pos
	}
	for p.tok.Kind == cpp.LBracket || p.tok.Kind == cpp.LParen {
		step := derivation{pos: p.tok.Pos}
		if p.advance().Kind == cpp.LBracket {
			p.arrayLength(&step)
		} else {
			p.parameters(&step)
		}
		p.derived = append(p.derived, step)
	}
	p.attributes(&d.attributes)
	p.nesting--
}

func (p *parser) qualifiers(attrs *attributes) (quals types.Quals) {
	for {
		switch k := p.keyword(); {
		case k >= kwConst:
			p.qualify(&quals, 1<<(k-kwConst), p.advance().Pos)
		case k == kwAttribute:
			p.attributes(attrs)
		default:
			return quals
		}
	}
}

func (p *parser) arrayLength(step *derivation) {
	step.kind, step.length = types.Array, types.Unsized
	for p.keyword() == kwStatic || p.keyword() >= kwConst {
		p.advance()
	}
	if pos := p.tok.Pos; p.tok.Kind != cpp.RBracket {
		switch n := p.value(p.assignment()); {
		case !n.Type.IsScalarInteger():
			p.fail(pos, "size of array has non-integer type '%s'", n.Type)
		case n.Kind != ast.Const:
			p.fail(pos, "variable length arrays are not supported in OpenCL C")
		case n.Int() < 0:
			p.fail(pos, "array size is negative or too large")
		default:
			step.length = n.Int()
		}
	}
	p.expect(cpp.RBracket)
}

func (p *parser) derive(d *declarator, step *derivation) {
	switch t := d.t; {
	case t.Kind == types.Function && step.kind == types.Pointer:
		p.fail(step.pos, "pointers to functions are not allowed in OpenCL C")
	case t.Kind == types.Image || t.Kind == types.Sampler && step.kind != types.Function:
		p.fail(step.pos, "type '%s' can only be used for a function's parameter", t)
	case step.kind == types.Pointer:
		d.t, d.quals = p.declaredPointer(t, d.quals), step.quals
	case step.kind == types.Array:
		if !t.IsComplete() {
			p.fail(step.pos, "array has incomplete element type '%s'", t)
		}
		if step.length > MaxObjectBytes/max(t.Size(), 1) {
			p.fail(step.pos, "array is larger than %d GiB", MaxObjectBytes>>30)
		}
		d.t = types.ArrayOf(t, step.length)
	case t.Kind == types.Array || t.Kind == types.Function:
		p.fail(step.pos, "a function cannot return '%s'", t)
	default:
		d.t = &types.Type{Kind: types.Function, Elem: t, Params: make([]*types.Type, len(step.params))}
		for i, param := range step.params {
			d.t.Params[i] = param.Type
		}
		d.quals, d.params, d.variadic = 0, step.params, step.variadic
	}
	p.limitType(d.t, step.pos)
}

func (p *parser) parameters(step *derivation) {
	step.kind = types.Function
	p.openScope()
	for more := p.tok.Kind != cpp.RParen; more; more = p.accept(cpp.Comma) {
		if step.variadic = p.accept(cpp.Ellipsis); step.variadic {
			break
		}
		param := p.parameter()
		if param.Type.Kind == types.Void {
			if param.name != 0 || len(step.params) > 0 || p.tok.Kind != cpp.RParen {
				p.fail(param.Pos, "'void' must be the first and only parameter, with no name")
			}
			break
		}
		if param.name != 0 {
			p.declare(param.name, param.Symbol)
		}
		step.params = append(step.params, param)
	}
	p.closeScope()
	p.expect(cpp.RParen)
}

func (p *parser) parameter() parameter {
	var s specifiers
	p.specifiers(&s)
	d := p.declarator(&s, false)
	param := parameter{name: d.name.Name, spelling: s.spelling}
	if param.spelling == "" && !p.library {
		param.spelling = s.base.String()
	}
	for t := d.t; t != s.base && t.Elem != nil; t = t.Elem {
		param.stars++
	}
	switch t := d.t; {
	case t.Kind == types.Array:
		d.t, d.quals = p.declaredPointer(t.Elem, d.quals), 0
	case t.Kind == types.Function:
		p.fail(d.name.Pos, "pointers to functions are not allowed in OpenCL C")
	case t.Kind != types.Image && d.quals&types.Spaces&^types.Private != 0:
		p.fail(d.name.Pos, "a parameter may not be qualified with an address space")
	}
	param.Symbol = &ast.Symbol{Name: p.text(d.name), Pos: d.name.Pos, Type: d.t, Quals: d.quals &^ types.Spaces}
	return param
}
