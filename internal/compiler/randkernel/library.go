package randkernel

import (
	"fmt"
	"strings"
)

// Each letter after a function's name is a parameter: x takes any value, t one that is not a NaN (because the
// function looks at its sign), and i a small int.
var (
	integerFunctions = []string{"abs/x", "clz/x", "popcount/x", "min/xx", "max/xx", "add_sat/xx", "sub_sat/xx", "hadd/xx",
		"rhadd/xx", "mul_hi/xx", "rotate/xx", "abs_diff/xx", "bitselect/xxx", "mad_sat/xxx", "mad_hi/xxx"}
	floatFunctions = []string{"fabs/x", "floor/x", "ceil/x", "trunc/x", "rint/x", "round/x", "sqrt/x", "fmin/xx", "fmax/xx",
		"fdim/xx", "fma/xxx"}
	mathsFunctions = []string{"copysign/xt", "fmod/xx", "remainder/xx", "ldexp/xi", "logb/x", "nextafter/tt", "maxmag/tt",
		"minmag/tt", "sign/t", "step/tt", "mad/xxx", "exp/x", "log/x", "sin/x", "atan2/tt", "pown/xi", "hypot/tt", "cbrt/x", "tanh/x"}
)

// builtin calls a function whose result has the type of its operands. A scalar is a vector of one lane.
func (s scope) builtin(v vector, operand func() string) string {
	functions := integerFunctions
	if v.elem.float {
		functions = floatFunctions
		if s.has(Maths) && s.oneIn(2) {
			functions = mathsFunctions
		}
	}
	name, params, _ := strings.Cut(pick(s.generator, functions...), "/")
	return fmt.Sprintf("as_%s(%s(%s))", v, name, list(len(params), func(i int) string {
		switch params[i] {
		case 't':
			return v.tamed(operand())
		case 'i':
			return fmt.Sprintf("(%s)((int)%s - 30)", vector{tInt, v.lanes}, s.below(64, 0))
		}
		return operand()
	}))
}

// decomposition calls a function that gives a second result through a pointer.
func (s scope) decomposition() {
	t := pick(s.generator, filter(s.scalars, func(t scalar) bool { return t.float })...)
	name, second := pick(s.generator, "frexp", "modf", "fract", "sincos"), t
	if name == "frexp" {
		second = tInt
	}
	s.line("{")
	s.line("%s second;", second)
	s.keep(t, fmt.Sprintf("%s(%s, &second)", name, tamed(t, s.expression(t, 1))))
	s.keep(second, "second")
	s.line("}")
}

func (s scope) declareHalves() {
	s.addArg(Input, "global const half *", "halves", s.data(integer(2, false), s.inputLength))
	s.addArg(Output, "global half *", "rounded", make([]byte, 2*16*s.items))
}

func (s scope) loadHalves(lanes int) string {
	if lanes > 1 && s.oneIn(2) {
		return fmt.Sprintf("vloada_half%d(%s, halves)", lanes, s.below(s.inputLength/16, 0))
	}
	return fmt.Sprintf("vload_half%s(0, halves + %s)", width(lanes), s.inputIndex(0))
}

func (s scope) storeHalves() {
	v := vector{pick(s.generator, filter(s.scalars, func(t scalar) bool { return t.float })...), s.someLanes()}
	s.line("vstore_half%s%s(%s, 0, rounded + gid * 16);", width(v.lanes), s.rounding(), v.tamed(s.value(v, 1)))
}

func (g *generator) rounding() string { return pick(g, "", "_rte", "_rtz", "_rtn", "_rtp") }

// copyAsync fills a tile from global memory, or empties it there. Every item of the group must take part.
func (s scope) copyAsync(t tile) {
	g := s.generator
	count := g.between(1, s.groupSize)
	from, to := "source + "+s.uniform().below(16, 0), fmt.Sprintf("copies + %d * (%s)", 2*s.groupSize,
		"get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2))")
	ends := pick(g, t.name+", "+from, to+", "+t.name)
	s.line("{")
	if g.oneIn(2) {
		s.line("event_t copied = async_work_group_copy(%s, %d, 0);", ends, count)
	} else {
		s.line("event_t copied = async_work_group_strided_copy(%s, %d, 2, 0);", ends, count)
	}
	s.line("wait_group_events(1, &copied);")
	s.line("}")
}

// print writes one line, so that the output is unique once its lines are sorted.
func (s scope) print() {
	g := s.generator
	formats, args := g.name("p")+" %d %s", fmt.Sprintf(`(int)gid, %s ? "yes" : "no"`, s.mixed().condition(0))
	for range g.between(1, 3) {
		v := vector{g.scalar(), s.someLanes()}
		length := map[int]string{1: "hh", 2: "h", 4: when(v.lanes > 1, "hl"), 8: "l"}[v.elem.size]
		conversion := pick(g, "d", "u", "x", "o")
		if v.elem.float {
			conversion = pick(g, "a", "e", "g")
		}
		formats += " %" + pick(g, "", "+", "12", "-9.3") + when(v.lanes > 1, fmt.Sprint("v", v.lanes)) + length + conversion
		args += ", " + s.mixed().value(v, 1)
	}
	s.line(`printf("%s\n", %s);`, formats, args)
}
