package randkernel

import (
	"fmt"
	"slices"
)

const maxDepth = 5

func (s scope) statements(n int) {
	for range n {
		s.statement()
	}
}

// block makes the statements of a nested block, and sometimes ends it with a jump.
func (s scope) block() {
	s.depth++
	s.statements(s.between(1, 3))
	if exits := s.exits(); len(exits) > 0 && s.oneIn(6) {
		s.line("%s;", pick(s.generator, exits...))
	}
}

func (s scope) statement() {
	if s.kernel {
		s.budget--
	}
	nests := s.depth < maxDepth && s.budget > 0 && (s.kernel || s.depth < 2)
	writers := filter(s.helpers, func(h helper) bool { return h.writes && s.canCall(h) })
	do := func(weight int, possible bool, action func()) option[func()] {
		return option[func()]{weight, possible, func() func() { return action }}
	}
	choose(s.generator, []option[func()]{
		do(10, true, s.assignment),
		do(4, s.kernel, s.store),
		do(5, nests && s.has(Branches), s.conditional),
		do(4, nests && s.has(Loops) && s.trips >= 2, s.loop),
		do(1, nests && s.has(Switches), s.selection),
		do(1, nests && s.has(Gotos) && s.trips >= 4, s.maze),
		do(4, nests && s.has(Barriers) && s.converged, s.phase),
		do(2, s.depth > 0 && s.has(Jumps|Gotos), s.conditionalExit),
		do(1, s.has(Branches), s.shortCircuit),
		do(2, s.kernel && s.has(Atomics), s.atomic),
		do(4, len(s.wide) > 0, s.vectorStatement),
		do(2, len(s.pointers) > 0, s.repoint),
		do(2, len(s.structs) > 0, s.copyRecord),
		do(3, len(writers) > 0, func() {
			h := pick(s.generator, writers...)
			s.keep(h.result, s.call(h)+h.part)
		}),
		do(3, s.has(Idioms), s.update),
		do(1, nests && s.has(Loops) && s.has(Switches|Gotos) && !s.has(Collectives) && s.trips >= 4, s.enteredLoop),
		do(12, s.has(Collectives) && s.subGroups, s.subGroupCollective),
		do(3, s.has(Collectives) && s.kernel && s.converged, s.workGroupCollective),
		do(1, s.has(Maths) && s.has(Floats|Doubles), s.decomposition),
		do(1, s.kernel && s.has(Halves), s.storeHalves),
		do(1, s.kernel && s.has(Images), s.writePixel),
		do(1, s.kernel && s.has(Printing) && s.trips >= maxTrips/8, s.print),
	})()
}

// keep assigns the value of an expression that has side effects, once they are over.
func (s scope) keep(t scalar, value string) {
	p := s.target()
	s.line("{")
	s.line("%s result = %s;", t, value)
	s.line("%s = %s;", s.access(p, 1), s.convert(p.t, t, "result"))
	s.line("}")
}

// target is a place that may take any value.
func (s scope) target() place {
	return pick(s.generator, filter(s.places, func(p place) bool { return !p.uniform })...)
}

func (s scope) assignment() {
	p := pick(s.generator, filter(s.places, func(p place) bool { return !p.uniform || s.converged })...)
	s.onlyUniform = p.uniform || s.oneIn(6)
	operator := pick(s.generator, "", wrappingOperator(p.t))
	s.line("%s %s= %s;", s.access(p, 1), operator, s.expression(p.t, s.between(1, 3)))
}

func (s scope) shortCircuit() {
	p := s.target()
	s.line("(void)(%s %s (%s = %s));", s.mixed().condition(1), pick(s.generator, "&&", "||"), s.access(p, 0), s.expression(p.t, 1))
}

func (s scope) repoint() {
	p, window := s.pointers[0], s.windows[0]
	if s.oneIn(2) {
		s.line("%s = %s ? %s : %s;", p.text, s.mixed().condition(0), s.address(p.t), s.address(p.t))
		return
	}
	inputs := filter(s.function.inputs, func(b buffer) bool { return b.elem == window.elem && b.space == window.space })
	s.line("%s = %s + %s;", window.name, pick(s.generator, inputs...).name, s.mixed().inputIndex(1))
}

// exits lists the jumps that may be made from here.
func (s scope) exits() []string {
	var exits []string
	for _, label := range s.labels {
		exits = append(exits, "goto "+label)
	}
	if !s.has(Jumps) {
		return exits
	}
	together := s.converged || !s.convergedExit
	if s.mayBreak && together {
		exits = append(exits, "break", "break")
	}
	if s.mayContinue && together {
		exits = append(exits, "continue", "continue")
	}
	switch {
	case s.result != nil:
		exits = append(exits, "return "+s.result(s))
	case s.mayReturn && s.oneIn(4):
		exits = append(exits, "return")
	}
	return exits
}

