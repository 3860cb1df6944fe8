package codegen

// This file chooses which values are in registers when a block begins.
//
// A join continues from its likeliest predecessor. A loop header looks ahead:
// after its phis it admits the invariants that the loop uses most, as many as the
// loop's own values leave room for, and only then those that merely pass through.
// So what a loop does not use is stored before it, and what it does is loaded there.

import (
	"cmp"
	"math/bits"
	"slices"
)

// These bound the instructions read to weigh the invariants of a loop.
const (
	innermostLooks = 4096
	outerLooks     = 512
)

// agreementLooks bounds the predecessors whose registers are compared.
const agreementLooks = 4

type candidate struct {
	v    VReg
	rank int32 // the lowest comes first
}

func byRank(x, y candidate) int { return cmp.Or(cmp.Compare(x.rank, y.rank), cmp.Compare(x.v, y.v)) }

func (a *allocator) enter(index int32) {
	b := a.block
	a.locked = regSets{}
	if index == 0 {
		for i, u := range a.params {
			if u != 0 {
				a.define(u, a.regs.Params[i])
				a.addMove(defined, u, NoReg, a.regs.Params[i])
			}
		}
		return
	}
	a.markLiveIn(b)
	from := a.likeliestPred(index)
	for _, h := range a.state(from.exit) {
		if a.isLiveIn(&a.values[h.v], b) {
			a.bind(h.v, h.reg, h.clean)
		}
	}
	if b.loop != from.loop {
		a.resumeLoop()
	}
	switch {
	case len(a.predsOf(b)) == 1:
		return
	case a.loop.blocks.from == index:
		a.enterLoop(from)
	default:
		a.enterJoin(from)
	}
	for i := range a.phisOf(b) {
		p := &a.phisOf(b)[i]
		if v := &a.values[p.def]; v.reg != NoReg {
			v.prefers, p.place = v.reg, location(v.reg)
			a.addMove(defined, p.def, NoReg, v.reg)
			a.attract(v)
		} else if v.cursor < v.lastUse {
			p.place = a.homeOf(p.def)
		}
	}
	b.entry = a.saveState()
	if a.loop.blocks.from == index {
		a.untouched = a.taken
	}
}

// withdraw takes a value out of the state in which the present loop begins, if
// that was a mistake: it is being evicted before the header has used it.
func (a *allocator) withdraw(r Reg) bool {
	if !a.untouched.has(r) {
		return false
	}
	u, entry := a.holds[r], a.state(a.block.entry)
	entry[slices.IndexFunc(entry, func(h held) bool { return h.reg == r })].v = 0
	h := &a.headers[a.loop.depth]
	h.holds[r] = 0
	h.taken.remove(r)
	if v := &a.values[u]; v.isPhi && v.def == a.block.code.from {
		phis, fixes := a.phisOf(a.block), a.moves[a.block.fixes.from:]
		i := slices.IndexFunc(fixes, func(m move) bool { return m.v == u })
		phis[slices.IndexFunc(phis, func(p phi) bool { return p.def == u })].place, fixes[i].kind, v.prefers = a.homeOf(u), cancelled, NoReg
	}
	return true
}

// resumeLoop lets the values of an outer loop's header ask for their registers again.
func (a *allocator) resumeLoop() {
	if int(a.loop.depth) >= len(a.headers) || a.block.code.from == a.loop.code.from {
		return
	}
	for r, u := range &a.headers[a.loop.depth].holds {
		if u != 0 {
			a.values[u].prefers = Reg(r)
		}
	}
}

func (a *allocator) likeliestPred(index int32) *block {
	var best *block
	most := int32(-1)
	for _, i := range a.predsOf(a.block) {
		p := &a.blocks[i]
		merit := min(p.code.to-p.code.from, 2)
		if !p.cold {
			merit += 2
		}
		if i < index && merit >= most {
			best, most = p, merit
		}
	}
	return best
}

func (a *allocator) enterJoin(from *block) {
	for _, i := range a.predsOf(a.block) {
		if p := &a.blocks[i]; !p.cold {
			for _, h := range a.state(p.exit) {
				if v := &a.values[h.v]; !h.clean && v.reg != NoReg {
					v.clean = false
				}
			}
		}
	}
	a.placePhis(from)
}

