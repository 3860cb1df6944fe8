package codegen

// Liveness is found for one value at a time, by walking back from its uses to
// its definition. That costs the sum of the sizes of all live sets, which can be
// the square of a function's size. So past a budget the values that span most
// blocks are made floating: stored once when defined, and from then on treated as
// constants are, which may be dropped from a register and fetched anywhere.

import "math/bits"

// liveBudget bounds the total size of the live sets of a function with n instructions. Tests lower it.
var liveBudget = func(n int) int { return 1<<20 + 8*n }

type use struct {
	at, block int32
}

type liveValue struct {
	v     VReg
	block int32
}

type liveness struct {
	*Func
	uses   []use // for each value, in order of position
	live   []VReg
	found  []liveValue
	marks  []VReg
	work   []int32
	stamps int32
}

func (l *liveness) analyse(f *Func) {
	l.Func, l.stamps = f, 0
	l.findDefinitions()
	l.shortenFlows()
	l.listUses()
	l.findEnds()
	l.findLiveIn()
	for i := range l.blocks {
		l.findDeaths(int32(i))
	}
	for i := len(l.loops) - 1; i > 0; i-- {
		inner := &l.loops[i]
		raise(&l.loops[inner.parent].pressure, inner.pressure)
	}
}

func raise(peak *[numClasses]int32, now [numClasses]int32) {
	for c := range peak {
		peak[c] = max(peak[c], now[c])
	}
}

func (l *liveness) liveIn(b *block) []VReg { return l.live[b.liveIn.from:b.liveIn.to] }

// findDefinitions also counts uses, and notes which values had best share a register.
func (l *liveness) findDefinitions() {
	for i := range l.blocks {
		b := &l.blocks[i]
		for _, p := range l.phisOf(b) {
			v := &l.values[p.def]
			v.block, v.def, v.isPhi = int32(i), b.code.from, true
		}
	}
	for i := range l.blocks {
		b := &l.blocks[i]
		for at := b.code.from; at < b.code.to; at++ {
			in := &l.insts[at]
			for j, u := range in.Use {
				if u == 0 {
					continue
				}
				v := &l.values[u]
				v.lastUse++
				switch {
				case l.values[v.flowsTo].isPhi:
				case in.Tie>>j&1 != 0:
					v.flowsTo = in.Def
				case v.flowsTo != in.Def:
					v.flowsTo = 0 // it outlives that instruction
				}
			}
			if in.Def != 0 {
				l.values[in.Def].block, l.values[in.Def].def = int32(i), at
			}
		}
		for _, p := range l.phisAfter(b) {
			v := &l.values[l.phiArgs[p.args+b.predIndex]]
			v.lastUse++
			// A back edge is taken more often than the exit that follows it.
			if to := &l.values[v.flowsTo]; !to.isPhi || to.def > b.code.from {
				v.flowsTo = p.def
			}
		}
	}
}

// shortenFlows leads a chain of tied instructions, however long, straight to the phi at its end.
func (l *liveness) shortenFlows() {
	for i := len(l.insts) - 1; i >= 0; i-- {
		if v := &l.values[l.insts[i].Def]; !l.values[v.flowsTo].isPhi {
			v.flowsTo = l.values[v.flowsTo].flowsTo
		}
	}
}

func (l *liveness) listUses() {
	total := int32(0)
	for i := range l.values {
		v := &l.values[i]
		v.cursor, v.lastUse, total = total, total, total+v.lastUse
	}
	l.uses = cleared(l.uses, int(total))
	note := func(u VReg, at int32, b int) {
		v := &l.values[u]
		l.uses[v.lastUse] = use{at, int32(b)}
		v.lastUse++
	}
	for i := range l.blocks {
		b := &l.blocks[i]
		for at := b.code.from; at < b.code.to; at++ {
			for _, u := range l.insts[at].Use {
				if u != 0 {
					note(u, at, i)
				}
			}
		}
		for _, p := range l.phisAfter(b) {
			note(l.phiArgs[p.args+b.predIndex], b.code.to-1, i)
		}
	}
}

