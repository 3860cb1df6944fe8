package spmd

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// The gangs of a work-group run in the order of their items, so a collective of the
// whole group needs no tree and no memory. Each has a running total, a variable
// of the loop over a region's gangs. A scan takes its result from that at once. A
// reduction keeps a total for each lane, and combines them when the loop has ended.

// These actions exist only here, and the bits of Aux from totalShift up number their total.
const (
	addToTotal = ir.NumActions + iota
	readTotal
	scanWithTotal
	scanBeforeTotal

	totalShift = 16
)

// total is the variables of one collective.
type total struct{ running, reduced ir.Var }

// splitGroupCollectives leaves only plain barriers, with the work done on either side of them.
func splitGroupCollectives(f *ir.Func) {
	f.Rewrite(func(b *ir.Builder, v ir.Value) bool {
		how, t := f.Inst(v).Collective(), f.Type(v)
		if f.Op(v) != ir.OpBarrier || t == ir.TVoid {
			return false
		}
		emit := func(action ir.Action, t ir.Type, args ...ir.Value) ir.Value {
			return b.Raw(ir.OpCollective, t, ir.Collective{Action: action, Op: how.Op}.Aux()|int64(v)<<totalShift, 0, args...)
		}
		var result ir.Value
		switch x := f.Arg(v, 0); how.Action {
		case ir.InclusiveScan:
			result = emit(scanWithTotal, t, x)
		case ir.ExclusiveScan:
			result = emit(scanBeforeTotal, t, x)
		default:
			emit(addToTotal, ir.TVoid, x)
		}
		if b.Raw(ir.OpBarrier, ir.TVoid, 0, 0); how.Action == ir.Reduce {
			result = emit(readTotal, t)
		}
		f.Replace(v, result)
		return true
	})
}

// totalOf returns the variables of a collective in f.
func (o *output) totalOf(f *ir.Func, v ir.Value) total {
	number, t := f.Inst(v).Aux>>totalShift, f.Type(v)
	if t == ir.TVoid {
		t = f.Type(f.Arg(v, 0))
	}
	if o.totals == nil {
		o.totals = map[int64]total{}
	}
	if _, ok := o.totals[number]; !ok {
		o.totals[number] = total{o.vars.New(t.Kind().Vector(o.baseLanes)), o.vars.New(t)}
	}
	return o.totals[number]
}

// withTotals lets gangs emit the loops of a region, with the running totals that it adds to.
func (e *entry) withTotals(r *region, gangs func()) {
	var adders []ir.Value
	for _, block := range r.f.Blocks {
		for _, v := range block.Code {
			if how := r.f.Inst(v).Collective(); r.f.Op(v) == ir.OpCollective && how.Action >= addToTotal && how.Action != readTotal {
				running := e.totalOf(r.f, v).running
				e.vars.Set(e.At, running, e.identity(how.Op, e.vars.Type(running)))
				adders = append(adders, v)
			}
		}
	}
	gangs()
	for _, v := range adders {
		if how, total := r.f.Inst(v).Collective(), e.totalOf(r.f, v); how.Action == addToTotal {
			e.vars.Set(e.At, total.reduced, e.reduce(how.Op, e.vars.Get(e.At, total.running)))
		}
	}
}

// useTotal emits one of the actions above, and returns its result if it has one.
func (w *widener) useTotal(v ir.Value) ir.Value {
	how, total := w.src.Inst(v).Collective(), w.totalOf(w.src.Func, v)
	if how.Action == readTotal {
		return w.vars.Get(w.At, total.reduced)
	}
	x, before := w.contributions(how.Op, w.src.Arg(v, 0)), w.vars.Get(w.At, total.running)
	if how.Action == addToTotal {
		w.vars.Set(w.At, total.running, w.Binary(how.Op, before, x))
		return ir.None
	}
	// Taking the last lane before adding the total keeps that shuffle out of the chain from gang to gang.
	within := w.scan(how.Op, x)
	last := within
	if w.lanes > 1 {
		last = w.pick(within, within, w.lanes, func(int) int { return w.lanes - 1 })
	}
	w.vars.Set(w.At, total.running, w.Binary(how.Op, before, last))
	inclusive := w.Binary(how.Op, before, within)
	if how.Action == scanWithTotal {
		return inclusive
	}
	return w.exclude(how.Op, inclusive, x, before)
}
