package randkernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// record is a struct. The generator lays it out for itself, to make arguments of it.
type record struct {
	name        string
	packed      bool
	fields      []field
	size, align int
}

// field is a scalar, a vector (if it has lanes) or a record, or an array of one of those.
type field struct {
	place
	lanes  int
	record *record
	offset int
}

func (f field) typeName() string {
	switch {
	case f.record != nil:
		return f.record.name
	case f.lanes > 0:
		return vector{f.t, f.lanes}.String()
	}
	return f.t.name
}

// measure gives the size and alignment of one element.
func (f field) measure() (size, align int) {
	switch {
	case f.record != nil:
		return f.record.size, f.record.align
	case f.lanes > 0:
		size = vector{f.t, f.lanes}.size()
		return size, size
	}
	return f.t.size, f.t.size
}

// defineRecord defines a struct, which holds inner unless that is nil.
func (g *generator) defineRecord(name string, inner *record) *record {
	r := &record{name: name, packed: g.oneIn(4), align: 1}
	g.line("typedef struct %s{", when(r.packed, "__attribute__((packed)) "))
	for i := range g.between(2, 4) {
		f := field{place: place{t: g.scalar(), text: g.name("m")}}
		switch {
		case i == 1 && inner != nil:
			f.record = inner
		case i > 0 && g.has(Vectors) && g.oneIn(4):
			v := pick(g, g.vectors...)
			f.t, f.lanes = v.elem, v.lanes
		}
		if i > 0 && f.lanes == 0 && g.oneIn(2) {
			f.place = f.array(g.between(2, 3))
		}
		size, align := f.measure()
		attribute := ""
		if g.oneIn(8) {
			align *= pick(g, 1, 2)
			attribute = fmt.Sprintf(" __attribute__((aligned(%d)))", align)
		} else if r.packed {
			align = 1
		}
		g.line("%s %s%s;", f.typeName(), f.declarator(), attribute)
		f.offset = abi.RoundUp(r.size, align)
		r.fields, r.size, r.align = append(r.fields, f), f.offset+size*f.count(), max(r.align, align)
	}
	g.line("} %s;", name)
	r.size = abi.RoundUp(r.size, r.align)
	return r
}

func (g *generator) recordData(r *record, n int) []byte {
	data := make([]byte, r.size*n)
	for at := 0; at < len(data); at += r.size {
		for _, f := range r.fields {
			if f.record != nil {
				copy(data[at+f.offset:], g.recordData(f.record, f.count()))
			} else {
				copy(data[at+f.offset:], g.data(f.t, f.count()*max(f.lanes, 1)))
			}
		}
	}
	return data
}

// members lists the scalars and vectors within a record, at any depth.
func (r *record) members(whole place) []field {
	var all []field
	for _, f := range r.fields {
		f.text, f.dims, f.aliased = whole.text+"."+f.text, slices.Concat(whole.dims, f.dims), whole.aliased || r.packed
		if pointer, ok := strings.CutPrefix(f.text, "(*"); ok {
			f.text = strings.Replace(pointer, ").", "->", 1)
		}
		if f.record != nil {
			all = append(all, f.record.members(f.place)...)
		} else {
			all = append(all, f)
		}
	}
	return all
}

// scalarOf is a member itself, or one lane of it.
func (g *generator) scalarOf(f field) place {
	if f.lanes > 0 {
		f.text, f.aliased = f.text+swizzle([]int{g.IntN(f.lanes)}), true
	}
	return f.place
}

func (s scope) addStruct(whole place) {
	s.structs = append(s.structs, whole)
	for _, f := range s.record.members(whole) {
		if f.lanes > 0 && f.dims == nil {
			s.wide = append(s.wide, vectorVariable{vector{f.t, f.lanes}, f.text})
		}
		if s.oneIn(2) {
			s.places = append(s.places, s.scalarOf(f))
		}
	}
}

