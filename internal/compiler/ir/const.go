package ir

import "math"

// Const is the constant with the low bits of pattern in every lane.
func (f *Func) Const(t Type, pattern uint64) Value {
	return f.Leaf(OpConst, t, int64(pattern&t.Kind().Ones()))
}

// Int is the constant n in every lane.
func (f *Func) Int(t Type, n int64) Value { return f.Const(t, uint64(n)) }

// Float is the constant nearest to x in every lane.
func (f *Func) Float(t Type, x float64) Value {
	if t.Kind() == F32 {
		return f.Const(t, uint64(math.Float32bits(float32(x))))
	}
	return f.Const(t, math.Float64bits(x))
}

// Undef is a value that does not matter.
func (f *Func) Undef(t Type) Value { return f.Leaf(OpUndef, t, 0) }

// ConstVector is the constant with these lanes. It truncates them in place.
func (f *Func) ConstVector(k Kind, lanes []uint64) Value {
	same := true
	for i := range lanes {
		lanes[i] &= k.Ones()
		same = same && lanes[i] == lanes[0]
	}
	t := k.Vector(len(lanes))
	if same {
		return f.Const(t, lanes[0])
	}
	return f.Leaf(OpConstVector, t, f.InternWords(lanes))
}

// Steps is the constant 0, stride, 2*stride, ...
func (f *Func) Steps(k Kind, lanes int, stride int64) Value {
	words := make([]uint64, lanes)
	for i := range words {
		words[i] = uint64(int64(i) * stride)
	}
	return f.ConstVector(k, words)
}

// ConstBits returns the pattern that every lane of v has, if v is such a constant.
func (f *Func) ConstBits(v Value) (uint64, bool) {
	in := &f.Insts[v]
	return uint64(in.Aux), in.Op == OpConst
}

// ConstInt is ConstBits read as a signed number.
func (f *Func) ConstInt(v Value) (int64, bool) {
	in := &f.Insts[v]
	return in.Type.Kind().Signed(uint64(in.Aux)), in.Op == OpConst
}

// ConstLane returns one lane of a constant of either form.
func (f *Func) ConstLane(v Value, lane int) (uint64, bool) {
	if f.Op(v) == OpConstVector {
		return f.Words(v)[lane], true
	}
	return f.ConstBits(v)
}
