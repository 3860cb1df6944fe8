package opt

import (
	"slices"
	"strconv"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Generic pointers are followed through the whole kernel, to find the spaces that
// each may point into. One with a single space becomes an ordinary pointer, which
// may let more variables be promoted and so reveal more. A function that stays a
// call is copied for callers that disagree. Only an access that is still in doubt
// tests its pointer, and no later pass meets a generic one.

const (
	maxSpaceRounds = 16
	maxSpaceCopies = 4 // of one function
)

func usesGeneric(m *ir.Module) bool { return slices.ContainsFunc(m.Funcs, (*ir.Func).UsesGeneric) }

func inferSpaces(m *ir.Module, facts *Facts) {
	if !usesGeneric(m) {
		return
	}
	copies := make([]*int, len(m.Funcs))
	for i := range copies {
		copies[i] = new(int)
	}
	for round, changed := 0, true; changed && round < maxSpaceRounds; round++ {
		if NameSpaces(m); !usesGeneric(m) {
			return
		}
		changed = false
		item(func(u *unit) bool {
			changed = promote(u) || changed
			return true
		})(m, facts)
		changed = changed || findSpaces(m).separateCallers(&copies)
	}
	s := findSpaces(m)
	for fn, f := range m.Funcs {
		f.SplitGeneric(func(p ir.Value) ir.Spaces { return s.ofAccess(fn, p) })
		dropGlobalCasts(f)
	}
}

// tagPointers ends the life of generic pointers, after a last look at those that unrolling has revealed.
func tagPointers(m *ir.Module, facts *Facts) {
	if usesGeneric(m) {
		NameSpaces(m)
		item(func(u *unit) bool {
			tidy(u)
			promote(u)
			u.TagGeneric()
			return tidy(u)
		})(m, facts)
	}
}

// dropGlobalCasts removes the conversions that change nothing, since they hide objects from other passes.
func dropGlobalCasts(f *ir.Func) {
	f.Rewrite(func(_ *ir.Builder, v ir.Value) bool {
		in := f.Inst(v)
		drop := (in.Op == ir.OpToGeneric || in.Op == ir.OpFromGeneric) && ir.Space(in.Aux) == ir.Global
		if drop {
			f.Replace(v, f.Arg(v, 0))
		}
		return drop
	})
}

// spaceFlow is a graph of where pointers go. Its nodes are the values of all functions, with None for a
// function's result, and one more for memory and integers. A pointer without a tag counts as global.
type spaceFlow struct {
	m      *ir.Module
	starts []int32 // of each function's nodes, and then the node for memory
	sets   []ir.Spaces
	first  []int32 // by node, in edges; edge 0 ends a list
	edges  []flowEdge
}

type flowEdge struct{ to, next int32 }

func findSpaces(m *ir.Module) *spaceFlow {
	s := &spaceFlow{m: m, starts: make([]int32, 1, len(m.Funcs)+1), edges: make([]flowEdge, 1)}
	for fn, f := range m.Funcs {
		s.starts = append(s.starts, s.starts[fn]+int32(len(f.Insts)))
	}
	s.sets, s.first = make([]ir.Spaces, s.memory()+1), make([]int32, s.memory()+1)
	s.sets[s.memory()] = ir.Global.Set()
	for fn, f := range m.Funcs {
		for v := range ir.Value(len(f.Insts)) {
			in := f.Inst(v)
			null := in.Op == ir.OpUndef || in.Op == ir.OpConst && in.Aux == 0
			if in.Op.Is(ir.Floating) && in.Type == ir.TPtr && !null && (in.Op != ir.OpParam || fn == 0) {
				s.sets[s.node(fn, v)] = ir.Global.Set()
			}
		}
		for _, block := range f.Blocks {
			for _, v := range block.Code {
				s.connect(fn, v)
			}
		}
	}
	s.spread()
	return s
}

func (s *spaceFlow) node(fn int, v ir.Value) int32 { return s.starts[fn] + int32(v) }
func (s *spaceFlow) memory() int32                 { return s.starts[len(s.starts)-1] }

func (s *spaceFlow) addEdge(from, to int32) {
	s.edges = append(s.edges, flowEdge{to, s.first[from]})
	s.first[from] = int32(len(s.edges) - 1)
}

// receiver is the node that takes on operand i of v as it is, or -1.
func (s *spaceFlow) receiver(fn int, v ir.Value, i int) int32 {
	switch in := s.m.Funcs[fn].Inst(v); in.Op {
	case ir.OpIndex, ir.OpPhi, ir.OpSelect:
		return s.node(fn, v)
	case ir.OpCall:
		return s.node(int(in.Aux), s.m.Funcs[in.Aux].Params[i])
	case ir.OpReturn:
		return s.node(fn, ir.None)
	case ir.OpBitcast:
		return s.memory()
	case ir.OpStore:
		if i == 1 {
			return s.memory()
		}
	}
	return -1
}

func (s *spaceFlow) connect(fn int, v ir.Value) {
	f := s.m.Funcs[fn]
	for i, x := range f.Args(v) {
		if f.Type(x) != ir.TPtr {
			continue
		}
		if to := s.receiver(fn, v, i); to >= 0 {
			s.addEdge(s.node(fn, x), to)
		}
	}
	switch in, n := f.Inst(v), s.node(fn, v); {
	case in.Type != ir.TPtr, in.Op == ir.OpIndex, in.Op == ir.OpPhi, in.Op == ir.OpSelect:
	case in.Op == ir.OpToGeneric:
		s.sets[n] = ir.Space(in.Aux).Set()
	case in.Op == ir.OpCall:
		s.addEdge(s.node(int(in.Aux), ir.None), n)
	case in.Op == ir.OpFromGeneric, isConstantLoad(in):
		s.sets[n] = ir.Global.Set()
	default:
		s.addEdge(s.memory(), n)
	}
}

func (s *spaceFlow) spread() {
	var work []int32
	for n, set := range s.sets {
		if set != 0 {
			work = append(work, int32(n))
		}
	}
	for len(work) > 0 {
		from := work[len(work)-1]
		work = work[:len(work)-1]
		for e := s.first[from]; e != 0; e = s.edges[e].next {
			if to := s.edges[e].to; s.sets[from]&^s.sets[to] != 0 {
				s.sets[to] |= s.sets[from]
				work = append(work, to)
			}
		}
	}
}

// ofAccess is the spaces of an address. One that can only be null is as good as global.
func (s *spaceFlow) ofAccess(fn int, p ir.Value) ir.Spaces {
	if n := s.node(fn, p); n >= s.starts[fn+1] {
		return ir.WritableSpaces
	} else if s.sets[n] != 0 {
		return s.sets[n]
	}
	return ir.Global.Set()
}

// sheds reports whether a node always has one tag, which it can therefore do without.
func (s *spaceFlow) sheds(n int32) bool {
	return n >= 0 && (s.sets[n] == ir.Local.Set() || s.sets[n] == ir.Private.Set())
}

// separateCallers gives calls whose pointers lie in different spaces functions of their own.
// The copies of one function share a count of them.
func (s *spaceFlow) separateCallers(copies *[]*int) (changed bool) {
	type version struct {
		fn     int64
		spaces string
	}
	versions, taken := map[version]int64{}, map[int64]bool{}
	for fn, f := range s.m.Funcs {
		for _, block := range f.Blocks {
			for _, v := range block.Code {
				if f.Op(v) != ir.OpCall {
					continue
				}
				callee := f.Inst(v).Aux
				key := version{callee, s.signature(fn, v)}
				if _, ok := versions[key]; !ok {
					versions[key] = callee
					if count := (*copies)[callee]; taken[callee] && *count < maxSpaceCopies-1 {
						*count++
						versions[key], *copies, changed = s.copyFunction(callee, *count), append(*copies, count), true
					}
					taken[callee] = true
				}
				f.Inst(v).Aux = versions[key]
			}
		}
	}
	return changed
}

// signature lists the space of each argument of a call, or Generic if it has several.
func (s *spaceFlow) signature(fn int, call ir.Value) string {
	var spaces []byte
	for _, x := range s.m.Funcs[fn].Args(call) {
		space := ir.Generic
		if set := s.ofAccess(fn, x); set == set.First().Set() {
			space = set.First()
		}
		spaces = append(spaces, byte(space))
	}
	return string(spaces)
}

func (s *spaceFlow) copyFunction(fn int64, number int) int64 {
	f := s.m.Funcs[fn].Clone()
	f.Name += ".for" + strconv.Itoa(number)
	s.m.Funcs = append(s.m.Funcs, f)
	return int64(len(s.m.Funcs) - 1)
}
