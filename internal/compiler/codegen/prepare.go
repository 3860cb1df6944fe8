package codegen

// Before selection, the IR is rearranged in ways that change nothing but what
// selection and allocation can make of it.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

const (
	hoistLooks    = 12 // bounds the instructions moved to let one loop variable be updated in place
	splitLooks    = 48 // how far before a branch its tests are sought
	maxSplitPreds = 16 // beyond this, another edge into a block costs more than it saves
)

// IsTest reports whether an operation that gives one Bool does so through a processor's flags.
func IsTest(op ir.Op) bool { return op.Is(ir.Compares) || op == ir.OpAny || op == ir.OpAll }

// countOperands sets the uses of each fact, without regard to whether the user is needed.
func (s *Selector) countOperands() {
	s.facts = cleared(s.facts, len(s.IR.Insts))
	for b := range s.IR.Blocks {
		for _, v := range s.IR.Blocks[b].Code {
			s.IR.Insts[v].Block = ir.BlockID(b)
			s.countUses(v)
		}
	}
}

// splitConditions turns a branch on the And or Or of two tests into two branches,
// each of which fuses with its test.
func (s *Selector) splitConditions() {
	f := s.IR
	s.countOperands()
	for b := ir.Entry; int(b) < len(f.Blocks); b++ {
		for len(f.Blocks[b].Succs) == 2 && s.splitCondition(b) {
		}
	}
}

func (s *Selector) splitCondition(b ir.BlockID) bool {
	f := s.IR
	branch := f.Terminator(b)
	joined := f.Arg(branch, 0)
	code := f.Blocks[b].Code
	tail := code[max(len(code)-splitLooks, 0):]
	private := func(v ir.Value) bool { return s.facts[v].uses == 1 && slices.Contains(tail, v) }
	op := f.Op(joined)
	crowded := func(to ir.BlockID) bool { return len(f.Blocks[to].Preds) > maxSplitPreds }
	if op != ir.OpAnd && op != ir.OpOr || !private(joined) || slices.ContainsFunc(f.Blocks[b].Succs, crowded) {
		return false
	}
	isTest := func(v ir.Value) bool { return IsTest(f.Op(v)) && private(v) }
	first, second := f.Arg(joined, 0), f.Arg(joined, 1)
	if !isTest(second) {
		if first, second = second, first; !isTest(second) {
			return false
		}
	}
	kept := slices.DeleteFunc(tail, func(v ir.Value) bool { return v == joined || v == second })
	f.Blocks[b].Code = code[:len(code)-len(tail)+len(kept)]
	f.Args(branch)[0] = first

	// The first test alone decides the false edge of an And, and the true edge of an Or.
	open := 0
	if op == ir.OpOr {
		open = 1
	}
	succs := [2]ir.BlockID(f.Blocks[b].Succs)
	decided, rest := succs[1-open], f.NewBlock()
	again := f.New(ir.OpBranch, ir.TVoid, 0, second)
	f.Insts[again].Pos = f.Insts[branch].Pos
	f.Append(rest, second)
	f.Append(rest, again)
	f.Blocks[rest].Cold, f.Blocks[rest].Preds, f.Blocks[rest].Succs = f.Blocks[b].Cold, []ir.BlockID{b}, succs[:]
	f.Blocks[b].Succs[open] = rest
	f.Blocks[succs[open]].Preds[f.PredIndex(succs[open], b)] = rest
	if len(f.Phis(decided)) > 0 {
		edge := f.PredIndex(decided, b)
		for _, phi := range f.Phis(decided) {
			f.AppendArg(phi, f.Arg(phi, edge))
			s.facts[f.Arg(phi, edge)].uses++
		}
	}
	f.Blocks[decided].Preds = append(slices.Clip(f.Blocks[decided].Preds), rest)
	return true
}

