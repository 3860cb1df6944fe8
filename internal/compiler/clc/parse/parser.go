// Package parse reads preprocessed tokens and checks them in the same pass,
// as C's grammar requires, giving an ast.Unit.
//
// An error abandons the statement or declaration that holds it, so no node is
// ever invalid and one mistake gives one message.
package parse

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// The limits on a translation unit.
const (
	MaxNesting       = 10_000 // of brackets, operators and statements, else-if included
	MaxHeight        = 60_000 // of a chain of operators
	MaxTypeDepth     = 256
	MaxAlignment     = 1 << 16
	MaxObjectBytes   = 1 << 36
	MaxVariableBytes = 128 << 20 // of one variable in the global address space
	MaxRepeats       = 1 << 20   // of values, by all the range designators of a unit
)

// Config is the dialect to parse.
type Config struct {
	Version      int  // 100 to 310
	Generic      bool // a pointer with no address space is generic, and not private
	SingleConsts bool // a floating literal with no suffix is a float
}

type parser struct {
	source.Reporter
	Config
	in      *cpp.Output
	tok     cpp.Token // in.Tokens[at]
	at      int
	nesting int
	library bool // the text is the built-in library's
	unit    *ast.Unit

	abandoning bool

	names    []name
	shadowed []shadow
	depth    int32 // of scopes

	body     *body // nil outside a function
	contract bool  // a*b+c may be fused
	static   bool  // within the initialiser of a Static symbol

	packing  int   // the greatest alignment that "#pragma pack" allows a member, or 0
	packings []int // those that it has pushed

	nodes    []ast.Node
	made     int
	repeats  int64 // see MaxRepeats
	lists    []*ast.Node
	pending  []*ast.Node // the lists under construction, innermost last
	derived  []derivation
	pointers map[pointee]*types.Type
}

// Unit parses and checks a translation unit. Call it within log.Run.
func Unit(in *cpp.Output, config Config, log *source.Log) *ast.Unit {
	p := newParser(in, config, log)
	p.unit, p.contract = &ast.Unit{Files: in.Files}, true
	for p.tok.Kind != cpp.EOF {
		start := p.at
		p.attempt(p.external)
		if p.at == start {
			p.advance()
		}
	}
	return p.unit
}

func newParser(in *cpp.Output, config Config, log *source.Log) *parser {
	p := &parser{Reporter: source.Reporter{Log: log, Files: in.Files}, Config: config, in: in, tok: in.Tokens[0]}
	p.names = make([]name, len(in.Names))
	for i, text := range in.Names {
		p.names[i].predefine(text, config)
	}
	return p
}

func (p *parser) advance() cpp.Token {
	t := p.tok
	if t.Kind != cpp.EOF {
		p.at++
		p.tok = p.in.Tokens[p.at]
	}
	return t
}

func (p *parser) seek(at int) { p.at, p.tok = at, p.in.Tokens[at] }

func (p *parser) peek(ahead int) cpp.Token {
	return p.in.Tokens[min(p.at+ahead, len(p.in.Tokens)-1)]
}

func (p *parser) accept(k cpp.Kind) bool {
	if p.tok.Kind != k {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(k cpp.Kind) {
	if !p.accept(k) {
		p.failExpected("'" + k.String() + "'")
	}
}

func (p *parser) text(t cpp.Token) string { return p.in.Spell(t) }

func (p *parser) keyword() keyword { return p.names[p.tok.Name].keyword }

func (p *parser) atIdentifier() bool { return p.tok.Kind == cpp.Ident && p.keyword() == notKeyword }

func (p *parser) identifier() cpp.Token {
	if !p.atIdentifier() {
		p.failExpected("identifier")
	}
	return p.advance()
}

// abandon leaves the statement or declaration of the innermost attempt.
func (p *parser) abandon() {
	p.abandoning = true
	panic("abandoned")
}

func (p *parser) fail(pos source.Pos, format string, args ...any) {
	p.Errorf(pos, format, args...)
	p.abandon()
}

func (p *parser) failExpected(what string) {
	switch text := p.text(p.tok); {
	case p.tok.Kind == cpp.EOF:
		p.Fatalf(p.tok.Pos, "expected %s at the end of the source", what)
	case p.tok.Kind == cpp.Caret && p.Version >= 200:
		p.fail(p.tok.Pos, "blocks are not supported, since the device has no device-side enqueue")
	case p.tok.Kind != cpp.Stray:
		p.fail(p.tok.Pos, "expected %s before '%s'", what, text)
	case text[0] == '"' || text[0] == '\'':
		p.fail(p.tok.Pos, "missing terminating %c character", text[0])
	default:
		p.fail(p.tok.Pos, "stray %+q in the source", text)
	}
}

func (p *parser) nest() {
	if p.nesting++; p.nesting > MaxNesting {
		p.Fatalf(p.tok.Pos, "nesting is deeper than %d levels", MaxNesting)
	}
}

// attempt parses a statement or declaration, and after an error passes over the rest of it.
func (p *parser) attempt(parse func() *ast.Node) *ast.Node {
	start, nesting, pending, derived, depth, static, body := p.at, p.nesting, len(p.pending), len(p.derived), p.depth, p.static, p.body
	var targets jumpTargets
	if body != nil {
		targets = body.jumpTargets
	}
	defer func() {
		// Recovering any other panic, only to raise it again at each level, would take quadratic time.
		if !p.abandoning {
			return
		}
		p.abandoning, _ = false, recover()
		p.nesting, p.pending, p.derived, p.static, p.body = nesting, p.pending[:pending], p.derived[:derived], static, body
		if body != nil {
			body.jumpTargets = targets
		}
		for p.depth > depth {
			p.closeScope()
		}
		p.skipConstruct(start)
	}()
	return parse()
}

// skipConstruct moves past the statement or declaration that begins at start.
func (p *parser) skipConstruct(start int) {
	failedAt := p.at
	p.seek(start)
	inHeader := p.keyword() == kwFor
	for braces, parens, isBody := 0, 0, false; p.tok.Kind != cpp.EOF; {
		if p.tok.Kind == cpp.RBrace && braces == 0 {
			return
		}
		ended := false
		switch p.advance().Kind {
		case cpp.LParen:
			parens++
		case cpp.RParen:
			parens--
		case cpp.LBrace:
			if braces++; braces == 1 {
				before := p.in.Tokens[max(p.at-2, start)]
				isBody = parens <= 0 && (before.Kind == cpp.RParen || p.names[before.Name].keyword == kwElse)
				inHeader = false
			}
		case cpp.RBrace:
			braces--
			ended = braces == 0 && isBody
		case cpp.Semicolon:
			ended = braces == 0 && (parens <= 0 || !inHeader)
		}
		if ended && p.at > failedAt && p.keyword() != kwElse {
			return
		}
	}
}
