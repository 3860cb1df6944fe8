package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// sink moves pure code down to the side of a branch that alone uses it. What
// only cold blocks use is then computed afresh in each of them.
func sink(u *unit) bool {
	f := u.Func
	if len(f.Blocks) < 3 {
		return false
	}
	dom := ir.Dominators(f)
	loops := ir.FindLoops(f, dom)
	sinkToBranches(f, dom, loops)
	if slices.ContainsFunc(f.Blocks, func(b ir.Block) bool { return b.Cold }) && recomputeInCold(f, dom) {
		RemoveDead(f)
	}
	return true
}

func sinkToBranches(f *ir.Func, dom *ir.DomTree, loops *ir.LoopTree) {
	// sides gives each block's nearest dominator that is one side of a branch within a loop.
	sides := make([]ir.BlockID, len(f.Blocks))
	for _, b := range dom.Order[1:] {
		idom := dom.Idom(b)
		succs := f.Blocks[idom].Succs
		if sides[b] = sides[idom]; len(f.Blocks[b].Preds) != 1 || len(succs) != 2 || loops.Of(idom) != loops.Of(b) {
			continue
		}
		// Passing a branch that nearly always comes this way saves nothing, and keeps operands in registers for longer.
		if other := succs[0] + succs[1] - b; f.Blocks[b].Cold || !f.Blocks[other].Cold {
			sides[b] = b
		}
	}
	// needed is one more than the nearest block that dominates the uses seen so far.
	needed := make([]ir.BlockID, len(f.Insts))
	need := func(v ir.Value, at ir.BlockID) {
		if needed[v] != 0 {
			at = dom.Common(needed[v]-1, at)
		}
		needed[v] = at + 1
	}
	for _, b := range dom.Order {
		for _, phi := range f.Phis(b) {
			for i, a := range f.Args(phi) {
				need(a, f.Blocks[b].Preds[i])
			}
		}
	}
	arrivals := make([][]ir.Value, len(f.Blocks))
	for _, b := range slices.Backward(dom.Order) {
		for _, v := range slices.Backward(f.Blocks[b].Code[len(f.Phis(b)):]) {
			at := b
			if f.Op(v).Is(ir.Pure) && needed[v] != 0 && needed[v]-1 != b {
				side := sides[needed[v]-1]
				for l := loops.Of(side); l != nil && !l.Contains(b); l = loops.Of(side) {
					side = sides[dom.Idom(l.Header)]
				}
				if side != b && dom.Dominates(b, side) && loops.Of(side) == loops.Of(b) {
					at, f.Inst(v).Block, arrivals[side] = side, side, append(arrivals[side], v)
				}
			}
			for _, a := range f.Args(v) {
				if f.Inst(a).Block != ir.NoBlock {
					need(a, at)
				}
			}
		}
	}
	for _, b := range dom.Order {
		slices.Reverse(arrivals[b])
		code := slices.DeleteFunc(f.Blocks[b].Code, func(v ir.Value) bool { return f.Inst(v).Block != b })
		f.Blocks[b].Code = code
		f.Blocks[b].Code = slices.Insert(code, len(f.Phis(b)), arrivals[b]...)
	}
}

// maxRecomputed bounds the depth of the code that is copied for one operand.
const maxRecomputed = 16

// recomputer copies into cold blocks the pure code that no warm block needs.
type recomputer struct {
	rebuilder
	warm   []bool
	copies []ir.Value // the latest of each value
	budget int
}

func recomputeInCold(f *ir.Func, dom *ir.DomTree) bool {
	r := recomputer{rebuilder: rebuilder{Builder: ir.Builder{Func: f}}, warm: make([]bool, len(f.Insts)), copies: make([]ir.Value, len(f.Insts)), budget: countCode(f)}
	for _, b := range slices.Backward(dom.Order) {
		for _, v := range slices.Backward(f.Blocks[b].Code) {
			r.warm[v] = r.warm[v] || !f.Op(v).Is(ir.Pure)
		}
		for _, phi := range f.Phis(b) {
			for _, a := range f.Args(phi) {
				r.warm[a] = true
			}
		}
	}
	for _, b := range slices.Backward(dom.Order) {
		for _, v := range slices.Backward(f.Blocks[b].Code) {
			if r.warm[v] && !f.Blocks[b].Cold {
				for _, a := range f.Args(v) {
					r.warm[a] = true
				}
			}
		}
	}
	values := len(f.Insts)
	for _, b := range dom.Order {
		if f.Blocks[b].Cold {
			for _, v := range r.open(b) {
				if f.Op(v) != ir.OpPhi {
					r.copyOperands(v, maxRecomputed)
				}
				r.keep(v)
			}
		}
	}
	return len(f.Insts) > values
}

func (r *recomputer) copyOperands(v ir.Value, depth int) {
	for i := range r.Args(v) {
		a := r.Arg(v, i)
		in := *r.Inst(a)
		if in.Block == ir.NoBlock || r.Blocks[in.Block].Cold || r.warm[a] {
			continue
		}
		if r.Inst(r.copies[a]).Block != r.At || r.copies[a] == ir.None {
			if depth == 0 || r.budget == 0 {
				continue
			}
			r.budget--
			twin := r.New(in.Op, in.Type, in.Aux, r.Args(a)...)
			r.Inst(twin).Flags, r.Inst(twin).Pos, r.copies[a] = in.Flags, in.Pos, twin
			r.copyOperands(twin, depth-1)
			r.keep(twin)
		}
		r.Args(v)[i] = r.copies[a]
	}
}
