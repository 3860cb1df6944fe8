package randkernel

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv/spirvtest"
)

// Clang is a second front end, and its optimiser makes shapes that no source has.
func TestResultsSurviveSPIRV(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			// Clang takes only atomic types for the atomic functions of C11.
			c := Generate(seed, Config{Features: All &^ ([]Features{Spaces, Atomics}[seed%2] | Printing | Contraction | Leavers)})
			want := interpret(t, c, build(t, c), false)
			for _, level := range []string{"-O0", "-O2"} {
				module, err := spirvtest.Compile(t, c.Source, append(strings.Fields(c.Options), level, "-Dtypeof=__typeof__")...)
				if err != nil && level != "-O0" {
					continue
				}
				p, log, err := compiler.Build(compiler.Source{Name: level, Text: module}, "")
				if err == nil {
					err = ir.Verify(p.Module(), ir.Item)
				}
				if err != nil {
					t.Fatalf("%v\n%s\n%s", err, log, c.Source)
				}
				compare(t, c, interpret(t, c, p.Module(), false), want)
			}
		})
	}
}
