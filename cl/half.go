package cl

import (
	"math"
	"strconv"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Half is the bits of a kernel's half, an IEEE 754 number of 16 bits. Go's
// operators do not compute with it: convert with [HalfOf] and [Half.Float32].
type Half uint16

// HalfOf rounds to the nearest half. Magnitudes from 65520 up become infinite.
func HalfOf[T ~float32 | ~float64](x T) Half {
	return Half(ir.Eval(ir.OpFTrunc, ir.I16, ir.F64, math.Float64bits(float64(x)), 0, 0))
}

// Float32 is the half's value, exactly.
func (h Half) Float32() float32 {
	return math.Float32frombits(uint32(ir.Eval(ir.OpHalfToF, ir.F32, ir.I16, uint64(h), 0, 0)))
}

// String gives the five digits that tell any two halves apart.
func (h Half) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', 5, 32) }
