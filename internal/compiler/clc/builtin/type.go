package builtin

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// Type is as much of a type as decides between overloads, in a form that == compares.
type Type struct {
	Kind   types.Kind  // Record stands for all that no built-in takes
	Lanes  uint8       // 0 for a scalar
	Space  types.Quals // if not 0, this is a pointer to the rest
	Image  abi.ImageType
	Access abi.Access
}

// TypeOf describes an argument's type.
func TypeOf(t *types.Type) Type {
	var space types.Quals
	if t.Kind == types.Pointer {
		if space, t = t.Quals&types.Spaces, t.Elem; space == 0 {
			space = types.Private
		}
	}
	if t.Kind > types.Image {
		return Type{Kind: types.Record, Space: space}
	}
	return Type{t.Kind, t.Lanes, space, t.Image, t.Access}
}

// Full is the front end's form of a parameter's or result's type.
func (t Type) Full() *types.Type {
	switch {
	case t.Space != 0:
		return types.PointerTo(t.pointee().Full(), t.Space)
	case t.Kind == types.Image:
		return types.ImageOf(t.Image, t.Access)
	}
	return types.Vector(t.Kind, int(t.Lanes))
}

func (t Type) pointee() Type {
	t.Space = 0
	return t
}

var accessNames = [...]string{abi.ReadOnly: "__read_only", abi.WriteOnly: "__write_only", abi.ReadWrite: "__read_write"}

// String spells the type in OpenCL C.
func (t Type) String() string {
	switch {
	case t.Space != 0:
		return t.Space.String() + t.pointee().String() + " *"
	case t.Kind == types.Record:
		return "struct"
	case t.Kind == types.Image:
		return accessNames[t.Access] + " " + t.Full().String()
	}
	return t.Full().String()
}

// named returns a Type with the one field set that a word names, if it names any.
func named(word string) Type {
	switch {
	case word == "":
		return Type{}
	case word[0] <= '9':
		lanes, _ := strconv.Atoi(word)
		return Type{Lanes: uint8(lanes)}
	case strings.HasPrefix(word, "__"):
		return Type{Space: types.QualifierNamed(word), Access: abi.Access(max(slices.Index(accessNames[:], word), 0))}
	}
	if t := types.Named(word); t != nil {
		return Type{Kind: t.Kind, Image: t.Image}
	}
	return Type{}
}
