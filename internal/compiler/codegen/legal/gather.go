package legal

// Gathers and scatters. A run of up to eight bytes moves as one element, and a
// longer one as vectors. Where the target has no instruction for it, each lane
// makes its own access, and an inactive lane's goes to a dummy slot.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// IsScale reports whether an address can multiply its index by n.
func IsScale(n int64) bool { return n == 1 || n == 2 || n == 4 || n == 8 }

// gathering says where the runs of a gather or scatter are.
type gathering struct {
	base    ir.Value
	indices []ir.Value
	scale   int64
	active  ir.Value // an old mask, or None for all lanes
	access  access
	old     ir.Value // the gather, if it is one of the old function
}

func (l *legaliser) indexed(v ir.Value) []ir.Value {
	g := gathering{
		base:    l.scalar(l.src.Arg(v, 0)),
		indices: l.data(l.src.Arg(v, 1)),
		active:  l.activeLanes(v),
		access:  accessOf(&l.src.Insts[v]),
		old:     v,
	}
	g.scale, g.access.mem.Size = g.access.mem.Size, 0
	t, data := l.moved(v)
	// Narrow indices let one instruction move twice as many words.
	if !slices.ContainsFunc(g.indices, func(i ir.Value) bool { return !l.isConstant(i) || !l.fits(true, 32, i) }) {
		g.indices = l.convert(ir.OpTrunc, ir.I32, g.indices)
	}
	return l.moveRuns(g, t, data)
}

// moveRuns scatters data, or gathers a t if there is none.
func (l *legaliser) moveRuns(g gathering, t ir.Type, data []ir.Value) []ir.Value {
	n, k := l.lanesIn(g.indices), t.Kind()
	runBytes := t.Size() / n
	op := ir.OpGather
	if data != nil {
		op = ir.OpScatter
	}
	if runBytes > k.Size() && runBytes <= 8 {
		whole := ir.F64
		if !k.IsFloat() {
			whole = ir.IntOfSize(runBytes)
		}
		if g.old = ir.None; data != nil {
			return l.moveRuns(g, whole.Vector(n), l.reinterpret(data, whole))
		}
		return l.reinterpret(l.moveRuns(g, whole.Vector(n), nil), k)
	}
	if t.Lanes() == n && n > 1 && (op == ir.OpScatter || !l.loadsAreFaster(g, k)) {
		if out := l.moveNatively(op, g, k, data); out != nil {
			return out
		}
		if out := l.gatherThroughWords(op, g, k); out != nil {
			return out
		}
	}

	piece := k.Vector(l.lanesPerPart(t.Lanes()/n, k.Size()))
	addressOf, perRun := l.runAddresses(g, runBytes), runBytes/piece.Size()
	address, i := ir.None, -1
	next := func() ir.Value {
		if i++; i%perRun == 0 {
			address = addressOf(i / perRun)
		}
		offset := i % perRun * piece.Size()
		if data != nil {
			return l.touch(ir.OpStore, ir.TVoid, address, offset, g.access, l.piece(data, i, piece.Lanes()))
		}
		return l.touch(ir.OpLoad, piece, address, offset, g.access)
	}
	if data != nil {
		for range n * perRun {
			next()
		}
		return nil
	}
	part, count := l.layout(t, 0)
	out := l.row(count)
	for j := range out {
		out[j] = l.assemble(part, piece, next)
	}
	return out
}

// loadsAreFaster reports whether plain loads beat AVX2's gather: they need no
// mask, and either need no indices or spare the extraction of narrow lanes.
func (l *legaliser) loadsAreFaster(g gathering, k ir.Kind) bool {
	return g.active == ir.None && !l.maskRegs && (k.Size() < 4 || l.isConstant(g.indices[0]))
}

// moveNatively uses the target's own gather or scatter, or returns nil if it has none.
func (l *legaliser) moveNatively(op ir.Op, g gathering, k ir.Kind, data []ir.Value) []ir.Value {
	n, indexKind := l.lanesIn(g.indices), l.kind(g.indices[0])
	scaled := IsScale(g.scale)
	if !scaled {
		indexKind = ir.I64
	}
	step := l.lanesPerPart(n, max(k.Size(), indexKind.Size()))
	t := k.Vector(step)
	if !l.native(op, t, indexKind.Vector(step)) {
		return nil
	}
	var mask []ir.Value
	if g.active == ir.None {
		mask = l.repeated(l.Int(l.maskType(t), -1), n/step)
	} else {
		mask = l.operand(g.active, k.Size())
	}
	a := g.access
	a.mem.Size = g.scale
	out := l.row(n / step)
	for i := range out {
		index := l.piece(g.indices, i, step)
		if !scaled {
			index, a.mem.Size = l.byteOffsets(index, g.scale), 1
		}
		if m := l.piece(mask, i, step); data == nil {
			out[i] = l.touch(op, t, g.base, 0, a, index, m)
		} else {
			out[i] = l.touch(op, ir.TVoid, g.base, 0, a, index, l.piece(data, i, step), m)
		}
	}
	if data != nil {
		return out
	}
	return l.packed(out)
}