func (s scope) conditionalExit() {
	test, inner := s.split()
	if exits := inner.exits(); len(exits) > 0 {
		exit := fmt.Sprintf("if %s %s;", test.condition(1), pick(s.generator, exits...))
		if p := s.target(); s.has(Idioms) && s.oneIn(3) {
			exit = fmt.Sprintf("%s = %s * ({ %s 1; });", s.access(p, 0), s.leaf(p.t), exit)
		}
		s.line("%s", exit)
	}
}

// split decides whether a choice is uniform. It returns the scopes for making the choice and for what it controls.
func (s scope) split() (test, inner scope) {
	test = s.mixed()
	s.converged = s.converged && test.onlyUniform
	return test, s
}

func (s scope) conditional() {
	test, inner := s.split()
	s.line("if %s {", test.condition(2))
	inner.block()
	if s.oneIn(2) {
		s.line("} else {")
		inner.block()
	}
	s.line("}")
}

func (s scope) loop() {
	g := s.generator
	test := s
	test.onlyUniform = g.oneIn(2)
	s.converged = s.converged && test.onlyUniform && g.oneIn(2)
	s.mayBreak, s.mayContinue, s.convergedExit = true, true, s.converged
	most := g.between(2, min(s.trips, 9))
	s.trips /= most
	i, t, bound := g.name("i"), pick(g, "int", "int", "uint", g.integer().name), test.below(most+1, 1)
	// The bound may read what the body changes, so it stays in range but not constant.
	s.loops = append(slices.Clip(s.loops), counter{i, most + 2, test.onlyUniform})
	form := g.IntN(6)
	if form > 1 && g.oneIn(6) {
		s.line("#pragma unroll%s", pick(g, "", " 1", " 2", " 3"))
	}
	switch form {
	case 0:
		s.line("{")
		s.line("%s %s = 0;", t, i)
		s.line("while (%s++ < %s && %s) {", i, bound, test.condition(1))
		s.block()
		s.line("}")
	case 1:
		s.line("{")
		s.line("%s %s = 0;", t, i)
		s.line("do {")
		s.block()
		s.line("} while (++%s < %s);", i, bound)
	case 2:
		s.line("for (%s %s = %s; %[2]s > 0; %[2]s--) {", t, i, bound)
		s.block()
	default:
		s.line("for (%s %s = %s; %[2]s < %[4]s; %[2]s += %[5]d) {", t, i, pick(g, "0", "0", test.below(2, 0)), bound, pick(g, 1, 1, 1, 2))
		s.block()
	}
	s.line("}")
}

// enteredLoop is a loop that a switch or a goto may enter in the middle.
func (s scope) enteredLoop() {
	g := s.generator
	i, label := g.name("i"), g.name("L")
	s.line("{")
	s.line("int %s = 0;", i)
	if s.has(Switches) && (!s.has(Gotos) || g.oneIn(2)) {
		s.line("switch (%s) {", s.mixed().below(4, 1))
		s.line("default:")
		label = "case 1"
	} else {
		s.line("if %s goto %s;", s.mixed().condition(1), label)
		s.line("{")
	}
	s.line("for (; %s < %s; %[1]s++) {", i, s.mixed().below(4, 1))
	s.converged, s.convergedExit, s.mayBreak, s.mayContinue, s.trips = false, false, true, true, s.trips/4
	s.block()
	s.line("%s:;", label)
	s.block()
	s.line("}")
	s.line("}")
	s.line("}")
}

func (s scope) selection() {
	test, inner := s.split()
	// A break here only ends the switch, but it must not split up the items before a barrier.
	inner.mayBreak, inner.mayContinue = true, s.mayContinue && (inner.converged || !s.convergedExit)
	inner.convergedExit = inner.converged
	s.line("switch (%s) {", test.below(8, 2))
	for _, n := range s.Perm(8)[:s.between(2, 4)] {
		if n == 7 {
			s.line("default:;")
		} else {
			s.line("case %d%s:;", n, when(n == 6 && s.has(Idioms), " ... 9"))
		}
		inner.block()
		if !s.oneIn(3) {
			s.line("break;")
		}
	}
	s.line("}")
}

// maze is a row of labelled blocks with jumps among them. It is entered in the
// middle too, so its loops may be irreducible. Each jump back burns fuel.
func (s scope) maze() {
	g := s.generator
	s.converged, s.trips = false, s.trips/2
	labels := make([]string, g.between(3, 4))
	for i := range labels {
		labels[i] = g.name("L")
	}
	outer, last := s.labels, len(labels)-1
	s.line("if %s goto %s;", s.mixed().condition(1), pick(g, labels[1:]...))
	for i, label := range labels[:last] {
		s.line("%s:;", label)
		s.labels = slices.Concat(outer, labels[i+1:])
		s.block()
		if i > 0 {
			s.line("if (%s && fuel-- > 0) goto %s;", s.mixed().condition(1), pick(g, labels[:i+1]...))
		}
	}
	s.line("%s:;", labels[last])
}
