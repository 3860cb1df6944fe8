package legal

// Bitwise logic of up to three values, as a truth table.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// TruthOf has the truth table of each input of a Formula.
var TruthOf = [3]uint8{0xF0, 0xCC, 0xAA}

// IsLogic reports whether an operation is And, Or or Xor.
func IsLogic(op ir.Op) bool { return op == ir.OpAnd || op == ir.OpOr || op == ir.OpXor }

// Formula is a tree of logic.
type Formula struct {
	Leaves     [3]ir.Value
	Count, Ops int // of the leaves, and of the operations
}

// Read returns the truth table of the logic v, or fails at a fourth leaf. It looks into the
// operations that opens admits, given what is left of the depth allowed below each operand.
func (t *Formula) Read(f *ir.Func, v ir.Value, depths [2]int, opens func(v ir.Value, depth int) bool) (uint8, bool) {
	t.Ops++
	var tables [2]uint8
	for i, a := range f.Args(v) {
		ok := true
		switch pattern, constant := f.ConstBits(a); {
		case constant && pattern == f.Type(a).Kind().Ones():
			tables[i] = 0xFF
		case IsLogic(f.Op(a)) && opens(a, depths[i]):
			tables[i], ok = t.Read(f, a, [2]int{depths[i] - 1, depths[i] - 1}, opens)
		default:
			tables[i], ok = t.leaf(a)
		}
		if !ok {
			return 0, false
		}
	}
	return uint8(ir.Eval(f.Op(v), ir.I8, ir.I8, uint64(tables[0]), uint64(tables[1]), 0)), true
}

func (t *Formula) leaf(v ir.Value) (uint8, bool) {
	i := slices.Index(t.Leaves[:t.Count], v)
	if i < 0 {
		if i = t.Count; i == len(t.Leaves) {
			return 0, false
		}
		t.Leaves[i] = v
		t.Count++
	}
	return TruthOf[i], true
}

// majority splits old logic that takes the majority of three values, or returns nil. It makes
// b ^ (a^b & b^c) of them in the order of their definitions, so that where a window
// slides over a sequence, each step finds one of its two differences made by the last.
func (l *legaliser) majority(v ir.Value) []ir.Value {
	const table, deepest = 0xE8, 2
	isAnd := func(a ir.Value) bool { return l.src.Op(a) == ir.OpAnd }
	if op := l.src.Op(v); l.maskRegs || op != ir.OpOr && op != ir.OpXor || !slices.ContainsFunc(l.src.Args(v), isAnd) {
		return nil
	}
	var formula Formula
	opens := func(a ir.Value, depth int) bool { return depth > 0 && l.src.Inst(a).Block == l.src.Inst(v).Block }
	if got, ok := formula.Read(l.src, v, [2]int{deepest, deepest}, opens); !ok || got != table {
		return nil
	}
	rows := [][]ir.Value{l.data(formula.Leaves[0]), l.data(formula.Leaves[1]), l.data(formula.Leaves[2])}
	slices.SortFunc(rows, func(x, y []ir.Value) int { return int(x[0] - y[0]) })
	out := l.row(len(rows[0]))
	for i := range out {
		a, b, c := rows[0][i], rows[1][i], rows[2][i]
		out[i] = l.xor(b, l.and(l.xor(a, b), l.xor(b, c)))
	}
	return out
}
