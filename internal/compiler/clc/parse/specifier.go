package parse

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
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
