package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// counter runs the part of a loop that decides one exit, if that part depends on constants alone.
type counter struct {
	f     *ir.Func
	loop  *ir.Loop
	steps []countStep // operands come before their users, but for those of phis
}

type countStep struct {
	v    ir.Value
	args [3]int
	bits uint64
}

const maxCountSteps = 32

// add returns the step that computes v, or -1.
func (c *counter) add(v ir.Value, depth int) int {
	if i := slices.IndexFunc(c.steps, func(s countStep) bool { return s.v == v }); i >= 0 {
		return i
	}
	in, step := c.f.Inst(v), countStep{v: v}
	ok := !in.Type.IsVector() && depth+len(c.steps) < maxCountSteps
	switch {
	case !ok:
	case in.Op == ir.OpPhi && in.Block == c.loop.Header:
		step.bits, ok = c.f.ConstBits(c.f.Arg(v, fromPreheader))
	case in.Op.Is(ir.Lanewise):
		for i, a := range c.f.Args(v) {
			if step.args[i] = c.add(a, depth+1); step.args[i] < 0 {
				return -1
			}
		}
	default:
		step.bits, ok = c.f.ConstBits(v)
	}
	if !ok {
		return -1
	}
	c.steps = append(c.steps, step)
	return len(c.steps) - 1
}

// count returns how often the loop goes round before block b leaves it, if that is at most limit.
func (c *counter) count(b ir.BlockID, limit int) (int, bool) {
	f := c.f
	c.steps = c.steps[:0]
	test := c.add(condition(f, b), 0)
	if test < 0 {
		return 0, false
	}
	for i := 0; i < len(c.steps); i++ {
		if v := c.steps[i].v; f.Op(v) == ir.OpPhi {
			next := c.add(f.Arg(v, fromLatch), 0)
			if next < 0 {
				return 0, false
			}
			c.steps[i].args[0] = next
		}
	}
	staysIfTrue := c.loop.Contains(f.Blocks[b].Succs[0])
	for trips := 0; trips <= limit; trips++ {
		var bits [maxCountSteps]uint64
		for i, s := range c.steps {
			if bits[i] = s.bits; f.Op(s.v).Is(ir.Lanewise) {
				bits[i] = ir.Eval(f.Op(s.v), f.Type(s.v).Kind(), f.Type(f.Arg(s.v, 0)).Kind(), bits[s.args[0]], bits[s.args[1]], bits[s.args[2]])
			}
		}
		if (bits[test] != 0) != staysIfTrue {
			return trips, true
		}
		for i := range c.steps {
			if s := &c.steps[i]; f.Op(s.v) == ir.OpPhi {
				s.bits = bits[s.args[0]]
			}
		}
	}
	return 0, false
}

// exitTests lists the blocks that may leave a shaped loop and run once in every
// trip, and reports whether there are other ways out.
func exitTests(f *ir.Func, dom *ir.DomTree, loops *ir.LoopTree, l *ir.Loop) (tests []ir.BlockID, others bool) {
	latch := f.Blocks[l.Header].Preds[fromLatch]
	for _, b := range l.Blocks {
		if exitOf(f, l, b) == ir.NoBlock {
			continue
		}
		if loops.Of(b) == l && dom.Dominates(b, latch) {
			tests = append(tests, b)
		} else {
			others = true
		}
	}
	return tests, others
}
