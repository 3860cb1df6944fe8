package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Where each work-item has a run of memory to itself, and the trips over it are
// independent but for integer sums and the like, the trips go in the lanes. That
// needs no transposing, and fills the registers however few the items are.
// Floating-point sums keep their order, and so their loops stay as they are.

const (
	// stripBytes is the size of a strip's widest vectors.
	stripBytes       = 64
	maxStripLoopSize = 300
)

// orderless is the operations that gather the same result in any order.
var orderless = []ir.Op{ir.OpAdd, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU}

// strip turns the current loop's trips into lanes.
type strip struct {
	*loopWalker
	b     ir.Builder
	lanes int
	trips int        // as many as lanes, unless there are dots
	code  []ir.Value // of the loop, without phis and terminators

	steps   map[ir.Value]int64    // of the counters
	sums    map[ir.Value]ir.Op    // the other phis, and how each gathers
	partOf  map[ir.Value]ir.Value // for such a phi and what is computed from it, the phi
	dots    map[ir.Value]product  // the term that each sum adds, if all are dot products
	firsts  map[ir.Value]ir.Value // values in the strip's first trip
	vectors map[ir.Value]ir.Value
}

// planStrip returns nil unless the current loop, a simple count, can run in strips and gains by it.
func (w *loopWalker) planStrip() *strip {
	if len(w.loop.Blocks) != 2 || w.size() > maxStripLoopSize {
		return nil
	}
	s := &strip{loopWalker: w}
	for _, b := range w.loop.Blocks {
		code := w.Blocks[b].Code
		s.code = append(s.code, code[len(w.Phis(b)):len(code)-1]...)
	}
	if !s.walksAlong() || !s.onlyGathers() {
		return nil
	}
	s.trips = s.lanes
	s.findDots()
	test := condition(w.Func, w.loop.Header)
	first, known := w.ConstInt(w.Arg(w.Arg(test, 0), fromPreheader))
	if end, ok := w.ConstInt(w.Arg(test, 1)); ok && known && end-first < 2*int64(s.trips) {
		return nil
	}
	return s
}

// walksAlong reports whether every access moves on by one element a trip, no trip
// touches what another writes, and work-items would not do better side by side.
func (s *strip) walksAlong() bool {
	var accesses []ir.Value
	gains := false
	for _, v := range s.code {
		in := s.Inst(v)
		switch {
		case in.Type.IsVector():
			return false
		case in.Op.Is(ir.Lanewise) || in.Op == ir.OpIndex || in.Op == ir.OpBitcast && !s.Type(s.Arg(v, 0)).IsVector():
			continue
		case in.Op != ir.OpLoad && in.Op != ir.OpStore || in.Flags != 0 || in.Mem().Space == ir.Private:
			return false
		}
		address, _ := stripOffsets(s.Func, s.Arg(v, 0))
		stride, apart := s.walkOf(address)
		if stride != locate(s.Func, v).size {
			return false
		}
		accesses, gains = append(accesses, v), gains || apart || s.facts.Alone
	}
	return gains && !slices.ContainsFunc(accesses, func(store ir.Value) bool {
		return s.Op(store) == ir.OpStore && slices.ContainsFunc(accesses, func(other ir.Value) bool {
			a, b := locate(s.Func, store), locate(s.Func, other)
			if a.same(&b) {
				return false
			}
			a.size = 0 // anywhere in the object, as the trips go on
			return s.mayAlias(&a, &b)
		})
	})
}

// onlyGathers reports whether each phi is a counter, or gathers values in a way that
// their order does not change and that nothing else in the loop sees. It sets the lanes.
func (s *strip) onlyGathers() bool {
	s.steps, s.sums, s.partOf = map[ir.Value]int64{}, map[ir.Value]ir.Op{}, map[ir.Value]ir.Value{}
	widest := 1
	for _, phi := range s.Phis(s.loop.Header) {
		step, sign := s.stepOf(factor{v: phi})
		if t := s.Type(phi); t.IsVector() || !t.Kind().IsInt() {
			return false
		} else if n, ok := s.ConstInt(step); ok {
			s.steps[phi] = n * sign
		} else {
			s.partOf[phi], widest = phi, max(widest, t.Size())
		}
	}
	for _, v := range s.code {
		if op := s.Op(v); op == ir.OpLoad || op == ir.OpStore {
			widest = max(widest, int(locate(s.Func, v).size))
		} else if s.Type(v).Kind().IsFloat() {
			widest = max(widest, s.Type(v).Size())
		}
		for i, a := range s.Args(v) {
			// Pointers do not go in lanes.
			if s.Type(a) == ir.TPtr && (i > 0 || s.Op(v).Is(ir.Pure) && s.Op(v) != ir.OpIndex) {
				return false
			}
		}
		if s.Type(v) == ir.TPtr && s.Op(v) != ir.OpIndex || !s.extendsSum(v) {
			return false
		}
	}
	s.lanes = stripBytes / widest
	for _, phi := range s.Phis(s.loop.Header) {
		if s.partOf[phi] == phi && (s.partOf[s.Arg(phi, fromLatch)] != phi || s.sums[phi] == ir.OpInvalid) {
			return false
		}
	}
	return true
}

