package engine

import (
	"fmt"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv/spirvtest"
)

// LLVM's optimiser gives loops and indexes shapes that no source has.
func TestRandomKernelsThroughLLVM(t *testing.T) {
	if testing.Short() {
		t.Skip("short runs are also made under emulators, which cannot start clang")
	}
	for seed := range seedsFor(15) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := randkernel.Generate(seed, randkernel.Config{Features: randkernel.Features(*features) &^ (randkernel.Leavers | randkernel.Idioms | randkernel.Spaces), Statements: *statements})
			module, err := spirvtest.Compile(t, c.Source, "-O2")
			if err != nil {
				module, _ = spirvtest.Compile(t, c.Source, "-O0")
			}
			all := ways()
			for i := range all {
				all[i].Bounds = (seed+uint64(i))%3 == 0
			}
			if !agrees(t, build(t, module, ""), c, all) && *show {
				t.Log(c.Source)
			}
		})
	}
}
