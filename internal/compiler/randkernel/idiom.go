package randkernel

import "fmt"

// These are the other ways that C and its GNU extensions have of saying things.

func (g *generator) defineIdioms() {
	g.line("#define JOIN(a, b) a##b")
	g.line("#define FIRST(x, ...) (x)")
	g.line("#define REST(x, rest...) ((void)x, ##rest)")
	g.line("#define CHANGE(how, ...) how(__VA_ARGS__)")
	g.line("#define GREATER(a, b) ({ typeof(a) left = a, right = b; left > right ? left : right; })")
	g.line("enum level { LOW = %d, MIDDLE, HIGH = MIDDLE * %d + 'a' };", g.between(-300, 300), g.between(-9, 9))
	g.line("#if defined JOIN && %d %s %d", g.IntN(4), pick(g, "<", "-", "&", ">>"), g.IntN(4))
	g.line("#define CHOICE LOW")
	g.line("#else")
	g.line("#define CHOICE HIGH")
	g.line("#endif")
	for _, t := range g.scalars {
		g.line("typedef %s %[1]s_alias;", t)
	}
}

// namedConstant is an integer that the front end works out.
func (s scope) namedConstant() string {
	g := s.generator
	return choose(g, []text{
		{3, true, func() string {
			return pick(g, "LOW", "MIDDLE", "JOIN(HI, GH)", "CHOICE", `'\n'`, `'\377'`, "0b101", "0777", "true")
		}},
		{1, true, func() string { return fmt.Sprintf("sizeof(%s + %s)", s.leaf(g.scalar()), s.leaf(g.scalar())) }},
		{1, true, func() string {
			return fmt.Sprintf("_Generic(%s | %s, int: 1, uint: 2, long: 3, default: 4)", s.leaf(g.integer()), s.leaf(g.integer()))
		}},
		{2, g.record != nil, func() string {
			member := g.record.fields[g.IntN(len(g.record.fields))].element(func(n int) string { return fmt.Sprint(n - 1) })
			return pick(g, "sizeof(S)", "_Alignof(S)", "__builtin_offsetof(S, "+member+")", "sizeof presets[0]."+member)
		}},
	})
}

func (s scope) idiom(t scalar, depth int) string {
	g := s.generator
	operand := func() string { return s.expression(t, depth-1) }
	other := func(t scalar) string { return s.mixed().expression(t, depth-1) }
	return choose(g, []text{
		{3, true, func() string { return cast(t, "%s", s.namedConstant()) }},
		{1, true, func() string { return cast(t, `"a\tb" "\x80\xff\0z"[%s]`, s.below(8, depth-1)) }},
		{1, true, func() string { return fmt.Sprintf("((JOIN(%s, _alias))(bool)%s)", t, other(g.scalar())) }},
		{1, true, func() string { return fmt.Sprintf("(%s, %s)", other(g.scalar()), operand()) }},
		{1, true, func() string {
			return fmt.Sprintf("CHANGE(%s, %s, %s)", pick(g, "FIRST", "REST"), s.leaf(t), s.leaf(t))
		}},
		{1, true, func() string { return cast(t, "GREATER(%s, %s)", s.leaf(t), s.leaf(t)) }},
		{1, s.has(Branches), func() string { return cast(t, "%s ?: %s", operand(), operand()) }},
		{2, s.has(Arrays), func() string {
			return fmt.Sprintf("((%s[]){%s})[%s]", t, list(4, func(int) string { return s.leaf(t) }), s.below(4, depth-1))
		}},
		{2, s.has(Loops), func() string {
			sum, i := g.name("sum"), g.name("i")
			return fmt.Sprintf("({ %s %s = %s; for (int %s = 0; %[4]s < %[5]s; %[4]s++) %[2]s %[6]s= %[7]s; %[2]s; })",
				t, sum, s.leaf(t), i, s.mixed().below(4, 0), wrappingOperator(t), s.leaf(t))
		}},
		// The operands' types differ, and the usual conversions apply.
		{4, !t.float, func() string {
			return cast(t, "%s %s %s", other(g.integer()), pick(g, "&", "|", "^", "<", ">=", "=="), other(g.integer()))
		}},
		{4, t.float, func() string { return cast(t, "%s %s %s", other(g.scalar()), pick(g, "+", "*", "<"), operand()) }},
	})
}

// update changes a place in terms of itself, and keeps the value of that expression.
func (s scope) update() {
	g, p := s.generator, s.target()
	wraps := p.t.float || !p.t.signed && p.t.size >= 4
	target := s.access(p, 1)
	s.keep(p.t, choose(g, []text{
		{3, wraps || p.t.size < 4, func() string { return fmt.Sprintf(pick(g, "%s++", "%s--", "++%s", "--%s"), target) }},
		{2, wraps, func() string { return fmt.Sprintf("%s %s= %s", target, pick(g, "-", "*"), s.expression(p.t, 1)) }},
		{2, p.t.float, func() string { return fmt.Sprintf("%s %s= %s", target, pick(g, "+", "/"), s.expression(g.scalar(), 1)) }},
		{2, !p.t.float, func() string {
			return fmt.Sprintf("%s %s= %s", target, pick(g, "&", "|", ""), s.expression(g.integer(), 1))
		}},
		{1, !p.t.float, func() string {
			return fmt.Sprintf("%s %s= %s", target, pick(g, ">>", pick(g, ">>", when(wraps, "<<"))), s.below(8, 1))
		}},
		{1, !p.t.float && s.has(Division), func() string {
			return fmt.Sprintf("%s %s= 1 + %s", target, pick(g, "/", "%"), s.below(300, 1))
		}},
	}))
}
