package builtin

import "strconv"

// Base is a type without its lanes and pointer.
type Base uint8

// The bases. size_t is ULong, and an enumeration is Int.
const (
	Void Base = iota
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
	Image1D
	Image1DBuffer
	Image1DArray
	Image2D
	Image2DArray
	Image3D
	Sampler
	Event
	Other // a struct, a pointer's pointer, or anything else that no built-in takes
)

// Space is where a pointer points.
type Space uint8

// The address spaces.
const (
	NotPointer Space = iota
	Private
	Global
	Local
	Constant
	Generic
)

// Access is an image's qualifier.
type Access uint8

// The access qualifiers.
const (
	NotImage Access = iota
	ReadOnly
	WriteOnly
	ReadWrite
)

// Type is the type of an argument or result. It leaves out const and volatile,
// which never decide between overloads.
type Type struct {
	Base   Base
	Lanes  uint8 // 0 for a scalar
	Space  Space // if not NotPointer, this is a pointer to Base and Lanes
	Access Access
}

var (
	baseNames = [...]string{
		"void", "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double",
		"image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t", "image2d_array_t", "image3d_t",
		"sampler_t", "event_t", "struct",
	}
	spaceNames  = [...]string{"", "__private", "__global", "__local", "__constant", "__generic"}
	accessNames = [...]string{"", "__read_only", "__write_only", "__read_write"}
)

func (b Base) String() string { return baseNames[b] }

func (b Base) isInteger() bool { return b >= Bool && b <= ULong }
func (b Base) isNumber() bool  { return b >= Bool && b <= Double }

// signed is the signed integer of b's size.
func (b Base) signed() Base {
	switch b {
	case Half:
		return Short
	case Float:
		return Int
	case Double:
		return Long
	}
	return b &^ 1
}

// String spells the type in OpenCL C.
func (t Type) String() string {
	s := t.Base.String()
	if t.Lanes > 0 {
		s += strconv.Itoa(int(t.Lanes))
	}
	switch {
	case t.Space != NotPointer:
		return spaceNames[t.Space] + " " + s + " *"
	case t.Access != NotImage:
		return accessNames[t.Access] + " " + s
	}
	return s
}
