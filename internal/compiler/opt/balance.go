package opt

import (
	"cmp"
	"math"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// balance regroups trees of one orderless integer operation, in gang form. Invariant terms
// are combined before the loop, and terms that all lanes share with each other. Of the rest,
// the one that is ready last is held back until the end, so that the others do not wait for it.
// A tree takes its terms where it did, and so needs at most one more register.

const (
	// maxHeldBytes is the size beyond which a vector's registers hide each other's latency.
	maxHeldBytes = 64
	// maxHolding bounds the trees that hold a term back at one time.
	maxHolding = 2
	loadCycles = 5
)

// branch is a part of a tree, some of whose terms are not yet combined.
type branch struct {
	invariant, shared ir.Value
	terms             []ir.Value
}

type balancer struct {
	rebuilder
	loop     *ir.Loop
	uses     []int32
	nodes    []treeNode
	branches map[ir.Value]branch
	holding  int
}

type treeNode struct {
	ready  int32 // the cycle in its block, were there no limit to what runs at once
	common uint8 // counts the invariant and shared terms below it, up to 2
	inner  bool  // its user is in the same tree
	active bool  // its tree is being regrouped
}

func balance(u *unit) bool {
	if len(u.Blocks) < 3 {
		return false
	}
	dom, loops := shapeLoops(u.Func)
	b := balancer{
		rebuilder: rebuilder{Builder: ir.Builder{Func: u.Func}},
		uses:      countUses(u.Func), nodes: make([]treeNode, len(u.Insts)), branches: map[ir.Value]branch{},
	}
	changed := false
	for _, block := range dom.Order {
		if b.loop = loops.Of(block); b.loop != nil && !u.Blocks[block].Cold && b.findTrees(block) {
			b.rebuild(block)
			changed = true
		}
	}
	if changed {
		u.Resolve()
	}
	return changed
}

// groups leaves out a scalar's constants, which belong in addresses.
func (b *balancer) groups(v ir.Value) bool {
	in := b.Inst(v)
	return in.Op.Is(ir.Commutative) && in.Type.Kind().IsInt() && slices.Contains(orderless, in.Op) &&
		(in.Type.IsVector() || b.Op(b.Arg(v, 1)) != ir.OpConst)
}

func (b *balancer) isInvariant(v ir.Value) bool { return !b.loop.Contains(b.Inst(v).Block) }

func (b *balancer) node(v ir.Value) *treeNode {
	if int(v) >= len(b.nodes) {
		b.nodes = append(b.nodes, make([]treeNode, len(b.Insts)-len(b.nodes))...)
	}
	return &b.nodes[v]
}

// holdsBack is false for the logic of vectors, of which some targets do a chain two steps at a time.
func (b *balancer) holdsBack(v ir.Value) bool {
	op, t := b.Op(v), b.Type(v)
	return !t.IsVector() || t.Size() <= maxHeldBytes && (op < ir.OpAnd || op > ir.OpXor)
}

// findTrees marks the trees of a block that gain by regrouping, and reports whether there are any.
func (b *balancer) findTrees(block ir.BlockID) (found bool) {
	code := b.Blocks[block].Code
	for _, v := range code {
		if int(v) >= len(b.uses) || !b.groups(v) {
			continue
		}
		n := &b.nodes[v]
		for _, a := range b.Args(v) {
			if b.Op(a) == b.Op(v) && b.Inst(a).Block == block && b.uses[a] == 1 && b.groups(a) {
				b.nodes[a].inner, n.active, n.common = true, true, min(n.common+b.nodes[a].common, 2)
			} else if b.Type(a).IsVector() && (b.isInvariant(a) || b.Op(a) == ir.OpSplat) {
				n.common = min(n.common+1, 2)
			}
		}
	}
	for _, v := range slices.Backward(code) {
		n := b.node(v)
		if !n.inner {
			n.active = n.active && (n.common == 2 || b.holdsBack(v))
			found = found || n.active
		}
		for _, a := range b.Args(v) {
			if operand := b.node(a); operand.inner {
				operand.active = n.active
			}
		}
	}
	return found
}

func (b *balancer) rebuild(block ir.BlockID) {
	for _, v := range b.open(block) {
		b.take(v)
		if n := *b.node(v); n.active {
			b.grow(v, n.inner)
		} else {
			b.keep(v)
			b.time(v)
		}
	}
}

func (b *balancer) time(v ir.Value) {
	start, cycles := int32(0), int32(1)
	for _, a := range b.Args(v) {
		if b.Inst(a).Block == b.At && b.Op(v) != ir.OpPhi {
			start = max(start, b.node(a).ready)
		}
	}
	if b.Op(v).Is(ir.Reads) {
		cycles = loadCycles
	}
	b.node(v).ready = start + cycles
}

// readiness ranks the terms of an operation. A total that the loop gathers with it waits for the last trip.
func (b *balancer) readiness(op ir.Op, v ir.Value) int {
	switch in := b.Inst(v); {
	case in.Op == ir.OpPhi && in.Block == b.loop.Header && b.Op(b.Arg(v, fromLatch)) == op && b.node(b.Arg(v, fromLatch)).active:
		return math.MaxInt32
	case in.Block != b.At:
		return 0
	}
	return int(b.node(v).ready)
}

// grow joins the two branches or terms of a node.
func (b *balancer) grow(v ir.Value, inner bool) {
	op := b.Op(v)
	var joined branch
	for _, a := range [2]ir.Value(b.Args(v)) {
		part := b.branchOf(a)
		if joined.invariant != ir.None && part.invariant != ir.None {
			beforeEnd(b.Func, b.Blocks[b.loop.Header].Preds[fromPreheader], func(before *ir.Builder) {
				part.invariant = before.Binary(op, joined.invariant, part.invariant)
			})
		}
		if joined.shared != ir.None && part.shared != ir.None {
			part.shared = b.Binary(op, joined.shared, part.shared)
		}
		joined = branch{cmp.Or(part.invariant, joined.invariant), cmp.Or(part.shared, joined.shared), append(joined.terms, part.terms...)}
	}
	if !inner {
		terms := slices.DeleteFunc([]ir.Value{joined.invariant, joined.shared}, func(x ir.Value) bool { return x == ir.None })
		b.Replace(v, b.combine(op, append(b.combine(op, terms, 1), joined.terms...), 1)[0])
		return
	}
	if b.holdsBack(v) && b.holding < maxHolding {
		joined.terms = b.combine(op, joined.terms, 2)
	} else {
		joined.terms = b.combine(op, joined.terms, 1)
	}
	b.branches[v], b.holding = joined, b.holding+len(joined.terms)/2
}

func (b *balancer) branchOf(v ir.Value) branch {
	part, ok := b.branches[v]
	switch vector := b.Type(v).IsVector(); {
	case ok:
		b.holding -= len(part.terms) / 2
		delete(b.branches, v)
		b.Delete(v)
		return part
	case vector && b.isInvariant(v):
		return branch{invariant: v}
	case vector && b.Op(v) == ir.OpSplat:
		return branch{shared: v}
	}
	return branch{terms: []ir.Value{v}}
}

// combine joins the two terms that are ready first, until only so many are left.
func (b *balancer) combine(op ir.Op, terms []ir.Value, left int) []ir.Value {
	for len(terms) > left {
		slices.SortStableFunc(terms, func(x, y ir.Value) int { return b.readiness(op, x) - b.readiness(op, y) })
		terms[1] = b.Binary(op, terms[0], terms[1])
		terms = terms[1:]
		b.time(terms[0])
	}
	return terms
}
