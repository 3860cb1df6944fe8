package amd64

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/gangtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

var programs = flag.Int("programs", 100, "the number of random programs for each variant")

type variant struct {
	name   string
	target target.Target
	tuning tuning
}

var (
	avx2     = variant{"avx2", target.AVX2, tuning{}}
	avx512   = variant{"avx512", target.AVX512, tuning{}}
	variants = []variant{
		avx2, {"zen", target.AVX2, tuning{slowGather: true, slowMaskedStore: true, decodedCache: zen3Decoded}},
		avx512, {"nogather512", target.AVX512, tuning{slowGather: true}},
		{"vnni", target.AVX2, tuning{vnni: true}}, {"vnni512", target.AVX512, tuning{vnni: true}},
		{"popcount512", target.AVX512, tuning{popcount: true}}, {"vbmi512", target.AVX512, tuning{bytePermutes: true}},
	}
)

func (v variant) runner(t *testing.T) gangtest.Runner {
	if host := hostTuning(v.target); !v.target.Runs() || v.tuning.vnni && !host.vnni || v.tuning.popcount && !host.popcount ||
		v.tuning.bytePermutes && !host.bytePermutes {
		t.Skipf("this processor cannot run %s code", v.name)
	}
	return gangtest.Machine(func(m *ir.Module) ([]byte, error) {
		code, err := compile(m, v.target, v.tuning)
		if err != nil {
			return nil, err
		}
		return code.Bytes, nil
	})
}

func TestCodeAgreesWithInterpreter(t *testing.T) {
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) { gangtest.Suite(t, v.runner(t), *programs) })
	}
}

func mustParse(t testing.TB, text string) *ir.Module {
	m, err := ir.Parse(text)
	if err == nil {
		err = ir.Verify(m, ir.Gang)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// A work-item's result must not depend on whether it ran in a vector.
func TestApproximationsAgreeAtEveryWidth(t *testing.T) {
	for _, v := range []variant{avx2, avx512} {
		t.Run(v.name, func(t *testing.T) {
			run, in := v.runner(t), make([]float32, 16)
			for i := range in {
				in[i] = float32(math.Pow(1.7, float64(5*i-30)))
			}
			for _, op := range []ir.Op{ir.OpRcpApprox, ir.OpRsqrtApprox} {
				apply := func(typ string, in, out []float32) {
					const text = "func @f(%%in ptr, %%out ptr) i64 {\n %%x = load %s %%in\n %%y = %v %[1]s %%x\n store %%out, %%y\n return 0\n}"
					call(t, run, mustParse(t, fmt.Sprintf(text, typ, op)), in, out)
				}
				together, alone := make([]float32, len(in)), make([]float32, 1)
				apply("f32x16", in, together)
				for i, x := range in {
					if apply("f32", in[i:], alone); alone[0] != together[i] {
						t.Errorf("%v of %g is %g alone and %g in a vector", op, x, alone[0], together[i])
					}
				}
			}
		})
	}
}

func TestLargeFrames(t *testing.T) {
	m := mustParse(t, `func @f(%in ptr, %out ptr) i64 {
		slot $big size=100000 align=64
		%top = index ptr $big, 99992 scale=1
		%x = load i64 %in
		store $big, %x volatile
		store %top, i64 2 volatile
		call @g, %in
		%low = load i64 $big volatile
		%high = load i64 %top volatile
		%sum = add i64 %low, %high
		return %sum
	}
	func @g(%in ptr) {
		slot $big size=8128 align=64
		store $big, i64 7 volatile
		return
	}`)
	if got := call(t, avx2.runner(t), m, []uint64{40}, []uint64{0}); got != 42 {
		t.Errorf("got %d, want 42", got)
	}
}
