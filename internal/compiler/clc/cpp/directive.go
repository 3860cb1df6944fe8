package cpp

import (
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

// condition is an open #if.
type condition struct {
	pos     source.Pos
	taken   bool // one of its groups has been chosen
	sawElse bool
}

// directive obeys the directive that hash opens.
func (p *preprocessor) directive(hash Token) {
	f := p.file
	l := &f.lexer
	l.directive = true
	t := l.next()
	skip := false
	switch name := p.Spell(t); name {
	case "":
	case "define":
		p.define(l)
	case "undef":
		p.undefine(l)
	case "include":
		p.include(l, t.Pos)
	case "if", "ifdef", "ifndef":
		taken := p.test(l, name, t.Pos)
		p.conditions = append(p.conditions, condition{pos: t.Pos, taken: taken})
		skip = !taken
	case "elif", "elifdef", "elifndef", "else", "endif":
		skip = !p.nextGroup(l, name, t.Pos)
	case "line":
		p.setLine(l, p.expandAll(nil, l.rest(nil), t.Pos), t.Pos)
	case "error":
		p.Errorf(t.Pos, "%s", p.message(l, "#error"))
	case "warning":
		p.Warnf(t.Pos, "%s", p.message(l, "#warning"))
	case "pragma":
		p.pragma(l.rest(nil), hash.Pos)
	case "ident":
	default:
		if t.Kind == Number {
			p.setLine(l, l.rest([]Token{t}), t.Pos)
		} else {
			p.Errorf(t.Pos, "invalid preprocessing directive '#%s'", name)
		}
	}
	l.skipLine()
	if skip {
		p.skipGroups(l)
	}
	l.directive = false
}

func (p *preprocessor) message(l *lexer, otherwise string) string {
	if text := p.Join(l.rest(nil)); text != "" {
		return text
	}
	return otherwise
}

// test evaluates the condition of #if, #elif or one of their def and ndef forms.
func (p *preprocessor) test(l *lexer, directive string, pos source.Pos) bool {
	if !strings.HasSuffix(directive, "def") {
		return p.evaluate(l, pos)
	}
	t, ok := p.macroName(l)
	return ok && (p.macros[t.Name] == nil) == strings.HasSuffix(directive, "ndef")
}

// nextGroup obeys a directive that ends a group, and reports whether the text after it counts.
func (p *preprocessor) nextGroup(l *lexer, directive string, pos source.Pos) bool {
	n := len(p.conditions)
	if n == p.file.conditions {
		p.Errorf(pos, "#%s without #if", directive)
		return true
	}
	if directive == "endif" {
		p.conditions = p.conditions[:n-1]
		return true
	}
	c := &p.conditions[n-1]
	if c.sawElse {
		p.Errorf(pos, "#%s after #else", directive)
	}
	c.sawElse = directive == "else"
	if c.taken {
		return false
	}
	c.taken = c.sawElse || p.test(l, directive, pos)
	return c.taken
}

// skipGroups passes lines up to the next one that counts.
func (p *preprocessor) skipGroups(l *lexer) {
	for depth := 0; l.at < len(l.text); l.skipLine() {
		l.at++
		l.skipSpace()
		if c := l.peek(0); c != '#' && c != '%' || l.next().Kind != Hash {
			continue
		}
		t := l.next()
		switch name := p.Spell(t); name {
		case "if", "ifdef", "ifndef":
			depth++
		case "elif", "elifdef", "elifndef", "else", "endif":
			if depth == 0 && p.nextGroup(l, name, t.Pos) {
				l.skipLine()
				return
			}
			if depth > 0 && name == "endif" {
				depth--
			}
		}
	}
}

func (p *preprocessor) setLine(l *lexer, operands []Token, pos source.Pos) {
	var number uint64
	err := strconv.ErrSyntax
	if len(operands) > 0 {
		number, err = strconv.ParseUint(p.Spell(operands[0]), 10, 31)
	}
	if err != nil {
		p.Errorf(pos, "#line directive requires a positive integer argument")
		return
	}
	name := p.Reporter.Files.Line(pos).File
	if len(operands) > 1 {
		if operands[1].Kind != String {
			p.Errorf(operands[1].Pos, "invalid filename for #line directive")
			return
		}
		name = string(Unquote(nil, p.Spell(operands[1])))
	}
	p.Reporter.Files.Rename(l.pos(), name, int(number))
}
