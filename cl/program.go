package cl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Program is built OpenCL C or SPIR-V.
type Program struct {
	program *handle
	device  *Device
	log     string
	kernels []string
}

// A BuildOption changes how a program is built.
type BuildOption func(*buildSettings)

type buildSettings struct {
	name      string
	flags     []string
	constants []specialisation
}

// FileName gives the source a name in diagnostics and in the errors of kernels.
func FileName(name string) BuildOption { return func(s *buildSettings) { s.name = name } }

// CompilerFlags passes OpenCL's build options, such as "-I include -cl-std=CL3.0".
func CompilerFlags(flags string) BuildOption {
	return func(s *buildSettings) { s.flags = append(s.flags, flags) }
}

// Define defines a macro as the value's default format in package fmt.
func Define(name string, value any) BuildOption {
	return CompilerFlags("-D " + optionEscapes.Replace(fmt.Sprintf("%s=%v", name, value)))
}

var optionEscapes = strings.NewReplacer(" ", `\ `, "\t", `\ `, "\r", `\ `, "\n", `\ `, `"`, `\"`, `'`, `\'`)

// NoBoundsChecks leaves out the checks that the built-in device makes on every
// access. A kernel that strays outside its memory may then corrupt the process.
func NoBoundsChecks() BuildOption { return CompilerFlags("-trefoil-no-bounds-checks") }

// Build compiles OpenCL C. If that fails, the error includes the compiler's messages.
func (d *Device) Build(source string, options ...BuildOption) (*Program, error) {
	return d.build("Build", options, func(c driver.Context, s *buildSettings) (driver.Program, error) {
		if s.constants != nil {
			return nil, driver.Errorf(driver.INVALID_SPEC_ID, "Specialize is for BuildSPIRV; OpenCL C takes Define")
		}
		return c.NewProgram(s.name, source)
	})
}

// LoadBinary makes a program from what Program.Binary returned.
func (d *Device) LoadBinary(binary []byte) (*Program, error) {
	return d.build("LoadBinary", nil, func(c driver.Context, _ *buildSettings) (driver.Program, error) {
		return c.OpenProgram(binary)
	})
}

func (d *Device) build(op string, options []BuildOption, create func(driver.Context, *buildSettings) (driver.Program, error)) (*Program, error) {
	var s buildSettings
	for _, option := range options {
		option(&s)
	}
	p := &Program{device: d}
	_, err := with(d.context, op, func(c driver.Context) (*Program, error) {
		program, err := create(c, &s)
		if err != nil {
			return nil, err
		}
		if p.log, err = program.Build(strings.Join(s.flags, " ")); err == nil {
			p.kernels, err = program.KernelNames()
		}
		p.program = newHandle(program, programClass)
		return p, err
	})
	if e, failed := errors.AsType[*Error](err); failed {
		e.Log = p.log
		p.Close()
		return nil, e
	}
	return p, nil
}

// BuildKernel builds source that has exactly one kernel, and returns that.
func (d *Device) BuildKernel(source string, options ...BuildOption) (*Kernel, error) {
	p, err := d.Build(source, options...)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if len(p.kernels) != 1 {
		return nil, failure("BuildKernel", driver.Errorf(driver.INVALID_KERNEL_NAME,
			"the source has %d kernels %v, not one; use Build and Program.Kernel", len(p.kernels), p.kernels))
	}
	return p.Kernel(p.kernels[0])
}

// Log returns the compiler's warnings.
func (p *Program) Log() string { return p.log }

// KernelNames lists the program's kernels.
func (p *Program) KernelNames() []string { return slices.Clone(p.kernels) }

// Binary returns a form of the program that LoadBinary accepts. The built-in
// device's opens on any processor, and in later releases.
func (p *Program) Binary() ([]byte, error) {
	binary, err := with(p.program, "Binary", driver.Program.Binary)
	return slices.Clone(binary), err
}

// Close closes the program. Its kernels stay usable.
func (p *Program) Close() error { return p.program.close() }
