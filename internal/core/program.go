package core

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Program implements driver.Program.
type Program struct {
	object
	context *Context
	source  *compiler.Source // nil if it came from binaries or from linking
	module  *spirv.Module    // if the source is SPIR-V
	linked  bool
	devices []*Device

	mu        sync.Mutex
	builds    []build           // for each of devices
	kernels   int               // that exist, and forbid building
	constants map[uint32][]byte // that specialise the module
}

// build is the state of a program on one device.
type build struct {
	status       int32
	options, log string
	binary       *compiler.Program
	loaded       Executable
	heirOf       *Device // the ancestor that it was built for, if not the device itself
}

func (c *Context) newProgram(source *compiler.Source, devices []*Device) *Program {
	c.Retain()
	builds := slices.Repeat([]build{{status: driver.BUILD_NONE}}, len(devices))
	return &Program{context: c, source: source, devices: slices.Clone(devices), builds: builds}
}

// NewProgram implements driver.Context.
func (c *Context) NewProgram(name, source string) (driver.Program, error) {
	if spirv.Is(source) {
		return c.NewProgramWithIL(name, source)
	}
	return c.newProgram(&compiler.Source{Name: name, Text: source}, c.devices), nil
}

// OpenProgram implements driver.Context.
func (c *Context) OpenProgram(image []byte) (driver.Program, error) {
	p, _, err := c.OpenBinaries(c.devices, slices.Repeat([][]byte{image}, len(c.devices)))
	return orNil[driver.Program](p, err)
}

func (c *Context) checkDevices(devices []*Device) error {
	for _, d := range devices {
		if _, err := c.deviceIndex(d); err != nil {
			return err
		}
	}
	return nil
}

// OpenBinaries is clCreateProgramWithBinary. Once it has got as far as the
// binaries, it returns the status of each, also with an error.
func (c *Context) OpenBinaries(devices []*Device, images [][]byte) (*Program, []driver.Code, error) {
	if len(devices) == 0 || len(images) != len(devices) {
		return nil, nil, driver.Errorf(driver.INVALID_VALUE, "a program needs devices, and a binary for each")
	}
	first := c.checkDevices(devices)
	if first != nil {
		return nil, nil, first
	}
	p := c.newProgram(nil, devices)
	statuses := make([]driver.Code, len(devices))
	for i, image := range images {
		var err error
		if len(image) == 0 {
			err = driver.Errorf(driver.INVALID_VALUE, "binary %d is empty", i)
		} else if p.builds[i].binary, err = compiler.Open(image); err != nil {
			err = driver.Errorf(driver.INVALID_BINARY, "%w", err)
		}
		statuses[i], first = driver.CodeOf(err), cmp.Or(first, err)
	}
	if first != nil {
		p.Release()
		return nil, statuses, first
	}
	return p, statuses, nil
}

// BuiltInProgram is clCreateProgramWithBuiltInKernels, of which there are none.
func (c *Context) BuiltInProgram(devices []*Device, names string) error {
	return cmp.Or(c.checkDevices(devices), driver.Errorf(driver.INVALID_VALUE, "the device has no built-in kernel %q, nor any other", names))
}

// Release implements driver.Object.
func (p *Program) Release() {
	if p.Drop() {
		p.freeHandle()
		p.context.Release()
	}
}

// Context returns the program's context, without a reference.
func (p *Program) Context() *Context { return p.context }

func (p *Program) deviceIndex(d *Device) (int, error) {
	i := slices.Index(p.devices, d)
	if i < 0 {
		return 0, driver.Errorf(driver.INVALID_DEVICE, "the device is not one of the program's")
	}
	return i, nil
}

// snapshot returns the state of the program on each of its devices.
func (p *Program) snapshot() []build {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.builds)
}

