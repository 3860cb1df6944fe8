package parse

import (
	"math"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

type attributes struct {
	align                    int
	required                 [3]int
	reported                 []string // what CL_KERNEL_ATTRIBUTES lists
	vectorLanes, vectorBytes int32
	unroll                   int16
	inlining                 ir.Inlining
	packed, overloadable     bool
}

// attributeReader returns what reads the named attribute's operands, or nil if it is unknown.
func attributeReader(name string) func(*parser, *attributes) {
	if len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") {
		name = name[2 : len(name)-2]
	}
	switch name {
	case "aligned":
		return func(p *parser, a *attributes) {
			align := abi.Alignment
			if p.accept(cpp.LParen) {
				align = p.alignment()
				p.expect(cpp.RParen)
			}
			a.align = max(a.align, align)
		}
	case "packed":
		return func(_ *parser, a *attributes) { a.packed = true }
	case "overloadable":
		return func(_ *parser, a *attributes) { a.overloadable = true }
	case "always_inline":
		return func(_ *parser, a *attributes) { a.inlining = ir.InlineAlways }
	case "noinline":
		return func(_ *parser, a *attributes) { a.inlining = ir.InlineNever }
	case "reqd_work_group_size":
		return func(p *parser, a *attributes) { p.report(a, func() { a.required = p.groupSize() }) }
	case "work_group_size_hint":
		return func(p *parser, a *attributes) { p.report(a, func() { p.groupSize() }) }
	case "vec_type_hint":
		return func(p *parser, a *attributes) { p.report(a, func() { p.parenthesisedType() }) }
	case "ext_vector_type":
		return func(p *parser, a *attributes) { a.vectorLanes = int32(p.positiveOperand()) }
	case "vector_size":
		return func(p *parser, a *attributes) { a.vectorBytes = int32(p.positiveOperand()) }
	case "opencl_unroll_hint":
		return func(p *parser, a *attributes) {
			if a.unroll = ir.UnrollFully; p.tok.Kind == cpp.LParen {
				a.unroll = int16(min(p.positiveOperand(), math.MaxInt16))
			}
		}
	case "unused", "used", "const", "pure", "noreturn", "nothrow", "cold", "hot", "deprecated", "convergent",
		"noduplicate", "nosvm", "endian", "may_alias", "warn_unused_result", "fallthrough", "flatten", "nonnull",
		"format", "visibility", "optnone", "nodebug", "annotate", "maybe_unused":
		return func(p *parser, _ *attributes) { p.skipOperands() }
	}
	return nil
}

// KnowsAttribute answers __has_attribute.
func KnowsAttribute(name string) bool { return attributeReader(name) != nil }

func (p *parser) attributes(into *attributes) {
	for p.keyword() == kwAttribute {
		// The readers work on a copy, so that callers' attributes stay off the heap.
		a := *into
		p.advance()
		p.expect(cpp.LParen)
		p.expect(cpp.LParen)
		for more := true; more; more = p.accept(cpp.Comma) {
			if p.tok.Kind != cpp.Ident {
				continue
			}
			name := p.advance()
			if read := attributeReader(p.text(name)); read != nil {
				read(p, &a)
			} else {
				p.Warnf(name.Pos, "unknown attribute '%s' ignored", p.text(name))
				p.skipOperands()
			}
		}
		p.expect(cpp.RParen)
		p.expect(cpp.RParen)
		*into = a
	}
}

// report reads an attribute's operands, and keeps the whole as it was written.
func (p *parser) report(a *attributes, read func()) {
	start := p.at - 1
	read()
	a.reported = append(a.reported, p.in.Join(p.in.Tokens[start:p.at]))
}

func (p *parser) skipOperands() {
	if !p.accept(cpp.LParen) {
		return
	}
	for depth := 1; depth > 0 && p.tok.Kind != cpp.EOF; {
		switch p.advance().Kind {
		case cpp.LParen:
			depth++
		case cpp.RParen:
			depth--
		}
	}
}

func (p *parser) positive() int {
	x := p.integerConstant("the attribute's argument")
	if x.Int() <= 0 || x.Int() > math.MaxInt32 {
		p.fail(x.Pos, "the attribute's argument must be a positive int")
	}
	return int(x.Int())
}

func (p *parser) positiveOperand() int {
	p.expect(cpp.LParen)
	n := p.positive()
	p.expect(cpp.RParen)
	return n
}

func (p *parser) alignment() int {
	pos, n := p.tok.Pos, p.positive()
	if n&(n-1) != 0 || n > MaxAlignment {
		p.fail(pos, "requested alignment is not a power of 2 up to %d", MaxAlignment)
	}
	return n
}

func (p *parser) groupSize() (size [3]int) {
	for i := range size {
		p.expect(pick(i == 0, cpp.LParen, cpp.Comma))
		size[i] = p.positive()
	}
	p.expect(cpp.RParen)
	return size
}

// vectorAttribute applies ext_vector_type or vector_size to the type that a declarator starts from.
func (p *parser) vectorAttribute(d *declarator) *types.Type {
	t := d.t
	if d.vectorLanes == 0 && d.vectorBytes == 0 {
		return t
	}
	if t.Kind.IsNumber() && t.Kind != types.Bool && !t.IsVector() {
		if lanes := max(int(d.vectorLanes), int(d.vectorBytes)/t.Kind.Size()); types.ValidLanes(lanes) {
			return types.Vector(t.Kind, lanes)
		}
	}
	p.fail(d.name.Pos, "a vector must have 2, 3, 4, 8 or 16 numbers")
	return nil
}
