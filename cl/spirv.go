package cl

import (
	"fmt"
	"reflect"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// BuildSPIRV compiles a SPIR-V module for OpenCL with 64-bit addresses.
// An installed device takes one only if its driver does.
func (d *Device) BuildSPIRV(module []byte, options ...BuildOption) (*Program, error) {
	return d.build("BuildSPIRV", options, func(c driver.Context, s *buildSettings) (driver.Program, error) {
		text, err := specialise(string(module), s.constants)
		if err != nil {
			return nil, err
		}
		return c.NewProgram(s.name, text)
	})
}

type specialisation struct {
	id    uint32
	value any
}

// Specialize sets the specialisation constant of a SPIR-V module that has this SpecId.
// The value is a bool, or a number that a kernel's argument of the constant's type would take.
func Specialize(id uint32, value any) BuildOption {
	return func(s *buildSettings) { s.constants = append(s.constants, specialisation{id, value}) }
}

// specialise rewrites the module, so that a driver need not know of constants.
func specialise(text string, constants []specialisation) (string, error) {
	module, err := spirv.Parse(text)
	if err != nil {
		return "", driver.Errorf(driver.INVALID_VALUE, "invalid SPIR-V %w", err)
	}
	values := map[uint32][]byte{}
	for _, c := range constants {
		layout := module.Constant(c.id)
		if layout == nil {
			return "", driver.Errorf(driver.INVALID_SPEC_ID, "%w %d", spirv.ErrNoConstant, c.id)
		}
		if values[c.id], err = constantBytes(c.value, layout); err != nil {
			return "", driver.Errorf(driver.INVALID_VALUE, "specialisation constant %d (%s): %w", c.id, layout.Name, err)
		}
	}
	return module.Specialise(values), nil
}

func constantBytes(value any, l *abi.Layout) ([]byte, error) {
	truth, isBool := value.(bool)
	switch {
	case value == nil || isBool != (l.Name == "bool"):
		return nil, fmt.Errorf("it cannot be %#v", value)
	case isBool && truth:
		return []byte{1}, nil
	case isBool:
		return []byte{0}, nil
	}
	b, err := bindValue(reflect.TypeOf(value), l)
	if err != nil {
		return nil, err
	}
	return new(call).valueBytes(b, l, dataWord(&value))
}
