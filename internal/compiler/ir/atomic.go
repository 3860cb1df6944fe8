package ir

// AtomicOp says what OpAtomic stores. All are sequentially consistent.
type AtomicOp uint8

// The atomic operations. Those from AtomicFAdd on exist only in item form. They read
// their integers as floats of the same size, and the last two prefer a number to a NaN.
const (
	AtomicAdd AtomicOp = iota
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicMinS
	AtomicMinU
	AtomicMaxS
	AtomicMaxU
	AtomicXchg
	AtomicCmpXchg
	AtomicFAdd
	AtomicFMin
	AtomicFMax

	NumAtomicOps
)

var atomicNames = []string{"add", "and", "or", "xor", "mins", "minu", "maxs", "maxu", "xchg", "cmpxchg", "fadd", "fmin", "fmax"}

func (op AtomicOp) String() string { return atomicNames[op] }

// Arithmetic is what combines the old value with the operand, or OpInvalid for an exchange.
func (op AtomicOp) Arithmetic() Op {
	return [...]Op{OpAdd, OpAnd, OpOr, OpXor, OpMinS, OpMinU, OpMaxS, OpMaxU, AtomicFAdd: OpFAdd, OpFMin, OpFMax}[op]
}

// IsFloat reports whether the operation reads its integers as floats.
func (op AtomicOp) IsFloat() bool { return op >= AtomicFAdd }

// Polls reports whether an instruction may see a change that another work-item makes to memory as it runs.
func (in *Inst) Polls() bool {
	return in.Op == OpAtomic || in.Op == OpLoad && in.Flags&Volatile != 0 && in.Mem().Space != Private
}

// Fence is the Aux of OpFence. No pass moves an access across a fence of any strength.
type Fence int64

// The strengths of a fence, as other threads see it.
const (
	FenceFull    Fence = iota // orders every access, streaming stores too
	FenceOrder                // acquires and releases: a later load may still pass an earlier store
	FenceImplied              // needs no instruction: the memory is one thread's, or an OpAtomic follows
)

// floatOfSize is the kind of the floats that integers of kind k hold.
func floatOfSize(k Kind) Kind { return [...]Kind{I16: I16, I32: F32, I64: F64}[k] }

// Combine is what an atomic operation stores in the place of old.
func (b *Builder) Combine(op AtomicOp, old Value, operands ...Value) Value {
	switch {
	case op == AtomicXchg:
		return operands[0]
	case op == AtomicCmpXchg:
		return b.Select(b.Binary(OpEq, old, operands[1]), operands[0], old)
	case !op.IsFloat():
		return b.Binary(op.Arithmetic(), old, operands[0])
	}
	t := b.Type(old)
	float := t.WithKind(floatOfSize(t.Kind()))
	x, y := b.Bitcast(float, operands[0]), b.Bitcast(float, old)
	result := b.Binary(op.Arithmetic(), x, y)
	if op != AtomicFAdd {
		result = b.Select(b.Binary(OpFNe, y, y), x, result)
	}
	return b.Bitcast(t, result)
}

// Eval is Combine for constants of kind k.
func (op AtomicOp) Eval(k Kind, old, x, expected uint64) uint64 {
	switch {
	case op == AtomicCmpXchg && old != expected:
		return old
	case op.Arithmetic() == OpInvalid:
		return x
	case !op.IsFloat():
		return Eval(op.Arithmetic(), k, k, old, x, 0)
	}
	k = floatOfSize(k)
	if op != AtomicFAdd && Eval(OpFNe, Bool, k, old, old, 0) != 0 {
		return x
	}
	return Eval(op.Arithmetic(), k, k, x, old, 0)
}

// PlainAtomic performs an atomic operation on memory that no other thread touches.
func (b *Builder) PlainAtomic(m Mem, address Value, operands ...Value) Value {
	plain := Mem{Space: m.Space, Align: m.Align}
	old := b.Load(b.Type(operands[0]), address, plain)
	b.Store(address, b.Combine(m.Atomic, old, operands...), plain)
	return old
}
