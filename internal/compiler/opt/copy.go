package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// copier appends copies of blocks to a function. It folds as it goes, follows
// only the edges that can be taken, and joins a block to its only predecessor,
// so code that constants rule out is never even visited. Inlining, unrolling
// and compaction are all made of it.
type copier struct {
	ir.Builder
	unit *unit
	// call copies a call, or is nil if calls are like other instructions.
	call func(callee int64, t ir.Type, args []ir.Value) ir.Value
	// access may copy a load or store in its own way, and reports whether it did. It is nil if none needs that.
	access func(v ir.Value, args []ir.Value) (ir.Value, bool)
	// exact is set to copy instructions without folding them.
	exact bool
	args  []ir.Value
}

// source is a function being copied from, which may be the one being copied to.
type source struct {
	*ir.Func
	values []ir.Value // the copy of each value
	slots  []ir.Value
	blocks []copiedBlock
	// keepEdges is set if a block's only live edge might come from a later block.
	keepEdges bool
	// avoided marks the blocks whose predecessor's branch is known to go the other way.
	avoided []bool
}

// copiedBlock says what became of a block. If it has one live edge or none, its
// copy has no terminator until that edge is linked.
type copiedBlock struct {
	start, end ir.BlockID
	pending    bool // yet to be visited
	reached    bool
	rejoined   bool  // later blocks lead to it
	live       uint8 // a bit for each successor
}

const bothEdges = 3

func newSource(f *ir.Func) *source {
	return &source{Func: f, values: make([]ir.Value, len(f.Insts)), slots: make([]ir.Value, len(f.Slots)), blocks: make([]copiedBlock, len(f.Blocks))}
}

// forget drops the copies of a loop's values, since later loops may use those.
func (s *source) forget(l *ir.Loop) {
	for _, b := range l.Blocks {
		for _, v := range s.Blocks[b].Code {
			s.values[v] = ir.None
		}
	}
}

// isLive reports whether the copy of from may go on to that of to.
func (s *source) isLive(from, to ir.BlockID) bool {
	return s.blocks[from].live>>s.edge(from, to)&1 != 0
}

func (s *source) edge(from, to ir.BlockID) int {
	if s.Blocks[from].Succs[0] == to {
		return 0
	}
	return 1
}

func (c *copier) value(s *source, v ir.Value) ir.Value {
	if copied := s.values[v]; copied != ir.None {
		return copied
	}
	if s.Func == c.Func {
		return v
	}
	in := s.Inst(v)
	switch in.Op {
	case ir.OpSlot:
		if s.slots[in.Aux] == ir.None {
			s.slots[in.Aux] = c.NewSlot(s.Slots[in.Aux])
		}
		return s.slots[in.Aux]
	case ir.OpConstVector:
		s.values[v] = c.Leaf(in.Op, in.Type, c.InternWords(s.Words(v)))
	case ir.OpWorkItem:
		s.values[v] = c.unit.workItem(&c.Builder, ir.WorkItem(in.Aux))
	case ir.OpEnv:
		s.values[v] = c.unit.env(&c.Builder, in.Type, in.Aux)
	default:
		s.values[v] = c.Leaf(in.Op, in.Type, in.Aux)
	}
	return s.values[v]
}

// region copies blocks, which are in reverse postorder, starting in the current
// block. The caller has given values to the phis of the first, and links the
// edges that lead back to it or out of the region. Code with no position gets site.
func (c *copier) region(s *source, blocks []ir.BlockID, site ir.Pos) {
	for _, b := range blocks {
		s.blocks[b] = copiedBlock{pending: true}
	}
	for i, b := range blocks {
		if i == 0 || c.enter(s, b) {
			c.code(s, b, site)
			c.linkBack(s, b)
		}
		s.blocks[b].pending = false
	}
}

// trip copies the body of a closed loop once, and links its exits.
func (c *copier) trip(s *source, l *ir.Loop) {
	f := c.Func
	c.region(s, l.Blocks, 0)
	for _, b := range l.Blocks {
		if exit := exitOf(f, l, b); exit != ir.NoBlock && s.isLive(b, exit) {
			pred := f.PredIndex(exit, b)
			for _, phi := range f.Phis(exit) {
				f.AppendArg(phi, c.value(s, f.Arg(phi, pred)))
			}
			c.link(s, b, exit, exit)
		}
	}
}

// linkBack links the edges from b to blocks that have been copied already.
func (c *copier) linkBack(s *source, b ir.BlockID) {
	for _, to := range s.Blocks[b].Succs {
		if s.blocks[to].rejoined && s.isLive(b, to) {
			c.link(s, b, to, s.blocks[to].start)
			pred := s.PredIndex(to, b)
			for _, phi := range s.Phis(to) {
				c.AppendArg(s.values[phi], c.value(s, s.Arg(phi, pred)))
			}
		}
	}
}

// link leads the copy of an edge to the block target.
func (c *copier) link(s *source, from, to, target ir.BlockID) {
	end := s.blocks[from].end
	if s.blocks[from].live == bothEdges {
		c.Blocks[end].Succs[s.edge(from, to)] = target
		c.Blocks[target].Preds = append(c.Blocks[target].Preds, end)
		return
	}
	jump := ir.Builder{Func: c.Func, At: end, Pos: c.Pos}
	jump.Jump(target)
}

