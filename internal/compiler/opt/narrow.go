package opt

import (
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// C computes bytes and shorts as ints, which in lanes takes two or four times the registers.
// An operation can have half its width if its users need only the low half, or if its values are
// known to be that small. Such operations that feed each other are halved together, if
// that saves more than the conversions at their edges cost: from 64 bits to 32, then 16, then 8.

type narrower struct {
	*Intervals
	unit     *unit
	dom      *ir.DomTree
	variance variance
	from, to ir.Kind

	data   []bool  // the value depends on what lanes load, so spmd has no use for its form
	needed []uint8 // the low bits that its users look at
	forms  []ir.Op // what it would be at half the width, or OpInvalid
}

func narrow(u *unit) bool {
	changed := false
	for from := ir.I64; from > ir.I8; from-- {
		if !mayNarrow(u.Func, from) {
			continue
		}
		dom := ir.Dominators(u.Func)
		n := narrower{Intervals: FindIntervals(u.Func, dom, u.facts.LastID), unit: u, dom: dom, from: from, to: from - 1}
		n.findData()
		n.findNeeded()
		if n.choose() {
			n.rewrite()
			tidy(u)
			changed = true
		}
	}
	return changed
}

// mayNarrow spares most kernels the search: it looks for data of a smaller kind.
func mayNarrow(f *ir.Func, from ir.Kind) bool {
	limit := min(from-1, ir.I32)
	return contains(f, func(in *ir.Inst) bool { return in.Type.Kind().IsInt() && in.Type.Kind() <= limit }) &&
		contains(f, func(in *ir.Inst) bool {
			return in.Type.Kind() == from && in.Op.Is(ir.Lanewise) && !in.Op.Is(ir.Converts)
		})
}

func (n *narrower) findData() {
	n.variance, n.data = guessVariance(n.unit, n.dom), make([]bool, len(n.Insts))
	for range 2 { // for what comes round loops
		for _, b := range n.dom.Order {
			for _, v := range n.Blocks[b].Code {
				loaded := n.Op(v) == ir.OpLoad && (n.variance.varies(v) || n.Type(v).IsVector())
				n.data[v] = loaded || slices.ContainsFunc(n.Args(v), func(x ir.Value) bool { return n.data[x] })
			}
		}
	}
}

func (n *narrower) findNeeded() {
	n.needed = make([]uint8, len(n.Insts))
	for sweep, grew := 0, true; grew; sweep++ {
		grew = false
		for _, b := range slices.Backward(n.dom.Order) {
			for _, v := range slices.Backward(n.Blocks[b].Code) {
				for i, x := range n.Args(v) {
					need := uint8(n.Type(x).Kind().Bits())
					if n.Op(v) != ir.OpPhi || sweep < maxIntervalSweeps {
						need = uint8(min(int(need), n.neededOf(v, i)))
					}
					if need > n.needed[x] {
						n.needed[x], grew = need, grew || n.Op(v) == ir.OpPhi
					}
				}
			}
		}
	}
}

// neededOf is how many low bits of an operand decide those of v that are needed.
func (n *narrower) neededOf(v ir.Value, operand int) int {
	own := int(n.needed[v])
	if !n.Type(v).Kind().IsInt() {
		return 64
	}
	switch op := n.Op(v); op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpOr, ir.OpXor, ir.OpPhi, ir.OpTrunc, ir.OpSExt, ir.OpZExt:
		return own
	case ir.OpSelect:
		return max(own, 1)
	case ir.OpAnd:
		if mask, ok := n.ConstBits(n.Arg(v, 1-operand)); ok {
			return min(own, bits.Len64(mask))
		}
		return own
	case ir.OpShl, ir.OpShrS, ir.OpShrU:
		if count, ok := n.ConstBits(n.Arg(v, 1)); operand == 0 && op == ir.OpShl {
			return own
		} else if operand == 0 && ok && count < 64 {
			return own + int(count)
		}
	}
	return 64
}

// unsignedForms gives what an operation is for operands that have no sign.
var unsignedForms = [ir.NumOps]ir.Op{
	ir.OpShrS: ir.OpShrU, ir.OpMinS: ir.OpMinU, ir.OpMaxS: ir.OpMaxU, ir.OpDivS: ir.OpDivU, ir.OpRemS: ir.OpRemU,
	ir.OpLtS: ir.OpLtU, ir.OpLeS: ir.OpLeU,
	ir.OpShrU: ir.OpShrU, ir.OpMinU: ir.OpMinU, ir.OpMaxU: ir.OpMaxU, ir.OpDivU: ir.OpDivU, ir.OpRemU: ir.OpRemU,
	ir.OpLtU: ir.OpLtU, ir.OpLeU: ir.OpLeU, ir.OpEq: ir.OpEq, ir.OpNe: ir.OpNe,
}

