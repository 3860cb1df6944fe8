// Package types describes the types of OpenCL C, and how they lie in memory.
//
// A Type carries no qualifiers of its own: they belong to the variable or
// lvalue that has the type, or to the pointer that points at it.
package types

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Kind is the class of a type; for a vector, that of its lanes.
type Kind uint8

// The kinds. Numbers are in the order of their conversion ranks.
const (
	Void Kind = iota
	Bool
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
	Sampler
	Event
	Image
	Pointer
	Array
	Record
	Function
)

var (
	sizes   = [Function + 1]uint8{1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 4, 8, 8, 8}
	irKinds = [Function + 1]ir.Kind{ir.Void, ir.Bool, ir.I8, ir.I8, ir.I16, ir.I16, ir.I32, ir.I32, ir.I64, ir.I64,
		ir.I16, ir.F32, ir.F64, ir.I32, ir.I64, ir.Ptr, ir.Ptr, ir.Ptr, ir.Ptr, ir.Ptr}
)

// IsInteger includes Bool.
func (k Kind) IsInteger() bool { return k >= Bool && k <= ULong }

// IsFloat reports whether k is Half, Float or Double.
func (k Kind) IsFloat() bool { return k >= Half && k <= Double }

// IsNumber reports whether k is an integer or a float.
func (k Kind) IsNumber() bool { return k >= Bool && k <= Double }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool { return k == Char || k == Short || k == Int || k == Long }

// PromotesTo reports whether going from k to another number is a promotion, which overloading prefers to a conversion.
func (k Kind) PromotesTo(to Kind) bool { return k < Int && to == Int || k.IsFloat() && to == k+1 }

// Size is that of a scalar of this kind.
func (k Kind) Size() int { return int(sizes[k]) }

// Signed is the signed integer of the same size.
func (k Kind) Signed() Kind { return [...]Kind{1: Char, 2: Short, 4: Int, 8: Long}[sizes[k]] }

// Unsigned is the unsigned integer of the same size.
func (k Kind) Unsigned() Kind { return k.Signed() + 1 }

// Quals are qualifiers, and at most one address space.
type Quals uint8

// The qualifiers. With no address space an object is private.
const (
	Const Quals = 1 << iota
	Volatile
	Restrict
	Global
	Constant
	Local
	Private
	Generic
	Spaces = Global | Constant | Local | Private | Generic
)

// Space is the address space.
func (q Quals) Space() ir.Space {
	switch q & Spaces {
	case Global:
		return ir.Global
	case Constant:
		return ir.Constant
	case Local:
		return ir.Local
	case Generic:
		return ir.Generic
	}
	return ir.Private
}

// Type is a type. Compare types with Same.
type Type struct {
	Kind   Kind
	Lanes  uint8 // 0 unless it is a vector
	Quals  Quals // of what a pointer points to
	Image  abi.ImageType
	Access abi.Access
	Depth  uint16 // of the types within it
	align  int32  // from an attribute, or 0
	Len    int64  // of an array, or Unsized
	size   int64  // of an array
	Elem   *Type  // of a pointer or array, or a function's result
	Params []*Type
	*Members
}

// Unsized is the Len of an array whose length is not known.
const Unsized = -1

var basics = func() (table [Event + 1][6]Type) {
	for k := range table {
		for i, lanes := range [...]uint8{0, 2, 3, 4, 8, 16} {
			table[k][i].Kind, table[k][i].Lanes = Kind(k), lanes
		}
	}
	return table
}()

// Of is the scalar type of a kind up to Event.
func Of(k Kind) *Type { return &basics[k][0] }

// ValidLanes reports whether a vector can have n lanes.
func ValidLanes(n int) bool { return n == 2 || n == 3 || n == 4 || n == 8 || n == 16 }

// Vector is the type with a valid number of lanes, or the scalar for 0 or 1.
func Vector(k Kind, lanes int) *Type {
	return &basics[k][[...]uint8{2: 1, 3: 2, 4: 3, 8: 4, 16: 5}[lanes]]
}

