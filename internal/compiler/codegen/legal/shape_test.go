package legal_test

import (
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/gangtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/legal"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

func plainVectors(op ir.Op, result, operand ir.Type) bool {
	switch op {
	case ir.OpGather, ir.OpScatter, ir.OpLoadMasked, ir.OpStoreMasked, ir.OpUToF, ir.OpTrunc:
		return !result.IsVector()
	}
	return op != ir.OpMul || least(op, result, operand)
}

func TestFiles(t *testing.T) {
	gangtest.Files(t, "testdata/*.ir", func(_ *testing.T, m *ir.Module) string {
		legal.Run(m.Funcs[0], target.AVX2, plainVectors)
		return m.String()
	})
}

// fan loads n wide vectors, and combines them last first, in so many steps each.
func fan(op ir.Op, k ir.Kind, n, steps int) *ir.Func {
	f := ir.NewFunc("fan", ir.TVoid, ir.TPtr)
	b := ir.Builder{Func: f, At: f.NewBlock()}
	var terms []ir.Value
	for i := range int64(n) {
		terms = append(terms, b.Load(k.Vector(32), b.Offset(f.Params[0], 128*i), ir.Mem{}))
	}
	sum := terms[n-1]
	for i := n - 2; i >= 0; i-- {
		for range steps {
			sum = b.Binary(op, sum, terms[i])
		}
	}
	b.Store(f.Params[0], sum, ir.Mem{})
	b.Return()
	return f
}

func TestStrandsInterleaveIfTheyFitOrWait(t *testing.T) {
	for _, c := range []struct {
		op                    ir.Op
		kind                  ir.Kind
		terms, steps, strands int
	}{{ir.OpAdd, ir.I32, 3, 1, 4}, {ir.OpAdd, ir.I32, 6, 1, 2}, {ir.OpAdd, ir.I32, 10, 1, 1}, {ir.OpFMul, ir.F32, 6, 8, 4}} {
		f := fan(c.op, c.kind, c.terms, c.steps)
		legal.Run(f, target.AVX2, everything)
		loads := 0
		for _, v := range f.Blocks[ir.Entry].Code {
			if f.Op(v) == c.op {
				break
			} else if f.Op(v) == ir.OpLoad {
				loads++
			}
		}
		if loads != c.terms*c.strands {
			t.Errorf("%d terms: %d loads precede the first sum, want %d", c.terms, loads, c.terms*c.strands)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	var random []*ir.Func
	for seed := range uint64(20) {
		random = append(random, gangtest.Random(seed).Module.Funcs...)
	}
	measure := func(funcs ...*ir.Func) func(*testing.B) {
		return func(b *testing.B) {
			made := 0
			for b.Loop() {
				for _, f := range funcs {
					copied := *f
					legal.Run(&copied, target.AVX2, plainVectors)
					for _, block := range copied.Blocks {
						made += len(block.Code)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(made), "ns/instruction")
		}
	}
	b.Run("random", measure(random...))
	b.Run("crowded", measure(fan(ir.OpFAdd, ir.F32, 200, 1)))
}
