package randkernel

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// buffer is an array in memory.
type buffer struct {
	name  string
	space string
	elem  scalar
}

// output is a buffer of which each item owns run elements, from the index first.
type output struct {
	buffer
	first string
	run   int
}

// helper is a function. Its parameters are the ids, an input, perhaps a pointer to write through, and values.
type helper struct {
	name    string
	result  scalar
	input   buffer
	writes  bool
	params  []scalar
	vectors []vector
	byValue bool // it takes a struct S
}

const tableLength = 16

func (g *generator) chooseLaunch() {
	dims, grouped := 1, g.has(Groups|Barriers)
	if g.has(Dimensions) {
		dims = g.between(1, 3)
	}
	g.items, g.groupSize = 1, 1
	for d := range dims {
		local, groups := g.between(1, 3), g.between(1, 2)
		switch {
		case dims == 1:
			local, groups = pick(g, 1, 7, 8, 16, 24, 32, 33, 64, 100, 128), g.between(1, 3)
		case d == 0:
			local = pick(g, 1, 3, 4, 8, 13, 16, 32)
		case d == 1 && dims == 2:
			local = pick(g, 1, 2, 3, 4, 8)
		}
		offset := 0
		if g.has(Dimensions) && g.oneIn(3) {
			offset = pick(g, 1, 5, 64, 250, 100000)
		}
		g.out.Global, g.out.Offset = append(g.out.Global, local*groups), append(g.out.Offset, offset)
		if grouped {
			g.out.Local = append(g.out.Local, local)
		}
		g.items, g.groupSize = g.items*local*groups, g.groupSize*local
	}
	g.idType = pick(g, "int", "int", "uint", "size_t")
	for g.inputLength = 512; g.inputLength < 4*g.items+64; {
		g.inputLength *= 2
	}
}

func (g *generator) addArg(kind ArgKind, declaration, name string, data []byte) {
	g.params = append(g.params, declaration+" "+name)
	g.out.Args = append(g.out.Args, Arg{name, kind, data})
}

func (b buffer) pointer() string { return b.space + " const " + b.elem.name + " *" }

func (g *generator) declareInputs() {
	for i := range g.between(2, 3) {
		in := buffer{g.name("in"), pick(g, "global", "global", "global", "constant"), g.scalar()}
		if i < len(g.vectors) {
			in.elem = g.vectors[i].elem
		}
		g.inputs = append(g.inputs, in)
		g.addArg(Input, in.pointer()+pick(g, "", "restrict"), in.name, g.data(in.elem, g.inputLength))
	}
}

func (g *generator) declareProgramScope() {
	if !g.has(Contraction) {
		g.line("#pragma OPENCL FP_CONTRACT OFF")
	}
	for _, t := range []scalar{tFloat, tDouble} {
		if slices.Contains(g.scalars, t) {
			g.line("static %s tame_%[1]s(%[1]s x) { return x == x ? x : 7; }", t)
			g.line("static %s bits_%s(%[2]s x) { union { %[2]s f; %[1]s i; } u = {tame_%[2]s(x)}; return u.i; }", t.wrapping(), t)
		}
	}
	if g.has(Barriers) {
		g.line("%svoid meet(void) { barrier(CLK_LOCAL_MEM_FENCE); }", g.linkage())
	}
	if g.has(Arrays) {
		g.table = buffer{"table", "constant", g.scalar()}
		g.line("constant %s table[] = {%s};", g.table.elem, list(tableLength, func(int) string { return g.literal(g.table.elem) }))
	}
	if g.has(Structs) {
		g.line("typedef struct {")
		for i := range g.between(2, 4) {
			m := place{t: g.scalar(), text: g.name("m")}
			if i == 1 {
				m.length = g.between(2, 4)
			}
			g.members = append(g.members, m)
			g.line("%s;", m.declaration())
		}
		g.line("} S;")
	}
	for n := g.between(1, 3); g.has(Calls) && n > 0; n-- {
		g.helper()
	}
}

func (g *generator) linkage() string {
	if g.has(Calls) && g.oneIn(2) {
		return "static __attribute__((noinline)) "
	}
	return "static "
}

func list(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}

func (g *generator) helper() {
	h := helper{name: g.name("f"), result: g.scalar(), input: pick(g, g.inputs...),
		writes: g.has(Pointers) && g.oneIn(2), byValue: g.has(Structs) && g.oneIn(3)}
	s := scope{generator: g, function: &function{result: &h.result, inputs: []buffer{h.input}}, trips: maxTrips / 8, mayReturn: true}
	params := []string{g.idType + " gid", "int n", h.input.pointer() + h.input.name}
	if h.writes {
		params = append(params, h.result.name+" *target")
		s.places = append(s.places, place{t: h.result, text: "(*target)"})
	}
	for range g.between(1, 3) {
		p := place{t: g.scalar(), text: g.name("a")}
		h.params, s.places, params = append(h.params, p.t), append(s.places, p), append(params, p.declaration())
	}
	if g.has(Vectors) && g.oneIn(2) {
		v := vectorVariable{pick(g, g.vectors...), g.name("w")}
		h.vectors, params = append(h.vectors, v.vector), append(params, v.String()+" "+v.name)
		s.addVector(v)
	}
	if h.byValue {
		params = append(params, "S record")
		s.addStruct("record")
	}
	g.line("%s%s %s(%s) {", g.linkage(), h.result, h.name, strings.Join(params, ", "))
	s.declareVariables(1)
	s.statements(1 + g.budget/8)
	g.line("return %s;", s.expression(h.result, 2))
	g.line("}")
	g.helpers = append(g.helpers, h)
}

