package spmd

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

const cacheLine = 64

// access is a load or a store by each active item of one row.
type access struct {
	address ir.Value // in the source
	row     int
	t       ir.Type // of what one item moves
	mem     ir.Mem
	flags   ir.Flags
	streams bool
	writes  bool
	site    int64    // its number from 1, if it is checked
	data    ir.Value // the vector to store, or None for a load
}

func (w *widener) accessOf(v ir.Value, row int) access {
	in := w.src.Inst(v)
	a := access{address: w.src.Arg(v, 0), row: row, t: in.Type, mem: in.Mem(), flags: in.Flags, writes: in.Op != ir.OpLoad}
	a.site, a.mem.Size = a.mem.Size, 0
	if w.checked[v] {
		a.site = 0
	}
	// The plain stores at the ends of each row would hold the streaming ones up.
	a.streams, a.flags = a.flags&ir.Streaming != 0 && !w.src.hasRowEdges(), a.flags&^ir.Streaming
	if in.Op == ir.OpStore {
		a.t = w.src.Type(w.src.Arg(v, 1))
	}
	return a
}

// alone reports whether an access is one scalar operation for a whole row.
func (w *widener) alone(a access) bool {
	return w.src.shapes[a.address].level() && (a.mem.Space != ir.Private || w.lanes == 1)
}

// scalarAddress checks an access that is made alone, and returns its address.
func (w *widener) scalarAddress(a access) ir.Value {
	w.checkStepped(a, w.value(a.address, a.row), 0, int64(a.t.Size()))
	if a.mem.Space == ir.Private {
		return w.privateAddress(a.address, a.row, a.t.Size())
	}
	return w.value(a.address, a.row)
}

func (w *widener) emitLoad(v ir.Value) {
	if w.emitLookUp(v) || w.emitGrouped(v) {
		return
	}
	w.checkNeighbours(v)
	for row := range w.rowsOf(v) {
		if a := w.accessOf(v, row); w.alone(a) {
			w.set(v, row, w.loadAlone(a, w.src.extracted[v] && w.lanes > 1))
		} else {
			w.set(v, row, w.move(a))
		}
	}
}

// loadAlone may load a vector lane by lane, since spreading one from memory is cheaper than from a register.
func (w *widener) loadAlone(a access, byLane bool) ir.Value {
	address := w.scalarAddress(a)
	if !byLane || a.flags&ir.Volatile != 0 {
		return w.Raw(ir.OpLoad, a.t, a.mem.Aux(), a.flags, address)
	}
	lanes, size := make([]ir.Value, a.t.Lanes()), a.t.Kind().Size()
	a.mem.Align = min(a.mem.Align, size)
	for i := range lanes {
		lanes[i] = w.Load(a.t.Elem(), w.Offset(address, int64(i*size)), a.mem)
	}
	return w.Vector(lanes...)
}

func (w *widener) emitStore(v ir.Value) {
	if w.emitGrouped(v) {
		return
	}
	x := w.src.Arg(v, 1)
	for row := range w.storedRows(v) {
		a := w.accessOf(v, row)
		if w.alone(a) && w.src.shapes[x].level() {
			w.Raw(ir.OpStore, ir.TVoid, a.mem.Aux(), a.flags, w.scalarAddress(a), w.value(x, row))
			continue
		}
		a.data = w.vector(x, row)
		w.move(a)
	}
}

func (w *widener) storedRows(store ir.Value) int {
	if w.src.Inst(store).Mem().Space == ir.Private {
		return w.rows
	}
	return max(w.rowsOf(w.src.Arg(store, 0)), w.rowsOf(w.src.Arg(store, 1)))
}

// move makes an access in the cheapest way that its address allows, and returns what it loaded.
func (w *widener) move(a access) ir.Value {
	if a.mem.Space == ir.Private {
		return w.movePrivate(a)
	}
	if s := w.src.shapes[a.address]; s.scalar() {
		return w.moveStepped(a, w.value(a.address, a.row), s.stride)
	}
	scattered := func() ir.Value {
		base, index, scale := w.splitAddress(a.address, a.row)
		return w.moveScattered(a, base, index, scale)
	}
	s := w.src.likelyShape(a.address)
	if !s.scalar() || !adjacent(a.t, s.stride) || w.Blocks[w.At].Cold {
		return scattered()
	}
	first, holds := w.speculate(a.address, a.row)
	return w.choose(holds, func() ir.Value { return w.moveStepped(a, first, s.stride) }, scattered)
}

