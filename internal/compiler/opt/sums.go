package opt

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// factor is a value extended to I64.
type factor struct {
	v      ir.Value
	extend ir.Op
}

// term is x*y*scale, where y is invariant or absent.
type term struct {
	x, y  factor
	scale int64
}

// sum is an I64 of the current loop taken apart: fixed + stride*trip + other + constant.
type sum struct {
	fixed, stride, other []term
	constant             int64
	budget               int  // the instructions that may yet be taken apart
	hadOther             bool // such terms may have cancelled
}

const maxSumSize = 32

// sumOf takes x apart. An extension in it stays whole: see widenCounters.
func (w *loopWalker) sumOf(x factor) sum {
	s := sum{budget: maxSumSize}
	w.expand(&s, term{x: x, scale: 1})
	w.sortTerms(&s)
	return s
}

// sortTerms puts outer terms first, so that their partial sums can leave the outer loops too.
func (w *loopWalker) sortTerms(s *sum) {
	depth := func(t term) int { return max(w.loops.Depth(w.Inst(t.x.v).Block), w.loops.Depth(w.Inst(t.y.v).Block)) }
	order := func(a, b term) int { return cmp.Or(depth(a)-depth(b), int(a.x.v-b.x.v), int(a.y.v-b.y.v)) }
	slices.SortStableFunc(s.fixed, order)
	slices.SortStableFunc(s.stride, order)
}

// movesLike reports whether two sums have the same invariant terms and stride.
func (s *sum) movesLike(t *sum) bool {
	return slices.Equal(s.fixed, t.fixed) && slices.Equal(s.stride, t.stride)
}

// expand adds a term to a sum, taking apart the arithmetic that makes its x.
func (w *loopWalker) expand(s *sum, t term) {
	v := w.Find(t.x.v)
	t.x.v = v
	with := func(x ir.Value, scale int64) term { return term{factor{x, t.x.extend}, t.y, t.scale * scale} }
	if n, ok := extendedInt(w.Func, v, t.x.extend); ok {
		if t.y.v == ir.None {
			s.constant += n * t.scale
		} else {
			s.fixed = addTerm(s.fixed, term{x: t.y, scale: n * t.scale})
		}
		return
	}
	in, invariant := w.Inst(v), w.isInvariant(v)
	if s.budget--; s.budget > 0 && in.Op.Arity() == 2 && w.isExact(v, t.x.extend) {
		x, y := w.Find(w.Arg(v, 0)), w.Find(w.Arg(v, 1))
		n, constant := extendedInt(w.Func, y, t.x.extend)
		switch moving, still := w.splitOperands(v); {
		case (in.Op == ir.OpAdd || in.Op == ir.OpSub) && (!invariant || constant):
			w.expand(s, with(x, 1))
			w.expand(s, with(y, signOf(in.Op)))
			return
		case in.Op == ir.OpMul && constant:
			w.expand(s, with(x, n))
			return
		case in.Op == ir.OpShl && constant && uint64(n) < uint64(in.Type.Kind().Bits()-1):
			w.expand(s, with(x, 1<<n))
			return
		case in.Op == ir.OpMul && moving != ir.None && t.y.v == ir.None:
			w.expand(s, term{factor{moving, t.x.extend}, factor{still, t.x.extend}, t.scale})
			return
		}
	}
	if invariant {
		s.fixed = addTerm(s.fixed, t)
	} else if step, sign := w.stepOf(t.x); step != ir.None {
		w.expand(s, with(w.Arg(v, fromPreheader), 1))
		s.stride = addTerm(s.stride, with(step, sign))
	} else {
		s.other, s.hadOther = addTerm(s.other, t), true
	}
}

func signOf(op ir.Op) int64 {
	if op == ir.OpSub {
		return -1
	}
	return 1
}

// isExact reports whether extending the result of v is the same as extending its operands.
func (w *loopWalker) isExact(v ir.Value, extend ir.Op) bool {
	return extend == ir.OpInvalid || w.Inst(v).Flags&noWrap(extend) != 0
}

// stepOf returns what each trip adds to or subtracts from a counter of the loop, or None.
func (w *loopWalker) stepOf(x factor) (step ir.Value, sign int64) {
	if in := w.Inst(x.v); in.Op != ir.OpPhi || in.Block != w.loop.Header {
		return ir.None, 0
	}
	next := w.Arg(x.v, fromLatch)
	op := w.Op(next)
	if op != ir.OpAdd && op != ir.OpSub || !w.isExact(next, x.extend) {
		return ir.None, 0
	}
	counter, step := w.splitOperands(next)
	if counter != x.v || op == ir.OpSub && w.Arg(next, 0) != counter {
		return ir.None, 0
	}
	return step, signOf(op)
}

func addTerm(terms []term, t term) []term {
	i := slices.IndexFunc(terms, func(u term) bool { return u.x == t.x && u.y == t.y })
	if i < 0 {
		i, terms = len(terms), append(terms, term{x: t.x, y: t.y})
	}
	if terms[i].scale += t.scale; terms[i].scale == 0 {
		return slices.Delete(terms, i, i+1)
	}
	return terms
}

// product is a term without its scale.
func (t term) product(b *ir.Builder) ir.Value {
	x := b.Convert(t.x.extend, ir.I64, t.x.v)
	if t.y.v == ir.None {
		return x
	}
	return b.Binary(ir.OpMul, x, b.Convert(t.y.extend, ir.I64, t.y.v))
}

// addTerms adds terms to an I64 or to an address.
func addTerms(b *ir.Builder, to ir.Value, terms []term) ir.Value {
	for _, t := range terms {
		if b.Type(to) == ir.TPtr {
			to = b.Index(to, t.product(b), t.scale)
		} else {
			to = b.Binary(ir.OpAdd, to, b.BinaryInt(ir.OpMul, t.product(b), t.scale))
		}
	}
	return to
}

func total(b *ir.Builder, terms []term) ir.Value { return addTerms(b, b.Int(ir.TI64, 0), terms) }

// add adds an I64 to another or to an address.
func add(b *ir.Builder, to, x ir.Value) ir.Value {
	return addTerms(b, to, []term{{x: factor{v: x}, scale: 1}})
}
