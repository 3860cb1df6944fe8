package installed

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// describeKernels asks the driver about each kernel's arguments. It gives only the
// names of their types, so the layouts come from the built-in compiler's own signatures
// where it has accepted the source and agrees with the driver.
func (p *program) describeKernels(own []*abi.Signature) error {
	names, err := getText(p.context.api, clGetProgramInfo, p.id, driver.PROGRAM_KERNEL_NAMES)
	if err != nil {
		return err
	}
	place := map[string]int{}
	for i, s := range own {
		place[s.Name] = i + 1
	}
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ';' }) {
		s, err := p.askAbout(name)
		untold := errors.Is(err, driver.KERNEL_ARG_INFO_NOT_AVAILABLE)
		switch i := place[name]; {
		case i > 0 && (untold || spirv.Is(p.source.Text) || err == nil && slices.EqualFunc(own[i-1].Args, s.Args, agree)):
			s.Args = own[i-1].Args
		case err != nil:
			return err
		default:
			for i := range s.Args {
				s.Args[i].Layout = builtInLayout(strings.TrimSuffix(s.Args[i].TypeName, "*"))
			}
		}
		p.Kernels = append(p.Kernels, s)
	}
	slices.SortStableFunc(p.Kernels, func(a, b *abi.Signature) int { return cmp.Compare(place[a.Name], place[b.Name]) })
	return nil
}

// agree allows for one compiler naming a typedef where the other names its type.
func agree(own, drivers abi.Arg) bool {
	plain := func(a abi.Arg) bool { return builtInType.MatchString(strings.TrimSuffix(a.TypeName, "*")) }
	return own.Kind == drivers.Kind && own.Name == drivers.Name && (own.TypeName == drivers.TypeName || !plain(own) || !plain(drivers))
}

var (
	argumentKinds = map[uint32]abi.ArgKind{
		driver.KERNEL_ARG_ADDRESS_GLOBAL: abi.ArgGlobal, driver.KERNEL_ARG_ADDRESS_CONSTANT: abi.ArgConstant,
		driver.KERNEL_ARG_ADDRESS_LOCAL: abi.ArgLocal,
	}
	accesses = map[uint32]abi.Access{
		driver.KERNEL_ARG_ACCESS_READ_ONLY: abi.ReadOnly, driver.KERNEL_ARG_ACCESS_WRITE_ONLY: abi.WriteOnly,
		driver.KERNEL_ARG_ACCESS_READ_WRITE: abi.ReadWrite,
	}
	imageTypeNames = map[uint32]string{
		driver.MEM_OBJECT_IMAGE1D: "image1d_t", driver.MEM_OBJECT_IMAGE1D_BUFFER: "image1d_buffer_t",
		driver.MEM_OBJECT_IMAGE1D_ARRAY: "image1d_array_t", driver.MEM_OBJECT_IMAGE2D: "image2d_t",
		driver.MEM_OBJECT_IMAGE2D_ARRAY: "image2d_array_t", driver.MEM_OBJECT_IMAGE3D: "image3d_t",
	}
)

func (p *program) askAbout(name string) (*abi.Signature, error) {
	c := p.context
	id, err := c.create(clCreateKernel, p.id, uintptr(cString(name)))
	if err != nil {
		return nil, err
	}
	defer c.do(clReleaseKernel, id)
	count, err := get[uint32](c.api, clGetKernelInfo, id, driver.KERNEL_NUM_ARGS)
	s := &abi.Signature{Name: name, Args: make([]abi.Arg, count)}
	for d, size := range orZero(get[[3]uint64](c.api, clGetKernelWorkGroupInfo, id, c.device.id, driver.KERNEL_COMPILE_WORK_GROUP_SIZE)) {
		s.Required[d] = int(size)
	}
	for i := range uintptr(count) {
		a := &s.Args[i]
		space, spaceErr := get[uint32](c.api, clGetKernelArgInfo, id, i, driver.KERNEL_ARG_ADDRESS_QUALIFIER)
		err = errors.Join(err, spaceErr)
		a.Name = orZero(getText(c.api, clGetKernelArgInfo, id, i, driver.KERNEL_ARG_NAME))
		a.TypeName = orZero(getText(c.api, clGetKernelArgInfo, id, i, driver.KERNEL_ARG_TYPE_NAME))
		a.Kind = argumentKinds[space]
		switch {
		case a.TypeName == "sampler_t":
			a.Kind = abi.ArgSampler
		case !strings.HasSuffix(a.TypeName, "*"):
			a.Access = accesses[orZero(get[uint32](c.api, clGetKernelArgInfo, id, i, driver.KERNEL_ARG_ACCESS_QUALIFIER))]
			if a.Access != abi.AccessNone {
				a.Kind = abi.ArgImage
			}
		}
	}
	return s, err
}

var (
	builtInType    = regexp.MustCompile(`^(u?(char|short|int|long)|float|double)(2|3|4|8|16)?$`)
	builtInLayouts sync.Map
)

// builtInLayout returns the layout of a scalar or vector type, and nil for any other name.
func builtInLayout(name string) *abi.Layout {
	if !builtInType.MatchString(name) {
		return nil
	}
	if known, ok := builtInLayouts.Load(name); ok {
		return known.(*abi.Layout)
	}
	built, _, err := compiler.Build(compiler.Source{Text: "kernel void k(" + name + " a) {}"}, "")
	if err != nil {
		return nil
	}
	layout := built.Kernels()[0].Args[0].Layout
	builtInLayouts.Store(name, layout)
	return layout
}
