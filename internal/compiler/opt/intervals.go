package opt

import (
	"math"
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Interval holds a number that equals an integer modulo its width, in every lane. So sums
// and products need not ask whether their operands are signed, and rely on no promise about wrapping.
type Interval struct{ Low, High int64 }

// farthest bounds the ends of every interval, so that no sum overflows. One that reaches it says nothing.
const farthest = 1 << 61

var anything = Interval{-farthest, farthest}

// Span is the distance between the ends.
func (a Interval) Span() uint64 { return uint64(a.High - a.Low) }

func (a Interval) hull(b Interval) Interval { return Interval{min(a.Low, b.Low), max(a.High, b.High)} }
func (a Interval) within(b Interval) bool   { return a.Low >= b.Low && a.High <= b.High }

// valuesOf is all that a kind holds.
func valuesOf(k ir.Kind, signed bool) Interval {
	switch {
	case k.Bits() == 64:
		return anything
	case signed:
		return Interval{-1 << (k.Bits() - 1), 1<<(k.Bits()-1) - 1}
	}
	return Interval{0, int64(k.Ones())}
}

// read gives the values of an integer of kind k when it is read as signed, or as unsigned.
func (a Interval) read(k ir.Kind, signed bool) Interval {
	all := valuesOf(k, signed)
	if k.Bits() < 64 {
		turns := (a.Low - all.Low) >> k.Bits() << k.Bits()
		a = Interval{a.Low - turns, a.High - turns}
	} else if !signed && a.Low < 0 {
		return anything
	}
	if !a.within(all) {
		return all
	}
	return a
}

// Intervals holds one for each integer of a function.
type Intervals struct {
	*ir.Func
	of []Interval
}

// maxIntervalSweeps is how long the phis of loops may go on growing.
const maxIntervalSweeps = 5

// FindIntervals starts each loop from its first values, and rounds what grows up to the next type.
// If ids is not nil, it gives the greatest value of an id, or a negative number.
func FindIntervals(f *ir.Func, dom *ir.DomTree, ids func(ir.WorkItem) int64) *Intervals {
	s := &Intervals{f, make([]Interval, len(f.Insts))}
	seen := make([]bool, len(f.Insts))
	for v := range ir.Value(len(f.Insts)) {
		if s.of[v] = anything; f.Op(v).Is(ir.Floating) {
			s.of[v], seen[v] = s.ofLeaf(v, ids), true
		}
	}
	for sweep, grew := 0, true; grew; sweep++ {
		grew = false
		for _, b := range dom.Order {
			header := isRejoined(f, dom, b)
			for _, v := range f.Blocks[b].Code {
				if !f.Type(v).Kind().IsInt() {
					continue
				}
				now := anything
				if f.Op(v) != ir.OpPhi {
					now = s.compute(v)
				} else if !header || sweep < maxIntervalSweeps {
					now = s.ofPhi(v, seen)
				}
				if header && f.Op(v) == ir.OpPhi && seen[v] {
					now = s.of[v].grownTo(now)
				}
				grew = grew || header && f.Op(v) == ir.OpPhi && (now != s.of[v] || !seen[v])
				s.of[v], seen[v] = now, true
			}
		}
	}
	return s
}

func (a Interval) grownTo(b Interval) Interval {
	for _, width := range [...]int{0, 7, 8, 15, 16, 31, 32, 61} {
		if b.High > a.High && b.High < 1<<width {
			a.High = 1<<width - 1
		}
		if b.Low < a.Low && b.Low >= -1<<width {
			a.Low = -1 << width
		}
	}
	return a.hull(b)
}

func (s *Intervals) ofLeaf(v ir.Value, ids func(ir.WorkItem) int64) Interval {
	if s.Op(v) == ir.OpWorkItem && ids != nil {
		if last := ids(ir.WorkItem(s.Inst(v).Aux)); last >= 0 {
			return Interval{0, last}
		}
	}
	t := s.Type(v)
	if op := s.Op(v); op != ir.OpConst && op != ir.OpConstVector || !t.Kind().IsInt() {
		return anything
	}
	all := Interval{farthest, -farthest}
	for lane := range t.Lanes() {
		c, _ := s.ConstLane(v, lane)
		all = all.hull(Interval{t.Kind().Signed(c), t.Kind().Signed(c)})
	}
	return all.bounded()
}

func (a Interval) bounded() Interval {
	if a.Low <= -farthest || a.High >= farthest {
		return anything
	}
	return a
}

func (s *Intervals) ofPhi(phi ir.Value, seen []bool) Interval {
	all, first := anything, true
	for _, x := range s.Args(phi) {
		if first && seen[x] {
			all, first = s.of[x], false
		} else if seen[x] {
			all = either(s.Type(phi).Kind(), all, s.of[x])
		}
	}
	return all
}

// either joins two intervals in whichever reading keeps them closer.
func either(k ir.Kind, a, b Interval) Interval {
	signed, unsigned := a.read(k, true).hull(b.read(k, true)), a.read(k, false).hull(b.read(k, false))
	if unsigned.Span() < signed.Span() {
		return unsigned
	}
	return signed
}

// Of bounds an integer when it is read as signed, or as unsigned. Nothing is known of a 64-bit one whose bounds are 2⁶² apart.
func (s *Intervals) Of(v ir.Value, signed bool) Interval {
	return s.of[v].read(s.Type(v).Kind(), signed)
}

// fits reports whether v is the extension of a value of a narrower kind.
func (s *Intervals) fits(v ir.Value, k ir.Kind, signed bool) bool {
	return s.Of(v, true).within(valuesOf(k, signed)) || !signed && s.Of(v, false).within(valuesOf(k, false))
}

// readsSigned marks the operations whose result depends on their operands being read as signed.
var readsSigned = [ir.NumOps]bool{
	ir.OpSExt: true, ir.OpShrS: true, ir.OpMinS: true, ir.OpMaxS: true, ir.OpAbs: true,
	ir.OpDivS: true, ir.OpRemS: true, ir.OpLtS: true, ir.OpLeS: true,
}

func (s *Intervals) compute(v ir.Value) Interval {
	op, args, k := s.Op(v), s.Args(v), s.Type(v).Kind()
	switch op {
	case ir.OpSelect:
		return either(k, s.given(args[0], true, args[1]), s.given(args[0], false, args[2]))
	case ir.OpTrunc, ir.OpSplat, ir.OpExtract:
		return s.of[args[0]]
	case ir.OpShuffle:
		return either(k, s.of[args[0]], s.of[args[1]])
	case ir.OpSExt, ir.OpZExt:
		return s.Of(args[0], readsSigned[op])
	case ir.OpClz, ir.OpCtz, ir.OpPopcount:
		return Interval{0, int64(k.Bits())}
	case ir.OpAbs:
		x := s.Of(args[0], true)
		return Interval{0, max(x.High, -x.Low)}.bounded()
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		return wrapping(op, s.of[args[0]], s.of[args[1]])
	case ir.OpShl:
		if count := s.Of(args[1], false); count.within(Interval{0, int64(min(k.Bits(), 60) - 1)}) {
			return wrapping(ir.OpMul, s.of[args[0]], Interval{1 << count.Low, 1 << count.High})
		}
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return s.bitwise(op, args[0], args[1])
	case ir.OpShrS, ir.OpShrU, ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU, ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		return ordered(op, k, s.Of(args[0], readsSigned[op]), s.Of(args[1], readsSigned[op]))
	}
	return anything
}

func wrapping(op ir.Op, x, y Interval) Interval {
	switch {
	case x == anything || y == anything:
		return anything
	case op == ir.OpAdd:
		return Interval{x.Low + y.Low, x.High + y.High}.bounded()
	case op == ir.OpSub:
		return Interval{x.Low - y.High, x.High - y.Low}.bounded()
	case float64(max(x.High, -x.Low))*float64(max(y.High, -y.Low)) >= farthest/2:
		return anything
	}
	a, b, c, d := x.Low*y.Low, x.Low*y.High, x.High*y.Low, x.High*y.High
	return Interval{min(a, b, c, d), max(a, b, c, d)}
}

func (s *Intervals) bitwise(op ir.Op, a, b ir.Value) Interval {
	x, y := s.Of(a, true), s.Of(b, true)
	if k := s.Type(a).Kind(); k.Bits() < 64 && (x == valuesOf(k, true) || y == valuesOf(k, true)) {
		x, y = s.Of(a, false), s.Of(b, false)
	}
	if op == ir.OpAnd && (x.Low >= 0 || y.Low >= 0) {
		limit := func(a Interval) int64 {
			if a.Low < 0 {
				return math.MaxInt64
			}
			return a.High
		}
		return Interval{0, min(limit(x), limit(y))}
	}
	both := x.hull(y)
	top := int64(1) << bits.Len64(uint64(max(both.High, ^both.Low)))
	if both.Low >= 0 {
		return Interval{0, top - 1}.bounded()
	}
	return Interval{-top, top - 1}.bounded()
}

// ordered takes operands in the reading of the operation.
func ordered(op ir.Op, k ir.Kind, x, y Interval) Interval {
	switch op {
	case ir.OpShrS, ir.OpShrU:
		switch {
		case !y.within(Interval{0, int64(k.Bits() - 1)}):
		case x != anything:
			return Interval{min(x.Low>>y.Low, x.Low>>y.High), max(x.High>>y.Low, x.High>>y.High)}
		case op == ir.OpShrU && y.Low > 3:
			return Interval{0, int64(uint64(math.MaxUint64) >> y.Low)}
		case y.Low > 3:
			return Interval{math.MinInt64 >> y.Low, math.MaxInt64 >> y.Low}
		}
	case ir.OpMinU:
		if x == anything || y == anything {
			return Interval{0, min(x.High, y.High)}.bounded()
		}
		fallthrough
	case ir.OpMinS:
		return Interval{min(x.Low, y.Low), min(x.High, y.High)}.bounded()
	case ir.OpMaxS, ir.OpMaxU:
		return Interval{max(x.Low, y.Low), max(x.High, y.High)}.bounded()
	case ir.OpDivS, ir.OpDivU:
		if x != anything && y.Low > 0 {
			return Interval{min(x.Low/y.Low, x.Low/y.High), max(x.High/y.Low, x.High/y.High)}
		}
	case ir.OpRemS, ir.OpRemU:
		if y.Low > 0 && (x.Low >= 0 || op == ir.OpRemU) {
			return Interval{0, y.High - 1}
		} else if y.Low > 0 {
			return Interval{1 - y.High, y.High - 1}
		}
	}
	return anything
}

// given is the interval of a selection's arm, which may be what the condition compares, or one step from that.
func (s *Intervals) given(c ir.Value, truth bool, arm ir.Value) Interval {
	op := s.Op(c)
	if op < ir.OpLtS || op > ir.OpLeU || !s.Type(s.Arg(c, 0)).Kind().IsInt() {
		return s.of[arm]
	}
	less, more := s.Arg(c, 0), s.Arg(c, 1)
	if !truth {
		op, less, more = opposites[op], more, less
	}
	x, y := s.Of(less, readsSigned[op]), s.Of(more, readsSigned[op])
	gap := int64(0)
	if op == ir.OpLtS || op == ir.OpLtU {
		gap = 1
	}
	if x == anything || y == anything || x.Low+gap > y.High {
		return s.of[arm]
	}
	oldLess, oldMore := s.of[less], s.of[more]
	s.of[less], s.of[more] = Interval{x.Low, min(x.High, y.High-gap)}, Interval{max(y.Low, x.Low+gap), y.High}
	known := s.of[arm]
	if arm != less && arm != more && s.Op(arm).Is(ir.Lanewise) && s.Op(arm) != ir.OpSelect {
		known = s.compute(arm)
	}
	s.of[less], s.of[more] = oldLess, oldMore
	return known
}
