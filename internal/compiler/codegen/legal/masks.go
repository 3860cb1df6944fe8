package legal

// A mask is laid out like data of some width, and costs instructions to bring to
// another. A comparison has the width of its operands. Masks that are made from
// each other, through logic and phis, form a class with one width: the one most
// wanted by the comparisons that feed the class and the data that it guards.

import (
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

const defaultWidth = 4

type vote struct {
	mask  ir.Value
	block ir.BlockID
	width uint8
}

// chooseWidths sets the width of each mask that is not a comparison of data. For
// data it sets the smallest lane size to which a use widens it, or 1 if one does not.
func (l *legaliser) chooseWidths(dom *ir.DomTree) {
	src := l.src
	l.width, l.class = zeros(l.width, len(src.Insts)), zeros(l.class, len(src.Insts))
	var flexible []ir.Value
	var votes []vote
	for _, b := range dom.Order {
		for _, v := range src.Blocks[b].Code {
			free := l.isFlexible(v)
			if free {
				flexible = append(flexible, v)
			}
			for _, a := range src.Args(v) {
				switch t := src.Type(a); {
				case !t.IsVector() || src.Op(a).Is(ir.Floating):
				case t.Kind() != ir.Bool:
					l.noteWidening(v, a)
				case free && l.isFlexible(a):
					l.class.unite(v, a)
				case free:
					votes = append(votes, vote{v, b, uint8(src.Type(src.Arg(a, 0)).Kind().Size())})
				case l.isFlexible(a) && l.guardedSize(v) > 0:
					votes = append(votes, vote{a, b, uint8(l.guardedSize(v))})
				}
			}
		}
	}
	l.elect(dom, flexible, votes)
}

func (l *legaliser) noteWidening(use, data ir.Value) {
	size := uint8(1)
	if op := l.src.Op(use); op.Is(ir.Converts) && op != ir.OpBitcast {
		size = uint8(l.src.Type(use).Kind().Size())
	}
	if l.width[data] == 0 || size < l.width[data] {
		l.width[data] = size
	}
}

func (l *legaliser) isFlexible(v ir.Value) bool {
	in := &l.src.Insts[v]
	return isMask(in.Type) && (!in.Op.Is(ir.Compares) || isMask(l.src.Type(l.src.Arg(v, 0))))
}

// guardedSize is the lane size of the data for which an instruction uses a mask, or 0.
func (l *legaliser) guardedSize(v ir.Value) int {
	t := l.src.Type(v)
	if args := l.src.Args(v); t == ir.TVoid {
		t = l.src.Type(args[len(args)-2])
	}
	if !t.IsVector() {
		return 0
	}
	return t.Kind().Size()
}

func (l *legaliser) elect(dom *ir.DomTree, flexible []ir.Value, votes []vote) {
	usual, agreed := uint8(defaultWidth), true
	for _, v := range votes {
		usual, agreed = votes[0].width, agreed && v.width == votes[0].width
	}
	for _, v := range flexible {
		l.width[v] = usual
	}
	if agreed {
		return
	}
	loops := ir.FindLoops(l.src, dom)
	tallies := make([][4]float32, len(l.class))
	for _, v := range votes {
		weight := float32(int64(1) << min(3*loops.Depth(v.block), 24))
		if l.src.Blocks[v.block].Cold {
			weight /= 64
		}
		tallies[l.class.find(v.mask)][bits.TrailingZeros8(v.width)] += weight
	}
	for _, v := range flexible {
		most := float32(0)
		for log, weight := range tallies[l.class.find(v)] {
			if weight > most {
				most, l.width[v] = weight, 1<<log
			}
		}
	}
}

// classes is a union-find forest. A root's parent is None.
type classes []ir.Value

func (c classes) find(v ir.Value) ir.Value {
	root := v
	for c[root] != ir.None {
		root = c[root]
	}
	for v != root {
		v, c[v] = c[v], root
	}
	return root
}

func (c classes) unite(a, b ir.Value) {
	if a, b = c.find(a), c.find(b); a != b {
		c[max(a, b)] = min(a, b)
	}
}

// widthOf is a width whose layout the mask has.
func (l *legaliser) widthOf(mask []ir.Value) int {
	t := l.Type(mask[0])
	if l.maskRegs {
		return min(l.regBytes/t.Lanes(), 8)
	}
	return t.Kind().Size()
}

func (l *legaliser) resizeMask(mask []ir.Value, width int) []ir.Value {
	switch have := l.widthOf(mask); {
	case l.maskRegs:
		return l.regroup(mask, l.lanesPerPart(l.lanesIn(mask), width))
	case have != width && !slices.ContainsFunc(mask, func(m ir.Value) bool { return l.inverted(m) == ir.None }):
		// Most users of a mask take its opposite for nothing.
		return l.each(l.resizeMask(l.each(mask, l.inverted), width), l.not)
	case have < width:
		return l.convert(ir.OpSExt, ir.IntOfSize(width), mask)
	case have > width && l.saturates(ir.IntOfSize(width), l.lanesIn(mask)):
		return l.narrow(ir.OpTruncSatS, ir.IntOfSize(width), mask)
	case have > width:
		return l.convert(ir.OpTrunc, ir.IntOfSize(width), mask)
	}
	return mask
}

// logicWidth is the width at which to combine masks: the one that they share, or else their class's.
func (l *legaliser) logicWidth(v ir.Value) int {
	width := 0
	for _, a := range l.src.Args(v) {
		if row := l.parts(a); row != nil && isMask(l.src.Type(a)) {
			if width != 0 && width != l.widthOf(row) {
				return int(l.width[v])
			}
			width = l.widthOf(row)
		}
	}
	if width == 0 {
		return int(l.width[v])
	}
	return width
}

// logic splits a lanewise operation whose operands and result are masks.
func (l *legaliser) logic(v ir.Value) []ir.Value {
	op, args, width := l.src.Op(v), l.src.Args(v), l.logicWidth(v)
	x, y := l.operand(args[len(args)-2], width), l.operand(args[len(args)-1], width)
	var condition []ir.Value
	if op == ir.OpSelect {
		condition = l.condition(args[0], l.src.Type(v).Lanes(), width)
	}
	out := l.row(len(x))
	for i := range out {
		switch op {
		case ir.OpSelect:
			out[i] = l.or(l.and(condition[i], x[i]), l.and(y[i], l.not(condition[i])))
		case ir.OpEq:
			out[i] = l.not(l.xor(x[i], y[i]))
		case ir.OpNe:
			out[i] = l.xor(x[i], y[i])
		default:
			out[i] = l.binary(op, x[i], y[i])
		}
	}
	return out
}

// condition is an old mask, or an old Bool repeated, at the given width.
func (l *legaliser) condition(old ir.Value, lanes, width int) []ir.Value {
	if l.src.Type(old).Lanes() == lanes {
		return l.operand(old, width)
	}
	t, count := l.layout(ir.Bool.Vector(lanes), width)
	c := l.scalar(old)
	if l.maskRegs && l.native(ir.OpSplat, t, ir.TBool) {
		return l.repeated(l.splat(c, t.Lanes()), count)
	}
	ints := l.splat(l.to(ir.OpSExt, ir.IntOfSize(width), c), t.Lanes())
	return l.repeated(l.intsToMask(ints), count)
}

// maskToInts gives all ones or zero in lanes of the mask's own width.
func (l *legaliser) maskToInts(mask ir.Value, width int) ir.Value {
	if l.kind(mask) != ir.Bool {
		return mask
	}
	return l.to(ir.OpSExt, ir.IntOfSize(width), mask)
}

func (l *legaliser) intsToMask(ints ir.Value) ir.Value {
	if !l.maskRegs {
		return ints
	}
	return l.binaryInt(ir.OpLtS, ints, 0)
}

// extendMask is SExt or ZExt of a mask.
func (l *legaliser) extendMask(op ir.Op, to ir.Kind, old ir.Value) []ir.Value {
	mask := l.operand(old, to.Size())
	out := l.row(len(mask))
	for i, m := range mask {
		if l.maskRegs {
			out[i] = l.to(op, to, m)
		} else if out[i] = m; op == ir.OpZExt {
			out[i] = l.binaryInt(ir.OpAnd, m, 1)
		}
	}
	return out
}

// test is Any or All of a mask. Its parts are first combined into one.
func (l *legaliser) test(op ir.Op, mask []ir.Value) ir.Value {
	combine := ir.OpOr
	if op == ir.OpAll {
		combine = ir.OpAnd
	}
	m := l.reduce(combine, mask)
	t := l.Type(m)
	switch pattern, constant := l.ConstBits(m); {
	case !t.IsVector():
		return m
	case constant:
		return l.Const(ir.TBool, pattern)
	case l.native(op, ir.TBool, t):
		return l.shared(op, ir.TBool, 0, m)
	case op == ir.OpAll:
		return l.binaryInt(ir.OpEq, l.maskBits(l.single(m)), 1<<t.Lanes()-1)
	}
	return l.binaryInt(ir.OpNe, l.maskBits(l.single(m)), 0)
}

func (l *legaliser) reduce(op ir.Op, row []ir.Value) ir.Value {
	if len(row) == 1 {
		return row[0]
	}
	half := len(row) / 2
	return l.binary(op, l.reduce(op, row[:half]), l.reduce(op, row[half:]))
}

// maskBits gathers a mask of at most 64 lanes into an I64.
func (l *legaliser) maskBits(mask []ir.Value) ir.Value {
	if !l.Type(mask[0]).IsVector() {
		return l.to(ir.OpZExt, ir.I64, mask[0])
	}
	if l.maskRegs {
		mask = l.regroup(mask, l.lanesIn(mask))
	}
	all, lanes := l.Int(ir.TI64, 0), l.Type(mask[0]).Lanes()
	for i, m := range mask {
		all = l.or(all, l.binaryInt(ir.OpShl, l.shared(ir.OpMaskBits, ir.TI64, 0, m), int64(i*lanes)))
	}
	return all
}
