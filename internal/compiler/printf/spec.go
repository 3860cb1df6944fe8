package printf

import "strings"

// maxField bounds a width or precision, so that one record cannot demand gigabytes.
const maxField = 4096

const absent = -1

// spec is one conversion: %[flags][width][.precision][vN][length]verb.
type spec struct {
	flags            string
	width, precision int
	lanes            int
	size             int // of an integer, in bytes; 0 with no length modifier
	verb             byte
}

func (s spec) has(flag byte) bool { return strings.IndexByte(s.flags, flag) >= 0 }

var lengths = [...]struct {
	text string
	size int
}{{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}, {"j", 8}}

// parse reads the conversion that follows a %, and returns the text after it.
func (p *printer) parse(text string) (s spec, rest string, ok bool) {
	rest = strings.TrimLeft(text, "-+ #0")
	s = spec{flags: text[:len(text)-len(rest)], precision: absent, lanes: 1}
	if s.width, rest = p.number(rest); s.width < 0 {
		s.width, s.flags = -s.width, s.flags+"-"
	}
	if after, found := strings.CutPrefix(rest, "."); found {
		s.precision, rest = p.number(after)
		s.precision = max(s.precision, absent)
	}
	if after, found := strings.CutPrefix(rest, "v"); found {
		s.lanes, rest = digits(after)
	}
	for _, l := range lengths {
		if after, found := strings.CutPrefix(rest, l.text); found {
			s.size, rest = l.size, after
			break
		}
	}
	if rest == "" {
		return s, rest, false
	}
	s.verb = rest[0]
	known := strings.IndexByte("diouxXfFeEgGaAcsp%", s.verb) >= 0
	if known && (s.lanes == 0 || max(s.width, s.precision) > maxField) {
		p.next() // so that later conversions get their own arguments
		known = false
	}
	return s, rest[1:], known
}

// number reads a width or precision; * takes it from the arguments.
func (p *printer) number(text string) (n int, rest string) {
	rest, star := strings.CutPrefix(text, "*")
	if !star {
		return digits(text)
	}
	if a, ok := p.next(); ok {
		n = max(int(int32(a.integer(0))), -maxField-1)
	}
	return n, rest
}

func digits(text string) (n int, rest string) {
	for ; text != "" && '0' <= text[0] && text[0] <= '9'; text = text[1:] {
		n = min(n*10+int(text[0]-'0'), maxField+1)
	}
	return n, text
}
