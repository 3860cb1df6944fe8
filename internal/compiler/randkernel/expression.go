package randkernel

import (
	"fmt"
	"slices"
	"strings"
)

// Expressions have no side effects. Each has exactly the type asked for, and needs no more parentheses.

type text = option[string]

func cast(t scalar, format string, args ...any) string {
	return fmt.Sprintf("((%s)(%s))", t, fmt.Sprintf(format, args...))
}

func (s scope) expression(t scalar, depth int) string {
	if depth <= 0 {
		return s.leaf(t)
	}
	operand := func() string { return s.expression(t, depth-s.between(1, 2)) }
	pure := filter(s.helpers, func(h helper) bool { return !h.writes && s.canCall(h) })
	return choose(s.generator, []text{
		{2, true, func() string { return s.load(t, depth-1) }},
		{2, true, func() string {
			from := s.scalar()
			if from.float && !t.float {
				return s.convert(t, from, s.leaf(from))
			}
			return s.convert(t, from, s.expression(from, depth-1))
		}},
		{8, t.float, func() string {
			return fmt.Sprintf("(%s %s %s)", operand(), pick(s.generator, "+", "-", "*", "*", "/", "- -"), operand())
		}},
		{2, t.float, func() string { return fmt.Sprintf("(%s * %s + %s)", operand(), operand(), operand()) }},
		{8, !t.float, func() string { return s.arithmetic(t, depth, operand) }},
		{1, true, func() string { return cast(t, "%s", s.condition(depth-1)) }},
		{2, s.has(Branches), func() string { return cast(t, "%s ? %s : %s", s.mixed().condition(depth-1), operand(), operand()) }},
		{1, s.has(Branches), func() string {
			return cast(t, "%s %s %s ? %[1]s : %[3]s", s.leaf(t), pick(s.generator, "<", ">", "<=", ">="), s.leaf(t))
		}},
		{2, s.has(Builtins), func() string { return s.builtin(vector{t, 1}, operand) }},
		{4, s.has(Idioms), func() string { return s.idiom(t, depth) }},
		{2, len(pure) > 0, func() string {
			h := pick(s.generator, pure...)
			return cast(t, "%s", bitsOf(h.result, s.call(h)+h.part))
		}},
	})
}

// convert may repeat the text of a float that it turns into an integer.
func (s scope) convert(to, from scalar, value string) string {
	switch {
	case to == from:
		return value
	case !from.float || to.float:
		return cast(to, "%s", value)
	case s.has(Builtins) && s.oneIn(2):
		return fmt.Sprintf("convert_%s_sat%s(%s)", to, pick(s.generator, "", "_rte", "_rtn", "_rtp"), value)
	case !s.has(Branches) || s.oneIn(3):
		return cast(to, "%s", bitsOf(from, value))
	case to.signed:
		return cast(to, "%s > -0x1p%df && %[1]s < 0x1p%[2]df ? (%s)%[1]s : 1", value, 8*to.size-1, to)
	}
	return cast(to, "%s >= 0 && %[1]s < 0x1p%df ? (%s)%[1]s : 1", value, 8*to.size, to)
}

func (s scope) arithmetic(t scalar, depth int, operand func() string) string {
	g, wrapping := s.generator, t.wrapping()
	width := 8 * wrapping.size
	count := func() string {
		if s.has(Builtins) && s.oneIn(3) {
			return s.mixed().expression(tInt, depth-1)
		}
		return s.mixed().below(width, depth-1)
	}
	return choose(g, []text{
		{6, true, func() string {
			return cast(t, "(%s)%s %s %s", wrapping, operand(), pick(g, "+", "+", "-", "*"), operand())
		}},
		{4, true, func() string { return cast(t, "%s %s %s", operand(), pick(g, "&", "|", "^", "^", "& ~"), operand()) }},
		{2, true, func() string {
			return cast(t, "(int)%s * %d %s (int)%s", s.below(1024, depth-1), g.between(-9, 9), pick(g, "+", "-"), s.mixed().below(1024, depth-1))
		}},
		{1, true, func() string { return cast(t, "(%s)%s << %s", wrapping, operand(), count()) }},
		{2, true, func() string { return cast(t, "%s >> %s", operand(), count()) }},
		{1, true, func() string {
			n := g.between(1, width-1)
			return cast(t, "%s << %d | %[1]s >> %[3]d", cast(wrapping, "%s", s.leaf(t)), n, width-n)
		}},
		{2, s.has(Division), func() string {
			return cast(t, "%s %s %d", operand(), pick(g, "/", "%"), pick(g, 2, 3, 7, 10, 16, 255, -4, -7, g.between(1, 100000)))
		}},
		{1, s.has(Division), func() string {
			return cast(t, "%s %s (1 + %s)", operand(), pick(g, "/", "%"), s.mixed().below(300, depth-1))
		}},
		{1, s.has(Division) && s.has(Branches), func() string {
			return cast(t, "%s != 0 && %[1]s != (%s)-1 ? %s %s %[1]s : 3", s.mixed().leaf(t), t, operand(), pick(g, "/", "%"))
		}},
	})
}

