package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// LLVM turns "while (i < n) …" into "if (i < n) do … while (i < n)". The item passes
// and spmd look for the first form, so unrotate brings it back: where the first trip
// is known to pass the test at the bottom of a loop, that test moves to the top.

// maxGuardDistance bounds the dominators that are searched for the test of the first trip.
const maxGuardDistance = 8

// test is a comparison that keeps a loop going.
type test struct {
	op   ir.Op
	args [2]ir.Value
}

// testOf returns what holds on the edge from one block to another, if that is a comparison of integers.
func testOf(f *ir.Func, from, to ir.BlockID) (t test, ok bool) {
	c := condition(f, from)
	if op := f.Op(c); op < ir.OpEq || op > ir.OpLeU || !f.Type(f.Arg(c, 0)).Kind().IsInt() {
		return t, false
	}
	if t = (test{f.Op(c), [2]ir.Value(f.Args(c))}); f.Blocks[from].Succs[0] == to {
		return t, true
	}
	if t.op == ir.OpEq || t.op == ir.OpNe {
		return test{ir.OpEq + ir.OpNe - t.op, t.args}, true
	}
	return test{opposites[t.op], [2]ir.Value{t.args[1], t.args[0]}}, true
}

// strict is the same test with "<" where a constant allows, so that equal tests look alike.
func (t test) strict(f *ir.Func) test {
	k := f.Type(t.args[0])
	if t.op == ir.OpNe && t.args[1] == f.Const(k, 0) {
		return test{ir.OpLtU, [2]ir.Value{t.args[1], t.args[0]}}
	}
	for i, step := range [...]uint64{k.Kind().Ones(), 1} {
		if c, ok := f.ConstBits(t.args[i]); ok && (t.op == ir.OpLeS || t.op == ir.OpLeU) {
			less, moved := t.op-ir.OpLeS+ir.OpLtS, [2]uint64{c, c}
			if moved[i] = (c + step) & k.Kind().Ones(); ir.Eval(less, ir.Bool, k.Kind(), moved[0], moved[1], 0) != 0 {
				t.op, t.args[i] = less, f.Const(k, moved[i])
			}
		}
	}
	return t
}

// undivided turns "0 < n / 4" into "3 < n", as LLVM does.
func (t test) undivided(f *ir.Func) test {
	quotient, k := t.args[1], f.Type(t.args[1])
	op := f.Op(quotient)
	if t.args[0] != f.Const(k, 0) || op.Arity() != 2 {
		return t
	}
	switch n, ok := f.ConstInt(f.Arg(quotient, 1)); {
	case !ok || n <= 0:
	case op == ir.OpDivS && t.op == ir.OpLtS, op == ir.OpDivU && t.op == ir.OpLtU:
		t.args = [2]ir.Value{f.Int(k, n-1), f.Arg(quotient, 0)}
	case n < int64(k.Kind().Bits()-1) && (op == ir.OpShrS && t.op == ir.OpLtS || op == ir.OpShrU && t.op == ir.OpLtU):
		t.args = [2]ir.Value{f.Int(k, 1<<n-1), f.Arg(quotient, 0)}
	}
	return t
}

// rotated is a loop whose test can move.
type rotated struct {
	header  ir.BlockID
	top     test       // of the header's phis
	guarded ir.BlockID // where the test of the first trip leads, or NoBlock if it is a constant
}

func unrotate(u *unit) bool {
	f := u.Func
	if len(f.Blocks) < 3 {
		return false
	}
	dom, loops := shapeLoops(f)
	if findRotated(f, dom, loops) == nil {
		return false
	}
	// A test may use a value of an earlier loop, and must then name the phi that closes it.
	closeLoops(f, dom, loops)
	for _, r := range findRotated(f, dom, loops) {
		r.moveTest(f)
		r.dropGuard(f)
	}
	return true
}

func findRotated(f *ir.Func, dom *ir.DomTree, loops *ir.LoopTree) (found []rotated) {
	for _, l := range loops.Loops {
		if top, ok := topTest(f, l); ok {
			if guarded, holds := holdsOnEntry(f, dom, l.Header, top); holds {
				found = append(found, rotated{l.Header, top, guarded})
			}
		}
	}
	return found
}

// topTest gives the test at the bottom of a loop in terms of the next trip's phis.
func topTest(f *ir.Func, l *ir.Loop) (test, bool) {
	latch := f.Blocks[l.Header].Preds[fromLatch]
	bottom := lastWork(f, latch)
	if bottom == latch || exitOf(f, l, bottom) == ir.NoBlock {
		return test{}, false
	}
	t, ok := testOf(f, bottom, latch)
	if !ok {
		return t, false
	}
	t, phis := t.strict(f), f.Phis(l.Header)
	for i, x := range t.args {
		if at := slices.IndexFunc(phis, func(phi ir.Value) bool { return f.Arg(phi, fromLatch) == x }); at >= 0 {
			t.args[i] = phis[at]
		} else if block := f.Inst(x).Block; block != ir.NoBlock && l.Contains(block) {
			return advanced(f, l, t)
		}
	}
	return t, true
}