// ImageOf is an image type.
func ImageOf(shape abi.ImageType, access abi.Access) *Type {
	return &Type{Kind: Image, Image: shape, Access: access}
}

// PointerTo is the type of a pointer to elem with these qualifiers.
func PointerTo(elem *Type, q Quals) *Type {
	return &Type{Kind: Pointer, Elem: elem, Quals: q &^ Private, Depth: elem.Depth + 1}
}

// ArrayOf is an array type.
func ArrayOf(elem *Type, length int64) *Type {
	return &Type{Kind: Array, Elem: elem, Len: length, size: max(length, 0) * elem.Size(), Depth: elem.Depth + 1}
}

// Aligned is t with another alignment.
func (t *Type) Aligned(align int) *Type {
	aligned := *t
	aligned.align = int32(align)
	return &aligned
}

// WithKind is the scalar or vector with t's lanes and another kind.
func (t *Type) WithKind(k Kind) *Type { return Vector(k, int(t.Lanes)) }

// Count is the number of lanes, and 1 for a scalar.
func (t *Type) Count() int { return max(int(t.Lanes), 1) }

// IsVector reports whether t has lanes.
func (t *Type) IsVector() bool { return t.Lanes > 0 }

// IsScalarInteger reports whether t is an integer and no vector.
func (t *Type) IsScalarInteger() bool { return t.Kind.IsInteger() && t.Lanes == 0 }

// IsAggregate reports whether t is an array, a struct or a union.
func (t *Type) IsAggregate() bool { return t.Kind == Array || t.Kind == Record }

// IsComplete reports whether an object can have type t.
func (t *Type) IsComplete() bool {
	switch t.Kind {
	case Void, Function:
		return false
	case Array:
		return t.Len != Unsized
	case Record:
		return t.Defined
	}
	return true
}

// Size is what sizeof gives.
func (t *Type) Size() int64 {
	switch {
	case t.Kind == Array:
		return t.size
	case t.Kind == Record:
		return t.bytes
	case t.Lanes == 3:
		return 4 * int64(t.Kind.Size())
	}
	return int64(t.Count() * t.Kind.Size())
}

// Align is what _Alignof gives.
func (t *Type) Align() int {
	switch {
	case t.align != 0:
		return int(t.align)
	case t.Kind == Array:
		return t.Elem.Align()
	case t.Kind == Record:
		return max(t.alignment, 1)
	}
	return max(int(t.Size()), 1)
}

// IR is the type of a value in a register. An aggregate is held by its address.
func (t *Type) IR() ir.Type { return irKinds[t.Kind].Vector(t.Count()) }

// Stored is the type that loads and stores move.
func (t *Type) Stored() ir.Type {
	if t.Kind == Bool {
		return ir.TI8
	}
	return t.IR()
}

// Same reports whether two types are compatible.
func Same(a, b *Type) bool {
	if a == b {
		return true
	}
	if a.Kind != b.Kind || a.Lanes != b.Lanes || a.Quals&^Restrict != b.Quals&^Restrict ||
		a.Image != b.Image || a.Access != b.Access || a.Members != b.Members {
		return false
	}
	if a.Len != b.Len && a.Len != Unsized && b.Len != Unsized {
		return false
	}
	return a.Elem == nil || Same(a.Elem, b.Elem) && slices.EqualFunc(a.Params, b.Params, Same)
}

// SameShape reports whether types of two translation units are passed and stored alike.
func SameShape(a, b *Type) bool {
	switch {
	case a.IR() != b.IR() || a.IsAggregate() != b.IsAggregate() || (a.Kind == Function) != (b.Kind == Function):
		return false
	case a.Kind == Function:
		return SameShape(a.Elem, b.Elem) && slices.EqualFunc(a.Params, b.Params, SameShape)
	case a.Kind == Pointer || a.Kind == Image:
		return a.Kind == b.Kind && a.Quals.Space() == b.Quals.Space()
	}
	return b.Kind != Pointer && b.Kind != Image && (a.Size() == b.Size() || !a.IsComplete() || !b.IsComplete())
}
