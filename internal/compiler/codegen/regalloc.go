package codegen

// Register allocation is one walk over the blocks, in reverse postorder, that
// keeps track of which value each register holds.
//
// A live value that is in no register is at home: in its place in the frame, or
// a constant. A value in a register is clean if its home is valid too. When
// registers run out, the value whose next use is furthest gives way (Belady's
// rule). Distance knows loops: a use in the next iteration is near, one after the
// loop is far, and uses in cold blocks do not count for hot ones.
//
// A value that gives way and is not clean is stored: once, at its definition, if
// that runs no more often than the present block; otherwise on the spot. So calls
// and pressure in cold blocks cost hot ones nothing. An operand at home is read
// from there if the instruction can, unless it is about to be used again.
//
// A block with one predecessor inherits its registers; entry.go chooses those of
// joins and loop headers. Afterwards edges.go adds the moves that make the two
// ends of each edge agree. Few are needed, because a value that flows into a phi
// asks for that phi's register, and other values keep away from it.
//
// Each instruction costs at most a scan of the registers, so the time is linear.

import (
	"math/bits"
	"slices"
)

const (
	far       = 1 << 28 // added to the distance of a use beyond the present loop
	soon      = 24      // the distance within which further uses repay a load
	coldLooks = 8       // how many cold uses to skip in search of a hot one
	hintLooks = 6       // how far to follow flowsTo
)

type regSets [numClasses]uint32

func (s *regSets) add(r Reg)      { s[r/classRegs] |= 1 << (r % classRegs) }
func (s *regSets) remove(r Reg)   { s[r/classRegs] &^= 1 << (r % classRegs) }
func (s *regSets) has(r Reg) bool { return s[r/classRegs]>>(r%classRegs)&1 != 0 }

// held is a value in a register, at the start or end of a block.
type held struct {
	v     VReg
	reg   Reg
	clean bool
}

// header is the state in which a loop's iterations begin.
type header struct {
	holds [numRegs]VReg
	taken regSets
}

type allocator struct {
	liveness
	regs *Registers

	holds         [numRegs]VReg
	taken, locked regSets
	untouched     regSets // in a loop's header, those not read since it began
	at            int32
	block         *block
	loop          *loop
	states        []held
	headers       []header // by depth, for the loops around block
	wanted        []candidate
	weights       []int32
	shuffler
}

func (a *allocator) run(f *Func, regs *Registers) {
	a.analyse(f)
	a.regs, a.states, a.headers = regs, slices.Grow(a.states[:0], len(a.live)), cleared(a.headers, 1)
	a.holds, a.taken = [numRegs]VReg{}, regSets{}
	a.weights = cleared(a.weights, len(f.values))
	a.shareHomes()
	a.resetShuffler()
	for i := range a.blocks {
		b := &a.blocks[i]
		a.block, a.loop, a.at = b, &a.loops[b.loop], b.code.from
		b.fixes.from = int32(len(a.moves))
		a.enter(int32(i))
		for ; a.at < b.code.to; a.at++ {
			a.allocate(&a.insts[a.at])
		}
		b.fixes.to = int32(len(a.moves))
		b.exit = a.saveState()
		a.releaseAll()
	}
	for i := range a.blocks {
		a.connect(&a.blocks[i])
	}
}

func (a *allocator) bind(u VReg, r Reg, clean bool) {
	v := &a.values[u]
	v.reg, v.clean = r, clean || v.floating
	if v.prefers == NoReg {
		v.prefers = r
	}
	a.holds[r] = u
	a.taken.add(r)
}

func (a *allocator) release(r Reg) {
	a.values[a.holds[r]].reg, a.holds[r] = NoReg, 0
	a.taken.remove(r)
	a.untouched.remove(r)
}

// occupied yields the registers that hold values.
func (a *allocator) occupied(yield func(Reg) bool) {
	for c := range numClasses {
		for set := a.taken[c]; set != 0; set &= set - 1 {
			if !yield(c.Reg(bits.TrailingZeros32(set))) {
				return
			}
		}
	}
}

func (a *allocator) releaseAll() {
	for r := range a.occupied {
		a.release(r)
	}
}

func (a *allocator) saveState() span {
	from := int32(len(a.states))
	for r := range a.occupied {
		a.states = append(a.states, held{a.holds[r], r, a.values[a.holds[r]].clean})
	}
	return span{from, int32(len(a.states))}
}

func (a *allocator) state(s span) []held { return a.states[s.from:s.to] }

