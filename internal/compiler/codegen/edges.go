package codegen

// The moves on an edge, like those before a call, happen all at once. They are put
// in order here: a place is written once nothing has still to read it, and a
// cycle is broken by setting one value aside.

import "math/bits"

type moveKind uint8

const (
	copyReg moveKind = iota
	reload           // from the home of v
	store            // to the home of v
	spill            // a store that is needless if v is stored at its definition
	defined          // a phi or parameter arrives, and is stored if it must be
	cancelled
)

// move is an instruction added by allocation, before the one at a position.
type move struct {
	at       int32
	v        VReg
	kind     moveKind
	to, from Reg
}

func (a *allocator) addMove(kind moveKind, v VReg, to, from Reg) {
	if kind != copyReg && kind != defined {
		a.values[v].spilled = true
	}
	a.moves = append(a.moves, move{a.at, v, kind, to, from})
}

// location is a register, or numRegs plus the value that owns a home.
type location int32

const nowhere location = -1

func (l location) isReg() bool { return l < location(numRegs) }
func (l location) owner() VReg { return VReg(l) - VReg(numRegs) }

func (a *allocator) homeOf(u VReg) location {
	return location(numRegs) + location(a.owner(u))
}

type transfer struct {
	to, from location
	v        VReg
	done     bool
}

type traffic struct {
	readers int32
	writer  int32 // 1 + an index into shuffler.transfers
}

type shuffler struct {
	transfers []transfer
	traffic   []traffic // by location
	settled   regSets   // registers that hold what they finally should
	aside     [2]VReg   // homes for breaking a cycle, and for borrowing a register
}

func (a *allocator) resetShuffler() {
	for i := range a.aside {
		a.aside[i] = a.NewVReg(Vector, a.regs.VectorBytes)
		a.values[a.aside[i]].end = int32(len(a.insts))
	}
	a.traffic = cleared(a.traffic, numRegs+len(a.values))
}

// want asks that the value u, from wherever it is now, end up in a location.
func (a *allocator) want(to location, u VReg) {
	v := &a.values[u]
	from := location(v.reg)
	if v.reg == NoReg || v.clean && to == a.homeOf(u) {
		from = a.homeOf(u)
	}
	switch {
	case v.undef:
	case from != to:
		a.transfers = append(a.transfers, transfer{to: to, from: from, v: u})
		a.traffic[from].readers++
		a.traffic[to].writer = int32(len(a.transfers))
	case to.isReg():
		a.settled.add(Reg(to))
	}
}

// connect adds the moves that turn the state at the end of b into that at the start of a join.
func (a *allocator) connect(b *block) {
	if b.succs[0] < 0 || len(a.predsOf(&a.blocks[b.succs[0]])) == 1 {
		return
	}
	to := &a.blocks[b.succs[0]]
	b.edge.from, a.at = int32(len(a.moves)), b.code.to-1
	a.markLiveIn(to)
	for _, h := range a.state(b.exit) {
		a.bind(h.v, h.reg, h.clean || a.values[h.v].storeDef)
	}
	var stayDirty regSets
	for _, h := range a.state(to.entry) {
		if v := &a.values[h.v]; h.v != 0 && a.isLiveIn(v, to) {
			a.want(location(h.reg), h.v)
			if v.reg != NoReg && !h.clean {
				stayDirty.add(v.reg)
			}
		}
	}
	for r := range a.occupied {
		if v := &a.values[a.holds[r]]; !v.clean && !stayDirty.has(r) && a.isLiveIn(v, to) {
			a.want(a.homeOf(a.holds[r]), a.holds[r])
		}
	}
	for _, p := range a.phisOf(to) {
		if p.place != nowhere {
			a.want(p.place, a.phiArgs[p.args+b.predIndex])
		}
	}
	a.releaseAll()
	a.shuffle()
	b.edge.to = int32(len(a.moves))
}

// shuffle does the transfers that were asked for. Stores go first, since they free registers.
func (a *allocator) shuffle() {
	for _, toReg := range [...]bool{false, true} {
		for i := range a.transfers {
			if a.transfers[i].to.isReg() == toReg {
				a.unwind(&a.transfers[i])
			}
		}
	}
	for i := range a.transfers {
		if t := &a.transfers[i]; !t.done {
			aside := a.homeOf(a.aside[0])
			if r := a.idle(a.values[t.v].class); r != NoReg {
				aside = location(r)
			}
			a.carry(aside, t.from, t.v)
			freed := t.from
			a.traffic[freed].readers--
			a.traffic[aside].readers++
			t.from = aside
			a.unwind(&a.transfers[a.traffic[freed].writer-1])
		}
	}
	a.transfers, a.settled = a.transfers[:0], regSets{}
}

// unwind does a transfer if it overwrites nothing still needed, and then those that waited for it.
func (a *allocator) unwind(t *transfer) {
	for !t.done && a.traffic[t.to].readers == 0 {
		a.carry(t.to, t.from, t.v)
		t.done, a.traffic[t.to].writer = true, 0
		if t.to.isReg() {
			a.settled.add(Reg(t.to))
		}
		source := &a.traffic[t.from]
		if source.readers--; source.writer == 0 {
			return
		}
		t = &a.transfers[source.writer-1]
	}
}

// idle returns a register whose contents nothing needs, or NoReg.
func (a *allocator) idle(c Class) Reg {
	for set := a.regs.Free[c] &^ a.settled[c]; set != 0; set &= set - 1 {
		if r := c.Reg(bits.TrailingZeros32(set)); a.traffic[r].readers == 0 {
			return r
		}
	}
	return NoReg
}

func (a *allocator) carry(to, from location, u VReg) {
	switch {
	case to.isReg() && from.isReg():
		a.addMove(copyReg, u, Reg(to), Reg(from))
	case to.isReg():
		a.addMove(reload, from.owner(), Reg(to), NoReg)
	case from.isReg():
		a.addMove(store, to.owner(), NoReg, Reg(from))
	default:
		c := a.values[u].class
		r := a.idle(c)
		borrowed := r == NoReg
		if borrowed {
			r = c.Reg(bits.TrailingZeros32(a.regs.Free[c]))
			a.addMove(store, a.aside[1], NoReg, r)
		}
		a.addMove(reload, from.owner(), r, NoReg)
		a.addMove(store, to.owner(), NoReg, r)
		if borrowed {
			a.addMove(reload, a.aside[1], r, NoReg)
		}
	}
}
