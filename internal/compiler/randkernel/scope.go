package randkernel

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// place is a scalar or an array that can be read and assigned.
type place struct {
	t       scalar
	text    string // with "[]" for each index that it needs
	dims    []int
	uniform bool // it is the same throughout a work-group
	aliased bool // it has no address to give: a lane, a member of a union or a packed struct, or global memory
}

func (p place) array(length int) place {
	p.text, p.dims = p.text+"[]", append(slices.Clip(p.dims), length)
	return p
}

func (p place) count() int {
	n := 1
	for _, length := range p.dims {
		n *= length
	}
	return n
}

// element fills in the indexes, given each one's limit.
func (p place) element(index func(length int) string) string {
	parts := strings.Split(p.text, "[]")
	for i, length := range p.dims {
		parts[i] += "[" + index(length) + "]"
	}
	return strings.Join(parts, "")
}

func (p place) declarator() string { return p.element(strconv.Itoa) }

func (p place) declaration() string { return p.t.name + " " + p.declarator() }

// counter is a read-only integer from zero to below limit.
type counter struct {
	text    string
	limit   int
	uniform bool
}

type vectorVariable struct {
	vector
	name string
}

// tile is local memory with an element for each item. Barriers separate its phases.
type tile struct {
	buffer
	shared bool   // all may read it, and nobody writes
	atomic string // all may apply this function, and nobody reads
}

// function is what is visible throughout one function.
type function struct {
	kernel   bool
	result   func(scope) string // makes a value to return; nil for the kernel
	places   []place
	counters []counter
	wide     []vectorVariable
	structs  []place  // each is an S
	pointers []place  // each is a private pointer to a t
	windows  []buffer // each points at windowLength elements of an input
	inputs   []buffer
	outputs  []output
	tiles    []tile
}

const (
	windowLength = 4
	maxTrips     = 200 // bounds the product of the trip counts of nested loops
)

// scope is a point in a function. It is passed by value, so a change lasts to the end of a block.
type scope struct {
	*generator
	*function
	loops []counter
	trips int // how many more times over the code here may be repeated
	depth int

	converged   bool // every item of the group that has not returned comes here together
	onlyUniform bool // expressions must be uniform

	// A jump must not split up the items of a loop that has barriers.
	mayBreak, mayContinue, mayReturn bool
	labels                           []string // ahead, and in an enclosing block
	convergedExit                    bool     // break and continue lead to converged code
}

// uniform is the scope for making uniform expressions.
func (s scope) uniform() scope {
	s.onlyUniform = true
	return s
}

// mixed sometimes is the uniform scope.
func (s scope) mixed() scope {
	s.onlyUniform = s.onlyUniform || s.oneIn(3)
	return s
}

func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(x T) bool { return !keep(x) })
}

// declareVariables declares all that a function has before its first statement, so that no goto passes a declaration.
func (s scope) declareVariables(n int) {
	for range n {
		s.declare(place{t: s.scalar(), text: s.name("v")})
	}
	for range s.IntN(3) {
		if s.has(Arrays) {
			p := place{t: s.scalar(), text: s.name("array")}
			if s.oneIn(3) {
				p = p.array(s.between(1, 3))
			}
			s.declare(p.array(pick(s.generator, 2, 3, 4, 8, 11)))
		}
	}
	for _, t := range s.vectors {
		if s.kernel || s.oneIn(3) {
			v := vectorVariable{t, s.name("w")}
			s.line("%s %s = %s;", t, v.name, s.vectorExpression(t, 1))
			s.addVector(v)
		}
	}
	if s.has(Structs) {
		s.declareRecords()
	}
	if s.has(Pointers) {
		p, in := place{t: pick(s.generator, filter(s.places, addressable)...).t, text: s.name("p")}, pick(s.generator, s.function.inputs...)
		if s.kernel && s.has(Spaces) {
			s.declareOwn("static", p.t, s.items, "gid")
			if s.out.Local != nil {
				s.declareOwn("local", p.t, s.groupSize, "lid")
			}
		}
		s.line("%s *%s = %s;", p.t, p.text, s.address(p.t))
		s.pointers, s.places = append(s.pointers, p), append(s.places, place{t: p.t, text: "(*" + p.text + ")"})
		window := buffer{s.name("q"), in.space, in.elem}
		s.line("%s%s = %s + %s;", in.pointer(), window.name, in.name, s.inputIndex(1))
		s.windows = append(s.windows, window)
	}
	if s.has(Gotos) {
		s.line("int fuel = %d;", s.between(1, 6))
	}
}

// declareOwn declares an array outside private memory, and makes a place of the item's own element.
func (s scope) declareOwn(storage string, t scalar, length int, id string) {
	name := s.name("own")
	s.line("%s %s %s[%d];", storage, t, name, length)
	s.line("%s[%s] = %s;", name, id, s.mixed().expression(t, 1))
	s.places = append(s.places, place{t: t, text: name + "[" + id + "]"})
}

func addressable(p place) bool { return !p.uniform && !p.aliased }

// address is that of a variable of type t, of which there must be one.
func (s scope) address(t scalar) string {
	return when(s.has(Spaces), "("+t.name+" *)") + "&" + s.access(pick(s.generator, filter(s.places, func(p place) bool { return p.t == t && addressable(p) })...), 1)
}

// access names a place, or an element of it.
func (s scope) access(p place, depth int) string {
	return p.element(func(length int) string { return s.mixed().below(length, depth) })
}

func (s scope) declare(p place) {
	value := s.leaf
	if p.dims == nil {
		value = func(t scalar) string { return s.mixed().expression(t, 1) }
	}
	s.line("%s%s = %s;", when(s.has(Idioms) && s.oneIn(12), "_Alignas(16) "), p.declaration(), s.initialiser(field{place: p}, value))
	s.places = append(s.places, p)
}

func (s scope) addVector(v vectorVariable) {
	s.wide = append(s.wide, v)
	for _, lane := range s.Perm(v.lanes)[:min(v.lanes, 4)] {
		s.places = append(s.places, place{t: v.elem, text: fmt.Sprintf("%s.s%x", v.name, lane), aliased: true})
	}
	if s.has(Idioms) {
		s.places = append(s.places, place{t: v.elem, text: v.name, aliased: true}.array(v.lanes))
	}
}
