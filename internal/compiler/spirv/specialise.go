package spirv

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// Specialising rewrites the constants' default values. The result is a module
// like any other, which can be hashed, stored, or given to another driver.

// ErrNoConstant is the error for an id that no specialisation constant has.
var ErrNoConstant = errors.New("the module has no specialisation constant")

// findConstants lists the instructions that each SpecId decorates.
func (m *Module) findConstants() {
	m.constants = map[uint32][]int32{}
	for number, at := range m.starts {
		if opcode(m.words[at]) != opDecorate {
			continue
		}
		in := m.decode(number)
		if target := in.word(); in.word() == decorationSpecId {
			id := in.word()
			definition, ok := m.definitions[target]
			if !ok || m.layoutOf(definition) == nil {
				in.fail("%%%d is not a scalar specialisation constant", target)
			}
			if m.constants[id] = append(m.constants[id], definition); m.layoutOf(definition).Size != m.Constant(id).Size {
				in.fail("constants of different sizes have the SpecId %d", id)
			}
		}
	}
}

// layoutOf describes a specialisation constant, or is nil if the instruction is none.
func (m *Module) layoutOf(number int32) *abi.Layout {
	in := m.decode(int(number))
	if in.op == opSpecConstantTrue || in.op == opSpecConstantFalse {
		return &abi.Layout{Name: "bool", Size: 1, Align: 1, Scalar: abi.Unsigned}
	}
	definition, ok := m.definitions[in.typeID]
	if !ok || in.op != opSpecConstant {
		return nil
	}
	declaration := m.decode(int(definition))
	if declaration.op != opTypeInt && declaration.op != opTypeFloat {
		return nil
	}
	t := declaration.numberType()
	in.literal(t.Kind.Size())
	return hostLayout(t)
}

// Constant describes the specialisation constant with this id, or is nil if there is none.
func (m *Module) Constant(id uint32) *abi.Layout {
	if m.constants[id] == nil {
		return nil
	}
	return m.layoutOf(m.constants[id][0])
}

// CheckConstant reports whether a specialisation constant takes a value of this size.
func (m *Module) CheckConstant(id uint32, size int) error {
	switch c := m.Constant(id); {
	case c == nil:
		return fmt.Errorf("%w %d", ErrNoConstant, id)
	case c.Size != size:
		return fmt.Errorf("specialisation constant %d takes %d bytes, not %d", id, c.Size, size)
	}
	return nil
}

// Specialise returns the bytes of the module with these values for its constants. It ignores those that CheckConstant refuses.
func (m *Module) Specialise(values map[uint32][]byte) string {
	data, _ := binary.Append(nil, binary.LittleEndian, m.words)
	for id, value := range values {
		if m.CheckConstant(id, len(value)) != nil {
			continue
		}
		for _, number := range m.constants[id] {
			in := m.decode(int(number))
			if in.op == opSpecConstant {
				literal := data[in.offset+4*3:][:max(len(value), 4)]
				clear(literal)
				copy(literal, value)
			} else {
				binary.LittleEndian.PutUint16(data[in.offset:], uint16(pick(value[0] != 0, opSpecConstantTrue, opSpecConstantFalse)))
			}
		}
	}
	return string(data)
}
