package core

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Kernel implements driver.Kernel.
type Kernel struct {
	program   *Program
	signature *abi.Signature
	functions []Function // for each device of the context; nil where it is not built
	fixed     uint64     // the most bytes of local variables on any device
	uniform   bool       // its work-groups must divide the range

	block        []byte // the arguments, as kernels read them
	args         []argument
	mems         []int // the arguments that take memory objects
	unset, loose int   // counts of arguments
	reach        reach
	localBytes   uint64 // what the local arguments take, with padding
	localAsked   uint64 // and without
	object
}

type argument struct {
	set   bool
	loose bool   // it points into the midst of mem or, with none, into the system's memory
	mem   *Mem   // not retained
	life  uint32 // that of mem
	local uint64
}

func sameSignature(a, b *abi.Signature) bool {
	return a.Required == b.Required && slices.EqualFunc(a.Args, b.Args, func(x, y abi.Arg) bool {
		return x.Kind == y.Kind && x.TypeName == y.TypeName && x.Offset == y.Offset && x.Size == y.Size
	})
}

// NewKernel implements driver.Program.
func (p *Program) NewKernel(name string) (driver.Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return orNil[driver.Kernel](p.newKernel(name))
}

// NewKernels makes every kernel that is defined alike on all the devices that the program is built for.
func (p *Program) NewKernels() (kernels []*Kernel, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	built, err := executable(p.builds)
	if err != nil {
		return nil, err
	}
	for _, name := range kernelNames(built) {
		if k, err := p.newKernel(name); err == nil {
			kernels = append(kernels, k)
		}
	}
	return kernels, nil
}

func (p *Program) newKernel(name string) (*Kernel, error) {
	built, err := executable(p.builds)
	if err != nil {
		return nil, err
	}
	k := &Kernel{program: p, functions: make([]Function, len(p.context.devices))}
	differs := false
	for i, b := range p.builds {
		if b.loaded == nil {
			continue
		}
		signatures := b.binary.Kernels()
		at := slices.IndexFunc(signatures, func(s *abi.Signature) bool { return s.Name == name })
		if at < 0 || k.signature != nil && !sameSignature(k.signature, signatures[at]) {
			differs = true
			continue
		}
		f := b.loaded.Function(at)
		k.signature, k.fixed = signatures[at], max(k.fixed, f.Limits().LocalMemory)
		k.uniform = k.uniform || b.binary.NeedsUniformGroups(b.options)
		k.functions[slices.Index(p.context.devices, p.devices[i])] = f
	}
	if k.signature == nil {
		return nil, driver.Errorf(driver.INVALID_KERNEL_NAME, "the program has no kernel %q; it has %q", name, kernelNames(built))
	}
	if differs {
		return nil, driver.Errorf(driver.INVALID_KERNEL_DEFINITION, "kernel %s is not defined alike for all devices", name)
	}
	k.block, k.args, k.unset = make([]byte, k.signature.ArgBytes, (k.signature.ArgBytes+cacheLine-1)&^(cacheLine-1)), make([]argument, len(k.signature.Args)), len(k.signature.Args)
	for i, a := range k.signature.Args {
		if takesMem(a.Kind) {
			k.mems = append(k.mems, i)
		}
	}
	p.kernels++
	p.Retain()
	return k, nil
}

func takesMem(kind abi.ArgKind) bool {
	return kind == abi.ArgGlobal || kind == abi.ArgConstant || kind == abi.ArgImage
}

func (p *Program) countKernel(change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels += change
}

// Clone implements driver.Kernel.
func (k *Kernel) Clone() (driver.Kernel, error) { return k.clone(), nil }

func (k *Kernel) clone() *Kernel {
	k.program.countKernel(1)
	k.program.Retain()
	return &Kernel{
		program: k.program, signature: k.signature, functions: k.functions, fixed: k.fixed, uniform: k.uniform,
		block: slices.Clone(k.block), args: slices.Clone(k.args), mems: k.mems,
		unset: k.unset, loose: k.loose, reach: k.reach, localBytes: k.localBytes, localAsked: k.localAsked,
	}
}

// Release implements driver.Object.
func (k *Kernel) Release() {
	if k.Drop() {
		k.freeHandle()
		k.program.countKernel(-1)
		k.program.Release()
	}
}

// Context returns the kernel's context, without a reference.
func (k *Kernel) Context() *Context { return k.program.context }

// Signature implements driver.Kernel.
func (k *Kernel) Signature() *abi.Signature { return k.signature }

// Limits implements driver.Kernel. The device may be nil if the program has only one.
func (k *Kernel) Limits(device driver.Device) (driver.KernelLimits, error) {
	if device == nil && len(k.program.devices) == 1 {
		device = k.program.devices[0]
	}
	i, err := k.Context().deviceIndex(device)
	if err != nil || k.functions[i] == nil {
		return driver.KernelLimits{}, driver.Errorf(driver.INVALID_DEVICE, "kernel %s is not built for the device", k.signature.Name)
	}
	limits := k.functions[i].Limits()
	limits.LocalMemory += k.localAsked
	if r := k.required(); r[0] != 0 {
		limits.MaxGroupSize = min(limits.MaxGroupSize, volume(&r))
	}
	return limits, nil
}

func (k *Kernel) required() [3]uint64 {
	r := &k.signature.Required
	return [3]uint64{uint64(r[0]), uint64(r[1]), uint64(r[2])}
}

// WorkGroupInfo answers clGetKernelWorkGroupInfo.
func (k *Kernel) WorkGroupInfo(device driver.Device, param uint32) (any, error) {
	limits, err := k.Limits(device)
	if err != nil {
		return nil, err
	}
	switch param {
	case driver.KERNEL_WORK_GROUP_SIZE:
		return limits.MaxGroupSize, nil
	case driver.KERNEL_COMPILE_WORK_GROUP_SIZE:
		r := k.required()
		return r[:], nil
	case driver.KERNEL_LOCAL_MEM_SIZE:
		return limits.LocalMemory, nil
	case driver.KERNEL_PRIVATE_MEM_SIZE:
		return limits.PrivateMemory, nil
	case driver.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return limits.GroupSizeMultiple, nil
	}
	return unknownQuery("a kernel's work-groups on this kind of device", param)
}

// Info answers clGetKernelInfo.
func (k *Kernel) Info(param uint32) (any, error) {
	switch param {
	case driver.KERNEL_FUNCTION_NAME:
		return k.signature.Name, nil
	case driver.KERNEL_NUM_ARGS:
		return uint32(len(k.args)), nil
	case driver.KERNEL_REFERENCE_COUNT:
		return k.References(), nil
	case driver.KERNEL_CONTEXT:
		return handle(k.Context().Handle), nil
	case driver.KERNEL_PROGRAM:
		return handle(k.program.Handle), nil
	case driver.KERNEL_ATTRIBUTES:
		return k.signature.Attributes, nil
	}
	return unknownQuery("a kernel", param)
}
