package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Inlining works from the top down: it copies the kernel, and on meeting a call
// copies the callee in its place, with the launch's facts and the constant
// arguments folded in. Which functions stay real calls is decided beforehand,
// from the call graph: none if the result fits a budget that is linear in the
// program, and otherwise those with several callers and more than the largest
// size that does fit.
const (
	inlineAllowance = 40_000
	inlineGrowth    = 2
	// libraryWeight caps the size of a built-in: big ones are mostly cases that constants rule out.
	libraryWeight = 400
	// sharedSlotSize is the size above which all copies of a function use the same slot.
	sharedSlotSize = 1024
	hugeSize       = 1 << 40
)

// callee is what inlining knows of a function.
type callee struct {
	calls   []int64
	own     int // its instructions
	size    int // with those that are inlined into it
	callers int
	barrier bool
	inline  bool

	source  *source
	order   []ir.BlockID
	returns []ir.BlockID
	host    *ir.Func // where it was last copied to
	number  int64    // among the functions that stay; 0 if it has none yet
}

type callGraph struct {
	m       *ir.Module
	funcs   []callee
	upwards []int64 // callees before their callers
}

func newCallGraph(m *ir.Module, root int64) *callGraph {
	g := &callGraph{m: m, funcs: make([]callee, len(m.Funcs))}
	g.visit(root)
	budget := inlineAllowance
	for _, i := range g.upwards {
		budget += inlineGrowth * g.funcs[i].own
	}
	for limit := budget; g.choose(limit) > budget && limit > 0; {
		limit /= 2
	}
	return g
}

func (g *callGraph) visit(i int64) {
	f, c := g.m.Funcs[i], &g.funcs[i]
	c.own = countCode(f)
	c.barrier = contains(f, func(in *ir.Inst) bool { return in.Op == ir.OpBarrier })
	eachCall(f, func(call *ir.Inst) {
		inner := &g.funcs[call.Aux]
		if inner.callers++; inner.callers == 1 {
			g.visit(call.Aux)
		}
		c.calls, c.barrier = append(c.calls, call.Aux), c.barrier || inner.barrier
	})
	g.upwards = append(g.upwards, i)
}

// choose inlines the functions of up to a size, and returns the size of the program.
func (g *callGraph) choose(limit int) (total int) {
	for _, i := range g.upwards {
		f, c := g.m.Funcs[i], &g.funcs[i]
		c.size = c.own
		for _, inner := range c.calls {
			if g.funcs[inner].inline {
				c.size = min(c.size+g.funcs[inner].size, hugeSize)
			}
		}
		if f.Pos == 0 && c.callers > 0 && !c.barrier && g.m.Funcs[g.upwards[len(g.upwards)-1]].Pos != 0 {
			c.size = min(c.size, libraryWeight)
		}
		fits := c.callers == 1 || c.size <= limit || f.Inlining == ir.InlineAlways && c.size <= 4*limit
		c.inline = c.callers > 0 && (c.barrier || fits && f.Inlining != ir.InlineNever && len(f.Blocks) > 0)
		if !c.inline {
			total += c.size
		}
	}
	return total
}

// InlinedSize estimates the instructions of a kernel after inlining. It is
// linear in the module, unless functions that reach a barrier multiply.
func InlinedSize(m *ir.Module, kernel int) int {
	g, total := newCallGraph(m, int64(m.Kernels[kernel].Func)), 0
	for _, i := range g.upwards {
		if !g.funcs[i].inline {
			total += g.funcs[i].size
		}
	}
	return total
}

type inliner struct {
	*callGraph
	*copier
	kept []int64
}

// inline replaces the functions of m with the kernel and those that stay real calls.
func inline(m *ir.Module, facts *Facts) {
	n := inliner{callGraph: newCallGraph(m, 0), kept: []int64{0}}
	var funcs []*ir.Func
	for i := 0; i < len(n.kept); i++ {
		number := n.kept[i]
		if len(m.Funcs[number].Blocks) == 0 {
			funcs = append(funcs, m.Funcs[number])
			continue
		}
		c, u := n.prepare(number, nil), newUnit(m, int(number), facts)
		n.copier = startCopy(u, c.source)
		n.Reserve(min(c.size, inlineAllowance))
		n.call, c.host = n.copyCall, n.Func
		for k, p := range c.source.Params {
			if bits, ok := u.facts.Params[k]; ok && i == 0 {
				c.source.values[p] = n.Const(c.source.Type(p), bits)
			}
		}
		n.whole(c.source, c.order)
		n.RemoveUnreachable()
		funcs = append(funcs, n.Func)
	}
	m.Funcs = funcs
}

// prepare makes a function ready to be copied into host.
func (n *inliner) prepare(number int64, host *ir.Func) *callee {
	c := &n.funcs[number]
	if f := n.m.Funcs[number]; c.source == nil {
		dom := ir.Dominators(f)
		c.source, c.order = newSource(f), dom.Order
		c.source.keepEdges = !isReducible(f, dom)
		for _, b := range c.order {
			if len(f.Blocks[b].Succs) == 0 {
				c.returns = append(c.returns, b)
			}
		}
	} else if c.host != host {
		clear(c.source.values)
		clear(c.source.slots)
	}
	c.host = host
	for i, slot := range c.source.Slots {
		if slot.Size <= sharedSlotSize {
			c.source.slots[i] = ir.None
		}
	}
	return c
}

func (n *inliner) copyCall(number int64, t ir.Type, args []ir.Value) ir.Value {
	if c := &n.funcs[number]; !c.inline && !n.isSpecialised(number, args) {
		if c.number == 0 {
			c.number, n.kept = int64(len(n.kept)), append(n.kept, number)
		}
		return n.Raw(ir.OpCall, t, c.number, 0, args...)
	}
	c, site, cold := n.prepare(number, n.Func), n.Pos, n.Blocks[n.At].Cold
	s := c.source
	for i, p := range s.Params {
		s.values[p] = args[i]
	}
	n.region(s, c.order, site)

	var results []ir.Value
	ends := make([]ir.BlockID, 0, 8)
	for _, b := range c.returns {
		if s.blocks[b].reached {
			ends = append(ends, s.blocks[b].end)
			for _, result := range s.Args(s.Terminator(b)) {
				results = append(results, n.value(s, result))
			}
		}
	}
	if n.Pos = site; len(ends) == 1 {
		n.At = ends[0]
	} else {
		after := n.NewBlock()
		for _, n.At = range ends {
			n.Jump(after)
		}
		n.At, n.Blocks[after].Cold = after, cold
	}
	switch {
	case t == ir.TVoid:
		return ir.None
	case len(results) == 0:
		return n.Undef(t)
	}
	return merge(&n.Builder, results)
}

// isSpecialised reports whether a built-in is given memory that the launch knows
// something of, as an image's format, which a real call would lose.
func (n *inliner) isSpecialised(number int64, args []ir.Value) bool {
	if f := n.m.Funcs[number]; f.Pos != 0 || f.Inlining == ir.InlineNever || len(f.Blocks) == 0 || n.unit.kernel == nil {
		return false
	}
	for word := range n.unit.facts.Words {
		if slices.Contains(args, n.Params[word.Param]) {
			return true
		}
	}
	return false
}
