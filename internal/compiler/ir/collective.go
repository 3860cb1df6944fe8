package ir

import "math"

// A collective is made together by work-items: OpBarrier by a whole work-group,
// and OpCollective by the active items of a sub-group. Items are active together
// if they reach the same instruction in the same trip of every loop around it. So a
// pass may copy a collective only as a whole trip, and must leave it in its loops.
//
// The order of combining is fixed, so that floating-point results are. Absent
// lanes hold the Identity, and "a·b" is Op with its operands in that order.
//
//   - Reduce halves each cluster: lane i becomes i·(i+s), for s = cluster/2 down to 1.
//   - A scan doubles: for s = 1, 2, 4, ..., lane i becomes ScanPartner(i, s)·i.
//   - Over a work-group, Reduce first gathers lane i of each sub-group in turn into a
//     total·lane. A scan gives total·lane, where the total is of the sub-groups before.
//     See also abi.Launch.ByRows.

// Collective is the Aux of OpBarrier and OpCollective. The zero value only waits.
type Collective struct {
	Action Action
	Op     Op // what reductions and scans combine with
}

// Action says what a collective does. Operands and results are scalars.
type Action uint8

// The actions.
const (
	Wait          Action = iota // orders the items' accesses to memory
	Reduce                      // (x) in a work-group; (x, I32 size of clusters) in a sub-group
	InclusiveScan               // (x)
	ExclusiveScan               // (x)
	Ballot                      // sub-group: (Bool), an I32 with a bit for each lane that is active and true
	Shuffle                     // sub-group: (x, I32 lane); unspecified if that lane, modulo the size, is not active
	Yield                       // work-group: waits for nobody, but lets the other items run

	NumActions
)

var actionNames = []string{"wait", "reduce", "scan_inclusive", "scan_exclusive", "ballot", "shuffle", "yield"}

func (a Action) String() string { return actionNames[a] }

// Combines reports whether the action is a reduction or a scan.
func (a Action) Combines() bool { return a >= Reduce && a <= ExclusiveScan }

// Aux packs the description for Inst.Aux.
func (c Collective) Aux() int64 { return int64(c.Action) | int64(c.Op)<<8 }

// Collective unpacks the Aux of OpBarrier or OpCollective.
func (in *Inst) Collective() Collective { return Collective{Action(in.Aux), Op(in.Aux >> 8)} }

// Arity is the number of operands that the collective has as an OpBarrier or OpCollective.
func (c Collective) Arity(scope Op) int {
	switch {
	case c.Action == Wait || c.Action == Yield:
		return 0
	case c.Action == Shuffle || c.Action == Reduce && scope == OpCollective:
		return 2
	}
	return 1
}

// ScanPartner is the lane that a step of a scan combines with a lane, or -1 for the Identity.
func ScanPartner(lane, step int) int {
	if lane&step == 0 {
		return -1
	}
	return lane&^(step-1) - 1
}

// Identity is the value of kind k that op leaves any other unchanged by.
func Identity(op Op, k Kind) uint64 {
	switch op {
	case OpMul:
		return 1
	case OpAnd, OpMinU:
		return k.Ones()
	case OpMinS:
		return k.signBit() - 1
	case OpMaxS:
		return k.signBit()
	case OpFMul:
		return k.round(1)
	case OpFMin:
		return k.round(math.Inf(1))
	case OpFMax:
		return k.round(math.Inf(-1))
	}
	return 0
}