// reach is the last position and block at which v can be live: its last use, or
// the end of the outermost loop that holds that but not its definition.
func (l *liveness) reach(v *value) use {
	last := l.uses[v.lastUse-1]
	for i := l.blocks[last.block].loop; i != 0 && l.loops[i].blocks.from > v.block; i = l.loops[i].parent {
		last = use{l.loops[i].code.to, l.loops[i].blocks.to - 1}
	}
	return last
}

func (l *liveness) findEnds() {
	var cost [33]int // by the bit length of the number of blocks spanned
	for i := range l.values {
		v := &l.values[i]
		v.end = v.def
		if v.cursor < v.lastUse {
			last := l.reach(v)
			v.end = last.at
			if n := last.block - v.block; !v.floating {
				cost[bits.Len32(uint32(n))] += int(n)
			}
		}
	}
	budget := liveBudget(len(l.insts))
	for length, c := range cost {
		if budget -= c; budget >= 0 {
			continue
		}
		for i := range l.values {
			v := &l.values[i]
			if !v.floating && v.cursor < v.lastUse && bits.Len32(uint32(l.reach(v).block-v.block)) >= length {
				v.floating, v.storeDef, v.spilled = true, true, true
			}
		}
		return
	}
}

func (l *liveness) findLiveIn() {
	l.marks, l.found = cleared(l.marks, len(l.blocks)), l.found[:0]
	for i := range l.values {
		v := &l.values[i]
		if v.floating || v.cursor == v.lastUse || l.uses[v.lastUse-1].block == v.block {
			continue
		}
		l.marks[v.block] = VReg(i)
		work := l.work[:0]
		for _, u := range l.uses[v.cursor:v.lastUse] {
			work = append(work, u.block)
		}
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if l.marks[b] != VReg(i) {
				l.marks[b] = VReg(i)
				l.found = append(l.found, liveValue{VReg(i), b})
				l.blocks[b].liveIn.to++
				work = append(work, l.predsOf(&l.blocks[b])...)
			}
		}
		l.work = work
	}
	total := int32(0)
	for i := range l.blocks {
		in := &l.blocks[i].liveIn
		in.from, in.to, total = total, total, total+in.to
	}
	l.live = cleared(l.live, int(total))
	for _, x := range l.found {
		in := &l.blocks[x.block].liveIn
		l.live[in.to] = x.v
		in.to++
	}
}

// findDeaths marks the last uses in a block, and measures its register pressure.
func (l *liveness) findDeaths(index int32) {
	b := &l.blocks[index]
	l.stamps++
	var count, peak [numClasses]int32
	born := func(u VReg) bool {
		v := &l.values[u]
		if v.stamp == l.stamps || v.floating {
			return false
		}
		v.stamp = l.stamps
		count[v.class]++
		return true
	}
	for _, s := range b.succs {
		if s >= 0 {
			for _, u := range l.liveIn(&l.blocks[s]) {
				born(u)
			}
		}
	}
	for _, p := range l.phisAfter(b) {
		born(l.phiArgs[p.args+b.predIndex])
	}
	for at := b.code.to - 1; at >= b.code.from; at-- {
		in := &l.insts[at]
		if v := &l.values[in.Def]; v.stamp == l.stamps {
			count[v.class]--
		}
		in.dies = 0
		for j, u := range in.Use {
			if u != 0 && born(u) {
				in.dies |= 1 << j
			}
		}
		now := count
		switch {
		case in.Role == Call:
			now = [numClasses]int32{2 * classRegs, 2 * classRegs, 2 * classRegs}
			for c := range now {
				now[c] += count[c]
			}
		case in.Role == Early && in.Def != 0:
			now[l.values[in.Def].class]++
		}
		if in.Temp != 0 {
			now[l.values[in.Temp].class]++
		}
		now[General] += int32(bits.OnesCount8(in.Clobbers))
		raise(&peak, now)
	}
	if !b.cold || l.blocks[l.loops[b.loop].blocks.from].cold {
		raise(&l.loops[b.loop].pressure, peak)
	}
}

// markLiveIn makes isLiveIn answer for b.
func (l *liveness) markLiveIn(b *block) {
	l.stamps++
	for _, u := range l.liveIn(b) {
		l.values[u].stamp = l.stamps
	}
}

func (l *liveness) isLiveIn(v *value, b *block) bool {
	return v.stamp == l.stamps || v.floating && v.def < b.code.from && v.end >= b.code.from
}
