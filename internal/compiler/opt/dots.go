package opt

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// formDots finds dot products in sums of I32: products of four adjacent bytes, or of
// two shorts, with as many others. The numbers may be lanes of a vector, pieces of a
// word or neighbours in memory. Each dot product in a sum, found or written, then
// takes the rest of the sum as its third operand. Integers wrap, so any order is exact.

const (
	wordBytes    = 4
	maxSumTerms  = 256
	maxLaneDepth = 8
)

// laneOf is one lane of a vector, or a scalar.
type laneOf struct {
	v    ir.Value
	lane int
}

// bytesAt says which bytes a part is among: those of a value, or those around an address.
type bytesAt struct {
	value  ir.Value
	memory location // with no offset
}

// part is a byte or a short that has been extended to I32.
type part struct {
	bytesAt
	offset, size int64
	signed       bool
	load         ir.Value // if it is in memory
}

// product is a term of a sum.
type product struct {
	laneOf
	x, y part // of no size unless the term multiplies two
}

type dotFinder struct {
	rebuilder
	unit     *unit
	uses     []int32
	inner    []bool     // for the additions whose only use is another's
	current  []ir.Value // the narrow loads since the block's start or its last write
	variance variance
	terms    []product
	changed  bool
}

func formDots(u *unit) bool {
	if !mayHaveDots(u.Func) {
		return false
	}
	d := dotFinder{rebuilder: rebuilder{Builder: ir.Builder{Func: u.Func}}, unit: u, uses: countUses(u.Func), inner: make([]bool, len(u.Insts))}
	dom := ir.Dominators(u.Func)
	d.variance = guessVarianceAlong(u, dom, 1)
	for _, b := range dom.Order {
		for _, v := range d.Blocks[b].Code {
			for _, a := range d.Args(v) {
				d.inner[a] = d.isSum(v) && d.isSum(a) && d.uses[a] == 1 && d.Inst(a).Block == b
			}
		}
	}
	for _, b := range dom.Order {
		d.block(b)
	}
	d.Resolve()
	return d.changed
}

// mayHaveDots is a quick test that spares most kernels the search.
func mayHaveDots(f *ir.Func) bool {
	isNarrow := func(v ir.Value) bool {
		switch f.Op(v) {
		case ir.OpSExt, ir.OpZExt, ir.OpShrS, ir.OpShrU, ir.OpAnd, ir.OpExtract:
			return true
		}
		return false
	}
	for v := range f.Insts {
		in := &f.Insts[v]
		if in.Op.IsDot() || in.Op == ir.OpMul && in.Type.Kind() == ir.I32 && isNarrow(f.Arg(ir.Value(v), 0)) && isNarrow(f.Arg(ir.Value(v), 1)) {
			return true
		}
	}
	return false
}

func (d *dotFinder) isSum(v ir.Value) bool { return d.Op(v) == ir.OpAdd && d.Type(v) == ir.TI32 }

func (d *dotFinder) block(b ir.BlockID) {
	d.current = d.current[:0]
	for _, v := range d.open(b) {
		d.take(v)
		switch in := d.Inst(v); {
		case in.Op.Is(ir.Writes) || in.Flags&ir.Volatile != 0:
			d.current = d.current[:0]
		case in.Op == ir.OpLoad && (in.Type == ir.TI8 || in.Type == ir.TI16) && in.Mem().Space != ir.Private:
			d.current = append(d.current[max(len(d.current)-2*maxSumTerms, 0):], v)
		case d.isSum(v) && !d.inner[v]:
			if sum := d.rewrite(v); sum != ir.None {
				d.Replace(v, sum)
				d.changed = true
				continue
			}
		}
		d.keep(v)
	}
}

// rewrite returns a sum with its dot products formed and chained, or None if it has none.
func (d *dotFinder) rewrite(root ir.Value) ir.Value {
	d.terms = d.terms[:0]
	d.collect(laneOf{d.Arg(root, 0), 0}, maxSumTerms)
	d.collect(laneOf{d.Arg(root, 1), 0}, maxSumTerms)
	slices.SortStableFunc(d.terms, func(a, b product) int { return cmp.Compare(a.x.offset, b.x.offset) })
	type dot struct {
		op   ir.Op
		x, y ir.Value
	}
	var dots []dot
	var others []laneOf
	for i := range d.terms {
		switch t := d.terms[i]; {
		case t.v == ir.None:
		case d.isLoneDot(t.v):
			dots = append(dots, dot{d.Op(t.v), d.Arg(t.v, 0), d.Arg(t.v, 1)})
		case d.claimWord(i):
			if t.x.signed && !t.y.signed {
				t.x, t.y = t.y, t.x
			}
			dots = append(dots, dot{dotOf(t.x, t.y), d.word(t.x), d.word(t.y)})
		default:
			others = append(others, t.laneOf)
		}
	}
	if len(dots) == 0 {
		return ir.None
	}
	sum := d.Int(ir.TI32, 0)
	for _, t := range others {
		sum = d.Binary(ir.OpAdd, sum, d.Extract(t.v, t.lane))
	}
	for _, t := range dots {
		sum = d.Emit(t.op, ir.TI32, 0, 0, t.x, t.y, sum)
	}
	return sum
}

