package arm64

import (
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/gangtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/jit"
)

// compiler gives code of that many bytes or more the long forms of branches and constants.
func compiler(has extensions, near int) func(*ir.Module) ([]byte, error) {
	return func(m *ir.Module) ([]byte, error) {
		code, err := compile(m, target.NEON, has, near)
		if err != nil {
			return nil, err
		}
		return code.Bytes, nil
	}
}

func needProcessor(t *testing.T) {
	if !target.NEON.Runs() || !jit.Supported {
		t.Skip("it needs an arm64 processor or emulator")
	}
}

func TestAgreesWithInterpreter(t *testing.T) {
	needProcessor(t)
	programs := 300
	if testing.Short() {
		programs = 60
	}
	gangtest.Suite(t, gangtest.Machine(compiler(hostExtensions(), nearBytes)), programs)
}

func TestDotProductsWithFewerExtensions(t *testing.T) {
	needProcessor(t)
	for _, has := range []extensions{{}, {dot: hostExtensions().dot}} {
		gangtest.Operations(t, gangtest.Machine(compiler(has, nearBytes)), ir.Op.IsDot)
	}
}

func TestLongFormsAgreeWithInterpreter(t *testing.T) {
	needProcessor(t)
	for seed := range uint64(20) {
		if err := gangtest.Random(seed).Check(gangtest.Machine(compiler(hostExtensions(), 0))); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}
