package parse

import (
	"math"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// tagged reads the tag after struct, union or enum. It returns the type that the
// tag already has, unless this is the start of a new one.
func (p *parser) tagged(attrs *attributes, matches func(*types.Type) bool) (tag cpp.Token, known *types.Type) {
	p.attributes(attrs)
	if p.tok.Kind == cpp.LBrace {
		return cpp.Token{Pos: p.tok.Pos}, nil
	}
	tag = p.identifier()
	m := p.names[tag.Name].meaning
	if m.tag == nil || m.tagDepth != p.depth && (p.tok.Kind == cpp.LBrace || p.tok.Kind == cpp.Semicolon) {
		return tag, nil
	}
	if !matches(m.tag) {
		p.fail(tag.Pos, "use of '%s' with a tag type that does not match its previous declaration", p.text(tag))
	}
	if p.tok.Kind == cpp.LBrace && m.tag.IsComplete() {
		p.fail(tag.Pos, "redefinition of '%s'", p.text(tag))
	}
	return tag, m.tag
}

func (p *parser) bindTag(tag cpp.Token, t *types.Type) {
	if tag.Kind == cpp.Ident {
		m := p.rebind(tag.Name)
		m.tag, m.tagDepth = t, p.depth
	}
}

func (p *parser) record(union bool) *types.Type {
	var attrs attributes
	tag, t := p.tagged(&attrs, func(t *types.Type) bool { return t.Kind == types.Record && t.Union == union })
	if t == nil {
		if t = types.NewRecord("", union); tag.Kind == cpp.Ident {
			t.Name = pick(union, "union ", "struct ") + p.text(tag)
		}
		p.bindTag(tag, t)
	}
	if !p.accept(cpp.LBrace) {
		return t
	}
	var fields []types.Field
	packing := p.packing
	for !p.accept(cpp.RBrace) {
		fields = p.fields(fields)
	}
	p.attributes(&attrs)
	if t.Defined {
		p.fail(tag.Pos, "nested redefinition of '%s'", t)
	}
	if name := t.Define(fields, types.Placement{Packed: attrs.packed, Align: attrs.align, MaxFieldAlign: packing}); name != "" {
		p.Errorf(tag.Pos, "duplicate member '%s'", name)
	}
	p.limitType(t, tag.Pos)
	return t
}

func (p *parser) limitType(t *types.Type, pos source.Pos) {
	if t.Depth > MaxTypeDepth {
		p.Fatalf(pos, "type is nested deeper than %d levels", MaxTypeDepth)
	}
	if t.Size() > MaxObjectBytes {
		p.Fatalf(pos, "type is larger than %d GiB", MaxObjectBytes>>30)
	}
}

// fields reads one declaration in a struct or union.
func (p *parser) fields(fields []types.Field) []types.Field {
	if p.tok.Kind == cpp.Pragma {
		p.pragma()
		return fields
	}
	if p.accept(cpp.Semicolon) || p.staticAssertion() {
		return fields
	}
	var s specifiers
	p.specifiers(&s)
	if p.accept(cpp.Semicolon) {
		if s.base.Kind == types.Record && s.base.Name == "" {
			fields = append(fields, types.Field{Type: s.base, Quals: s.quals &^ types.Spaces})
		}
		return fields
	}
	for more := true; more; more = p.accept(cpp.Comma) {
		d := p.declarator(&s, p.tok.Kind != cpp.Colon)
		switch pos, t := d.name.Pos, d.t; {
		case p.tok.Kind == cpp.Colon:
			p.fail(p.tok.Pos, "bit-fields are not supported in OpenCL C")
		case !t.IsComplete() && t.Kind != types.Array:
			p.fail(pos, "field has incomplete type '%s'", t)
		case t.Kind == types.Image || t.Kind == types.Sampler:
			p.fail(pos, "the '%s' type cannot be used to declare a structure or union field", t)
		case d.quals&types.Spaces&^types.Private != 0:
			p.fail(pos, "a field may not be qualified with an address space")
		}
		fields = append(fields, types.Field{Name: p.text(d.name), Type: d.t, Quals: d.quals &^ types.Spaces, Align: d.align, Packed: d.packed})
	}
	if p.tok.Kind != cpp.RBrace {
		p.expect(cpp.Semicolon)
	}
	return fields
}

func (p *parser) enumeration(s *specifiers) {
	var attrs attributes
	tag, t := p.tagged(&attrs, (*types.Type).IsScalarInteger)
	if tag.Kind == cpp.Ident {
		s.spelling = "enum " + p.text(tag)
	}
	if !p.accept(cpp.LBrace) {
		s.base = pick(t != nil, t, uintType)
		return
	}
	var next, least, most int64
	huge := false // next holds the bits of a number beyond every long
	for p.tok.Kind != cpp.RBrace {
		name := p.identifier()
		if p.attributes(new(attributes)); p.accept(cpp.Assign) {
			given := p.integerConstant("the enumerator's value")
			next, huge = given.Int(), given.Int() < 0 && !given.Type.Kind.IsSigned()
		}
		bounded := pick(huge, math.MaxInt64, next)
		least, most = min(least, bounded), max(most, bounded)
		value := p.constant(pick(int64(int32(bounded)) == bounded, intType, enumType(min(bounded, 0), bounded, types.Int)), name.Pos, uint64(next))
		p.declare(name.Name, &ast.Symbol{Name: p.text(name), Class: ast.Enumerator, Pos: name.Pos, Type: value.Type, Init: value})
		if next++; !p.accept(cpp.Comma) {
			break
		}
	}
	p.expect(cpp.RBrace)
	p.attributes(&attrs)
	s.base = enumType(least, most, pick(attrs.packed, types.Char, types.Int))
	p.bindTag(tag, s.base)
}

// enumType is the smallest integer from the signed k up that holds the range: unsigned if it can be, as in clang.
func enumType(least, most int64, k types.Kind) *types.Type {
	for ; k < types.Long; k += 2 {
		top := int64(math.MaxInt64) >> (64 - 8*k.Size())
		if least >= 0 && most <= 2*top+1 || least >= -top-1 && most <= top {
			break
		}
	}
	return types.Of(pick(least < 0, k, k.Unsigned()))
}
