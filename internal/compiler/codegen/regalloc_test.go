package codegen

import (
	"flag"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/gangtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/legal"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

var programs = flag.Uint64("programs", 300, "the number of random programs")

func TestEveryInstructionReadsItsOperands(t *testing.T) {
	ample := liveBudget
	defer func() { liveBudget = ample }()
	machine := new(toy)
	for seed := range *programs {
		if liveBudget = ample; seed%4 == 3 {
			liveBudget = func(int) int { return 50 }
		}
		for _, f := range gangtest.Random(seed).Module.Funcs {
			legal.Run(f, target.AVX512, func(ir.Op, ir.Type, ir.Type) bool { return true })
			if err := machine.check(f, 7+int(seed%7), seed); err != nil {
				t.Errorf("seed %d: %v", seed, err)
				machine = new(toy)
			}
		}
	}
}
