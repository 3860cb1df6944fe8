package ir

// Builder appends instructions to a block. It folds as it builds, so a method
// may return an existing value or a constant in place of a new instruction.
type Builder struct {
	*Func
	At  BlockID
	Pos Pos
	// Expand lets folding turn a division by a constant into several operations.
	// It is off in item form, where spmd needs to see what an index is divided by.
	Expand bool

	folding int // the folds begun since the outermost one that is in progress
}

// Emit appends an instruction, or returns a simpler value that equals it.
func (b *Builder) Emit(op Op, t Type, aux int64, flags Flags, args ...Value) Value {
	if op.Is(Pure) {
		if v := b.fold(op, t, aux, flags, args); v != None {
			return v
		}
	}
	return b.Raw(op, t, aux, flags, args...)
}

// Refold returns a simpler value that equals the pure instruction v, or None.
// It may append instructions that the value needs.
func (b *Builder) Refold(v Value) Value {
	in := &b.Insts[v]
	return b.fold(in.Op, in.Type, in.Aux, in.Flags, b.Args(v))
}

// Raw appends exactly the instruction given.
func (b *Builder) Raw(op Op, t Type, aux int64, flags Flags, args ...Value) Value {
	v := b.New(op, t, aux, args...)
	b.Insts[v].Flags, b.Insts[v].Pos = flags, b.Pos
	b.Append(b.At, v)
	return v
}

// Unary applies an operation whose result has the type of its operand.
func (b *Builder) Unary(op Op, x Value) Value { return b.Emit(op, b.Type(x), 0, 0, x) }

// Binary applies an arithmetic operation or a comparison.
func (b *Builder) Binary(op Op, x, y Value) Value {
	t := b.Type(x)
	if op.Is(Compares) {
		t = t.WithKind(Bool)
	}
	return b.Emit(op, t, 0, 0, x, y)
}

// BinaryInt is Binary with a constant on the right.
func (b *Builder) BinaryInt(op Op, x Value, n int64) Value {
	return b.Binary(op, x, b.Int(b.Type(x), n))
}

// Not inverts every bit.
func (b *Builder) Not(x Value) Value { return b.BinaryInt(OpXor, x, -1) }

// Convert converts each lane to another kind. It returns x if that has the kind already.
func (b *Builder) Convert(op Op, to Kind, x Value) Value {
	t := b.Type(x).WithKind(to)
	if t == b.Type(x) {
		return x
	}
	return b.Emit(op, t, 0, 0, x)
}

// Bitcast reads the bits of x as another type.
func (b *Builder) Bitcast(t Type, x Value) Value {
	if t == b.Type(x) {
		return x
	}
	return b.Emit(OpBitcast, t, 0, 0, x)
}

// Select is c ? x : y.
func (b *Builder) Select(c, x, y Value) Value { return b.Emit(OpSelect, b.Type(x), 0, 0, c, x, y) }

// Index is base + index*scale.
func (b *Builder) Index(base, index Value, scale int64) Value {
	return b.Emit(OpIndex, TPtr, scale, 0, base, index)
}

// Offset is base plus a constant number of bytes.
func (b *Builder) Offset(base Value, bytes int64) Value { return b.Index(base, b.Int(TI64, bytes), 1) }

// Splat repeats a scalar. With one lane it returns x.
func (b *Builder) Splat(x Value, lanes int) Value {
	if lanes == 1 {
		return x
	}
	return b.Emit(OpSplat, b.Type(x).Kind().Vector(lanes), 0, 0, x)
}

// Vector joins scalars and vectors.
func (b *Builder) Vector(parts ...Value) Value {
	if len(parts) == 1 {
		return parts[0]
	}
	lanes := 0
	for _, p := range parts {
		lanes += b.Type(p).Lanes()
	}
	return b.Emit(OpVector, b.Type(parts[0]).Kind().Vector(lanes), 0, 0, parts...)
}

// Extract is one lane of x, or x itself if that is a scalar.
func (b *Builder) Extract(x Value, lane int) Value {
	if !b.Type(x).IsVector() {
		return x
	}
	return b.Emit(OpExtract, b.Type(x).Elem(), 0, 0, x, b.Int(TI32, int64(lane)))
}

// Insert is x with one lane changed.
func (b *Builder) Insert(x, scalar Value, lane int) Value {
	return b.Emit(OpInsert, b.Type(x), 0, 0, x, scalar, b.Int(TI32, int64(lane)))
}

// Shuffle picks two or more lanes from the vectors x and y joined.
func (b *Builder) Shuffle(x, y Value, pattern []uint64) Value {
	return b.Emit(OpShuffle, b.Type(x).Kind().Vector(len(pattern)), b.InternWords(pattern), 0, x, y)
}

// Load reads memory.
func (b *Builder) Load(t Type, address Value, m Mem) Value {
	return b.Raw(OpLoad, t, m.Aux(), 0, address)
}

// Store writes memory.
func (b *Builder) Store(address, x Value, m Mem) Value {
	return b.Raw(OpStore, TVoid, m.Aux(), 0, address, x)
}

// Jump ends the block.
func (b *Builder) Jump(to BlockID) {
	b.Raw(OpJump, TVoid, 0, 0)
	b.AddEdge(b.At, to)
}

// Branch ends the block. It keeps both edges even if c is a constant.
func (b *Builder) Branch(c Value, then, otherwise BlockID) {
	if then == otherwise {
		b.Jump(then)
		return
	}
	b.Raw(OpBranch, TVoid, 0, 0, c)
	b.AddEdge(b.At, then)
	b.AddEdge(b.At, otherwise)
}

// Return ends the block, with the function's result if it has one.
func (b *Builder) Return(result ...Value) { b.Raw(OpReturn, TVoid, 0, 0, result...) }
