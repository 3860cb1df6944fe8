package parse

import (
	"math"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// specifiers is what the declarators of one declaration share.
type specifiers struct {
	attributes
	base           *types.Type
	quals          types.Quals
	spelling       string  // of base, if it is a typedef or an enumeration
	storage        keyword // kwTypedef, kwExtern, kwStatic or none
	inline, kernel bool
}

// basicWords counts the keywords from kwVoid to kwUnsigned.
type basicWords [kwUnsigned - kwVoid + 1]uint8

func (p *parser) specifiers(s *specifiers) {
	p.nest()
	var words basicWords
	var access abi.Access
	pos := p.tok.Pos
	for p.tok.Kind == cpp.Ident {
		t, k := p.tok, p.keyword()
		typed := s.base != nil || words != basicWords{}
		if k < kwTypedef && k != kwExtension && (typed || !p.isTypedef(t)) {
			break
		}
		if k == kwAttribute {
			p.attributes(&s.attributes)
			continue
		}
		p.advance()
		switch {
		case k == notKeyword:
			sym := p.names[t.Name].sym
			s.base, s.spelling = sym.Type, sym.Name
			p.qualify(&s.quals, sym.Quals, t.Pos)
		case k >= kwConst:
			p.qualify(&s.quals, 1<<(k-kwConst), t.Pos)
		case k >= kwReadOnly:
			access = abi.ReadOnly + abi.Access(k-kwReadOnly)
		case k >= kwStruct && typed, k >= kwVoid && s.base != nil:
			p.fail(t.Pos, "cannot combine '%s' with the type before it", p.text(t))
		case k == kwTypeof:
			p.typeOf(s)
		case k == kwEnum:
			p.enumeration(s)
		case k >= kwStruct:
			s.base = p.record(k == kwUnion)
		case k >= kwVoid:
			words[k-kwVoid] = min(words[k-kwVoid]+1, 3)
		default:
			p.storageWord(s, k, t)
		}
	}
	if s.base == nil {
		s.base = p.basicType(words, pos)
	}
	if access != abi.AccessNone {
		if s.base.Kind != types.Image {
			p.fail(pos, "an access qualifier applies only to an image")
		}
		s.base = types.ImageOf(s.base.Image, access)
	}
	p.nesting--
}

func (p *parser) storageWord(s *specifiers, k keyword, t cpp.Token) {
	switch k {
	case kwInline:
		s.inline = true
	case kwKernel:
		s.kernel = true
	case kwAlignas:
		p.expect(cpp.LParen)
		if p.startsType(p.tok) {
			like, _ := p.typeName()
			s.align = max(s.align, like.Align())
		} else {
			s.align = max(s.align, p.alignment())
		}
		p.expect(cpp.RParen)
	case kwTypedef, kwExtern, kwStatic:
		if s.storage != notKeyword && s.storage != k {
			p.fail(t.Pos, "cannot combine '%s' with the storage class before it", p.text(t))
		}
		s.storage = k
	}
}

func (p *parser) qualify(quals *types.Quals, more types.Quals, pos source.Pos) {
	if *quals |= more; more&types.Generic != 0 && !p.Generic && !p.library {
		p.fail(pos, "the generic address space needs -cl-std=CL2.0 or later")
	}
	if spaces := *quals & types.Spaces; spaces&(spaces-1) != 0 {
		p.fail(pos, "multiple address spaces specified for a type")
	}
}

func (p *parser) basicType(words basicWords, pos source.Pos) *types.Type {
	if words == (basicWords{}) {
		if p.atIdentifier() {
			p.failUndeclared(p.tok, "unknown type name")
		}
		p.failExpected("a type")
	}
	take := func(k keyword) bool {
		if words[k-kwVoid] == 0 {
			return false
		}
		words[k-kwVoid]--
		return true
	}
	k := types.Int
	switch {
	case take(kwVoid):
		k = types.Void
	case take(kwBool):
		k = types.Bool
	case take(kwFloat):
		k = types.Float
	case take(kwDouble):
		k = types.Double
		take(kwLong)
	case take(kwChar):
		k = types.Char
	case take(kwShort):
		k = types.Short
	case take(kwLong):
		k = types.Long
		take(kwLong)
	}
	if k.IsSigned() && k != types.Char {
		take(kwInt)
	}
	if k.IsSigned() && !take(kwSigned) && take(kwUnsigned) {
		k = k.Unsigned()
	}
	if words != (basicWords{}) {
		p.fail(pos, "invalid combination of type specifiers")
	}
	return types.Of(k)
}

func (p *parser) typeOf(s *specifiers) {
	pos := p.tok.Pos
	var quals types.Quals
	if p.startsType(p.peek(1)) {
		s.base, quals = p.parenthesisedType()
	} else {
		p.expect(cpp.LParen)
		x := p.unevaluated(p.expression)
		p.expect(cpp.RParen)
		// The address space stays behind, so that "typeof(*p) copy" declares a private variable.
		s.base, quals = x.Type, x.Quals&^types.Spaces
	}
	p.qualify(&s.quals, quals, pos)
}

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
	for !p.accept(cpp.RBrace) {
		fields = p.fields(fields)
	}
	p.attributes(&attrs)
	if t.Defined {
		p.fail(tag.Pos, "nested redefinition of '%s'", t)
	}
	if name := t.Define(fields, attrs.packed, attrs.align); name != "" {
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
	for p.tok.Kind != cpp.RBrace {
		name := p.identifier()
		if p.attributes(new(attributes)); p.accept(cpp.Assign) {
			next = p.integerConstant("the enumerator's value").Int()
		}
		least, most = min(least, next), max(most, next)
		value := p.constant(pick(int64(int32(next)) == next, intType, enumType(min(next, 0), next, types.Int)), name.Pos, uint64(next))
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

func (p *parser) staticAssertion() bool {
	if p.keyword() != kwStaticAssert {
		return false
	}
	pos := p.advance().Pos
	p.expect(cpp.LParen)
	holds := p.integerConstant("the assertion").Bits != 0
	p.accept(cpp.Comma)
	message := p.quotation()
	p.expect(cpp.RParen)
	p.expect(cpp.Semicolon)
	if !holds {
		p.Errorf(pos, "static assertion failed: %s", message)
	}
	return true
}
