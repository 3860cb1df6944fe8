package poll

import (
	"errors"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/amd64"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/arm64"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/gangtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/jit"
)

func polling(t *testing.T) gangtest.Runner {
	fastest, compile := target.Available()[0], amd64.Compile
	if fastest == target.Interp || !jit.Supported {
		t.Skip("no generated code runs here")
	} else if fastest == target.NEON {
		compile = arm64.Compile
	}
	return gangtest.Machine(func(m *ir.Module) ([]byte, error) {
		Insert(m)
		if err := ir.Verify(m, ir.Gang); err != nil {
			return nil, err
		}
		code, err := compile(m, fastest)
		if err != nil {
			return nil, err
		}
		return code.Bytes, nil
	})
}

func TestResultsAreUnchanged(t *testing.T) {
	for seed := range uint64(50) {
		if err := gangtest.Random(seed).Check(polling(t)); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

// The callee sets the request itself, so that no signal takes part. The caller would go on to fault.
func TestEndlessCalleeStopsItsCaller(t *testing.T) {
	m, err := ir.Parse(`
func @entry(%mask i64, %offset i64) i64 {
  call @endless, %mask, %offset
  %x = load i64 ptr 8
  return %x
}
func @endless(%mask i64, %offset i64) {
  slot $s size=4 align=4
entry:
  %here = bitcast i64 $s
  %top = or i64 %here, %mask
  %sum = add i64 %top, %offset
  %request = bitcast ptr %sum
  jump loop
loop:
  store %request, i32 1
  jump loop
}`)
	if err != nil {
		t.Fatal(err)
	}
	offset := jit.RequestOffset
	if _, err := polling(t)(m, jit.PollMask, uintptr(offset)); !errors.Is(err, jit.ErrCancelled) {
		t.Errorf("got %v", err)
	}
}
