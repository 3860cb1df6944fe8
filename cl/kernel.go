package cl

import (
	"strings"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Kernel is a function that a device can run. It holds no arguments: each launch brings its own.
type Kernel struct {
	kernel    *handle
	device    *Device
	signature *abi.Signature

	mu       sync.Mutex  // held from setting the driver's arguments until it has captured them
	accepted [][]binding // for each parameter, the Go types that have passed its check
	reaches  bool        // the driver has buffers from Reach
	// The last range that was accepted, as given and as the driver takes it.
	given Range
	items driver.Range
}

// Kernel returns one of the program's kernels.
func (p *Program) Kernel(name string) (*Kernel, error) {
	return with(p.program, "Kernel", func(program driver.Program) (*Kernel, error) {
		kernel, err := program.NewKernel(name)
		if err != nil {
			return nil, err
		}
		signature := kernel.Signature()
		return &Kernel{
			kernel: newHandle(kernel, kernelClass), device: p.device,
			signature: signature, accepted: make([][]binding, len(signature.Args)),
		}, nil
	})
}

// Name returns the kernel's name.
func (k *Kernel) Name() string { return k.signature.Name }

// String returns the kernel's name and parameters, as in OpenCL C.
func (k *Kernel) String() string {
	parameters := make([]string, len(k.signature.Args))
	for i := range parameters {
		parameters[i] = declaration(&k.signature.Args[i])
	}
	return k.Name() + "(" + strings.Join(parameters, ", ") + ")"
}

func declaration(a *abi.Arg) string {
	space := map[abi.ArgKind]string{abi.ArgGlobal: "global ", abi.ArgConstant: "constant ", abi.ArgLocal: "local "}[a.Kind]
	return space + a.TypeName + " " + a.Name
}

// KernelLimits is what a kernel allows and needs on its device.
type KernelLimits struct {
	MaxGroupSize      int
	GroupSizeMultiple int    // work-groups run best at a multiple of this
	SubGroupSize      int    // the work-items in a whole sub-group, or 0 if the device has none
	RequiredGroupSize [3]int // its reqd_work_group_size, or zeros
	LocalMemory       int    // bytes for each work-group
	PrivateMemory     int    // bytes for each work-item
}

// Limits returns what the kernel allows and needs.
func (k *Kernel) Limits() (KernelLimits, error) {
	return with(k.kernel, "Limits", func(kernel driver.Kernel) (KernelLimits, error) {
		k.mu.Lock()
		defer k.mu.Unlock()
		l, err := kernel.Limits(k.device.device)
		return KernelLimits{
			toInt(l.MaxGroupSize), toInt(l.GroupSizeMultiple), toInt(l.SubGroupSize), k.signature.Required, toInt(l.LocalMemory), toInt(l.PrivateMemory),
		}, err
	})
}

// Close closes the kernel. Its pending launches still run.
func (k *Kernel) Close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.kernel.close()
}
