package randkernel

import (
	"fmt"
	"slices"
	"strings"
)

// load reads memory of any space, and converts what it finds to t.
func (s scope) load(t scalar, depth int) string {
	g, varying := s.generator, !s.onlyUniform
	read := func(b buffer, index string) string { return s.convert(t, b.elem, b.name+"["+index+"]") }
	in := pick(g, s.function.inputs...)
	tiles := filter(s.tiles, func(t tile) bool { return t.shared || t.atomic == "" && varying })
	return choose(g, []text{
		{8, true, func() string { return read(in, s.inputIndex(depth)) }},
		{1, varying && s.has(Branches), func() string {
			// The lanes that the guard turns off would fault.
			return cast(t, "gid < n ? %s : 2", read(in, fmt.Sprintf("gid + (size_t)(gid >= n) * %d", 1<<30)))
		}},
		{1, varying && s.has(Branches), func() string { return cast(t, "gid > 0 ? %s : 2", read(in, "gid - 1")) }},
		{1, s.has(Arrays), func() string { return read(g.table, s.below(tableLength, depth)) }},
		{2, varying && len(s.windows) > 0, func() string { return read(pick(g, s.windows...), s.mixed().below(windowLength, 0)) }},
		{1, varying && len(s.outputs) > 0, func() string {
			out := pick(g, s.outputs...)
			return read(out.buffer, s.ownIndex(out))
		}},
		{1, s.kernel && s.has(Halves), func() string { return s.convert(t, tFloat, s.loadHalves(1)) }},
		{1, depth > 0 && s.kernel && s.has(Images), func() string { return s.convert(t, g.picture.seen, s.readPixel()) }},
		{6, len(tiles) > 0, func() string {
			tile := pick(g, tiles...)
			if !tile.shared {
				return read(tile.buffer, "lid")
			}
			return read(tile.buffer, s.tileIndex(depth))
		}},
	})
}

// inputIndex is an index of an input that leaves room for the longest vector after it.
func (s scope) inputIndex(depth int) string {
	g, varying := s.generator, !s.onlyUniform
	fancy := varying && s.has(Indexing)
	small := func() string { return s.uniform().below(16, 0) }
	return choose(g, []text{
		{3, true, func() string { return s.uniform().below(g.inputLength/2, depth) }},
		{5, varying, func() string { return "gid" }},
		{3, varying, func() string { return fmt.Sprintf("(gid + %s)", small()) }},
		{3, fancy, func() string { return fmt.Sprintf("(gid * %d + %s)", g.between(2, 4), small()) }},
		{1, fancy, func() string { return fmt.Sprintf("(gid * %s + %s)", s.uniform().below(4, 0), small()) }},
		{1, fancy, func() string { return fmt.Sprintf("(%d - gid)", g.items+g.IntN(9)) }},
		{1, fancy, func() string {
			return fmt.Sprintf("(gid %s %d)", pick(g, "/", "%", ">>", "^", "|", "&"), g.between(1, 20))
		}},
		{1, fancy, func() string { return fmt.Sprintf("(gid %s (n + 1))", pick(g, "/", "%")) }},
		{1, fancy, func() string { return fmt.Sprintf("(%s + %s)", s.counter().text, s.counter().text) }},
		{2, fancy, func() string {
			return fmt.Sprintf(pick(g, "(uchar)(gid + %d)", "((char)(gid + %d) + 128)", "((gid + %d) & 63)", "((uint)gid - %du + 256u)",
				"((ushort)(gid - %d) >> 8)", "(uchar)(gid * 3 + %d)"), g.between(100, 255))
		}},
		{1, fancy, func() string { return fmt.Sprintf("((int)gid - %d < 0 ? 0 : (int)gid - %[1]d)", g.between(1, 5)) }},
		{2, fancy && s.has(Builtins), func() string {
			return fmt.Sprintf(pick(g, "clamp((int)gid + %d, 0, n)", "max(min((int)gid + %d, n - 1), 0)"), g.between(-3, 3))
		}},
		{2, fancy, func() string { return s.below(g.inputLength/2, depth+1) }},
	})
}

func (s scope) ownIndex(out output) string {
	if out.run == 1 {
		return out.first
	}
	return out.first + " + " + s.mixed().below(out.run, 0)
}

func (s scope) tileIndex(depth int) string {
	if s.onlyUniform || s.oneIn(2) {
		return s.below(s.groupSize, depth)
	}
	return pick(s.generator, fmt.Sprintf("%d - lid", s.groupSize-1), fmt.Sprintf("(lid + %d) %% %d", s.between(1, 9), s.groupSize),
		"lid / 2", "lid > 0 ? lid - 1 : 0")
}

