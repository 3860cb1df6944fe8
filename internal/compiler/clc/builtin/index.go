package builtin

import "strings"

// A program's first build waits for the index, and fresh memory is most of its
// cost. So it is one pass over the starts of the library's lines that fills a
// few pages with offsets. A definition is parsed when its name is first looked up.

// entry is the place of a definition, or of a line "=name text".
type entry struct {
	file                              uint8
	header, start, name, nameEnd, end uint16 // offsets in the file
	next                              uint16 // in the chain; entry 0 ends it
}

func (e *entry) text(from, to uint16) string { return (*sources[e.file])[from:to] }

// key is the name, which may hold variables; a constant's begins with =.
func (e *entry) key() string { return e.text(e.name, e.nameEnd) }

type library struct {
	entries     []entry
	chains      [512]uint16 // by the hash of a name, the last entry first
	families    []uint16    // the entries whose names hold variables
	definitions map[uint16]*definition
	headers     map[string]*header
}

// index returns the library. The caller holds the cache's lock.
func index() *library {
	if cache.library == nil {
		x := &library{entries: make([]entry, 1, 512), families: make([]uint16, 0, 64), definitions: map[uint16]*definition{}, headers: map[string]*header{}}
		for file, text := range sources {
			x.scan(uint8(file), *text)
		}
		cache.library = x
	}
	return cache.library
}

func (x *library) chain(name string) *uint16 {
	return &x.chains[(len(name)*131+int(name[len(name)/2])*31+int(name[len(name)-1]))%len(x.chains)]
}

func (x *library) scan(file uint8, text string) {
	header := 0
	for at := 0; at < len(text); {
		end := at + strings.IndexByte(text[at:], '\n')
		switch text[at] {
		case '\n', '/':
		case '@':
			header = at + 1
		case '\t', '}':
			x.entries[len(x.entries)-1].end = uint16(end)
		default:
			from, to := findName(text[at:end])
			x.add(entry{file: file, header: uint16(header), start: uint16(at), name: uint16(at + from), nameEnd: uint16(at + to), end: uint16(end)})
		}
		at = end + 1
	}
}

func isTable(text string) bool { return strings.HasPrefix(text, "__constant ") }

func findName(line string) (from, to int) {
	if line[0] == '=' {
		return 0, strings.IndexByte(line, ' ')
	}
	opener := byte('(')
	if isTable(line) {
		opener = '['
	}
	to = strings.IndexByte(line, opener)
	return strings.LastIndexByte(line[:to], ' ') + 1, to
}

func (x *library) add(e entry) {
	at := uint16(len(x.entries))
	if name := e.key(); strings.IndexByte(name, '$') >= 0 {
		x.families = append(x.families, at)
	} else {
		head := x.chain(name)
		e.next, *head = *head, at
	}
	x.entries = append(x.entries, e)
}

// find returns the first entry with this key in the chain from at on, or 0.
func (x *library) find(key string, at uint16) uint16 {
	for at != 0 && x.entries[at].key() != key {
		at = x.entries[at].next
	}
	return at
}

// text returns the whole of the last entry with this key.
func (x *library) text(key string) (string, bool) {
	at := x.find(key, *x.chain(key))
	e := &x.entries[at]
	return e.text(e.start, e.end), at != 0
}

func (x *library) definition(at uint16) *definition {
	if d := x.definitions[at]; d != nil {
		return d
	}
	e := &x.entries[at]
	line, _, _ := strings.Cut(e.text(e.header, e.start), "\n")
	if x.headers[line] == nil {
		x.headers[line] = newHeader(line)
	}
	d := &definition{text: e.text(e.start, e.end), name: e.key(), header: x.headers[line]}
	x.definitions[at] = d
	return d
}

// visit calls f for each template of this name, with the variables that the name fixes.
func (x *library) visit(name string, f func(*definition, *binding)) {
	if name == "" {
		return
	}
	var b binding
	if at := x.find(name, *x.chain(name)); at != 0 {
		for ; at != 0; at = x.find(name, x.entries[at].next) {
			if d := x.definition(at); !isTable(d.text) {
				b = binding{}
				f(d, &b)
			}
		}
		return
	}
	for _, at := range x.families {
		if literal, _, _ := strings.Cut(x.entries[at].key(), "$"); !strings.HasPrefix(name, literal) {
			continue
		}
		if d := x.definition(at); b.matchName(d.header, d.name, name) {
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
	v := h.variable(rest[0])
	for i := range v.words {
		w := &v.words[i]
		if tail, ok := strings.CutPrefix(name, w.text); ok && b.matchName(h, rest[1:], tail) {
			b.set(v.letter, w)
			return true
		}
	}
	return false
}
