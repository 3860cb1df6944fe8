package types

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

var (
	kindNames = [...]string{"void", "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
		"half", "float", "double", "sampler_t", "event_t"}
	imageNames = [...]string{abi.Image1D: "image1d_t", abi.Image1DBuffer: "image1d_buffer_t",
		abi.Image1DArray: "image1d_array_t", abi.Image2D: "image2d_t", abi.Image2DArray: "image2d_array_t",
		abi.Image3D: "image3d_t"}
	qualNames = [...]string{"const", "volatile", "restrict", "__global", "__constant", "__local", "__private", "__generic"}
)

// Named returns the type that the language itself gives this name, or nil.
func Named(name string) *Type {
	if len(name) < 3 || !strings.Contains("bcdefhilpsuv", name[:1]) {
		return nil
	}
	switch name {
	case "size_t", "uintptr_t":
		return Of(ULong)
	case "ptrdiff_t", "intptr_t":
		return Of(Long)
	case "cl_mem_fence_flags":
		return Of(UInt)
	}
	base := strings.TrimRight(name, "0123456789")
	k := slices.Index(kindNames[:], base)
	if k < 0 {
		if shape := slices.Index(imageNames[:], name); shape > 0 {
			return ImageOf(abi.ImageType(shape), abi.ReadOnly)
		}
		return nil
	}
	if base == name {
		return Of(Kind(k))
	}
	lanes, _ := strconv.Atoi(name[len(base):])
	if kind := Kind(k); kind > Bool && kind <= Double && ValidLanes(lanes) && name[len(base)] != '0' {
		return Vector(kind, lanes)
	}
	return nil
}

// atomicNames gives the types of C11's atomics. The functions do the work, so the types need no mark of their own.
var atomicNames = map[string]Kind{
	"atomic_int": Int, "atomic_uint": UInt, "atomic_long": Long, "atomic_ulong": ULong,
	"atomic_half": Half, "atomic_float": Float, "atomic_double": Double,
	"atomic_intptr_t": Long, "atomic_uintptr_t": ULong, "atomic_ptrdiff_t": Long, "atomic_size_t": ULong,
	"atomic_flag": Int, "memory_order": Int, "memory_scope": Int,
}

// NamedSince20 is Named for the names that OpenCL C 2.0 added.
func NamedSince20(name string) *Type {
	if k, ok := atomicNames[name]; ok {
		return Of(k)
	}
	return nil
}

// QualifierNamed returns the qualifier that String spells so, or 0.
func QualifierNamed(name string) Quals {
	if at := slices.Index(qualNames[:], name); at >= 0 {
		return 1 << at
	}
	return 0
}

// String spells the qualifiers, each with a space after it.
func (q Quals) String() string {
	s := ""
	for i, name := range qualNames {
		if q>>i&1 != 0 {
			s += name + " "
		}
	}
	return s
}

func (t *Type) String() string {
	switch t.Kind {
	case Image:
		return imageNames[t.Image]
	case Pointer:
		if t.Elem.Kind == Pointer {
			return t.Elem.String() + t.Quals.String() + "*"
		}
		return t.Quals.String() + t.Elem.String() + " *"
	case Array:
		lengths := ""
		for ; t.Kind == Array; t = t.Elem {
			if lengths += "["; t.Len != Unsized {
				lengths += strconv.FormatInt(t.Len, 10)
			}
			lengths += "]"
		}
		return t.String() + lengths
	case Record:
		if t.Name == "" {
			return "(unnamed struct or union)"
		}
		return t.Name
	case Function:
		params := make([]string, len(t.Params))
		for i, p := range t.Params {
			params[i] = p.String()
		}
		return t.Elem.String() + " (" + strings.Join(params, ", ") + ")"
	}
	if t.IsVector() {
		return kindNames[t.Kind] + strconv.Itoa(t.Count())
	}
	return kindNames[t.Kind]
}
