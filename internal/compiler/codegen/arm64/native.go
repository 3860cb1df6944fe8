package arm64

// What the processor has.

import (
	"fmt"

	"golang.org/x/sys/cpu"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

// extensions are the instructions beyond Armv8.0 that code may use.
type extensions struct {
	dot      bool // sdot and udot
	mixedDot bool // usdot
}

// hostExtensions are this processor's, or Apple's and Graviton's common ones if it is no arm64.
func hostExtensions() extensions {
	return extensions{dot: cpu.ARM64.HasASIMDDP || !target.NEON.Runs(), mixedDot: cpu.ARM64.HasI8MM}
}

// Tuning tells apart the processors for which Compile makes different code.
func Tuning() string { return fmt.Sprint(hostExtensions()) }

// native is a legal.Native.
func (has extensions) native(op ir.Op, result, operand ir.Type) bool {
	k := result.Kind()
	if op.IsDot() {
		return result.IsVector() && !op.IsDistance() && (op != ir.OpDotUS || has.mixedDot)
	}
	if !result.IsVector() {
		switch op {
		case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU, ir.OpAddSatS, ir.OpAddSatU, ir.OpSubSatS, ir.OpSubSatU, ir.OpAbs,
			ir.OpMulLowS, ir.OpMulLowU, ir.OpFMin, ir.OpFMax, ir.OpRcpApprox, ir.OpRsqrtApprox, ir.OpHalfToF, ir.OpFToHalf:
			return false
		}
		return true
	}
	switch op {
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU, ir.OpClz:
		return k != ir.I64
	case ir.OpSExt, ir.OpZExt:
		return k == operand.Kind()+1
	case ir.OpSToF, ir.OpUToF, ir.OpFToS, ir.OpFToU:
		return k.Size() == operand.Kind().Size()
	case ir.OpMulHiS, ir.OpMulHiU, ir.OpMulLowS, ir.OpMulLowU, ir.OpPopcount, ir.OpFMA, ir.OpRcpApprox, ir.OpRsqrtApprox,
		ir.OpFExt, ir.OpFTrunc, ir.OpHalfToF, ir.OpFToHalf, ir.OpSelect, ir.OpLookUp:
		return true
	}
	return direct[op].vector != 0
}
