package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Items that take turns are coroutines made of barriers. One that yields, or that
// reaches a barrier, notes its place and goes to a single new barrier. If any item
// has yielded, only those go on. Otherwise all have arrived, and all go on.

// AddYields makes items yield before they look at memory that another may be about to change.
func AddYields(m *ir.Module) {
	for _, f := range m.Funcs {
		uses := countUses(f)
		f.Rewrite(func(b *ir.Builder, v ir.Value) bool {
			if f.Inst(v).Polls() && uses[v] > 0 {
				b.Raw(ir.OpBarrier, ir.TVoid, ir.Collective{Action: ir.Yield}.Aux(), 0)
			}
			return false
		})
	}
}

func isYield(in *ir.Inst) bool { return in.Op == ir.OpBarrier && in.Collective().Action == ir.Yield }

// takeTurns removes the yields.
func takeTurns(u *unit) bool {
	f := u.Func
	if !contains(f, isYield) {
		return false
	}
	_, loops := shapeLoops(f)
	var pauses []ir.Value
	for _, b := range loops.Order {
		for _, v := range f.Blocks[b].Code {
			if isYield(f.Inst(v)) && loops.Of(b) == nil {
				f.Delete(v)
			} else if f.Op(v) == ir.OpBarrier {
				pauses = append(pauses, v)
			}
		}
	}
	if slices.ContainsFunc(pauses, func(v ir.Value) bool { return isYield(f.Inst(v)) }) {
		pauseAt(f, pauses)
	}
	f.Resolve()
	return true
}

func pauseAt(f *ir.Func, pauses []ir.Value) {
	meet := ir.Builder{Func: f, At: f.NewBlock(), Pos: f.Inst(pauses[0]).Pos}
	top, stay := meet.At, ir.Builder{Func: f, At: f.NewBlock(), Pos: meet.Pos}
	var places []ir.BlockID
	var numbers, yields []ir.Value
	for i, v := range pauses {
		b, yielded := f.Inst(v).Block, int64(0)
		place := f.SplitBlock(b, slices.Index(f.Blocks[b].Code, v))
		retarget(f, b, place, top)
		f.Blocks[place].Preds = nil
		if isYield(f.Inst(v)) {
			yielded = 1
		}
		places, numbers, yields = append(places, place), append(numbers, f.Int(ir.TI32, int64(i))), append(yields, f.Int(ir.TI32, yielded))
		if f.Type(v) == ir.TVoid {
			f.Delete(v)
		}
	}
	number, yielded := meet.Raw(ir.OpPhi, ir.TI32, 0, 0, numbers...), meet.Raw(ir.OpPhi, ir.TI32, 0, 0, yields...)
	stay.Jump(top)
	f.AppendArg(number, number)
	f.AppendArg(yielded, yielded)

	anyYielded := meet.Raw(ir.OpBarrier, ir.TI32, ir.Collective{Action: ir.Reduce, Op: ir.OpOr}.Aux(), 0, yielded)
	goOn := ir.Builder{Func: f, At: f.NewBlock(), Pos: meet.Pos}
	meet.Branch(meet.Binary(ir.OpEq, yielded, anyYielded), goOn.At, stay.At)
	if len(places) == 1 {
		goOn.Jump(places[0])
	} else {
		choose(goOn, number, places, 0)
	}
	f.Resolve()
	restoreDominance(f)
}