// executable returns the program as built for the first device that can run it.
func executable(builds []build) (*compiler.Program, error) {
	for _, b := range builds {
		if b.loaded != nil {
			return b.binary, nil
		}
	}
	return nil, driver.Errorf(driver.INVALID_PROGRAM_EXECUTABLE, "the program has not been built")
}

// Binary implements driver.Program.
func (p *Program) Binary() ([]byte, error) {
	built, err := executable(p.snapshot())
	if err != nil {
		return nil, err
	}
	return slices.Clone(built.Binary()), nil
}

// KernelNames implements driver.Program.
func (p *Program) KernelNames() ([]string, error) {
	built, err := executable(p.snapshot())
	if err != nil {
		return nil, err
	}
	return kernelNames(built), nil
}

func kernelNames(built *compiler.Program) (names []string) {
	for _, s := range built.Kernels() {
		names = append(names, s.Name)
	}
	return names
}

// Info answers clGetProgramInfo.
func (p *Program) Info(param uint32) (any, error) {
	switch param {
	case driver.PROGRAM_REFERENCE_COUNT:
		return p.References(), nil
	case driver.PROGRAM_CONTEXT:
		return handle(p.context.Handle), nil
	case driver.PROGRAM_NUM_DEVICES:
		return uint32(len(p.devices)), nil
	case driver.PROGRAM_DEVICES:
		return deviceHandles(p.devices), nil
	case driver.PROGRAM_SOURCE:
		if p.source == nil || p.module != nil {
			return "", nil
		}
		return p.source.Text, nil
	case driver.PROGRAM_IL:
		if p.module == nil {
			return []byte(nil), nil
		}
		return []byte(p.source.Text), nil
	case driver.PROGRAM_BINARY_SIZES, driver.PROGRAM_BINARIES:
		all, sizes := make(binaries, len(p.devices)), make([]uint64, len(p.devices))
		for i, b := range p.snapshot() {
			if b.binary != nil {
				all[i] = b.binary.Binary()
				sizes[i] = uint64(len(all[i]))
			}
		}
		if param == driver.PROGRAM_BINARIES {
			return all, nil
		}
		return sizes, nil
	case driver.PROGRAM_NUM_KERNELS:
		names, err := p.KernelNames()
		return uint64(len(names)), err
	case driver.PROGRAM_KERNEL_NAMES:
		names, err := p.KernelNames()
		return strings.Join(names, ";"), err
	case driver.PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, driver.PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
		_, err := executable(p.snapshot())
		return false, err
	}
	return unknownQuery("a program", param)
}

// BuildInfo answers clGetProgramBuildInfo.
func (p *Program) BuildInfo(device *Device, param uint32) (any, error) {
	i, err := p.deviceIndex(device)
	if err != nil {
		return nil, err
	}
	b := p.snapshot()[i]
	switch param {
	case driver.PROGRAM_BUILD_STATUS:
		return b.status, nil
	case driver.PROGRAM_BUILD_OPTIONS:
		return b.options, nil
	case driver.PROGRAM_BUILD_LOG:
		return b.log, nil
	case driver.PROGRAM_BINARY_TYPE:
		return binaryType(b.binary), nil
	case driver.PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
		return variableBytes(b.binary), nil
	}
	return unknownQuery("a build", param)
}

func binaryType(p *compiler.Program) uint32 {
	switch {
	case p == nil:
		return driver.PROGRAM_BINARY_TYPE_NONE
	case p.Kind() == compiler.Object:
		return driver.PROGRAM_BINARY_TYPE_COMPILED_OBJECT
	case p.Kind() == compiler.Library:
		return driver.PROGRAM_BINARY_TYPE_LIBRARY
	}
	return driver.PROGRAM_BINARY_TYPE_EXECUTABLE
}

// variableBytes totals the variables in the global address space.
func variableBytes(p *compiler.Program) (total uint64) {
	if p == nil {
		return 0
	}
	for _, v := range p.Module().Globals {
		if v.Space == ir.Global {
			total += uint64(v.Size)
		}
	}
	return total
}
