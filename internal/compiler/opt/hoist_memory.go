package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func (h *hoister) isMovableLoad(v ir.Value) bool {
	in := *h.Inst(v)
	if in.Op != ir.OpLoad || in.Flags&ir.Volatile != 0 || !h.isInvariant(h.Arg(v, 0)) || !h.isInvariant(h.guards[v]) {
		return false
	}
	at := locate(h.Func, v)
	if h.effects.clobbered.Has(at.space) || slices.ContainsFunc(h.effects.writes, func(w location) bool { return h.mayAlias(&w, &at) }) {
		return false
	}
	if in.Block == h.loop.Header || h.isAlwaysValid(&at) {
		return true
	}
	test := ir.None
	if h.dom.Dominates(in.Block, h.effects.lastTest) {
		test = h.entryTest(h.Arg(v, 0))
	}
	if test != ir.None {
		h.guard(v, test)
	}
	return test != ir.None
}

// entryTest returns the condition under which the loop gets past its header the
// first time, or None if that is no good for guarding an access to address.
func (h *hoister) entryTest(address ir.Value) ir.Value {
	header := h.loop.Header
	if exitOf(h.Func, h.loop, header) == ir.NoBlock {
		return h.Const(ir.TBool, 1)
	}
	c := condition(h.Func, header)
	if h.firstTest == ir.None {
		beforeEnd(h.Func, h.preheader, func(b *ir.Builder) {
			if h.firstTest = h.firstValue(b, c, maxTestDepth); h.firstTest != ir.None && !h.loop.Contains(h.Blocks[header].Succs[0]) {
				h.firstTest = b.Not(h.firstTest)
			}
		})
	}
	// In gang form a guard costs more than it saves, and its blocks would outdate the trees
	// that versioning goes by. A varying one would make a uniform value vary.
	if h.firstTest != h.Const(ir.TBool, 1) && (h.gang || h.variance.varies(c) && !h.variance.varies(address)) {
		return ir.None
	}
	return h.firstTest
}

const maxTestDepth = 4

// guard makes an access happen only if test holds, besides any guard that it has.
func (h *hoister) guard(access, test ir.Value) {
	if bit, ok := h.ConstBits(test); ok && bit == 1 {
		return
	}
	if h.guards == nil {
		h.guards = map[ir.Value]ir.Value{}
	}
	if old := h.guards[access]; old != ir.None {
		beforeEnd(h.Func, h.preheader, func(b *ir.Builder) { test = b.Binary(ir.OpAnd, test, old) })
	}
	h.guards[access] = test
}

// keepInValues handles loops like "c[i] += a[k]": where every trip stores to one
// place that nothing else in the loop can touch, a phi carries its value, and
// one store follows the loop.
func (h *hoister) keepInValues() {
	exit := exitOf(h.Func, h.loop, h.loop.Header)
	if h.effects.exits != 1 || exit == ir.NoBlock {
		return
	}
	for _, store := range h.effects.accesses {
		if h.Op(store) != ir.OpStore || !h.isInvariant(h.Arg(store, 0)) {
			continue
		}
		group, test := h.accessesLike(store), ir.None
		if group != nil {
			test = h.entryTest(h.Arg(store, 0))
		}
		if test != ir.None {
			h.carry(store, group, test, exit)
		}
	}
}

// accessesLike lists, in order, the accesses that may touch what a store does,
// provided that all are just like it and happen once in each trip.
func (h *hoister) accessesLike(store ir.Value) []ir.Value {
	at, t := locate(h.Func, store), h.Type(h.Arg(store, 1))
	if h.effects.clobbered.Has(at.space) {
		return nil
	}
	var group []ir.Value
	for _, v := range h.effects.accesses {
		in := h.Inst(v)
		if in.Op <= ir.OpAlias || !h.loop.Contains(in.Block) {
			continue
		}
		other := locate(h.Func, v)
		if !h.mayAlias(&at, &other) {
			continue
		}
		alike := in.Op == ir.OpLoad && in.Type == t || in.Op == ir.OpStore && h.Type(h.Arg(v, 1)) == t
		once := in.Block != h.loop.Header && h.loops.Of(in.Block) == h.loop && h.dom.Dominates(in.Block, h.latch())
		if !alike || !once || !at.same(&other) || h.guards[v] != ir.None {
			return nil
		}
		group = append(group, v)
	}
	return group
}

func (h *hoister) carry(store ir.Value, group []ir.Value, test ir.Value, exit ir.BlockID) {
	address, t, like := h.Arg(store, 0), h.Type(h.Arg(store, 1)), *h.Inst(store)
	access := func(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
		v := h.New(op, t, like.Aux, args...)
		h.Inst(v).Pos = like.Pos
		h.guard(v, test)
		return v
	}
	initial := h.Undef(t)
	if h.Op(group[0]) == ir.OpLoad {
		initial = access(ir.OpLoad, t, address)
		h.InsertBeforeEnd(h.preheader, initial)
	}
	phi := h.AddPhi(h.loop.Header, t, initial, initial)
	latest := phi
	for _, v := range group {
		if h.Op(v) == ir.OpLoad {
			h.Replace(v, latest)
		} else {
			latest = h.Arg(v, 1)
			h.Delete(v)
		}
	}
	h.Args(phi)[fromLatch] = latest
	final := access(ir.OpStore, ir.TVoid, address, phi)
	h.Inst(final).Block = exit
	h.Blocks[exit].Code = slices.Insert(h.Blocks[exit].Code, len(h.Phis(exit)), final)
	h.changed = true
}

// applyGuards puts each run of accesses with one guard behind a branch.
func (h *hoister) applyGuards() {
	r := rebuilder{Builder: ir.Builder{Func: h.Func}}
	for _, b := range h.dom.Order {
		for code := r.open(b); len(code) > 0; {
			test, n := h.guards[code[0]], 1
			if test == ir.None {
				r.keep(code[0])
				code = code[1:]
				continue
			}
			for h.guards[code[n]] == test && !slices.Contains(code[:n], h.Arg(code[n], 0)) {
				n++
			}
			r.take(code[0])
			guardRun(&r.Builder, test, code[:n])
			code = code[n:]
		}
	}
}

func guardRun(b *ir.Builder, test ir.Value, run []ir.Value) {
	inside, after := b.Detour(2)
	b.Branch(test, inside, after)
	b.At = inside
	for _, v := range run {
		in := *b.Inst(v)
		if in.Op == ir.OpStore {
			b.Append(inside, v)
			continue
		}
		b.Pos = in.Pos
		load := b.Raw(in.Op, in.Type, in.Aux, in.Flags, b.Arg(v, 0))
		b.Replace(v, b.AddPhi(after, in.Type, b.Undef(in.Type), load))
	}
	b.Jump(after)
	b.At = after
}
