package builtin

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// wordSets are the abbreviations that a header may use.
var wordSets = map[string]string{
	"floats":     "float,double",
	"reals":      "floats,half",
	"signeds":    "char,short,int,long",
	"unsigneds":  "uchar,ushort,uint,ulong",
	"integers":   "signeds,unsigneds",
	"numbers":    "integers,reals",
	"vectors":    "2,3,4,8,16",
	"any":        ",vectors",
	"writable":   "__global,__local,__private,__generic",
	"readable":   "writable,__constant",
	"shared":     "__global,__local",
	"images":     "image1d_t,image1d_buffer_t,image1d_array_t,image2d_t,image2d_array_t,image3d_t",
	"combinings": "reduce,scan_inclusive,scan_exclusive",
	"directions": "_rtz,_rtp,_rtn",
	"roundings":  ",_rte,directions",
}

// word is a value of a variable, with the part of a type that it names, if any.
type word struct {
	text string
	Type
}

func newWord(text string) word { return word{text, named(text)} }

func kindWord(k types.Kind) word { return word{types.Of(k).String(), Type{Kind: k}} }

func appendWords(words []word, list string) []word {
	for text := range strings.SplitSeq(list, ",") {
		if set, ok := wordSets[text]; ok {
			words = appendWords(words, set)
		} else {
			words = append(words, newWord(text))
		}
	}
	return words
}

type variable struct {
	letter byte
	words  []word
}

// header is a line that starts with @.
type header struct {
	variables      []variable
	since, hints   int
	each, noinline bool
	halves, yields bool
}

func newHeader(line string) *header {
	h := new(header)
	for field := range strings.FieldsSeq(line) {
		switch key, list, _ := strings.Cut(field, "="); key {
		case "since":
			h.since, _ = strconv.Atoi(list)
		case "hints":
			h.hints, _ = strconv.Atoi(list)
		case "noinline":
			h.noinline = true
		case "halves":
			h.halves = true
		case "yields":
			h.yields = true
		case "each":
			h.each = true
			key, list = "N", "any"
			fallthrough
		default:
			h.variables = append(h.variables, variable{key[0], appendWords(make([]word, 0, 10), list)})
		}
	}
	if h.halves {
		t := h.variable('T')
		t.words = append(t.words, kindWord(types.Half))
	}
	return h
}

func (h *header) variable(letter byte) *variable {
	return &h.variables[slices.IndexFunc(h.variables, func(v variable) bool { return v.letter == letter })]
}

// binding holds the word of each variable, by letter.
type binding [26]*word

func (b *binding) set(letter byte, w *word) { b[letter-'A'] = w }

// word returns the value of a variable, or of one that follows from T, N or G.
func (b *binding) word(letter byte) word {
	if w := b[letter-'A']; w != nil {
		return *w
	}
	switch letter {
	case 'L':
		return laneWords[max(b.word('N').Lanes, 1)]
	case 'P':
		if lanes := b.word('N'); lanes.Lanes != 3 {
			return lanes
		}
		return laneWords[4]
	case 'C':
		return laneWords[[...]int{0, 0, 2, 2, 4, 4}[b.word('G').Image-abi.Image1D]]
	}
	switch t := b.word('T').Kind; {
	case letter == 'S' && t.IsSigned():
		return word{text: "s"}
	case letter == 'S':
		return word{text: "u"}
	case letter == 'U':
		return kindWord(t.Unsigned())
	case letter == 'W':
		return kindWord(t + 2)
	case letter == 'B' && b.word('N').Lanes == 0:
		return kindWord(types.Int)
	default:
		return kindWord(t.Signed())
	}
}

var laneWords = [...]word{1: newWord("1"), 2: newWord("2"), 3: newWord("3"), 4: newWord("4"), 8: newWord("8"), 16: newWord("16")}

// part is a piece of a type in a signature: a variable, or else fixed.
type part struct {
	letter byte
	fixed  Type
}

func newPart(text string) part {
	if text != "" && text[0] == '$' {
		return part{letter: text[1]}
	}
	return part{fixed: named(text)}
}

func (p part) in(b *binding) Type {
	if p.letter == 0 {
		return p.fixed
	}
	return b.word(p.letter).Type
}

// pattern is a type in a signature.
type pattern struct {
	base, lanes part
	qualifier   part // the Space of a pointer, or the Access of an image
}

// newPattern parses "[const] [volatile] [qualifier] type [*]name".
func newPattern(text string, each bool) pattern {
	rest, _ := cutLastWord(text)
	rest, typ := cutLastWord(rest)
	_, qualifier := cutLastWord(rest)
	split := 2
	if typ[0] != '$' {
		base, _, _ := strings.Cut(typ, "$")
		split = len(strings.TrimRight(base, "0123456789"))
	}
	p := pattern{newPart(typ[:split]), newPart(typ[split:]), newPart(qualifier)}
	if each {
		p.lanes = part{letter: 'N'}
	}
	return p
}

func cutLastWord(text string) (rest, last string) {
	at := strings.LastIndexByte(text, ' ')
	return text[:max(at, 0)], text[at+1:]
}

func (p *pattern) in(b *binding) Type {
	base, qualifier := p.base.in(b), p.qualifier.in(b)
	return Type{base.Kind, p.lanes.in(b).Lanes, qualifier.Space, base.Image, qualifier.Access}
}

// definition is one template.
type definition struct {
	text   string
	name   string // may hold variables
	header *header
	params []pattern
	result pattern
	parsed bool
}

// parseSignature fills in params and result.
func (d *definition) parseSignature() {
	if d.parsed {
		return
	}
	each := d.header.each
	head, rest, _ := strings.Cut(d.text, "(")
	d.result, d.parsed = newPattern(head, each), true
	if list, _, _ := strings.Cut(rest, ")"); list != "void" {
		for param := range strings.SplitSeq(list, ", ") {
			d.params = append(d.params, newPattern(param, each))
		}
	}
}

// param is the type of a parameter, or of a hint after them.
func (d *definition) param(i int, b *binding) Type {
	if i >= len(d.params) {
		return Type{Kind: types.Int}
	}
	return d.params[i].in(b)
}

// uses reports whether the parameters depend on a variable.
func (d *definition) uses(letter byte) bool {
	return slices.ContainsFunc(d.params, func(p pattern) bool {
		derived := letter == 'T' && (p.base.letter == 'I' || p.base.letter == 'U')
		return derived || p.base.letter == letter || p.lanes.letter == letter || p.qualifier.letter == letter
	})
}