func (s scope) leaf(t scalar) string {
	places := filter(s.places, func(p place) bool { return p.uniform || !s.onlyUniform })
	if exact := filter(places, func(p place) bool { return p.t == t }); len(exact) > 0 && !s.oneIn(4) {
		places = exact
	}
	return choose(s.generator, []text{
		{2, true, func() string { return s.literal(t) }},
		{2, true, func() string { return cast(t, "%s", s.counter().text) }},
		{2, true, func() string { return s.load(t, 0) }},
		{1, len(s.constants) > 0, func() string {
			p := pick(s.generator, s.constants...)
			return s.convert(t, p.t, s.access(p, 0))
		}},
		{9, len(places) > 0, func() string {
			p := pick(s.generator, places...)
			return s.convert(t, p.t, s.access(p, 0))
		}},
	})
}

func (s scope) counter() counter {
	all := slices.Concat(s.counters, s.loops, s.loops, []counter{{"gid", s.items, false}, {"gid", s.items, false}, {"n", s.items + 1, true}})
	return pick(s.generator, filter(all, func(c counter) bool { return c.uniform || !s.onlyUniform })...)
}

// below is an integer, of any type, from zero to below limit.
func (s scope) below(limit, depth int) string {
	c := s.counter()
	value := c.text
	switch {
	case s.oneIn(4):
		return fmt.Sprint(s.IntN(limit))
	case depth > 0 && s.oneIn(2):
		value = s.expression(tUint, depth-1)
	case c.limit <= limit:
		return value
	}
	if limit&(limit-1) == 0 || !s.has(Division) {
		return fmt.Sprintf("(%s & %d)", value, limit-1)
	}
	return fmt.Sprintf("(%s %% %d)", value, limit)
}

func (s scope) condition(depth int) string {
	g := s.generator
	relation := func() string { return pick(g, "<", "<", "<=", ">", ">=", "==", "!=") }
	return choose(g, []text{
		{5, true, func() string {
			t := s.scalar()
			return fmt.Sprintf("(%s %s %s)", s.expression(t, depth), relation(), s.mixed().expression(t, depth-1))
		}},
		{3, true, func() string {
			c := s.counter()
			return fmt.Sprintf("(%s %s %s)", c.text, relation(), pick(g, fmt.Sprint(g.IntN(c.limit+1)), s.uniform().counter().text))
		}},
		{3, true, func() string { return fmt.Sprintf("((%s & %d) != 0)", s.expression(s.integer(), depth), 1<<g.IntN(5)) }},
		{1, depth > 0 && s.has(Vectors), func() string {
			return fmt.Sprintf("(%s(%s))", pick(g, "any", "all"), s.relation(pick(g, g.vectors...), depth-1))
		}},
		{1, depth > 0, func() string { return "(!" + s.condition(depth-1) + ")" }},
		{3, depth > 0 && s.has(Branches), func() string {
			return fmt.Sprintf("(%s %s %s)", s.mixed().condition(depth-1), pick(g, "&&", "||"), s.mixed().condition(depth-1))
		}},
	})
}

// canCall reports whether the arguments of h are at hand, and its loops affordable.
func (s scope) canCall(h helper) bool {
	return !s.onlyUniform && s.trips >= 4 && slices.Contains(s.function.inputs, h.input) &&
		(!h.writes || slices.ContainsFunc(s.places, func(p place) bool { return p.t == h.result && addressable(p) }))
}

func (s scope) call(h helper) string {
	s.trips = 0
	args := []string{"gid", "n", h.input.name}
	if h.writes {
		args = append(args, s.address(h.result))
	}
	for _, t := range h.params {
		args = append(args, s.mixed().expression(t, 1))
	}
	for _, v := range h.vectors {
		args = append(args, s.vectorExpression(v, 0))
	}
	if h.byValue {
		args = append(args, s.recordValue(0))
	}
	return h.name + "(" + strings.Join(args, ", ") + ")"
}
