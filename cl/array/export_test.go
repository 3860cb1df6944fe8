package array

import (
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

// PretendGPU gives new plans a small GPU's kernels and launches, until the test ends.
func PretendGPU(t *testing.T, groupSize int) {
	real := shapeOf
	shapeOf = func(cl.DeviceInfo) shape { return shape{groupSize: groupSize, mostPieces: 3} }
	t.Cleanup(func() { shapeOf = real })
}

// Spare returns the first scratch buffer of a sort's latest run.
func Spare(s *Sort[int32]) *cl.Buffer[int32] { return s.spare.buffers[0].(*cl.Buffer[int32]) }
