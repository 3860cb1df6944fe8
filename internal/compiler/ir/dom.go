package ir

// DomTree says which blocks lie on every path from the entry to a block.
type DomTree struct {
	// Order is the reachable blocks in reverse postorder: but for back edges, a
	// block follows its predecessors, and a branch's true side comes first.
	Order []BlockID

	nodes    []domNode
	children []BlockID
}

type domNode struct {
	idom        BlockID
	index       int32 // in Order; -1 if unreachable
	enter, size int32 // the span of its subtree in a preorder of the tree
	first, kids int32 // the span of its children
}

// Dominators computes the tree with the semi-NCA algorithm, in about linear time.
func Dominators(f *Func) *DomTree {
	d := &DomTree{nodes: make([]domNode, len(f.Blocks))}
	for b := range d.nodes {
		d.nodes[b] = domNode{idom: NoBlock, index: -1}
	}
	visits := d.search(f)
	d.findIdoms(f, visits)
	d.number()
	return d
}

// visit is a block in depth-first preorder. Its other fields are preorder numbers.
type visit struct {
	block                        BlockID
	parent, ancestor, semi, best int32
	unvisited                    int32 // how many successors the search has yet to try
}

// search fills Order, and leaves each block's preorder number in its index.
func (d *DomTree) search(f *Func) []visit {
	visits := make([]visit, 0, len(f.Blocks))
	blocks := make([]BlockID, 2*len(f.Blocks))
	next := len(f.Blocks)
	enter := func(b BlockID, parent int32) int32 {
		n := int32(len(visits))
		d.nodes[b].index = n
		visits = append(visits, visit{b, parent, parent, n, n, int32(len(f.Blocks[b].Succs))})
		return n
	}
	for at := enter(Entry, -1); at >= 0; {
		v := &visits[at]
		if v.unvisited == 0 {
			next--
			blocks[next] = v.block
			at = v.parent
			continue
		}
		v.unvisited--
		if s := f.Blocks[v.block].Succs[v.unvisited]; d.nodes[s].index < 0 {
			at = enter(s, at)
		}
	}
	d.Order, d.children = blocks[next:len(f.Blocks):len(f.Blocks)], blocks[len(f.Blocks):]
	return visits
}

func (d *DomTree) findIdoms(f *Func, visits []visit) {
	path := make([]int32, 0, 32)
	for w := int32(len(visits)) - 1; w > 0; w-- {
		semi := visits[w].parent
		for _, p := range f.Blocks[visits[w].block].Preds {
			v := d.nodes[p].index
			if v < 0 {
				continue
			}
			for u := v; u > w && visits[u].ancestor > w; u = visits[u].ancestor {
				path = append(path, u)
			}
			for ; len(path) > 0; path = path[:len(path)-1] {
				u := &visits[path[len(path)-1]]
				up := &visits[u.ancestor]
				u.best, u.ancestor = min(u.best, up.best), up.ancestor
			}
			semi = min(semi, visits[v].best)
		}
		visits[w].semi, visits[w].best = semi, semi
	}
	for w := 1; w < len(visits); w++ {
		v := &visits[w]
		for v.parent > v.semi {
			v.parent = visits[v.parent].parent
		}
		d.nodes[v.block].idom = visits[v.parent].block
	}
}

func (d *DomTree) number() {
	for i := len(d.Order) - 1; i >= 0; i-- {
		n := &d.nodes[d.Order[i]]
		n.index = int32(i)
		n.size++
		if n.idom != NoBlock {
			d.nodes[n.idom].size += n.size
			d.nodes[n.idom].kids++
		}
	}
	var free int32
	for _, b := range d.Order {
		n := &d.nodes[b]
		n.first, free, n.kids = free, free+n.kids, 0
		if n.idom == NoBlock {
			continue
		}
		parent := &d.nodes[n.idom]
		n.enter = parent.enter + 1
		if parent.kids > 0 {
			elder := &d.nodes[d.children[parent.first+parent.kids-1]]
			n.enter = elder.enter + elder.size
		}
		d.children[parent.first+parent.kids] = b
		parent.kids++
	}
}

// Reachable reports whether a path leads from the entry to b.
func (d *DomTree) Reachable(b BlockID) bool { return d.nodes[b].index >= 0 }

// Index is the position of b in Order, or -1.
func (d *DomTree) Index(b BlockID) int { return int(d.nodes[b].index) }

// Idom is the nearest strict dominator, or NoBlock for the entry and for unreachable blocks.
func (d *DomTree) Idom(b BlockID) BlockID { return d.nodes[b].idom }

// Children lists the blocks whose Idom is b, in the order of Order.
func (d *DomTree) Children(b BlockID) []BlockID {
	n := &d.nodes[b]
	return d.children[n.first : n.first+n.kids : n.first+n.kids]
}

// Dominates reports whether every path to the reachable block b passes a. A block dominates itself.
func (d *DomTree) Dominates(a, b BlockID) bool {
	x, y := &d.nodes[a], &d.nodes[b]
	return y.index >= 0 && uint32(y.enter-x.enter) < uint32(x.size)
}

// Common is the nearest block that dominates both of two reachable blocks.
func (d *DomTree) Common(a, b BlockID) BlockID {
	if d.nodes[a].index > d.nodes[b].index {
		a, b = b, a
	}
	for !d.Dominates(a, b) {
		a = d.nodes[a].idom
	}
	return a
}
