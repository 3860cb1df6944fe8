package engine

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// A variant that has run for long is compiled again: first for the integers and sizes of tables
// that have never changed, and then for each choice that the compiler found a close call (trial.go).

const (
	// heatRatio is how many times its build time a variant must have run before
	// it is built again, so that doing so can never cost much.
	heatRatio = 2
	// maxTrials bounds the choices that are tried for one variant.
	maxTrials = 6
	// A trial needs launches that take each thread so long, and have so many blocks for each.
	minTrialTime   = 40 * time.Microsecond
	minTrialBlocks = 4
	// variedLaunches is how many a challenger must win over, if their arguments differ.
	variedLaunches = 16
)

// warming watches for a variant to become hot. The winner of a trial takes it over.
type warming struct {
	spent atomic.Int64 // nanoseconds since the last build, summed over threads; negative once nothing is left to try

	sync.Mutex
	launches      int64     // since the last build
	steady        []binding // the integers that every launch so far has had
	rivals, tried []spmd.Choice
	trial         *trial
}

// startWarming is for a new variant, which may later be compiled for the integers in steady.
func (v *Variant) startWarming(steady []binding) {
	var rivals []spmd.Choice
	// The size of gangs shows in the order of output, and to programs that count on lanes running in step.
	if !v.kernel.Prints && !v.kernel.volatile {
		rivals = slices.Clone(v.layout.Rivals)
	}
	if v.code != nil && len(steady)+len(rivals) > 0 {
		v.warming = &warming{steady: steady, rivals: rivals, tried: []spmd.Choice{{}}}
	}
}

func (v *Variant) isWarming() bool { return v.warming != nil && v.warming.spent.Load() >= 0 }

// improve returns what should run a launch in the place of a warming variant.
func (k *Kernel) improve(v *Variant, l *abi.Launch, args []byte, workers int) *Variant {
	w := v.warming
	if w.spent.Load() == 0 || !w.TryLock() {
		return v
	}
	defer w.Unlock()
	w.launches++
	if w.steady = slices.DeleteFunc(w.steady, func(b binding) bool { return b.read(l, args) != b.value }); len(w.steady) > 0 {
		return k.specialiseIfHot(v)
	}
	v = k.settleTrial(v)
	if w.trial == nil {
		k.startTrial(v, l, args, workers)
	}
	if w.trial == nil || !w.trial.standIn.hasBlocksForTrial(l, workers) {
		return v
	}
	w.trial.countLaunch()
	return &w.trial.standIn
}

// specialiseIfHot returns a variant that knows the steady integers, if v has earned
// one. An integer that changes later is dropped, so this happens only a few times.
func (k *Kernel) specialiseIfHot(v *Variant) *Variant {
	w := v.warming
	if time.Duration(w.spent.Load()) < heatRatio*v.buildTime {
		return v
	}
	w.coolDown()
	k.compiling.Lock()
	defer k.compiling.Unlock()
	hot, err := k.compile(v.key, slices.Concat(v.bindings, w.steady), k.program.options.Choice)
	if err != nil {
		w.steady = nil
		return v
	}
	hot.startWarming(nil)
	k.keep(hot)
	return hot
}

func (w *warming) coolDown() {
	w.spent.Store(0)
	w.launches = 0
}

// settleTrial returns the winner of a trial that has ended, or else v.
func (k *Kernel) settleTrial(v *Variant) *Variant {
	w := v.warming
	if w.trial == nil {
		return v
	}
	winner, old, rival := w.trial.winner.Load(), w.trial.sides[champion], w.trial.sides[challenger]
	if winner == nil {
		return v
	}
	if w.trial = nil; winner != old {
		// Other sizes of the loser's gangs are of no more interest.
		left := slices.DeleteFunc(w.rivals, func(c spmd.Choice) bool { return !c.Rearranges(winner.choice) || !c.Rearranges(old.choice) })
		w.rivals = slices.Concat(winner.layout.Rivals, left)
		k.replace(old, winner)
	} else if c := rival.choice.Prefetching(); c.Rearranges(old.choice) && slices.Contains(rival.layout.Rivals, c) {
		// Another arrangement has other places for prefetches, and may yet win with them.
		w.rivals = slices.Insert(w.rivals, 0, c)
	}
	return winner
}

func (k *Kernel) startTrial(v *Variant, l *abi.Launch, args []byte, workers int) {
	w := v.warming
	w.rivals = slices.DeleteFunc(w.rivals, func(c spmd.Choice) bool { return slices.Contains(w.tried, c) })
	if len(w.rivals) == 0 || len(w.tried) > maxTrials {
		w.spent.Store(math.MinInt64)
		return
	}
	each := time.Duration(w.spent.Load() / int64(workers))
	if each < heatRatio*v.buildTime {
		return
	}
	long := each >= minTrialTime*time.Duration(w.launches)
	if w.coolDown(); !long || !v.hasBlocksForTrial(l, workers) {
		return
	}
	w.tried = append(w.tried, w.rivals[0])
	rival, err := k.compile(v.key, v.bindings, w.rivals[0])
	if err != nil || rival.layout.Scratch > keptScratch/2 {
		return
	}
	rival.warming, rival.longRuns, rival.Compiled = w, v.longRuns, sched.Now()
	launches := 1
	if always, whenHot := k.bindingsOf(l, args); len(v.bindings) < len(always)+len(whenHot) {
		launches = variedLaunches
	}
	if t := newTrial(v, rival, workers, launches); t.standIn.hasBlocksForTrial(l, workers) {
		w.trial = t
	}
}

func (v *Variant) hasBlocksForTrial(l *abi.Launch, workers int) bool {
	v.cutIntoBlocks(l, max(workers, 2))
	return l.Total >= uint64(minTrialBlocks*workers)
}
