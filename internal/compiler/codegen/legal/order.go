package legal

// Splitting emits all parts of one instruction before the next. That interleaves
// independent chains, and multiplies the number of live registers by the number of
// parts. So each value is also given a strand, by where in the whole vector its
// lanes lie, and a block that would run out of registers is reordered to finish
// half, a quarter or an eighth of the strands at a time, if that seems faster: long
// chains of floating-point operations gain more by overlapping than spills cost.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

const (
	strands = 8
	// spareRegisters are left for constants and a back end's temporaries, in a block that has any.
	spareRegisters = 2
)

// note is what ordering knows of a new value.
type note struct {
	uses   int32
	seenIn ir.BlockID // 1 + the last block that was described with it
	progress
	early uint8 // how many strands before the last it belongs
	slot  uint8 // 1 + the strand whose index slot it accesses, or 0
}

// progress is the state of a value while an order is timed.
type progress struct {
	left     int32   // the uses still to come
	ready    float32 // the cycle in which it is done
	register uint8   // 1 + the one that holds it, or 0
	stored   bool
}

func (l *legaliser) note(v ir.Value) *note {
	if int(v) >= len(l.notes) {
		l.notes = append(l.notes, make([]note, cap(l.Insts)-len(l.notes))...)
	}
	return &l.notes[v]
}

func (l *legaliser) markStrands(row []ir.Value) {
	for i := range len(row) - 1 {
		n := l.note(row[i])
		n.early = max(n.early, uint8((len(row)-1-i)*strands/len(row)))
	}
}

// finish drops what is unused, and reorders crowded blocks.
func (l *legaliser) finish(registers int) {
	l.note(ir.Value(len(l.Insts) - 1))
	l.countUses()
	for b := range l.Blocks {
		code, vectors := l.Blocks[b].Code[:0], 0
		for _, v := range l.Blocks[b].Code {
			if l.notes[v].uses == 0 {
				l.Delete(v)
				continue
			}
			code = append(code, v)
			if l.notes[v].early > 0 {
				vectors++
			}
		}
		l.Blocks[b].Code = code
		if 2*vectors >= registers {
			l.reorder(ir.BlockID(b), registers)
		}
	}
}

// countUses counts only uses that lead to an effect. An effect is a use of itself.
func (l *legaliser) countUses() {
	work := l.work[:0]
	for _, v := range l.code {
		if l.Insts[v].HasEffect() {
			l.notes[v].uses, work = 1, append(work, v)
		}
	}
	for i := 0; i < len(work); i++ {
		for _, a := range l.Args(work[i]) {
			if l.notes[a].uses++; l.notes[a].uses == 1 {
				work = append(work, a)
			}
		}
	}
	l.work = work
}

// item is an instruction of the block being reordered.
type item struct {
	v       ir.Value
	vectors [3]ir.Value // its operands that are in vector registers, then None
	latency float32
	early   uint8
	fixed   bool // nothing may move past it
	defines bool // a vector
}

// scheduler holds the buffers for reordering.
type scheduler struct {
	items, trial    []item
	work, inherited []ir.Value
}

func (l *legaliser) reorder(b ir.BlockID, registers int) {
	code := l.Blocks[b].Code[len(l.Phis(b)):]
	if l.describe(b, code); slices.ContainsFunc(code, l.needsSpare) {
		registers -= spareRegisters
	}
	least, crowded := l.cycles(l.items, registers)
	if !crowded {
		return
	}
	present := l.advanceOperands()
	for together := strands / 2; together > 0 && crowded; together /= 2 {
		if present&together == 0 {
			continue
		}
		l.sortByStrand(together)
		var cycles float32
		if cycles, crowded = l.cycles(l.trial, registers); cycles < least {
			least = cycles
			for i := range code {
				code[i] = l.trial[i].v
			}
		}
	}
}

func (l *legaliser) needsSpare(v ir.Value) bool {
	return l.Type(v).IsVector() && (l.Op(v) == ir.OpShuffle || l.Op(v) == ir.OpGather || slices.ContainsFunc(l.Args(v), l.isConstant))
}

func (l *legaliser) needsVectorRegister(v ir.Value) bool {
	in := &l.Insts[v]
	return in.Type.IsVector() && in.Block != ir.NoBlock && in.Type.Kind() != ir.Bool
}

// describe makes the items, and lists the vectors that they use and that are live before them.
func (l *legaliser) describe(b ir.BlockID, code []ir.Value) {
	l.inherited = l.inherited[:0]
	l.items = slices.Grow(l.items[:0], len(code))[:len(code)]
	for i, v := range code {
		it, n := &l.items[i], 0
		*it = item{v: v, fixed: l.Insts[v].HasEffect() && l.notes[v].slot == 0, defines: l.needsVectorRegister(v), latency: latencyOf(&l.Insts[v])}
		l.notes[v].seenIn = b + 1
		for _, a := range l.Args(v) {
			if !l.needsVectorRegister(a) {
				continue
			}
			it.vectors[n], n = a, n+1
			if l.notes[a].seenIn != b+1 {
				l.notes[a].seenIn = b + 1
				l.inherited = append(l.inherited, a)
			}
		}
	}
}

// advanceOperands moves each value to a strand no later than those of its users,
// and of later accesses to its slot. Sorting by strand then breaks no dependence.
// It returns the union of the strands' bits.
func (l *legaliser) advanceOperands() (present int) {
	var slots [strands + 1]uint8
	for i := len(l.items) - 1; i >= 0; i-- {
		it := &l.items[i]
		if it.fixed {
			continue
		}
		n := &l.notes[it.v]
		if it.early = n.early; n.slot != 0 {
			it.early = max(it.early, slots[n.slot])
			slots[n.slot] = it.early
		}
		present |= int(it.early)
		for _, a := range l.Args(it.v) {
			l.notes[a].early = max(l.notes[a].early, it.early)
		}
	}
	return present
}

// sortByStrand makes the trial order, in which that many strands run together between fixed instructions.
func (s *scheduler) sortByStrand(together int) {
	s.trial = slices.Grow(s.trial[:0], len(s.items))[:len(s.items)]
	shift := log2(int64(together))
	for start := 0; start < len(s.items); {
		var places [strands]int
		end := start
		for ; !s.items[end].fixed; end++ {
			places[s.items[end].early>>shift]++
		}
		next := start
		for group := strands - 1; group >= 0; group-- {
			places[group], next = next, next+places[group]
		}
		for _, it := range s.items[start:end] {
			s.trial[places[it.early>>shift]] = it
			places[it.early>>shift]++
		}
		s.trial[end], start = s.items[end], end+1
	}
}