func (g *generator) defineKernel() {
	s := scope{generator: g, function: &function{inputs: g.inputs, kernel: true}, trips: maxTrips, converged: true,
		mayReturn: !g.has(Barriers) || g.has(Leavers)}
	// The body comes first, because it decides the size of the results.
	head := g.text.String()
	g.text.Reset()
	g.indent++
	s.declareIDs()
	s.declareArguments()
	if s.mayReturn && g.has(Branches) && g.oneIn(3) {
		g.line("if (%s) return;", pick(g, "gid >= n", "!(gid < n)", "x >= n"))
	}
	s.declareVariables(g.between(2, 3+g.budget/8))
	for g.budget > 0 {
		s.statement()
	}
	s.storeResults()
	g.line("}")
	body := g.text.String()
	g.text.Reset()
	g.out.Kernel = "test"
	fmt.Fprintf(&g.text, "%skernel void test(%s) {\n%s", head, strings.Join(g.params, ", "), body)
}

func (s scope) declareIDs() {
	gid, lid := "", ""
	for d := len(s.out.Global) - 1; d >= 0; d-- {
		id, coordinate := fmt.Sprintf("get_global_id(%d)", d), "xyz"[d:d+1]
		if s.out.Offset[d] != 0 {
			id += pick(s.generator, fmt.Sprintf(" - get_global_offset(%d)", d), fmt.Sprint(" - ", s.out.Offset[d]))
		}
		s.line("%s %s = %s;", s.idType, coordinate, id)
		s.counters = append(s.counters, counter{text: coordinate, limit: s.out.Global[d]})
		if gid != "" {
			size := pick(s.generator, fmt.Sprint(s.out.Global[d]), fmt.Sprintf("(%s)get_global_size(%d)", s.idType, d))
			gid, lid = fmt.Sprintf("(%s) * %s + ", gid, size), fmt.Sprintf("(%s) * get_local_size(%d) + ", lid, d)
		}
		gid, lid = gid+coordinate, lid+fmt.Sprintf("get_local_id(%d)", d)
		if s.out.Local != nil {
			s.counters = append(s.counters, counter{text: fmt.Sprintf("get_local_id(%d)", d), limit: s.out.Local[d]},
				counter{fmt.Sprintf("get_group_id(%d)", d), s.out.Global[d] / s.out.Local[d], true})
		}
	}
	s.line("%s gid = %s;", s.idType, gid)
	if s.out.Local != nil {
		s.line("%s lid = %s;", s.idType, lid)
		s.counters = append(s.counters, counter{text: "lid", limit: s.groupSize})
	}
}

func (s scope) declareArguments() {
	g := s.generator
	n := pick(g, g.items, g.between(0, g.items), g.between(g.items*3/4, g.items))
	g.addArg(Value, "int", "n", binary.LittleEndian.AppendUint32(nil, uint32(n)))
	for range g.between(1, 3) {
		p := place{t: g.scalar(), text: g.name("u"), uniform: true}
		g.addArg(Value, p.t.name, p.text, g.data(p.t, 1))
		s.places = append(s.places, p)
	}
	for range g.between(1, 3) {
		s.declareOutput()
	}
	if g.has(Atomics) {
		g.addArg(Output, "volatile global uint *", "tallies", g.data(tUint, len(atomicFunctions)*talliesEach))
	}
	if !g.has(Barriers) {
		return
	}
	tiles := []tile{{buffer: buffer{"tile", "local", g.scalar()}}, {buffer: buffer{"shared", "local", pick(g, tInt, tUint)}}}
	g.line("local %s tile[%d];", tiles[0].elem, g.groupSize)
	g.addArg(Local, "local "+tiles[1].elem.name+" *", "shared", make([]byte, 4*g.groupSize))
	for _, t := range tiles {
		g.line("%s[lid] = %s;", t.name, s.load(t.elem, 0))
	}
	s.tiles = tiles
}

func (s scope) declareOutput() {
	g := s.generator
	out := output{buffer{g.name("out"), "global", g.scalar()}, "gid", 1}
	switch {
	case g.has(Vectors) && g.oneIn(2):
		v := pick(g, g.vectors...)
		out.elem, out.run = v.elem, v.lanes
	case !g.has(Indexing):
	case g.oneIn(3):
		out.run = pick(g, 2, 3, 4, 5, 8)
	case g.oneIn(2):
		width := g.out.Global[0]
		out.first = pick(g, fmt.Sprintf("%d - gid", g.items-1), fmt.Sprintf("(gid + %d) %% %d", g.IntN(9), g.items),
			fmt.Sprintf("x * %d + gid / %d", g.items/width, width))
	}
	if out.run > 1 {
		out.first = fmt.Sprint("gid * ", out.run)
	}
	g.addArg(Output, "global "+out.elem.name+" *"+pick(g, "", "restrict"), out.name, g.data(out.elem, g.items*out.run))
	s.outputs = append(s.outputs, out)
}

// storeResults writes most variables out, each to a row of its own, so that a difference shows which was wrong.
func (s scope) storeResults() {
	t, rows := tUint, 0
	if s.has(Longs | Doubles) {
		t = tUlong
	}
	for _, p := range s.places {
		for i := range max(p.length, 1) {
			if rows > 0 && s.oneIn(4) {
				continue
			}
			s.line("results[%d + gid] = %s;", rows*s.items, bitsOf(p.t, p.element(fmt.Sprint(i))))
			rows++
		}
	}
	s.addArg(Output, "global "+t.name+" *", "results", make([]byte, rows*s.items*t.size))
}

func bitsOf(t scalar, value string) string {
	if t.float {
		return fmt.Sprintf("bits_%s(%s)", t, value)
	}
	return value
}

// tamed replaces a NaN, whose payload may differ from one run to another.
func tamed(t scalar, value string) string {
	if t.float {
		return fmt.Sprintf("tame_%s(%s)", t, value)
	}
	return value
}
