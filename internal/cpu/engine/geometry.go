package engine

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

const (
	// preferredGroupSize keeps a group's state within the first-level cache.
	preferredGroupSize = 256
	// claimsPerWorker evens out uneven work while keeping claims rare.
	claimsPerWorker = 32
	// minClaimItems is the least work that repays a claim, if the kernel has no loops.
	minClaimItems = 2048
)

// chooseLocal picks a work-group size that divides the range.
func (k *Kernel) chooseLocal(l *abi.Launch, workers int) {
	items := l.Global[0] * l.Global[1] * l.Global[2]
	room := max(min(preferredGroupSize, items/uint64(workers)), uint64(k.Lanes))
	for d, n := range l.Global {
		l.Local[d] = largestDivisor(n, room, uint64(k.Lanes))
		if d == 0 && l.Local[d] < uint64(k.Lanes) && n <= MaxGroupSize {
			l.Local[d] = n // better one large group than lanes left empty
		}
		room = max(room/l.Local[d], 1)
	}
}

// largestDivisor returns the largest divisor of n up to limit, preferring multiples of lanes.
func largestDivisor(n, limit, lanes uint64) uint64 {
	if n <= limit {
		return n
	}
	step := uint64(1)
	if n%lanes == 0 && limit >= lanes {
		step = lanes
	}
	d := limit / step * step
	for n%d != 0 {
		d -= step
	}
	return d
}

// cutIntoBlocks shares out a launch among workers.
func (v *Variant) cutIntoBlocks(l *abi.Launch, workers int) {
	l.Next.Store(0)
	l.Chunk = 1
	if v.key.local[0] == 0 && v.kernel.program.options.Target != target.Interp {
		l.Block, l.Blocks, l.Total = l.Global, [3]uint64{1, 1, 1}, 1
		switch {
		case workers == 1 && v.trial == nil:
		case v.kernel.steps == unbounded && l.Global[0]*l.Global[1]*l.Global[2] <= uint64(workers*v.kernel.Lanes):
			// Whole gangs would leave workers idle, and part of a gang takes no longer.
			v.splitRange(l, uint64(workers), [3]int{1, 1, 1})
		default:
			v.splitRange(l, v.claims(l, workers), v.layout.Gang)
		}
		return
	}
	l.Block, l.Blocks, l.Total = l.Local, l.Groups, l.Groups[0]*l.Groups[1]*l.Groups[2]
	if l.Chunk = l.Total; workers > 1 {
		l.Chunk = max(l.Total/v.claims(l, workers), 1)
	}
}

func (v *Variant) claims(l *abi.Launch, workers int) uint64 {
	claims := uint64(claimsPerWorker * workers)
	if v.kernel.steps != unbounded {
		claims = min(claims, l.Global[0]*l.Global[1]*l.Global[2]/minClaimItems)
	}
	return max(claims, uint64(workers))
}

// splitRange cuts the range of a kernel that cannot observe work-groups into about so
// many blocks of whole gangs. It cuts along the lanes last, to keep runs of memory long.
func (v *Variant) splitRange(l *abi.Launch, blocks uint64, gang [3]int) {
	order := [3]int{2, 1, 0}
	order[2-v.layout.LaneDim], order[2] = 0, v.layout.LaneDim
	for _, d := range order {
		if 2*l.Total > blocks { // near enough, since a further cut would make shorter and more uneven runs
			return
		}
		wanted := (blocks + l.Total - 1) / l.Total
		unit := uint64(gang[d])
		if d == v.layout.LaneDim && l.Global[d] >= 64*wanted {
			unit = 64 // so that workers do not share cache lines
		}
		l.Block[d] = abi.RoundUp((l.Global[d]+wanted-1)/wanted, unit)
		l.Blocks[d] = (l.Global[d] + l.Block[d] - 1) / l.Block[d]
		l.Total *= l.Blocks[d]
	}
}

// LocalSize returns a good work-group size for a range that so many workers may share.
func (k *Kernel) LocalSize(global [3]uint64, workers int) [3]uint64 {
	l := abi.Launch{Global: global}
	k.chooseLocal(&l, workers)
	return l.Local
}

// SeesGroups reports whether the work-group size can matter to the kernel.
func (k *Kernel) SeesGroups() bool { return k.grouped || k.readsSizes }
