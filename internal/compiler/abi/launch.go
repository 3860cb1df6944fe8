// Package abi fixes what the host and compiled kernels share: signatures, and
// the memory that describes a launch. The structs that kernels read hold
// addresses as integers; whoever fills them keeps that memory alive and in place.
package abi

import (
	"slices"
	"sync/atomic"
	"unsafe"
)

// Alignment is that of the largest OpenCL C type. Buffers, local arguments and
// the program's data start on multiples of it.
const Alignment = 128

// SubGroupSize is the same on every target, so that results are. Launch.SubGroup has the exception.
const SubGroupSize = 16

// Launch describes one launch of a kernel. An unused dimension has offset 0 and sizes of 1.
// The last group along a dimension is smaller than Local if that does not divide Global.
type Launch struct {
	Dims                          uint64
	Offset, Global, Local, Groups [3]uint64
	Args                          uint64 // the address of the argument block
	LocalBytes                    uint64 // the total of the local arguments
	Print                         uint64 // the address of a PrintBuffer, if the kernel prints
	Data                          uint64 // the address of the program's variables

	// SubGroup is the size of the kernel's sub-groups: SubGroupSize, or 1 if its items wait for each other.
	SubGroup uint64
	// ByRows starts a new sub-group with each row of a work-group, along RowDimension. It is for
	// kernels that cannot tell, but whose work-groups combine values a sub-group at a time.
	ByRows bool

	// Shared is the address of SharedCount disjoint Buffers, in order: the shared virtual memory that
	// a checked kernel may reach. Loose has the ArgBit of each argument that does not start its object.
	// Such a Buffer says nothing of the object's extent, which is among Shared.
	Shared, SharedCount, Loose uint64

	// The range is cut into Total blocks, Blocks[d] along dimension d and each
	// Block[d] items long. A block is a work-group unless the kernel cannot
	// tell. A worker claims Chunk of them at a time by adding to Next.
	Block, Blocks [3]uint64
	Total, Chunk  uint64
	// Mirror, unless it is 0, lets the code take the chunks from last to first:
	// a claim of the blocks from a up to b then stands for those from Mirror-b up to Mirror-a.
	Mirror uint64
	Next   atomic.Uint64
}

// The offsets of Launch's fields.
const (
	LaunchDims        = int64(unsafe.Offsetof(Launch{}.Dims))
	LaunchOffset      = int64(unsafe.Offsetof(Launch{}.Offset))
	LaunchGlobal      = int64(unsafe.Offsetof(Launch{}.Global))
	LaunchLocal       = int64(unsafe.Offsetof(Launch{}.Local))
	LaunchGroups      = int64(unsafe.Offsetof(Launch{}.Groups))
	LaunchArgs        = int64(unsafe.Offsetof(Launch{}.Args))
	LaunchLocalBytes  = int64(unsafe.Offsetof(Launch{}.LocalBytes))
	LaunchPrint       = int64(unsafe.Offsetof(Launch{}.Print))
	LaunchData        = int64(unsafe.Offsetof(Launch{}.Data))
	LaunchSubGroup    = int64(unsafe.Offsetof(Launch{}.SubGroup))
	LaunchShared      = int64(unsafe.Offsetof(Launch{}.Shared))
	LaunchSharedCount = int64(unsafe.Offsetof(Launch{}.SharedCount))
	LaunchBlock       = int64(unsafe.Offsetof(Launch{}.Block))
	LaunchBlocks      = int64(unsafe.Offsetof(Launch{}.Blocks))
	LaunchTotal       = int64(unsafe.Offsetof(Launch{}.Total))
	LaunchChunk       = int64(unsafe.Offsetof(Launch{}.Chunk))
	LaunchMirror      = int64(unsafe.Offsetof(Launch{}.Mirror))
	LaunchNext        = int64(unsafe.Offsetof(Launch{}.Next))
)

// RowDimension is the first dimension of a work-group that is longer than 1, or else 0.
func RowDimension[T int | uint64](local [3]T) int {
	return max(slices.IndexFunc(local[:], func(n T) bool { return n > 1 }), 0)
}

// ArgBit stands for an argument in a set. The last bit stands for all from the 64th on.
func ArgBit(index int) uint64 { return 1 << min(index, 63) }

// Buffer is a pointer argument in the argument block.
type Buffer struct{ Address, Size uint64 }

// BufferSize is the size of a Buffer.
const BufferSize = int(unsafe.Sizeof(Buffer{}))

// PrintBuffer heads the memory that printf fills; Capacity bytes of records follow it.
//
// A call adds its record's size to Used atomically, and writes the record only
// if it fits; unwritten memory is zero. A record is made of 8-byte words: its
// size in bytes, the address of the format, and then for each argument a
// PrintArg and one word for each lane. Integers are extended by their own
// signedness and floats converted to double.
type PrintBuffer struct {
	Used     atomic.Uint64
	Capacity uint64
}

// PrintArg is the word that describes an argument of printf.
type PrintArg struct {
	Class Scalar
	Size  uint8 // of one lane in the source, in bytes
	Lanes uint8
	_     [5]byte
}

// CopyFrom copies all of a launch but Next, which other threads may be changing.
func (l *Launch) CopyFrom(other *Launch) {
	*(*[LaunchNext]byte)(unsafe.Pointer(l)) = *(*[LaunchNext]byte)(unsafe.Pointer(other))
}
