package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// In "c ? f(a, b) : f(b, a)", as upwind schemes and tree walks have it, the sides make the same
// operations on other operands. Choosing the operands instead lets a gang run f once and not twice.

const (
	maxMirroredSize = 400
	// mirroredShare is the most of both sides' work that may remain.
	mirroredShare = 0.75
)

// mirror pairs the operations of a diamond's sides, from their results back.
type mirror struct {
	*ir.Func
	sides  map[ir.Value]bool
	pairs  map[[2]ir.Value]ir.Value // and what stands for each, once that has been emitted
	singly map[ir.Value]bool        // what stays as it is
}

// findMirror returns nil unless both sides are pure and mostly alike.
func (f *flattener) findMirror(b ir.BlockID, ends [2]ir.BlockID, join ir.BlockID) *mirror {
	size := 0
	for _, side := range ends {
		block := &f.Blocks[side]
		if size += len(block.Code) - 1; side == b || block.Cold || size > maxMirroredSize ||
			slices.ContainsFunc(block.Code, func(v ir.Value) bool { return f.Op(v) != ir.OpAlias && !f.Op(v).Is(ir.Pure|ir.Terminates) }) {
			return nil
		}
	}
	m := &mirror{f.Func, map[ir.Value]bool{}, map[[2]ir.Value]ir.Value{}, map[ir.Value]bool{}}
	for _, v := range slices.Concat(f.Blocks[ends[0]].Code, f.Blocks[ends[1]].Code) {
		m.sides[v] = true
	}
	for _, phi := range f.Phis(join) {
		m.pair(f.Arg(phi, f.PredIndex(join, ends[0])), f.Arg(phi, f.PredIndex(join, ends[1])))
	}
	if float64(len(m.pairs)+len(m.singly)) > mirroredShare*float64(size) {
		return nil
	}
	return m
}

// matches makes no choice of an address, a lane, a divisor or the count of a shift, which are much cheaper known.
func (m *mirror) matches(x, y ir.Value) bool {
	a, b := m.Inst(x), m.Inst(y)
	if !m.sides[x] || !m.sides[y] || !a.Op.Is(ir.Lanewise) || a.Op != b.Op || a.Type != b.Type || a.Type == ir.TPtr || m.Type(m.Arg(x, 0)) != m.Type(m.Arg(y, 0)) {
		return false
	}
	if divides := a.Op >= ir.OpDivS && a.Op <= ir.OpRemU; divides || a.Op >= ir.OpShl && a.Op <= ir.OpRotl {
		return m.Find(m.Arg(x, 1)) == m.Find(m.Arg(y, 1))
	}
	return true
}

func (m *mirror) pair(x, y ir.Value) {
	x, y = m.Find(x), m.Find(y)
	if _, seen := m.pairs[[2]ir.Value{x, y}]; seen || x == y || len(m.pairs) > maxMirroredSize {
		return
	}
	if m.pairs[[2]ir.Value{x, y}] = ir.None; !m.matches(x, y) {
		m.keep(x)
		m.keep(y)
		return
	}
	for i, a := range m.Args(x) {
		m.pair(a, m.Arg(y, i))
	}
}

func (m *mirror) keep(v ir.Value) {
	if v = m.Find(v); m.sides[v] && !m.singly[v] {
		m.singly[v] = true
		for _, a := range m.Args(v) {
			m.keep(a)
		}
	}
}

// choose emits c ? x : y, once the code of both sides has been moved before b.
func (m *mirror) choose(b *ir.Builder, c, x, y ir.Value) ir.Value {
	x, y = m.Find(x), m.Find(y)
	key := [2]ir.Value{x, y}
	switch {
	case m.pairs[key] != ir.None:
	case x == y || !m.matches(x, y):
		m.pairs[key] = b.Select(c, x, y)
	default:
		in, args := *m.Inst(x), slices.Clone(m.Args(x))
		for i, a := range args {
			args[i] = m.choose(b, c, a, m.Arg(y, i))
		}
		b.Pos = in.Pos
		m.pairs[key] = b.Emit(in.Op, in.Type, in.Aux, in.Flags&m.Inst(y).Flags, args...)
	}
	return m.pairs[key]
}
