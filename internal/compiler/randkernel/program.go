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
	returns string // the name of a type
	part    string // what to add to a call to get a scalar
	result  scalar // that scalar
	input   buffer
	writes  bool
	params  []scalar
	vectors []vector
	byValue bool // it takes a struct S
}

const (
	tableLength = 16
	presetCount = 2
)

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
		global := local * groups
		if g.has(Collectives) && !g.has(Barriers) {
			global -= g.IntN(local)
		}
		g.out.Global, g.out.Offset = append(g.out.Global, global), append(g.out.Offset, offset)
		if grouped {
			g.out.Local = append(g.out.Local, local)
		}
		g.items, g.groupSize = g.items*global, g.groupSize*local
	}
	g.idType = pick(g, "int", "int", "uint", "size_t")
	for g.inputLength = 512; g.inputLength < 4*g.items+64; {
		g.inputLength *= 2
	}
}

func (g *generator) addArg(kind ArgKind, declaration, name string, data []byte) {
	g.params = append(g.params, declaration+" "+name)
	g.out.Args = append(g.out.Args, Arg{Name: name, Kind: kind, Data: data})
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
	if g.has(Collectives) {
		g.defineCollectives()
	}
	if g.has(Idioms) {
		g.defineIdioms()
	}
	if g.has(Structs) {
		if g.oneIn(2) {
			g.record = g.defineRecord("Inner", nil)
		}
		g.record = g.defineRecord("S", g.record)
	}
	g.defineConstants()
	for n := g.between(1, 3); g.has(Calls) && n > 0; n-- {
		g.helper()
	}
}

func (g *generator) defineConstants() {
	define := func(f field) {
		g.line("constant %s %s = %s;", f.typeName(), f.declarator(), g.initialiser(f, g.literal))
	}
	if g.has(Idioms) {
		p := place{t: g.scalar(), text: "fixed"}
		if g.has(Arrays) && g.oneIn(2) {
			p = p.array(3).array(2)
		}
		define(field{place: p})
		g.constants = append(g.constants, p)
	}
	if g.has(Structs) {
		presets := place{text: "presets"}.array(presetCount)
		define(field{place: presets, record: g.record})
		g.constants = append(g.constants, g.scalarOf(pick(g, g.record.members(presets)...)))
	}
	if !g.has(Arrays) {
		return
	}
	g.table = buffer{"table", "constant", g.scalar()}
	g.line("constant %s table[] = {%s};", g.table.elem, list(tableLength, func(int) string { return g.literal(g.table.elem) }))
	if g.has(Pointers) {
		g.line("constant %s *constant rows[] = {table + %d, &table[%d]};", g.table.elem, g.IntN(tableLength-4), g.IntN(tableLength-4))
		g.constants = append(g.constants, place{t: g.table.elem, text: "rows"}.array(2).array(4))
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

// chooseResult decides what a helper returns, and gives the way to make such a value.
func (g *generator) chooseResult(h *helper) func(scope) string {
	if g.has(Structs) && g.oneIn(3) {
		member := g.scalarOf(pick(g, g.record.members(place{})...))
		h.returns, h.part, h.result = "S", member.element(g.constantIndex), member.t
		return func(s scope) string { return s.recordValue(1) }
	}
	v := vector{h.result, 1}
	if g.has(Vectors) && g.oneIn(3) {
		v = pick(g, g.vectors...)
		h.part = swizzle([]int{g.IntN(v.lanes)})
	}
	h.returns, h.result = v.String(), v.elem
	return func(s scope) string { return s.value(v, 2) }
}

func (g *generator) constantIndex(length int) string { return fmt.Sprint(g.IntN(length)) }

func (g *generator) helper() {
	h := helper{name: g.name("f"), result: g.scalar(), input: pick(g, g.inputs...),
		writes: g.has(Pointers) && g.oneIn(2), byValue: g.has(Structs) && g.oneIn(3)}
	result := g.chooseResult(&h)
	s := scope{generator: g, function: &function{result: result, inputs: []buffer{h.input}}, trips: maxTrips / 8, mayReturn: true}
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
		s.addStruct(place{text: "record"})
	}
	g.line("%s%s %s(%s) {", g.linkage(), h.returns, h.name, strings.Join(params, ", "))
	s.declareVariables(1)
	s.statements(1 + g.budget/8)
	g.line("return %s;", result(s))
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
				counter{fmt.Sprintf("get_group_id(%d)", d), (s.out.Global[d]-1)/s.out.Local[d] + 1, true})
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
	if g.has(Vectors) && g.oneIn(2) {
		v := vectorVariable{pick(g, g.vectors...), g.name("w")}
		g.addArg(Value, v.String(), v.name, g.data(v.elem, v.size()/v.elem.size))
		s.addVector(v)
	}
	if g.has(Structs) {
		s.declareRecordArguments()
	}
	if g.has(Halves) {
		s.declareHalves()
	}
	if g.has(Images) {
		g.declareImages()
	}
	if g.has(Atomics) {
		if g.tally = integer(4, g.oneIn(3)); g.has(Longs) && g.oneIn(2) {
			g.tally = integer(8, g.oneIn(2))
		}
		g.addArg(Output, "volatile global "+g.tally.name+" *", "tallies", g.data(g.tally, len(atomicFunctions)*talliesEach+g.items))
	}
	if !g.has(Barriers) {
		return
	}
	tiles := []tile{{buffer: buffer{"tile", "local", g.scalar()}}, {buffer: buffer{"shared", "local", pick(g, tInt, tUint)}}}
	g.line("local %s tile[%d];", tiles[0].elem, g.groupSize)
	g.addArg(Local, "local "+tiles[1].elem.name+" *", "shared", make([]byte, 4*g.groupSize))
	if t := tiles[0].elem; g.has(Copies) {
		g.addArg(Input, "global const "+t.name+" *", "source", g.data(t, 2*g.groupSize+16))
		g.addArg(Output, "global "+t.name+" *", "copies", make([]byte, 2*g.items*t.size))
	}
	for _, t := range tiles {
		g.line("%s[lid] = %s;", t.name, tamed(t.elem, s.load(t.elem, 0)))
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
		for i := range min(p.count(), 12) {
			if rows > 0 && s.oneIn(4) {
				continue
			}
			element := p.element(func(length int) string {
				index := i % length
				i /= length
				return fmt.Sprint(index)
			})
			s.line("results[%d + gid] = %s;", rows*s.items, bitsOf(p.t, element))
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
