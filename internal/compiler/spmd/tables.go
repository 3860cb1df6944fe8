package spmd

import (
	"encoding/binary"
	"math"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A load whose lanes all fall within a small window (windows.go) reads the whole window
// into registers, where a few permutations look up all lanes at once.

// lookUpForm is a way to look in a table.
type lookUpForm struct {
	element ir.Kind // what is permuted: an entry or, for a table of planes, one byte of it
	lane    ir.Kind // what holds each number and answer; wider than element, it spares packing them
	planes  int
}

// The cycles for one register of numbers.
const (
	// chunkCycles is for each 16 bytes of a table, and permuteCycles for each register, with a selection.
	chunkCycles   = 0.7
	permuteCycles = 1.4
	// resizeCycles is for a change of width, of the wider side.
	resizeCycles = 0.8
	// laneCycles is what one lane of the gather costs that a look-up must beat, when all goes well.
	laneCycles = 1.1
	// maxPieces is the most that a back end selects among.
	maxPieces = 16
)

// lookUpCycles is the cost of a form for a row of so many lanes.
func (f *facts) lookUpCycles(t *window, form lookUpForm, lanes int) float64 {
	register, size := f.Target.VectorBytes(), form.element.Size()
	registers := func(k ir.Kind) float64 { return max(float64(lanes*k.Size())/float64(register), 1) }
	reach, each := f.Target.PermuteBytes(size), permuteCycles
	if reach <= 16 {
		each = chunkCycles
	}
	pieces := (t.entries*size + reach - 1) / reach
	if pieces > maxPieces {
		return math.Inf(1)
	}
	cycles := registers(form.lane) * (float64(form.planes*pieces)*each + 0.3)
	if t.indexKind != form.lane {
		cycles += resizeCycles * registers(max(t.indexKind, form.lane))
	}
	// The answers are likely to be used at the width of the index, or of a word.
	if used := max(min(t.indexKind, ir.I32), t.kind); used > form.lane {
		cycles += resizeCycles * registers(used) * float64(form.planes)
	}
	return cycles
}

// bestLookUp returns the cheapest form for so many lanes, and whether it beats a gather.
func (f *facts) bestLookUp(t *window, lanes int) (best lookUpForm, least float64, gains bool) {
	forms := []lookUpForm{{t.narrowest, t.narrowest, 1}}
	if t.narrowest < t.indexKind {
		forms = append(forms, lookUpForm{t.narrowest, t.indexKind, 1})
	}
	if t.values != nil && t.narrowest > ir.I8 {
		forms = append(forms, lookUpForm{ir.I8, ir.I8, t.narrowest.Size()})
	}
	least = math.Inf(1)
	for _, form := range forms {
		if cycles := f.lookUpCycles(t, form, lanes); cycles < least && lanes*form.lane.Size()/form.element.Size() <= maxElements {
			best, least = form, cycles
		}
	}
	return best, least, least*float64(t.sharers) < laneCycles*float64(lanes)
}

// accountLookUp adds the cost of a load to its body if a wide gang would look it up, and returns its latency or 0.
func (m *model) accountLookUp(b *body, load ir.Value) float64 {
	t, register := m.windowOf(load), m.facts.Target.VectorBytes()
	if t == nil {
		return 0
	}
	form, cycles, gains := m.facts.bestLookUp(t, register)
	if !gains {
		return 0
	}
	b.cycles.add(m.shapes[load], float64(form.lane.Size())/wordSize, cycles/float64(form.lane.Size()))
	return 4 + 2*math.Log2(1+cycles)
}

// emitLookUp handles a load from a small table, if that is of use. It may check the load's bounds even if not.
func (w *widener) emitLookUp(load ir.Value) bool {
	t := w.src.windowOf(load)
	if t == nil || w.lanes == 1 {
		return false
	}
	form, _, gains := w.bestLookUp(t, w.lanes)
	if alone := t.sharers == 1; gains || t.proven && alone {
		// The check of a group's first load must stay, to cover any that are gathered with it.
		w.checkWindow(t, load)
		w.checked[load] = w.checked[load] || alone
	}
	for row := 0; gains && row < w.rowsOf(load); row++ {
		w.set(load, row, w.lookUp(t, form, w.accessOf(load, row)))
	}
	return gains
}

func (w *widener) lookUp(t *window, form lookUpForm, a access) ir.Value {
	if t.values != nil {
		return w.Bitcast(w.wide(a.t), w.lookUpConstants(t, form, w.numbersIn(t, a.row, form.lane)))
	}
	// The window is read in whole pieces, unless one is more than it needs.
	size := t.kind.Size()
	piece := min(w.Target.PermuteBytes(size)/size, ceilPowerOfTwo(t.entries))
	pieces := (t.entries + piece - 1) / piece
	start := w.windowStart(t, a.row)
	return w.choose(w.isReadable(t, start, int64(pieces*piece*size)), func() ir.Value {
		parts := make([]ir.Value, ceilPowerOfTwo(pieces))
		for i := range parts {
			if parts[i] = w.Undef(t.kind.Vector(piece)); i < pieces {
				parts[i] = w.Load(t.kind.Vector(piece), w.Offset(start, int64(i*piece*size)), ir.Mem{Space: a.mem.Space, Align: 1})
			}
		}
		return w.Bitcast(w.wide(a.t), w.permuteWithin(w.Vector(parts...), w.numbersIn(t, a.row, form.lane), t.kind, false))
	}, func() ir.Value {
		base, index, scale := w.splitAddress(a.address, a.row)
		a.site = 0
		return w.moveScattered(a, base, index, scale)
	})
}

func (w *widener) lookUpConstants(t *window, form lookUpForm, numbers ir.Value) ir.Value {
	planes := make([]ir.Value, form.planes)
	for plane := range planes {
		entries := make([]uint64, ceilPowerOfTwo(t.entries))
		for i := range entries {
			entries[i] = t.values[repeatedEntry(i, t.entries)] >> (8 * plane) & form.element.Ones()
		}
		if form.planes == 1 {
			return w.permuteWithin(w.ConstVector(form.element, entries), numbers, t.kind, t.signed)
		}
		planes[plane] = w.permuteWithin(w.ConstVector(ir.I8, entries), numbers, ir.I8, false)
	}
	return w.extend(w.Bitcast(t.narrowest.Vector(w.lanes), w.interleave(planes)), t.kind, t.signed)
}

// repeatedEntry pads a table of n entries so that a range with none of them equals the range before it, and needs no selection.
func repeatedEntry(i, n int) int {
	for bit := ceilPowerOfTwo(n) / 2; bit > 0; bit /= 2 {
		if i&^(bit-1) >= n {
			i &^= bit
		}
	}
	return i
}

// permuteWithin looks up numbers that may be wider than the table's entries, and gives integers of a kind.
func (o *output) permuteWithin(table, numbers ir.Value, k ir.Kind, signed bool) ir.Value {
	element, t := o.Type(table).Kind(), o.Type(numbers)
	small := element.Vector(t.Size() / element.Size())
	found := o.Bitcast(t, o.Emit(ir.OpPermute, small, 0, 0, table, o.Bitcast(small, numbers)))
	return o.extend(o.Convert(ir.OpTrunc, element, found), k, signed)
}

// readConstants notes the entries of a window into a constant variable, and the narrowest kind that holds them.
func (t *window) readConstants(v *ir.Variable) {
	size := t.kind.Size()
	t.values = make([]uint64, t.entries)
	var unsigned, signed uint64
	for i := range t.values {
		var word [8]byte
		if at := int(t.offset) + i*size; at < len(v.Init) {
			copy(word[:size], v.Init[at:])
		}
		t.values[i] = binary.LittleEndian.Uint64(word[:])
		n := t.kind.Signed(t.values[i])
		unsigned, signed = unsigned|t.values[i], signed|uint64(n^n>>63)<<1
	}
	for t.narrowest = ir.I8; min(unsigned, signed) > t.narrowest.Ones(); {
		t.narrowest++
	}
	t.signed = unsigned > t.narrowest.Ones()
}
