package ir

import "slices"

// A generic pointer to global memory is the plain address, so that the host can
// share it, and null is null in every space. Any other has a tag added, whose top
// two bits name its space. Package opt finds the space of nearly all of them, and
// they then never get a tag; what is here serves the rest, and the interpreter.

// SpaceShift is the place in a generic pointer above the bits that its own space uses.
const SpaceShift = 62

// A private pointer is a small offset, and may step below zero without borrowing from its tag.
var spaceTags = [Generic]uint64{Local: 1 << SpaceShift, Private: 2<<SpaceShift | 1<<46}

// NotNull is the flag of an OpFromGeneric whose operand is about to be accessed.
const NotNull = NoUnsignedWrap

// InSpace tests where a generic pointer points. For null the answer is unspecified.
func (b *Builder) InSpace(p Value, s Space) Value { return b.Emit(OpInSpace, TBool, int64(s), 0, p) }

// IsGeneric reports whether an instruction converts, tests or accesses a generic pointer.
func (in *Inst) IsGeneric() bool {
	if hasMem(in.Op) {
		m := in.Mem()
		return m.Space == Generic || m.From == Generic
	}
	return in.Op >= OpToGeneric && in.Op <= OpInSpace
}

// UsesGeneric reports whether any instruction of the function IsGeneric.
func (f *Func) UsesGeneric() bool {
	return slices.ContainsFunc(f.Blocks, func(b Block) bool {
		return slices.ContainsFunc(b.Code, func(v Value) bool { return f.Insts[v].IsGeneric() })
	})
}

// maxIndexSteps bounds how far a pointer is followed, so that long chains cost linear time.
const maxIndexSteps = 8

// unindexed returns the pointer that p is an offset from.
func (f *Func) unindexed(p Value) Value {
	for i := 0; i < maxIndexSteps && f.Op(p) == OpIndex; i++ {
		p = f.Find(f.Arg(p, 0))
	}
	return p
}

// foldGeneric works on the pointer that an address was made from, which more work-items share.
func (f folder) foldGeneric(op Op, s Space, flags Flags, p Value) Value {
	root := f.unindexed(p)
	known, from := f.Op(root) == OpToGeneric, Space(f.Inst(root).Aux)
	switch {
	case op == OpInSpace && known:
		return f.Const(TBool, Eval(OpEq, Bool, I64, uint64(from), uint64(s), 0))
	case op == OpInSpace && root != p && f.Op(root) != OpIndex:
		return f.InSpace(root, s)
	case op == OpInSpace:
	case f.is(p, 0) || f.Op(p) == OpUndef:
		return p
	case op == OpToGeneric:
	case known && root == p && from == s:
		return f.arg(p, 0)
	case root != p && f.Op(root) != OpIndex:
		return f.Index(f.Emit(op, TPtr, int64(s), flags, f.arg(p, 0)), f.arg(p, 1), f.Inst(p).Aux)
	}
	return None
}

// SplitGeneric turns each generic access into a test of its pointer and one access
// for each space that it may be in. There must be one at least.
func (f *Func) SplitGeneric(spacesOf func(pointer Value) Spaces) {
	f.Rewrite(func(b *Builder, v Value) bool {
		in := *f.Inst(v)
		if !hasMem(in.Op) || !in.IsGeneric() {
			return false
		}
		if result := b.splitAccess(in, slices.Clone(f.Args(v)), spacesOf); in.Type != TVoid {
			f.Replace(v, result)
		}
		return true
	})
}

func (b *Builder) splitAccess(in Inst, args []Value, spacesOf func(Value) Spaces) Value {
	m := in.Mem()
	operand, space := 0, &m.Space
	if m.From == Generic {
		operand, space = 1, &m.From
	} else if m.Space != Generic {
		return b.Access(in, args)
	}
	p := args[operand]
	var among func(candidates Spaces) Value
	among = func(candidates Spaces) Value {
		s := candidates.First()
		if candidates == s.Set() {
			*space = s
			in.Aux, args[operand] = m.Aux(), b.Emit(OpFromGeneric, TPtr, int64(s), NotNull, p)
			return b.splitAccess(in, slices.Clone(args), spacesOf)
		}
		first, join := b.Detour(3)
		b.Branch(b.InSpace(p, s), first, first+1)
		var results [2]Value
		for i, part := range [2]Spaces{s.Set(), candidates &^ s.Set()} {
			b.At = first + BlockID(i)
			results[i] = among(part)
			b.Jump(join)
		}
		if b.At = join; in.Type == TVoid {
			return None
		}
		return b.AddPhi(join, in.Type, results[:]...)
	}
	return among(spacesOf(p))
}

// Access emits an access like in. Nobody else sees private memory, so there all are plain.
func (b *Builder) Access(in Inst, args []Value) Value {
	switch m := in.Mem(); {
	case m.Space != Private:
		return b.Raw(in.Op, in.Type, in.Aux, in.Flags, args...)
	case in.Op == OpAtomic:
		return b.PlainAtomic(m, args[0], args[1:]...)
	}
	return b.Raw(in.Op, in.Type, in.Aux, 0, args...)
}

// TagGeneric turns the conversions and tests of generic pointers into arithmetic.
func (f *Func) TagGeneric() {
	f.Rewrite(func(b *Builder, v Value) bool {
		in := *f.Inst(v)
		if !in.IsGeneric() {
			return false
		}
		p, s := f.Arg(v, 0), Space(in.Aux)
		plus := func(tag uint64) Value { return b.Bitcast(TPtr, b.BinaryInt(OpAdd, b.Bitcast(TI64, p), int64(tag))) }
		switch root := f.Op(f.unindexed(p)); {
		case in.Op == OpInSpace:
			p = b.hasTag(p, s)
		case s == Global:
		case in.Op == OpFromGeneric && in.Flags&NotNull != 0:
			p = plus(-spaceTags[s])
		case in.Op == OpFromGeneric:
			p = b.Select(b.hasTag(p, s), plus(-spaceTags[s]), p)
		case root == OpSlot || root == OpGlobal:
			p = plus(spaceTags[s])
		default:
			p = b.Select(b.BinaryInt(OpEq, p, 0), p, plus(spaceTags[s]))
		}
		f.Replace(v, p)
		return true
	})
}

func (b *Builder) hasTag(p Value, s Space) Value {
	return b.BinaryInt(OpEq, b.BinaryInt(OpShrU, b.Bitcast(TI64, p), SpaceShift), int64(spaceTags[s]>>SpaceShift))
}

// WithoutGeneric returns a function like f in which nothing IsGeneric, and does not change f.
func (f *Func) WithoutGeneric() *Func {
	if f.UsesGeneric() {
		f = f.Clone()
		f.SplitGeneric(func(Value) Spaces { return WritableSpaces })
		f.TagGeneric()
	}
	return f
}
