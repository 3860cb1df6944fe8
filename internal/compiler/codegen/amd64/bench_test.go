package amd64_test

import (
	"fmt"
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

// longFunction is a loop of n steps, each with a branch, a way out to one shared
// exit, and a value that stays live to the end.
func longFunction(n int) *ir.Func {
	f := ir.NewFunc("long", ir.TI64, ir.TPtr, ir.TPtr)
	b := ir.Builder{Func: f, At: f.NewBlock()}
	head, exit, vector := f.NewBlock(), f.NewBlock(), ir.F32.Vector(8)
	b.Jump(head)
	b.At = head
	test := func(i int) ir.Value {
		return b.BinaryInt(ir.OpLtS, b.Load(ir.TI32, b.Offset(f.Params[1], int64(i)), ir.Mem{}), 5)
	}
	kept := make([]ir.Value, n)
	for i := range kept {
		kept[i] = b.Load(vector, b.Offset(f.Params[0], int64(i)), ir.Mem{})
		then, join := f.NewBlock(), f.NewBlock()
		b.Branch(test(i), then, join)
		b.At = then
		b.Store(f.Params[0], b.Binary(ir.OpFAdd, kept[i], kept[i/2]), ir.Mem{})
		b.Branch(test(i+1), join, exit)
		b.At = join
	}
	for _, v := range kept {
		b.Store(f.Params[0], v, ir.Mem{})
	}
	b.Branch(test(0), head, exit)
	b.At = exit
	b.Return(b.Int(ir.TI64, 0))
	return f
}

// BenchmarkLongFunctions shows whether time is linear in the length of a function.
func BenchmarkLongFunctions(b *testing.B) {
	for _, n := range []int{100, 1000, 10000, 100000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			f := longFunction(n)
			for b.Loop() {
				if _, err := amd64.Compile(&ir.Module{Funcs: []*ir.Func{f.Clone()}}, target.AVX2); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(f.Insts)), "ns/inst")
		})
	}
}
