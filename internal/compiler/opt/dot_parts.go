package opt

// This file tells where the bytes and shorts of a dot product lie, and fetches them as words.

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

const maxLaneDepth = 8

// laneOf is one lane of a vector, or a scalar.
type laneOf struct {
	v    ir.Value
	lane int
}

// bytesAt says which bytes a part is among: those of a value, or those around an address.
type bytesAt struct {
	value   ir.Value
	memory  location    // with no offset or index
	addends [4]ir.Value // of the index, sorted
}

// part is a byte or a short that has been extended to I32.
type part struct {
	bytesAt
	offset, size int64
	signed       bool
	load         ir.Value // if it is in memory
}

// operand is where the same lane of an operand comes from.
func (d *dotFinder) operand(r laneOf, i int) laneOf { return d.origin(laneOf{d.Arg(r.v, i), r.lane}) }

// origin follows a lane back through extractions and shuffles.
func (d *dotFinder) origin(r laneOf) laneOf {
	for range maxLaneDepth {
		switch r.v = d.Find(r.v); d.Op(r.v) {
		case ir.OpExtract:
			x := d.Arg(r.v, 0)
			lane, ok := d.ConstBits(d.Arg(r.v, 1))
			if !ok || lane >= uint64(d.Type(x).Lanes()) {
				return r
			}
			r = laneOf{x, int(lane)}
		case ir.OpShuffle:
			from, n := d.Words(r.v)[r.lane], uint64(d.Type(d.Arg(r.v, 0)).Lanes())
			if from == ir.AnyLane {
				return r
			}
			r = laneOf{d.Arg(r.v, int(from/n)), int(from % n)}
		default:
			return r
		}
	}
	return laneOf{d.Find(r.v), r.lane}
}

// partOf returns the part that an I32 is, or one of no size.
func (d *dotFinder) partOf(r laneOf) part {
	op := d.Op(r.v)
	if op != ir.OpSExt && op != ir.OpZExt {
		return d.field(r.v)
	}
	r = d.operand(r, 0)
	t := d.Type(r.v)
	p := part{size: int64(t.Kind().Size()), signed: op == ir.OpSExt}
	switch {
	case t.IsVector():
		if t.Size()%wordBytes != 0 || isComputedInParts(d.Inst(r.v)) {
			return part{}
		}
		p.value, p.offset = r.v, int64(r.lane)*p.size
	case d.Op(r.v) == ir.OpTrunc && d.Type(d.Arg(r.v, 0)) == ir.TI32:
		return d.shiftedDown(d.Arg(r.v, 0), p)
	case slices.Contains(d.current, r.v) && !d.itemsOverlap(r.v):
		p.memory, p.load = locate(d.Func, r.v), r.v
		index := p.memory.index
		p.offset, p.memory.offset, p.memory.index = p.memory.offset, 0, ir.None
		if !d.takeIndexApart(&p, index, len(p.addends)) {
			return part{}
		}
	default:
		return part{}
	}
	return p
}

// takeIndexApart moves the constants in an index to p's offset, and the rest to its addends, if they fit.
func (d *dotFinder) takeIndexApart(p *part, v ir.Value, depth int) bool {
	in, extend := d.Inst(v), p.memory.extend
	if n, ok := extendedInt(d.Func, v, extend); ok {
		p.offset += n * p.memory.scale
		return true
	}
	if in.Op == ir.OpAdd && depth > 0 && (extend == ir.OpInvalid || in.Flags&noWrap(extend) != 0) {
		return d.takeIndexApart(p, d.Arg(v, 0), depth-1) && d.takeIndexApart(p, d.Arg(v, 1), depth-1)
	}
	lost := p.addends[0]
	p.addends[0] = v
	slices.Sort(p.addends[:])
	return lost == ir.None
}

// isComputedInParts reports whether a vector's lanes would have to be packed to make words.
func isComputedInParts(in *ir.Inst) bool {
	return in.Op.Is(ir.Lanewise) && in.Op != ir.OpSelect || in.Op == ir.OpVector || in.Op == ir.OpInsert ||
		in.Op == ir.OpLoad && in.Mem().Space == ir.Private
}

// itemsOverlap reports whether neighbouring work-items seem to load neighbouring
// parts. Those are one vector load as they are, and would be a gather as words.
func (d *dotFinder) itemsOverlap(load ir.Value) bool {
	address := d.Arg(load, 0)
	return d.variance.varies(address) && locate(d.Func, load).scale < wordBytes && d.variance.isUnitStride(d.Func, address, maxCongruenceDepth)
}

// field recognises a part that shifts and masks take from a word.
func (d *dotFinder) field(v ir.Value) part {
	x, n, ok := d.withConstant(v)
	switch op := d.Op(v); {
	case !ok:
	case op == ir.OpAnd && n == 0xff:
		return d.shiftedDown(x, part{size: 1})
	case op != ir.OpShrS && op != ir.OpShrU || n != 16 && n != 24:
	case d.Op(x) != ir.OpShl:
		return part{bytesAt: bytesAt{value: x}, offset: n / 8, size: wordBytes - n/8, signed: op == ir.OpShrS}
	default:
		if word, up, ok := d.withConstant(x); ok && up >= 0 && up <= n && up%8 == 0 {
			return part{bytesAt: bytesAt{value: word}, offset: (n - up) / 8, size: wordBytes - n/8, signed: op == ir.OpShrS}
		}
	}
	return part{}
}

// shiftedDown completes a part that is the low bytes of v.
func (d *dotFinder) shiftedDown(v ir.Value, p part) part {
	p.value = d.Find(v)
	x, n, ok := d.withConstant(p.value)
	if op := d.Op(p.value); ok && (op == ir.OpShrS || op == ir.OpShrU) && n%8 == 0 && n >= 0 && n/8+p.size <= wordBytes {
		p.value, p.offset = x, n/8
	}
	return p
}

// withConstant returns the operands of an I32 that has two, if the second is a constant.
func (d *dotFinder) withConstant(v ir.Value) (x ir.Value, n int64, ok bool) {
	if d.Type(v) != ir.TI32 || d.Op(v).Arity() != 2 {
		return ir.None, 0, false
	}
	n, ok = d.ConstInt(d.Arg(v, 1))
	return d.Find(d.Arg(v, 0)), n, ok
}

// compare orders two factors, so that a product looks the same whichever way it was written.
func (p *part) compare(q *part) int {
	return cmp.Or(cmp.Compare(p.value, q.value), cmp.Compare(p.memory.base, q.memory.base),
		slices.Compare(p.addends[:], q.addends[:]), cmp.Compare(p.offset, q.offset))
}

// follows reports whether p lies so many places after first.
func (p *part) follows(first *part, places int64) bool {
	return p.offset == first.offset+places*first.size && p.size == first.size && p.signed == first.signed && p.bytesAt == first.bytesAt
}

// startsWord reports whether a word can be had that begins with p.
func (p *part) startsWord() bool {
	return p.size != 0 && (p.load != ir.None || p.offset%wordBytes == 0)
}

// word is the I32 that begins with a part.
func (d *dotFinder) word(p part) ir.Value {
	if p.load == ir.None {
		words := ir.I32.Vector(d.Type(p.value).Size() / wordBytes)
		return d.Extract(d.Bitcast(words, p.value), int(p.offset/wordBytes))
	}
	load := d.Load(ir.TI32, d.Arg(p.load, 0), d.Inst(p.load).Mem())
	d.Inst(load).Pos = d.Inst(p.load).Pos
	return load
}