// gatherThroughWords gathers the aligned words that hold an array's bytes or shorts, or
// returns nil. Such a word lies in the page of its element, so it can be read if that can.
func (l *legaliser) gatherThroughWords(op ir.Op, g gathering, k ir.Kind) []ir.Value {
	size, indices := k.Size(), l.packed(g.indices)
	t := l.Type(indices[0])
	if op != ir.OpGather || size >= 4 || g.scale != int64(size) || g.access.mem.Align < size || g.access.flags&ir.Volatile != 0 ||
		t.Kind() != ir.I32 || !l.native(op, t, t) {
		return nil
	}
	shift := log2(int64(4 / size))
	past := l.binaryInt(ir.OpAnd, l.view(ir.I64, g.base), 3)
	skew := l.splat(l.shr(l.to(ir.OpTrunc, ir.I32, past), log2(g.scale)), t.Lanes())
	words := gathering{base: l.index(g.base, l.neg(past), 1), indices: l.row(len(indices)), scale: 4, active: g.active, access: g.access}
	places := l.row(len(indices))
	for i, index := range indices {
		if l.fits(true, 31, index) {
			places[i] = l.add(index, skew)
			words.indices[i] = l.binaryInt(ir.OpShrS, places[i], int64(shift))
		} else {
			places[i] = l.add(l.extendWithin(false, shift, index), skew)
			words.indices[i] = l.add(l.binaryInt(ir.OpShrS, index, int64(shift)), l.shr(places[i], shift))
		}
	}
	out := l.moveNatively(op, words, ir.I32, nil)
	for i, word := range out {
		places[i] = l.binary(ir.OpShrU, word, l.shl(l.extendWithin(false, shift, places[i]), log2(int64(k.Bits()))))
	}
	l.inWords[g.old] = slices.Clone(places)
	return l.convert(ir.OpTrunc, k, l.extendedWords(false, k, places))
}

// extendedWords extends the lanes of kind k that lie in the low bits of some words.
func (l *legaliser) extendedWords(signed bool, k ir.Kind, words []ir.Value) []ir.Value {
	return l.each(words, func(word ir.Value) ir.Value { return l.extendWithin(signed, k.Bits(), word) })
}

func (l *legaliser) byteOffsets(index ir.Value, scale int64) ir.Value {
	index = l.to(ir.OpSExt, ir.I64, index)
	if scale > 0 && scale&(scale-1) == 0 {
		return l.binaryInt(ir.OpShl, index, int64(log2(scale)))
	}
	return l.binaryInt(ir.OpMul, index, scale)
}

// runAddresses returns a function that emits the address of each run, asked in rising order.
func (l *legaliser) runAddresses(g gathering, runBytes int) func(run int) ir.Value {
	n, step, scale := l.lanesIn(g.indices), l.Type(g.indices[0]).Lanes(), g.scale
	var mask []ir.Value
	var toDummy ir.Value
	if g.active != ir.None {
		step, scale, mask = l.lanesPerPart(n, 8), 1, l.operand(g.active, 8)
		toDummy = l.splat(l.sub(l.view(ir.I64, l.slot(dummySlot, runBytes)), l.view(ir.I64, g.base)), step)
	}
	var indices ir.Value
	var strand int
	return func(run int) ir.Value {
		lane := run % step
		if lane == 0 {
			indices, strand = l.piece(g.indices, run/step, step), run*strands/n
			if mask != nil {
				indices = l.choose(mask[run/step], l.byteOffsets(indices, g.scale), toDummy)
			}
		}
		return l.index(g.base, l.to(ir.OpSExt, ir.I64, l.eachLane(indices, lane, strand)), scale)
	}
}

// eachLane reads the lanes of v, asked in rising order. Those of a long register
// pass through a stack slot, as loads are cheaper than moves between register files.
func (l *legaliser) eachLane(v ir.Value, lane, strand int) ir.Value {
	t := l.Type(v)
	if t.Size() <= chunkBytes || l.Op(v).Is(ir.Floating) {
		return l.slice(v, lane, 1)
	}
	slot := l.slot(strand, t.Size())
	if lane == 0 {
		l.note(l.touch(ir.OpStore, ir.TVoid, slot, 0, private, v)).slot = uint8(strand + 1)
	}
	x := l.touch(ir.OpLoad, t.Elem(), slot, lane*t.Kind().Size(), private)
	l.note(x).slot = uint8(strand + 1)
	return x
}
