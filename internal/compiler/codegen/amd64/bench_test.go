package amd64_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/amd64"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

// BenchmarkKernels times all that follows gang form.
func BenchmarkKernels(b *testing.B) {
	for _, name := range []string{"saxpy", "mandelbrot", "black_scholes", "conv2d", "raytrace", "sha256"} {
		text, err := os.ReadFile(filepath.Join("../../../../bench/kernels", name+".cl"))
		if err != nil {
			b.Fatal(err)
		}
		p, log, err := compiler.Build(compiler.Source{Name: name, Text: string(text)}, "")
		if err != nil {
			b.Fatal(err, log)
		}
		facts := spmd.Facts{Target: target.AVX512, Long: [3]bool{true}, Dims: 2, SmallIDs: true, DataOffsets: make([]int64, len(p.Module().Globals))}
		gang, err := p.Generate(compiler.Job{Facts: facts, Last: ir.Gang})
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m := ir.Module{}
				for _, f := range gang.Module.Funcs {
					m.Funcs = append(m.Funcs, f.Clone())
				}
				if _, err := amd64.Compile(&m, facts.Target); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
