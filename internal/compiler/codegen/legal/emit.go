package legal

import (
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

const recentBits = 10

func (l *legaliser) kind(v ir.Value) ir.Kind { return l.Type(v).Kind() }

func log2(n int64) int { return bits.TrailingZeros64(uint64(n)) }

func (l *legaliser) place(v ir.Value) {
	l.Insts[v].Block = l.at
	l.code = append(l.code, v)
}

// raw appends exactly the instruction given.
func (l *legaliser) raw(op ir.Op, t ir.Type, aux int64, args ...ir.Value) ir.Value {
	v := l.New(op, t, aux, args...)
	l.Insts[v].Pos = l.pos
	l.place(v)
	return v
}

func (l *legaliser) recentEntry(op ir.Op, t ir.Type, aux int64, args []ir.Value) *ir.Value {
	const golden = 0x9e3779b97f4a7c15
	hash := (uint64(op)<<40 ^ uint64(t)<<24 ^ uint64(aux)) * golden
	for _, a := range args {
		hash = (hash>>32 ^ hash ^ uint64(a)) * golden
	}
	return &l.recent[hash>>(64-recentBits)]
}

// Int is Func.Int, without its search for the few numbers that expansions keep asking for.
func (l *legaliser) Int(t ir.Type, n int64) ir.Value {
	pattern := n & int64(t.Kind().Ones())
	entry := l.recentEntry(ir.OpConst, t, pattern, nil)
	if in := &l.Insts[*entry]; in.Op != ir.OpConst || in.Type != t || in.Aux != pattern {
		*entry = l.Func.Int(t, n)
	}
	return *entry
}

// shared is raw for a pure instruction, unless an equal one was lately made in this block.
func (l *legaliser) shared(op ir.Op, t ir.Type, aux int64, args ...ir.Value) ir.Value {
	entry := l.recentEntry(op, t, aux, args)
	in := &l.Insts[*entry]
	if in.Op != op || in.Type != t || in.Aux != aux || in.Block != l.at || !slices.Equal(l.Args(*entry), args) {
		*entry = l.raw(op, t, aux, args...)
	}
	return *entry
}

// op emits a lanewise operation on legal values, in whatever form the target can
// select. Operands beyond its arity are None.
func (l *legaliser) op(op ir.Op, t ir.Type, x, y, z ir.Value) ir.Value {
	if op.Is(ir.Commutative) && l.isConstant(x) {
		x, y = y, x
	}
	if v := l.simplify(op, t, x, y, z); v != ir.None {
		return v
	}
	if !l.selectable(op, t, x, y) {
		if v := l.expand(op, t, x, y, z); v != ir.None {
			return v
		}
	}
	args := [...]ir.Value{x, y, z}
	return l.shared(op, t, 0, args[:op.Arity()]...)
}

func (l *legaliser) selectable(op ir.Op, t ir.Type, x, y ir.Value) bool {
	operand := l.Type(x)
	if isShift(op) && l.isUniform(y) {
		operand = operand.Elem()
	}
	return !needsPromotion(op, l.Type(x)) && l.native(op, t, operand)
}

func needsPromotion(op ir.Op, operand ir.Type) bool {
	return (operand == ir.TI8 || operand == ir.TI16) && !op.Is(ir.Converts)
}

func isShift(op ir.Op) bool {
	return op == ir.OpShl || op == ir.OpShrS || op == ir.OpShrU || op == ir.OpRotl
}

func (l *legaliser) isUniform(v ir.Value) bool { return l.Op(v) == ir.OpConst || l.Op(v) == ir.OpSplat }

func (l *legaliser) unary(op ir.Op, x ir.Value) ir.Value {
	return l.op(op, l.Type(x), x, ir.None, ir.None)
}

func (l *legaliser) binary(op ir.Op, x, y ir.Value) ir.Value {
	t := l.Type(x)
	if op.Is(ir.Compares) {
		t = l.maskType(t)
	}
	return l.op(op, t, x, y, ir.None)
}

func (l *legaliser) binaryInt(op ir.Op, x ir.Value, n int64) ir.Value {
	return l.binary(op, x, l.Int(l.Type(x), n))
}

func (l *legaliser) binaryFloat(op ir.Op, x ir.Value, n float64) ir.Value {
	return l.binary(op, x, l.Float(l.Type(x), n))
}

func (l *legaliser) add(x, y ir.Value) ir.Value { return l.binary(ir.OpAdd, x, y) }
func (l *legaliser) sub(x, y ir.Value) ir.Value { return l.binary(ir.OpSub, x, y) }
func (l *legaliser) and(x, y ir.Value) ir.Value { return l.binary(ir.OpAnd, x, y) }
func (l *legaliser) or(x, y ir.Value) ir.Value  { return l.binary(ir.OpOr, x, y) }
func (l *legaliser) xor(x, y ir.Value) ir.Value { return l.binary(ir.OpXor, x, y) }
func (l *legaliser) not(x ir.Value) ir.Value    { return l.binaryInt(ir.OpXor, x, -1) }
func (l *legaliser) neg(x ir.Value) ir.Value    { return l.sub(l.Int(l.Type(x), 0), x) }

func (l *legaliser) shl(x ir.Value, n int) ir.Value { return l.binaryInt(ir.OpShl, x, int64(n)) }
func (l *legaliser) shr(x ir.Value, n int) ir.Value { return l.binaryInt(ir.OpShrU, x, int64(n)) }

func (l *legaliser) choose(c, x, y ir.Value) ir.Value { return l.op(ir.OpSelect, l.Type(x), c, x, y) }

// to converts x, unless it has the kind already.
func (l *legaliser) to(op ir.Op, k ir.Kind, x ir.Value) ir.Value {
	if l.kind(x) == k {
		return x
	}
	return l.op(op, l.Type(x).WithKind(k), x, ir.None, ir.None)
}

// resize truncates or extends integers.
func (l *legaliser) resize(extend ir.Op, k ir.Kind, x ir.Value) ir.Value {
	if k < l.kind(x) {
		return l.to(ir.OpTrunc, k, x)
	}
	return l.to(extend, k, x)
}

// view reads the bytes of x as lanes of kind k.
func (l *legaliser) view(k ir.Kind, x ir.Value) ir.Value {
	if l.Op(x) == ir.OpBitcast {
		x = l.Arg(x, 0)
	}
	from := l.kind(x)
	t := k.Vector(l.Type(x).Size() / k.Size())
	switch {
	case from == k:
		return x
	case l.Op(x) == ir.OpUndef:
		return l.Undef(t)
	case !l.isConstant(x):
		return l.shared(ir.OpBitcast, t, 0, x)
	}
	return l.constantOf(t, func(i int) (pattern uint64) {
		for bit := 0; bit < k.Bits(); bit += from.Bits() {
			at := i*k.Bits() + bit
			pattern |= l.constantLane(x, at/from.Bits()) >> (at % from.Bits()) << bit
		}
		return pattern
	})
}

func (l *legaliser) splat(x ir.Value, lanes int) ir.Value {
	t := l.kind(x).Vector(lanes)
	if lanes == 1 {
		return x
	}
	if pattern, ok := l.ConstBits(x); ok {
		return l.Const(t, pattern)
	}
	return l.shared(ir.OpSplat, t, 0, x)
}
