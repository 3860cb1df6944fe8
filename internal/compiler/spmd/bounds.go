package spmd

import (
	"math"
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A bounds check covers a whole row of a gang: one scalar comparison if the
// address steps, and one vector comparison if not. A failure does not diverge. It
// ends the worker's run before the access, leaving a Violation for the host to explain.

// Check describes one bounds check.
type Check struct {
	Pos           ir.Pos
	Writes        bool
	Space         ir.Space
	Object        string // empty if the access could be meant for several
	Element       int64  // the size of the object's elements, or 0 if unknown
	Bytes, Stride int64  // what each lane moves, and the distance between lanes
	Row           int
}

// Violation is at the start of scratch memory. It must be zero on entry, and is set if the entry returns 1.
type Violation struct {
	Check  uint64 // one more than its index in Layout.Checks
	Offset int64  // of lane 0's access within the object
	Size   int64  // of the object
	Lanes  uint64 // a bit for each lane that may be at fault
	// Item is the first of the gang. If a function was called for a part of the gang, that began at Row and Lane.
	Item      [3]uint64
	Row, Lane uint64
}

// extent returns where an object starts and its size in bytes.
func (w *widener) extent(o object) (start, size ir.Value) {
	size = w.Int(ir.TI64, o.size)
	switch o.kind {
	case variable:
		return w.variableAddress(o.index), size
	case privateVariable, sharedMemory:
		return w.Int(ir.TPtr, o.offset), size
	case allPrivate:
		return w.Int(ir.TPtr, firstPrivate), w.Int(ir.TI64, max(w.variableBytes-firstPrivate, 0))
	case valueArgument:
		return w.argument(o.index), size
	}
	block := w.constant(ir.TPtr, w.launch, abi.LaunchArgs)
	if o.kind == bufferArgument {
		return w.argument(o.index), w.constant(ir.TI64, block, o.offset+int64(unsafe.Offsetof(abi.Buffer{}.Size)))
	}
	return w.constant(ir.TPtr, block, o.offset), w.constant(ir.TI64, block, o.offset+int64(unsafe.Offsetof(abi.Image{}.Size)))
}

// placeIn returns the offset of an address in an object, and the number of offsets at which so many bytes fit.
func (w *widener) placeIn(o object, address, bytes ir.Value) (offset, count ir.Value) {
	start, size := w.extent(o)
	count = w.BinaryInt(ir.OpMaxS, w.Binary(ir.OpSub, w.BinaryInt(ir.OpAdd, size, 1), bytes), 0)
	return w.distance(start, address), count
}

// distance is to - from, in terms of indexes where one address was made from the other.
func (w *widener) distance(from, to ir.Value) ir.Value {
	if in := *w.Inst(to); in.Op == ir.OpIndex && to != from {
		index := w.BinaryInt(ir.OpMul, w.Arg(to, 1), in.Aux)
		return w.Binary(ir.OpAdd, w.distance(from, w.Arg(to, 0)), index)
	}
	if w.Op(from) == ir.OpIndex && to != from {
		return w.Binary(ir.OpSub, w.Int(ir.TI64, 0), w.distance(to, from))
	}
	return w.Binary(ir.OpSub, w.Bitcast(ir.TI64, to), w.Bitcast(ir.TI64, from))
}

func (w *widener) rangeFits(s site, first, bytes ir.Value) ir.Value {
	fits := w.Int(ir.TBool, 0)
	for _, o := range s {
		fits = w.Binary(ir.OpOr, fits, w.fitsIn(o, first, bytes))
	}
	return fits
}

// fitsIn scales the limit rather than an index that was loaded, since only the limit can leave a loop.
func (w *widener) fitsIn(o object, address, bytes ir.Value) ir.Value {
	if in := *w.Inst(address); in.Op == ir.OpIndex && in.Aux > 0 && in.Aux < SmallLimit {
		base, index := w.Arg(address, 0), w.Arg(address, 1)
		extends := w.Op(index) == ir.OpSExt || w.Op(index) == ir.OpZExt
		if start, _ := w.extent(o); base == start && extends && w.Op(w.Arg(index, 0)) == ir.OpLoad {
			_, count := w.placeIn(o, start, bytes)
			return w.Binary(ir.OpLtU, index, w.indexAt(count, in.Aux, ir.I64))
		}
	}
	offset, count := w.placeIn(o, address, bytes)
	return w.Binary(ir.OpLtU, offset, count)
}

// checkStepped checks an access of so many bytes by each active lane.
func (w *widener) checkStepped(a access, first ir.Value, stride, bytes int64) {
	if a.site == 0 {
		return
	}
	s := w.sites[a.site-1]
	between := func(low, high ir.Value) ir.Value {
		span := w.BinaryInt(ir.OpMul, w.Binary(ir.OpSub, high, low), int64(magnitude(stride)))
		if stride < 0 {
			low = high
		}
		return w.rangeFits(s, w.Index(first, low, stride), w.BinaryInt(ir.OpAdd, span, bytes))
	}
	w.unless(between(w.Int(ir.TI64, 0), w.Int(ir.TI64, int64(w.lanes-1))), func(carryOn ir.BlockID) {
		active := w.Int(ir.TI64, 1)
		if w.lanes > 1 {
			active = w.maskBits(w.mask)
		}
		if stride != 0 && !w.allOn(w.mask) {
			failed := w.newBlock(true)
			w.Branch(between(w.Unary(ir.OpCtz, active), w.highestBit(active)), carryOn, failed)
			w.resume(failed)
		}
		active = w.excuseShared(s, active, func(lane ir.Value) ir.Value { return w.Index(first, lane, stride) }, bytes, carryOn)
		w.fail(a, first, active, Check{Bytes: bytes, Stride: stride})
	})
}

// checkNeighbours makes one check for a load and those of its group, if they are on one line and step alike.
func (w *widener) checkNeighbours(load ir.Value) {
	group := w.src.groups[load]
	if !w.Bounds || group == nil || len(group.members) == 1 || w.checked[load] {
		return
	}
	s := w.src.shapes[w.src.Arg(load, 0)]
	if !s.scalar() || slices.ContainsFunc(group.members, func(m member) bool {
		return w.src.Inst(m.v).Pos != w.Pos || w.src.shapes[w.src.Arg(m.v, 0)] != s
	}) {
		return
	}
	first, last := group.members[0], group.members[len(group.members)-1]
	w.emitAddress(w.src.Arg(first.v, 0))
	for row := range w.rowsOf(load) {
		a := w.accessOf(first.v, row)
		w.checkStepped(a, w.value(a.address, row), s.stride, last.offset-first.offset+group.size)
	}
	for _, m := range group.members {
		w.checked[m.v] = true
	}
}

// checkScattered checks an access at base + index*scale by each active lane.
func (w *widener) checkScattered(a access, base, index ir.Value, scale int64) {
	if a.site == 0 {
		return
	}
	k, outside := w.Type(index).Kind(), w.mask
	for _, o := range w.sites[a.site-1] {
		offset, count := w.placeIn(o, base, w.Int(ir.TI64, int64(a.t.Size())))
		// The indexes that fit are those from low up to, but without, high.
		low, high := w.indexAt(w.Binary(ir.OpSub, w.Int(ir.TI64, 0), offset), scale, k), w.indexAt(w.Binary(ir.OpSub, count, offset), scale, k)
		all := func(x ir.Value) ir.Value { return w.Splat(w.resize(x, k), w.lanes) }
		beyond := w.Binary(ir.OpLeU, all(w.Binary(ir.OpSub, high, low)), w.Binary(ir.OpSub, index, all(low)))
		outside = w.Binary(ir.OpAnd, outside, beyond)
	}
	w.unless(w.Not(w.anyOn(outside)), func(carryOn ir.BlockID) {
		addressOf := func(lane ir.Value) ir.Value { return w.Index(base, w.resize(w.lane(index, lane), ir.I64), scale) }
		lanes := w.excuseShared(w.sites[a.site-1], w.maskBits(outside), addressOf, int64(a.t.Size()), carryOn)
		w.fail(a, addressOf(w.Unary(ir.OpCtz, lanes)), lanes, Check{Bytes: int64(a.t.Size())})
	})
}

// indexAt is the least index of kind k whose product with scale is not below bytes.
func (w *widener) indexAt(bytes ir.Value, scale int64, k ir.Kind) ir.Value {
	var index ir.Value
	if isPowerOfTwo(int(scale)) {
		index = w.Binary(ir.OpShrS, w.BinaryInt(ir.OpAdd, bytes, scale-1), w.Unary(ir.OpCtz, w.Int(ir.TI64, scale)))
	} else {
		positive := w.Binary(ir.OpLtS, w.Int(ir.TI64, 0), bytes)
		index = w.BinaryInt(ir.OpDivS, w.Select(positive, w.BinaryInt(ir.OpAdd, bytes, scale-1), bytes), scale)
	}
	if k == ir.I32 {
		index = w.BinaryInt(ir.OpMinS, w.BinaryInt(ir.OpMaxS, index, math.MinInt32), math.MaxInt32)
	}
	return index
}

// unless emits a rare path for when ok is false. That may branch back to where the code carries on.
func (o *output) unless(ok ir.Value, rare func(carryOn ir.BlockID)) {
	if o.allOn(ok) {
		return
	}
	carryOn, other := o.nextBlock(), o.newBlock(true)
	o.Branch(ok, carryOn, other)
	o.resume(other)
	rare(carryOn)
	o.resume(carryOn)
}

func (o *output) record(field uintptr, x ir.Value) {
	keep(&o.Builder, o.Offset(o.scratch, int64(field)), x, ir.Local)
}

// fail ends the block by recording a violation.
func (w *widener) fail(a access, address, lanes ir.Value, c Check) {
	c.Pos, c.Writes, c.Space, c.Row = w.Pos, a.writes, a.mem.Space, a.row
	if s := w.sites[a.site-1]; len(s) == 1 && s[0].kind != allPrivate && s[0].kind != sharedMemory {
		c.Object, c.Element = s[0].name, s[0].element
		start, size := w.extent(s[0])
		w.record(unsafe.Offsetof(Violation{}.Offset), w.distance(start, address))
		w.record(unsafe.Offsetof(Violation{}.Size), size)
	}
	w.checks = append(w.checks, c)
	w.record(unsafe.Offsetof(Violation{}.Check), w.Int(ir.TI64, int64(len(w.checks))))
	w.record(unsafe.Offsetof(Violation{}.Lanes), lanes)
	w.abandon()
}

// abandon ends the block by leaving the function, with the gang's position recorded.
func (w *widener) abandon() {
	if w.abandoned == ir.Entry {
		from := w.At
		w.abandoned = w.newBlock(true)
		w.At = w.abandoned
		if w.Result == ir.TVoid {
			w.Return()
		} else {
			for d, id := range w.ids[0] {
				w.record(unsafe.Offsetof(Violation{}.Item)+8*uintptr(d), id)
			}
			w.Return(w.Int(ir.TI64, 1))
		}
		w.At = from
	}
	w.Jump(w.abandoned)
}

// checkCallee passes on a violation in the function just called for a part of the gang.
func (w *widener) checkCallee(row, first int) {
	if w.Bounds {
		failed := fetch(&w.Builder, ir.TI64, w.scratch, ir.Local)
		w.unless(w.BinaryInt(ir.OpEq, failed, 0), func(ir.BlockID) {
			if w.Result != ir.TVoid {
				w.record(unsafe.Offsetof(Violation{}.Row), w.Int(ir.TI64, int64(row)))
				w.record(unsafe.Offsetof(Violation{}.Lane), w.Int(ir.TI64, int64(first)))
			}
			w.abandon()
		})
	}
}
