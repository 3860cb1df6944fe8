package spmd

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// pick makes a vector whose lane i is lane from(i) of x and y joined; any lane, if that is negative.
func (o *output) pick(x, y ir.Value, lanes int, from func(i int) int) ir.Value {
	pattern := make([]uint64, lanes)
	for i := range pattern {
		pattern[i] = uint64(max(from(i), -1))
	}
	return o.Shuffle(x, y, pattern)
}

// pickMask is pick for one vector of Bool.
func (o *output) pickMask(mask ir.Value, lanes int, from func(i int) int) ir.Value {
	if bit, ok := o.ConstBits(mask); ok {
		return o.Const(ir.Bool.Vector(lanes), bit)
	}
	ones := o.Convert(ir.OpSExt, ir.I32, mask)
	return o.BinaryInt(ir.OpLtS, o.pick(ones, ones, lanes, from), 0)
}

// repeatLanes repeats each lane n times.
func (o *output) repeatLanes(x ir.Value, n int) ir.Value {
	if n == 1 {
		return x
	}
	lanes, from := o.Type(x).Lanes()*n, func(i int) int { return i / n }
	if o.Type(x).Kind() == ir.Bool {
		return o.pickMask(x, lanes, from)
	}
	return o.pick(x, x, lanes, from)
}

func (o *output) reverse(x ir.Value) ir.Value {
	lanes := o.Type(x).Lanes()
	from := func(i int) int { return lanes - 1 - i }
	if o.Type(x).Kind() == ir.Bool {
		return o.pickMask(x, lanes, from)
	}
	return o.pick(x, x, lanes, from)
}

func (o *output) allOn(mask ir.Value) bool {
	bit, ok := o.ConstBits(mask)
	return ok && bit != 0
}

func (o *output) anyOn(mask ir.Value) ir.Value { return o.Emit(ir.OpAny, ir.TBool, 0, 0, mask) }

func (o *output) maskBits(mask ir.Value) ir.Value { return o.Emit(ir.OpMaskBits, ir.TI64, 0, 0, mask) }

func (o *output) highestBit(x ir.Value) ir.Value {
	return o.Binary(ir.OpSub, o.Int(ir.TI64, 63), o.Unary(ir.OpClz, x))
}

// lane is one lane of a vector, chosen by an I64.
func (o *output) lane(x, number ir.Value) ir.Value {
	return o.Emit(ir.OpExtract, o.Type(x).Elem(), 0, 0, x, o.Convert(ir.OpTrunc, ir.I32, number))
}

// Items of n components are taken apart by halving: the even elements from the
// odd ones, log n times. Where shuffles are cheap only within 16-byte blocks, the
// blocks are first dealt out so that every later step stays inside them.
type transposition struct {
	block, register int // in elements; equal if blocks do not matter
}

func (o *output) transposition(component ir.Type) transposition {
	size, target := component.Kind().Size(), o.Target
	if block := target.ShuffleBytes(); block < target.VectorBytes() && component.Size() >= target.VectorBytes() {
		return transposition{block / size, target.VectorBytes() / size}
	}
	return transposition{component.Lanes(), component.Lanes()}
}

// dealt is where element i comes from when blocks are dealt out among n registers.
func (t transposition) dealt(i, n int) int {
	within := i % (n * t.register)
	register, block := within/t.register, within%t.register/t.block
	return i - within + (block*n+register)*t.block + i%t.block
}

// even is where element i of the even half comes from.
func (t transposition) even(i int) int {
	register, block, twice := i/t.register, i%t.register/t.block, i%t.block*2
	return (2*register+twice/t.block)*t.register + block*t.block + twice%t.block
}

// word is the kind that holds several small components of an item at once, if any does.
func word(k ir.Kind, n int) (ir.Kind, bool) {
	return ir.IntOfSize(min(k.Size()*n, 4)), k.Size() < 4
}

// deinterleave splits items of n components into a vector for each component.
func (o *output) deinterleave(x ir.Value, n int) []ir.Value {
	if n == 1 {
		return []ir.Value{x}
	}
	k, items := o.Type(x).Kind(), o.Type(x).Lanes()/n
	if k == ir.Bool {
		parts := o.deinterleave(o.Convert(ir.OpSExt, ir.I32, x), n)
		for i, part := range parts {
			parts[i] = o.BinaryInt(ir.OpLtS, part, 0)
		}
		return parts
	}
	parts := make([]ir.Value, 0, n)
	if wide, ok := word(k, n); ok {
		words := n * k.Size() / wide.Size()
		for _, packed := range o.deinterleave(o.Bitcast(wide.Vector(items*words), x), words) {
			for shift := 0; shift < wide.Bits(); shift += k.Bits() {
				parts = append(parts, o.Convert(ir.OpTrunc, k, o.BinaryInt(ir.OpShrU, packed, int64(shift))))
			}
		}
		return parts
	}
	t := o.transposition(k.Vector(items))
	parts = append(parts, o.pick(x, x, items*n, func(i int) int { return t.dealt(i, n) }))
	for lanes := items * n / 2; lanes >= items; lanes /= 2 {
		for i, whole := range parts {
			parts[i] = o.pick(whole, whole, lanes, t.even)
			parts = append(parts, o.pick(whole, whole, lanes, func(i int) int { return t.even(i) + 1 }))
		}
	}
	return parts
}

// interleave undoes deinterleave.
func (o *output) interleave(parts []ir.Value) ir.Value {
	n, component := len(parts), o.Type(parts[0])
	if n == 1 {
		return parts[0]
	}
	if component.Kind() == ir.Bool {
		ones := make([]ir.Value, n)
		for i, part := range parts {
			ones[i] = o.Convert(ir.OpSExt, ir.I32, part)
		}
		return o.BinaryInt(ir.OpLtS, o.interleave(ones), 0)
	}
	if wide, ok := word(component.Kind(), n); ok {
		each := wide.Size() / component.Kind().Size()
		words := make([]ir.Value, n/each)
		for i, part := range parts {
			x := o.BinaryInt(ir.OpShl, o.Convert(ir.OpZExt, wide, part), int64(i%each*component.Kind().Bits()))
			if i%each > 0 {
				x = o.Binary(ir.OpOr, words[i/each], x)
			}
			words[i/each] = x
		}
		return o.Bitcast(component.Kind().Vector(component.Lanes()*n), o.interleave(words))
	}
	t := o.transposition(component)
	parts = append([]ir.Value(nil), parts...)
	for lanes := component.Lanes(); len(parts) > 1; lanes *= 2 {
		pattern := make([]uint64, 2*lanes)
		for i := range lanes {
			pattern[t.even(i)], pattern[t.even(i)+1] = uint64(i), uint64(lanes+i)
		}
		half := len(parts) / 2
		for i := range half {
			parts[i] = o.Shuffle(parts[i], parts[half+i], pattern)
		}
		parts = parts[:half]
	}
	pattern := make([]uint64, component.Lanes()*n)
	for i := range pattern {
		pattern[t.dealt(i, n)] = uint64(i)
	}
	return o.Shuffle(parts[0], parts[0], pattern)
}