func dotOf(x, y part) ir.Op {
	switch {
	case x.size == 2:
		return ir.OpDotShorts
	case x.signed:
		return ir.OpDotSS
	case y.signed:
		return ir.OpDotUS
	}
	return ir.OpDotUU
}

// isLoneDot reports whether v is a dot product that adds nothing, and that only this sum uses.
func (d *dotFinder) isLoneDot(v ir.Value) bool {
	if !d.Op(v).IsDot() || int(v) >= len(d.uses) || d.uses[v] != 1 || d.Inst(v).Block != d.At {
		return false
	}
	n, ok := d.ConstInt(d.Arg(v, 2))
	return ok && n == 0
}

// collect lists the terms of a sum.
func (d *dotFinder) collect(r laneOf, depth int) {
	r = d.origin(r)
	operand := func(i int) laneOf { return laneOf{d.Arg(r.v, i), r.lane} }
	t := product{laneOf: r}
	switch in := d.Inst(r.v); {
	case in.Block != d.At:
	case in.Op == ir.OpAdd && (in.Type.IsVector() || int(r.v) < len(d.inner) && d.inner[r.v]) && depth > 0 && len(d.terms) < maxSumTerms:
		d.collect(operand(0), depth-1)
		d.collect(operand(1), depth-1)
		return
	case in.Op == ir.OpMul:
		x, y := d.partOf(operand(0)), d.partOf(operand(1))
		if x.compare(&y) > 0 {
			x, y = y, x
		}
		if x.size == y.size && (x.size == 1 || x.signed && y.signed) {
			t.x, t.y = x, y
		}
	}
	d.terms = append(d.terms, t)
}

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
	r = d.origin(r)
	op := d.Op(r.v)
	if op != ir.OpSExt && op != ir.OpZExt {
		return d.field(r.v)
	}
	r = d.origin(laneOf{d.Arg(r.v, 0), r.lane})
	t := d.Type(r.v)
	p := part{size: int64(t.Kind().Size()), signed: op == ir.OpSExt}
	switch {
	case t.IsVector() && t.Size()%wordBytes == 0:
		p.value, p.offset = r.v, int64(r.lane)*p.size
	case d.Op(r.v) == ir.OpTrunc && d.Type(d.Arg(r.v, 0)) == ir.TI32:
		return d.shiftedDown(d.Arg(r.v, 0), p)
	case slices.Contains(d.current, r.v) && !d.itemsOverlap(r.v):
		p.memory, p.load = locate(d.Func, r.v), r.v
		p.offset, p.memory.offset = p.memory.offset, 0
	default:
		return part{}
	}
	return p
}

// itemsOverlap reports whether neighbouring work-items seem to load neighbouring
// parts. Those are one vector load as they are, and would be a gather as words.
func (d *dotFinder) itemsOverlap(load ir.Value) bool {
	h, address := hoister{unit: d.unit, variance: d.variance}, d.Arg(load, 0)
	return d.variance.varies(address) && locate(d.Func, load).scale < wordBytes && h.isUnitStride(address, maxCongruenceDepth)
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
		cmp.Compare(p.memory.index, q.memory.index), cmp.Compare(p.offset, q.offset))
}

// follows reports whether p lies so many places after first.
func (p *part) follows(first *part, places int64) bool {
	return p.offset == first.offset+places*first.size && p.size == first.size && p.signed == first.signed && p.bytesAt == first.bytesAt
}

// startsWord reports whether a word can be had that begins with p.
func (p *part) startsWord() bool {
	return p.size != 0 && (p.load != ir.None || p.offset%wordBytes == 0)
}

// claimWord strikes out the later terms that make a dot product with one, if all are there.
func (d *dotFinder) claimWord(i int) bool {
	first, later := &d.terms[i], d.terms[i+1:]
	if !first.x.startsWord() || !first.y.startsWord() {
		return false
	}
	found := make([]int, 0, wordBytes)
	for place := int64(1); place < wordBytes/first.x.size; place++ {
		at := slices.IndexFunc(later, func(t product) bool {
			return t.v != ir.None && t.x.follows(&first.x, place) && t.y.follows(&first.y, place)
		})
		if at < 0 {
			return false
		}
		found = append(found, at)
	}
	for _, at := range found {
		later[at].v = ir.None
	}
	return true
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
