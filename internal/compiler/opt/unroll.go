package opt

import (
	"math"
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Loops with a constant number of trips are unrolled fully or not at all. spmd
// multiplies every instruction, and its copies already share the loop's overhead,
// so only small loops are worth it for their own sake. What pays is making the
// indexes of a private array constant, so that the array becomes values; and
// making a walk along a row into adjacent accesses, which may then leave an outer loop.
// These are the most instructions that a loop may become.
const (
	plainUnrollSize  = 128
	rowUnrollSize    = 640
	arrayUnrollSize  = 8192
	hintedUnrollSize = 16384
	scalarUnrollSize = 400 // in gang form, where nothing will be multiplied any more

	maxNestedArrayBytes = 512

	// All unrolling in a function adds at most unrollAllowance + unrollGrowth times its size.
	unrollAllowance = 32768
	unrollGrowth    = 2
	maxUnrollRounds = 8
)

type unroller struct {
	*unit
	dom      *ir.DomTree
	loops    *ir.LoopTree
	budget   int
	variance variance // nil until needed in a round
}

// unroll works from the inside out in rounds, since each can make more counts and indexes constant.
func unroll(u *unit) bool {
	r := unroller{unit: u, budget: unrollAllowance + unrollGrowth*countCode(u.Func)}
	for round := range maxUnrollRounds {
		if !r.round() {
			return round > 0
		}
		promote(u)
		tidy(u)
	}
	return true
}

// unrollScalars takes one more round, for the loops that spmd has left without vectors.
func unrollScalars(u *unit) bool {
	r := unroller{unit: u, budget: unrollAllowance / 16}
	return r.round()
}

func (r *unroller) round() bool {
	if len(r.Blocks) < 3 {
		return false
	}
	r.dom, r.loops = shapeLoops(r.Func)
	if len(r.loops.Loops) == 0 {
		return false
	}
	indexing := make([]bool, len(r.loops.Loops))
	if !r.gang {
		r.markIndexing(indexing)
	}
	r.variance = nil
	trips := make([]int, len(r.loops.Loops)) // one more than the count for a chosen loop, and -1 around one
	var chosen []*ir.Loop
	for i, l := range slices.Backward(r.loops.Loops) {
		if trips[i] == 0 {
			if n, ok := r.choose(l, indexing[i]); ok {
				trips[i], chosen = n+1, append(chosen, l)
			}
		}
		if trips[i] != 0 && l.Parent != nil {
			trips[l.Parent.Index] = -1
		}
	}
	if len(chosen) == 0 {
		return false
	}
	closeLoops(r.Func, r.dom, r.loops)
	c, s := copier{Builder: ir.Builder{Func: r.Func}, unit: r.unit}, newSource(r.Func)
	for _, l := range chosen {
		peel(&c, s, l, trips[l.Index])
	}
	r.RemoveUnreachable()
	return true
}

// choose returns how often a loop goes round, if it should be unrolled.
func (r *unroller) choose(l *ir.Loop, indexing bool) (trips int, ok bool) {
	size := 1
	for _, b := range l.Blocks {
		for _, v := range r.Blocks[b].Code {
			switch in := r.Inst(v); {
			case in.Op == ir.OpBarrier, r.gang && (in.Type.IsVector() || r.Blocks[b].Cold || !l.Innermost):
				return 0, false
			case in.Op.Is(ir.Lanewise):
				size += in.Type.Lanes()
			case in.Op != ir.OpPhi && in.Op != ir.OpJump:
				size++
			}
		}
	}
	tests, others := exitTests(r.Func, r.dom, r.loops, l)
	limit := 1
	switch hint := int(r.Blocks[l.Header].Unroll); {
	case hint == 1:
		return 0, false
	case r.gang:
		limit = scalarUnrollSize / size
	case hint == ir.UnrollFully:
		limit = hintedUnrollSize / size
	case indexing:
		if limit = arrayUnrollSize / size; !l.Innermost {
			// The loops inside will be unrolled next, and are likely to be half as long as this one.
			limit = int(math.Sqrt(float64(2 * limit)))
		}
	case hint > 1:
		limit = min(hint, hintedUnrollSize/size)
	case l.Innermost && len(tests) == 1 && !others:
		limit = max(limit, plainUnrollSize/size)
		if r.walksRow(l) {
			limit = max(limit, rowUnrollSize/size)
		}
	}
	limit = min(limit, r.budget/size)
	c := counter{f: r.Func, loop: l}
	for _, b := range tests {
		if n, known := c.count(b, limit); known {
			trips, limit, ok = n, n, true
		}
	}
	r.budget -= trips * size
	r.Reserve(trips * size)
	return trips, ok
}

func (r *unroller) walksRow(l *ir.Loop) bool {
	w := loopWalker{unit: r.unit, dom: r.dom, loops: r.loops, loop: l}
	if !w.countsUp() || !w.isOneSmallBlock() || r.Op(r.Arg(condition(r.Func, l.Header), 1)) != ir.OpConst {
		return false
	}
	if r.variance == nil {
		r.variance = guessVarianceAlong(r.unit, r.dom, 1)
	}
	w.variance = r.variance
	_, trips := w.findWalks()
	return trips > 1
}

// peel puts up to n copies of a closed loop's body before it, and stops at one that cannot go round again.
func peel(c *copier, s *source, l *ir.Loop, n int) {
	f := c.Func
	preheader, latch := f.Blocks[l.Header].Preds[fromPreheader], f.Blocks[l.Header].Preds[fromLatch]
	phis := f.Phis(l.Header)
	carried := make([]ir.Value, len(phis))
	for i, phi := range phis {
		carried[i] = f.Arg(phi, fromPreheader)
	}
	c.Builder = reopen(f, preheader)
	f.Blocks[preheader].Succs = nil
	for range n {
		for i, phi := range phis {
			s.values[phi] = carried[i]
		}
		c.trip(s, l)
		if !s.blocks[latch].reached {
			f.RemovePreds(l.Header, func(p ir.BlockID) bool { return p == preheader })
			return
		}
		for i, phi := range phis {
			carried[i] = c.value(s, f.Arg(phi, fromLatch))
		}
		c.At = s.blocks[latch].end
	}
	f.RemovePreds(l.Header, func(p ir.BlockID) bool { return p == preheader })
	c.Jump(l.Header)
	for i, phi := range phis {
		f.AppendArg(phi, carried[i])
	}
}

// depths is the loops, by depth, that must be unrolled for a value to become a constant.
type depths uint32

const neverConstant depths = 1

// markIndexing marks the loops whose counters index vectors, or slots that only counters index.
func (r *unroller) markIndexing(marked []bool) {
	var uses *slotUses
	var indexed []ir.Value
	for _, b := range r.dom.Order {
		for _, v := range r.Blocks[b].Code {
			if op := r.Op(v); op == ir.OpExtract || op == ir.OpInsert {
				if r.Op(r.Arg(v, op.Arity()-1)) != ir.OpConst {
					indexed = append(indexed, v)
				}
			}
		}
	}
	if len(r.Slots) > 0 {
		uses = findSlotUses(r.Func, r.dom.Order)
	}
	if len(indexed) == 0 && (uses == nil || len(uses.accesses) == 0) {
		return
	}
	needs := r.findNeeds()
	mark := func(user ir.Value, need depths) {
		for l := r.loops.Of(r.Inst(user).Block); l != nil && need&neverConstant == 0; l = l.Parent {
			marked[l.Index] = marked[l.Index] || need>>l.Depth&1 != 0
		}
	}
	for _, v := range indexed {
		mark(v, needs[r.Arg(v, r.Op(v).Arity()-1)])
	}
	if uses == nil {
		return
	}
	need := func(a slotAccess) depths {
		if to := r.Arg(a.inst, 0); uses.of(to) == a.slot {
			return needs[to]
		}
		return needs[r.Arg(a.inst, 1)]
	}
	all := make([]depths, len(r.Slots))
	for _, a := range uses.accesses {
		all[a.slot] |= need(a)
		// A large table that a nest of loops fills would only be spilled, at the cost of much code.
		if r.Slots[a.slot].Size > maxNestedArrayBytes && bits.OnesCount32(uint32(need(a))) > 1 {
			all[a.slot] |= neverConstant
		}
	}
	for _, a := range uses.accesses {
		if uses.isSmall(a.slot) && all[a.slot]&neverConstant == 0 {
			mark(a.inst, need(a))
		}
	}
}

// findNeeds gives the depths of each value. It starts from the hope that all are constants.
func (r *unroller) findNeeds() []depths {
	needs := make([]depths, len(r.Insts))
	for v := range r.Insts {
		if op := r.Insts[v].Op; op == ir.OpParam || op == ir.OpWorkItem || op == ir.OpEnv {
			needs[v] = neverConstant
		}
	}
	tests := make([][]ir.BlockID, len(r.loops.Loops))
	for i, l := range r.loops.Loops {
		tests[i], _ = exitTests(r.Func, r.dom, r.loops, l)
	}
	for sweep, changed := 0, true; changed && sweep < maxUnrollRounds; sweep++ {
		changed = false
		for _, b := range r.dom.Order {
			merged := neverConstant
			if l := r.loops.Of(b); l != nil && l.Header == b {
				for _, test := range tests[l.Index] {
					if need := needs[condition(r.Func, test)]; need&neverConstant == 0 {
						merged = need | 1<<l.Depth
					}
				}
			}
			for _, v := range r.Blocks[b].Code {
				need := needs[v]
				if in := r.Inst(v); in.Op == ir.OpPhi {
					need |= merged
				} else if !in.Op.Is(ir.Pure) && !isConstantLoad(in) {
					need = neverConstant
				}
				for _, a := range r.Args(v) {
					need |= needs[a]
				}
				changed, needs[v] = changed || need != needs[v], need
			}
		}
	}
	return needs
}
