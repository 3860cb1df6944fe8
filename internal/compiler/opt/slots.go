package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// slotUses says how a function uses its slots.
type slotUses struct {
	f        *ir.Func
	pointers []slotPointer // for each value
	slots    []slotUse
	accesses []slotAccess
}

// slotPointer is an address within a slot.
type slotPointer struct {
	slot    int32 // one more than its number; 0 for other values
	dynamic bool
	offset  int64
}

type slotUse struct {
	escapes bool // its address is used for more than indexing and plain access
	dynamic bool // some access is not at a constant offset within it
	read    bool
	writes  int
	writer  ir.Value
	element int // the lane size of all its loads and stores; 0 with none, -1 if they differ
}

// slotAccess is one end of a load, store, copy or zeroing.
type slotAccess struct {
	inst         ir.Value
	slot         int32
	t            ir.Type // Void for a copy or zeroing
	offset, size int64
}

// The most bytes that are split into values, and that one copy may move among them.
const (
	maxPromotedSize = 8192
	maxSplitCopy    = 1024
)

func findSlotUses(f *ir.Func, order []ir.BlockID) *slotUses {
	s := &slotUses{f: f, pointers: make([]slotPointer, len(f.Insts)), slots: make([]slotUse, len(f.Slots))}
	for v := range f.Insts {
		if in := &f.Insts[v]; in.Op == ir.OpSlot {
			s.pointers[v].slot = int32(in.Aux) + 1
		}
	}
	for _, b := range order {
		for _, v := range f.Blocks[b].Code {
			if in := f.Inst(v); in.Op == ir.OpIndex {
				p := s.pointers[f.Arg(v, 0)]
				n, constant := f.ConstInt(f.Arg(v, 1))
				s.pointers[v] = slotPointer{p.slot, p.dynamic || !constant, p.offset + n*in.Aux}
			}
		}
	}
	for _, b := range order {
		for _, v := range f.Blocks[b].Code {
			for i, a := range f.Args(v) {
				if p := s.pointers[a]; p.slot != 0 && f.Op(v) != ir.OpIndex {
					s.note(v, i, p)
				}
			}
		}
	}
	return s
}

// note records that operand i of v is an address in a slot.
func (s *slotUses) note(v ir.Value, i int, p slotPointer) {
	in, use := s.f.Inst(v), &s.slots[p.slot-1]
	access := slotAccess{inst: v, slot: p.slot - 1, offset: p.offset}
	switch {
	case in.Op == ir.OpLoad:
		access.t = in.Type
	case in.Op == ir.OpStore && i == 0:
		access.t = s.f.Type(s.f.Arg(v, 1))
	case in.Op != ir.OpCopy && in.Op != ir.OpZero:
		use.escapes = true
		return
	}
	if access.size = int64(access.t.Size()); access.t == ir.TVoid {
		access.size = in.Mem().Size
	} else if size := access.t.Kind().Size(); use.element == 0 {
		use.element = size
	} else if use.element != size {
		use.element = -1
	}
	if in.Op == ir.OpLoad || i == 1 {
		use.read = true
	} else {
		use.writes, use.writer = use.writes+1, v
	}
	use.escapes = use.escapes || in.Flags&ir.Volatile != 0
	use.dynamic = use.dynamic || p.dynamic || p.offset < 0 || p.offset > s.f.Slots[access.slot].Size-access.size ||
		in.Op == ir.OpCopy && access.size > maxSplitCopy
	s.accesses = append(s.accesses, access)
}

// of is the slot that an address points into, or -1.
func (s *slotUses) of(address ir.Value) int32 { return s.pointers[address].slot - 1 }

// isSmall reports whether a slot could become values if all its indexes were constants.
func (s *slotUses) isSmall(slot int32) bool {
	return slot >= 0 && !s.slots[slot].escapes && s.f.Slots[slot].Size <= maxPromotedSize
}

func (s *slotUses) isPromotable(slot int32) bool { return s.isSmall(slot) && !s.slots[slot].dynamic }

// removeNeedless drops the writes to slots that nothing reads, and reads a slot
// that is only ever a copy of constant memory from that memory instead.
func (s *slotUses) removeNeedless() bool {
	f, changed := s.f, false
	origins := make([]ir.Value, len(s.slots))
	aligns := make([]int, len(s.slots))
	for slot, use := range s.slots {
		if use.escapes || use.writes != 1 || f.Op(use.writer) != ir.OpCopy {
			continue
		}
		mem, from := f.Inst(use.writer).Mem(), f.Arg(use.writer, 1)
		if mem.From == ir.Constant && mem.Size == f.Slots[slot].Size && f.Op(f.Arg(use.writer, 0)) == ir.OpSlot && f.Op(from).Is(ir.Floating) {
			origins[slot], aligns[slot] = from, mem.Align
			f.Delete(use.writer)
			changed = true
		}
	}
	for _, access := range s.accesses {
		in := f.Inst(access.inst)
		switch use := &s.slots[access.slot]; {
		case in.Op == ir.OpInvalid || use.escapes:
		case !use.read:
			f.Delete(access.inst)
			changed = true
		case origins[access.slot] != ir.None:
			mem := in.Mem()
			if mem.Align = min(mem.Align, aligns[access.slot]); in.Op == ir.OpCopy {
				mem.From = ir.Constant
			} else {
				mem.Space = ir.Constant
			}
			in.Aux = mem.Aux()
		}
	}
	if !changed {
		return false
	}
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Code {
			args := f.Args(v)
			for i, a := range args {
				if in := f.Inst(a); in.Op == ir.OpSlot && origins[in.Aux] != ir.None {
					args[i] = origins[in.Aux]
				}
			}
		}
	}
	f.Resolve()
	return true
}
