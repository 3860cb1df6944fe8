package spmd

// A pointer or integer that starts differently in each item, and then moves alike in all, would be
// saved at every barrier and lose its shape. It is rewritten as its start plus a distance that the items share.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// maxCounterValues bounds the search for one counter.
const maxCounterValues = 64

// counter is the phis and steps that carry a value on from its start, however the loops nest and branch.
type counter struct {
	start  ir.Value
	values []ir.Value
	unit   int64 // of a pointer's distance, in bytes
}

// shareCounters rewrites the counters of loops that hold barriers, and reports whether there was one.
func (s *state) shareCounters() bool {
	found := false
	for _, l := range s.loops.Loops {
		if !slices.ContainsFunc(l.Blocks, func(b ir.BlockID) bool { return endsAtBarrier(s.Func, b) }) {
			continue
		}
		for _, phi := range slices.Clone(s.Phis(l.Header)) {
			if c := (counter{start: ir.None}); s.Op(phi) == ir.OpPhi && !s.Type(phi).IsVector() && s.gatherCounter(&c, phi) && s.moves(&c) {
				s.shareCounter(&c)
				found = true
			}
		}
	}
	return found
}

// gatherCounter adds v and what it comes from, and reports whether all that is still one counter.
func (s *state) gatherCounter(c *counter, v ir.Value) bool {
	switch {
	case v == c.start || slices.Contains(c.values, v):
		return true
	case s.shapes[v] == uniform || len(c.values) == maxCounterValues:
		return false
	case s.recipes[v] != 0 && s.recipes[v] < maxRecipe || s.Op(v) == ir.OpWorkItem:
		first := c.start == ir.None
		c.start = v
		return first
	}
	c.values = append(c.values, v)
	if s.Op(v) == ir.OpPhi {
		return !slices.ContainsFunc(s.Args(v), func(x ir.Value) bool { return !s.gatherCounter(c, x) })
	}
	from, by := s.stepOf(v)
	if s.Op(v) == ir.OpIndex {
		c.unit = gcd(c.unit, s.Inst(v).Aux)
	}
	return by != ir.None && s.gatherCounter(c, from)
}

func (s *state) moves(c *counter) bool {
	return c.start != ir.None && (c.unit != 0 || s.Type(c.start) != ir.TPtr) &&
		slices.ContainsFunc(c.values, func(v ir.Value) bool { return s.Op(v) != ir.OpPhi })
}

// stepOf returns what v moves on from, and by which shared value; or None for both.
func (s *state) stepOf(v ir.Value) (from, by ir.Value) {
	switch op := s.Op(v); {
	case (op == ir.OpAdd || op == ir.OpSub || op == ir.OpIndex) && s.shapes[s.Arg(v, 1)] == uniform:
		return s.Arg(v, 0), s.Arg(v, 1)
	case op == ir.OpAdd && s.shapes[s.Arg(v, 0)] == uniform:
		return s.Arg(v, 1), s.Arg(v, 0)
	}
	return ir.None, ir.None
}

func (s *state) shareCounter(c *counter) {
	t, join := s.Type(c.start), ir.OpAdd
	if t == ir.TPtr {
		t, join = ir.TI64, ir.OpIndex
	}
	distances := map[ir.Value]ir.Value{c.start: s.Int(t, 0)}
	for _, v := range c.values {
		switch in := *s.Inst(v); in.Op {
		case ir.OpPhi:
			distances[v] = s.AddPhi(in.Block, t)
		case ir.OpSub:
			distances[v] = s.insertBefore(v, s.New(ir.OpSub, t, 0))
		default:
			distances[v] = s.insertBefore(v, s.New(ir.OpAdd, t, 0))
		}
	}
	for _, v := range c.values {
		if s.Op(v) == ir.OpPhi {
			for _, x := range slices.Clone(s.Args(v)) {
				s.AppendArg(distances[v], distances[x])
			}
			s.ReplacePhi(v, join, c.unit, c.start, distances[v])
			continue
		}
		from, by := s.stepOf(v)
		if scale := s.Inst(v).Aux; scale != c.unit {
			by = s.insertBefore(distances[v], s.New(ir.OpMul, t, 0, by, s.Int(t, scale/c.unit)))
		}
		s.SetArgs(distances[v], distances[from], by)
		s.SetArgs(v, c.start, distances[v])
		in := s.Inst(v)
		in.Op, in.Aux, in.Flags = join, c.unit, 0
	}
	// Until the next analysis the new values pass for uniform, which can only cost speed.
	s.shapes = append(s.shapes, make([]shape, len(s.Insts)-len(s.shapes))...)
	s.recipes = append(s.recipes, make([]int8, len(s.Insts)-len(s.recipes))...)
}

func (s *state) insertBefore(next, v ir.Value) ir.Value {
	block := s.Inst(next).Block
	code := &s.Blocks[block].Code
	*code = slices.Insert(*code, slices.Index(*code, next), v)
	s.Inst(v).Block = block
	return v
}
