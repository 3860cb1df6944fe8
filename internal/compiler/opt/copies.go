package opt

import (
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// bulk is a copy, or a zeroing if from is None.
type bulk struct {
	to, from ir.Value
	mem      ir.Mem
}

func isBulk(in *ir.Inst) bool { return in.Op == ir.OpCopy || in.Op == ir.OpZero }

func bulkOf(f *ir.Func, v ir.Value) bulk {
	k := bulk{to: f.Arg(v, 0), mem: f.Inst(v).Mem()}
	if f.Op(v) == ir.OpCopy {
		k.from = f.Arg(v, 1)
	}
	return k
}

// move emits the part of a bulk operation that is one value at index*scale.
func (k *bulk) move(b *ir.Builder, t ir.Type, index ir.Value, scale int64) {
	multiple := scale
	if n, ok := b.ConstInt(index); ok {
		multiple *= n
	}
	align := 1 << bits.TrailingZeros64(uint64(multiple)|uint64(k.mem.Align))
	value := b.Const(t, 0)
	if k.from != ir.None {
		value = b.Load(t, b.Index(k.from, index, scale), ir.Mem{Space: k.mem.From, Align: align})
	}
	b.Store(b.Index(k.to, index, scale), value, ir.Mem{Space: k.mem.Space, Align: align})
}

// filler is the type that moves bytes of no known type, from an offset up to a limit.
func filler(offset, limit int64, widest int) ir.Type {
	size := min(1<<bits.TrailingZeros64(uint64(offset)|uint64(widest)), 1<<(bits.Len64(uint64(limit-offset))-1))
	return ir.IntOfSize(size).Scalar()
}

// maxLayoutRounds bounds how far types spread along chains of copies; each round goes both ways.
const maxLayoutRounds = 2

// layouts gives, for each promotable slot that is copied or zeroed, the type that is accessed at each byte.
func (s *slotUses) layouts() [][]ir.Type {
	var layouts [][]ir.Type
	var copies []ir.Value
	for _, a := range s.accesses {
		if a.t != ir.TVoid || !s.isPromotable(a.slot) {
			continue
		}
		if layouts == nil {
			layouts = make([][]ir.Type, len(s.slots))
		}
		if layouts[a.slot] == nil {
			layouts[a.slot] = make([]ir.Type, s.f.Slots[a.slot].Size)
		}
		if k := bulkOf(s.f, a.inst); k.from != ir.None && s.isPromotable(s.of(k.to)) && s.isPromotable(s.of(k.from)) {
			copies = append(copies, a.inst)
		}
	}
	if layouts == nil {
		return nil
	}
	for _, a := range s.accesses {
		if layout := layouts[a.slot]; layout != nil && a.t != ir.TVoid && a.t.Size() > layout[a.offset].Size() {
			layout[a.offset] = a.t
		}
	}
	for range 2 * maxLayoutRounds {
		for _, v := range copies {
			k := bulkOf(s.f, v)
			to, from := s.layoutAt(layouts, k.to), s.layoutAt(layouts, k.from)
			for i := range k.mem.Size {
				if to[i] == ir.TVoid {
					to[i] = from[i]
				} else if from[i] == ir.TVoid {
					from[i] = to[i]
				}
			}
		}
		slices.Reverse(copies)
	}
	return layouts
}

func (s *slotUses) layoutAt(layouts [][]ir.Type, address ir.Value) []ir.Type {
	if slot := s.of(address); s.isPromotable(slot) {
		return layouts[slot][s.pointers[address].offset:]
	}
	return nil
}

// splitCopies turns the copies and zeroings of promotable slots into loads and stores of their fields.
func (s *slotUses) splitCopies(order []ir.BlockID) bool {
	layouts := s.layouts()
	if layouts == nil {
		return false
	}
	r := rebuilder{Builder: ir.Builder{Func: s.f}}
	for _, b := range order {
		for _, v := range r.open(b) {
			var k bulk
			var layout []ir.Type
			if isBulk(r.Inst(v)) {
				k = bulkOf(s.f, v)
				if layout = s.layoutAt(layouts, k.to); layout == nil {
					layout = s.layoutAt(layouts, k.from)
				}
			}
			if layout == nil {
				r.keep(v)
				continue
			}
			r.take(v)
			for at := int64(0); at < k.mem.Size; {
				t := layout[at]
				if t == ir.TVoid || at+int64(t.Size()) > k.mem.Size {
					t = filler(at, k.mem.Size, s.elementSize(&k))
					for slices.ContainsFunc(layout[at+1:at+int64(t.Size())], func(t ir.Type) bool { return t != ir.TVoid }) {
						t = ir.IntOfSize(t.Size() / 2).Scalar()
					}
				}
				k.move(&r.Builder, t, r.Int(ir.TI64, at), 1)
				at += int64(t.Size())
			}
		}
	}
	return true
}

// elementSize is the size to move at a time. It follows a slot's other accesses, so that spmd sees no punning.
func (s *slotUses) elementSize(k *bulk) int {
	for _, address := range [...]ir.Value{k.to, k.from} {
		if slot := s.of(address); slot >= 0 && s.slots[slot].element > 0 {
			return s.slots[slot].element
		}
	}
	return min(k.mem.Align, 4)
}

// An expanded copy moves copyLanes elements at a time, in a loop if that takes more than maxStraightMoves.
const (
	copyLanes        = 4
	maxStraightMoves = 8
)

// expandCopies turns the remaining copies and zeroings into loads and stores.
func expandCopies(u *unit) bool {
	f := u.Func
	if !contains(f, isBulk) {
		return false
	}
	order := ir.Dominators(f).Order
	s := findSlotUses(f, order)
	r := rebuilder{Builder: ir.Builder{Func: f}}
	for _, b := range order {
		for _, v := range r.open(b) {
			if !isBulk(r.Inst(v)) {
				r.keep(v)
				continue
			}
			r.take(v)
			k := bulkOf(f, v)
			k.expand(&r.Builder, s.elementSize(&k))
		}
	}
	return true
}

func (k *bulk) expand(b *ir.Builder, element int) {
	chunk := ir.IntOfSize(element).Vector(copyLanes)
	step := int64(chunk.Size())
	count := k.mem.Size / step
	if count > maxStraightMoves {
		countedLoop(b, count, func(i ir.Value) { k.move(b, chunk, i, step) })
	} else {
		for i := range count {
			k.move(b, chunk, b.Int(ir.TI64, i), step)
		}
	}
	for at := count * step; at < k.mem.Size; {
		t := filler(at, k.mem.Size, element)
		k.move(b, t, b.Int(ir.TI64, at), 1)
		at += int64(t.Size())
	}
}

// countedLoop runs body for each I64 from 0 up to a positive count.
func countedLoop(b *ir.Builder, count int64, body func(i ir.Value)) {
	loop, after := b.Detour(2)
	b.Jump(loop)
	b.At = loop
	i := b.Raw(ir.OpPhi, ir.TI64, 0, 0, b.Int(ir.TI64, 0))
	body(i)
	next := b.Raw(ir.OpAdd, ir.TI64, 0, ir.NoSignedWrap|ir.NoUnsignedWrap, i, b.Int(ir.TI64, 1))
	b.AppendArg(i, next)
	b.Branch(b.BinaryInt(ir.OpLtU, next, count), loop, after)
	b.At = after
}
