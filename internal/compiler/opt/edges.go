package opt

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// funnel leads the chosen predecessors of b through one new block, which it returns.
func funnel(f *ir.Func, b ir.BlockID, chosen func(ir.BlockID) bool) ir.BlockID {
	mid := f.NewBlock()
	cold := true
	for _, p := range f.Blocks[b].Preds {
		if chosen(p) {
			retarget(f, p, b, mid)
			cold = cold && f.Blocks[p].Cold
		}
	}
	f.Blocks[mid].Cold = cold || f.Blocks[b].Cold
	build := ir.Builder{Func: f, At: mid, Pos: f.Inst(f.Terminator(b)).Pos}
	var merged, args []ir.Value
	for _, phi := range f.Phis(b) {
		args = args[:0]
		for i, p := range f.Blocks[b].Preds {
			if chosen(p) {
				args = append(args, f.Arg(phi, i))
			}
		}
		merged = append(merged, merge(&build, args))
	}
	f.RemovePreds(b, chosen)
	build.Jump(b)
	for i, phi := range f.Phis(b) {
		f.AppendArg(phi, merged[i])
	}
	return mid
}

// merge returns the value that all of args are, or else a new phi of them.
func merge(b *ir.Builder, args []ir.Value) ir.Value {
	for _, a := range args[1:] {
		if a != args[0] {
			return b.Raw(ir.OpPhi, b.Type(a), 0, 0, args...)
		}
	}
	return args[0]
}

// retarget points the edge from p to old at another block. The caller updates
// the predecessors of old, and the phis of both.
func retarget(f *ir.Func, p, old, to ir.BlockID) {
	succs := f.Blocks[p].Succs
	succs[slices.Index(succs, old)] = to
	f.Blocks[to].Preds = append(f.Blocks[to].Preds, p)
}

// repeatPhiOperands gives the phis of b one more operand: the one they take from like.
func repeatPhiOperands(f *ir.Func, b, like ir.BlockID) {
	if phis := f.Phis(b); len(phis) > 0 {
		i := f.PredIndex(b, like)
		for _, phi := range phis {
			f.AppendArg(phi, f.Arg(phi, i))
		}
	}
}

// reopen removes the terminator of a block, but not its edges, and returns a builder at its end.
func reopen(f *ir.Func, b ir.BlockID) ir.Builder {
	end := f.Terminator(b)
	f.Blocks[b].Code = f.Blocks[b].Code[:len(f.Blocks[b].Code)-1]
	return ir.Builder{Func: f, At: b, Pos: f.Inst(end).Pos}
}

// beforeEnd lets emit add code to a finished block.
func beforeEnd(f *ir.Func, b ir.BlockID, emit func(*ir.Builder)) {
	end := f.Terminator(b)
	build := reopen(f, b)
	emit(&build)
	f.Append(b, end)
}

// useBlock is where operand i of v must be available: for a phi, the end of a predecessor.
func useBlock(f *ir.Func, v ir.Value, i int) ir.BlockID {
	in := f.Inst(v)
	if in.Op == ir.OpPhi {
		return f.Blocks[in.Block].Preds[i]
	}
	return in.Block
}

// use is operand number index of user.
type use struct {
	user  ir.Value
	index int
}

// findUses lists the uses of placed values in other blocks for which chosen is true.
func findUses(f *ir.Func, chosen func(v ir.Value, def, at ir.BlockID) bool) []use {
	var uses []use
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Code {
			for i, a := range f.Args(v) {
				if def, at := f.Inst(a).Block, useBlock(f, v, i); def != ir.NoBlock && def != at && chosen(a, def, at) {
					uses = append(uses, use{v, i})
				}
			}
		}
	}
	return uses
}

// scoutFrom is the number of blocks above which a shorter search is worth some unused phis.
const scoutFrom = 64

// reconnect makes each use read the latest execution of its value, or of that
// value's twin if it has one, through whatever phis that takes.
func reconnect(f *ir.Func, uses []use, twins []ir.Value) {
	vars := ir.NewVars(f)
	for b := range f.Blocks {
		vars.Seal(ir.BlockID(b))
	}
	names := make([]ir.Var, len(f.Insts)) // one more than the variable
	name := func(v ir.Value) ir.Var {
		if names[v] == 0 {
			names[v] = vars.New(f.Type(v)) + 1
			vars.Set(f.Inst(v).Block, names[v]-1, v)
			if twins != nil {
				vars.Set(f.Inst(twins[v]).Block, names[v]-1, twins[v])
			}
		}
		return names[v] - 1
	}
	// The values of one block need phis in the same places, so one of them looks for all.
	scouts := make([]ir.Value, len(f.Blocks))
	for _, u := range uses {
		v, at := f.Arg(u.user, u.index), useBlock(f, u.user, u.index)
		scout := &scouts[f.Inst(v).Block]
		if *scout = cmp.Or(*scout, v); *scout != v && len(f.Blocks) > scoutFrom {
			if found := vars.Get(at, name(*scout)); f.Inst(found).Block != ir.NoBlock {
				at = f.Inst(found).Block
			}
		}
		latest := vars.Get(at, name(v))
		f.Args(u.user)[u.index] = latest
	}
	vars.Finish()
}

// countUses returns how many operands name each value.
func countUses(f *ir.Func) []int32 {
	uses := make([]int32, len(f.Insts))
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Code {
			for _, a := range f.Args(v) {
				uses[a]++
			}
		}
	}
	return uses
}

// isRejoined reports whether an edge leads back to b from a block that is no earlier.
func isRejoined(f *ir.Func, dom *ir.DomTree, b ir.BlockID) bool {
	return slices.ContainsFunc(f.Blocks[b].Preds, func(p ir.BlockID) bool { return dom.Index(p) >= dom.Index(b) })
}

// condition is what a block branches on, or None.
func condition(f *ir.Func, b ir.BlockID) ir.Value {
	if len(f.Blocks[b].Succs) < 2 {
		return ir.None
	}
	return f.Arg(f.Terminator(b), 0)
}

// contains reports whether any instruction of f is chosen.
func contains(f *ir.Func, chosen func(*ir.Inst) bool) bool {
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Code {
			if chosen(f.Inst(v)) {
				return true
			}
		}
	}
	return false
}

// rebuilder refills blocks one instruction at a time, so that a pass can put others in their place.
type rebuilder struct {
	ir.Builder
	old []ir.Value
}

// open empties a block and returns its code, which is valid until the next call.
func (r *rebuilder) open(b ir.BlockID) []ir.Value {
	block := &r.Blocks[b]
	r.At, r.old, block.Code = b, append(r.old[:0], block.Code...), block.Code[:0]
	return r.old
}

// take prepares to keep or replace v: new code gets its position, and its operands are brought up to date.
func (r *rebuilder) take(v ir.Value) {
	r.Pos = r.Insts[v].Pos
	args := r.Args(v)
	for i, a := range args {
		if r.Insts[a].Op == ir.OpAlias {
			args[i] = r.Find(a)
		}
	}
}

func (r *rebuilder) keep(v ir.Value) { r.Append(r.At, v) }
