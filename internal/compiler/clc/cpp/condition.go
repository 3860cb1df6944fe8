package cpp

import "github.com/trefoil-cl/trefoil/internal/compiler/clc/source"

// evaluator computes the expression of an #if, in 64 bits.
type evaluator struct {
	*preprocessor
	tok    Token
	pos    source.Pos
	failed bool
}

type value struct {
	bits     uint64
	unsigned bool
}

func truth(b bool) value {
	if b {
		return value{bits: 1}
	}
	return value{}
}

func (p *preprocessor) evaluate(l *lexer, pos source.Pos) (holds bool) {
	tokens := l.rest(p.buffer())
	p.within(tokens, pos, func() {
		e := evaluator{preprocessor: p, pos: l.pos()}
		e.advance()
		v := e.expression(true)
		if e.tok.Kind != EOF {
			e.fail("token is not a valid binary operator in a preprocessor expression")
		}
		holds = v.bits != 0 && !e.failed
	})
	p.release(tokens)
	return holds
}

func (e *evaluator) advance() { e.tok = e.next() }

// fail reports the first error, and drops the rest of the line.
func (e *evaluator) fail(message string) {
	if !e.failed {
		if e.failed = true; e.tok.Kind != EOF {
			e.pos = e.tok.Pos
		}
		e.Errorf(e.pos, "%s", message)
	}
	for e.tok.Kind != EOF {
		e.tok = e.read()
	}
}

func (e *evaluator) expect(k Kind) {
	if e.tok.Kind != k {
		e.fail("expected '" + k.String() + "' in preprocessor expression")
	}
	e.advance()
}

// expression reads a conditional expression. Live is false where its value cannot matter.
func (e *evaluator) expression(live bool) value {
	c := e.binary(1, live)
	if e.tok.Kind != Question {
		return c
	}
	e.nest(e.tok.Pos)
	e.advance()
	x := e.expression(live && c.bits != 0)
	e.expect(Colon)
	y := e.expression(live && c.bits == 0)
	e.nesting--
	if c.bits == 0 {
		x.bits = y.bits
	}
	return value{x.bits, x.unsigned || y.unsigned}
}

func (e *evaluator) binary(precedence int, live bool) value {
	x := e.unary(live)
	for e.tok.Kind.Precedence() >= precedence {
		op := e.tok.Kind
		e.advance()
		decided := op == AndAnd && x.bits == 0 || op == OrOr && x.bits != 0
		y := e.binary(op.Precedence()+1, live && !decided)
		if (op == Slash || op == Percent) && y.bits == 0 {
			if y.bits = 1; live {
				e.fail("division by zero in preprocessor expression")
			}
		}
		x = apply(op, x, y)
	}
	return x
}

func apply(op Kind, x, y value) value {
	a, b, unsigned := x.bits, y.bits, x.unsigned || y.unsigned
	less := unsigned && a < b || !unsigned && int64(a) < int64(b)
	switch op {
	case Star:
		a *= b
	case Slash, Percent:
		quotient := a / b
		if !unsigned {
			quotient = uint64(int64(a) / int64(b))
		}
		if a -= quotient * b; op == Slash {
			a = quotient
		}
	case Plus:
		a += b
	case Minus:
		a -= b
	case Amp:
		a &= b
	case Caret:
		a ^= b
	case Pipe:
		a |= b
	case Shl:
		return value{a << b, x.unsigned}
	case Shr:
		if x.unsigned {
			return value{a >> b, true}
		}
		return value{bits: uint64(int64(a) >> b)}
	case Less, GreaterEq:
		return truth(less == (op == Less))
	case LessEq, Greater:
		return truth((less || a == b) == (op == LessEq))
	case Eq, NotEq:
		return truth((a == b) == (op == Eq))
	case AndAnd:
		return truth(a != 0 && b != 0)
	case OrOr:
		return truth(a != 0 || b != 0)
	}
	return value{a, unsigned}
}

func (e *evaluator) unary(live bool) (v value) {
	t := e.tok
	switch text := e.Spell(t); t.Kind {
	case Number:
		n, err := ParseInteger(text)
		if err != nil {
			e.fail(err.Error())
		}
		v = value{n.Value, n.Unsigned || int64(n.Value) < 0}
	case Char:
		n, err := ParseChar(text)
		if err != nil {
			e.fail(err.Error())
		}
		v.bits = uint64(n)
	case Ident:
		if v = truth(text == "true"); text == "defined" {
			v = truth(e.defined())
		}
	case LParen, Plus, Minus, Tilde, Not:
		e.nest(t.Pos)
		e.advance()
		v = e.prefixed(t.Kind, live)
		e.nesting--
		return v
	default:
		e.fail("expected value in preprocessor expression")
	}
	e.advance()
	return v
}

func (e *evaluator) prefixed(op Kind, live bool) value {
	if op == LParen {
		v := e.expression(live)
		for e.tok.Kind == Comma {
			e.advance()
			v = e.expression(live)
		}
		e.expect(RParen)
		return v
	}
	v := e.unary(live)
	switch op {
	case Minus:
		v.bits = -v.bits
	case Tilde:
		v.bits = ^v.bits
	case Not:
		v = truth(v.bits == 0)
	}
	return v
}

func (e *evaluator) defined() bool {
	e.tok = e.read()
	parenthesised := e.tok.Kind == LParen
	if parenthesised {
		e.tok = e.read()
	}
	name := e.tok
	if name.Kind != Ident {
		e.fail("macro name must be an identifier")
	} else if parenthesised {
		if e.tok = e.read(); e.tok.Kind != RParen {
			e.fail("missing ')' after 'defined'")
		}
	}
	return e.macros[name.Name] != nil
}