// adjacent reports whether items at this stride share one place or fill a run of memory.
func adjacent(t ir.Type, stride int64) bool {
	size := int64(t.Size())
	return stride == 0 || stride == size || stride == -size && !t.IsVector()
}

func (w *widener) moveStepped(a access, first ir.Value, stride int64) ir.Value {
	if magnitude(stride) >= 1<<31 {
		return w.moveScattered(a, first, w.Steps(ir.I64, w.lanes, stride), 1)
	}
	w.checkStepped(a, first, stride, int64(a.t.Size()))
	switch a.site = 0; {
	case !adjacent(a.t, stride):
		return w.moveScattered(a, first, w.Steps(ir.I32, w.lanes, max(-1, min(stride, 1))), int64(magnitude(stride)))
	case stride > 0:
		return w.moveRun(a, first, w.repeatLanes(w.mask, a.t.Lanes()))
	case stride < 0:
		first = w.Offset(first, stride*int64(w.lanes-1))
		if a.data == ir.None {
			return w.reverse(w.moveRun(a, first, w.reverse(w.mask)))
		}
		a.data = w.reverse(a.data)
		return w.moveRun(a, first, w.reverse(w.mask))
	case a.data == ir.None:
		return w.spread(w.Raw(ir.OpLoad, a.t, a.mem.Aux(), a.flags, first), 0)
	}
	// Of the items that store to one place, the last stands for all.
	last := w.highestBit(w.maskBits(w.mask))
	for i, part := range w.deinterleave(a.data, a.t.Lanes()) {
		size := a.t.Kind().Size()
		m := ir.Mem{Space: a.mem.Space, Align: min(a.mem.Align, size)}
		w.Raw(ir.OpStore, ir.TVoid, m.Aux(), a.flags, w.Offset(first, int64(i*size)), w.lane(part, last))
	}
	return ir.None
}

// moveRun accesses adjacent elements, one for each lane of mask.
func (w *widener) moveRun(a access, first, mask ir.Value) ir.Value {
	t := w.wide(a.t).Kind().Vector(w.Type(mask).Lanes())
	aux := ir.Mem{Space: a.mem.Space, Align: min(a.mem.Align, t.Kind().Size())}.Aux()
	// No other thread sees a group's own memory, and there is slack around it. So where
	// masks are slow, the lanes that are off may be read, and written back as they were.
	own := (a.mem.Space == ir.Local || a.mem.Space == ir.Private) && t.IsVector() && t.Size() <= Slack && !w.Target.HasMaskRegisters()
	switch {
	case a.data == ir.None && (own || w.allOn(mask)):
		return w.Raw(ir.OpLoad, t, aux, a.flags, first)
	case a.data == ir.None:
		return w.Raw(ir.OpLoadMasked, t, aux, a.flags, first, mask)
	case w.allOn(mask) && a.streams && t.Size() >= cacheLine:
		aligned := w.BinaryInt(ir.OpEq, w.BinaryInt(ir.OpAnd, w.Bitcast(ir.TI64, first), cacheLine-1), 0)
		store := func(m ir.Mem, flags ir.Flags) func() ir.Value {
			return func() ir.Value { w.Raw(ir.OpStore, ir.TVoid, m.Aux(), flags, first, a.data); return ir.None }
		}
		w.either(aligned, store(ir.Mem{Align: cacheLine}, ir.Streaming), store(ir.Mem{}, 0), false)
	case w.allOn(mask):
		w.Raw(ir.OpStore, ir.TVoid, aux, a.flags, first, a.data)
	case own:
		w.Raw(ir.OpStore, ir.TVoid, aux, a.flags, first, w.Select(mask, a.data, w.Raw(ir.OpLoad, t, aux, a.flags, first)))
	default:
		w.Raw(ir.OpStoreMasked, ir.TVoid, aux, a.flags, first, a.data, mask)
	}
	return ir.None
}

func (w *widener) moveScattered(a access, base, index ir.Value, scale int64) ir.Value {
	w.checkScattered(a, base, index, scale)
	aux := ir.Mem{Space: a.mem.Space, Align: min(a.mem.Align, a.t.Kind().Size()), Size: scale}.Aux()
	if a.data == ir.None {
		w.note(Gathers)
		return w.Raw(ir.OpGather, w.wide(a.t), aux, a.flags, base, index, w.mask)
	}
	w.note(Scatters)
	w.Raw(ir.OpScatter, ir.TVoid, aux, a.flags, base, index, a.data, w.mask)
	return ir.None
}
