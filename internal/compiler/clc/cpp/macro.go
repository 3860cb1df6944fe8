package cpp

import (
	"slices"
	"strconv"
	"time"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

type macro struct {
	body      []Token
	params    int
	pos       source.Pos
	takesArgs bool
	variadic  bool
	pastes    bool
	disabled  bool
	computed  computed
}

// computed names a macro that has no fixed body.
type computed uint8

const (
	notComputed computed = iota
	computedFile
	computedLine
	computedCounter
	computedDate
	computedTime
	computedPragma
	computedQuestion // __has_include and its like
)

func computedMacro(name string) computed {
	switch name {
	case "__FILE__":
		return computedFile
	case "__LINE__":
		return computedLine
	case "__COUNTER__":
		return computedCounter
	case "__DATE__":
		return computedDate
	case "__TIME__":
		return computedTime
	case "_Pragma":
		return computedPragma
	case "__has_include", "__has_attribute", "__has_builtin", "__has_feature", "__has_extension":
		return computedQuestion
	}
	return notComputed
}

// compute returns the one token that a computed macro, used at t, stands for.
func (p *preprocessor) compute(c computed, t Token) Token {
	number := func(n int) Token { return p.respell(t, Number, strconv.Itoa(n)) }
	switch c {
	case computedFile:
		return p.respell(t, String, quote(p.lineOf(t).File))
	case computedLine:
		return number(p.lineOf(t).Number)
	case computedCounter:
		p.counter++
		return number(p.counter - 1)
	case computedDate:
		return p.respell(t, String, time.Now().Format(`"Jan _2 2006"`))
	case computedTime:
		return p.respell(t, String, time.Now().Format(`"15:04:05"`))
	}
	if p.answer(t) {
		return number(1)
	}
	return number(0)
}

func (p *preprocessor) lineOf(t Token) source.Line {
	if t.Pos == 0 {
		t.Pos = p.file.pos()
	}
	return p.Reporter.Files.Line(t.Pos)
}

func (p *preprocessor) respell(t Token, k Kind, text string) Token {
	p.spend(len(text)/8, t.Pos)
	t.Kind, t.Name = k, p.intern(text)
	return t
}

// answer reads the operand of __has_include or its like.
func (p *preprocessor) answer(question Token) bool {
	name := p.Spell(question)
	if p.read().Kind != LParen {
		p.Errorf(question.Pos, "missing '(' after '%s'", name)
		return false
	}
	operand, _, ok := p.collect(&macro{params: 1, variadic: true}, question, nil)
	if !ok {
		return false
	}
	if name != "__has_include" {
		return p.Supports(name, p.Join(operand))
	}
	path, quoted, ok := p.headerName(operand, question.Pos)
	return ok && p.find(path, quoted, question.Pos) != nil
}

func (p *preprocessor) macroName(l *lexer) (Token, bool) {
	t := l.next()
	switch {
	case t.Kind == EOF:
		p.Errorf(t.Pos, "macro name missing")
	case t.Kind != Ident:
		p.Errorf(t.Pos, "macro name must be an identifier")
	case p.Spell(t) == "defined":
		p.Errorf(t.Pos, "'defined' cannot be used as a macro name")
	default:
		return t, true
	}
	return t, false
}

func (p *preprocessor) undefine(l *lexer) {
	if t, ok := p.macroName(l); ok {
		p.macros[t.Name] = nil
	}
}

func (p *preprocessor) define(l *lexer) {
	t, ok := p.macroName(l)
	if !ok {
		return
	}
	m := p.readMacro(l, t.Pos)
	// A predefined constant, which has no position, may be one that the program has always defined itself.
	if old := p.macros[t.Name]; old != nil && m != nil && !old.equals(m) && (old.pos != 0 || old.computed != notComputed) {
		p.Warnf(t.Pos, "'%s' macro redefined", p.Spell(t))
		p.Notef(old.pos, "previous definition is here")
	}
	p.macros[t.Name] = m
}

func (m *macro) equals(other *macro) bool {
	return m.params == other.params && m.takesArgs == other.takesArgs && m.computed == other.computed &&
		slices.EqualFunc(m.body, other.body, func(a, b Token) bool { return a.Kind == b.Kind && a.Name == b.Name })
}

// readMacro reads what follows a macro's name. It returns nil after an error.
func (p *preprocessor) readMacro(l *lexer, pos source.Pos) *macro {
	m := &macro{pos: pos, takesArgs: l.peek(0) == '('}
	var params map[Name]Name
	if m.takesArgs {
		l.next()
		params = map[Name]Name{}
		if !p.readParams(l, m, params) {
			return nil
		}
	}
	body := l.rest(p.buffer())
	m.body = slices.Clone(body)
	p.release(body)
	for i := range m.body {
		t := &m.body[i]
		if number, ok := params[t.Name]; ok {
			t.Kind, t.Name = parameter, number
		}
	}
	for i, t := range m.body {
		last := i == len(m.body)-1
		switch {
		case t.Kind == HashHash && (i == 0 || last):
			p.Errorf(t.Pos, "'##' cannot appear at either end of a macro expansion")
			return nil
		case t.Kind == HashHash:
			m.pastes = true
		case t.Kind == Hash && m.takesArgs && (last || m.body[i+1].Kind != parameter):
			p.Errorf(t.Pos, "'#' is not followed by a macro parameter")
			return nil
		}
	}
	return m
}

func (p *preprocessor) readParams(l *lexer, m *macro, params map[Name]Name) bool {
	t := l.next()
	if t.Kind == RParen {
		return true
	}
	for ; ; t = l.next() {
		name := t.Name
		if m.variadic = t.Kind == Ellipsis; m.variadic {
			name = p.intern("__VA_ARGS__")
		} else if t.Kind != Ident {
			p.Errorf(t.Pos, "invalid token in macro parameter list")
			return false
		}
		if _, ok := params[name]; ok {
			p.Errorf(t.Pos, "duplicate macro parameter name '%s'", p.Names[name])
			return false
		}
		params[name] = Name(m.params)
		m.params++
		if t = l.next(); t.Kind == Ellipsis && !m.variadic {
			m.variadic, t = true, l.next()
		}
		if t.Kind == RParen {
			return true
		}
		if t.Kind != Comma || m.variadic {
			p.Errorf(t.Pos, "missing ')' in macro parameter list")
			return false
		}
	}
}
