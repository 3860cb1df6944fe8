package cpp

import (
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

// expansion is a list of tokens that is being read.
type expansion struct {
	tokens []Token
	at     int
	macro  *macro // enabled again when the list ends
	closed bool   // its end reads as EOF, and whoever pushed it pops it
}

func (p *preprocessor) buffer() []Token {
	if n := len(p.spare); n > 0 {
		b := p.spare[n-1]
		p.spare = p.spare[:n-1]
		return b
	}
	return make([]Token, 0, 16)
}

func (p *preprocessor) release(b []Token) { p.spare = append(p.spare, b[:0]) }

// spend charges tokens against the limits on expansion.
func (p *preprocessor) spend(tokens int, pos source.Pos) {
	p.made += tokens
	if p.made-p.madeBefore > MaxUseTokens {
		p.Fatalf(pos, "macro expansion makes more than %d tokens", MaxUseTokens)
	}
	if p.made > MaxMacroTokens {
		p.Fatalf(pos, "macro expansions make more than %d tokens in all", MaxMacroTokens)
	}
}

func (p *preprocessor) nest(pos source.Pos) {
	if p.nesting++; p.nesting > MaxNesting {
		p.Fatalf(pos, "nesting is deeper than %d levels", MaxNesting)
	}
}

// read returns the next token without expanding it.
func (p *preprocessor) read() Token {
	if t := p.unread; t.Kind != EOF {
		p.unread.Kind = EOF
		return t
	}
	for {
		n := len(p.expansions)
		if n == 0 {
			if t, ok := p.fromFile(); ok {
				return t
			}
			continue
		}
		e := &p.expansions[n-1]
		if e.at < len(e.tokens) {
			t := e.tokens[e.at]
			e.at++
			if m := p.macros[t.Name]; m != nil && m.disabled {
				t.flags |= painted
			}
			return t
		}
		if e.closed {
			return Token{}
		}
		if e.macro != nil {
			e.macro.disabled = false
		}
		p.release(e.tokens)
		p.expansions = p.expansions[:n-1]
	}
}

// next returns the next token that is not a macro's use.
func (p *preprocessor) next() Token {
	var space tokenFlags
	for {
		t := p.read()
		t.flags |= space
		m := p.macros[t.Name]
		if m == nil || t.flags&painted != 0 {
			return t
		}
		space = t.flags & spaced
		switch {
		case m.computed == computedPragma:
			p.pragmaOperator(t)
		case m.computed != notComputed:
			p.nest(t.Pos)
			t = p.compute(m.computed, t)
			p.nesting--
			return t
		case !m.takesArgs:
			p.substitute(m, t, nil, nil)
		default:
			if open := p.read(); open.Kind != LParen {
				p.unread = open
				return t
			}
			var few [8]argument
			tokens, args, ok := p.collect(m, t, few[:0])
			if ok {
				p.substitute(m, t, tokens, args)
			}
			p.release(tokens)
		}
	}
}

// within makes tokens the whole input while work runs. Work must read up to EOF.
func (p *preprocessor) within(tokens []Token, pos source.Pos, work func()) {
	p.nest(pos)
	p.expansions = append(p.expansions, expansion{tokens: tokens, closed: true})
	work()
	p.expansions = p.expansions[:len(p.expansions)-1]
	p.nesting--
}

// expandAll appends the full expansion of tokens to out.
func (p *preprocessor) expandAll(out, tokens []Token, pos source.Pos) []Token {
	p.within(tokens, pos, func() {
		for t := p.next(); t.Kind != EOF; t = p.next() {
			out = append(out, t)
		}
	})
	return out
}

// argument is a range of the tokens that collect returns.
type argument struct {
	start, end int32
	// The range of its expansion, in another list.
	expandedStart, expandedEnd int32
	expanded                   bool
}

// collect reads a macro's arguments, from after the opening parenthesis.
func (p *preprocessor) collect(m *macro, use Token, args []argument) ([]Token, []argument, bool) {
	tokens, start := p.buffer(), int32(0)
	for depth := 0; depth >= 0; {
		t := p.read()
		switch t.Kind {
		case EOF:
			p.Errorf(use.Pos, "unterminated invocation of macro '%s'", p.Spell(use))
			return tokens, nil, false
		case LParen:
			depth++
		case RParen:
			depth--
		}
		if depth < 0 || depth == 0 && t.Kind == Comma && (!m.variadic || len(args) < m.params-1) {
			args = append(args, argument{start: start, end: int32(len(tokens))})
			start = int32(len(tokens))
		} else {
			tokens = append(tokens, t)
		}
	}
	p.spend(len(tokens), use.Pos)
	if m.variadic && len(args) == m.params-1 {
		args = append(args, argument{})
	}
	if len(args) == m.params || m.params == 0 && len(args) == 1 && len(tokens) == 0 {
		return tokens, args, true
	}
	amount := "few"
	if len(args) > m.params {
		amount = "many"
	}
	p.Errorf(use.Pos, "too %s arguments provided to macro '%s'", amount, p.Spell(use))
	p.Notef(m.pos, "macro '%s' defined here", p.Spell(use))
	return tokens, nil, false
}

// substitute pushes a macro's body, with its arguments in place and # and ## applied.
func (p *preprocessor) substitute(m *macro, use Token, tokens []Token, args []argument) {
	out, expanded := p.buffer(), p.buffer()
	p.spend(len(m.body)+1, use.Pos)
	for i := 0; i < len(m.body); i++ {
		t, start := m.body[i], len(out)
		pasting := t.Kind == HashHash
		if pasting {
			i++
			t = m.body[i]
		}
		t.Pos = use.Pos
		switch {
		case t.Kind == Hash && m.takesArgs:
			i++
			a := args[m.body[i].Name]
			out = append(out, p.respell(t, String, p.stringify(tokens[a.start:a.end])))
		case t.Kind != parameter:
			out = append(out, t)
		default:
			a := &args[t.Name]
			actual := tokens[a.start:a.end]
			switch {
			case pasting && m.variadic && int(t.Name) == m.params-1 && start > 0 && out[start-1].Kind == Comma:
				// GNU's ", ## __VA_ARGS__" drops the comma when nothing follows it.
				if pasting = false; len(actual) == 0 {
					out[start-1] = Token{Kind: placemarker}
				}
			case pasting || i+1 < len(m.body) && m.body[i+1].Kind == HashHash:
				if len(actual) == 0 {
					out = append(out, Token{Kind: placemarker})
				}
			case p.mentionsMacro(actual):
				if !a.expanded {
					a.expanded, a.expandedStart = true, int32(len(expanded))
					expanded = p.expandAll(expanded, actual, use.Pos)
					a.expandedEnd = int32(len(expanded))
				}
				actual = expanded[a.expandedStart:a.expandedEnd]
			}
			p.spend(len(actual), use.Pos)
			if out = append(out, actual...); len(out) > start {
				out[start].flags = out[start].flags&^spaced | t.flags&spaced
			}
		}
		if pasting && start > 0 {
			out = p.paste(out, start, use.Pos)
		}
	}
	p.release(expanded)
	if m.pastes {
		out = dropPlacemarkers(out)
	}
	if len(out) > 0 {
		out[0].flags &^= spaced
	}
	m.disabled = true
	p.expansions = append(p.expansions, expansion{tokens: out, macro: m})
}

func (p *preprocessor) mentionsMacro(tokens []Token) bool {
	for _, t := range tokens {
		if p.macros[t.Name] != nil {
			return true
		}
	}
	return false
}

func dropPlacemarkers(tokens []Token) []Token {
	kept := tokens[:0]
	for _, t := range tokens {
		if t.Kind != placemarker {
			kept = append(kept, t)
		}
	}
	return kept
}

// paste joins tokens[at] to the token before it.
func (p *preprocessor) paste(tokens []Token, at int, pos source.Pos) []Token {
	left, right := tokens[at-1], tokens[at]
	joined := left
	if left.Kind == placemarker {
		joined = right
	} else if right.Kind != placemarker {
		l := lexer{p: p, text: p.Spell(left) + p.Spell(right)}
		p.spend(len(l.text)/8, pos)
		if l.text != "/*" {
			joined = l.next()
		}
		if l.at < len(l.text) || joined.Kind == EOF {
			p.Errorf(pos, "pasting formed '%s', an invalid preprocessing token", l.text)
			return tokens
		}
		joined.Pos = pos
	}
	joined.flags = joined.flags&painted | left.flags&spaced
	tokens[at-1] = joined
	return append(tokens[:at], tokens[at+1:]...)
}

func (p *preprocessor) stringify(tokens []Token) string {
	var text strings.Builder
	text.WriteByte('"')
	for i, t := range tokens {
		if i > 0 && t.flags&spaced != 0 {
			text.WriteByte(' ')
		}
		spelling := p.Spell(t)
		p.spend(len(spelling)/8, t.Pos)
		if t.Kind == String || t.Kind == Char {
			spelling = escape(spelling)
		}
		text.WriteString(spelling)
	}
	text.WriteByte('"')
	return text.String()
}

func escape(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `"`, `\"`)
}

func quote(s string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(escape(s), "\n", `\n`), "\r", `\r`) + `"`
}
