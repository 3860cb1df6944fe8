package ir

import (
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// line is the unread rest of one line of text form.
type line struct {
	text   string
	number int
}

// syntaxError is what the parser panics with, and Parse returns.
type syntaxError struct{ error }

func (l *line) fail(format string, args ...any) {
	panic(syntaxError{fmt.Errorf("line %d: %s", l.number, fmt.Sprintf(format, args...))})
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func wordLength(s string) int {
	for i := range len(s) {
		if c := s[i]; !isDigit(c) && (c|32 < 'a' || c|32 > 'z') && !strings.Contains("_.+-", s[i:i+1]) {
			return i
		}
	}
	return len(s)
}

// peek returns the next word, string or punctuation mark, or "" at the end.
func (l *line) peek() string {
	l.text = strings.TrimLeft(l.text, " \t\r")
	switch {
	case l.text == "" || l.text[0] == ';' || strings.HasPrefix(l.text, "//"):
		return ""
	case l.text[0] == '"':
		s, err := strconv.QuotedPrefix(l.text)
		if err != nil {
			l.fail("malformed string")
		}
		return s
	}
	return l.text[:max(wordLength(l.text), 1)]
}

func (l *line) next() string {
	token := l.peek()
	if token == "" {
		l.fail("the line ends too soon")
	}
	l.text = l.text[len(token):]
	return token
}

func (l *line) accept(token string) bool {
	if l.peek() != token {
		return false
	}
	l.text = l.text[len(token):]
	return true
}

func (l *line) expect(token string) {
	if !l.accept(token) {
		l.fail("found %q, want %q", l.peek(), token)
	}
}

func (l *line) end() {
	if l.peek() != "" {
		l.fail("unexpected %q", l.peek())
	}
}

func (l *line) integer() int64 { return int64(l.parseBits(l.next())) }

func (l *line) parseBits(token string) uint64 {
	if n, err := strconv.ParseInt(token, 0, 64); err == nil {
		return uint64(n)
	}
	n, err := strconv.ParseUint(token, 0, 64)
	if err != nil {
		l.fail("found %q, want an integer", token)
	}
	return n
}

func (l *line) constant(k Kind) uint64 {
	token := l.next()
	switch {
	case token == "true":
		return k.Ones()
	case token == "false":
		return 0
	case !k.IsFloat() || strings.HasPrefix(token, "0x") && !strings.Contains(token, "p"):
		return l.parseBits(token)
	}
	x, err := strconv.ParseFloat(token, k.Bits())
	if err != nil {
		l.fail("found %q, want a constant of type %s", token, k)
	}
	return k.round(x)
}

// lanes reads <a b c>, which must have a lane for each of t's.
func (l *line) lanes(t Type, k Kind) []uint64 {
	var list []uint64
	for l.expect("<"); !l.accept(">"); l.accept(",") {
		if l.accept("_") {
			list = append(list, AnyLane)
		} else {
			list = append(list, l.constant(k))
		}
	}
	if len(list) != t.Lanes() {
		l.fail("%d lanes for type %s", len(list), t)
	}
	return list
}

// optionalType reads a type, or returns TVoid if none is next.
func (l *line) optionalType() Type {
	name, count, vector := strings.Cut(l.peek(), "x")
	kind, lanes := slices.Index(kindNames[:], name), 1
	if vector {
		lanes, _ = strconv.Atoi(count)
	}
	if kind < 0 || lanes < 1 || lanes > MaxLanes {
		return TVoid
	}
	l.next()
	return Kind(kind).Vector(lanes)
}

func (l *line) requiredType() Type {
	t := l.optionalType()
	if t == TVoid {
		l.fail("found %q, want a type", l.peek())
	}
	return t
}

func unquote(token string) string {
	if s, err := strconv.Unquote(token); err == nil {
		return s
	}
	return token
}

func (l *line) oneOf(names []string) uint8 {
	i := slices.Index(names, l.peek())
	if i < 0 {
		l.fail("found %q, want one of %s", l.peek(), strings.Join(names, ", "))
	}
	l.next()
	return uint8(i)
}

// attributes reads any of the listed attributes, in any order.
func (l *line) attributes(list []attribute) {
	for {
		name := l.peek()
		i := slices.IndexFunc(list, func(a attribute) bool { return a.name == name })
		if i < 0 {
			return
		}
		l.next()
		if flag, ok := list[i].field.(*bool); ok {
			*flag = true
			continue
		}
		l.expect("=")
		l.attributeValue(list[i].field)
	}
}

func (l *line) attributeValue(field any) {
	switch x := field.(type) {
	case choice:
		*x.field = l.oneOf(x.names)
	case *string:
		*x = unquote(l.next())
	case *[]byte:
		var err error
		if *x, err = hex.DecodeString(l.next()); err != nil {
			l.fail("%v", err)
		}
	case *Pos:
		file, number := int64(0), l.integer()
		if l.accept(":") {
			file, number = number, l.integer()
		}
		*x = MakePos(int(file), int(number))
	case **abi.Layout:
		*x = &abi.Layout{}
		l.record(layoutAttributes(*x))
	case *[]abi.Field:
		var f abi.Field
		l.record(fieldAttributes(&f))
		*x = append(*x, f)
	default:
		reflect.ValueOf(field).Elem().SetInt(l.integer())
	}
}

func (l *line) record(list []attribute) {
	l.expect("{")
	l.attributes(list)
	l.expect("}")
}
