package cpu

import (
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

const (
	nanosPerByte = 0.1
	// minShared is the least that several threads move faster than one.
	minShared = 256 << 10
	// A thread claims about this many bytes at a time.
	minPiece, maxPiece = 32 << 10, 1 << 20
	// maxCached is the most cache that a transfer counts on, whatever the system says it has.
	maxCached = 32 << 20

	prefetchDistance = 2048
	patternBlock     = 128 // every pattern's length divides it
)

// mover does parts of a transfer.
type mover struct {
	core.Transfer
	// stream bypasses the caches, which would be overrun, and saves reading the destination.
	stream bool
}

// sharedMover deals a transfer's bytes out in pieces. Each thread starts on a lane
// of its own, so that repeated transfers find their data in that core's cache,
// and then helps with the others.
type sharedMover struct {
	mover
	job                     sched.Job
	total, piece, laneBytes uint64
	laneCount               int
	lanes                   [sched.MaxSeats]struct {
		claimed atomic.Uint64
		_       [cacheLine - 8]byte
	}
}

var sharedMovers = sync.Pool{New: func() any { return new(sharedMover) }}

func (m *machine) Transfer(t *core.Transfer) {
	total := t.Region[0] * t.Region[1] * t.Region[2]
	if total == t.Region[0] && (total < minShared || aliases(t)) {
		moveRun(t, t.Dst, t.Src, total, false)
		return
	}
	mv := mover{Transfer: *t}
	mv.mergeRows()
	touched := total
	if len(t.Pattern) == 0 {
		touched *= 2
	}
	mv.stream = touched > min(m.cacheBytes, maxCached)
	// However short a row is, it takes a cache line.
	weight := max(cacheLine/mv.Region[0], 1)
	load := total * weight
	if load < minShared {
		mv.move(0, total)
		return
	}
	threads := min(uint64(t.Units), load/(minShared/2))
	s := sharedMovers.Get().(*sharedMover)
	s.mover, s.total, s.laneCount = mv, total, int(min(threads, sched.MaxSeats))
	s.piece = min(max(load/threads/16, minPiece), maxPiece) &^ (minPiece - 1) / weight &^ (patternBlock - 1)
	s.laneBytes = (total/uint64(s.laneCount) + s.piece) / s.piece * s.piece
	for i := range s.laneCount {
		s.lanes[i].claimed.Store(0)
	}
	m.pool.Share(&s.job, s, int(threads)-1, time.Duration(float64(load)*nanosPerByte))
	s.mover = mover{}
	sharedMovers.Put(s)
}

// aliases reports whether a copy of one row overlaps itself, as a buffer and its own host memory can.
func aliases(t *core.Transfer) bool {
	dst, src := uint64(uintptr(t.Dst)), uint64(uintptr(t.Src))
	return len(t.Pattern) == 0 && max(dst, src)-min(dst, src) < t.Region[0]
}

// mergeRows makes one row of those that follow each other on both sides.
func (m *mover) mergeRows() {
	r := &m.Region
	if len(m.Pattern) != 0 {
		m.Src, m.SrcPitch = m.Dst, m.DstPitch
	}
	for range 2 {
		if r[1] > 1 && (m.DstPitch.Row != r[0] || m.SrcPitch.Row != r[0]) {
			return
		}
		*r = [3]uint64{r[0] * r[1], r[2], 1}
		m.DstPitch.Row, m.SrcPitch.Row = m.DstPitch.Slice, m.SrcPitch.Slice
	}
}

func (s *sharedMover) Share(seat int) {
	for i := range s.laneCount {
		lane := (seat + i) % s.laneCount
		start := uint64(lane) * s.laneBytes
		end := min(start+s.laneBytes, s.total)
		for {
			from := start + s.lanes[lane].claimed.Add(s.piece) - s.piece
			if from >= end {
				break
			}
			s.move(from, min(from+s.piece, end))
		}
	}
}

// move transfers the bytes from..to, counting along the rows.
func (m *mover) move(from, to uint64) {
	row, x := from/m.Region[0], from%m.Region[0]
	y, z := row%m.Region[1], row/m.Region[1]
	for from < to {
		n := min(m.Region[0]-x, to-from)
		dst := unsafe.Add(m.Dst, z*m.DstPitch.Slice+y*m.DstPitch.Row+x)
		src := unsafe.Add(m.Src, z*m.SrcPitch.Slice+y*m.SrcPitch.Row+x)
		rows := uint64(1)
		if n == m.Region[0] && n <= maxShortRow {
			rows = min(m.Region[1]-y, (to-from)/n)
			moveShortRows(&m.Transfer, dst, src, rows)
		} else {
			moveRun(&m.Transfer, dst, src, n, m.stream)
		}
		from, x = from+n*rows, 0
		if y += rows; y == m.Region[1] {
			y, z = 0, z+1
		}
	}
	if m.stream {
		endStream()
	}
}

// moveRun copies or fills n bytes in a row.
func moveRun(t *core.Transfer, dst, src unsafe.Pointer, n uint64, stream bool) {
	to := unsafe.Slice((*byte)(dst), n)
	if len(t.Pattern) != 0 {
		fill(to, t.Pattern, stream)
	} else if from := unsafe.Slice((*byte)(src), n); stream {
		// The processor foresees the rest of a long row, but not the next row.
		var ahead uint64
		if t.Region[0] <= 2*prefetchDistance {
			ahead = t.SrcPitch.Row * (1 + prefetchDistance/t.Region[0])
		}
		streamCopy(to, from, ahead)
	} else {
		copy(to, from)
	}
}

// repeat fills dst with pattern, doubling what is there while that stays in the nearest cache.
func repeat(dst, pattern []byte) {
	for n := copy(dst, pattern); n < len(dst); {
		n += copy(dst[n:], dst[:min(n, 8<<10)])
	}
}
