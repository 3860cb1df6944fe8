package opt

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// location is the memory that one access touches: size bytes at
// base + extend(index)*scale + offset, somewhere in object.
type location struct {
	object, base, index ir.Value
	extend              ir.Op
	space               ir.Space
	scale, offset       int64
	size                int64 // 0 if the access may be anywhere in the object
}

// stripOffsets splits an address into another and a constant number of bytes.
func stripOffsets(f *ir.Func, address ir.Value) (base ir.Value, offset int64) {
	for f.Op(address) == ir.OpIndex {
		n, ok := f.ConstInt(f.Arg(address, 1))
		if !ok {
			break
		}
		offset += n * f.Inst(address).Aux
		address = f.Arg(address, 0)
	}
	return address, offset
}

// noWrap is the flag that lets an extension pass through an operation.
func noWrap(extend ir.Op) ir.Flags {
	if extend == ir.OpSExt {
		return ir.NoSignedWrap
	}
	return ir.NoUnsignedWrap
}

// extendedInt is the value of a constant after an extension, if there is one.
func extendedInt(f *ir.Func, v ir.Value, extend ir.Op) (int64, bool) {
	if extend == ir.OpZExt {
		bits, ok := f.ConstBits(v)
		return int64(bits), ok
	}
	return f.ConstInt(v)
}

// locate describes what a load or store of any kind touches; for a copy, its destination.
func locate(f *ir.Func, access ir.Value) location {
	in := f.Inst(access)
	at := location{space: in.Mem().Space}
	switch in.Op {
	case ir.OpLoad, ir.OpLoadMasked:
		at.size = int64(in.Type.Size())
	case ir.OpStore, ir.OpStoreMasked:
		at.size = int64(f.Type(f.Arg(access, 1)).Size())
	case ir.OpCopy, ir.OpZero:
		at.size = in.Mem().Size
	}
	at.base, at.offset = stripOffsets(f, f.Arg(access, 0))
	if f.Op(at.base) == ir.OpIndex {
		at.index, at.scale = f.Arg(at.base, 1), f.Inst(at.base).Aux
		base, offset := stripOffsets(f, f.Arg(at.base, 0))
		at.base, at.offset = base, at.offset+offset
		if op := f.Op(at.index); op == ir.OpSExt || op == ir.OpZExt {
			at.extend, at.index = op, f.Arg(at.index, 0)
		}
		if sum := f.Inst(at.index); sum.Op == ir.OpAdd && (at.extend == ir.OpInvalid || sum.Flags&noWrap(at.extend) != 0) {
			if n, ok := extendedInt(f, f.Arg(at.index, 1), at.extend); ok {
				at.index, at.offset = f.Arg(at.index, 0), at.offset+n*at.scale
			}
		}
	}
	at.object = objectOf(f, at.base)
	return at
}

// maxAddressDepth bounds the steps from an address to its object.
const maxAddressDepth = 16

func stripIndexes(f *ir.Func, address ir.Value) ir.Value {
	for i := 0; i < maxAddressDepth && f.Op(address) == ir.OpIndex; i++ {
		address = f.Arg(address, 0)
	}
	return address
}

// objectOf follows an address back through indexing, and through a loop that advances it.
func objectOf(f *ir.Func, address ir.Value) ir.Value {
	root := stripIndexes(f, address)
	if args := f.Args(root); f.Op(root) == ir.OpPhi && len(args) == 2 && stripIndexes(f, args[fromLatch]) == root {
		return stripIndexes(f, args[fromPreheader])
	}
	return root
}

// comparable reports whether two locations differ by just their offsets.
func (a *location) comparable(b *location) bool {
	return a.base == b.base && a.index == b.index && a.scale == b.scale && a.extend == b.extend && a.size > 0 && b.size > 0
}

func (a *location) same(b *location) bool {
	return a.space == b.space && a.comparable(b) && a.offset == b.offset && a.size == b.size
}

func (u *unit) mayAlias(a, b *location) bool {
	switch {
	case a.space != b.space:
		return false
	case a.comparable(b):
		return a.offset < b.offset+b.size && b.offset < a.offset+a.size
	case a.object == b.object || !u.isNamed(a.object) || !u.isNamed(b.object):
		return true
	case u.Op(a.object) == ir.OpParam && u.Op(b.object) == ir.OpParam:
		return !u.isExclusive(a.object) && !u.isExclusive(b.object)
	}
	return false
}

// isNamed reports whether v is a variable or a kernel's argument, and so not derived from another.
func (u *unit) isNamed(v ir.Value) bool {
	op := u.Op(v)
	return op == ir.OpSlot || op == ir.OpGlobal || op == ir.OpParam && u.kernel != nil
}

func (u *unit) isExclusive(param ir.Value) bool {
	i := int(u.Inst(param).Aux)
	arg := &u.kernel.Args[i]
	return arg.Restrict || arg.Kind == abi.ArgLocal || i < len(u.facts.Unaliased) && u.facts.Unaliased[i]
}

// isAlwaysValid reports whether a location may be read whether or not the program would.
func (u *unit) isAlwaysValid(at *location) bool {
	var size int64
	switch in := u.Inst(at.base); {
	case in.Op == ir.OpSlot:
		size = u.Slots[in.Aux].Size
	case in.Op == ir.OpGlobal:
		size = u.m.Globals[in.Aux].Size
	case in.Op == ir.OpParam && u.kernel != nil:
		if arg := &u.kernel.Args[in.Aux]; arg.Kind == abi.ArgImage || arg.Kind == abi.ArgValue {
			size = int64(arg.Size)
		}
	}
	return at.index == ir.None && at.offset >= 0 && at.offset <= size-at.size
}

// clobbers is the spaces that an instruction may read or change anywhere.
func clobbers(in *ir.Inst) ir.Spaces {
	switch {
	case in.Op == ir.OpCall:
		return ir.WritableSpaces
	case in.Op == ir.OpAtomic:
		return ir.SharedSpaces | 1<<in.Mem().Space
	case in.Op == ir.OpFence || in.Op == ir.OpBarrier || in.Op == ir.OpCollective:
		return ir.SharedSpaces
	case in.Flags&ir.Volatile != 0:
		return 1 << in.Mem().Space & ir.WritableSpaces
	}
	return 0
}
