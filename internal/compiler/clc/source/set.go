// Package source holds the text of one translation unit, turns positions in it
// into file names and lines, and formats diagnostics.
package source

import (
	"slices"
	"sort"
	"strings"
	"sync"
)

// Pos is a byte in one of a Set's files. Zero is no position.
type Pos uint32

// File is one inclusion of a text.
type File struct {
	Name     string
	Text     string // with line splices removed
	Base     Pos    // the position of Text[0]
	includer Pos
	splices  []int32 // where a line starts with no newline before it
	lines    []int32 // where each line starts; built on first use
	indexed  sync.Once
	renames  []rename
}

// rename is the effect of a #line directive.
type rename struct {
	from  int // the first line affected, counted from 0
	shift int
	name  string
}

// Set is the files of a translation unit. Once complete, it is safe for concurrent use.
type Set struct {
	files []*File
	size  int
}

// Size is the number of bytes added so far.
func (s *Set) Size() int { return s.size }

// Add registers a text, as people save it, that the directive at includer asked for.
func (s *Set) Add(name, text string, includer Pos) *File {
	f := &File{Name: name, Base: Pos(s.size + 1), includer: includer}
	f.Text, f.splices = removeSplices(normalise(text))
	s.size += len(text) + 1
	s.files = append(s.files, f)
	return f
}

func normalise(text string) string {
	text = strings.TrimRight(strings.TrimPrefix(text, "\xef\xbb\xbf"), "\x00\x1a")
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if strings.Contains(text, "??") {
		text = strings.NewReplacer("??=", "#", "??(", "[", "??/", `\`, "??)", "]", "??'", "^",
			"??<", "{", "??!", "|", "??>", "}", "??-", "~").Replace(text)
	}
	return text
}

// removeSplices joins lines that end in a backslash, so that the lexer need not know of them.
func removeSplices(text string) (string, []int32) {
	var joined strings.Builder
	var splices []int32
	copied := 0
	for i := 0; ; {
		n := strings.IndexByte(text[i:], '\\')
		if n < 0 {
			break
		}
		backslash := i + n
		for i = backslash + 1; i < len(text) && (text[i] == ' ' || text[i] == '\t'); {
			i++
		}
		if i < len(text) && text[i] == '\n' {
			if copied == 0 {
				joined.Grow(len(text))
			}
			joined.WriteString(text[copied:backslash])
			splices = append(splices, int32(joined.Len()))
			copied = i + 1
		}
	}
	if splices == nil {
		return text, nil
	}
	joined.WriteString(text[copied:])
	return joined.String(), splices
}

func (s *Set) file(p Pos) *File {
	return s.files[sort.Search(len(s.files), func(i int) bool { return s.files[i].Base > p })-1]
}

func (f *File) findLines() {
	f.lines = make([]int32, 1, strings.Count(f.Text, "\n")+len(f.splices)+1)
	for at := 0; ; {
		n := strings.IndexByte(f.Text[at:], '\n')
		if n < 0 {
			break
		}
		at += n + 1
		f.lines = append(f.lines, int32(at))
	}
	if f.splices != nil {
		f.lines = append(f.lines, f.splices...)
		slices.Sort(f.lines)
	}
}

// line returns the line that holds p, counted from 0.
func (f *File) line(p Pos) int {
	f.indexed.Do(f.findLines)
	offset := int32(p - f.Base)
	return sort.Search(len(f.lines), func(i int) bool { return f.lines[i] > offset }) - 1
}

// Rename gives the line after p another number and file name.
func (s *Set) Rename(p Pos, name string, line int) {
	f := s.file(p)
	from := f.line(p) + 1
	f.renames = append(f.renames, rename{from, line - from - 1, name})
}

// Line is a line of source, under the name and number that #line directives give it.
type Line struct {
	File       string
	Number     int
	Start, End Pos // it holds the positions from Start up to but not including End
}

// Holds reports whether p is on the line.
func (l *Line) Holds(p Pos) bool { return p >= l.Start && p < l.End }

// Line returns the line that holds p, which is not zero.
func (s *Set) Line(p Pos) Line {
	f := s.file(p)
	n := f.line(p)
	l := Line{f.Name, n + 1, f.Base + Pos(f.lines[n]), f.Base + Pos(len(f.Text)) + 1}
	if n+1 < len(f.lines) {
		l.End = f.Base + Pos(f.lines[n+1])
	}
	if i := sort.Search(len(f.renames), func(i int) bool { return f.renames[i].from > n }); i > 0 {
		l.File, l.Number = f.renames[i-1].name, l.Number+f.renames[i-1].shift
	}
	return l
}
