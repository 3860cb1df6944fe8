package opt

import (
	"cmp"
	"math"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// formDots finds dot products in sums of I32: products of four adjacent bytes, or of
// two shorts, with as many others; the distances of bytes, squared or not; or just the
// numbers. These may be lanes of a vector, pieces of a word or neighbours in memory.
// Each dot product in a sum, found or written, then takes the rest of the sum as its
// third operand. Integers wrap, so any order is exact.

const (
	wordBytes   = 4
	maxSumTerms = 256
)

// product is a term of a sum.
type product struct {
	laneOf
	form ir.Op // OpMul, a distance, or OpAdd for a part alone, which is both x and y
	x, y part  // of no size unless the term has such a form
}

// dot is a dot product that still lacks its sum.
type dot struct {
	op   ir.Op
	x, y ir.Value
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
	isField := func(v ir.Value) bool { return f.Op(v) == ir.OpShrS || f.Op(v) == ir.OpShrU || f.Op(v) == ir.OpAnd }
	for v := range ir.Value(len(f.Insts)) {
		switch op := f.Op(v); {
		case f.Type(v).Kind() != ir.I32:
		case op.IsDot(),
			(op == ir.OpSExt || op == ir.OpZExt) && f.Type(f.Arg(v, 0)).Kind() != ir.Bool,
			(op == ir.OpMul || op == ir.OpSub) && isField(f.Arg(v, 0)) && isField(f.Arg(v, 1)):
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
	var dots []dot
	var others []laneOf
	for i := range d.terms {
		switch t := d.terms[i]; {
		case t.v == ir.None:
		case d.isLoneDot(t.v):
			dots = append(dots, dot{d.Op(t.v), d.Arg(t.v, 0), d.Arg(t.v, 1)})
		case d.claimWord(i):
			dots = append(dots, t.dot(&d.Builder, d.word))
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

// dot makes the operands of the dot product that begins with a term, from the words that begin with its parts.
func (t product) dot(b *ir.Builder, word func(part) ir.Value) dot {
	if t.x.signed && !t.y.signed {
		t.x, t.y = t.y, t.x
	}
	x, ones := word(t.x), int64(math.MaxUint32)/(1<<(8*t.x.size)-1)
	switch {
	case t.form == ir.OpMul:
		return dot{dotOf(t.x, t.y), x, word(t.y)}
	case t.form == ir.OpAdd:
		return dot{dotOf(t.x, t.x), x, b.Int(b.Type(x), ones)}
	case t.x.signed: // adding 128 to each byte keeps their distances
		return dot{t.form, b.BinaryInt(ir.OpXor, x, 0x80*ones), b.BinaryInt(ir.OpXor, word(t.y), 0x80*ones)}
	}
	return dot{t.form, x, word(t.y)}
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
	switch in := d.Inst(r.v); {
	case in.Block != d.At:
		d.terms = append(d.terms, product{laneOf: r})
	case in.Op == ir.OpAdd && (in.Type.IsVector() || int(r.v) < len(d.inner) && d.inner[r.v]) && depth > 0 && len(d.terms) < maxSumTerms:
		d.collect(d.operand(r, 0), depth-1)
		d.collect(d.operand(r, 1), depth-1)
	default:
		d.terms = append(d.terms, d.classify(r))
	}
}

func (d *dotFinder) classify(r laneOf) product {
	form, x, y := ir.OpAdd, r, r
	switch op := d.Op(r.v); op {
	case ir.OpMul:
		if form, x, y = op, d.operand(r, 0), d.operand(r, 1); x == y && d.Op(x.v) == ir.OpSub {
			form, x, y = ir.OpDotSquares, d.operand(x, 0), d.operand(x, 1)
		}
	case ir.OpAbs:
		if difference := d.operand(r, 0); d.Op(difference.v) == ir.OpSub {
			form, x, y = ir.OpDotAbs, d.operand(difference, 0), d.operand(difference, 1)
		}
	}
	t := product{r, form, d.partOf(x), d.partOf(y)}
	if t.x.compare(&t.y) > 0 {
		t.x, t.y = t.y, t.x
	}
	bytes, shorts := t.x.size == 1 && t.y.size == 1, t.x.size == 2 && t.y.size == 2
	if form.IsDistance() && bytes && t.x.signed == t.y.signed || !form.IsDistance() && (bytes || shorts && t.x.signed && t.y.signed) {
		return t
	}
	return product{laneOf: r}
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
			return t.v != ir.None && t.form == first.form && t.x.follows(&first.x, place) && t.y.follows(&first.y, place)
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
