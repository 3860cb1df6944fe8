package amd64

import (
	"flag"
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

var variants = []variant{
	{"avx2", target.AVX2, tuning{}},
	{"zen", target.AVX2, tuning{slowGather: true, slowMaskedStore: true}},
	{"avx512", target.AVX512, tuning{}},
	{"nogather512", target.AVX512, tuning{slowGather: true}},
}

func (v variant) runner(t *testing.T) gangtest.Runner {
	if !v.target.Runs() {
		t.Skipf("this processor cannot run %s code", v.target)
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