// enter starts the copy of b, and reports whether anything leads to it.
func (c *copier) enter(s *source, b ir.BlockID) bool {
	preds, state := s.Blocks[b].Preds, &s.blocks[b]
	edges, last, cold, rejoined := 0, ir.NoBlock, true, false
	for _, p := range preds {
		if s.blocks[p].pending {
			rejoined = true
		} else if s.isLive(p, b) {
			edges, last, cold = edges+1, p, cold && c.Blocks[s.blocks[p].end].Cold
		}
	}
	if edges == 0 {
		return false
	}
	if edges == 1 && !rejoined && s.blocks[last].live != bothEdges {
		c.At = s.blocks[last].end
	} else {
		c.At = c.NewBlock()
		c.Blocks[c.At] = ir.Block{Code: make([]ir.Value, 0, len(s.Blocks[b].Code)), Cold: cold || s.Blocks[b].Cold, Unroll: s.Blocks[b].Unroll}
		for _, p := range preds {
			if s.isLive(p, b) {
				c.link(s, p, b, c.At)
			}
		}
	}
	state.start, state.rejoined = c.At, rejoined
	for _, phi := range s.Phis(b) {
		c.args = c.args[:0]
		for i, p := range preds {
			if s.isLive(p, b) {
				c.args = append(c.args, c.value(s, s.Arg(phi, i)))
			}
		}
		if rejoined {
			s.values[phi] = c.Raw(ir.OpPhi, s.Type(phi), 0, 0, c.args...)
		} else {
			s.values[phi] = merge(&c.Builder, c.args)
		}
	}
	return true
}

func (c *copier) code(s *source, b ir.BlockID, site ir.Pos) {
	live := uint8(0)
	for _, v := range s.Blocks[b].Code {
		if s.Op(v) == ir.OpPhi {
			continue
		}
		in := c.operands(s, v, site)
		switch in.Op {
		case ir.OpReturn:
		case ir.OpJump:
			live = 1
		case ir.OpBranch:
			live = c.branch(s, b, c.args[0])
		default:
			s.values[v] = c.instruction(s, v, &in)
		}
	}
	state := &s.blocks[b]
	state.end, state.live, state.reached = c.At, live, true
}

// operands prepares to copy v, and returns its instruction.
func (c *copier) operands(s *source, v ir.Value, site ir.Pos) ir.Inst {
	in := s.Insts[v]
	if c.Pos = in.Pos; in.Pos == 0 {
		c.Pos = site
	}
	c.args = c.args[:0]
	for _, a := range s.Args(v) {
		c.args = append(c.args, c.value(s, a))
	}
	return in
}

func (c *copier) branch(s *source, b ir.BlockID, condition ir.Value) (live uint8) {
	for i, to := range s.Blocks[b].Succs {
		if s.avoided != nil && s.avoided[to] {
			return 2 - uint8(i)
		}
	}
	if bit, ok := c.ConstBits(condition); ok && !s.keepEdges {
		return 2 - uint8(bit)
	}
	c.Raw(ir.OpBranch, ir.TVoid, 0, 0, condition)
	c.Blocks[c.At].Succs = []ir.BlockID{ir.NoBlock, ir.NoBlock}
	return bothEdges
}

func (c *copier) instruction(s *source, v ir.Value, in *ir.Inst) ir.Value {
	switch {
	case in.Op == ir.OpShuffle:
		in.Aux = c.InternWords(s.Words(v))
	case in.Op == ir.OpCall && c.call != nil:
		return c.call(in.Aux, in.Type, c.args)
	case in.Op.Is(ir.Reads|ir.Writes) && c.access != nil:
		if own, ok := c.access(v, c.args); ok {
			return own
		}
	case isConstantLoad(in) && !c.exact:
		if known := c.unit.knownLoad(&c.Builder, in.Type, c.args[0]); known != ir.None {
			return known
		}
	}
	if c.exact {
		return c.Raw(in.Op, in.Type, in.Aux, in.Flags, c.args...)
	}
	return c.Emit(in.Op, in.Type, in.Aux, in.Flags, c.args...)
}

// startCopy makes a function like s with an empty entry block, and a copier at it.
func startCopy(u *unit, s *source) *copier {
	f := ir.NewFunc(s.Name, s.Result)
	f.Exported, f.Inlining, f.Pos = s.Exported, s.Inlining, s.Pos
	for _, p := range s.Params {
		s.values[p] = f.AddParam(s.Type(p))
	}
	f.Reserve(countCode(s.Func) * 3 / 2)
	f.Blocks = make([]ir.Block, 0, len(s.Blocks))
	copied := *u
	copied.Func = f
	return &copier{Builder: ir.Builder{Func: f, At: f.NewBlock()}, unit: &copied}
}

// whole copies the blocks of a function and keeps its returns.
func (c *copier) whole(s *source, order []ir.BlockID) {
	c.region(s, order, 0)
	for _, b := range order {
		if s.blocks[b].reached && len(s.Blocks[b].Succs) == 0 {
			end := s.Terminator(b)
			c.At, c.Pos, c.args = s.blocks[b].end, s.Inst(end).Pos, c.args[:0]
			for _, result := range s.Args(end) {
				c.args = append(c.args, c.value(s, result))
			}
			c.Return(c.args...)
		}
	}
}

// compact renumbers a function densely and in order, which drops its unused slots.
func compact(u *unit) bool {
	s, dom := newSource(u.Func), ir.Dominators(u.Func)
	s.keepEdges = !isReducible(u.Func, dom)
	c := startCopy(u, s)
	c.exact = true
	c.whole(s, dom.Order)
	*u.Func = *c.Func
	return true
}

func countCode(f *ir.Func) int {
	n := 0
	for b := range f.Blocks {
		n += len(f.Blocks[b].Code)
	}
	return n
}
