package source

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	maxErrors    = 20
	maxWarnings  = 100
	maxIncluders = 8
	maxMessage   = 1000
	excerptReach = 100 // bytes of the source line shown on each side of the caret
)

// Log collects diagnostics in clang's format.
type Log struct {
	Quiet  bool // drop warnings
	Strict bool // turn warnings into errors

	text             strings.Builder
	errors, warnings int
	dropNotes        bool
	firstError       string
}

// abort is the panic that ends a compilation; Run recovers it.
type abort struct{}

// Run calls work, and reports whether there has been no error. A panic within
// work is the compiler's own bug, and is logged as such.
func (l *Log) Run(work func()) (ok bool) {
	defer func() {
		if r := recover(); r != nil && r != (abort{}) {
			l.add(nil, 0, "error", fmt.Sprintf("internal compiler error: %v", r))
		}
		ok = l.errors == 0
	}()
	work()
	return
}

// Failed reports whether there has been an error.
func (l *Log) Failed() bool { return l.errors > 0 }

// FirstError is the first line of the first error.
func (l *Log) FirstError() string { return l.firstError }

func (l *Log) String() string { return l.text.String() }

// Reporter writes to a Log about the positions of one Set.
type Reporter struct {
	*Log
	Files *Set
}

// Errorf reports an error. It ends the compilation if there are too many.
func (r Reporter) Errorf(p Pos, format string, args ...any) {
	r.add(r.Files, p, "error", fmt.Sprintf(format, args...))
	if r.errors >= maxErrors {
		r.Fatalf(0, "too many errors; stopping now")
	}
}

// Fatalf reports an error and ends the compilation.
func (r Reporter) Fatalf(p Pos, format string, args ...any) {
	r.add(r.Files, p, "fatal error", fmt.Sprintf(format, args...))
	panic(abort{})
}

// Warnf reports a warning.
func (r Reporter) Warnf(p Pos, format string, args ...any) {
	switch {
	case r.Quiet || r.warnings >= maxWarnings:
		r.dropNotes = true
	case r.Strict:
		r.Errorf(p, format, args...)
	default:
		r.warnings++
		r.add(r.Files, p, "warning", fmt.Sprintf(format, args...))
	}
}

// Notef adds a place to the last diagnostic.
func (r Reporter) Notef(p Pos, format string, args ...any) {
	if !r.dropNotes && p != 0 {
		r.add(r.Files, p, "note", fmt.Sprintf(format, args...))
	}
}

func (l *Log) add(files *Set, p Pos, severity, message string) {
	l.dropNotes = false
	if len(message) > maxMessage {
		message = message[:maxMessage] + "..."
	}
	heading, excerpt := severity+": "+printable(message), ""
	if p != 0 && files != nil {
		f, line := files.file(p), files.Line(p)
		l.writeIncluders(files, f.includer, maxIncluders)
		heading = fmt.Sprintf("%s:%d:%d: %s", printable(line.File), line.Number, p-line.Start+1, heading)
		text := f.Text[line.Start-f.Base : min(int(line.End-f.Base), len(f.Text))]
		excerpt = markColumn(strings.TrimSuffix(text, "\n"), int(p-line.Start))
	}
	if strings.HasSuffix(severity, "error") {
		if l.errors++; l.errors == 1 {
			l.firstError = heading
		}
	}
	l.text.WriteString(heading + "\n" + excerpt)
}

func (l *Log) writeIncluders(files *Set, p Pos, levels int) {
	if p != 0 && levels > 0 {
		l.writeIncluders(files, files.file(p).includer, levels-1)
		line := files.Line(p)
		fmt.Fprintf(&l.text, "In file included from %s:%d:\n", printable(line.File), line.Number)
	}
}

// markColumn returns the line, shortened if it is long, with a caret on a second line.
func markColumn(line string, column int) string {
	column = min(column, len(line))
	before, after := line[:column], line[column:]
	if len(before) > excerptReach {
		before = "..." + before[len(before)-excerptReach:]
	}
	if len(after) > excerptReach {
		after = after[:excerptReach] + "..."
	}
	before = printable(before)
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return before + printable(after) + "\n" + indent + "^\n"
}

// printable keeps a log valid UTF-8, and free of NULs and terminal controls, whatever the source holds.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' || r == 0x7f {
			return utf8.RuneError
		}
		return r
	}, s)
}
