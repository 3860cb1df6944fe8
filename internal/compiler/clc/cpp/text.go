package cpp

import (
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

// Text prints the tokens so that Run, with Config.Expanded, reads the same
// ones back on the same lines. It refers to no header and no macro.
func (o *Output) Text() []byte {
	text := make([]byte, 0, 4*len(o.Tokens))
	var line source.Line // that the output is on
	inPragma, known := false, false
	previous := LParen
	for _, t := range o.Tokens[:len(o.Tokens)-1] {
		if t.Kind == Pragma || !inPragma && t.Pos != 0 && (!known || !line.Holds(t.Pos)) {
			next := line
			if t.Pos != 0 {
				next = o.Files.Line(t.Pos)
			}
			gap := next.Number - line.Number
			if known && next.File == line.File && gap >= 0 && gap < 8 && (gap > 0 || t.Kind != Pragma) {
				text = append(text, "\n\n\n\n\n\n\n"[:gap]...)
			} else {
				text = strconv.AppendInt(append(text, "\n# "...), int64(next.Number), 10)
				if next.File != line.File {
					text = appendSpelling(append(text, ' '), quote(next.File))
				}
				text = append(text, '\n')
			}
			line, known = next, true
		}
		switch t.Kind {
		case Pragma:
			inPragma = true
		case PragmaEnd:
			inPragma, known = false, false
		}
		if t.flags&spaced != 0 || !standsAlone(t.Kind) && !standsAlone(previous) {
			text = append(text, ' ')
		}
		text, previous = appendSpelling(text, o.Spell(t)), t.Kind
	}
	return append(text, '\n')
}

// standsAlone reports whether a token never merges with its neighbours.
func standsAlone(k Kind) bool { return k >= LParen && k <= RBrace || k == Comma || k == Semicolon }

// appendSpelling keeps a quotation that macros have built from reading back as a trigraph.
func appendSpelling(text []byte, spelling string) []byte {
	for len(spelling) > 2 && strings.Contains(spelling, "??") {
		spelling = strings.ReplaceAll(spelling, "??", `?\?`)
	}
	return append(text, spelling...)
}
