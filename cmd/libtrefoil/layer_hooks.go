//go:build cgo && linux

package main

import (
	"regexp"
	"strings"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

// A hook is what the tracer does about a function.
type hook struct {
	before, after func(*function, *traced)
	// quiet leaves a successful call off the timeline, and records says that after writes the call itself.
	quiet, records bool
}

// kindsOf gives the kinds of object for each type of handle that the program counts.
var kindsOf = map[string][]trace.Kind{
	"cl_context": {trace.Context}, "cl_command_queue": {trace.Queue}, "cl_mem": {trace.Buffer, trace.Image, trace.Pipe},
	"cl_sampler": {trace.Sampler}, "cl_program": {trace.Program}, "cl_kernel": {trace.Kernel}, "cl_event": {trace.Event, trace.UserEvent},
}

var memoryKinds, eventKinds = kindsOf["cl_mem"], kindsOf["cl_event"]

func hookFor(f *function) hook {
	var subject []trace.Kind
	if len(f.params) > 0 {
		subject = kindsOf[f.params[0].kind]
	}
	starts := func(prefix string) bool { return strings.HasPrefix(f.name, prefix) }
	switch {
	case f.name == "clEnqueueSVMFree":
		return freeingHook(commandHook(f))
	case starts("clEnqueue"):
		return commandHook(f)
	case starts("clRetain") && subject != nil:
		return counting(subject, +1)
	case starts("clRelease") && subject != nil:
		return counting(subject, -1)
	case starts("clGetExtensionFunctionAddress"):
		return hook{after: onSuccess(foundExtension), quiet: true}
	case starts("clGet"):
		return queryHook(f)
	case starts("clCreateCommandQueue"):
		return queueHook(f)
	case starts("clCreate"):
		return hook{after: onSuccess(created)}
	}
	switch f.name {
	case "clBuildProgram", "clCompileProgram", "clLinkProgram":
		return hook{after: built, quiet: true, records: true}
	case "clSetProgramSpecializationConstant":
		return hook{after: onSuccess(func(_ *function, c *traced) {
			a := frameOf[clSetProgramSpecializationConstant](c)
			recorder.Specialised(recorder.Find(c.word(1), trace.Program), a.specId, a.value())
		})}
	case "clCloneKernel":
		return hook{after: onSuccess(func(_ *function, c *traced) {
			recorder.Cloned(c.word(0), recorder.Find(c.word(1), trace.Kernel), c.site())
		})}
	case "clSetKernelArg":
		return hook{after: onSuccess(argumentSet), quiet: true}
	case "clSetKernelArgSVMPointer":
		return hook{after: onSuccess(pointerSet), quiet: true}
	case "clSetKernelExecInfo":
		return hook{after: onSuccess(reachableSet), quiet: true}
	case "clSVMAlloc":
		return hook{after: sharedAllocated}
	case "clSVMFree":
		return hook{before: sharedFreed}
	case "clSetCommandQueueProperty":
		return hook{before: keepProfiling, after: propertySet}
	case "clFinish", "clWaitForEvents":
		return hook{before: beginWait, after: func(_ *function, c *traced) { endWait(c, true) }}
	case "clSetUserEventStatus":
		return hook{before: func(_ *function, c *traced) {
			if status := frameOf[clSetUserEventStatus](c).executionStatus; status <= 0 {
				recorder.Put(&trace.Signal{ID: recorder.Find(c.word(1), trace.UserEvent).Identity()})
			}
		}}
	case "clSetEventCallback":
		return hook{before: func(_ *function, c *traced) {
			if c.word(2) == driver.COMPLETE {
				observe(c)
			}
		}}
	}
	return hook{}
}

func onSuccess(then func(*function, *traced)) func(*function, *traced) {
	return func(f *function, c *traced) {
		if c.failure() == 0 {
			then(f, c)
		}
	}
}

func observe(c *traced) { recorder.Observe(recorder.Find(c.word(1), eventKinds...).Identity()) }

// counting records before the driver acts, since another thread may be given a freed object's address.
func counting(kinds []trace.Kind, change int) hook {
	return hook{quiet: true, before: func(_ *function, c *traced) {
		if change < 0 && kinds[0] != trace.Event {
			recorder.Reap() // our events may be keeping the object alive
		}
		recorder.Count(c.word(1), kinds, trace.Reference{Site: c.site(), Change: change})
	}}
}

var bypasses = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^cl(Create|Enqueue|Import)`) })

func foundExtension(f *function, c *traced) {
	if name := goString(*argument[*byte](c, len(f.params))); c.word(0) != 0 && bypasses().MatchString(name) {
		recorder.Bypassed(name)
	}
}

// named returns the place of a parameter, counted from 1, or 0.
func (f *function) named(name string) int {
	for i, p := range f.params {
		if p.name == name {
			return i + 1
		}
	}
	return 0
}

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

func built(f *function, c *traced) {
	program := recorder.Find(c.word(1), trace.Program)
	if f.name == "clLinkProgram" && c.word(0) != 0 {
		program = recorder.Created(c.word(0), nil, trace.Object{Kind: trace.Program, Site: c.site()})
	}
	recorder.Built(program, c.record(f), goString(*argument[*byte](c, f.named("options"))))
}

func argumentSet(_ *function, c *traced) {
	a := frameOf[clSetKernelArg](c)
	var arg trace.Arg
	var address uintptr
	value := array((*byte)(a.argValue), a.argSize)
	if len(value) == int(unsafe.Sizeof(address)) {
		address = *(*uintptr)(a.argValue)
		arg.Memory = recorder.Find(address, memoryKinds...)
	}
	if recorder.Capturing() {
		arg.Native, arg.Value, arg.Local = address, append(arg.Value, value...), a.argSize
	}
	recorder.Find(uintptr(a.kernel), trace.Kernel).SetArg(int(a.argIndex), arg)
}

func eventIDs(ids []trace.ID, c *traced, countAt int) []trace.ID {
	for _, event := range array(*argument[*uintptr](c, countAt+1), *argument[uint32](c, countAt)) {
		ids = append(ids, recorder.Find(event, eventKinds...).Identity())
	}
	return ids
}

func beginWait(f *function, c *traced) {
	w := trace.Wait{Call: c.record(f), All: f.name == "clFinish"}
	if f.name == "clWaitForEvents" {
		w.After = eventIDs(nil, c, 1)
	} else {
		w.Queue = recorder.Find(c.word(1), trace.Queue).Identity()
	}
	if f.waitsAt != 0 {
		w.After = eventIDs(nil, c, f.waitsAt)
	}
	*c.memo() = uint64(recorder.BeginWait(w))
}

func endWait(c *traced, learns bool) {
	code := driver.Code(c.failure())
	met := learns && (code == driver.SUCCESS || code == driver.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
	recorder.EndWait(trace.Waited{ID: trace.ID(*c.memo()), Duration: c.duration(), Met: met})
}
