//go:build cgo && linux

package main

import (
	"strings"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

// created is the hook of every function that makes an object, but for a queue.
func created(f *function, c *traced) {
	o := trace.Object{Site: c.site()}
	var parent *trace.Handle
	if at := f.named("flags"); at != 0 {
		o.Flags = uint64(c.word(at))
	}
	switch what := strings.TrimPrefix(f.name, "clCreate"); {
	case strings.HasPrefix(what, "Context"):
		o.Kind = trace.Context
	case strings.HasPrefix(what, "Sampler"):
		o.Kind = trace.Sampler
	case what == "ProgramWithSource":
		o.Kind = trace.Program
		o.Text, _ = frameOf[clCreateProgramWithSource](c).source() // the driver has accepted it
	case strings.HasPrefix(what, "ProgramWithIL"):
		o.Kind, o.Text = trace.Program, frameOf[clCreateProgramWithIL](c).module()
	case strings.HasPrefix(what, "Program"):
		o.Kind = trace.Program
	case what == "Kernel":
		o.Kind, o.Text, parent = trace.Kernel, goString(frameOf[clCreateKernel](c).kernelName), recorder.Find(c.word(1), trace.Program)
	case what == "KernelsInProgram":
		createdKernels(c)
		return
	case what == "UserEvent" || strings.HasPrefix(what, "EventFrom"):
		o.Kind = trace.UserEvent
	case what == "SubBuffer":
		region := (*[2]uint64)(frameOf[clCreateSubBuffer](c).bufferCreateInfo)
		o.Kind, o.Offset, o.Size, parent = trace.Buffer, region[0], region[1], recorder.Find(c.word(1), trace.Buffer)
	case strings.HasPrefix(what, "Buffer"):
		o.Kind, o.Size = trace.Buffer, uint64(c.word(f.named("size")))
		if p := recorder.Locate(c.word(f.named("host_ptr"))); o.Flags&driver.MEM_USE_HOST_PTR != 0 && p.Shared() != nil {
			parent, o.Offset = p.Memory, p.Offset
		}
	case strings.HasPrefix(what, "Image"):
		o.Kind, o.Size = trace.Image, uint64((*argument[*driver.ImageFormat](c, f.named("image_format"))).PixelSize())
	case what == "Pipe":
		o.Kind = trace.Pipe
	case strings.HasPrefix(what, "From"):
		o.Kind = trace.Image // of a graphics interface
	default:
		return
	}
	h := recorder.Created(c.word(0), parent, o)
	if strings.HasPrefix(f.name, "clCreateEventFrom") {
		recorder.Put(&trace.Signal{ID: h.ID}) // it is not the program's to set
	}
}

func createdKernels(c *traced) {
	a := frameOf[clCreateKernelsInProgram](c)
	if a.kernels == nil {
		return
	}
	count := new(uint64)
	functionNamed("clGetProgramInfo").ask(uintptr(a.program), driver.PROGRAM_NUM_KERNELS, answer{room: 8, value: unsafe.Pointer(count)})
	if a.numKernelsRet != nil {
		*count = uint64(*a.numKernelsRet)
	}
	for _, kernel := range array(a.kernels, min(*count, uint64(a.numKernels))) {
		name := functionNamed("clGetKernelInfo").askText(uintptr(kernel), driver.KERNEL_FUNCTION_NAME)
		recorder.Created(uintptr(kernel), recorder.Find(c.word(1), trace.Program), trace.Object{Kind: trace.Kernel, Site: c.site(), Text: name})
	}
}
