package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Canonicalise gives a function the form that loop transformations and spmd rely on:
//
//   - It is reducible, and every block with code is reachable.
//   - One block returns, and every block leads to it. An endless loop gains an
//     exit on a constant condition.
//   - A loop's header has two predecessors, the preheader and then the latch,
//     and they lead nowhere else.
//   - The predecessors of a block that a loop exits to all have the same innermost loop.
//   - A value is used outside its loop only by the phis of such blocks.
//
// It returns the trees of the result.
func Canonicalise(f *ir.Func) (*ir.DomTree, *ir.LoopTree) {
	f.RemoveUnreachable()
	unifyReturns(f)
	dom, loops := shapeLoops(f)
	if openEndlessLoops(f, loops) {
		unifyReturns(f)
		dom, loops = shapeLoops(f)
	}
	closeLoops(f, dom, loops)
	return dom, loops
}

func unifyReturns(f *ir.Func) bool {
	var ends []ir.BlockID
	for b := range f.Blocks {
		if block := &f.Blocks[b]; len(block.Code) > 0 && len(block.Succs) == 0 {
			ends = append(ends, ir.BlockID(b))
		}
	}
	if len(ends) < 2 {
		return false
	}
	exit := ir.Builder{Func: f, At: f.NewBlock()}
	var results []ir.Value
	for _, b := range ends {
		results = append(results, f.Args(f.Terminator(b))...)
		end := reopen(f, b)
		end.Jump(exit.At)
		exit.Pos = end.Pos
	}
	if len(results) > 0 {
		results = []ir.Value{merge(&exit, results)}
	}
	exit.Return(results...)
	return true
}

func openEndlessLoops(f *ir.Func, loops *ir.LoopTree) bool {
	changed := false
	for _, l := range loops.Loops {
		if l.Parent != nil || slices.ContainsFunc(l.Blocks, func(b ir.BlockID) bool { return exitOf(f, l, b) != ir.NoBlock }) {
			continue
		}
		latch := reopen(f, l.Latch(f))
		exit := ir.Builder{Func: f, At: f.NewBlock(), Pos: latch.Pos}
		if f.Result == ir.TVoid {
			exit.Return()
		} else {
			exit.Return(f.Undef(f.Result))
		}
		latch.Raw(ir.OpBranch, ir.TVoid, 0, 0, f.Const(ir.TBool, 1))
		f.AddEdge(latch.At, exit.At)
		changed = true
	}
	return changed
}

// exitOf is the successor of b outside the loop, or NoBlock.
func exitOf(f *ir.Func, l *ir.Loop, b ir.BlockID) ir.BlockID {
	for _, s := range f.Blocks[b].Succs {
		if !l.Contains(s) {
			return s
		}
	}
	return ir.NoBlock
}

// The positions of a shaped loop's edges among its header's predecessors and phi operands.
const (
	fromPreheader = 0
	fromLatch     = 1
)

// shapeLoops makes a function with no unreachable blocks reducible, and gives
// its loops preheaders, latches and exit blocks of their own.
func shapeLoops(f *ir.Func) (*ir.DomTree, *ir.LoopTree) {
	dom := ir.Dominators(f)
	if !isReducible(f, dom) {
		makeReducible(f, dom)
		dom = ir.Dominators(f)
	}
	loops := ir.FindLoops(f, dom)
	for _, step := range [...]func(*ir.Func, *ir.LoopTree){shapeHeaders, shapeExits} {
		blocks := len(f.Blocks)
		if step(f, loops); len(f.Blocks) > blocks {
			dom = ir.Dominators(f)
			loops = ir.FindLoops(f, dom)
		}
	}
	return dom, loops
}

func shapeHeaders(f *ir.Func, loops *ir.LoopTree) {
	for _, l := range loops.Loops {
		preheader := l.Preheader(f)
		if preheader == ir.NoBlock {
			preheader = funnel(f, l.Header, func(p ir.BlockID) bool { return !l.Contains(p) })
		}
		if latch := l.Latch(f); latch == ir.NoBlock || len(f.Blocks[latch].Succs) > 1 {
			funnel(f, l.Header, l.Contains)
		}
		if preds := f.Blocks[l.Header].Preds; preds[fromPreheader] != preheader {
			slices.Reverse(preds)
			for _, phi := range f.Phis(l.Header) {
				slices.Reverse(f.Args(phi))
			}
		}
	}
}

func shapeExits(f *ir.Func, loops *ir.LoopTree) {
	for _, b := range loops.Order {
		for i := 0; i < len(f.Blocks[b].Preds); i++ {
			l := loops.Of(f.Blocks[b].Preds[i])
			if l == nil || l.Contains(b) {
				continue
			}
			inside := func(p ir.BlockID) bool { return loops.Of(p) == l }
			if !slices.ContainsFunc(f.Blocks[b].Preds, func(p ir.BlockID) bool { return !inside(p) }) {
				break
			}
			funnel(f, b, inside)
			i--
		}
	}
}

// closeLoops passes values out of their shaped loops through phis.
func closeLoops(f *ir.Func, dom *ir.DomTree, loops *ir.LoopTree) {
	if len(loops.Loops) == 0 {
		return
	}
	uses := findUses(f, func(_ ir.Value, def, at ir.BlockID) bool {
		l := loops.Of(def)
		return l != nil && !l.Contains(at)
	})
	slices.SortStableFunc(uses, func(x, y use) int { return int(f.Arg(x.user, x.index) - f.Arg(y.user, y.index)) })
	c := closer{f: f, dom: dom, loops: loops, seen: make([]struct{ of, is ir.Value }, len(f.Blocks))}
	for _, u := range uses {
		outer := c.valueAt(f.Arg(u.user, u.index), useBlock(f, u.user, u.index))
		f.Args(u.user)[u.index] = outer
	}
}

type closer struct {
	f     *ir.Func
	dom   *ir.DomTree
	loops *ir.LoopTree
	seen  []struct{ of, is ir.Value } // for each block, what stands for the value last asked about
}

// valueAt returns what stands for v in b: a phi in the highest dominator of b that is past v's loops.
func (c *closer) valueAt(v ir.Value, b ir.BlockID) ir.Value {
	left := c.loops.Of(c.f.Inst(v).Block)
	if left.Contains(b) {
		return v
	}
	for left.Parent != nil && !left.Parent.Contains(b) {
		left = left.Parent
	}
	top := b
	for c.seen[top].of != v && !left.Contains(c.dom.Idom(top)) {
		top = c.dom.Idom(top)
	}
	if c.seen[top].of != v {
		args := make([]ir.Value, len(c.f.Blocks[top].Preds))
		for i, p := range c.f.Blocks[top].Preds {
			args[i] = c.valueAt(v, p)
		}
		c.seen[top].of, c.seen[top].is = v, c.f.AddPhi(top, c.f.Type(v), args...)
	}
	c.seen[b] = c.seen[top]
	return c.seen[b].is
}
