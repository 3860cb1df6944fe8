package legal

// Splitting emits all parts of one instruction before the next. That interleaves
// independent chains, and multiplies the number of live registers by the number of
// parts. So each value is also given a strand, by where in the whole vector its
// lanes lie, and a block that would run out of registers is reordered to finish
// half, a quarter or an eighth of the strands at a time.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

const (
	strands = 8
	// spareRegisters are left for constants and a back end's temporaries.
	spareRegisters = 2
)

// note is what ordering knows of a new value.
type note struct {
	uses  int32
	left  int32 // the uses still to come, while pressure is measured
	early uint8 // how many strands before the last it belongs
	slot  uint8 // 1 + the strand whose index slot it accesses, or 0
}

func (l *legaliser) note(v ir.Value) *note {
	if int(v) >= len(l.notes) {
		l.notes = slices.Grow(l.notes, len(l.Insts)-len(l.notes))[:len(l.Insts)]
	}
	return &l.notes[v]
}

func (l *legaliser) markStrands(row []ir.Value) {
	for i := range len(row) - 1 {
		n := l.note(row[i])
		n.early = max(n.early, uint8((len(row)-1-i)*strands/len(row)))
	}
}

func hasEffect(in *ir.Inst) bool {
	return in.Op.Is(ir.Writes|ir.Terminates) || in.Flags&ir.Volatile != 0
}

// finish drops what is unused, and reorders crowded blocks.
func (l *legaliser) finish(registers int) {
	l.note(ir.Value(len(l.Insts) - 1))
	l.countUses()
	var s scheduler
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
			s.reorder(l, ir.BlockID(b), registers-spareRegisters)
		}
	}
}

// countUses counts only uses that lead to an effect. An effect is a use of itself.
func (l *legaliser) countUses() {
	work := make([]ir.Value, 0, 256)
	for _, root := range l.code {
		if !hasEffect(&l.Insts[root]) {
			continue
		}
		for work = append(work, root); len(work) > 0; {
			v := work[len(work)-1]
			work = work[:len(work)-1]
			if l.notes[v].uses++; l.notes[v].uses == 1 {
				work = append(work, l.Args(v)...)
			}
		}
	}
}

// scheduler holds the buffers for reordering.
type scheduler struct{ trial, best []ir.Value }

func (s *scheduler) reorder(l *legaliser, b ir.BlockID, registers int) {
	code := l.Blocks[b].Code
	least := l.excess(b, code, registers)
	if least == 0 {
		return
	}
	l.advanceOperands(code)
	s.best = s.best[:0]
	for together := strands / 2; together > 0 && least > 0; together /= 2 {
		s.trial = l.byStrand(s.trial[:0], code, together)
		if excess := l.excess(b, s.trial, registers); excess < least {
			least, s.best, s.trial = excess, s.trial, s.best
		}
	}
	copy(code, s.best)
}

// isFixed reports whether nothing may move past v.
func (l *legaliser) isFixed(v ir.Value) bool {
	return l.Op(v) == ir.OpPhi || hasEffect(&l.Insts[v]) && l.notes[v].slot == 0
}

// advanceOperands moves each value to a strand no later than those of its users,
// and of later accesses to its slot. Sorting by strand then breaks no dependence.
func (l *legaliser) advanceOperands(code []ir.Value) {
	var slots [strands + 1]uint8
	for _, v := range slices.Backward(code) {
		n := &l.notes[v]
		if l.isFixed(v) {
			continue
		}
		if n.slot != 0 {
			n.early = max(n.early, slots[n.slot])
			slots[n.slot] = n.early
		}
		for _, a := range l.Args(v) {
			l.notes[a].early = max(l.notes[a].early, n.early)
		}
	}
}

// byStrand appends code to out, with that many strands running together between fixed instructions.
func (l *legaliser) byStrand(out, code []ir.Value, together int) []ir.Value {
	for len(code) > 0 {
		n := slices.IndexFunc(code, l.isFixed)
		for group := strands/together - 1; group >= 0 && n > 0; group-- {
			first := uint8(group * together)
			for _, v := range code[:n] {
				if l.notes[v].early-first < uint8(together) {
					out = append(out, v)
				}
			}
		}
		out, code = append(out, code[n]), code[n+1:]
	}
	return out
}

// excess sums, over the instructions, how many more vectors are live than there are registers.
func (l *legaliser) excess(b ir.BlockID, code []ir.Value, registers int) (sum int) {
	counts := func(v ir.Value) bool {
		in := &l.Insts[v]
		return in.Block != ir.NoBlock && in.Type.IsVector() && in.Type.Kind() != ir.Bool
	}
	phis := 0
	for l.Op(code[phis]) == ir.OpPhi {
		phis++
	}
	for _, v := range code[phis:] {
		for _, a := range l.Args(v) {
			l.notes[a].left = 0
		}
	}
	live := 0
	for _, v := range code[phis:] {
		for _, a := range l.Args(v) {
			if n := &l.notes[a]; n.left == 0 && counts(a) {
				n.left = n.uses
				if l.Insts[a].Block != b || l.Op(a) == ir.OpPhi {
					live++
				}
			}
		}
	}
	for _, v := range code[phis:] {
		for _, a := range l.Args(v) {
			if l.notes[a].left--; l.notes[a].left == 0 {
				live--
			}
		}
		if counts(v) {
			live++
		}
		sum += max(live-registers, 0)
	}
	return sum
}
