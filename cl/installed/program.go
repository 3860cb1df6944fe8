package installed

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// program implements driver.Program. It is built once.
type program struct {
	driver.Count
	context *clContext
	id      uintptr // 0 until it is built
	source  compiler.Source
	portable
}

// portable is what a binary holds. A driver need not remember the arguments of kernels, so they travel with its code.
type portable struct {
	Device  string
	Kernels []*abi.Signature
	Code    []byte
}

func (c *clContext) NewProgram(name, source string) (driver.Program, error) {
	if spirv.Is(source) && (c.api[clCreateProgramWithIL] == 0 || !strings.Contains(orZero(getText(c.api, clGetDeviceInfo, c.device.id, driver.DEVICE_IL_VERSION)), "SPIR-V")) {
		return nil, driver.Errorf(driver.INVALID_OPERATION, "the driver of %s does not take SPIR-V", c.device.info.Name)
	}
	return &program{context: c, source: compiler.Source{Name: name, Text: source}}, nil
}

// A binary is this line, a portable, and a digest of both. Drivers crash on a damaged one, so none reaches them.
const binaryHeader = "Trefoil: a program for an installed driver, version 1\n"

func (d *device) edition() string { return d.info.Name + ", driver " + d.info.DriverVersion }

func (p *program) Binary() ([]byte, error) {
	c := p.context
	size, err := get[uint64](c.api, clGetProgramInfo, p.id, driver.PROGRAM_BINARY_SIZES)
	if err != nil {
		return nil, err
	}
	defer guardSignals()()
	code := make([]byte, size+1)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	first := &code[0]
	pinner.Pin(first)
	if err := c.call(clGetProgramInfo, p.id, driver.PROGRAM_BINARIES, unsafe.Sizeof(first), uintptr(unsafe.Pointer(&first)), 0); err != nil {
		return nil, err
	}
	binary := bytes.NewBufferString(binaryHeader)
	if err := gob.NewEncoder(binary).Encode(portable{c.device.edition(), p.Kernels, code[:size]}); err != nil {
		return nil, err
	}
	digest := sha256.Sum256(binary.Bytes())
	return append(binary.Bytes(), digest[:]...), nil
}

func (c *clContext) OpenProgram(binary []byte) (driver.Program, error) {
	p, end := &program{context: c}, max(len(binary)-sha256.Size, 0)
	digest := sha256.Sum256(binary[:end])
	body, ours := bytes.CutPrefix(binary[:end], []byte(binaryHeader))
	switch {
	case !ours || !bytes.Equal(digest[:], binary[end:]) || gob.NewDecoder(bytes.NewReader(body)).Decode(&p.portable) != nil || len(p.Code) == 0:
		return nil, driver.Errorf(driver.INVALID_BINARY, "the binary is damaged, or was not made by Program.Binary on an installed driver")
	case p.Device != c.device.edition():
		return nil, driver.Errorf(driver.INVALID_BINARY, "the binary is for %s, not %s", p.Device, c.device.edition())
	}
	return p, nil
}

func (p *program) Build(options string) (log string, err error) {
	preamble, flags, err := translateOptions(options)
	if err != nil {
		return "", err
	}
	defer guardSignals()()
	if p.Code != nil {
		return p.build(p.Code, flags)
	}
	var own []*abi.Signature
	if built, _, err := compiler.Build(p.source, options); err == nil {
		own = built.Kernels()
	}
	text := []byte(preamble + numbered(p.source))
	if spirv.Is(p.source.Text) {
		text = []byte(p.source.Text)
	}
	log, err = p.build(text, flags+" -cl-kernel-arg-info")
	// NVIDIA's assembler cannot take the argument information of a kernel that has no arguments.
	if err != nil && slices.ContainsFunc(own, func(s *abi.Signature) bool { return len(s.Args) == 0 }) {
		log, err = p.build(text, flags)
	}
	switch {
	case driver.CodeOf(err) == driver.INVALID_BUILD_OPTIONS:
		err = fmt.Errorf("%w for the options %q", err, strings.TrimSpace(options))
	case err == nil:
		err = p.describeKernels(own)
	}
	return log, err
}

// build makes the driver's program afresh, from source, SPIR-V or p.Code.
func (p *program) build(text []byte, flags string) (log string, err error) {
	c := p.context
	if p.id != 0 {
		c.do(clReleaseProgram, p.id)
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	first, size := &text[0], len(text)
	pinner.Pin(first)
	switch {
	case spirv.Is(p.source.Text):
		p.id, err = c.create(clCreateProgramWithIL, c.id, uintptr(unsafe.Pointer(first)), uintptr(size))
	case p.Code == nil:
		p.id, err = c.create(clCreateProgramWithSource, c.id, 1, uintptr(unsafe.Pointer(&first)), uintptr(unsafe.Pointer(&size)))
	default:
		p.id, err = c.create(clCreateProgramWithBinary, c.id, 1, uintptr(unsafe.Pointer(&c.device.id)),
			uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&first)), 0)
	}
	if err != nil {
		return "", err
	}
	err = c.call(clBuildProgram, p.id, 1, uintptr(unsafe.Pointer(&c.device.id)), uintptr(cString(flags)), 0, 0)
	return tidyLog(orZero(getText(c.api, clGetProgramBuildInfo, p.id, c.device.id, driver.PROGRAM_BUILD_LOG)), string(text)), err
}

// translateOptions turns macros into source, since each driver has its own idea of
// quotes and spaces in options, and drops what only the built-in compiler takes.
func translateOptions(options string) (preamble, flags string, err error) {
	list, err := compiler.SplitOptions(options)
	if err != nil {
		return "", "", driver.Errorf(driver.INVALID_BUILD_OPTIONS, "%v in the options %q", err, options)
	}
	var lines strings.Builder
	var kept []string
	for _, option := range list {
		switch flag, operand := option.Flag, option.Operand; {
		case flag == "-D":
			fmt.Fprintf(&lines, "#define %s\n", operand)
		case flag == "-U":
			fmt.Fprintf(&lines, "#undef %s\n", operand)
		case flag == "-I" && strings.Contains(operand, " "):
			kept = append(kept, flag, `"`+operand+`"`)
		case flag == "-I":
			kept = append(kept, flag, operand)
		case !strings.HasPrefix(flag, "-trefoil-"):
			kept = append(kept, flag)
		}
	}
	return lines.String(), strings.Join(kept, " "), nil
}

func (p *program) KernelNames() ([]string, error) {
	names := make([]string, len(p.Kernels))
	for i, k := range p.Kernels {
		names[i] = k.Name
	}
	return names, nil
}

func (p *program) NewKernel(name string) (driver.Kernel, error) {
	i := slices.IndexFunc(p.Kernels, func(k *abi.Signature) bool { return k.Name == name })
	if i < 0 {
		return nil, driver.Errorf(driver.INVALID_KERNEL_NAME, "the program has no kernel named %q; it has %v", name, orZero(p.KernelNames()))
	}
	defer guardSignals()()
	id, err := p.context.create(clCreateKernel, p.id, uintptr(cString(name)))
	if err != nil {
		return nil, err
	}
	p.Retain()
	n := len(p.Kernels[i].Args)
	k := &kernel{program: p, id: id, signature: p.Kernels[i], args: make([]argument, n), applied: make([]uint64, n)}
	k.fixedLocal = orZero(k.limit(driver.KERNEL_LOCAL_MEM_SIZE))
	return k, nil
}

func (p *program) Release() {
	if p.Drop() && p.id != 0 {
		p.context.do(clReleaseProgram, p.id)
	}
}
