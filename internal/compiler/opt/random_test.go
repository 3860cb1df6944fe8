package opt_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
)

var seeds = flag.Uint64("seeds", 60, "how many random kernels to try")

// build returns the last kernel of a program.
func build(t testing.TB, source string, options ...string) *ir.Module {
	t.Helper()
	p, log, err := compiler.Build(compiler.Source{Name: "test.cl", Text: source}, strings.Join(options, " "))
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return opt.Extract(p.Module(), len(p.Kernels())-1)
}

// factsOf is all that a case's launch could tell.
func factsOf(c *randkernel.Case) *opt.Facts {
	facts := &opt.Facts{Params: map[int]uint64{}, Env: map[int64]uint64{}}
	for d, n := range c.Local {
		facts.Env[abi.LaunchLocal+8*int64(d)] = uint64(n)
	}
	for i, arg := range c.Args {
		facts.Unaliased = append(facts.Unaliased, arg.Image == nil)
		if d := arg.Data; arg.Kind == randkernel.Value && len(d) == 4 && d[1]|d[2]|d[3] == 0 {
			facts.Params[i] = uint64(d[0])
		}
	}
	return facts
}

func TestRandomKernels(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := randkernel.Generate(seed, randkernel.Config{Features: randkernel.All &^ randkernel.Printing, Statements: 3 + int(seed%7)*4})
			m := build(t, c.Source, c.Options)
			var facts *opt.Facts
			if seed%2 == 0 {
				facts = factsOf(&c)
			}
			for i, arg := range m.Kernels[0].Args {
				if facts != nil && (arg.Kind != abi.ArgValue || arg.Layout.Scalar == abi.NotScalar) {
					delete(facts.Params, i)
				}
			}
			optimise(t, m, append(opt.ItemPasses[:len(opt.ItemPasses):len(opt.ItemPasses)], canonicalise...), facts, c)
			for _, f := range m.Funcs {
				checkCanonical(t, f)
			}
		})
	}
}
