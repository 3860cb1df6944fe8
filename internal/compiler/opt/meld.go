package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Where both sides of a branch load from the same arrays, as in "x = c ? a[i] : a[j]", one load
// from the chosen index serves either. A gang then gathers once and not twice. What is left of
// the sides is pure, and flatten runs both. An item by itself does better to guess the branch.

// maxMeldedSize bounds each side.
const maxMeldedSize = 2 * maxVaryingCost

// meld moves the loads of the diamond at b before its branch, if all pair up, and reports whether it did.
func (f *flattener) meld(b ir.BlockID, sides [2]ir.BlockID) bool {
	c := f.Find(condition(f.Func, b))
	if sides[0] == b || sides[1] == b || !f.varies(c) {
		return false
	}
	left, right := f.loadsOf(sides[0]), f.loadsOf(sides[1])
	if len(left) == 0 || !slices.EqualFunc(left, right, f.loadAlike) {
		return false
	}
	beforeEnd(f.Func, b, func(build *ir.Builder) {
		for i, x := range left {
			y := right[i]
			f.moveUpTo(build, sides[0], x)
			f.moveUpTo(build, sides[1], y)
			build.Pos = f.Inst(x).Pos
			m := f.Inst(x).Mem()
			m.Align = min(m.Align, f.Inst(y).Mem().Align)
			both := build.Load(f.Type(x), f.chooseAddress(build, c, f.Arg(x, 0), f.Arg(y, 0)), m)
			f.Replace(x, both)
			f.Replace(y, both)
		}
	})
	return true
}

// loadsOf lists the loads of a side, or none if it has anything else that may not run regardless.
func (f *flattener) loadsOf(side ir.BlockID) (loads []ir.Value) {
	block := &f.Blocks[side]
	if block.Cold || len(block.Code) > maxMeldedSize {
		return nil
	}
	for _, v := range block.Code[:len(block.Code)-1] {
		switch in := f.Inst(v); {
		case in.Op == ir.OpLoad && in.Flags == 0:
			loads = append(loads, v)
		case in.Op != ir.OpAlias && !isSpeculable(in.Op):
			return nil
		}
	}
	return loads
}

// loadAlike reports whether two loads differ only in indexes, and would each be a gather.
func (f *flattener) loadAlike(x, y ir.Value) bool {
	p, q := f.Find(f.Arg(x, 0)), f.Find(f.Arg(y, 0))
	if f.Type(x) != f.Type(y) || f.Inst(x).Mem().Space != f.Inst(y).Mem().Space || p != q && (f.fromIDs(p) || f.fromIDs(q)) {
		return false
	}
	for p != q {
		if f.Op(p) != ir.OpIndex || f.Op(q) != ir.OpIndex || f.Inst(p).Aux != f.Inst(q).Aux {
			return false
		}
		p, q = f.Find(f.Arg(p, 0)), f.Find(f.Arg(q, 0))
	}
	return true
}

func (f *flattener) fromIDs(v ir.Value) bool { return f.comesFromIDs(f.Func, v) }

// moveUpTo takes the code of a side up to a load out of it, and gives all but the load to the builder.
func (f *flattener) moveUpTo(b *ir.Builder, side ir.BlockID, load ir.Value) {
	code := f.Blocks[side].Code
	at := slices.Index(code, load)
	for _, v := range code[:at] {
		f.Append(b.At, v)
	}
	f.Blocks[side].Code = code[at+1:]
}

// chooseAddress selects between indexes, and before they are extended, so that they stay narrow.
func (f *flattener) chooseAddress(b *ir.Builder, c, p, q ir.Value) ir.Value {
	p, q = f.Find(p), f.Find(q)
	switch op := f.Op(p); {
	case p == q:
		return p
	case op == ir.OpIndex:
		base := f.chooseAddress(b, c, f.Arg(p, 0), f.Arg(q, 0))
		return b.Index(base, f.chooseAddress(b, c, f.Arg(p, 1), f.Arg(q, 1)), f.Inst(p).Aux)
	case (op == ir.OpSExt || op == ir.OpZExt) && f.Op(q) == op && f.Type(f.Arg(p, 0)) == f.Type(f.Arg(q, 0)):
		return b.Convert(op, ir.I64, b.Select(c, f.Find(f.Arg(p, 0)), f.Find(f.Arg(q, 0))))
	}
	return b.Select(c, p, q)
}
