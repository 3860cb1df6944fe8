package cpu

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
)

// Up to maxShortRow bytes, choosing how to move a row takes longer than moving it,
// so the choice is made once for all the rows of a slice.
const maxShortRow = 512

// shortRows is a copy of so many rows. A source pitch of zero repeats one row.
type shortRows struct {
	dst, src           unsafe.Pointer
	dstPitch, srcPitch uint64
	width, count       uint64
}

func moveShortRows(t *core.Transfer, dst, src unsafe.Pointer, count uint64) {
	r := shortRows{dst, src, t.DstPitch.Row, t.SrcPitch.Row, t.Region[0], count}
	if len(t.Pattern) != 0 {
		repeat(unsafe.Slice((*byte)(dst), r.width), t.Pattern)
		r.src, r.srcPitch = dst, 0
	}
	switch {
	case r.width > 32:
		for y := range count {
			copy(unsafe.Slice((*byte)(unsafe.Add(dst, y*r.dstPitch)), r.width), unsafe.Slice((*byte)(unsafe.Add(r.src, y*r.srcPitch)), r.width))
		}
	case r.width >= 16:
		copyEnds[[16]byte](r)
	case r.width >= 8:
		copyEnds[[8]byte](r)
	case r.width >= 4:
		copyEnds[[4]byte](r)
	case r.width >= 2:
		copyEnds[[2]byte](r)
	default:
		copyEnds[byte](r)
	}
}

// copyEnds copies rows of one to two Ts, as the T at each end.
func copyEnds[T any](r shortRows) {
	var first, last T
	end := r.width - uint64(unsafe.Sizeof(last))
	for y := range r.count {
		dst, src := unsafe.Add(r.dst, y*r.dstPitch), unsafe.Add(r.src, y*r.srcPitch)
		first, last = *(*T)(src), *(*T)(unsafe.Add(src, end))
		*(*T)(dst), *(*T)(unsafe.Add(dst, end)) = first, last
	}
}
