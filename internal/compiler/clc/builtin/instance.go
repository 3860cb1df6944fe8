package builtin

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

func (c *candidate) instantiate(name string, params int) *Instance {
	in := &Instance{Result: c.result.in(&c.binding), Params: make([]Type, params), Yields: c.header.yields}
	for i := range params {
		in.Params[i] = c.param(i, &c.binding)
	}
	in.Name = mangle(name, in.Params)
	if c.header.halves && c.binding.word('T').Kind == types.Half {
		in.Source = throughFloat(name, in)
		return in
	}
	if c.header.each && in.Result.Lanes > 0 {
		in.Source = perComponent(name, in)
		return in
	}
	var s strings.Builder
	s.Grow(len(c.text) + len(c.text)/2 + len(in.Name))
	if c.header.noinline {
		s.WriteString("__attribute__((noinline)) ")
	}
	open, shut := strings.IndexByte(c.text, '('), strings.IndexByte(c.text, ')')
	c.binding.expand(&s, c.text[:open-len(c.name)])
	s.WriteString(in.Name)
	c.binding.expand(&s, c.text[open:shut])
	for i := len(c.params); i < params; i++ {
		s.WriteString(", int hint" + strconv.Itoa(i))
	}
	c.binding.expand(&s, c.text[shut:])
	in.Source = s.String()
	return in
}

// mangle gives names such as __sincos_float4___private_float4__.
func mangle(name string, params []Type) string {
	s := append(append(make([]byte, 0, 64), "__"...), name...)
	for _, p := range params {
		s = append(append(s, '_'), p.String()...)
	}
	for i, c := range s {
		if c == ' ' || c == '*' {
			s[i] = '_'
		}
	}
	return string(s)
}

// expand writes text with its variables, choices and constants filled in.
func (b *binding) expand(s *strings.Builder, text string) {
	for {
		before, after, found := strings.Cut(text, "$")
		s.WriteString(before)
		switch {
		case !found:
			return
		case after[0] != '{':
			s.WriteString(b.word(after[0]).text)
			text = after[1:]
			continue
		}
		end := closingBrace(after)
		inner := after[1:end]
		text = after[end+1:]
		if strings.Contains(inner, "|") {
			b.expand(s, b.choice(inner))
		} else {
			var name strings.Builder
			b.expand(&name, inner)
			b.expand(s, b.constant(name.String()))
		}
	}
}

// choice picks from "single|double" or "single|double|half".
func (b *binding) choice(list string) string {
	single, rest, _ := strings.Cut(list, "|")
	double, half, hasHalf := strings.Cut(rest, "|")
	switch t := b.word('T').Kind; {
	case t == types.Double:
		return double
	case t == types.Half && hasHalf:
		return half
	}
	return single
}

func closingBrace(text string) int {
	for i, depth := 0, 0; ; i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
}

// perComponent writes a vector function as calls of its scalar form. A pointer
// parameter receives a second result, which is gathered in plain variables.
func perComponent(name string, in *Instance) string {
	var head, locals, calls, store strings.Builder
	const digits = "0123456789abcdef"
	lanes := digits[:in.Result.Lanes]
	for i, p := range in.Params {
		fmt.Fprintf(&head, ", %s a%d", p, i)
		if p.Space != 0 {
			names := "t" + strings.Join(strings.Split(lanes, ""), ", t")
			fmt.Fprintf(&locals, "%s %s; ", Type{Kind: p.Kind}, names)
			fmt.Fprintf(&store, "*a%d = (%s)(%s); ", i, p.pointee(), names)
		}
	}
	for _, lane := range []byte(lanes) {
		calls.WriteString(", " + name)
		for i, p := range in.Params {
			calls.WriteByte("(,"[min(i, 1)])
			if p.Space != 0 {
				calls.Write([]byte{'&', 't', lane})
			} else {
				calls.Write([]byte{'a', digits[i], '.', 's', lane})
			}
		}
		calls.WriteByte(')')
	}
	result := in.Result.String()
	start := result + " " + in.Name + "(" + head.String()[2:] + ") { "
	vector := "(" + result + ")(" + calls.String()[2:] + "); "
	if store.Len() == 0 {
		return start + "return " + vector + "}"
	}
	return start + locals.String() + result + " r = " + vector + store.String() + "return r; }"
}

// throughFloat writes a function of halves as a call of its float form.
func throughFloat(name string, in *Instance) string {
	var head, locals, args, store strings.Builder
	for i, p := range in.Params {
		fmt.Fprintf(&head, ", %s a%d", p, i)
		switch wide := (Type{Kind: types.Float, Lanes: p.Lanes}); {
		case p.Kind != types.Half:
			fmt.Fprintf(&args, ", a%d", i)
		case p.Space == 0:
			fmt.Fprintf(&args, ", __convert(%s, a%d)", wide, i)
		default:
			fmt.Fprintf(&locals, "%s t; ", wide)
			args.WriteString(", &t")
			fmt.Fprintf(&store, "*a%d = __convert(%s, t); ", i, p.pointee())
		}
	}
	return fmt.Sprintf("%s %s(%s) { %s%[1]s r = __convert(%[1]s, %[5]s(%s)); %sreturn r; }",
		in.Result, in.Name, head.String()[2:], &locals, name, args.String()[2:], &store)
}
