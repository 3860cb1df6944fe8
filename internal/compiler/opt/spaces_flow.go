package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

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