// splitCriticalEdges goes by each join's own list, which ir.Func.SplitEdge would search again for every edge.
func splitCriticalEdges(f *ir.Func) {
	for to := range ir.BlockID(len(f.Blocks)) {
		preds := f.Blocks[to].Preds
		for i, from := range preds {
			if succs := f.Blocks[from].Succs; len(preds) > 1 && len(succs) > 1 {
				mid := f.NewBlock()
				f.Append(mid, f.New(ir.OpJump, ir.TVoid, 0))
				ends := []ir.BlockID{from, to}
				f.Blocks[mid].Preds, f.Blocks[mid].Succs, f.Blocks[mid].Cold = ends[:1:1], ends[1:], f.Blocks[to].Cold
				succs[slices.Index(succs, to)], preds[i] = mid, mid
			}
		}
	}
}

// reorderer holds what updateInPlace knows of each value.
type reorderer struct {
	marks []reorderMark
	code  []ir.Value
	users []user
	chain []ir.Value
}

type reorderMark struct {
	replaces ir.Value // the phi whose next value it is
	users    int32    // for such a phi: 1 + the index of its last user in the block, or -1
	placed   bool
}

type user struct {
	v    ir.Value
	next int32
}

// updateInPlace moves the last uses of each loop variable ahead of the
// instruction that makes its next value, so that the two can share a register.
func (s *Selector) updateInPlace() {
	f, r := s.IR, &s.reorderer
	r.marks = cleared(r.marks, len(f.Insts))
	for _, l := range s.loopTree.Loops {
		for i, pred := range f.Blocks[l.Header].Preds {
			if !l.Contains(pred) {
				continue
			}
			for _, phi := range f.Phis(l.Header) {
				if next := f.Arg(phi, i); f.Op(next) > ir.OpPhi {
					r.marks[next].replaces, r.marks[phi].users = phi, -1
				}
			}
		}
	}
	for _, b := range s.loopTree.Order {
		if code := f.Blocks[b].Code; slices.ContainsFunc(code, func(v ir.Value) bool { return r.marks[v].replaces != ir.None }) {
			r.reorder(f, b, code)
		}
	}
}

func (r *reorderer) reorder(f *ir.Func, b ir.BlockID, code []ir.Value) {
	r.users, r.code = r.users[:0], r.code[:0]
	for _, v := range code[len(f.Phis(b)):] {
		for _, a := range f.Args(v) {
			if m := &r.marks[a]; m.users != 0 {
				r.users = append(r.users, user{v, m.users})
				m.users = int32(len(r.users))
			}
		}
	}
	for _, v := range code {
		r.place(f, b, v)
	}
	for _, u := range r.users {
		for _, a := range f.Args(u.v) {
			if r.marks[a].users > 0 {
				r.marks[a].users = -1
			}
		}
	}
	copy(code, r.code)
}

func (r *reorderer) place(f *ir.Func, b ir.BlockID, v ir.Value) {
	if r.marks[v].placed {
		return
	}
	if phi := r.marks[v].replaces; phi != ir.None {
		r.chain = r.chain[:0]
		ok := true
		// The list starts with the last user.
		for i := r.marks[phi].users; ok && i > 0 && !r.marks[r.users[i-1].v].placed; i = r.users[i-1].next {
			if u := r.users[i-1].v; u != v {
				ok = r.gather(f, b, u, v, hoistLooks)
			}
		}
		if ok {
			for _, u := range r.chain {
				r.marks[u].placed = true
			}
			r.code = append(r.code, r.chain...)
		}
	}
	r.marks[v].placed, r.code = true, append(r.code, v)
}

// gather adds to chain u and what it still waits for, unless that includes an access to memory or before.
func (r *reorderer) gather(f *ir.Func, b ir.BlockID, u, before ir.Value, depth int) bool {
	if in := &f.Insts[u]; in.Block != b || r.marks[u].placed || slices.Contains(r.chain, u) {
		return true
	} else if u == before || !in.Op.Is(ir.Pure) || depth == 0 || len(r.chain) >= hoistLooks {
		return false
	}
	for _, a := range f.Args(u) {
		if !r.gather(f, b, a, before, depth-1) {
			return false
		}
	}
	r.chain = append(r.chain, u)
	return true
}