// formOf returns the operation that gives v at half the width, or OpInvalid.
func (n *narrower) formOf(v ir.Value) ir.Op {
	op, t := n.Op(v), n.Type(v)
	if op.Is(ir.Compares) {
		t = n.Type(n.Arg(v, 0))
	}
	if t.Kind() != n.from || !n.data[v] || n.unit.facts.Alone && !t.IsVector() {
		return ir.OpInvalid
	}
	width := n.to.Bits()
	lowHalf := int(n.needed[v]) <= width || n.fits(v, n.to, true) || n.fits(v, n.to, false)
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect, ir.OpPhi:
	case ir.OpMul:
		lowHalf = lowHalf && n.to != ir.I8 // processors do not multiply bytes
	case ir.OpShl:
		lowHalf = lowHalf && n.shiftsWithin(v)
	case ir.OpShrS, ir.OpShrU:
		if !n.shiftsWithin(v) {
			return ir.OpInvalid
		} else if n.neededOf(v, 0) <= width {
			return ir.OpShrU
		}
		return n.exactForm(op, n.Args(v)[:1])
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		if divisor, ok := n.ConstInt(n.Arg(v, 1)); n.to == ir.I8 || !ok || divisor <= 0 {
			return ir.OpInvalid
		}
		fallthrough
	default:
		return n.exactForm(op, n.Args(v))
	}
	if !lowHalf {
		return ir.OpInvalid
	}
	return op
}

// shiftsWithin reports whether a shift's count suits half the width. Only words have a count for each lane.
func (n *narrower) shiftsWithin(shift ir.Value) bool {
	count := n.Arg(shift, 1)
	return n.Of(count, false).within(Interval{0, int64(n.to.Bits() - 1)}) &&
		(n.to == ir.I32 || n.Op(count) == ir.OpConst || !n.variance.varies(count) && !n.Type(count).IsVector())
}

// exactForm is for the operations that look at whole operands.
func (n *narrower) exactForm(op ir.Op, operands []ir.Value) ir.Op {
	allFit := func(signed bool) bool {
		return !slices.ContainsFunc(operands, func(x ir.Value) bool { return !n.fits(x, n.to, signed) })
	}
	switch {
	case (readsSigned[op] && !op.Is(ir.Converts) || op == ir.OpEq || op == ir.OpNe) && allFit(true):
		return op
	case unsignedForms[op] != ir.OpInvalid && allFit(false):
		return unsignedForms[op]
	}
	return ir.OpInvalid
}

func (n *narrower) each(visit func(ir.Value)) {
	for _, b := range n.dom.Order {
		for _, v := range n.Blocks[b].Code {
			visit(v)
		}
	}
}

// rewrite puts the extension of a narrow twin in the place of each chosen value. Folding then cancels the inner conversions.
func (n *narrower) rewrite() {
	r := rebuilder{Builder: ir.Builder{Func: n.Func}}
	halve := func(b *ir.Builder, x ir.Value) ir.Value {
		if x = b.Find(x); b.Type(x).Kind() != n.from {
			return x
		}
		return b.Convert(ir.OpTrunc, n.to, x)
	}
	extend := func(v, twin ir.Value) {
		if n.Type(v).Kind() == n.from && n.fits(v, n.to, true) && !n.fits(v, n.to, false) {
			twin = r.Raw(ir.OpSExt, n.Type(v), 0, 0, twin)
		} else if n.Type(v).Kind() == n.from {
			twin = r.Raw(ir.OpZExt, n.Type(v), 0, 0, twin)
		}
		n.Replace(v, twin)
	}
	var phis [][2]ir.Value
	for _, b := range n.dom.Order {
		extended := len(phis)
		for _, v := range r.open(b) {
			for ; n.Op(v) != ir.OpPhi && extended < len(phis); extended++ {
				extend(phis[extended][0], phis[extended][1])
			}
			r.take(v)
			t := n.Type(v)
			if t.Kind() == n.from {
				t = t.WithKind(n.to)
			}
			switch form := n.forms[v]; form {
			case ir.OpInvalid:
				r.keep(v)
			case ir.OpPhi:
				phis = append(phis, [2]ir.Value{v, r.Raw(ir.OpPhi, t, 0, 0, n.Args(v)...)})
			default:
				args := slices.Clone(n.Args(v))
				for i, x := range args {
					args[i] = halve(&r.Builder, x)
				}
				extend(v, r.Emit(form, t, 0, 0, args...))
			}
		}
	}
	for _, pair := range phis {
		twin := pair[1]
		for i, pred := range n.Blocks[n.Inst(twin).Block].Preds {
			beforeEnd(n.Func, pred, func(b *ir.Builder) {
				half := halve(b, b.Arg(twin, i))
				b.Args(twin)[i] = half
			})
		}
	}
	n.Resolve()
}
