package cl

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// Raw is a byte of no particular type. A Buffer[Raw] is accepted for any
// pointer, and an array of Raw for any value of its size.
type Raw byte

var rawType = reflect.TypeFor[Raw]()

// checkPlain refuses types whose bytes a device must not write: those that hold pointers.
func checkPlain(t reflect.Type, path string) error {
	switch t.Kind() {
	case reflect.Array:
		return checkPlain(t.Elem(), path+"[0]")
	case reflect.Struct:
		for i := range t.NumField() {
			f := t.Field(i)
			if err := checkPlain(f.Type, path+"."+f.Name); err != nil {
				return err
			}
		}
		return nil
	}
	if goNumber(t).class != abi.NotScalar {
		return nil
	}
	return fmt.Errorf("%s is a %s; device memory holds only numbers, and arrays and structs of them", path, t.Kind())
}

// A number is the class and width of a scalar on either side.
type number struct {
	class abi.Scalar
	size  int
}

// signless is the class of SPIR-V's integers, which take either sign.
const signless = ^abi.Scalar(0)

// goNumber describes a Go number; for a complex one, each of its parts.
func goNumber(t reflect.Type) number {
	size := int(t.Size())
	switch k := t.Kind(); {
	case k >= reflect.Int && k <= reflect.Int64:
		return number{abi.Signed, size}
	case k >= reflect.Uint && k <= reflect.Uintptr:
		return number{abi.Unsigned, size}
	case k == reflect.Float32 || k == reflect.Float64:
		return number{abi.Float, size}
	case k == reflect.Complex64 || k == reflect.Complex128:
		return number{abi.Float, size / 2}
	}
	return number{}
}

// kernelNumber gives the Go number that stands for a kernel's: a half is its bits, and so is a device pointer.
func kernelNumber(l *abi.Layout) number {
	if l.Scalar == abi.Address || l.Scalar == abi.Float && l.Size == 2 {
		return number{abi.Unsigned, l.Size}
	}
	if l.Signless {
		return number{signless, l.Size}
	}
	return number{l.Scalar, l.Size}
}

// fits lets bytes stand for chars, since text in Go is unsigned.
func (n number) fits(kernel number) bool {
	if kernel.class == signless && (n.class == abi.Signed || n.class == abi.Unsigned) {
		kernel.class = n.class
	}
	return n.class != abi.NotScalar && (n == kernel || n == number{abi.Unsigned, 1} && kernel.size == 1)
}

// goUniform returns the one kind of number that a Go type is made of, if there is one.
func goUniform(t reflect.Type) number {
	switch t.Kind() {
	case reflect.Array:
		return goUniform(t.Elem())
	case reflect.Struct:
		var parts []number
		for _, f := range namedFields(t) {
			parts = append(parts, goUniform(f.Type))
		}
		return common(parts)
	}
	return goNumber(t)
}

// kernelUniform is goUniform for a kernel's type.
func kernelUniform(l *abi.Layout) number {
	switch {
	case l.Elem != nil:
		return kernelUniform(l.Elem)
	case l.Scalar != abi.NotScalar:
		return kernelNumber(l)
	}
	var parts []number
	for _, f := range l.Fields {
		parts = append(parts, kernelUniform(f.Layout))
	}
	return common(parts)
}

func common(parts []number) number {
	if parts = slices.Compact(parts); len(parts) == 1 {
		return parts[0]
	}
	return number{}
}

// namedFields leaves out the blank fields, which are padding.
func namedFields(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Name == "_" })
}

// matchElement checks a buffer's elements against what a pointer points to. One
// side may count in scalars what the other groups into vectors or structs.
func matchElement(t reflect.Type, l *abi.Layout) error {
	if l == nil || t == rawType {
		return nil
	}
	n := goUniform(t)
	if (n.size == int(t.Size()) || l.Scalar != abi.NotScalar && l.Elem == nil) && n.fits(kernelUniform(l)) {
		return nil
	}
	return matchValue(t, l)
}

// matchValue checks that a Go type has the bytes of a kernel's.
func matchValue(t reflect.Type, l *abi.Layout) error { return matchWhole(t, l, t.String(), l.Name) }

func matchWhole(t reflect.Type, l *abi.Layout, goPath, kernelPath string) error {
	if err := matchParts(t, l, goPath, kernelPath); err != nil {
		return err
	}
	if int(t.Size()) != l.Size {
		return fmt.Errorf("%s takes %d bytes, but the kernel's %s takes %d", goPath, t.Size(), kernelPath, l.Size)
	}
	return nil
}

// matchParts lets the Go type stop short of the padding at the end of the kernel's.
func matchParts(t reflect.Type, l *abi.Layout, goPath, kernelPath string) error {
	size := int(t.Size())
	switch {
	case l.Union || t.Kind() == reflect.Array && t.Elem() == rawType:
		if size == l.Size {
			return nil
		}
	case t.Kind() == reflect.Struct && l.Fields != nil:
		return matchFields(t, l, goPath, kernelPath)
	case t.Kind() == reflect.Array && l.Elem != nil && l.Elem.Scalar == abi.NotScalar && t.Len() == l.Len:
		return matchWhole(t.Elem(), l.Elem, goPath+"[0]", kernelPath+"[0]")
	case goUniform(t).fits(kernelUniform(l)):
		if size == l.Size || l.Elem != nil && size == l.Len*l.Elem.Size {
			return nil
		}
	}
	if goPath == t.String() {
		return fmt.Errorf("%s does not match the kernel's %s", t, l.Name)
	}
	return fmt.Errorf("%s is %s, but the kernel's %s is %s", goPath, t, kernelPath, l.Name)
}

// matchFields pairs fields by name where the names agree, and otherwise by position.
func matchFields(t reflect.Type, l *abi.Layout, goPath, kernelPath string) error {
	fields := namedFields(t)
	for i, want := range l.Fields {
		at := slices.IndexFunc(fields, func(f reflect.StructField) bool { return sameName(f.Name, want.Name) })
		if at < 0 {
			at = i
		}
		if at >= len(fields) {
			return fmt.Errorf("%s has no field for the kernel's %s.%s", goPath, kernelPath, want.Name)
		}
		f := fields[at]
		goField, kernelField := goPath+"."+f.Name, kernelPath+"."+want.Name
		if err := matchParts(f.Type, want.Layout, goField, kernelField); err != nil {
			return err
		}
		if int(f.Offset) != want.Offset {
			return fmt.Errorf("%s is at byte %d, but the kernel's %s is at byte %d", goField, f.Offset, kernelField, want.Offset)
		}
	}
	if len(fields) > len(l.Fields) {
		return fmt.Errorf("%s.%s is not in the kernel's %s; name it _ if it is padding", goPath, fields[len(l.Fields)].Name, kernelPath)
	}
	return nil
}

func sameName(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}
