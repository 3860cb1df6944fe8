package interp

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// schedule holds the items of a work-group that are not running.
type schedule struct {
	items, subGroup uint64 // the sizes of the work-group and of its sub-groups

	idle    []*item // finished, and so free for reuse
	waiting []*item // at a barrier
	yielded []*item
	// These are all of one sub-group: those at a pause, and those that are leaving one.
	paused, active []*item
}

// runGroup takes each item to its first barrier, and then all that wait to
// their next, until none is left. An item that has returned holds up nobody.
func (w *worker) runGroup(l *abi.Launch, group [3]uint64) error {
	err := w.startItems(l, group)
	for err == nil {
		if err = w.settle(); err != nil || len(w.waiting) == 0 {
			break
		}
		if !slices.IsSortedFunc(w.waiting, inOrder) {
			slices.SortFunc(w.waiting, inOrder)
		}
		w.performTogether(w.waiting)
		err = w.advanceAll(&w.waiting)
	}
	return err
}

func (w *worker) startItems(l *abi.Launch, group [3]uint64) error {
	var ids [idRegs]uint64
	size, first := ids[ir.LocalSize:][:3], [3]uint64{}
	for d := range 3 {
		ids[int(ir.GroupID)+d] = group[d]
		size[d] = min(l.Local[d], l.Global[d]-group[d]*l.Local[d])
		first[d] = l.Offset[d] + group[d]*l.Local[d]
	}
	w.items = size[0] * size[1] * size[2]
	along := abi.RowDimension(l.Local)
	for z := range size[2] {
		for y := range size[1] {
			ids[ir.LocalID+1], ids[ir.GlobalID+1] = y, first[1]+y
			ids[ir.LocalID+2], ids[ir.GlobalID+2] = z, first[2]+z
			for x := range size[0] {
				ids[ir.LocalID], ids[ir.GlobalID] = x, first[0]+x
				if err := w.start(&ids); err != nil {
					return err
				}
				endsRow := l.ByRows && ids[int(ir.LocalID)+along] == size[along]-1
				if ids[ir.SubGroupLane]++; ids[ir.SubGroupLane] == w.subGroup || endsRow {
					ids[ir.SubGroupLane] = 0
					ids[ir.SubGroupID]++
				}
			}
		}
	}
	return nil
}

func (w *worker) start(ids *[idRegs]uint64) error {
	if len(w.idle) == 0 {
		it, err := w.newItem()
		if err != nil {
			return err
		}
		w.idle = append(w.idle, it)
	}
	it := w.idle[len(w.idle)-1]
	w.idle = w.idle[:len(w.idle)-1]
	*(*[idRegs]uint64)(it.regs) = *ids
	it.pc, it.done = 0, false
	return w.advance(it)
}

// settle runs the items that have paused or yielded, until all have finished or wait at a barrier.
func (w *worker) settle() error {
	err := w.converge()
	for err == nil && len(w.yielded) > 0 {
		err = w.advanceAll(&w.yielded)
	}
	if err == nil && w.monitor != nil {
		w.monitor.Meet()
	}
	return err
}

// advanceAll empties a list, which each of its items may then join again.
func (w *worker) advanceAll(list *[]*item) error {
	round := *list
	*list = round[:0]
	for _, it := range round {
		if err := w.advance(it); err != nil {
			return err
		}
	}
	return w.converge()
}

// advance gives an item a turn, once the sub-group before its own has got as far as it can.
func (w *worker) advance(it *item) error {
	if len(w.paused) > 0 && w.paused[0].regs[ir.SubGroupID] != it.regs[ir.SubGroupID] {
		if err := w.converge(); err != nil {
			return err
		}
	}
	return w.turn(it)
}

func (w *worker) turn(it *item) error {
	if w.stop.Load() {
		return ErrStopped
	}
	if w.monitor != nil {
		w.monitor.Enter((*[3]uint64)(it.regs[ir.LocalID:]), it.regs[ir.SubGroupID], it.private.start)
	}
	if err := w.resume(it); err != nil {
		return err
	}
	site := Returned
	switch last := &w.code[max(it.pc-1, 0)]; {
	case it.done:
		w.idle = append(w.idle, it)
	case last.code == pause:
		w.locate(it)
		w.paused = append(w.paused, it)
		return nil
	case last.action == ir.Yield:
		w.yielded = append(w.yielded, it)
		return nil
	default:
		w.waiting, site = append(w.waiting, it), int(last.imm)
	}
	if w.monitor != nil {
		w.monitor.Leave(site)
	}
	return nil
}
