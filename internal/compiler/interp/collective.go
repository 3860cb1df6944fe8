package interp

import (
	"cmp"
	"math"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// An item pauses at a collective of its sub-group, and at the end of each trip of a
// loop that holds one. Once all of the sub-group have stopped, those at the earliest
// place go on together. Places are in an order in which every loop is contiguous and
// every other edge leads forwards, so nobody else can reach theirs in this trip.

// place orders the steps of one function.
type place uint64

func placeIn(loops *ir.LoopTree, b ir.BlockID, step int) place {
	return place(loops.Position(b))<<32 | place(uint32(step))
}

// findPauses notes the loops of a function that converges.
func (d *funcDecoder) findPauses(dom *ir.DomTree) {
	d.loops = ir.FindLoops(d.f, dom)
	d.pausing = make([]bool, len(d.loops.Loops))
	for _, b := range dom.Order {
		if slices.ContainsFunc(d.f.Blocks[b].Code, d.convergesAt) {
			for l := d.loops.Of(b); l != nil; l = l.Parent {
				d.pausing[l.Index] = true
			}
		}
	}
}

func (d *funcDecoder) convergesAt(v ir.Value) bool {
	return d.f.Op(v) == ir.OpCollective || d.f.Op(v) == ir.OpCall && d.funcs[d.f.Inst(v).Aux].converges
}

// endTrip makes items pause on an edge that leads back, if its loop holds a collective.
func (d *funcDecoder) endTrip(from, to ir.BlockID) {
	if l := d.loops.Of(to); l != nil && l.Header == to && l.Contains(from) && d.pausing[l.Index] {
		pc := d.emit(inst{code: pause, action: endsTrip})
		d.origins[pc].place = placeIn(d.loops, l.Blocks[len(l.Blocks)-1], math.MaxInt32-l.Depth)
	}
}

// endsTrip is the action of a pause that is no collective.
const endsTrip = ir.NumActions

func (d *funcDecoder) collective(v ir.Value) []reg {
	if d.role == asFunction {
		d.fail("%s needs a launch", d.f.Name)
	}
	how, operands := d.f.Inst(v).Collective(), append(d.joined(d.f.Args(v)), zeroReg, zeroReg)
	in := inst{code: pause, action: how.Action, op: how.Op, to: d.f.Type(v).Kind(), a: operands[0], b: operands[1]}
	if d.f.Op(v) == ir.OpBarrier {
		in.code = barrier
	}
	if in.code == barrier || how.Action == ir.Wait {
		in.imm = d.site(Site{Action: Barrier, SubGroup: in.code == pause})
	}
	return []reg{d.compute(in)}
}

// locate notes where an item has paused, from the outermost call in.
func (w *worker) locate(it *item) {
	at := w.origins[it.pc-1]
	for it.path = append(it.path[:0], at.place); at.link != zeroReg; it.path = append(it.path, at.place) {
		at = w.origins[it.regs[at.link]-1]
	}
	slices.Reverse(it.path)
}

// converge runs the paused items of a sub-group until each has finished or reached a barrier.
func (w *worker) converge() error {
	for len(w.paused) > 0 {
		slices.SortStableFunc(w.paused, func(a, b *item) int { return slices.Compare(a.path, b.path) })
		n := 1
		for n < len(w.paused) && slices.Equal(w.paused[n].path, w.paused[0].path) {
			n++
		}
		w.active = append(w.active[:0], w.paused[:n]...)
		w.paused = slices.Delete(w.paused, 0, n)
		slices.SortFunc(w.active, inOrder)
		w.perform(w.active)
		for _, it := range w.active {
			if err := w.turn(it); err != nil {
				return err
			}
		}
	}
	return nil
}

func inOrder(a, b *item) int {
	return cmp.Or(cmp.Compare(a.regs[ir.SubGroupID], b.regs[ir.SubGroupID]), cmp.Compare(a.regs[ir.SubGroupLane], b.regs[ir.SubGroupLane]))
}

// lanes holds a value for each item of a sub-group.
type lanes struct {
	*inst
	size   int
	values [abi.SubGroupSize]uint64
}

func (w *worker) gather(in *inst, items []*item) lanes {
	l := lanes{inst: in, size: int(w.subGroup)}
	for i := range l.values {
		l.values[i] = ir.Identity(in.op, in.to)
	}
	for _, it := range items {
		l.values[it.regs[ir.SubGroupLane]] = it.regs[in.a]
	}
	return l
}

func (l *lanes) combine(a, b uint64) uint64 { return ir.Eval(l.op, l.to, l.to, a, b, 0) }

// reduce gives each lane the result of its cluster.
func (l *lanes) reduce(cluster uint64) {
	for step := l.size / 2; step > 0; step /= 2 {
		for i := 0; i < l.size && uint64(step) < cluster; i++ {
			if i&step == 0 {
				l.values[i] = l.combine(l.values[i], l.values[i+step])
				l.values[i+step] = l.values[i]
			}
		}
	}
}

func (l *lanes) scan() {
	for step := 1; step < l.size; step *= 2 {
		for i := l.size - 1; i >= 0; i-- {
			before := ir.Identity(l.op, l.to)
			if partner := ir.ScanPartner(i, step); partner >= 0 {
				before = l.values[partner]
			}
			l.values[i] = l.combine(before, l.values[i])
		}
	}
}

// deliver gives items their lanes. An exclusive scan moves those up, after start.
func (l *lanes) deliver(items []*item, start uint64) {
	for _, it := range items {
		switch lane := it.regs[ir.SubGroupLane]; {
		case l.action != ir.ExclusiveScan:
			it.regs[l.d] = l.values[lane]
		case lane == 0:
			it.regs[l.d] = start
		default:
			it.regs[l.d] = l.values[lane-1]
		}
	}
}

// perform makes the collective at which the active items of a sub-group have paused.
func (w *worker) perform(active []*item) {
	in := &w.code[active[0].pc-1]
	switch l := w.gather(in, active); in.action {
	case ir.Wait:
		if w.monitor != nil && w.subGroup > 1 {
			all := min(w.subGroup, w.items-active[0].regs[ir.SubGroupID]*w.subGroup)
			w.monitor.Sync(int(in.imm), int(all)-len(active))
		}
	case ir.Ballot:
		var bits uint64
		for lane, truth := range l.values {
			bits |= truth << lane
		}
		for _, it := range active {
			it.regs[in.d] = bits
		}
	case ir.Shuffle:
		for _, it := range active {
			it.regs[in.d] = l.values[it.regs[in.b]%w.subGroup]
		}
	case ir.Reduce:
		l.reduce(active[0].regs[in.b])
		l.deliver(active, 0)
	case ir.InclusiveScan, ir.ExclusiveScan:
		l.scan()
		l.deliver(active, ir.Identity(in.op, in.to))
	}
}

// performTogether makes the collective, if any, at which the items of a group wait in order.
func (w *worker) performTogether(waiting []*item) {
	pc := waiting[0].pc
	in := &w.code[pc-1]
	if !in.action.Combines() {
		return
	}
	waiting = slices.DeleteFunc(slices.Clone(waiting), func(it *item) bool { return it.pc != pc })
	totals := w.gather(in, nil)
	for rest := waiting; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].regs[ir.SubGroupID] == rest[0].regs[ir.SubGroupID] {
			n++
		}
		l, start := w.gather(in, rest[:n]), totals.values[w.subGroup-1]
		if in.action == ir.Reduce {
			for i := range l.size {
				totals.values[i] = l.combine(totals.values[i], l.values[i])
			}
		} else {
			l.scan()
			for i := range l.size {
				l.values[i] = l.combine(start, l.values[i])
			}
			l.deliver(rest[:n], start)
			totals = l
		}
		rest = rest[n:]
	}
	if in.action == ir.Reduce {
		totals.reduce(w.subGroup)
		totals.deliver(waiting, 0)
	}
}
