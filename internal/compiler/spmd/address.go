package spmd

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// term is a part of an address that differs between lanes: index*scale.
type term struct {
	index ir.Value // in the output; signed
	scale int64
}

// splitAddress writes an address that varies as a scalar base plus a vector of
// indexes times a scale. The indexes are 32 bits wide whenever that is exact.
func (w *widener) splitAddress(p ir.Value, row int) (base, index ir.Value, scale int64) {
	var level, terms []term
	for ; !w.src.shapes[p].level() && w.src.Op(p) == ir.OpIndex; p = w.src.Arg(p, 0) {
		level, terms = w.splitIndex(w.src.Arg(p, 1), row, w.src.Inst(p).Aux, level, terms)
	}
	narrow := w.SmallBuffers
	if s := w.src.shapes[p]; !s.scalar() {
		base, terms, narrow = w.Int(ir.TPtr, 0), append(terms, term{w.value(p, row), 1}), false
	} else if base = w.value(p, row); s.stride != 0 {
		terms = append(terms, term{w.Steps(ir.I32, w.lanes, 1), s.stride})
	}
	for _, t := range level {
		base = w.Index(base, t.index, t.scale)
	}
	for _, t := range terms {
		scale = gcd(scale, t.scale)
	}
	if scale <= 0 || scale >= 1<<31 {
		scale = 1
	}
	for _, t := range terms {
		// Dropping the high bits of an index could hide that it is out of bounds.
		narrow = narrow && (!w.Bounds || w.Type(t.index).Kind() <= ir.I32 && t.scale == scale)
	}
	k := ir.I64
	if narrow || len(terms) == 1 && terms[0].scale == scale && w.Type(terms[0].index).Kind() <= ir.I32 {
		k = ir.I32
	}
	index = w.Int(k.Vector(w.lanes), 0)
	for _, t := range terms {
		index = w.Binary(ir.OpAdd, index, w.BinaryInt(ir.OpMul, w.resize(t.index, k), t.scale/scale))
	}
	return base, index, scale
}

// splitIndex sorts the parts of an index into those that are level and the others.
func (w *widener) splitIndex(v ir.Value, row int, scale int64, level, terms []term) ([]term, []term) {
	in, args := w.src.Inst(v), w.src.Args(v)
	if w.src.shapes[v].level() {
		return append(level, term{w.resize(w.value(v, row), ir.I64), scale}), terms
	}
	switch {
	case in.Op == ir.OpSExt && w.src.Type(args[0]) != ir.TBool:
		return w.splitIndex(args[0], row, scale, level, terms)
	case in.Op == ir.OpZExt && w.src.Type(args[0]).Kind() < ir.I32:
		return level, append(terms, term{w.Convert(ir.OpZExt, ir.I32, w.vector(args[0], row)), scale})
	case in.Op == ir.OpZExt && w.SmallBuffers:
		return level, append(terms, term{w.vector(args[0], row), scale})
	case in.Op == ir.OpAdd && in.Type == ir.TI32 && in.Flags&ir.NoSignedWrap != 0 && len(terms) == 0 && w.onlyTerm(args):
		level, terms = w.splitIndex(args[0], row, scale, level, terms)
		return w.splitIndex(args[1], row, scale, level, terms)
	}
	return level, append(terms, term{w.vector(v, row), scale})
}

// onlyTerm reports whether one operand of a sum is level, so that taking it out leaves a single term.
func (w *widener) onlyTerm(args []ir.Value) bool {
	return w.src.shapes[args[0]].level() || w.src.shapes[args[1]].level()
}
