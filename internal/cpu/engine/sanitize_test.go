package engine

import (
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

// Random kernels have no races, so the sanitizer must find nothing in them, and compute what they should.
func TestSanitizerOnRandomKernels(t *testing.T) {
	var all []Options
	for _, target := range target.Available() {
		all = append(all, Options{Target: target, Sanitize: true})
	}
	for seed := range seedsFor(3) {
		c := randkernel.Generate(seed, randkernel.Config{Features: randkernel.All &^ randkernel.Leavers})
		if !agrees(t, build(t, c.Source, c.Options), c, all) {
			t.Fatalf("seed %d:\n%s", seed, c.Source)
		}
	}
}
