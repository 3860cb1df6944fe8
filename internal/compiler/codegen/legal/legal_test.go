package legal_test

import (
	"fmt"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/gangtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/legal"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

func everything(ir.Op, ir.Type, ir.Type) bool { return true }

// least admits only what has no expansion.
func least(op ir.Op, result, operand ir.Type) bool {
	scalar := !result.IsVector()
	switch op {
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpAdd, ir.OpSub, ir.OpSelect, ir.OpEq, ir.OpLtS, ir.OpFEq, ir.OpFLt, ir.OpFLe,
		ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFMA, ir.OpSqrt, ir.OpFloor, ir.OpCeil, ir.OpFTruncate, ir.OpRint,
		ir.OpFExt, ir.OpFTrunc:
		return true
	case ir.OpHalfToF, ir.OpFToHalf:
		return !scalar
	case ir.OpMul:
		return scalar || result.Kind() == ir.I16 || result.Kind() == ir.I32
	case ir.OpShl, ir.OpShrU:
		return !operand.IsVector() && result.Kind() != ir.I8
	case ir.OpShrS, ir.OpMulHiS, ir.OpMulHiU, ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU, ir.OpSToF, ir.OpFToS,
		ir.OpSExt, ir.OpZExt, ir.OpTrunc, ir.OpNe, ir.OpLeS, ir.OpLtU, ir.OpLeU, ir.OpFNe:
		return scalar
	}
	return false
}

// some admits an arbitrary half of the rest.
func some(salt uint64) legal.Native {
	return func(op ir.Op, result, operand ir.Type) bool {
		hash := (uint64(op) | uint64(result.Kind())<<8 | uint64(operand.Kind())<<12 | salt<<16) * 0x9e3779b97f4a7c15
		return least(op, result, operand) || (hash^hash>>31)*0x9e3779b97f4a7c15>>63 == 0
	}
}

func legalised(t target.Target, native legal.Native) gangtest.Runner {
	return func(m *ir.Module, in, out uintptr) (uint64, error) {
		for _, f := range m.Funcs {
			legal.Run(f, t, native)
			for _, block := range f.Blocks {
				for _, v := range block.Code {
					if !isLegal(f, v, t, native) {
						return 0, fmt.Errorf("%v %v of %v is not legal", f.Op(v), f.Type(v), f.Type(f.Arg(v, 0)))
					}
				}
			}
		}
		if err := ir.Verify(m, ir.Legal); err != nil {
			return 0, err
		}
		return gangtest.Interpret(m, in, out)
	}
}

// isLegal checks what the package promises beyond ir.Verify.
func isLegal(f *ir.Func, v ir.Value, t target.Target, native legal.Native) bool {
	op, result, args := f.Op(v), f.Type(v), f.Args(v)
	isBools := result.IsVector() && result.Kind() == ir.Bool
	if result.Size() > t.VectorBytes() || isBools && !t.HasMaskRegisters() {
		return false
	}
	switch op {
	case ir.OpVector:
		return len(args) == 2 && result.Lanes() > 2 && f.Type(args[0]) == f.Type(args[1])
	case ir.OpExtract, ir.OpInsert:
		lane, constant := f.ConstInt(args[len(args)-1])
		size := f.Type(args[0]).Kind().Size()
		return constant && size > 0 && int(lane)*size < 16
	case ir.OpShuffle:
		first, last := f.Words(v)[0], f.Words(v)[result.Lanes()-1]
		return !isBools || int(first)%result.Lanes() == 0 && int(last-first) == result.Lanes()-1
	case ir.OpSelect:
		return f.Type(args[0]).Lanes() == result.Lanes() && !isBools
	case ir.OpShl, ir.OpShrS, ir.OpShrU, ir.OpRotl:
		if count := f.Op(args[1]); count == ir.OpConst || count == ir.OpSplat {
			return native(op, result, result.Elem())
		}
	}
	return !op.Is(ir.Lanewise) || native(op, result, f.Type(args[0]))
}

func TestResultsAreUnchanged(t *testing.T) {
	for _, c := range []struct {
		name   string
		target target.Target
		native legal.Native
	}{
		{"avx2-least", target.AVX2, least},
		{"avx2-some", target.AVX2, some(0)},
		{"avx512-everything", target.AVX512, everything},
		{"avx512-least", target.AVX512, least},
		{"neon-some", target.NEON, some(2)},
	} {
		t.Run(c.name, func(t *testing.T) { gangtest.Suite(t, legalised(c.target, c.native), 60) })
	}
}
