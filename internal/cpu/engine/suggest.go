package engine

import "github.com/trefoil-cl/trefoil/internal/compiler/abi"

// LocalSize returns a good work-group size for a range that so many workers may share.
func (k *Kernel) LocalSize(global [3]uint64, workers int) [3]uint64 {
	l := abi.Launch{Global: global}
	k.chooseLocal(&l, workers)
	return l.Local
}

// SeesGroups reports whether the work-group size can matter to the kernel.
func (k *Kernel) SeesGroups() bool { return k.grouped || k.readsSizes }
