package engine

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// A trial races two variants within the launches that the program makes anyway. Each thread
// gives them neighbouring blocks in turn, so that both meet like data on an equally busy
// machine, and nothing runs twice. It ends as soon as the times tell them apart.

const (
	champion = iota
	challenger
)

type trial struct {
	sides   [2]*Variant
	standIn Variant // what Prepare returns, with gangs that suit both sides
	pieces  uint64  // that a launch is cut into
	turns   atomic.Uint32
	winner  atomic.Pointer[Variant]

	sync.Mutex
	score
	launchesLeft int // until the challenger may win
}

func newTrial(old, rival *Variant, workers, launches int) *trial {
	t := &trial{sides: [2]*Variant{old, rival}, pieces: uint64(claimsPerWorker * workers), launchesLeft: launches}
	t.standIn = Variant{Compiled: rival.Compiled, kernel: old.kernel, key: old.key, layout: old.layout, trial: t}
	for d, n := range rival.layout.Gang {
		t.standIn.layout.Gang[d] = max(old.layout.Gang[d], n)
	}
	return t
}

// run is Variant.Run for the stand-in. It also returns the side that ran last, to explain an error.
func (t *trial) run(l *abi.Launch, w *Worker) (*Variant, error) {
	if w.piece == nil {
		w.piece = new(abi.Launch)
	}
	w.piece.CopyFrom(l)
	w.piece.Chunk = max(l.Blocks[0]*l.Blocks[1]*l.Blocks[2]/t.pieces, 1)
	for t.winner.Load() == nil {
		var took [2]int64
		// In this order neither side gains from work that grows steadily, or that alternates.
		lead := t.turns.Add(1) % 2
		for _, side := range [...]uint32{lead, 1 - lead, 1 - lead, lead} {
			end := l.Next.Add(w.piece.Chunk)
			first := end - w.piece.Chunk
			if first >= l.Total {
				return t.sides[side], nil
			}
			w.piece.Next.Store(first)
			w.piece.Total = min(end, l.Total)
			start := sched.Now()
			if err := t.sides[side].execute(w.piece, w); err != nil {
				return t.sides[side], err
			}
			took[side] += sched.Now() - start
		}
		t.record(took)
	}
	return t.winner.Load(), t.winner.Load().execute(l, w)
}

func (t *trial) record(took [2]int64) {
	t.Lock()
	defer t.Unlock()
	t.add(float64(took[champion]+1), float64(took[challenger]+1))
	if side, known := t.verdict(); known && (side == champion || t.launchesLeft <= 0) {
		t.winner.CompareAndSwap(nil, t.sides[side])
	}
}

func (t *trial) countLaunch() {
	t.Lock()
	defer t.Unlock()
	t.launchesLeft--
}

// score is the challenger's gain, as the logarithm of a ratio of times. Longer rounds weigh more.
type score struct {
	rounds                 int
	weight, squaredWeights float64
	gain, squaredGains     float64 // both weighted
}

const (
	// These limit the harm of a thread that was interrupted. The weight is relative to the shorter time, and to the mean.
	maxRoundGain, maxRoundWeight = 0.7, 2
	// minGain is what a challenger must save.
	minGain = 0.015
	// The rounds from which a challenger can lose, from which it can win, and after which doubt counts against it.
	roundsToLose, roundsToWin, maxRounds = 3, 8, 40
)

func (s *score) add(old, rival float64) {
	weight := min(math.Sqrt(old*rival), maxRoundWeight*min(old, rival))
	if s.rounds > 0 {
		weight = min(weight, maxRoundWeight*s.weight/float64(s.rounds))
	}
	gain := max(-maxRoundGain, min(math.Log(old/rival), maxRoundGain))
	s.rounds++
	s.weight, s.squaredWeights = s.weight+weight, s.squaredWeights+weight*weight
	s.gain, s.squaredGains = s.gain+weight*gain, s.squaredGains+weight*gain*gain
}

func (s *score) verdict() (winner int, known bool) {
	mean := s.gain / s.weight
	lead, doubt := mean-minGain, math.Sqrt(max(s.squaredGains/s.weight-mean*mean, 0)*s.squaredWeights)/s.weight
	switch {
	case s.rounds >= roundsToWin && lead > 3*doubt, s.rounds >= maxRounds && lead > 1.5*doubt:
		return challenger, true
	case s.rounds >= roundsToLose && lead < -3*doubt, s.rounds >= maxRounds:
		return champion, true
	}
	return champion, false
}
