package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// hoister moves what does not change in a loop to its preheader, inner loops
// first. Pure code always may move. A load moves if nothing in the loop writes
// there and the loop is sure to perform it; when that is sure only once the
// loop's first test has passed, the load is guarded by a copy of that test, and
// the loop keeps its shape. Loops with barriers are left alone: what is hoisted
// from them has to be saved for each work-item.
type hoister struct {
	loopWalker
	guards    map[ir.Value]ir.Value // the condition under which a moved access happens
	uses      []int32
	cold      []bool // for each block, whether a cold one dominates it
	roles     []role
	versions  []version
	rebuilder rebuilder

	// These describe the current loop.
	preheader ir.BlockID
	room      int // the bytes of cheap vectors that may yet be hoisted
	effects   loopEffects
	firstTest ir.Value
}

// vectorRoom is about twice the registers of any target. Past it a cheap value
// would only be spilled, and reloading it costs as much as making it.
const vectorRoom = 4096

// maxHoistRounds bounds the chains of loads that depend on each other.
const maxHoistRounds = 4

func hoist(u *unit) bool {
	if len(u.Blocks) < 3 {
		return false
	}
	h := hoister{loopWalker: loopWalker{unit: u}, rebuilder: rebuilder{Builder: ir.Builder{Func: u.Func}}}
	if h.dom, h.loops = shapeLoops(u.Func); len(h.loops.Loops) == 0 {
		return false
	}
	if u.gang {
		h.uses = countUses(u.Func)
		h.findRoles()
	} else {
		h.variance = guessVariance(u, h.dom)
	}
	h.cold = make([]bool, len(u.Blocks))
	for _, b := range h.dom.Order[1:] {
		h.cold[b] = u.Blocks[b].Cold || h.cold[h.dom.Idom(b)]
	}
	for _, l := range slices.Backward(h.loops.Loops) {
		h.optimise(l)
	}
	if len(h.guards) > 0 {
		h.applyGuards()
	}
	if h.changed {
		u.Resolve()
	}
	if len(h.versions) > 0 {
		h.copyVersions()
	}
	return h.changed
}

func (h *hoister) optimise(l *ir.Loop) {
	h.loop, h.preheader, h.room, h.firstTest = l, h.Blocks[l.Header].Preds[fromPreheader], vectorRoom, ir.None
	if h.findEffects(&h.effects); h.effects.barrier {
		return
	}
	h.sweep(h.isMovable)
	for round := 0; round < maxHoistRounds && h.effects.loads && h.sweep(h.isMovableLoad); round++ {
		h.sweep(h.isMovable)
	}
	if !h.gang {
		h.keepInValues()
		return
	}
	if h.isHottest() {
		h.widenCounters()
		h.planVersion()
		h.reduceAddresses()
	}
	h.regroup()
}

// isHottest reports whether the loop holds no other that runs as often.
func (h *hoister) isHottest() bool {
	header := h.loop.Header
	return !h.Blocks[header].Cold && !slices.ContainsFunc(h.loop.Blocks, func(b ir.BlockID) bool {
		return h.loops.Of(b) != h.loop && h.cold[b] == h.cold[header]
	})
}

// ownBlocks yields the blocks of the loop that are in no inner loop, and no colder than its header.
func (h *hoister) ownBlocks(yield func(ir.BlockID) bool) {
	for _, b := range h.loop.Blocks {
		if h.loops.Of(b) == h.loop && h.cold[b] == h.cold[h.loop.Header] && (!h.Blocks[b].Cold || h.Blocks[h.loop.Header].Cold) && !yield(b) {
			return
		}
	}
}

// sweep hoists the instructions that are chosen, and reports whether there were any.
func (h *hoister) sweep(chosen func(v ir.Value) bool) (moved bool) {
	for b := range h.ownBlocks {
		code, kept := h.Blocks[b].Code, 0
		for _, v := range code {
			if chosen(v) {
				h.InsertBeforeEnd(h.preheader, v)
				moved, h.changed = true, true
			} else {
				code[kept] = v
				kept++
			}
		}
		h.Blocks[b].Code = code[:kept]
	}
	return moved
}

func (h *hoister) isMovable(v ir.Value) bool {
	in := h.Inst(v)
	if !in.Op.Is(ir.Pure) {
		return false
	}
	for _, a := range h.Args(v) {
		if !h.isInvariant(a) {
			return false
		}
	}
	if h.gang && in.Type.IsVector() && isCheap(in.Op) {
		h.room -= in.Type.Size()
		return h.room >= 0
	}
	return true
}

// isCheap reports whether a vector operation is one quick instruction for each register.
func isCheap(op ir.Op) bool {
	return op == ir.OpAdd || op == ir.OpSub || op >= ir.OpAnd && op <= ir.OpShrU || op == ir.OpFAdd || op == ir.OpFMul
}

// regroup rewrites (x op a) op b as x op (a op b) where a and b are invariant.
func (h *hoister) regroup() {
	for b := range h.ownBlocks {
		for _, v := range h.Blocks[b].Code {
			op := h.Op(v)
			if op != ir.OpAdd && op != ir.OpMul && op != ir.OpAnd && op != ir.OpOr && op != ir.OpXor {
				continue
			}
			inner, outer := h.splitOperands(v)
			if h.Op(inner) != op || h.Op(outer) == ir.OpConst || int(inner) >= len(h.uses) || h.uses[inner] != 1 {
				continue
			}
			if x, a := h.splitOperands(inner); x != ir.None && (h.Op(a) != ir.OpConst || h.Type(a).IsVector()) {
				beforeEnd(h.Func, h.preheader, func(b *ir.Builder) { h.SetArgs(v, x, b.Binary(op, a, outer)) })
				h.Inst(v).Flags, h.changed = 0, true
			}
		}
	}
}
