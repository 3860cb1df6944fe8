package ir

// Loop is a natural loop: a header, and the blocks that it dominates and that lead back to it.
type Loop struct {
	Header    BlockID
	Parent    *Loop // nil for an outermost loop
	Depth     int   // 1 for an outermost loop
	Index     int   // in LoopTree.Loops
	Innermost bool
	// Blocks is a part of LoopTree.Order. It starts with the header and includes inner loops.
	Blocks []BlockID

	tree        *LoopTree
	start, size int32
	outermost   *Loop // while searching: a loop known to hold this one
}

// LoopTree is the nest of a function's loops. A cycle with several entries is not a loop.
type LoopTree struct {
	// Loops has each loop before those inside it.
	Loops []*Loop
	// Order is a reverse postorder of the reachable blocks in which every loop is contiguous.
	Order []BlockID

	of       []*Loop
	position []int32
}

// FindLoops finds inner loops first, walking back from each back edge and
// stepping over the loops found so far.
func FindLoops(f *Func, dom *DomTree) *LoopTree {
	t := &LoopTree{of: make([]*Loop, len(f.Blocks)), position: make([]int32, len(f.Blocks))}
	work := make([]BlockID, 0, 32)
	for i := len(dom.Order) - 1; i >= 0; i-- {
		header := dom.Order[i]
		for _, p := range f.Blocks[header].Preds {
			if dom.Dominates(header, p) {
				work = append(work, p)
			}
		}
		if len(work) == 0 {
			continue
		}
		l := &Loop{Header: header, Innermost: true, tree: t, size: 1}
		t.of[header] = l
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if !dom.Reachable(b) {
				continue
			}
			if t.of[b] == nil {
				t.of[b] = l
				l.size++
				work = append(work, f.Blocks[b].Preds...)
			} else if inner := t.of[b].root(); inner != l {
				inner.Parent, inner.outermost, l.Innermost = l, l, false
				l.size += inner.size
				work = append(work, f.Blocks[inner.Header].Preds...)
			}
		}
	}
	t.arrange(dom)
	return t
}

func (l *Loop) root() *Loop {
	root := l
	for root.outermost != nil {
		root = root.outermost
	}
	for l != root {
		l, l.outermost = l.outermost, root
	}
	return root
}

// arrange gives each loop a span of Order, which its Blocks grows to fill.
func (t *LoopTree) arrange(dom *DomTree) {
	t.Order = make([]BlockID, len(dom.Order))
	for b := range t.position {
		t.position[b] = -1
	}
	whole := Loop{Blocks: t.Order[:0]}
	take := func(l *Loop, n int32) int32 {
		if l == nil {
			l = &whole
		}
		at := len(l.Blocks)
		l.Blocks = l.Blocks[:at+int(n)]
		return l.start + int32(at)
	}
	for _, b := range dom.Order {
		l := t.of[b]
		if l != nil && l.Header == b {
			l.start = take(l.Parent, l.size)
			l.Blocks = t.Order[l.start : l.start : l.start+l.size]
			l.Depth, l.Index = depthOf(l.Parent)+1, len(t.Loops)
			t.Loops = append(t.Loops, l)
		}
		t.position[b] = take(l, 1)
		t.Order[t.position[b]] = b
	}
}

func depthOf(l *Loop) int {
	if l == nil {
		return 0
	}
	return l.Depth
}

// Of is the innermost loop that holds b, or nil. Blocks newer than the tree are in no loop.
func (t *LoopTree) Of(b BlockID) *Loop {
	if uint(b) >= uint(len(t.of)) {
		return nil
	}
	return t.of[b]
}

// Depth is the number of loops that hold b.
func (t *LoopTree) Depth(b BlockID) int { return depthOf(t.Of(b)) }

// Position is the index of b in Order, or -1 if b is unreachable.
func (t *LoopTree) Position(b BlockID) int { return int(t.position[b]) }

// Contains reports whether b is in the loop or in one inside it. NoBlock is in no loop.
func (l *Loop) Contains(b BlockID) bool {
	return uint(b) < uint(len(l.tree.position)) && uint32(l.tree.position[b]-l.start) < uint32(l.size)
}

// Preheader is the only block outside the loop that leads into it, if that leads nowhere else; or NoBlock.
func (l *Loop) Preheader(f *Func) BlockID {
	if p := l.onlyPred(f, false); p != NoBlock && len(f.Blocks[p].Succs) == 1 {
		return p
	}
	return NoBlock
}

// Latch is the source of the only back edge, or NoBlock if there are several.
func (l *Loop) Latch(f *Func) BlockID { return l.onlyPred(f, true) }

func (l *Loop) onlyPred(f *Func, inside bool) BlockID {
	found := NoBlock
	for _, p := range f.Blocks[l.Header].Preds {
		if l.Contains(p) == inside {
			if found != NoBlock {
				return NoBlock
			}
			found = p
		}
	}
	return found
}