// placePhis gives registers to the phis, those needed soonest first. A phi stays
// in the frame if every register holds something needed sooner.
func (a *allocator) placePhis(from *block) {
	var source [numRegs]VReg
	for _, h := range a.state(from.exit) {
		source[h.reg] = h.v
	}
	a.wanted = a.wanted[:0]
	for _, p := range a.phisOf(a.block) {
		v := &a.values[p.def]
		if v.cursor == v.lastUse {
			continue
		}
		r := a.hint(p.def)
		if r == NoReg || a.taken.has(r) || a.block.code.from == a.loop.code.from || a.arrivesInOne(p) {
			if i := slices.Index(source[:], a.phiArgs[p.args+from.predIndex]); i >= 0 {
				r = Reg(i)
			}
		}
		if r != NoReg && !a.taken.has(r) {
			a.bind(p.def, r, false)
		} else {
			a.wanted = append(a.wanted, candidate{p.def, a.uses[v.cursor].at - a.at})
		}
	}
	slices.SortFunc(a.wanted, byRank)
	for _, c := range a.wanted {
		class := a.values[c.v].class
		if a.vacant(class) == 0 {
			r, d := a.furthest(class)
			if d <= c.rank {
				continue
			}
			a.release(r)
		}
		a.bind(c.v, a.choose(c.v), false)
	}
}

// arrivesInOne reports whether all the arguments of a join's phi are in the same register, so that its edges need no moves.
func (a *allocator) arrivesInOne(p phi) bool {
	preds, r := a.predsOf(a.block), NoReg
	if len(preds) > agreementLooks {
		return false
	}
	for n, pred := range preds {
		state := a.state(a.blocks[pred].exit)
		i := slices.IndexFunc(state, func(h held) bool { return h.v == a.phiArgs[int(p.args)+n] })
		if i < 0 || n > 0 && state[i].reg != r {
			return false
		}
		r = state[i].reg
	}
	return true
}

func (a *allocator) enterLoop(from *block) {
	depth := int(a.loop.depth)
	a.headers = append(a.headers[:depth], a.headers[depth-1])

	var room [numClasses]int32
	for c := range room {
		room[c] = int32(bits.OnesCount32(a.regs.Free[c])) - a.loop.pressure[c]
	}
	for _, u := range a.liveIn(a.block) {
		room[a.values[u].class]++
	}
	a.rankInvariants()
	var demand [numClasses]int32
	for _, c := range a.wanted {
		if c.rank < 0 {
			demand[a.values[c.v].class]++
		}
	}
	for c := range room {
		if demand[c] > room[c] {
			room[c]-- // for those left out to pass through
		}
	}
	var absent [numRegs]VReg
	missing := absent[:0]
	for _, c := range a.wanted {
		v := &a.values[c.v]
		switch room[v.class]--; {
		case room[v.class] >= 0 && v.reg == NoReg:
			missing = append(missing, c.v)
		case room[v.class] < 0 && v.reg != NoReg:
			a.release(v.reg)
		}
	}
	a.placePhis(from)
	for _, u := range missing {
		if a.vacant(a.values[u].class) != 0 {
			a.bind(u, a.choose(u), true)
		}
	}
	h := &a.headers[depth]
	h.holds, h.taken = a.holds, a.taken
	for r := range a.occupied {
		v := &a.values[a.holds[r]]
		v.prefers = r
		// Were it evicted here, a value from an earlier loop would be stored in every iteration of one.
		if room[v.class] < 0 && v.def < a.at && a.heat(&a.blocks[v.block]) >= a.loop.depth {
			v.clean = true
		}
	}
}

// rankInvariants lists in wanted the values that the loop uses but does not
// define, the most used first, and then the other values in registers.
func (a *allocator) rankInvariants() {
	a.wanted = a.wanted[:0]
	looks := int32(outerLooks)
	if a.loop.innermost {
		looks = innermostLooks
	}
	for i := a.loop.blocks.from; i < a.loop.blocks.to && looks > 0; i++ {
		b := &a.blocks[i]
		if looks--; b.cold && !a.block.cold {
			continue
		}
		weight := int32(1) << min(3*(a.loops[b.loop].depth-a.loop.depth), 12)
		code := a.insts[b.code.from:min(b.code.to, b.code.from+looks)]
		looks -= int32(len(code))
		for j := range code {
			in := &code[j]
			for k, u := range in.Use {
				if u == 0 || a.values[u].def >= a.at {
					continue
				}
				if a.weights[u] == 0 {
					a.wanted = append(a.wanted, candidate{v: u})
				}
				// Reading an operand from memory is cheaper than loading it first.
				a.weights[u] += weight * int32(3-2*(in.Fold>>k&1))
			}
		}
	}
	for r := range a.occupied {
		switch u := a.holds[r]; {
		case a.weights[u] != 0:
		case a.values[u].floating:
			a.release(r)
		default:
			a.wanted = append(a.wanted, candidate{u, a.distance(u)})
		}
	}
	for i := range a.wanted {
		c := &a.wanted[i]
		c.rank -= a.weights[c.v]
		a.weights[c.v] = 0
	}
	slices.SortFunc(a.wanted, byRank)
}
