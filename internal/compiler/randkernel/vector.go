package randkernel

import (
	"fmt"
	"slices"
	"strings"
)

// value is an expression of a vector, or of a scalar if v has one lane.
func (s scope) value(v vector, depth int) string {
	if v.lanes == 1 {
		return s.expression(v.elem, depth)
	}
	return s.vectorExpression(v, depth)
}

// relation is true, as all ones, in some lanes of a signed vector of v's shape.
func (s scope) relation(v vector, depth int) string {
	g := s.generator
	operand := func() string { return s.vectorExpression(v, depth) }
	return choose(g, []text{
		{6, true, func() string {
			return fmt.Sprintf("(%s %s %s)", operand(), pick(g, "<", "<=", ">", ">=", "==", "!=", "&&", "||"), operand())
		}},
		{1, true, func() string { return "(!" + operand() + ")" }},
		{2, v.elem.float && s.has(Builtins), func() string {
			return fmt.Sprintf("%s(%s)", pick(g, "isnan", "isinf", "isfinite", "isnormal"), operand())
		}},
	})
}

func (v vector) operators() []string {
	switch {
	case v.elem.float:
		return []string{"+", "-", "*", "/"}
	case v.elem.signed:
		return []string{"^", "&", "|", ">>"}
	}
	return []string{"+", "-", "*", "^", "&", ">>", "<<"}
}

func (s scope) vectorExpression(v vector, depth int) string {
	g := s.generator
	operand := func() string { return s.vectorExpression(v, depth-1) }
	kin := filter(s.wide, func(w vectorVariable) bool { return w.elem == v.elem && !s.onlyUniform })
	inputs := filter(s.function.inputs, func(b buffer) bool { return b.elem == v.elem })
	other := vector{s.scalar(), v.lanes}
	relation := func() string { return s.relation(v, depth-1) }
	makers := filter(s.helpers, func(h helper) bool { return h.returns == v.String() && !h.writes && s.canCall(h) })
	return choose(g, []text{
		{1, true, func() string { return fmt.Sprintf("((%s)(%s))", v, s.mixed().leaf(v.elem)) }},
		{1, v.lanes <= 4, func() string {
			return fmt.Sprintf("((%s)(%s))", v, list(v.lanes, func(int) string { return s.mixed().leaf(v.elem) }))
		}},
		{2, len(inputs) > 0, func() string {
			in := pick(g, inputs...).name
			if v.lanes <= 4 && !s.onlyUniform && g.oneIn(2) {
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
			operators := v.operators()
			if g.oneIn(4) {
				return fmt.Sprintf("(%s %s %s)", operand(), pick(g, operators...), s.mixed().leaf(v.elem))
			}
			return fmt.Sprintf("(%s %s %s)", operand(), pick(g, operators...), operand())
		}},
		{2, depth > 0, func() string { return fmt.Sprintf("(%s ? %s : %s)", relation(), operand(), operand()) }},
		{1, depth > 0 && s.has(Builtins), func() string { return fmt.Sprintf("select(%s, %s, %s)", operand(), operand(), relation()) }},
		{2, depth > 0 && s.has(Builtins), func() string { return s.builtin(v, operand) }},
		{1, len(inputs) > 0 && s.has(Pointers), func() string {
			in := pick(g, inputs...)
			return fmt.Sprintf("((%s const %s *)%s)[%s]", in.space, v, in.name, s.below(g.inputLength/16, 0))
		}},
		{2, v.elem == tFloat && s.kernel && s.has(Halves), func() string { return s.loadHalves(v.lanes) }},
		{3, depth > 0 && len(makers) > 0, func() string { return s.call(pick(g, makers...)) }},
		{1, depth > 0, func() string { return fmt.Sprintf("convert_%s(%s)", v, s.relation(other, depth-1)) }},
		{1, depth > 0, func() string {
			if v.elem.float {
				return "(-" + operand() + ")"
			}
			return "(~" + operand() + ")"
		}},
		{1, depth > 0 && !v.elem.float && s.has(Division), func() string {
			return fmt.Sprintf("(%s %s (%s & (%s)63 | (%[4]s)1))", operand(), pick(g, "/", "%"), operand(), v.elem)
		}},
		{1, depth > 0 && v.lanes != 3, func() string {
			from := vector{elem: g.integer()}
			if from.lanes = v.size() / from.elem.size; from.lanes < 1 || from.lanes > 16 {
				return operand()
			}
			return fmt.Sprintf("as_%s(%s)", v, s.value(from, depth-1))
		}},
		{2, depth > 0 && v.lanes != 3 && s.has(Builtins), func() string {
			from, count := vector{v.elem, pick(g, 2, 4, 8, 16)}, g.between(1, 2)
			return fmt.Sprintf("shuffle%s(%s, %s)", width(count), list(count, func(int) string { return s.vectorExpression(from, 0) }),
				s.mixed().vectorExpression(vector{integer(v.elem.size, false), v.lanes}, depth-1))
		}},
		{2, depth > 0, func() string {
			saturation := ""
			if !v.elem.float && (other.elem.float || g.oneIn(2)) {
				saturation = "_sat"
			}
			return fmt.Sprintf("convert_%s%s%s(%s)", v, saturation, when(s.has(Builtins), g.rounding()), s.vectorExpression(other, depth-1))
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
		s.line("vstore%d(%s, gid, %s);", w.lanes, w.tamed(w.name), s.outputs[i].name)
	case w.lanes != 3 && s.oneIn(4):
		part, text := w.vector, w.name
		for part.lanes == w.lanes || part.lanes > 1 && s.oneIn(3) {
			part.lanes, text = part.lanes/2, text+pick(s.generator, ".lo", ".hi", ".even", ".odd")
		}
		s.line("%s %s= %s;", text, pick(s.generator, "", wrappingOperator(w.elem)), s.value(part, 1))
	case s.oneIn(3):
		part := vector{w.elem, s.between(2, min(w.lanes, 4))}
		text := swizzle(s.Perm(w.lanes)[:part.lanes])
		if w.lanes <= 4 {
			text = strings.NewReplacer("s", "", "0", "x", "1", "y", "2", "z", "3", "w").Replace(text)
		}
		s.line("%s%s %s= %s;", w.name, text, pick(s.generator, "", pick(s.generator, part.operators()...)), s.vectorExpression(part, 1))
	default:
		s.line("%s = %s;", w.name, s.vectorExpression(w.vector, 2))
	}
}
