package lower

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// The items of a sub-group act together if they are in the same trip of every loop,
// and in the IR a loop is a cycle. The source's loops are larger: they also hold the
// code before a break or a return, which a program that serves one key in each trip
// relies on. So where such code has a collective, it gets an edge back that is never taken.

// departure is a block that ends with a jump or a return, within the source's loop that has this header.
type departure struct{ from, header ir.BlockID }

func (f *function) depart() {
	if f.At != limbo && f.header != ir.Entry {
		f.m.departures[f.Func] = append(f.m.departures[f.Func], departure{f.At, f.header})
	}
}

// convergence knows which functions have or call a collective of a sub-group.
type convergence struct {
	*ir.Module
	known map[*ir.Func]bool
}

func (c convergence) ofFunc(f *ir.Func) bool {
	if _, ok := c.known[f]; !ok {
		c.known[f] = slices.ContainsFunc(f.Blocks, func(b ir.Block) bool { return c.ofCode(f, b.Code) })
	}
	return c.known[f]
}

func (c convergence) ofCode(f *ir.Func, code []ir.Value) bool {
	return slices.ContainsFunc(code, func(v ir.Value) bool {
		return f.Op(v) == ir.OpCollective || f.Op(v) == ir.OpCall && c.ofFunc(c.Funcs[f.Inst(v).Aux])
	})
}

// keepLoopsWhole makes the loops around collectives those of the source, for good.
func (m *module) keepLoopsWhole() {
	c := convergence{m.Module, map[*ir.Func]bool{}}
	for i := 0; m.converges && i < len(m.Funcs); i++ {
		if f := m.Funcs[i]; c.ofFunc(f) {
			c.extendLoops(f, m.departures[f])
			c.pinHeaders(f)
		}
	}
}

func (c convergence) extendLoops(f *ir.Func, departures []departure) {
	dom := ir.Dominators(f)
	loops, seenFor := ir.FindLoops(f, dom), make([]ir.BlockID, len(f.Blocks))
	departures = slices.DeleteFunc(departures, func(d departure) bool {
		l, found := loops.Of(d.header), false
		if l == nil || l.Header != d.header || !dom.Dominates(d.header, d.from) {
			return true
		}
		for work := []ir.BlockID{d.from}; len(work) > 0; {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; !l.Contains(b) && seenFor[b] != d.header {
				seenFor[b], found = d.header, found || c.ofCode(f, f.Blocks[b].Code)
				work = append(work, f.Blocks[b].Preds...)
			}
		}
		return !found
	})
	for _, d := range departures {
		onwards := f.SplitBlock(d.from, len(f.Blocks[d.from].Code)-1)
		f.Blocks[d.from].Code = f.Blocks[d.from].Code[:len(f.Blocks[d.from].Code)-1]
		b := ir.Builder{Func: f, At: d.from, Pos: f.Inst(f.Terminator(onwards)).Pos}
		active := b.Raw(ir.OpCollective, ir.TI32, ballot, 0, f.Int(ir.TBool, 1))
		b.Raw(ir.OpBranch, ir.TVoid, 0, 0, b.BinaryInt(ir.OpNe, active, 0))
		f.AddEdge(d.from, d.header)
		for _, phi := range f.Phis(d.header) {
			f.AppendArg(phi, phi)
		}
	}
}

var ballot = ir.Collective{Action: ir.Ballot}.Aux()

// pinHeaders gives each such header an effect, or one that became empty would be merged with the next.
func (c convergence) pinHeaders(f *ir.Func) {
	for _, l := range ir.FindLoops(f, ir.Dominators(f)).Loops {
		if slices.ContainsFunc(l.Blocks, func(b ir.BlockID) bool { return c.ofCode(f, f.Blocks[b].Code) }) {
			f.InsertBeforeEnd(l.Header, f.New(ir.OpCollective, ir.TI32, ballot, f.Int(ir.TBool, 1)))
		}
	}
}
