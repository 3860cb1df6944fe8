package opt

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// In an innermost loop of gang form, each address is read as a sum:
//
//	root + invariant terms + a stride for each trip + one other term + a constant
//
// The invariant part is computed before the loop. The stride becomes a pointer
// that advances, or an offset that several invariant parts share. Accesses that
// differ by the constant alone then cost nothing but their displacement.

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

// sum is an address taken apart.
type sum struct {
	root          ir.Value
	fixed, stride []term
	other         []term
	constant      int64
	budget        int // the instructions that may yet be taken apart
	access        ir.Value
	stream        int
}

const (
	maxSumSize = 24
	maxStreams = 32
	// minSharing is how many streams with one stride make a shared offset better than a pointer each.
	minSharing = 3
)

// stream is the accesses that have the same root, invariant terms and stride.
type stream struct {
	*sum
	pointer, offset ir.Value
}

func (h *hoister) reduceAddresses() {
	if h.Blocks[h.loop.Header].Cold || slices.ContainsFunc(h.loop.Blocks, func(b ir.BlockID) bool { return h.loops.Of(b) != h.loop && !h.Blocks[b].Cold }) {
		return
	}
	var streams []stream
	var sums []*sum
	for b := range h.ownBlocks {
		for _, v := range h.Blocks[b].Code {
			s := h.takeApart(v)
			if s == nil {
				continue
			}
			s.stream = slices.IndexFunc(streams, func(t stream) bool {
				return s.root == t.root && slices.Equal(s.fixed, t.fixed) && slices.Equal(s.stride, t.stride)
			})
			if s.stream < 0 {
				if len(streams) == maxStreams {
					continue
				}
				s.stream, streams = len(streams), append(streams, stream{sum: s})
			}
			sums = append(sums, s)
		}
	}
	if len(sums) == 0 {
		return
	}
	beforeEnd(h.Func, h.preheader, func(b *ir.Builder) {
		for i := range streams {
			h.startStream(b, streams, &streams[i])
		}
	})
	r := rebuilder{Builder: ir.Builder{Func: h.Func}}
	for len(sums) > 0 {
		for _, v := range r.open(h.Inst(sums[0].access).Block) {
			if len(sums) > 0 && sums[0].access == v {
				s, t := sums[0], &streams[sums[0].stream]
				r.take(v)
				address := r.Offset(addTerms(&r.Builder, r.Index(t.pointer, t.offset, 1), s.other), s.constant)
				r.Args(v)[0], sums = address, sums[1:]
			}
			r.keep(v)
		}
	}
	h.changed = true
}

// takeApart returns the address of an access as a sum, or nil if there is nothing to gain.
func (h *hoister) takeApart(access ir.Value) *sum {
	op := h.Op(access)
	if !op.Is(ir.Reads|ir.Writes) || op == ir.OpCall || op == ir.OpFence || h.isInvariant(h.Arg(access, 0)) {
		return nil
	}
	s := &sum{access: access, root: h.Arg(access, 0), budget: maxSumSize}
	for ; h.Op(s.root) == ir.OpIndex && s.budget > 0; s.root = h.Arg(s.root, 0) {
		s.budget--
		h.expand(s, term{x: factor{v: h.Arg(s.root, 1)}, scale: h.Inst(s.root).Aux})
	}
	if !h.isInvariant(s.root) || len(s.other) > 1 {
		return nil
	}
	// Outer terms come first, so that their partial sums can leave the outer loops too.
	order := func(a, b term) int {
		depth := func(t term) int { return max(h.loops.Depth(h.Inst(t.x.v).Block), h.loops.Depth(h.Inst(t.y.v).Block)) }
		return cmp.Or(depth(a)-depth(b), int(a.x.v-b.x.v), int(a.y.v-b.y.v))
	}
	slices.SortStableFunc(s.fixed, order)
	slices.SortStableFunc(s.stride, order)
	return s
}