// evict empties a register without losing its value.
func (a *allocator) evict(r Reg) {
	u := a.holds[r]
	if v := &a.values[u]; !a.withdraw(r) && !v.clean && !v.storeDef {
		v.spilled = true
		if a.heat(&a.blocks[v.block]) <= a.heat(a.block) && !a.block.cold {
			v.storeDef = true
		} else {
			a.addMove(spill, u, NoReg, r)
		}
	}
	a.release(r)
}

// nextUses returns the uses of v from the present position on.
func (a *allocator) nextUses(v *value) []use {
	for v.cursor < v.lastUse && a.uses[v.cursor].at < a.at {
		if u := a.uses[v.cursor]; !a.blocks[u.block].cold {
			v.previous = u.at
		}
		v.cursor++
	}
	return a.uses[v.cursor:v.lastUse]
}

// distance estimates how many instructions run before a value is next needed, after this one.
func (a *allocator) distance(u VReg) int32 {
	v := &a.values[u]
	next := int32(far)
	uses := a.nextUses(v)
	previous := v.previous
	for _, x := range uses[:min(len(uses), coldLooks)] {
		if x.at == a.at {
			previous = x.at
		} else if a.block.cold || !a.blocks[x.block].cold {
			next = x.at
			break
		}
	}
	code := a.loop.code
	switch {
	case next < code.to:
		return next - a.at
	case v.def < code.from && previous >= code.from && a.heldByHeader(u):
		return code.to - a.at + previous - code.from
	}
	return far + next - a.at
}

func (a *allocator) heldByHeader(u VReg) bool {
	r := a.values[u].prefers
	return r != NoReg && a.headers[a.loop.depth].holds[r] == u
}

// furthest returns the unlocked register whose value is least missed, and how little.
func (a *allocator) furthest(c Class) (Reg, int32) {
	best, most := NoReg, int32(-1)
	for set := a.taken[c] &^ a.locked[c]; set != 0; set &= set - 1 {
		r := c.Reg(bits.TrailingZeros32(set))
		d := a.distance(a.holds[r])
		if v := &a.values[a.holds[r]]; v.clean || v.storeDef {
			d *= 2 // dropping it takes no store
		}
		if d > most {
			best, most = r, d
		}
	}
	return best, most
}

func (a *allocator) vacant(c Class) uint32 { return a.regs.Free[c] &^ a.taken[c] &^ a.locked[c] }

// hint is the register in which a value had best be, or NoReg.
func (a *allocator) hint(u VReg) Reg {
	for range hintLooks {
		v := &a.values[u]
		if v.prefers != NoReg || v.flowsTo == 0 {
			return v.prefers
		}
		u = v.flowsTo
	}
	return NoReg
}

// choose finds a register for a value, evicting another if it must.
func (a *allocator) choose(u VReg) Reg {
	c := a.values[u].class
	vacant := a.vacant(c)
	if vacant == 0 {
		r, _ := a.furthest(c)
		a.evict(r)
		return r
	}
	if r := a.hint(u); r != NoReg && vacant>>r.Number()&1 != 0 {
		return r
	}
	if spare := vacant &^ a.headers[a.loop.depth].taken[c]; spare != 0 {
		vacant = spare
	}
	return c.Reg(bits.TrailingZeros32(vacant))
}

func (a *allocator) allocate(in *Inst) {
	if in.Role == Call {
		a.call(in)
		return
	}
	a.locked = regSets{General: uint32(in.Clobbers)}
	if in.Clobbers != 0 {
		a.clear(uint32(in.Clobbers))
	}
	var dying regSets
	absent := uint8(0)
	for i, u := range in.Use {
		in.Regs[i] = NoReg
		if u == 0 {
			continue
		}
		v := &a.values[u]
		if v.floating && a.distance(u) >= far && !a.heldByHeader(u) {
			in.dies |= 1 << i
		}
		if in.Regs[i] = v.reg; v.reg == NoReg {
			absent |= 1 << i
			continue
		}
		a.locked.add(v.reg)
		a.untouched.remove(v.reg)
		if in.dies>>i&1 != 0 {
			dying.add(v.reg)
		}
	}
	tied := a.chooseTie(in, &dying, absent)
	if absent&^(1<<tied) != 0 {
		a.fetch(in, absent&^(1<<tied), &dying)
	}
	in.Regs[Def], in.Regs[Temp] = NoReg, NoReg
	if in.Temp != 0 {
		in.Regs[Temp] = a.choose(in.Temp)
		a.locked.add(in.Regs[Temp])
	}
	if in.Tie != 0 {
		a.tie(in, tied, &dying)
	} else if in.Role == Early && in.Def != 0 {
		in.Regs[Def] = a.choose(in.Def)
	}
	for _, r := range in.Regs[:numUses] {
		if r < InMemory && dying.has(r) {
			dying.remove(r)
			a.release(r)
			a.locked.remove(r)
		}
	}
	if in.Def != 0 {
		if in.Regs[Def] == NoReg {
			in.Regs[Def] = a.choose(in.Def)
		}
		a.define(in.Def, in.Regs[Def])
	}
}

