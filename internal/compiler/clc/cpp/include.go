package cpp

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

// file is a source or header that is being read.
type file struct {
	lexer
	name       string
	conditions int // that were open when it began
}

type header struct {
	name, text string
	once       bool
	disk       fs.FileInfo // nil for an embedded header
}

func (p *preprocessor) enter(name, text string, includer source.Pos) {
	files := p.Reporter.Files
	if files.Size()+len(text) > MaxSourceBytes && !p.Expanded {
		p.Fatalf(includer, "the source and its headers are larger than %d MiB", MaxSourceBytes>>20)
	}
	if p.file != nil {
		p.includers = append(p.includers, p.file)
	}
	f := files.Add(name, text, includer)
	p.file = &file{lexer{p: p, text: f.Text, base: f.Base}, name, len(p.conditions)}
}

// leave ends a file, and reports whether another goes on.
func (p *preprocessor) leave() bool {
	for _, c := range p.conditions[p.file.conditions:] {
		p.Errorf(c.pos, "unterminated conditional directive")
	}
	p.conditions = p.conditions[:p.file.conditions]
	n := len(p.includers)
	if n > 0 {
		p.file, p.includers = p.includers[n-1], p.includers[:n-1]
	}
	return n > 0
}

func (p *preprocessor) include(l *lexer, pos source.Pos) {
	if p.Expanded {
		p.Fatalf(pos, "#include in preprocessed text")
	}
	l.skipSpace()
	at := l.pos()
	name, quoted, ok := l.literalHeaderName()
	if !ok {
		if name, quoted, ok = p.headerName(l.rest(nil), at); !ok {
			return
		}
	}
	h := p.find(name, quoted, at)
	p.inclusions++
	switch {
	case h == nil:
		p.Fatalf(at, "'%s' file not found", name)
	case len(p.includers) >= MaxIncludeDepth:
		p.Fatalf(at, "#include is nested deeper than %d levels", MaxIncludeDepth)
	case p.inclusions > MaxInclusions:
		p.Fatalf(at, "more than %d inclusions", MaxInclusions)
	case !p.isSpent(h):
		p.enter(h.name, h.text, pos)
	}
}

// isSpent reports whether "#pragma once" has marked a header, under any of the paths that lead to its file.
func (p *preprocessor) isSpent(h *header) bool {
	if !h.once && h.disk != nil {
		h.once = slices.ContainsFunc(p.onceFiles, func(f fs.FileInfo) bool { return f.Size() == h.disk.Size() && os.SameFile(f, h.disk) })
	}
	return h.once
}

// literalHeaderName reads <name>, in which quotes and comments mean nothing.
func (l *lexer) literalHeaderName() (name string, quoted, ok bool) {
	if l.peek(0) != '<' {
		return "", false, false
	}
	n := strings.IndexAny(l.text[l.at:], ">\n")
	if n < 0 || l.peek(n) != '>' {
		return "", false, false
	}
	name = l.text[l.at+1 : l.at+n]
	l.at += n + 1
	return name, false, true
}

func (p *preprocessor) headerName(tokens []Token, pos source.Pos) (name string, quoted, ok bool) {
	if len(tokens) > 0 && tokens[0].Kind == Ident {
		tokens = p.expandAll(nil, tokens, pos)
	}
	switch n := len(tokens); {
	case n > 0 && tokens[0].Kind == String:
		name = p.Spell(tokens[0])
		return name[1 : len(name)-1], true, true
	case n > 2 && tokens[0].Kind == Less && tokens[n-1].Kind == Greater:
		return p.Join(tokens[1 : n-1]), false, true
	}
	p.Errorf(pos, `expected "FILENAME" or <FILENAME>`)
	return "", false, false
}

// find looks among the embedded headers, beside the including file if the name
// is quoted, in the -I directories, and last in the working directory.
func (p *preprocessor) find(name string, quoted bool, pos source.Pos) *header {
	if p.headers == nil {
		p.headers = map[string]*header{}
		for given, text := range p.Headers {
			// Of several spellings of one path, the shortest wins, whatever the map's order.
			clean := path.Clean(given)
			if h := p.headers[clean]; h == nil || len(given) < len(h.name) || len(given) == len(h.name) && given < h.name {
				p.headers[clean] = &header{name: given, text: text}
			}
		}
		for clean, h := range p.headers {
			h.name = clean
		}
	}
	beside := path.Join(path.Dir(filepath.ToSlash(p.file.name)), name)
	for _, embedded := range [...]string{beside, path.Clean(name)} {
		if h := p.headers[embedded]; h != nil && h.disk == nil {
			return h
		}
	}
	var places []string
	if !filepath.IsAbs(name) {
		if quoted {
			places = append(places, beside)
		}
		for _, dir := range p.IncludeDirs {
			places = append(places, filepath.Join(dir, name))
		}
	}
	for _, place := range append(places, filepath.Clean(name)) {
		h, known := p.headers[place]
		if !known {
			h = p.load(place, pos)
			p.headers[place] = h
		}
		if h != nil {
			return h
		}
	}
	return nil
}

// load reads a regular file, or returns nil. Opening a pipe or a device could block for ever.
func (p *preprocessor) load(name string, pos source.Pos) *header {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if info.Size() > MaxSourceBytes {
		p.Fatalf(pos, "'%s' is larger than %d MiB", name, MaxSourceBytes>>20)
	}
	var text strings.Builder
	f, err := os.Open(name)
	if err == nil {
		defer f.Close()
		text.Grow(int(info.Size()))
		_, err = io.Copy(&text, io.LimitReader(f, info.Size()))
	}
	if err != nil {
		p.Fatalf(pos, "cannot read header: %v", err)
	}
	return &header{name: name, text: text.String(), disk: info}
}
