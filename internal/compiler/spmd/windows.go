package spmd

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// The lanes of a load are known to fall within a window if its object is small, or if the
// parts of its index that differ between lanes have small intervals. The program may read
// only some of the window, so the rest need not exist: isReadable finds out.

const (
	maxWindowEntries = 256
	// MaxTableBytes is the most that any target looks in more quickly than it gathers.
	MaxTableBytes = 1024
	// smallestPage is the least memory that is readable as a whole.
	smallestPage = 4096
)

// window is a run of entries, which starts at root + offset + the level terms.
type window struct {
	root   ir.Value
	offset int64
	level  []sum
	// An entry's number is first + the numbering terms, each of whose times is in entries.
	numbering []multiple
	first     int64

	entries         int
	kind, indexKind ir.Kind // integers as wide as an entry, and as the widest index that varies
	space           ir.Space
	size            int64 // of the object at root, or 0 if that is not known
	proven          bool  // by intervals alone, so that it holds the lanes even if they are out of bounds
	sharers         int   // the loads that one gather would serve

	values    []uint64 // if the entries are constants
	narrowest ir.Kind  // which then may be narrower than kind
	signed    bool
}

// sum is signed integers of one type that add up, wrapping, to an index.
type sum struct {
	addends []ir.Value
	scale   int64
}

// windowOf returns the smallest window that holds all lanes of a load, or nil.
func (a *analysis) windowOf(load ir.Value) *window {
	in, p := a.Inst(load), a.Arg(load, 0)
	if in.Op != ir.OpLoad || in.Flags != 0 || in.Mem().Space == ir.Private || in.Type.Size() > 8 {
		return nil
	}
	if s := a.shapes[p]; s.scalar() && adjacent(in.Type, s.stride) {
		return nil
	}
	best := a.findWindow(load, false)
	if moving := a.findWindow(load, true); best == nil || moving != nil && moving.entries < best.entries && best.entries*best.kind.Size() > 16 {
		best = moving
	}
	if best == nil {
		return nil
	}
	// A plain load that is likely to serve is better, unless one permutation does.
	if s := a.likelyShape(p); s.level() || s.scalar() && adjacent(in.Type, s.stride) && best.entries*best.kind.Size() > a.facts.Target.VectorBytes() {
		return nil
	}
	if group := a.groups[load]; group != nil {
		best.sharers = min(len(group.members), 2)
	}
	if root := a.Inst(best.root); root.Op == ir.OpGlobal && len(best.level) == 0 {
		if v := &a.facts.globals[root.Aux]; v.Space == ir.Constant && len(v.Pointers) == 0 {
			best.readConstants(v)
		}
	}
	return best
}

// findWindow looks for a window that moves with the level parts of an address, or for one that takes them in.
func (a *analysis) findWindow(load ir.Value, moves bool) *window {
	size, p := int64(a.Type(load).Size()), a.Arg(load, 0)
	t := window{kind: ir.IntOfSize(int(size)), space: a.Inst(load).Mem().Space, sharers: 1, proven: true}
	var low, high int64 // of the numbering terms, if bounded
	bounded := true
	for ; a.Op(p) == ir.OpIndex; p = a.Arg(p, 0) {
		index, scale := a.Arg(p, 1), a.Inst(p).Aux
		c, constant := a.ConstInt(index)
		switch {
		case scale <= 0 || scale >= SmallLimit || constant && magnitude(c) >= SmallLimit:
			return nil
		case constant:
			t.offset += c * scale
			continue
		case moves && a.shapes[index].level():
			t.level = append(t.level, sum{[]ir.Value{index}, scale})
			continue
		case scale%size != 0:
			return nil
		}
		if rest, addends := a.withoutLevelAddends(index); moves && len(addends) > 0 {
			index, t.level = rest, append(t.level, sum{addends, scale})
		}
		if !a.shapes[index].level() {
			t.indexKind = max(t.indexKind, a.Type(a.unextended(index)).Kind())
		}
		t.numbering = append(t.numbering, multiple{index, scale / size})
		if span := a.intervals.Of(index, true); max(span.High, -span.Low) < 1<<20 {
			low, high = low+span.Low*scale/size, high+span.High*scale/size
		} else {
			bounded = false
		}
	}
	if t.root, t.size = p, a.sizeOf(p); !a.shapes[p].level() || magnitude(t.offset) >= SmallLimit {
		return nil
	}
	if t.size != 0 && len(t.level) == 0 {
		// These are the numbers whose entries lie within the object.
		least, most := -abi.FloorDivide(t.offset, size), abi.FloorDivide(t.size-size-t.offset, size)
		if t.proven = t.proven && bounded && low >= least && high <= most; !bounded {
			low, high, bounded = least, most, true
		}
		low, high = max(low, least), min(high, most)
	}
	if !bounded || high <= low || high-low >= maxWindowEntries {
		return nil
	}
	t.offset, t.first, t.entries, t.narrowest = t.offset+low*size, -low, int(high-low+1), t.kind
	return &t
}

func (g *graph) unextended(v ir.Value) ir.Value {
	if op := g.Op(v); (op == ir.OpSExt || op == ir.OpZExt) && g.Type(g.Arg(v, 0)) != ir.TBool {
		return g.Arg(v, 0)
	}
	return v
}

