package opt

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// joiner makes one load of a number that the program puts together from adjacent
// bytes, in either order, as in "p[0] | p[1] << 8".
type joiner struct {
	*unit
	variance variance
	uses     []int32
	epoch    []int32 // by value: changes at each block, and at each instruction that may write
	parts    []bytePart
}

type bytePart struct {
	load  ir.Value
	shift int64
}

func joinBytes(u *unit) bool {
	if !contains(u.Func, func(in *ir.Inst) bool { return in.Op == ir.OpLoad && in.Type == ir.TI8 }) {
		return false
	}
	dom := ir.Dominators(u.Func)
	j := joiner{unit: u, variance: guessVarianceAlong(u, dom, 1), uses: countUses(u.Func), epoch: make([]int32, len(u.Insts))}
	now := int32(0)
	for _, b := range dom.Order {
		for _, v := range u.Blocks[b].Code {
			if j.epoch[v] = now; u.Inst(v).HasEffect() {
				now++
			}
		}
	}
	// A longer number overrides those that are its parts, which are then dead.
	joined := map[ir.Value][]bytePart{}
	for _, b := range dom.Order {
		for _, v := range u.Blocks[b].Code {
			if j.parts = j.parts[:0]; isJoin(u.Inst(v)) && j.collect(v, v) && j.areAdjacent() {
				joined[v] = slices.Clone(j.parts)
			}
		}
	}
	if len(joined) > 0 {
		u.Rewrite(func(b *ir.Builder, v ir.Value) bool {
			parts := joined[v]
			if parts != nil {
				b.Replace(v, b.Convert(ir.OpZExt, b.Type(v).Kind(), loadJoined(b, parts)))
			}
			return parts != nil
		})
	}
	return len(joined) > 0
}

func isJoin(in *ir.Inst) bool {
	return (in.Op == ir.OpOr || in.Op == ir.OpAdd || in.Op == ir.OpXor) && !in.Type.IsVector()
}

// collect notes the loads that v is made of, and reports whether it is made of nothing else.
func (j *joiner) collect(v, root ir.Value) bool {
	if v != root && j.uses[v] != 1 || len(j.parts) == ir.TI64.Size() {
		return false
	}
	if isJoin(j.Inst(v)) {
		// Chains lean to the left, and so end early this way round.
		return j.collect(j.Arg(v, 1), root) && j.collect(j.Arg(v, 0), root)
	}
	part := bytePart{}
	if j.Op(v) == ir.OpShl {
		shift, constant := j.ConstInt(j.Arg(v, 1))
		if v, part.shift = j.Arg(v, 0), shift; !constant {
			return false
		}
	}
	if j.Op(v) != ir.OpZExt {
		return false
	}
	part.load = j.Arg(v, 0)
	in := j.Inst(part.load)
	j.parts = append(j.parts, part)
	return in.Op == ir.OpLoad && in.Type == ir.TI8 && in.Flags == 0 && in.Mem().Space != ir.Private &&
		j.epoch[part.load] == j.epoch[root] && part.shift < int64(j.Type(root).Kind().Bits())
}

// areAdjacent sorts the parts by address, and reports whether they make a number that is better loaded whole.
func (j *joiner) areAdjacent() bool {
	n := int64(len(j.parts))
	if n&(n-1) != 0 {
		return false
	}
	slices.SortFunc(j.parts, func(a, b bytePart) int {
		return cmp.Compare(locate(j.Func, a.load).offset, locate(j.Func, b.load).offset)
	})
	at, reversed := locate(j.Func, j.parts[0].load), j.parts[0].shift != 0
	for i, part := range j.parts {
		place := int64(i)
		if reversed {
			place = n - 1 - place
		}
		if other := locate(j.Func, part.load); !at.same(&other) || part.shift != 8*place {
			return false
		}
		at.offset++
	}
	// Where neighbouring items are a byte apart, each of their bytes is a plain vector load.
	address := j.Arg(j.parts[0].load, 0)
	return !j.variance.varies(address) || at.scale > 1 || !j.variance.isUnitStride(j.Func, address, maxCongruenceDepth)
}

func loadJoined(b *ir.Builder, parts []bytePart) ir.Value {
	k, first := ir.IntOfSize(len(parts)), parts[0].load
	x := b.Load(k.Scalar(), b.Find(b.Arg(first, 0)), b.Inst(first).Mem())
	if parts[0].shift == 0 {
		return x
	}
	for width := int64(8); width < int64(k.Bits()/2); width *= 2 {
		low := int64(k.Ones() / (1<<width + 1))
		up, down := b.BinaryInt(ir.OpShl, b.BinaryInt(ir.OpAnd, x, low), width), b.BinaryInt(ir.OpShrU, x, width)
		x = b.Binary(ir.OpOr, up, b.BinaryInt(ir.OpAnd, down, low))
	}
	return b.BinaryInt(ir.OpRotl, x, int64(k.Bits()/2))
}
