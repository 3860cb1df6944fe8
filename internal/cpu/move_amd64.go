package cpu

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

var hasAVX = target.AVX2.Runs()

// These take a destination that starts on a cache line, and n > 0 blocks of patternBlock bytes.

//go:noescape
func fillBlocks(dst, block *byte, n int, stream bool)

//go:noescape
func streamBlocks(dst, src *byte, n int, ahead uint64)

// endStream orders streaming stores before whatever tells another thread of them.
func endStream()

// wholeBlocks returns the bounds of the part of dst that the assembly can do, if that is worth it.
func wholeBlocks(dst []byte) (start, end int) {
	if !hasAVX || len(dst) < 4*patternBlock {
		return 0, 0
	}
	start = int(-pages.Address(dst) % cacheLine)
	return start, start + (len(dst)-start)&^(patternBlock-1)
}

func fill(dst, pattern []byte, stream bool) {
	start, end := wholeBlocks(dst)
	if end == 0 {
		repeat(dst, pattern)
		return
	}
	var block [2 * patternBlock]byte
	repeat(block[:], pattern)
	copy(dst[:start], block[:])
	fillBlocks(&dst[start], &block[start], (end-start)/patternBlock, stream)
	copy(dst[end:], block[start:])
}

// streamCopy prefetches the source so many bytes ahead.
func streamCopy(dst, src []byte, ahead uint64) {
	start, end := wholeBlocks(dst)
	if end != 0 {
		copy(dst[:start], src)
		streamBlocks(&dst[start], &src[start], (end-start)/patternBlock, ahead)
	}
	copy(dst[end:], src[end:])
}
