// Package cpp is the preprocessor. It turns a source and its headers into one
// slice of pointer-free tokens.
//
// Tokens come from a stack of files, and above that from a stack of macro
// expansions. A macro is disabled while its expansion is on the stack, and its
// name, if read then, is painted so that it is never expanded later.
package cpp

import (
	"io/fs"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

// The limits on a translation unit.
const (
	MaxSourceBytes  = 64 << 20 // a header counts each time it is included
	MaxIncludeDepth = 200
	MaxInclusions   = 20_000
	MaxNesting      = 1000     // of macro calls in arguments, and of brackets in #if
	MaxUseTokens    = 4 << 20  // that one use of a macro makes, intermediate ones included
	MaxMacroTokens  = 16 << 20 // that all uses make
)

// Config is what the preprocessor knows besides the source.
type Config struct {
	Macros      []Definition
	IncludeDirs []string
	Headers     map[string]string // found before any file
	// Predefined returns what follows a predefined macro's name in its #define.
	// It is asked once about each name that the source uses.
	Predefined func(name string) (definition string, ok bool)
	// Supports answers __has_attribute and its like, and "extension" for an extension pragma.
	Supports func(question, name string) bool
	// Expanded says that the source came from Output.Text, so that no name is a macro.
	Expanded bool
}

// Definition is a -D or -U option.
type Definition struct {
	Text     string // what would follow #define or #undef
	Undefine bool
}

type preprocessor struct {
	Output
	source.Reporter
	*Config

	numbers map[string]Name
	macros  []*macro // by Name
	pushed  map[Name][]*macro

	file       *file
	includers  []*file
	conditions []condition
	headers    map[string]*header
	onceFiles  []fs.FileInfo // those that "#pragma once" has marked
	inclusions int

	expansions []expansion
	unread     Token // EOF if none
	spare      [][]Token
	nesting    int
	made       int // tokens made by macros so far
	madeBefore int // and before the current use
	counter    int
}

// Run preprocesses a source. Call it within log.Run.
func Run(name, text string, config *Config, log *source.Log) *Output {
	files := new(source.Set)
	p := &preprocessor{Reporter: source.Reporter{Log: log, Files: files}, Config: config}
	p.enter(name, text, 0)
	names := min(len(text)/16+16, 4096)
	p.numbers = make(map[string]Name, names)
	p.Names, p.macros = make([]string, 1, names), make([]*macro, 1, names)
	for _, d := range config.Macros {
		f := files.Add("<command line>", d.Text, 0)
		l := lexer{p: p, text: f.Text, base: f.Base, directive: true}
		if d.Undefine {
			p.undefine(&l)
		} else {
			p.define(&l)
		}
	}
	tokens := make([]Token, 0, len(text)/3+8)
	for {
		t := p.next()
		if len(tokens) == cap(tokens) {
			// Doubling copies far less than append does for a long slice.
			tokens = append(make([]Token, 0, 2*len(tokens)), tokens...)
		}
		tokens = append(tokens, t)
		if t.Kind == EOF {
			return &Output{Tokens: tokens, Names: p.Names, Files: files}
		}
	}
}

func (p *preprocessor) intern(text string) Name {
	if n, ok := p.numbers[text]; ok {
		return n
	}
	n := Name(len(p.Names))
	p.numbers[text] = n
	p.Names, p.macros = append(p.Names, text), append(p.macros, nil)
	if isLetter(text[0]) && !p.Expanded {
		p.predefine(n, text)
	}
	return n
}

func (p *preprocessor) predefine(n Name, text string) {
	if computed := computedMacro(text); computed != notComputed {
		p.macros[n] = &macro{computed: computed}
	} else if definition, ok := p.Predefined(text); ok {
		p.macros[n] = p.readMacro(&lexer{p: p, text: definition}, 0)
	}
}

// fromFile returns the next token of the files, after obeying any directives before it.
func (p *preprocessor) fromFile() (t Token, ok bool) {
	t, p.madeBefore = p.file.next(), p.made
	switch {
	case t.Kind == Hash && t.flags&firstOnLine != 0:
		p.directive(t)
		return t, false
	case t.Kind == EOF:
		return t, !p.leave()
	}
	return t, true
}
