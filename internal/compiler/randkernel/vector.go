package randkernel

import (
	"fmt"
	"slices"
)

func (s scope) vectorExpression(v vector, depth int) string {
	g := s.generator
	operand := func() string { return s.vectorExpression(v, depth-1) }
	kin := filter(s.wide, func(w vectorVariable) bool { return w.elem == v.elem })
	inputs := filter(s.function.inputs, func(b buffer) bool { return b.elem == v.elem })
	other := vector{s.scalar(), v.lanes}
	relation := func() string { return fmt.Sprintf("(%s %s %s)", operand(), pick(g, "<", ">=", "==", "!="), operand()) }
	return choose(g, []text{
		{1, true, func() string { return fmt.Sprintf("((%s)(%s))", v, s.mixed().leaf(v.elem)) }},
		{1, v.lanes <= 4, func() string {
			return fmt.Sprintf("((%s)(%s))", v, list(v.lanes, func(int) string { return s.mixed().leaf(v.elem) }))
		}},
		{2, len(inputs) > 0, func() string {
			in := pick(g, inputs...).name
			if v.lanes <= 4 && g.oneIn(2) {
				return fmt.Sprintf("vload%d(gid, %s)", v.lanes, in)
			}
			return fmt.Sprintf("vload%d(0, %s + %s)", v.lanes, in, s.inputIndex(0))
		}},
		{5, len(kin) > 0, func() string {
			w := pick(g, kin...)
			if w.vector == v && !g.oneIn(3) {
				return w.name
			}
			lanes := make([]int, v.lanes)
			for i := range lanes {
				lanes[i] = g.IntN(w.lanes)
			}
			return w.name + swizzle(lanes)
		}},
		{9, depth > 0, func() string {
			operators := []string{"+", "-", "*", "^", "&", ">>", "<<"}
			switch {
			case v.elem.float:
				operators = []string{"+", "-", "*", "/"}
			case v.elem.signed:
				operators = []string{"^", "&", "|", ">>"}
			}
			if g.oneIn(4) {
				return fmt.Sprintf("(%s %s %s)", operand(), pick(g, operators...), s.mixed().leaf(v.elem))
			}
			return fmt.Sprintf("(%s %s %s)", operand(), pick(g, operators...), operand())
		}},
		{2, depth > 0, func() string { return fmt.Sprintf("(%s ? %s : %s)", relation(), operand(), operand()) }},
		{1, depth > 0 && s.has(Builtins), func() string { return fmt.Sprintf("select(%s, %s, %s)", operand(), operand(), relation()) }},
		{2, depth > 0 && s.has(Builtins), func() string { return s.builtin(v.elem, v.String(), operand) }},
		{2, depth > 0, func() string {
			saturation := ""
			if !v.elem.float && (other.elem.float || g.oneIn(2)) {
				saturation = "_sat"
			}
			return fmt.Sprintf("convert_%s%s(%s)", v, saturation, s.vectorExpression(other, depth-1))
		}},
		{1, depth > 0 && v.lanes >= 4, func() string {
			half := vector{v.elem, v.lanes / 2}
			return fmt.Sprintf("((%s)(%s, %s.%s))", v, s.vectorExpression(half, depth-1), operand(), pick(g, "lo", "hi", "even", "odd"))
		}},
	})
}

func swizzle(lanes []int) string {
	text := ".s"
	for _, lane := range lanes {
		text += fmt.Sprintf("%x", lane)
	}
	return text
}

func (s scope) vectorStatement() {
	w := pick(s.generator, s.wide...)
	i := slices.IndexFunc(s.outputs, func(out output) bool { return out.elem == w.elem && out.run == w.lanes })
	switch {
	case i >= 0 && s.oneIn(2):
		value := w.name
		if w.elem.float {
			value = fmt.Sprintf("%s == %[1]s ? %[1]s : (%s)(7)", w.name, w.vector)
		}
		s.line("vstore%d(%s, gid, %s);", w.lanes, value, s.outputs[i].name)
	case s.oneIn(3):
		part := vector{w.elem, s.between(2, min(w.lanes, 4))}
		s.line("%s%s = %s;", w.name, swizzle(s.Perm(w.lanes)[:part.lanes]), s.vectorExpression(part, 1))
	default:
		s.line("%s = %s;", w.name, s.vectorExpression(w.vector, 2))
	}
}
