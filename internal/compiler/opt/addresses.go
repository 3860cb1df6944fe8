package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// In an innermost loop of gang form, each address is read as a root plus a sum.
// The invariant part is computed before the loop. The stride becomes a pointer
// that advances, or an offset that several invariant parts share. Accesses that
// differ by a constant then cost nothing but their displacement.

const (
	maxStreams = 32
	// minSharing is how many streams with one stride make a shared offset better than a pointer each.
	minSharing = 3
)

// member is an instruction whose value, or address, is root + sum.
type member struct {
	sum
	inst, root ir.Value
	stream     int
}

// stream is the members that have the same root and move alike. Its value is start + offset.
type stream struct {
	*member
	start, offset ir.Value
}

// reduce puts the members that find gives into streams, starts those, and lets
// use emit what each member needs just before it.
func (h *hoister) reduce(find func(v ir.Value) (member, bool), use func(m *member, value ir.Value)) {
	var members []member
	var streams []stream
	for b := range h.ownBlocks {
		for _, v := range h.Blocks[b].Code {
			m, ok := find(v)
			if !ok || len(m.other) > 1 {
				continue
			}
			m.stream = slices.IndexFunc(streams, func(s stream) bool { return m.root == s.root && m.movesLike(&s.sum) })
			if m.stream < 0 && len(streams) == maxStreams {
				continue
			}
			if m.stream < 0 {
				first := m
				m.stream, streams = len(streams), append(streams, stream{member: &first})
			}
			members = append(members, m)
		}
	}
	if len(members) == 0 {
		return
	}
	beforeEnd(h.Func, h.preheader, func(b *ir.Builder) {
		for i := range streams {
			h.startStream(b, streams, &streams[i])
		}
	})
	r := &h.rebuilder
	for len(members) > 0 {
		for _, v := range r.open(h.Inst(members[0].inst).Block) {
			if len(members) > 0 && members[0].inst == v {
				m, s := &members[0], &streams[members[0].stream]
				r.take(v)
				value := addTerms(&r.Builder, add(&r.Builder, s.start, s.offset), m.other)
				use(m, add(&r.Builder, value, r.Int(ir.TI64, m.constant)))
				members = members[1:]
			}
			r.keep(v)
		}
	}
	h.changed = true
}

// role says what an integer is used for, directly or through sums and products.
type role uint8

const (
	indexes role = 1 << iota
	// computes is any use but in addresses, in comparisons and in cold blocks. It must see a wrapped value.
	computes
	// checked marks a value that a check compares as it is, perhaps before it is extended.
	checked
)

func (h *hoister) findRoles() {
	h.roles = make([]role, len(h.Insts))
	for _, b := range h.dom.Order {
		for _, phi := range h.Phis(b) {
			for _, a := range h.Args(phi) {
				h.roles[a] = computes
			}
		}
	}
	for _, b := range slices.Backward(h.dom.Order) {
		for _, v := range slices.Backward(h.Blocks[b].Code) {
			var r role
			if h.Op(v) == ir.OpLtU && h.Op(h.Arg(v, 1)) == ir.OpConst && h.Type(h.Arg(v, 0)) == ir.TI32 && h.guardsCold(b) {
				h.roles[h.Arg(v, 0)] |= checked
			}
			switch op := h.Op(v); {
			case op == ir.OpIndex:
				r = indexes
			case op == ir.OpAdd || op == ir.OpSub || op == ir.OpMul || op == ir.OpShl:
				r = h.roles[v]
			case !op.Is(ir.Compares) && !h.Blocks[b].Cold:
				r = computes
			}
			for _, a := range h.Args(v) {
				h.roles[a] |= r
			}
		}
	}
}

func (h *hoister) guardsCold(b ir.BlockID) bool {
	return slices.ContainsFunc(h.Blocks[b].Succs, func(s ir.BlockID) bool { return h.Blocks[s].Cold })
}

// widenCounters computes in I64 the indexes that the loop extends from I32. The
// no-wrap promises allow that; and since an address and its bounds check then
// still share one value, a program that breaks them cannot slip past the check.
func (h *hoister) widenCounters() {
	h.reduce(func(v ir.Value) (member, bool) {
		in := *h.Inst(v)
		if in.Op != ir.OpSExt && in.Op != ir.OpZExt || in.Type != ir.TI64 || h.Type(h.Arg(v, 0)) != ir.TI32 || int(v) >= len(h.roles) || h.roles[v] != indexes {
			return member{}, false
		}
		if x := h.Arg(v, 0); int(x) >= len(h.roles) || h.roles[x]&checked != 0 {
			return member{}, false
		}
		m := member{h.sumOf(factor{h.Arg(v, 0), in.Op}), v, h.Int(ir.TI64, 0), 0}
		return m, len(m.stride) > 0 || len(m.fixed) > 0 && len(m.other) == 1 && m.other[0].y.v == ir.None
	}, func(m *member, value ir.Value) { h.Replace(m.inst, value) })
}

func (h *hoister) reduceAddresses() {
	h.reduce(h.addressOf, func(m *member, address ir.Value) { h.Args(m.inst)[0] = address })
}

func (h *hoister) addressOf(access ir.Value) (member, bool) {
	op := h.Op(access)
	if !op.Is(ir.Reads|ir.Writes) && op != ir.OpPrefetch || op == ir.OpCall || op == ir.OpFence || h.isInvariant(h.Arg(access, 0)) {
		return member{}, false
	}
	m := member{sum: sum{budget: maxSumSize}, inst: access, root: h.Arg(access, 0)}
	for ; h.Op(m.root) == ir.OpIndex && m.budget > 0; m.root = h.Arg(m.root, 0) {
		m.budget--
		h.expand(&m.sum, term{x: factor{v: h.Arg(m.root, 1)}, scale: h.Inst(m.root).Aux})
	}
	h.sortTerms(&m.sum)
	return m, h.isInvariant(m.root)
}

// startStream emits the invariant part of a stream at b, and whatever advances it.
func (h *hoister) startStream(b *ir.Builder, streams []stream, s *stream) {
	zero := b.Int(ir.TI64, 0)
	s.start = addTerms(b, s.root, s.fixed)
	if s.offset != ir.None {
		return
	}
	if s.offset = zero; len(s.stride) == 0 {
		return
	}
	var sharers []*stream
	for i := range streams {
		if slices.Equal(streams[i].stride, s.stride) {
			sharers = append(sharers, &streams[i])
		}
	}
	if len(sharers) < minSharing {
		s.start = h.advance(s.start, total(b, s.stride))
		return
	}
	offset := h.advance(zero, total(b, s.stride))
	for _, sharer := range sharers {
		sharer.offset = offset
	}
}

// advance makes a phi that starts at first, and to which each trip adds stride.
func (h *hoister) advance(first, stride ir.Value) ir.Value {
	phi := h.AddPhi(h.loop.Header, h.Type(first), first)
	last := lastWork(h.Func, h.latch())
	if h.loops.Of(last) != h.loop {
		last = h.latch()
	}
	beforeEnd(h.Func, last, func(b *ir.Builder) { h.AppendArg(phi, add(b, phi, stride)) })
	return phi
}