// extendsSum reports whether v either uses no sum or merely takes one further.
func (s *strip) extendsSum(v ir.Value) bool {
	op, args := s.Op(v), s.Args(v)
	if !slices.ContainsFunc(args, func(a ir.Value) bool { return s.partOf[a] != ir.None }) {
		return true
	}
	if op == ir.OpSelect {
		s.partOf[v] = s.partOf[args[1]]
		return s.partOf[args[0]] == ir.None && s.partOf[args[1]] == s.partOf[args[2]]
	}
	if op == ir.OpSub && s.partOf[args[1]] == ir.None {
		op = ir.OpAdd
	}
	if !slices.Contains(orderless, op) || s.partOf[args[0]] != ir.None && s.partOf[args[1]] != ir.None {
		return false
	}
	phi := max(s.partOf[args[0]], s.partOf[args[1]])
	earlier := s.sums[phi]
	s.partOf[v], s.sums[phi] = phi, op
	return earlier == ir.OpInvalid || earlier == op
}

func (s *strip) emit() {
	l := s.startLeadingLoop(s.trips, ir.None, func(phi ir.Value) ir.Value {
		if op, ok := s.sums[phi]; ok {
			k := s.Type(phi).Kind()
			return s.Const(k.Vector(s.lanes), ir.Identity(op, k))
		}
		return s.Arg(phi, fromPreheader)
	})
	s.b, s.firsts, s.vectors = ir.Builder{Func: s.Func, At: l.body}, map[ir.Value]ir.Value{}, map[ir.Value]ir.Value{}
	for i, phi := range l.phis {
		if s.partOf[phi] == phi {
			s.vectors[phi] = l.heads[i]
		} else {
			s.firsts[phi] = l.heads[i]
		}
	}
	for _, v := range s.code {
		s.access(v)
	}
	carried, results := make([]ir.Value, len(l.phis)), slices.Clone(l.heads)
	for i, phi := range l.phis {
		next := s.Arg(phi, fromLatch)
		if step, counts := s.steps[phi]; counts {
			carried[i] = s.b.Emit(ir.OpAdd, s.Type(phi), 0, s.counterFlags(next, step), l.heads[i], s.Int(s.Type(phi), step*int64(s.trips)))
			continue
		}
		carried[i], results[i] = s.nextSum(phi), s.Arg(phi, fromPreheader)
		beforeEnd(s.Func, l.after, func(b *ir.Builder) {
			for lane := range s.lanes {
				results[i] = b.Binary(s.sums[phi], results[i], b.Extract(l.heads[i], lane))
			}
		})
	}
	l.close(&s.b, carried, results)
}

// counterFlags returns the promises about a counter's step that hold for a strip's too.
func (s *strip) counterFlags(next ir.Value, step int64) ir.Flags {
	if step != 1 || s.Op(next) != ir.OpAdd {
		return 0
	}
	return s.Inst(next).Flags
}

func (s *strip) access(v ir.Value) {
	switch in := *s.Inst(v); in.Op {
	case ir.OpLoad:
		address := s.first(s.Arg(v, 0))
		s.b.Pos = in.Pos
		if s.dots != nil {
			in.Type = ir.TI32
		}
		s.vectors[v] = s.b.Load(in.Type.Kind().Vector(s.lanes), address, in.Mem())
	case ir.OpStore:
		address, x := s.first(s.Arg(v, 0)), s.vector(s.Arg(v, 1))
		s.b.Pos = in.Pos
		s.b.Store(address, x, in.Mem())
	}
}

// first computes an address, or a part of one, for the first trip of the strip.
func (s *strip) first(v ir.Value) ir.Value {
	if s.isInvariant(v) {
		return v
	}
	if s.firsts[v] == ir.None {
		s.firsts[v] = s.copy(v, s.Type(v), s.Inst(v).Flags, s.first)
	}
	return s.firsts[v]
}

func (s *strip) vector(v ir.Value) ir.Value {
	step, counts := s.steps[v]
	switch k := s.Type(v).Kind(); {
	case s.vectors[v] != ir.None:
	case s.isInvariant(v):
		s.vectors[v] = s.b.Splat(v, s.lanes)
	case counts:
		s.vectors[v] = s.b.Binary(ir.OpAdd, s.b.Splat(s.firsts[v], s.lanes), s.Steps(k, s.lanes, step))
	default:
		s.vectors[v] = s.copy(v, k.Vector(s.lanes), 0, s.vector)
	}
	return s.vectors[v]
}

func (s *strip) copy(v ir.Value, t ir.Type, flags ir.Flags, operand func(ir.Value) ir.Value) ir.Value {
	in, args := *s.Inst(v), slices.Clone(s.Args(v))
	for i, a := range args {
		args[i] = operand(a)
	}
	s.b.Pos = in.Pos
	return s.b.Emit(in.Op, t, in.Aux, flags, args...)
}
