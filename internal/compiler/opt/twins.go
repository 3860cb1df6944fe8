package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A compiler that has turned memory into values twice over leaves loops that carry
// one value in two phis. mergeTwins finds them by assuming that two phis are equal,
// and checking that the operands of both then are.

// The most phis of one block that are compared, and the most pairs of values that one comparison meets.
const (
	maxTwinPhis  = 32
	maxTwinPairs = 16
)

func mergeTwins(u *unit) bool {
	t, changed := twins{Func: u.Func}, false
	for b := range u.Blocks {
		phis := u.Phis(ir.BlockID(b))
		if len(phis) > maxTwinPhis {
			continue
		}
		for i, phi := range phis {
			at := slices.IndexFunc(phis[:i], func(earlier ir.Value) bool {
				t.assumed = t.assumed[:0]
				return t.equal(earlier, phi)
			})
			if at >= 0 {
				u.Replace(phi, phis[at])
				changed = true
			}
		}
	}
	if changed {
		u.Resolve()
	}
	return changed
}

type twins struct {
	*ir.Func
	assumed [][2]ir.Value
}

func (t *twins) equal(x, y ir.Value) bool {
	if x, y = t.Find(x), t.Find(y); x == y || slices.Contains(t.assumed, [2]ir.Value{x, y}) {
		return true
	}
	a, b := t.Inst(x), t.Inst(y)
	if !sameOperation(a, b) || a.Block != b.Block || a.Op != ir.OpPhi && !a.Op.Is(ir.Pure) || len(t.assumed) == maxTwinPairs {
		return false
	}
	t.assumed = append(t.assumed, [2]ir.Value{x, y})
	return slices.EqualFunc(t.Args(x), t.Args(y), t.equal)
}

func sameOperation(a, b *ir.Inst) bool {
	return a.Op == b.Op && a.Type == b.Type && a.Aux == b.Aux && a.Flags == b.Flags
}