// expand adds a term to a sum, taking apart the arithmetic that makes its x.
func (h *hoister) expand(s *sum, t term) {
	v := t.x.v
	in := h.Inst(v)
	with := func(x ir.Value, scale int64) term { return term{factor{x, t.x.extend}, t.y, t.scale * scale} }
	if n, ok := extendedInt(h.Func, v, t.x.extend); ok {
		if t.y.v == ir.None {
			s.constant += n * t.scale
		} else {
			s.fixed = addTerm(s.fixed, term{x: t.y, scale: n * t.scale})
		}
		return
	}
	if s.budget--; s.budget > 0 {
		if (in.Op == ir.OpSExt || in.Op == ir.OpZExt) && t.x.extend == ir.OpInvalid && h.Type(h.Arg(v, 0)) == ir.TI32 {
			h.expand(s, term{factor{h.Arg(v, 0), in.Op}, t.y, t.scale})
			return
		}
		if h.isExact(v, t.x.extend) && in.Op.Arity() == 2 {
			x, y := h.Arg(v, 0), h.Arg(v, 1)
			n, constant := extendedInt(h.Func, y, t.x.extend)
			switch variant, invariant := h.splitOperands(v); {
			case in.Op == ir.OpAdd || in.Op == ir.OpSub:
				h.expand(s, with(x, 1))
				h.expand(s, with(y, signOf(in.Op)))
				return
			case in.Op == ir.OpMul && constant:
				h.expand(s, with(x, n))
				return
			case in.Op == ir.OpShl && constant && uint64(n) < uint64(in.Type.Kind().Bits()-1):
				h.expand(s, with(x, 1<<n))
				return
			case in.Op == ir.OpMul && variant != ir.None && t.y.v == ir.None:
				h.expand(s, term{factor{variant, t.x.extend}, factor{invariant, t.x.extend}, t.scale})
				return
			}
		}
	}
	step, sign := h.stepOf(t.x)
	switch addressable := t.x.extend == ir.OpInvalid && t.y.v == ir.None && t.scale > 0 && 8%t.scale == 0; {
	case h.isInvariant(v):
		s.fixed = addTerm(s.fixed, t)
	case step != ir.None && (!addressable || len(s.other) > 0):
		h.expand(s, with(h.Arg(v, fromPreheader), 1))
		s.stride = addTerm(s.stride, with(step, sign))
	default:
		s.other = addTerm(s.other, t)
	}
}

func signOf(op ir.Op) int64 {
	if op == ir.OpSub {
		return -1
	}
	return 1
}

// isExact reports whether extending the result of v is the same as extending its operands.
func (h *hoister) isExact(v ir.Value, extend ir.Op) bool {
	return extend == ir.OpInvalid || h.Inst(v).Flags&noWrap(extend) != 0
}

// stepOf returns what each trip adds to or subtracts from a counter of the loop, or None.
func (h *hoister) stepOf(x factor) (step ir.Value, sign int64) {
	if in := h.Inst(x.v); in.Op != ir.OpPhi || in.Block != h.loop.Header {
		return ir.None, 0
	}
	next := h.Arg(x.v, fromLatch)
	op := h.Op(next)
	if op != ir.OpAdd && op != ir.OpSub || !h.isExact(next, x.extend) {
		return ir.None, 0
	}
	counter, step := h.splitOperands(next)
	if counter != x.v || op == ir.OpSub && h.Arg(next, 0) != counter {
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

func addTerms(b *ir.Builder, address ir.Value, terms []term) ir.Value {
	for _, t := range terms {
		address = b.Index(address, t.product(b), t.scale)
	}
	return address
}

// startStream emits the invariant part of a stream at b, and whatever advances it.
func (h *hoister) startStream(b *ir.Builder, streams []stream, s *stream) {
	zero := b.Int(ir.TI64, 0)
	s.pointer = addTerms(b, s.root, s.fixed)
	if s.offset != ir.None {
		return
	}
	if s.offset = zero; len(s.stride) == 0 {
		return
	}
	stride := zero
	for _, t := range s.stride {
		stride = b.Binary(ir.OpAdd, stride, b.BinaryInt(ir.OpMul, t.product(b), t.scale))
	}
	var sharers []*stream
	for i := range streams {
		if slices.Equal(streams[i].stride, s.stride) {
			sharers = append(sharers, &streams[i])
		}
	}
	if len(sharers) < minSharing {
		s.pointer = h.advance(s.pointer, ir.OpIndex, 1, stride)
		return
	}
	offset := h.advance(zero, ir.OpAdd, 0, stride)
	for _, sharer := range sharers {
		sharer.offset = offset
	}
}

// advance makes a phi that starts at first, and to which each trip applies op and stride.
func (h *hoister) advance(first ir.Value, op ir.Op, aux int64, stride ir.Value) ir.Value {
	phi := h.AddPhi(h.loop.Header, h.Type(first), first)
	last := lastWork(h.Func, h.latch)
	if h.loops.Of(last) != h.loop {
		last = h.latch
	}
	beforeEnd(h.Func, last, func(b *ir.Builder) { h.AppendArg(phi, b.Raw(op, h.Type(first), aux, 0, phi, stride)) })
	return phi
}
