package spmd

import (
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// SmallLimit bounds the ids of a launch with SmallIDs, and the bytes of each buffer with SmallBuffers.
const SmallLimit = 1 << 30

// searchDepth bounds the walks that look for facts in a value's operands.
const searchDepth = 8

// LastID bounds an id in all lanes, inactive ones too, or returns -1.
func (f *Facts) LastID(id ir.WorkItem) int64 {
	size := int64(max(f.Local[id.Dim()], 1))
	switch {
	case id == ir.SubGroupLane:
		return int64(f.SubGroup) - 1
	case id.Base() == ir.LocalID && f.Local[0] != 0:
		return size + maxLanes
	case !f.SmallIDs:
		return -1
	case id.Base() == ir.GroupID:
		return SmallLimit / size
	}
	return SmallLimit + maxLanes
}

// neverWraps reports whether a value that steps by stride is sure not to pass the end of its type.
func (g *graph) neverWraps(v ir.Value, stride int64, signed bool) bool {
	span := g.intervals.Of(v, signed).Span()
	return span < 1<<41 && magnitude(stride) <= g.Type(v).Kind().Ones()-span
}

// addsLowBits reports whether x|c equals x+c.
func (g *graph) addsLowBits(x ir.Value, c int64) bool {
	return bits.Len64(uint64(c)) <= g.lowZeros(x, searchDepth)
}

func (g *graph) lowZeros(v ir.Value, depth int) int {
	if c, ok := g.ConstBits(v); ok {
		return bits.TrailingZeros64(c)
	}
	if depth == 0 {
		return 0
	}
	operand := func(i int) int { return g.lowZeros(g.Arg(v, i), depth-1) }
	switch g.Op(v) {
	case ir.OpShl:
		c, constant := g.ConstBits(g.Arg(v, 1))
		if !constant {
			c = 0
		}
		return operand(0) + int(c&63)
	case ir.OpMul:
		return operand(0) + operand(1)
	case ir.OpAdd, ir.OpSub, ir.OpOr:
		return min(operand(0), operand(1))
	case ir.OpAnd:
		return max(operand(0), operand(1))
	case ir.OpSExt, ir.OpZExt, ir.OpTrunc:
		return operand(0)
	}
	return 0
}
