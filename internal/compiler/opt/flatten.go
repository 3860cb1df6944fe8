package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// flattener turns branches around a little pure code into selections, and two
// tests with a common outcome into one. Work-items that disagree would run both
// sides anyway, and this saves their masks. A branch that they all agree on
// costs little, so it mostly stays.
type flattener struct {
	*ir.Func
	variance
	melds bool // see meld.go and mirror.go
}

// The most that the code made unconditional may cost.
const (
	maxVaryingCost = 12
	maxUniformCost = 3
	tooCostly      = 1 << 20
)

func flatten(u *unit) bool {
	if len(u.Blocks) < 3 {
		return false
	}
	dom := ir.Dominators(u.Func)
	f, changed := flattener{u.Func, guessVariance(u, dom), !u.facts.Alone}, false
	for _, b := range slices.Backward(dom.Order) {
		for condition(f.Func, b) != ir.None && (f.selectSides(b) || f.joinTests(b, 0) || f.joinTests(b, 1)) {
			changed = true
			// Only a short block can be a side of the next branch out.
			if next := follower(f.Func, b); next != ir.NoBlock && len(f.Blocks[next].Code) <= 2*maxVaryingCost {
				absorb(f.Func, b)
			}
		}
	}
	if changed {
		f.Resolve()
	}
	return changed
}

// cost is that of running a block whatever its only predecessor's branch says.
func (f *flattener) cost(b ir.BlockID) int {
	block := &f.Blocks[b]
	if len(block.Preds) != 1 || block.Cold || len(block.Code) > 2*maxVaryingCost {
		return tooCostly
	}
	total := 0
	for _, v := range block.Code[:len(block.Code)-1] {
		switch in := f.Inst(v); {
		case in.Op == ir.OpAlias:
		case !isSpeculable(in.Op):
			return tooCostly
		case in.Op.Is(ir.Lanewise):
			total += in.Type.Lanes()
		}
	}
	return total
}

// isSpeculable reports whether an operation is harmless and quick where it is not wanted.
func isSpeculable(op ir.Op) bool {
	return op.Is(ir.Pure) && (op < ir.OpDivS || op > ir.OpRemU) && op != ir.OpFDiv && op != ir.OpSqrt
}

// speculate moves the code of side, but for its terminator, to the end of the builder's block.
func (f *flattener) speculate(b *ir.Builder, side ir.BlockID) {
	code := f.Blocks[side].Code
	for _, v := range code[:len(code)-1] {
		f.Append(b.At, v)
	}
}

// chooser emits c ? x : y.
type chooser func(b *ir.Builder, c, x, y ir.Value) ir.Value

// selectOperands makes the phis of join take from keep what they took from one of two predecessors, as c says.
func (f *flattener) selectOperands(b *ir.Builder, c ir.Value, join, ifTrue, ifFalse, keep ir.BlockID, choose chooser) {
	i, j, k := f.PredIndex(join, ifTrue), f.PredIndex(join, ifFalse), f.PredIndex(join, keep)
	for _, phi := range f.Phis(join) {
		chosen := choose(b, c, f.Find(f.Arg(phi, i)), f.Find(f.Arg(phi, j)))
		f.Args(phi)[k] = chosen
	}
}

// selectOnce is a selection that absorbs a nested one with the same alternative, since masks are cheaper than blends.
func selectOnce(b *ir.Builder, c, x, y ir.Value) ir.Value {
	isNested := func(v, alternative ir.Value) bool {
		return b.Op(v) == ir.OpSelect && b.Inst(v).Block == b.At && b.Type(b.Arg(v, 0)) == ir.TBool && b.Find(b.Arg(v, 2)) == alternative
	}
	switch {
	case isNested(x, y):
		c, x = b.Binary(ir.OpAnd, c, b.Arg(x, 0)), b.Arg(x, 1)
	case isNested(y, x):
		c, x, y = b.Binary(ir.OpAnd, b.Not(c), b.Arg(y, 0)), b.Arg(y, 1), x
	}
	return b.Select(c, x, y)
}

// sidesOf returns the join of a diamond or triangle that starts at b, or NoBlock,
// and the last block before it on each side. That is b for a side with none.
func sidesOf(f *ir.Func, b ir.BlockID) (ends [2]ir.BlockID, join ir.BlockID) {
	var joins [2]ir.BlockID
	for i, side := range f.Blocks[b].Succs {
		ends[i], joins[i] = b, side
		if block := &f.Blocks[side]; len(block.Preds) == 1 && len(block.Succs) == 1 {
			ends[i], joins[i] = side, block.Succs[0]
		}
	}
	if joins[0] != joins[1] {
		return ends, ir.NoBlock
	}
	return ends, joins[0]
}

