package codegen

// A frame holds the function's slots, and above them the homes of spilled values.
// Values whose positions do not overlap take turns at one home.

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// FrameAlign is the alignment of the stack pointer within a function.
const FrameAlign = 64

func (s *Selector) placeSlots() {
	s.slots = s.slots[:0]
	for _, slot := range s.IR.Slots {
		s.frame = abi.RoundUp(s.frame, int32(min(max(slot.Align, 1), FrameAlign)))
		s.slots = append(s.slots, s.frame)
		s.frame += int32(slot.Size)
	}
}

// shareHomes lets the value that a loop passes to a phi take over that phi's
// home, if the phi is dead by then, so that a spilled variable is updated in place.
func (f *Func) shareHomes() {
	for _, l := range slices.Backward(f.loops[1:]) {
		head := &f.blocks[l.blocks.from]
		latch := &f.blocks[slices.Max(f.predsOf(head))]
		for _, p := range f.phisOf(head) {
			old, next := &f.values[p.def], &f.values[f.owner(f.phiArgs[p.args+latch.predIndex])]
			if old.floating || next.floating || next.size != old.size {
				continue
			}
			if old.end < next.def || old.end == next.def && !next.isPhi {
				next.shares = p.def
			}
		}
	}
}

// owner is the value whose home u has.
func (f *Func) owner(u VReg) VReg {
	for f.values[u].shares != 0 {
		u = f.values[u].shares
	}
	return u
}

type tenancy struct {
	at    int32
	v     VReg
	leave bool
}

type frameLayout struct {
	events []tenancy
	vacant [8][]int32 // offsets, by the logarithm of their size
}

func (l *frameLayout) place(f *Func) {
	// A phi's home is written at the end of each predecessor.
	for i := range f.blocks {
		b := &f.blocks[i]
		for _, p := range f.phisAfter(b) {
			v := &f.values[p.def]
			v.def, v.end = min(v.def, b.code.to-1), max(v.end, b.code.to-1)
		}
	}
	for i := range f.values {
		if v := &f.values[i]; v.shares != 0 {
			owner := &f.values[f.owner(VReg(i))]
			owner.spilled = owner.spilled || v.spilled
			owner.def, owner.end = min(owner.def, v.def), max(owner.end, v.end)
		}
	}
	l.events = l.events[:0]
	for i := range f.values {
		if v := &f.values[i]; v.spilled && v.shares == 0 && v.constant == 0 {
			l.events = append(l.events, tenancy{2 * v.def, VReg(i), false}, tenancy{2*v.end + 1, VReg(i), true})
		}
	}
	slices.SortFunc(l.events, func(x, y tenancy) int { return cmp.Or(cmp.Compare(x.at, y.at), cmp.Compare(x.v, y.v)) })
	for i := range l.vacant {
		l.vacant[i] = l.vacant[i][:0]
	}
	for _, e := range l.events {
		v := &f.values[e.v]
		vacant := &l.vacant[bits.TrailingZeros8(v.size)]
		switch n := len(*vacant); {
		case e.leave:
			*vacant = append(*vacant, v.offset)
		case n > 0:
			v.offset, *vacant = (*vacant)[n-1], (*vacant)[:n-1]
		default:
			v.offset = abi.RoundUp(f.frame, int32(v.size))
			f.frame = v.offset + int32(v.size)
		}
	}
	for i := range f.values {
		if v := &f.values[i]; v.shares != 0 {
			v.offset = f.values[f.owner(VReg(i))].offset
		}
	}
	f.frame = abi.RoundUp(f.frame, FrameAlign)
}
