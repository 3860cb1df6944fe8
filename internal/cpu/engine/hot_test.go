package engine

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
)

func TestHotKernelsKnowOnlyTheirSteadyArguments(t *testing.T) {
	p := build(t, preamble+"KERNEL(k) { for (int j = 0; j < m; j++) out[I] += in[I / n + j]; }", "")
	k, reference := load(t, p, "k", native(t)), load(t, p, "k", Options{})
	c := randkernel.Case{Global: []int{200}, Args: patternArgs([]int{200})}
	for round, step := range []struct {
		n, m  uint32
		heat  bool
		bound int
	}{{7, 3, false, 0}, {7, 3, true, 3}, {7, 4, false, 3}, {7, 5, true, 2}, {9, 5, false, 2}, {7, 3, false, 2}} {
		c.Args[2].Data, c.Args[3].Data = words(step.n), words(step.m)
		if variants := k.variants.Load(); variants != nil {
			first := (*variants)[len(*variants)-1]
			if first.buildTime = 1 << 50; step.heat {
				first.buildTime = 0
				first.warming.spent.Store(1)
			}
		}
		got, err := launch(t, k, c)
		want, _ := launch(t, reference, c)
		if err != nil || !bytes.Equal(got[0], want[0]) {
			t.Fatalf("round %d gave other results than the interpreter; error %v", round, err)
		}
		if newest := (*k.variants.Load())[0]; len(newest.bindings) != step.bound {
			t.Errorf("after round %d the newest variant knows %v; it should know %d values", round, newest.bindings, step.bound)
		}
	}
}

// heat makes a kernel's newest variant seem to have run for long.
func heat(k *Kernel) {
	if variants := k.variants.Load(); variants != nil && (*variants)[0].isWarming() {
		(*variants)[0].warming.spent.Store(1 << 50)
	}
}

func TestTrialsRunEachItemOnceAndEnd(t *testing.T) {
	p := build(t, preamble+"KERNEL(k) { uint x = in[I]; for (int j = x % 5; j < 9; j++) x += in[x % ITEMS]; out[I] += x; }", "")
	for _, c := range []randkernel.Case{{Global: []int{9001}}, {Global: []int{130, 70}}} {
		c.Args = patternArgs(c.Global)
		want, _ := launch(t, load(t, p, "k", Options{}), c)
		k := load(t, p, "k", native(t))
		for launches := 0; launches == 0 || (*k.variants.Load())[0].isWarming(); launches++ {
			if heat(k); launches > maxTrials*maxRounds {
				t.Fatalf("over %v the trials have not ended after %d launches", c.Global, launches)
			}
			if got, err := launch(t, k, c); err != nil || !bytes.Equal(got[0], want[0]) {
				t.Fatalf("launch %d over %v gave other results than the interpreter; error %v", launches, c.Global, err)
			}
		}
		if variants := *k.variants.Load(); len(variants) != 2 || len(variants[0].warming.tried) < 2 {
			t.Errorf("over %v there are %d variants, and the hot one has tried %v", c.Global, len(variants), variants[0].warming.tried)
		}
	}
}

func TestATrialReportsAnAccessOutOfBounds(t *testing.T) {
	o := native(t)
	o.Bounds = true
	k := load(t, build(t, preamble+"KERNEL(k) { out[I] = in[in[I] == 7 ? -1 : in[I] % 99]; }", ""), "k", o)
	c := randkernel.Case{Global: []int{20_000}, Args: patternArgs([]int{20_000})}
	for range 2 {
		if _, err := launch(t, k, c); err != nil {
			t.Fatal(err)
		}
		heat(k)
	}
	copy(c.Args[1].Data, words(7))
	if _, err := launch(t, k, c); !errors.Is(err, ErrFault) || (*k.variants.Load())[0].warming.trial == nil {
		t.Errorf("the launch was to be a trial, and fail; it gave %v", err)
	}
}

func TestAnotherArrangementThatLosesIsTriedWithPrefetches(t *testing.T) {
	type choices = []spmd.Choice
	alone, wider, waiting := spmd.Choice{Items: spmd.Alone}, spmd.Choice{Lanes: 1}, spmd.Choice{Rows: 1}
	for _, test := range []struct {
		loser         spmd.Choice
		offered, want choices
	}{
		{alone, choices{wider, alone.Prefetching()}, choices{alone.Prefetching(), waiting}},
		{alone, choices{wider}, choices{waiting}},
		{wider, choices{wider.Prefetching()}, choices{waiting}},
	} {
		old := &Variant{warming: &warming{rivals: choices{waiting}}}
		w := old.warming
		w.trial = newTrial(old, &Variant{choice: test.loser, layout: spmd.Layout{Rivals: test.offered}}, 1, 1)
		w.trial.winner.Store(old)
		if new(Kernel).settleTrial(old) != old || w.trial != nil || !slices.Equal(w.rivals, test.want) {
			t.Errorf("after %+v, which offered %+v, has lost, the rivals are %+v, not %+v", test.loser, test.offered, w.rivals, test.want)
		}
	}
}

func TestScoresSeeThroughNoise(t *testing.T) {
	for _, test := range []struct {
		speed, skew float64 // skew gives each side more work in turn
		winner      int
	}{{0.5, 1, champion}, {0.9, 1, champion}, {0.45, 1.7, champion}, {0.8, 1.2, champion}, {1.3, 1, challenger}, {3, 1, challenger}, {3, 1.5, challenger}} {
		for seed := range uint64(50) {
			random := rand.New(rand.NewPCG(seed, 0))
			var s score
			winner, known := champion, false
			for ; !known; winner, known = s.verdict() {
				work, skew := 1000+9000*random.Float64(), math.Pow(test.skew, float64(1-s.rounds%2*2))
				took := [...]float64{work * skew * (0.9 + 0.2*random.Float64()), work / skew / test.speed}
				if random.IntN(25) == 0 {
					took[random.IntN(2)] *= 100 // the thread was interrupted
				}
				s.add(took[champion], took[challenger])
			}
			if winner != test.winner {
				t.Errorf("with seed %d, a challenger of speed %v made side %d win: %+v", seed, test.speed, winner, s)
			}
		}
	}
}
