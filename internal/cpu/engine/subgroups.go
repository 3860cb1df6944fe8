package engine

import (
	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
)

// subGroupUse is what a kernel does that bears on its sub-groups.
type subGroupUse struct {
	named   bool // it can tell which items share one
	inLanes bool // it can, or it has collectives of its work-group, which go by sub-groups too
	polls   bool // it may see other items change memory
}

func (u *subGroupUse) note(in *ir.Inst) {
	switch in.Op {
	case ir.OpWorkItem:
		u.named = u.named || ir.WorkItem(in.Aux).Base() == ir.SubGroupLane
	case ir.OpCollective:
		u.named = true
	case ir.OpBarrier:
		u.inLanes = u.inLanes || in.Collective().Action.Combines()
	}
	u.inLanes, u.polls = u.inLanes || u.named, u.polls || in.Polls()
}

// chooseSubGroups fixes their size. Lanes cannot wait for each other, so items that may are each a
// sub-group by themselves. That is judged with no facts of a launch, so that all variants agree.
func (k *Kernel) chooseSubGroups() {
	if k.SubGroupSize = abi.SubGroupSize; !k.subGroups.inLanes {
		return
	}
	k.grouped, k.cooperates, k.Lanes = true, true, k.SubGroupSize
	if !k.subGroups.polls || k.checkInlinedSize() != nil {
		return
	}
	// Any error will recur when a variant is compiled.
	if generated, err := k.generate(compiler.Job{Kernel: k.index, Facts: spmd.Facts{Long: [3]bool{true}}}, ir.Item); err == nil && spmd.Waits(generated.Module) {
		k.SubGroupSize = 1
	}
}

// yields reports whether the kernel's sub-groups have to take turns, so that each makes progress.
func (k *Kernel) yields() bool { return k.subGroups.named && k.SubGroupSize == 1 }

// fromLinear gives the global id of an item that gangs along the linear id have numbered.
func fromLinear(l *abi.Launch, numbers [3]uint64) (id [3]uint64) {
	items := l.Local[0] * l.Local[1] * l.Local[2]
	linear := (numbers[0] - l.Offset[0]) % items
	numbers[0] = l.Offset[0] + (numbers[0]-l.Offset[0])/items
	for d := range id {
		start := (numbers[d] - l.Offset[d]) * l.Local[d]
		size := min(l.Local[d], l.Global[d]-start)
		id[d], linear = l.Offset[d]+start+linear%size, linear/size
	}
	return id
}
