package core

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// NewProgramWithIL is clCreateProgramWithIL.
func (c *Context) NewProgramWithIL(name, il string) (driver.Program, error) {
	module, err := spirv.Parse(il)
	if err != nil {
		return nil, driver.Errorf(driver.INVALID_VALUE, "invalid SPIR-V %w", err)
	}
	p := c.newProgram(&compiler.Source{Name: name, Text: il}, c.devices)
	p.module, p.constants = module, map[uint32][]byte{}
	return p, nil
}

// SetConstant is clSetProgramSpecializationConstant.
func (p *Program) SetConstant(id uint32, value []byte) error {
	if p.module == nil {
		return driver.Errorf(driver.INVALID_PROGRAM, "the program was not made from SPIR-V")
	}
	if err := p.module.CheckConstant(id, len(value)); errors.Is(err, spirv.ErrNoConstant) {
		return driver.Errorf(driver.INVALID_SPEC_ID, "%w", err)
	} else if err != nil {
		return driver.Errorf(driver.INVALID_VALUE, "%w", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.constants[id] = bytes.Clone(value)
	return nil
}

// specialised is the program's source with the constants that have been set.
func (p *Program) specialised() compiler.Source {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.constants) == 0 {
		return *p.source
	}
	return compiler.Source{Name: p.source.Name, Text: p.module.Specialise(p.constants)}
}

// cStrings is an answer that is an array of pointers. The strings stay alive for as long as the function does.
func cStrings(list func() []string) func() []byte {
	pointers := sync.OnceValue(func() (pointers []*byte) {
		for _, s := range list() {
			pointers = append(pointers, unsafe.StringData(s+"\x00"))
		}
		return pointers
	})
	return func() []byte { return bytesOf(pointers()...) }
}

var (
	instructionSets = cStrings(func() []string { return spirv.InstructionSets })
	ilExtensions    = cStrings(spirv.Extensions)
)

// ilInfo answers a device's queries about SPIR-V.
func ilInfo(param uint32) any {
	var names []string
	var versions []nameVersion
	for minor := range uint32(spirv.NewestMinor + 1) {
		names, versions = append(names, fmt.Sprint("SPIR-V_1.", minor)), append(versions, versioned(version(1, minor, 0), "SPIR-V")...)
	}
	switch param {
	case driver.DEVICE_IL_VERSION:
		return strings.Join(names, " ")
	case driver.DEVICE_ILS_WITH_VERSION:
		return versions
	case driver.DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS:
		return instructionSets()
	case driver.DEVICE_SPIRV_EXTENSIONS:
		return ilExtensions()
	}
	return bytesOf(spirv.Capabilities()...)
}