func (a *allocator) define(u VReg, r Reg) {
	v := &a.values[u]
	if v.cursor == v.lastUse {
		return
	}
	v.prefers = r
	a.bind(u, r, false)
	a.attract(v)
}

// attract makes the other arguments of the phi that v flows to aim for v's register.
func (a *allocator) attract(v *value) {
	if to := &a.values[v.flowsTo]; to.isPhi && to.prefers == NoReg && to.def > a.at && a.hint(v.flowsTo) == NoReg {
		to.prefers = v.reg
	}
}

// clear empties the general registers that an instruction destroys.
func (a *allocator) clear(set uint32) {
	for set &= a.taken[General]; set != 0; set &= set - 1 {
		from := General.Reg(bits.TrailingZeros32(set))
		if a.vacant(General) == 0 {
			a.evict(from)
			continue
		}
		u := a.holds[from]
		to := a.choose(u)
		a.addMove(copyReg, u, to, from)
		a.release(from)
		a.bind(u, to, a.values[u].clean)
	}
}

// chooseTie picks the source that the result will overwrite: best one that
// dies, then one that has to be loaded anyway. With no tie it returns numUses.
func (a *allocator) chooseTie(in *Inst, dying *regSets, absent uint8) int {
	if in.Tie&(in.Tie-1) == 0 {
		return min(bits.TrailingZeros8(in.Tie), numUses)
	}
	best, most, hint := 0, -1, a.hint(in.Def)
	for set := in.Tie; set != 0; set &= set - 1 {
		i := bits.TrailingZeros8(set)
		merit := 0
		switch r := in.Regs[i]; {
		case absent>>i&1 != 0:
			merit = 1
		case dying.has(r) && r == hint:
			merit = 4
		case dying.has(r) && !a.headers[a.loop.depth].taken.has(r):
			merit = 3
		case dying.has(r):
			merit = 2
		}
		if merit > most {
			best, most = i, merit
		}
	}
	return best
}

// tie gives the result the register of source i, or of a copy of it.
func (a *allocator) tie(in *Inst, i int, dying *regSets) {
	u := in.Use[i]
	from := a.values[u].reg
	to := from
	if from != NoReg && in.dies>>i&1 != 0 {
		dying.add(from)
	}
	switch {
	case from == NoReg:
		to = a.choose(in.Def)
		a.addMove(reload, u, to, NoReg)
	case !dying.has(from):
		to = a.choose(in.Def)
		a.addMove(copyReg, u, to, from)
	}
	in.Regs[i], in.Regs[Def] = to, to
}

// fetch loads the inputs that are at home, but for one that can be read there.
func (a *allocator) fetch(in *Inst, absent uint8, dying *regSets) {
	folded := false
	for ; absent != 0; absent &= absent - 1 {
		i := bits.TrailingZeros8(absent)
		u := in.Use[i]
		v := &a.values[u]
		if v.reg == NoReg {
			if !folded && in.Fold>>i&1 != 0 && !slices.Contains(in.Use[i+1:], u) && !a.worthLoading(u) {
				in.Regs[i], folded = InMemory, true
				continue
			}
			r := a.choose(u)
			a.addMove(reload, u, r, NoReg)
			a.bind(u, r, true)
			a.locked.add(r)
		}
		in.Regs[i] = v.reg
		for j, other := range in.Use {
			if other == u && in.dies>>j&1 != 0 {
				dying.add(v.reg)
			}
		}
	}
}

// worthLoading reports whether a value is made without reading memory, or is
// about to be used twice more with a register to spare.
func (a *allocator) worthLoading(u VReg) bool {
	v := &a.values[u]
	if c := a.ConstantOf(u); c != nil && (c.Class == General || c.Bits == [8]uint64{}) {
		return true
	}
	uses := a.nextUses(v)
	return len(uses) > 2 && uses[2].at < min(a.at+soon, a.block.code.to) && bits.OnesCount32(a.vacant(v.class)) > 1
}

func (a *allocator) call(in *Inst) {
	var dying regSets
	for i, u := range in.Use[:len(a.regs.Params)] {
		if u == 0 {
			continue
		}
		a.want(location(a.regs.Params[i]), u)
		if r := a.values[u].reg; r != NoReg {
			a.untouched.remove(r)
			if in.dies>>i&1 != 0 {
				dying.add(r)
			}
		}
	}
	for r := range a.occupied {
		if dying.has(r) {
			a.release(r)
		} else {
			a.evict(r)
		}
	}
	a.shuffle()
}