func (s scope) store() {
	out := pick(s.generator, s.outputs...)
	target, t := out.name+"["+s.ownIndex(out)+"]", out.elem
	if tiles := filter(s.tiles, func(t tile) bool { return !t.shared && t.atomic == "" }); len(tiles) > 0 && s.oneIn(2) {
		tile := pick(s.generator, tiles...)
		target, t = tile.name+"[lid]", tile.elem
	}
	s.line("%s = %s;", target, tamed(t, s.mixed().expression(t, 2)))
}

// Each of these commutes with itself, so each has tallies of its own.
var atomicFunctions = []string{"atomic_add", "atomic_sub", "atomic_and", "atomic_or", "atomic_xor", "atomic_min", "atomic_max"}

const talliesEach = 8

func (s scope) atomic() {
	if tiles := filter(s.tiles, func(t tile) bool { return t.atomic != "" }); len(tiles) > 0 {
		s.line("%s(&%s[%s], %s);", tiles[0].atomic, tiles[0].name, s.mixed().tileIndex(1), s.mixed().expression(tiles[0].elem, 1))
		return
	}
	if s.oneIn(4) {
		s.ownAtomic()
		return
	}
	i := s.IntN(len(atomicFunctions))
	address := fmt.Sprintf("tallies + %d + %s", i*talliesEach, s.mixed().below(talliesEach, 1))
	if i == 0 && s.oneIn(2) {
		s.line("%s(%s);", s.forTallies(pick(s.generator, "atomic_inc", "atomic_dec")), address)
		return
	}
	s.line("%s(%s, %s);", s.forTallies(atomicFunctions[i]), address, s.mixed().expression(s.tally, 1))
}

// forTallies renames a function if the tallies have 64 bits, and sometimes to its name in C11.
func (g *generator) forTallies(function string) string {
	if g.has(Spaces) && slices.Contains(atomicFunctions, function) && g.oneIn(2) {
		return strings.Replace(function, "_", "_fetch_", 1)
	}
	if g.tally.size == 8 {
		return strings.Replace(function, "atomic", "atom", 1)
	}
	return function
}

// ownAtomic works on a tally that no other item touches, so what it returns is unique too.
func (s scope) ownAtomic() {
	function := pick(s.generator, pick(s.generator, atomicFunctions...), "atomic_xchg", "atomic_cmpxchg")
	own := fmt.Sprintf("tallies[%d + gid]", len(atomicFunctions)*talliesEach)
	expected := when(function == "atomic_cmpxchg", fmt.Sprintf("%s ^ %s, ", own, cast(s.tally, "%s", s.below(2, 0))))
	s.keep(s.tally, fmt.Sprintf("%s(&%s, %s%s)", s.forTallies(function), own, expected, s.expression(s.tally, 1)))
}

func (s scope) barrier() {
	s.line("%s;", pick(s.generator, "barrier(CLK_LOCAL_MEM_FENCE)", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)", "meet()"))
}

// phase is a stretch between two barriers, in which items reach one another's elements of a tile.
func (s scope) phase() {
	t := &s.tiles[s.IntN(len(s.tiles))]
	s.barrier()
	if t.shared || t.atomic != "" {
		return
	}
	s.mayBreak, s.mayContinue, s.labels = false, false, nil
	switch {
	case t.name == "shared" && s.has(Atomics) && s.oneIn(2):
		t.atomic = pick(s.generator, atomicFunctions...)
		s.atomic()
	case t.name == "tile" && s.has(Copies) && !s.mayReturn && s.oneIn(2):
		s.copyAsync(*t)
	case s.has(Loops) && s.oneIn(4):
		s.line("for (%s step = %d; step > 0; step >>= 1) {", s.idType, pick(s.generator, 4, 16, 64))
		sum := fmt.Sprintf("%s[lid] %s %[1]s[lid + step]", t.name, wrappingOperator(t.elem))
		s.line("if (lid < step && lid + step < %d) %s[lid] = %s;", s.groupSize, t.name, tamed(t.elem, sum))
		s.barrier()
		s.line("}")
		fallthrough
	default:
		t.shared = true
		p := s.target()
		s.line("%s = %s;", s.access(p, 1), s.convert(p.t, t.elem, t.name+"["+s.tileIndex(1)+"]"))
	}
	s.statements(s.IntN(3))
	t.shared, t.atomic = false, ""
	s.barrier()
}

// wrappingOperator is one whose compound assignment to a t is always defined.
func wrappingOperator(t scalar) string {
	if t.signed {
		return "^"
	}
	return "+"
}
