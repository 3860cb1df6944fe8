package abi

// Signature describes a kernel to its callers.
type Signature struct {
	Name       string
	Args       []Arg
	ArgBytes   int    // the size of the argument block
	Required   [3]int // reqd_work_group_size, or zeros
	SubGroups  int    // how many a work-group must have, or 0
	Attributes string // as CL_KERNEL_ATTRIBUTES reports them
}

// ArgKind says what an argument takes, and what the argument block holds for it.
type ArgKind uint8

// The kinds of argument.
const (
	ArgValue    ArgKind = iota // a scalar, vector or struct: its bytes
	ArgGlobal                  // a Buffer
	ArgConstant                // a Buffer
	ArgLocal                   // a Buffer whose address is an offset into the launch's local memory
	ArgImage                   // an Image
	ArgSampler                 // a uint32 of Sampler bits
)

// Access is an image argument's qualifier.
type Access uint8

// The access qualifiers.
const (
	AccessNone Access = iota
	ReadOnly
	WriteOnly
	ReadWrite
)

// Arg describes one argument.
type Arg struct {
	Name     string
	TypeName string // as CL_KERNEL_ARG_TYPE_NAME reports it
	Kind     ArgKind
	Access   Access
	Image    ImageType
	// The qualifiers that CL_KERNEL_ARG_TYPE_QUALIFIER reports.
	Const, Restrict, Volatile bool
	// Layout is the type of a value, or what a pointer points to; nil for void.
	Layout *Layout
	// Offset and Size place the argument in the argument block.
	Offset, Size int
}

// Scalar is the class of a number.
type Scalar uint8

// The classes. Layout.Size gives the width.
const (
	NotScalar Scalar = iota
	Signed
	Unsigned
	Float
	Address
)

// Layout describes a type's bytes, so that a host type can be checked against it.
// It is a number, a vector or array of Len elements, or a struct or union.
type Layout struct {
	Name        string
	Size, Align int
	Scalar      Scalar
	Signless    bool // an integer of SPIR-V, which may be meant either way
	Elem        *Layout
	Len         int
	Fields      []Field
	Union       bool
}

// Field is a member of a struct or union.
type Field struct {
	Name   string
	Offset int
	Layout *Layout
}

// MaxArgBytes bounds a kernel's argument block, which every kernel object and every launch holds a copy of.
const MaxArgBytes = 128 << 20

// Place gives each argument its Offset and Size, and sets ArgBytes.
func (s *Signature) Place() {
	end := 0
	for i := range s.Args {
		a := &s.Args[i]
		align := 8
		switch a.Kind {
		case ArgValue:
			a.Size, align = a.Layout.Size, a.Layout.Align
		case ArgImage:
			a.Size = ImageSize
		case ArgSampler:
			a.Size = 4
		default:
			a.Size = BufferSize
		}
		a.Offset = RoundUp(end, align)
		end = a.Offset + a.Size
	}
	s.ArgBytes = end
}
