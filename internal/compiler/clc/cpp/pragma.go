package cpp

import (
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

// pragmaOperator reads the operand of _Pragma, and obeys it.
func (p *preprocessor) pragmaOperator(use Token) {
	p.nest(use.Pos)
	open, text, end := p.next(), p.next(), p.next()
	p.nesting--
	if open.Kind != LParen || text.Kind != String || end.Kind != RParen {
		p.Errorf(use.Pos, "_Pragma takes a parenthesized string literal")
		return
	}
	spelling := p.Spell(text)
	p.spend(len(spelling), use.Pos)
	l := lexer{p: p, text: strings.ReplaceAll(strings.ReplaceAll(spelling[1:len(spelling)-1], `\"`, `"`), `\\`, `\`)}
	tokens := l.rest(nil)
	for i := range tokens {
		tokens[i].Pos = use.Pos
	}
	p.pragma(tokens, use.Pos)
}

// pragma obeys a pragma, or passes it to the parser. Unknown ones are ignored.
func (p *preprocessor) pragma(tokens []Token, pos source.Pos) {
	word := func(i int) string {
		if i < len(tokens) {
			return p.Spell(tokens[i])
		}
		return ""
	}
	switch first := word(0); first {
	case "once":
		if h := p.headers[p.file.name]; h != nil && !h.once {
			if h.once = true; h.disk != nil {
				p.onceFiles = append(p.onceFiles, h.disk)
			}
		}
	case "unroll", "nounroll", "pack":
		tokens[0].flags |= painted
		p.forward(tokens, pos)
	case "push_macro", "pop_macro":
		if len(word(2)) > 2 && tokens[2].Kind == String {
			p.stackMacro(strings.Trim(word(2), `"`), first == "push_macro")
		}
	case "OPENCL", "STDC":
		switch name, action := word(2), word(4); word(1) {
		case "FP_CONTRACT":
			for i := range tokens {
				tokens[i].flags |= painted
			}
			p.forward(tokens, pos)
		case "EXTENSION":
			if word(3) != ":" || action != "enable" && action != "disable" {
				p.Warnf(pos, "expected '#pragma OPENCL EXTENSION name : enable' or 'disable'; ignoring it")
			} else if action == "enable" && name != "all" && !p.Supports("extension", name) {
				p.Warnf(tokens[2].Pos, "unsupported OpenCL extension '%s'; ignoring it", name)
			}
		}
	}
}

func (p *preprocessor) forward(tokens []Token, pos source.Pos) {
	framed := append(p.buffer(), Token{Kind: Pragma, Pos: pos})
	framed = append(append(framed, tokens...), Token{Kind: PragmaEnd, Pos: pos})
	p.expansions = append(p.expansions, expansion{tokens: framed})
}

func (p *preprocessor) stackMacro(spelling string, push bool) {
	if spelling == "" || !isLetter(spelling[0]) {
		return
	}
	if p.pushed == nil {
		p.pushed = map[Name][]*macro{}
	}
	name := p.intern(spelling)
	if stack := p.pushed[name]; push {
		p.pushed[name] = append(stack, p.macros[name])
	} else if n := len(stack); n > 0 {
		p.macros[name], p.pushed[name] = stack[n-1], stack[:n-1]
	}
}
