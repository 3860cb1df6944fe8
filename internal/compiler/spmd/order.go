package spmd

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
)

// graph is a canonical function with its blocks in the order in which a gang
// visits them. A block's number in that order is its place.
//
// The order is a preorder of the anchor tree: the dominator tree, but with what
// follows a loop hung from the loop's preheader. So it is topological, every
// loop is a run of places that ends with its latch, and so is every subtree.
type graph struct {
	*ir.Func
	loops  *ir.LoopTree
	order  []ir.BlockID
	place  []int32   // by block
	anchor []int32   // by place: its parent in the anchor tree
	end    []int32   // by place: the first place after its subtree
	exits  [][]int32 // by loop: the places that edges out of it lead to

	arguments int // how many of the first parameters are the kernel's arguments

	used      []bool // by value
	computed  []bool // by value: used otherwise than as the index of an address
	addresses []bool // by value: integer arithmetic carries it into an address, or the end of a loop
	extracted []bool // by value: a vector whose lanes are used one by one
	intervals *opt.Intervals
	groups    map[ir.Value]*accessGroup
}

func newGraph(f *ir.Func, facts *facts, exclusive []bool) *graph {
	dom, loops := opt.Canonicalise(f)
	g := &graph{Func: f, loops: loops, arguments: len(exclusive), intervals: opt.FindIntervals(f, dom, facts.LastID)}
	g.arrange(dom)
	g.findExits()
	g.markUses()
	g.groupAccesses(facts.SmallBuffers, exclusive)
	return g
}

func (g *graph) arrange(dom *ir.DomTree) {
	parent := make([]ir.BlockID, len(g.Blocks))
	size := make([]int32, len(g.Blocks))
	for _, b := range dom.Order[1:] {
		p := dom.Idom(b)
		for l := g.loops.Of(p); l != nil && !l.Contains(b); l = l.Parent {
			p = dom.Idom(l.Header)
		}
		parent[b] = p
	}
	n := len(dom.Order)
	for i := n - 1; i >= 0; i-- {
		b := dom.Order[i]
		if size[b]++; i > 0 {
			size[parent[b]] += size[b]
		}
	}
	g.order = make([]ir.BlockID, n)
	g.place = make([]int32, len(g.Blocks))
	g.anchor, g.end = make([]int32, n), make([]int32, n)
	free := make([]int32, len(g.Blocks))
	for i, b := range dom.Order {
		var at int32
		if i > 0 {
			at = free[parent[b]]
			free[parent[b]] += size[b]
			g.anchor[at] = g.place[parent[b]]
		}
		g.order[at], g.place[b], g.end[at], free[b] = b, at, at+size[b], at+1
	}
}

func (g *graph) findExits() {
	g.exits = make([][]int32, len(g.loops.Loops))
	for _, b := range g.order {
		for _, s := range g.Blocks[b].Succs {
			for l := g.loops.Of(b); l != nil && !l.Contains(s); l = l.Parent {
				g.exits[l.Index] = union(g.exits[l.Index], []int32{g.place[s]})
			}
		}
	}
}

func (g *graph) markUses() {
	g.used, g.computed = make([]bool, len(g.Insts)), make([]bool, len(g.Insts))
	g.addresses, g.extracted = make([]bool, len(g.Insts)), make([]bool, len(g.Insts))
	for i := len(g.order) - 1; i >= 0; i-- {
		code := g.Blocks[g.order[i]].Code
		for j := len(code) - 1; j >= 0; j-- {
			v := code[j]
			for _, a := range g.Args(v) {
				g.used[a], g.computed[a] = true, g.computed[a] || g.Op(v) != ir.OpIndex
			}
			switch op := g.Op(v); {
			case op == ir.OpExtract:
				g.extracted[g.Arg(v, 0)] = true
			case op == ir.OpBranch && g.headed(g.order[i]) != nil && g.Op(g.Arg(v, 0)).Is(ir.Compares):
				g.addresses[g.Arg(g.Arg(v, 0), 1)] = true
			case op == ir.OpIndex, g.addresses[v] && g.Type(v).Kind().IsInt() && op.Is(ir.Lanewise):
				for _, a := range g.Args(v) {
					g.addresses[a] = true
				}
			}
		}
	}
}

// headed returns the loop whose header is b, or nil.
func (g *graph) headed(b ir.BlockID) *ir.Loop {
	if l := g.loops.Of(b); l != nil && l.Header == b {
		return l
	}
	return nil
}

// leavesLoop reports whether an edge from b leads out of its loop.
func (g *graph) leavesLoop(b ir.BlockID) bool {
	l := g.loops.Of(b)
	return l != nil && slices.ContainsFunc(g.Blocks[b].Succs, func(s ir.BlockID) bool { return !l.Contains(s) })
}

// loopEnd is the first place after a loop.
func (g *graph) loopEnd(l *ir.Loop) int32 { return g.end[g.place[l.Header]] }

// union merges two rising lists, and changes neither.
func union(a, b []int32) []int32 {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	all := make([]int32, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		least := min(a[0], b[0])
		all = append(all, least)
		if a[0] == least {
			a = a[1:]
		}
		if b[0] == least {
			b = b[1:]
		}
	}
	return append(append(all, a...), b...)
}