// withoutLevelAddends takes an index apart. In small buffers a 32-bit one that is in
// bounds is far from wrapping, and so is what remains of it once a small part is gone.
func (a *analysis) withoutLevelAddends(index ir.Value) (rest ir.Value, addends []ir.Value) {
	if rest = index; a.facts.SmallBuffers && a.Type(a.unextended(index)) == ir.TI32 {
		rest = a.unextended(index)
	}
	for a.Op(rest) == ir.OpAdd && len(addends) < maxTerms {
		x, y := a.Arg(rest, 0), a.Arg(rest, 1)
		if a.shapes[x].level() {
			x, y = y, x
		}
		if !a.shapes[y].level() {
			break
		}
		rest, addends = x, append(addends, y)
	}
	return rest, addends
}

// sizeOf is the size of the object that starts at p, or 0 if that is not known.
func (a *analysis) sizeOf(p ir.Value) int64 {
	switch in := a.Inst(p); {
	case in.Op == ir.OpGlobal:
		return a.facts.globals[in.Aux].Size
	case in.Op == ir.OpParam && int(in.Aux) < a.arguments && a.facts.SmallBuffers:
		return a.facts.TableBytes[int(in.Aux)]
	}
	return 0
}

func (w *widener) windowStart(t *window, row int) ir.Value {
	start := w.value(t.root, row)
	for _, s := range t.level {
		index := w.value(s.addends[0], row)
		for _, x := range s.addends[1:] {
			index = w.Binary(ir.OpAdd, index, w.value(x, row))
		}
		start = w.Index(start, w.resize(index, ir.I64), s.scale)
	}
	return w.Offset(start, t.offset)
}

// numbersIn computes which entry each lane wants. The sum may wrap on the way, since it ends below 256.
func (w *widener) numbersIn(t *window, row int, k ir.Kind) ir.Value {
	level, numbers := w.Int(ir.TI64, t.first), w.Int(k.Vector(w.lanes), 0)
	for _, m := range t.numbering {
		if w.src.shapes[m.x].level() {
			level = w.Binary(ir.OpAdd, level, w.BinaryInt(ir.OpMul, w.resize(w.value(m.x, row), ir.I64), m.times))
			continue
		}
		narrow := w.src.unextended(m.x)
		x := w.vector(narrow, row)
		if w.Type(x).Kind() < k {
			x = w.extend(x, k, w.src.Op(m.x) != ir.OpZExt || narrow == m.x)
		}
		numbers = w.Binary(ir.OpAdd, numbers, w.BinaryInt(ir.OpMul, w.Convert(ir.OpTrunc, k, x), m.times))
	}
	return w.Binary(ir.OpAdd, numbers, w.Splat(w.Convert(ir.OpTrunc, k, level), w.lanes))
}

// checkWindow checks a load's bounds. Its lanes need no checks of their own if all of a proven window is in bounds.
func (w *widener) checkWindow(t *window, load ir.Value) {
	for row := range w.rowsOf(load) {
		a := w.accessOf(load, row)
		if a.site == 0 {
			return
		}
		eachLane := func() ir.Value {
			base, index, scale := w.splitAddress(a.address, row)
			w.checkScattered(a, base, index, scale)
			return ir.None
		}
		if !t.proven {
			eachLane()
			continue
		}
		fits := w.rangeFits(w.sites[a.site-1], w.windowStart(t, row), w.Int(ir.TI64, int64(t.entries*t.kind.Size())))
		w.choose(fits, func() ir.Value { return ir.None }, eachLane)
	}
}

// isReadable tests whether so many bytes from a window's start can be read. They can if they lie in
// its object, or in one page, since some lane is active and reads there. Local memory has slack around it.
func (w *widener) isReadable(t *window, start ir.Value, bytes int64) ir.Value {
	if t.space == ir.Local || len(t.level) == 0 && t.offset >= 0 && t.offset+bytes <= t.size {
		return w.Int(ir.TBool, 1)
	}
	readable := w.BinaryInt(ir.OpLeU, w.BinaryInt(ir.OpAnd, w.Bitcast(ir.TI64, start), smallestPage-1), smallestPage-bytes)
	if o, ok := w.objectAt(t.root); ok {
		readable = w.Binary(ir.OpOr, readable, w.fitsIn(o, start, w.Int(ir.TI64, bytes)))
	}
	return readable
}

// objectAt returns the variable or the buffer that starts at p, if one does.
func (w *widener) objectAt(p ir.Value) (object, bool) {
	switch in := w.src.Inst(p); {
	case in.Op == ir.OpGlobal:
		return object{kind: variable, index: int(in.Aux), size: w.globals[in.Aux].Size}, true
	case in.Op == ir.OpParam && int(in.Aux) < w.src.arguments && w.SmallBuffers:
		arg := &w.module.Kernels[0].Args[in.Aux]
		return object{kind: bufferArgument, index: int(in.Aux), offset: int64(arg.Offset)}, arg.Kind == abi.ArgGlobal || arg.Kind == abi.ArgConstant
	}
	return object{}, false
}