// selectSides flattens a diamond or a triangle that starts at b.
func (f *flattener) selectSides(b ir.BlockID) bool {
	ends, join := sidesOf(f.Func, b)
	if join == ir.NoBlock {
		return false
	}
	melded, cost := f.melds && f.meld(b, ends), 0
	for _, side := range ends {
		if side != b {
			cost += f.cost(side)
		}
	}
	tooDear := cost > maxVaryingCost || !f.varies(f.Find(condition(f.Func, b))) && (cost > maxUniformCost || slices.ContainsFunc(f.Phis(join), f.varies))
	choose := selectOnce
	if cost > maxVaryingCost && f.melds && f.varies(f.Find(condition(f.Func, b))) {
		if m := f.findMirror(b, ends, join); m != nil {
			choose, melded = m.choose, true
		}
	}
	if tooDear && !melded {
		return false
	}
	f.mergeSides(b, ends, join, choose)
	return true
}

// mergeSides runs both sides of b's branch in b itself.
func (f *flattener) mergeSides(b ir.BlockID, ends [2]ir.BlockID, join ir.BlockID, choose chooser) {
	c := f.Find(condition(f.Func, b))
	build := reopen(f.Func, b)
	for _, side := range ends {
		if side != b {
			f.speculate(&build, side)
		}
	}
	f.selectOperands(&build, c, join, ends[0], ends[1], ends[0], choose)
	f.Blocks[join].Preds[f.PredIndex(join, ends[0])] = ir.NoBlock
	f.RemovePreds(join, func(p ir.BlockID) bool { return p == ends[1] })
	f.Blocks[join].Preds[f.PredIndex(join, ir.NoBlock)] = b
	for _, side := range ends {
		if side != b {
			f.Blocks[side] = ir.Block{}
		}
	}
	build.Raw(ir.OpJump, ir.TVoid, 0, 0)
	f.Blocks[b].Succs = append(f.Blocks[b].Succs[:0], join)
}

// maxJoinedPhis bounds the selections that joining two tests may need.
const maxJoinedPhis = 2

// joinTests merges the test on one side of b's branch into it, if they share a successor.
func (f *flattener) joinTests(b ir.BlockID, side int) bool {
	second, common := f.Blocks[b].Succs[side], f.Blocks[b].Succs[1-side]
	shared := slices.Index(f.Blocks[second].Succs, common)
	if shared < 0 || len(f.Blocks[second].Succs) != 2 || f.cost(second) > maxVaryingCost {
		return false
	}
	c, d := f.Find(condition(f.Func, b)), f.Find(condition(f.Func, second))
	if !f.varies(c) || !f.varies(d) || differingPhis(f.Func, common, b, second) > maxJoinedPhis {
		return false
	}
	build := reopen(f.Func, b)
	f.speculate(&build, second)
	sides := [2]ir.BlockID{b, b}
	sides[side] = second
	f.selectOperands(&build, c, common, sides[0], sides[1], second, selectOnce)
	// The result keeps the second test's successors: c is true where it alone decides for the first of them.
	if side == shared {
		c = build.Not(c)
	}
	op := [2]ir.Op{ir.OpOr, ir.OpAnd}[shared]
	build.Raw(ir.OpBranch, ir.TVoid, 0, 0, build.Binary(op, c, d))
	f.RemovePreds(common, func(p ir.BlockID) bool { return p == b })
	f.MoveSuccs(second, b)
	f.Blocks[second] = ir.Block{}
	return true
}

// splitExits makes two tests of a loop's "uniform && varying", so that the first stays out of the masks.
func splitExits(u *unit) bool {
	f := u.Func
	if !contains(f, func(in *ir.Inst) bool { return in.Op == ir.OpBranch && f.Op(condition(f, in.Block)) == ir.OpAnd }) {
		return false
	}
	dom := ir.Dominators(f)
	loops, guess, changed := ir.FindLoops(f, dom), guessVariance(u, dom), false
	for _, b := range dom.Order {
		c, l := condition(f, b), loops.Of(b)
		if l == nil || f.Op(c) != ir.OpAnd || l.Contains(f.Blocks[b].Succs[1]) {
			continue
		}
		uniform, varying := f.Arg(c, 0), f.Arg(c, 1)
		if guess.varies(uniform) {
			uniform, varying = varying, uniform
		}
		if guess.varies(uniform) || !guess.varies(varying) {
			continue
		}
		f.SetArgs(f.Terminator(b), varying)
		second := f.SplitBlock(b, len(f.Blocks[b].Code)-1)
		exit, first := f.Blocks[second].Succs[1], reopen(f, b)
		first.Raw(ir.OpBranch, ir.TVoid, 0, 0, uniform)
		repeatPhiOperands(f, exit, second)
		f.AddEdge(b, exit)
		changed = true
	}
	return changed
}
