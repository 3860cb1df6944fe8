package engine

import (
	"flag"
	"fmt"
	"iter"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
)

var (
	firstSeed  = flag.Uint64("seed", 0, "the first seed of TestRandomKernels")
	seeds      = flag.Uint64("seeds", 150, "how many kernels TestRandomKernels tries")
	statements = flag.Int("statements", 0, "the size of those kernels; by default it varies")
	features   = flag.Uint("features", uint(randkernel.All), "the randkernel.Features that they may use")
	show       = flag.Bool("show", false, "print the source of those that fail")
)

// seedsFor yields the seeds of a test that takes one in so many of them, and fewer in a short run.
func seedsFor(share uint64) iter.Seq[uint64] {
	count := *seeds / share
	if testing.Short() {
		count /= 5
	}
	return func(yield func(uint64) bool) {
		for seed := *firstSeed; seed < *firstSeed+count && yield(seed); seed++ {
		}
	}
}

func TestRandomKernels(t *testing.T) {
	for seed := range seedsFor(1) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tryRandomKernel(t, seed)
		})
	}
}

func tryRandomKernel(t *testing.T, seed uint64) {
	config := randkernel.Config{Features: randkernel.Features(*features), Statements: *statements}
	if config.Statements == 0 {
		config.Statements = 3 + int(seed%7)*4
	}
	c := randkernel.Generate(seed, config)
	if !agrees(t, build(t, c.Source, c.Options), c, someChecked(seed)) && *show {
		t.Log(c.Source)
	}
}

func TestRandomSmallIntegers(t *testing.T) { tryGenerator(t, randkernel.SmallIntegers) }
func TestRandomRows(t *testing.T)          { tryGenerator(t, randkernel.Rows) }

func tryGenerator(t *testing.T, generate func(seed uint64) randkernel.Case) {
	for seed := range seedsFor(3) {
		if c := generate(seed); !agrees(t, build(t, c.Source, c.Options), c, someChecked(seed)) {
			t.Logf("seed %d:\n%s", seed, c.Source)
		}
	}
}

// someChecked is ways, a third of them with bounds checks.
func someChecked(seed uint64) []Options {
	all := ways()
	for i := range all {
		all[i].Bounds = (seed+uint64(i))%3 == 0
	}
	return all
}

// This kernel has a checked loop that is never entered, from which a load could be hoisted under a guard.
func TestLoopThatNeverRuns(t *testing.T) { tryRandomKernel(t, 50028) }