// advanced undoes the folding of "i + 1 < 16" to "i < 15".
func advanced(f *ir.Func, l *ir.Loop, t test) (test, bool) {
	i, k := t.args[0], f.Type(t.args[0])
	if t.op != ir.OpLtS && t.op != ir.OpLtU || f.Op(i) != ir.OpPhi || f.Inst(i).Block != l.Header {
		return t, false
	}
	next := f.Arg(i, fromLatch)
	if f.Op(next) != ir.OpAdd || f.Arg(next, 0) != i {
		return t, false
	}
	small := func(v ir.Value) (int64, bool) {
		n, ok := f.ConstInt(v)
		return n, ok && n >= 0 && n < 1<<(k.Kind().Bits()-3)
	}
	_, starts := small(f.Arg(i, fromPreheader))
	step, steps := small(f.Arg(next, 1))
	end, ends := small(t.args[1])
	return test{t.op, [2]ir.Value{i, f.Int(k, end+step)}}, starts && steps && ends
}

// onEntry is what v is in the first trip, if it is a phi of the header.
func onEntry(f *ir.Func, header ir.BlockID, v ir.Value) ir.Value {
	if f.Op(v) == ir.OpPhi && f.Inst(v).Block == header {
		return f.Arg(v, fromPreheader)
	}
	return v
}

func holdsOnEntry(f *ir.Func, dom *ir.DomTree, header ir.BlockID, t test) (guarded ir.BlockID, holds bool) {
	t = test{t.op, [2]ir.Value{onEntry(f, header, t.args[0]), onEntry(f, header, t.args[1])}}.strict(f)
	x, xKnown := f.ConstBits(t.args[0])
	y, yKnown := f.ConstBits(t.args[1])
	if xKnown && yKnown {
		return ir.NoBlock, ir.Eval(t.op, ir.Bool, f.Type(t.args[0]).Kind(), x, y, 0) != 0
	}
	for b, distance := dom.Idom(header), 0; b != ir.Entry && distance < maxGuardDistance; b, distance = dom.Idom(b), distance+1 {
		if preds := f.Blocks[b].Preds; len(preds) == 1 {
			if guard, ok := testOf(f, preds[0], b); ok && (guard.strict(f) == t || guard.strict(f) == t.undivided(f)) {
				return b, true
			}
		}
	}
	return ir.NoBlock, false
}

// moveTest makes the header leave the closed loop, in place of the block before the latch.
func (r rotated) moveTest(f *ir.Func) {
	latch := f.Blocks[r.header].Preds[fromLatch]
	f.SplitBlock(r.header, len(f.Phis(r.header)))
	bottom := f.Blocks[latch].Preds[0]
	exit := f.Blocks[bottom].Succs[1-slices.Index(f.Blocks[bottom].Succs, latch)]
	carriers := map[ir.Value]ir.Value{}
	for _, phi := range f.Phis(r.header) {
		carriers[f.Arg(phi, fromLatch)] = phi
	}
	for _, phi := range f.Phis(exit) {
		x := f.Arg(phi, f.PredIndex(exit, bottom))
		if carriers[x] == ir.None {
			carriers[x] = x
			if !f.Op(x).Is(ir.Floating) {
				carriers[x] = f.AddPhi(r.header, f.Type(x), f.Undef(f.Type(x)), x)
			}
		}
		f.AppendArg(phi, carriers[x])
	}
	pos := f.Inst(f.Terminator(bottom)).Pos
	top := reopen(f, r.header)
	top.Pos = pos
	top.Raw(ir.OpBranch, ir.TVoid, 0, 0, top.Binary(r.top.op, r.top.args[0], r.top.args[1]))
	f.AddEdge(r.header, exit)
	f.RemoveEdge(bottom, exit)
}

// dropGuard removes the test before the loop, if leaving at the header has the same result as skipping the loop.
func (r rotated) dropGuard(f *ir.Func) {
	preheader, exit := f.Blocks[r.header].Preds[fromPreheader], f.Blocks[r.header].Succs[1]
	if preheader != r.guarded || len(f.Blocks[exit].Code) != len(f.Phis(exit))+1 || len(f.Blocks[exit].Succs) != 1 {
		return
	}
	guard, after, prepared := f.Blocks[preheader].Preds[0], f.Blocks[exit].Succs[0], f.Blocks[preheader].Code
	impure := func(v ir.Value) bool { return !f.Op(v).Is(ir.Pure | ir.Terminates) }
	if !slices.Contains(f.Blocks[guard].Succs, after) || slices.ContainsFunc(prepared, impure) {
		return
	}
	for _, phi := range f.Phis(after) {
		left := f.Arg(phi, f.PredIndex(after, exit))
		if f.Inst(left).Block == exit {
			left = f.Arg(left, f.PredIndex(exit, r.header))
		}
		if onEntry(f, r.header, left) != f.Arg(phi, f.PredIndex(after, guard)) {
			return
		}
	}
	f.RemoveEdge(guard, after)
}
