package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// mergeStores replaces the stores to one address that end several paths by one
// store where the paths meet. Work-items that disagree then blend values and
// store whole vectors, which costs far less than a masked store for each path.
func mergeStores(u *unit) bool {
	f, changed := u.Func, false
	if len(f.Blocks) < 3 {
		return false
	}
	if unifyReturns(f) {
		cleanFlow(u)
	}
	dom := ir.Dominators(f)
	var stores []ir.Value
	for _, b := range dom.Order {
		preds := f.Blocks[b].Preds
		if len(preds) < 2 || isRejoined(f, dom, b) {
			continue
		}
		stores = stores[:0]
		for _, p := range preds {
			if v := finalStore(f, p); v != ir.None && (len(stores) == 0 || storeAlike(f, stores[0], v)) {
				stores = append(stores, v)
			}
		}
		if len(stores) < 2 {
			continue
		}
		if len(stores) < len(preds) {
			b = funnel(f, b, func(p ir.BlockID) bool {
				v := finalStore(f, p)
				return v != ir.None && storeAlike(f, stores[0], v)
			})
		}
		storeOnce(f, b, stores)
		changed = true
	}
	if changed {
		f.Resolve()
	}
	return changed
}

// finalStore is the plain store that is the last access of a block with one successor, or None.
func finalStore(f *ir.Func, b ir.BlockID) ir.Value {
	if block := &f.Blocks[b]; len(block.Succs) == 1 && !block.Cold {
		for _, v := range slices.Backward(block.Code) {
			if in := f.Inst(v); in.Op == ir.OpStore && in.Flags == 0 {
				return v
			} else if in.Op.Is(ir.Reads | ir.Writes) {
				break
			}
		}
	}
	return ir.None
}

// maxCongruenceDepth bounds the code that computes an address on each path.
const maxCongruenceDepth = 6

func storeAlike(f *ir.Func, x, y ir.Value) bool {
	return f.Inst(x).Aux == f.Inst(y).Aux && f.Type(f.Arg(x, 1)) == f.Type(f.Arg(y, 1)) &&
		congruent(f, f.Arg(x, 0), f.Arg(y, 0), maxCongruenceDepth)
}

// congruent reports whether the same pure code computes two values from the same operands.
func congruent(f *ir.Func, x, y ir.Value, depth int) bool {
	a, b := f.Inst(x), f.Inst(y)
	return x == y || depth > 0 && a.Op.Is(ir.Pure) && sameOperation(a, b) &&
		slices.EqualFunc(f.Args(x), f.Args(y), func(x, y ir.Value) bool { return congruent(f, x, y, depth-1) })
}

// storeOnce moves the stores that end each predecessor of b to its start.
func storeOnce(f *ir.Func, b ir.BlockID, stores []ir.Value) {
	like, phis := *f.Inst(stores[0]), len(f.Phis(b))
	rest := f.Blocks[b].Code[phis:]
	f.Blocks[b].Code = f.Phis(b)
	build := ir.Builder{Func: f, At: b, Pos: like.Pos}
	value := merge(&build, operandsOf(f, stores, 1))
	build.Store(recompute(&build, operandsOf(f, stores, 0)), value, like.Mem())
	f.Blocks[b].Code = append(f.Blocks[b].Code, rest...)
	for _, v := range stores {
		f.Delete(v)
	}
}

func operandsOf(f *ir.Func, users []ir.Value, i int) []ir.Value {
	operands := make([]ir.Value, len(users))
	for k, v := range users {
		operands[k] = f.Arg(v, i)
	}
	return operands
}

// recompute emits the code that congruent values share.
func recompute(b *ir.Builder, values []ir.Value) ir.Value {
	if slices.Min(values) == slices.Max(values) {
		return values[0]
	}
	in, args := *b.Inst(values[0]), slices.Clone(b.Args(values[0]))
	for i := range args {
		args[i] = recompute(b, operandsOf(b.Func, values, i))
	}
	return b.Raw(in.Op, in.Type, in.Aux, in.Flags, args...)
}
