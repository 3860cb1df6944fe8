package core

import (
	"cmp"
	"errors"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Building is done by the time the call returns. The done function that C passes
// is called just before, if the build began, whether or not it succeeded.

// stage makes a program for one device from what it had before.
type stage struct {
	options             string
	badOptions, failure driver.Code
	done                func()
	// inputs returns what the device's result depends on, so that devices can share one.
	inputs func(device int, old *compiler.Program) []*compiler.Program
	run    func(inputs []*compiler.Program) (*compiler.Program, string, error)
}

// start marks the devices, or all if there are none, as being built for, and returns their indices.
func (p *Program) start(devices []*Device) (indices []int, err error) {
	if len(devices) == 0 {
		devices = p.devices
	}
	indices = make([]int, len(devices))
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, d := range devices {
		if indices[i], err = p.deviceIndex(d); err != nil {
			return nil, err
		}
		if p.builds[indices[i]].status == driver.BUILD_IN_PROGRESS {
			return nil, driver.Errorf(driver.INVALID_OPERATION, "the program is already being built")
		}
	}
	if p.kernels > 0 {
		return nil, driver.Errorf(driver.INVALID_OPERATION, "the program cannot be built again while %d of its kernels exist", p.kernels)
	}
	for _, i := range indices {
		p.builds[i].status, p.builds[i].loaded = driver.BUILD_IN_PROGRESS, nil
	}
	return indices, nil
}

func (p *Program) perform(devices []*Device, s *stage) (log string, first error) {
	indices, err := p.start(devices)
	if err != nil {
		return "", err
	}
	before := p.snapshot()
	var result build
	var previous []*compiler.Program
	for n, i := range indices {
		if inputs := s.inputs(i, before[i].binary); n == 0 || !slices.Equal(inputs, previous) {
			result, err = p.context.attempt(s, inputs)
			previous, first, log = inputs, cmp.Or(first, err), cmp.Or(log, result.log)
		}
		p.mu.Lock()
		p.builds[i] = result
		if result.binary == nil && p.source == nil { // a binary can be tried again
			p.builds[i].binary = before[i].binary
		}
		p.bequeath(i)
		p.mu.Unlock()
	}
	if s.done != nil {
		s.done()
	}
	return log, first
}

// bequeath gives a device's build to the sub-devices that have none from themselves or a nearer ancestor.
func (p *Program) bequeath(from int) {
	ancestor := p.devices[from]
	for i, d := range p.devices {
		b := &p.builds[i]
		unbuilt := b.status == driver.BUILD_NONE && b.binary == nil
		inherited := b.heirOf != nil && b.status != driver.BUILD_IN_PROGRESS
		if d.parent.within(ancestor) && (unbuilt || inherited && ancestor.within(b.heirOf)) {
			*b = p.builds[from]
			b.heirOf = ancestor
		}
	}
}

func (c *Context) attempt(s *stage, inputs []*compiler.Program) (build, error) {
	b := build{status: driver.BUILD_SUCCESS, options: s.options}
	var err error
	b.binary, b.log, err = s.run(inputs)
	if err == nil && b.binary.Kind() == compiler.Executable {
		b.loaded, err = c.backend.Load(b.binary, c.options.ContextOptions)
	}
	if err == nil {
		return b, nil
	}
	code := s.failure
	if errors.Is(err, compiler.ErrOptions) {
		code = s.badOptions
	}
	return build{status: driver.BUILD_ERROR, options: s.options, log: cmp.Or(b.log, err.Error()+"\n")}, driver.Errorf(code, "%w", err)
}

func noInputs(int, *compiler.Program) []*compiler.Program { return nil }

// Build implements driver.Program.
func (p *Program) Build(options string) (log string, err error) { return p.BuildFor(nil, options, nil) }

// BuildFor is clBuildProgram.
func (p *Program) BuildFor(devices []*Device, options string, done func()) (log string, err error) {
	s := stage{options: options, badOptions: driver.INVALID_BUILD_OPTIONS, failure: driver.BUILD_PROGRAM_FAILURE, done: done, inputs: noInputs}
	if p.source != nil {
		s.run = func([]*compiler.Program) (*compiler.Program, string, error) {
			return compiler.Build(p.specialised(), options)
		}
		return p.perform(devices, &s)
	}
	if p.linked {
		return "", driver.Errorf(driver.INVALID_OPERATION, "a program made by linking cannot be built")
	}
	s.inputs = func(_ int, old *compiler.Program) []*compiler.Program { return []*compiler.Program{old} }
	s.run = func(inputs []*compiler.Program) (*compiler.Program, string, error) {
		if err := compiler.CheckOptions(options); err != nil || inputs[0].Kind() == compiler.Executable {
			return inputs[0], "", err
		}
		return compiler.Link(inputs, "")
	}
	return p.perform(devices, &s)
}

// Header is a program whose source another includes by name.
type Header struct {
	Name    string
	Program *Program
}

// Compile is clCompileProgram.
func (p *Program) Compile(devices []*Device, options string, headers []Header, done func()) error {
	if p.source == nil {
		return driver.Errorf(driver.INVALID_OPERATION, "the program has no source to compile")
	}
	texts := map[string]string{}
	for _, h := range slices.Backward(headers) { // the first of a name wins
		if h.Program == nil || h.Program.source == nil || h.Program.module != nil {
			return driver.Errorf(driver.INVALID_PROGRAM, "header %q is not a program with source", h.Name)
		}
		texts[h.Name] = h.Program.source.Text
	}
	_, err := p.perform(devices, &stage{
		options: options, badOptions: driver.INVALID_COMPILER_OPTIONS, failure: driver.COMPILE_PROGRAM_FAILURE, done: done, inputs: noInputs,
		run: func([]*compiler.Program) (*compiler.Program, string, error) {
			return compiler.Compile(p.specialised(), options, texts)
		},
	})
	return err
}

// linkable returns the objects and libraries that the inputs have for a device: one from each, or none.
func linkable(inputs []*Program, d *Device) (parts []*compiler.Program, err error) {
	for _, input := range inputs {
		if i, err := input.deviceIndex(d); err == nil {
			b := input.snapshot()[i]
			if b.status != driver.BUILD_IN_PROGRESS && b.binary != nil && b.binary.Kind() != compiler.Executable {
				parts = append(parts, b.binary)
			}
		}
	}
	if len(parts) != 0 && len(parts) != len(inputs) {
		return nil, driver.Errorf(driver.INVALID_OPERATION, "only %d of the %d inputs are compiled objects or libraries", len(parts), len(inputs))
	}
	return parts, nil
}

// Link is clLinkProgram. If linking began and failed, it returns the program, for
// its log, with the error. The caller calls any callback once the program has its Handle.
func (c *Context) Link(devices []*Device, options string, inputs []*Program) (*Program, error) {
	if len(inputs) == 0 {
		return nil, driver.Errorf(driver.INVALID_VALUE, "there is nothing to link")
	}
	if i := slices.IndexFunc(inputs, func(p *Program) bool { return p == nil || p.context != c }); i >= 0 {
		return nil, driver.Errorf(driver.INVALID_PROGRAM, "input %d is not a program of this context", i)
	}
	if err := c.checkDevices(devices); err != nil {
		return nil, err
	}
	if len(devices) == 0 {
		devices = c.devices
	}
	var ready []*Device
	parts := make([][]*compiler.Program, len(devices))
	for i, d := range devices {
		var err error
		if parts[i], err = linkable(inputs, d); err != nil {
			return nil, err
		}
		if parts[i] != nil {
			ready = append(ready, d)
		}
	}
	if ready == nil {
		return nil, driver.Errorf(driver.INVALID_OPERATION, "no input is a compiled object or library")
	}
	p := c.newProgram(nil, devices)
	p.linked = true
	_, err := p.perform(ready, &stage{
		options: options, badOptions: driver.INVALID_LINKER_OPTIONS, failure: driver.LINK_PROGRAM_FAILURE,
		inputs: func(device int, _ *compiler.Program) []*compiler.Program { return parts[device] },
		run: func(inputs []*compiler.Program) (*compiler.Program, string, error) {
			return compiler.Link(inputs, options)
		},
	})
	if errors.Is(err, driver.INVALID_LINKER_OPTIONS) {
		p.Release()
		return nil, err
	}
	return p, err
}
