package ir

import "strconv"

// Kind is the type of a scalar, or of one lane of a vector. Integers have no
// sign: operations do.
type Kind uint8

// The kinds. A Ptr is 64 bits wide, and differs from I64 only in that analyses
// can follow it back to the object it points into.
const (
	Void Kind = iota
	Bool
	I8
	I16
	I32
	I64
	F32
	F64
	Ptr
)

var (
	kindNames = [...]string{"void", "bool", "i8", "i16", "i32", "i64", "f32", "f64", "ptr"}
	kindBits  = [...]uint8{0, 1, 8, 16, 32, 64, 32, 64, 64}
)

func (k Kind) String() string { return kindNames[k] }

// Bits is the width of the kind's values.
func (k Kind) Bits() int { return int(kindBits[k]) }

// Size is the width in bytes. A Bool is never loaded or stored, and has size 0.
func (k Kind) Size() int { return int(kindBits[k] >> 3) }

// IsInt reports whether k is I8, I16, I32 or I64.
func (k Kind) IsInt() bool { return k >= I8 && k <= I64 }

// IsFloat reports whether k is F32 or F64.
func (k Kind) IsFloat() bool { return k == F32 || k == F64 }

// Ones is the bit pattern with all of the kind's bits set.
func (k Kind) Ones() uint64 { return 1<<kindBits[k] - 1 }

// Signed reads a bit pattern of this kind as a two's complement number.
func (k Kind) Signed(bits uint64) int64 {
	shift := 64 - kindBits[k]
	return int64(bits<<shift) >> shift
}

// Scalar is the type with one lane of kind k.
func (k Kind) Scalar() Type { return Type(k) }

// Vector is the type with n lanes of kind k. With one lane it is the scalar type.
func (k Kind) Vector(n int) Type { return Type(k) | Type(n-1)<<4 }

// IntOfSize is the integer kind that is size bytes wide.
func IntOfSize(size int) Kind {
	switch size {
	case 1:
		return I8
	case 2:
		return I16
	case 4:
		return I32
	}
	return I64
}

// Type is a kind and a number of lanes, written f32 or f32x4.
type Type uint16

// MaxLanes bounds the lanes of a vector type.
const MaxLanes = 1 << 12

// The scalar types.
const (
	TVoid = Type(Void)
	TBool = Type(Bool)
	TI8   = Type(I8)
	TI16  = Type(I16)
	TI32  = Type(I32)
	TI64  = Type(I64)
	TF32  = Type(F32)
	TF64  = Type(F64)
	TPtr  = Type(Ptr)
)

// Kind is the kind of each lane.
func (t Type) Kind() Kind { return Kind(t & 15) }

// Lanes is 1 for a scalar.
func (t Type) Lanes() int { return int(t>>4) + 1 }

// IsVector reports whether t has several lanes.
func (t Type) IsVector() bool { return t > 15 }

// Elem is the type of one lane.
func (t Type) Elem() Type { return t & 15 }

// WithKind keeps the lanes and changes their kind.
func (t Type) WithKind(k Kind) Type { return t&^15 | Type(k) }

// Size is the number of bytes that a load or store moves: 12 for f32x3.
func (t Type) Size() int { return t.Kind().Size() * t.Lanes() }

func (t Type) String() string {
	if !t.IsVector() {
		return t.Kind().String()
	}
	return t.Kind().String() + "x" + strconv.Itoa(t.Lanes())
}
