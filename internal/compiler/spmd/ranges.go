package spmd

import (
	"math/bits"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// SmallLimit bounds the ids of a launch with SmallIDs, and the bytes of each buffer with SmallBuffers.
const SmallLimit = 1 << 30

// searchDepth bounds the walks that look for facts in a value's operands.
const searchDepth = 8

// interval bounds a signed value in all lanes, inactive ones too.
type interval struct{ low, high int64 }

// bounds finds an interval within ±2^40, which no step here can make overflow.
func (a *analysis) bounds(v ir.Value, depth int) (interval, bool) {
	r, ok := a.roughBounds(v, depth)
	limit := int64(1) << min(a.Type(v).Kind().Bits()-1, 40)
	return r, ok && r.low >= -limit && r.high < limit
}

func (a *analysis) roughBounds(v ir.Value, depth int) (interval, bool) {
	in, args := a.Inst(v), a.Args(v)
	if c, ok := a.ConstInt(v); ok {
		return interval{c, c}, true
	}
	if in.Op == ir.OpWorkItem {
		return a.idBounds(ir.WorkItem(in.Aux))
	}
	if depth == 0 || !in.Op.Is(ir.Lanewise) || !in.Type.Kind().IsInt() || in.Op == ir.OpSelect {
		return interval{}, false
	}
	c, constant := a.ConstInt(args[len(args)-1])
	if in.Op == ir.OpAnd {
		return interval{0, c}, constant && c >= 0
	}
	x, ok := a.bounds(args[0], depth-1)
	if !ok {
		return x, false
	}
	switch in.Op {
	case ir.OpTrunc, ir.OpSExt:
		return x, true
	case ir.OpZExt:
		return x, x.low >= 0
	case ir.OpAdd:
		y, ok := a.bounds(args[1], depth-1)
		return interval{x.low + y.low, x.high + y.high}, ok
	case ir.OpSub:
		y, ok := a.bounds(args[1], depth-1)
		return interval{x.low - y.high, x.high - y.low}, ok
	case ir.OpMul:
		return interval{x.low * c, x.high * c}, constant && c >= 0 && c < 1<<20
	case ir.OpShl:
		return interval{x.low << (c & 63), x.high << (c & 63)}, constant && c >= 0 && c < 20
	}
	return x, false
}

func (a *analysis) idBounds(id ir.WorkItem) (interval, bool) {
	size := int64(max(a.facts.Local[id.Dim()], 1))
	switch id.Base() {
	case ir.SubGroupLane:
		return interval{0, int64(a.facts.SubGroup) - 1}, true
	case ir.LocalID:
		return interval{0, size + maxLanes}, true
	case ir.GroupID:
		return interval{0, SmallLimit / size}, a.facts.SmallIDs
	}
	return interval{0, SmallLimit + maxLanes}, a.facts.SmallIDs
}

// neverWraps reports whether a value that steps by stride is sure not to pass the end of its type.
func (a *analysis) neverWraps(v ir.Value, stride int64, signed bool) bool {
	r, ok := a.bounds(v, searchDepth)
	return ok && (signed || r.low >= 0) && magnitude(stride) <= a.Type(v).Kind().Ones()-uint64(r.high-r.low)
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
