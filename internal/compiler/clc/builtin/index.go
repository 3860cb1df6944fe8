package builtin

import (
	"embed"
	"strings"
	"sync"
)

// The index is one pass over the starts of the library's lines. Headers and
// signatures are parsed only when their name is first looked up.

//go:embed *.cl
var files embed.FS

// definition is the text of one template or table.
type definition struct {
	text   string
	name   string // may hold variables
	header *header
	next   int32 // the previous definition of this name, or -1
	params []pattern
	result pattern
	parsed bool
}

func (d *definition) isTable() bool { return strings.HasPrefix(d.text, "__constant ") }

type library struct {
	definitions []definition
	byName      map[string]int32
	constants   map[string]string
	families    []int32 // the definitions whose names hold variables
}

var index = sync.OnceValue(newLibrary)

func newLibrary() *library {
	x := &library{definitions: make([]definition, 0, 512), byName: make(map[string]int32, 400), constants: make(map[string]string, 48)}
	entries, _ := files.ReadDir(".") // embedded files are always readable
	for _, e := range entries {
		text, _ := files.ReadFile(e.Name())
		x.scan(string(text))
	}
	return x
}

func (x *library) scan(text string) {
	var h *header
	start := 0
	for at := 0; at < len(text); {
		end := at + strings.IndexByte(text[at:], '\n')
		switch text[at] {
		case '\n', '/':
		case '@':
			h = &header{text: text[at+1 : end]}
		case '=':
			name, value, _ := strings.Cut(text[at+1:end], " ")
			x.constants[name] = value
		case '\t', '}':
			x.definitions[len(x.definitions)-1].text = text[start:end]
		default:
			start = at
			x.add(text[at:end], h)
		}
		at = end + 1
	}
}

func (x *library) add(line string, h *header) {
	d := definition{text: line, header: h, next: -1}
	opener := byte('(')
	if d.isTable() {
		opener = '['
	}
	head := line[:strings.IndexByte(line, opener)]
	d.name = head[strings.LastIndexByte(head, ' ')+1:]
	at := int32(len(x.definitions))
	if strings.IndexByte(d.name, '$') >= 0 {
		x.families = append(x.families, at)
	} else {
		if previous, ok := x.byName[d.name]; ok {
			d.next = previous
		}
		x.byName[d.name] = at
	}
	x.definitions = append(x.definitions, d)
}

// visit calls f for each template of this name, with the variables that the name fixes.
func (x *library) visit(name string, f func(*definition, *binding)) {
	var b binding
	if at, ok := x.byName[name]; ok {
		for ; at >= 0; at = x.definitions[at].next {
			if d := &x.definitions[at]; !d.isTable() {
				b = binding{}
				f(d, &b)
			}
		}
		return
	}
	for _, at := range x.families {
		if d := &x.definitions[at]; b.matchName(d.header, d.name, name) {
			f(d, &b)
			b = binding{}
		}
	}
}

// matchName binds the variables of pattern so that it spells name.
func (b *binding) matchName(h *header, pattern, name string) bool {
	literal, rest, more := strings.Cut(pattern, "$")
	name, ok := strings.CutPrefix(name, literal)
	if !ok || !more {
		return ok && name == ""
	}
	v := h.parsed().variable(rest[0])
	for i := range v.words {
		w := &v.words[i]
		if tail, ok := strings.CutPrefix(name, w.text); ok && b.matchName(h, rest[1:], tail) {
			b.set(v.letter, w)
			return true
		}
	}
	return false
}
