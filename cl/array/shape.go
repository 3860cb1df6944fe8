package array

import "github.com/trefoil-cl/trefoil/cl"

// A shape is how work is laid out on a device. On a CPU, one work-item walks
// along each contiguous piece of a buffer. On a GPU a work-group does, a tile at a time.
type shape struct {
	cpu                   bool
	groupSize, mostPieces int
}

// shapeOf is a variable so that tests can run a GPU's kernels anywhere.
var shapeOf = func(info cl.DeviceInfo) shape {
	s := shape{cpu: info.Type == cl.CPU, groupSize: 64, mostPieces: 32 * info.ComputeUnits}
	switch {
	case s.cpu && info.ComputeUnits == 1:
		s.mostPieces = 1
	case s.cpu:
		s.mostPieces = min(4*info.ComputeUnits, 255) // from 256 on, the built-in device runs lone work-items in vector lanes
	case info.MaxGroupSize >= 256:
		s.groupSize = 256
	}
	return s
}

// cpuPiece is the fewest elements that repay another core, and a launch to join the pieces.
const cpuPiece = 1 << 15

// tile returns the unit of a piece's length, for kernels whose work-items each keep
// so many bytes of local memory for each element, and so many besides.
func (s shape) tile(perElement, besides int) int {
	if s.cpu {
		return cpuPiece
	}
	// Every device has 32 KiB. An odd count keeps the items' runs in different banks.
	const localMemory, mostElements = 32 << 10, 16
	elements := min((localMemory/s.groupSize-besides)/perElement, mostElements)
	return s.groupSize * ((elements - 1) | 1)
}

// A split cuts elements into pieces of one length, but for the last. There is always at least one.
type split struct{ pieces, length int }

func (s shape) split(n, unit int) split {
	length := unit * max(divideUp(n, s.mostPieces*unit), 1)
	return split{max(divideUp(n, length), 1), min(length, n)}
}

// walkers gives each piece a work-item on a CPU, in a group of its own so that it may have a core, and else a work-group.
func (s shape) walkers(pieces int) cl.Range {
	if s.cpu {
		return cl.Global(pieces).Local(1)
	}
	return s.groups(pieces)
}

func (s shape) groups(n int) cl.Range { return cl.Global(n * s.groupSize).Local(s.groupSize) }

func divideUp(n, d int) int { return (n + d - 1) / d }
