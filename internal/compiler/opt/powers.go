package opt

// The strides of tree reductions, sorts and transforms double or halve from trip to trip.
// Division by one of those is a shift, which is cheaper and leaves neighbouring items' indexes adjacent.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// power is what is known of an integer's bits. A greater one says more.
type power int8

const (
	anyBits     power = iota
	oneBit            // at most one is set
	positiveBit       // and that is not the sign
)

const maxPowerSweeps = 6

// divideByPowers rewrites each such divisor as 1 << n, which the builder folds.
func divideByPowers(u *unit) bool {
	divides := func(v ir.Value) bool {
		op := u.Op(v)
		return op >= ir.OpDivS && op <= ir.OpRemU && !u.Type(v).IsVector() && u.Op(u.Arg(v, 1)) != ir.OpConst
	}
	if !slices.ContainsFunc(u.Blocks, func(b ir.Block) bool { return slices.ContainsFunc(b.Code, divides) }) {
		return false
	}
	dom := ir.Dominators(u.Func)
	powers, intervals := findPowers(u.Func, dom), FindIntervals(u.Func, dom, u.facts.LastID)
	chosen := map[ir.Value]bool{}
	for _, b := range dom.Order {
		for _, v := range u.Blocks[b].Code {
			// Under a dividend that is not negative, the sign bit divides alike as signed and as unsigned.
			if divides(v) && powers[u.Arg(v, 1)] != anyBits && (!readsSigned[u.Op(v)] || intervals.Of(u.Arg(v, 0), true).Low >= 0) {
				chosen[v] = true
			}
		}
	}
	if len(chosen) == 0 {
		return false
	}
	u.Rewrite(func(b *ir.Builder, v ir.Value) bool {
		if t := b.Type(v); chosen[v] {
			// The mask makes a divisor of zero into one, as a division does.
			n := b.BinaryInt(ir.OpAnd, b.Unary(ir.OpCtz, b.Arg(v, 1)), int64(t.Kind().Bits()-1))
			b.Replace(v, b.Binary(unsignedForms[b.Op(v)], b.Arg(v, 0), b.Binary(ir.OpShl, b.Int(t, 1), n)))
		}
		return chosen[v]
	})
	return true
}

// findPowers starts from the hope that every instruction gives one, so that those in loops are found.
func findPowers(f *ir.Func, dom *ir.DomTree) []power {
	powers := make([]power, len(f.Insts))
	for v := range powers {
		if c, ok := f.ConstInt(ir.Value(v)); ok && c >= 0 && c&(c-1) == 0 || !f.Insts[v].Op.Is(ir.Floating) {
			powers[v] = positiveBit
		}
	}
	for range maxPowerSweeps {
		changed := false
		for _, b := range dom.Order {
			for _, v := range f.Blocks[b].Code {
				if p := powerOf(f, v, powers); p < powers[v] {
					powers[v], changed = p, true
				}
			}
		}
		if !changed {
			return powers
		}
	}
	clear(powers)
	return powers
}

func powerOf(f *ir.Func, v ir.Value, powers []power) power {
	least := func(operands []ir.Value) power {
		p := positiveBit
		for _, x := range operands {
			p = min(p, powers[x])
		}
		return p
	}
	ifPositive := func(p power) power {
		if p == positiveBit {
			return p
		}
		return anyBits
	}
	switch args := f.Args(v); f.Op(v) {
	case ir.OpPhi, ir.OpZExt, ir.OpDivU, ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		return least(args)
	case ir.OpSelect:
		return least(args[1:])
	case ir.OpShrU:
		return least(args[:1])
	case ir.OpShrS, ir.OpSExt:
		return ifPositive(least(args[:1]))
	case ir.OpDivS:
		return ifPositive(least(args))
	case ir.OpShl, ir.OpTrunc:
		return min(oneBit, least(args[:1]))
	case ir.OpMul:
		return min(oneBit, least(args))
	}
	return anyBits
}