// initialiser gives values to some of an object's parts, in order or by designators.
func (g *generator) initialiser(f field, value func(scalar) string) string {
	designated := g.has(Idioms) && g.oneIn(2)
	switch {
	case len(f.dims) > 0:
		length := f.dims[0]
		f.dims = f.dims[1:]
		// gcc cannot repeat an array that is not constant.
		ranges := len(f.dims) == 0
		return "{" + list(g.between(1, length), func(int) string {
			first := g.IntN(length)
			index := fmt.Sprint(first, when(ranges && g.oneIn(2), fmt.Sprint(" ... ", g.between(first, length-1))))
			return when(designated, "["+index+"] = ") + g.initialiser(f, value)
		}) + "}"
	case f.record != nil:
		order := g.Perm(len(f.record.fields))
		if !designated {
			slices.Sort(order)
		}
		return "{" + list(g.between(1, len(order)), func(i int) string {
			member := f.record.fields[order[i]]
			return when(designated, "."+strings.TrimRight(member.text, "[]")+" = ") + g.initialiser(member, value)
		}) + "}"
	case f.lanes > 0:
		return fmt.Sprintf("(%s)(%s)", f.typeName(), value(f.t))
	}
	return value(f.t)
}

func (s scope) declareRecords() {
	for range s.between(1, 2) {
		whole := place{text: s.name("s")}
		if s.has(Arrays) && s.oneIn(4) {
			whole = whole.array(2)
		}
		s.line("S %s = %s;", whole.declarator(), s.initialiser(field{place: whole, record: s.record}, s.leaf))
		s.addStruct(whole)
	}
	if s.has(Pointers) && s.oneIn(2) {
		name, private := s.name("r"), filter(s.structs, addressable)
		address := func() string { return "&" + s.access(pick(s.generator, private...), 0) }
		s.line("S *%s = %s ? %s : %s;", name, s.mixed().condition(0), address(), address())
		s.addStruct(place{text: "(*" + name + ")"})
	}
	if s.oneIn(2) {
		return
	}
	name, part := s.name("pun"), s.integer()
	words := place{t: tUint, text: name + ".words", aliased: true}.array(4)
	s.line("union { uint words[4]; struct { %s parts[%d]; }; } %s = {%s};", part, 16/part.size, name, s.initialiser(field{place: words}, s.leaf))
	s.places = append(s.places, words, place{t: part, text: name + ".parts", aliased: true}.array(16/part.size))
}

// declareRecordArguments adds a struct passed by value, and a buffer with one for each item. That is not an
// output, because a copy leaves padding unspecified.
func (s scope) declareRecordArguments() {
	if s.oneIn(2) {
		s.addArg(Value, "S", "given", s.recordData(s.record, 1))
		s.addStruct(place{text: "given"})
	}
	if s.oneIn(2) {
		s.addArg(Input, "global S *", "records", s.recordData(s.record, s.items))
		s.addStruct(place{text: "records[gid]", aliased: true})
	}
}

// recordValue is an expression of type S.
func (s scope) recordValue(depth int) string {
	g := s.generator
	makers := filter(s.helpers, func(h helper) bool { return h.returns == "S" && !h.writes && s.canCall(h) })
	return choose(g, []text{
		{4, len(s.structs) > 0, func() string { return s.access(pick(g, s.structs...), 0) }},
		{1, true, func() string { return "((S)" + g.initialiser(field{record: g.record}, s.leaf) + ")" }},
		{1, true, func() string { return "presets[" + s.mixed().below(presetCount, 0) + "]" }},
		{4, depth > 0 && len(makers) > 0, func() string { return s.call(pick(g, makers...)) }},
		{1, depth > 0 && s.has(Branches), func() string {
			return fmt.Sprintf("(%s ? %s : %s)", s.mixed().condition(0), s.recordValue(0), s.recordValue(0))
		}},
	})
}

func (s scope) copyRecord() {
	part := ""
	if f := s.record.fields[1]; f.record != nil && s.oneIn(2) {
		part = "." + s.access(f.place, 0)
	}
	s.line("%s%s = %s%[2]s;", s.access(pick(s.generator, s.structs...), 1), part, s.recordValue(1))
}
