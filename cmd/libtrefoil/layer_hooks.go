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
