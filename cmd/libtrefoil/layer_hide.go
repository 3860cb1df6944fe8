//go:build cgo && linux

package main

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

// The tracer turns on profiling and holds events. These hooks keep both out of the program's sight.

const profiling = driver.QUEUE_PROFILING_ENABLE

// A driver registers its own exit handlers as it starts, and ours must run before them.
var watchExitAgain = sync.OnceFunc(watchExit)

func queueHook(f *function) hook {
	isList := f.params[2].kind != "cl_command_queue_properties"
	return hook{
		before: func(_ *function, c *traced) {
			*c.memo() = uint64(c.word(3))
			if given := argument[*uint64](c, 3); isList {
				*given = withProfiling(properties(*given))
			} else {
				*argument[uint64](c, 3) |= profiling
			}
		},
		after: func(_ *function, c *traced) {
			if isList {
				free(*argument[*uint64](c, 3))
			}
			flags := *c.memo()
			if *argument[uint64](c, 3) = flags; c.failure() != 0 {
				return
			}
			var given []uint64
			if isList {
				given, flags = slices.Clone(properties(*argument[*uint64](c, 3))), 0
				if at := flagsAt(given); at != 0 {
					flags = given[at]
				}
			}
			device := functionNamed("clGetDeviceInfo").askText(c.word(2), driver.DEVICE_NAME)
			recorder.Created(c.word(0), nil, trace.Object{Kind: trace.Queue, Site: c.site(), Flags: flags, Text: device}).Given = given
			watchExitAgain()
		},
	}
}

// flagsAt returns the place of the flags in a queue's list of properties, or 0.
func flagsAt(list []uint64) int {
	for i := 0; i+1 < len(list); i += 2 {
		if list[i] == driver.QUEUE_PROPERTIES {
			return i + 1
		}
	}
	return 0
}

func withProfiling(given []uint64) *uint64 {
	list := allocate[uint64](uint64(len(given) + 3))
	if at := flagsAt(given); at != 0 {
		copy(list, given)
		list[at] |= profiling
	} else {
		list[0], list[1], list[2] = driver.QUEUE_PROPERTIES, profiling, 0
		copy(list[2:], given)
	}
	return &list[0]
}

func keepProfiling(_ *function, c *traced) {
	a := frameOf[clSetCommandQueueProperty](c)
	if *c.memo() = a.properties; a.enable == 0 {
		a.properties &^= profiling
	}
}

func propertySet(_ *function, c *traced) {
	a, queue := frameOf[clSetCommandQueueProperty](c), recorder.Find(c.word(1), trace.Queue)
	if a.properties = *c.memo(); queue != nil && c.failure() == 0 {
		store(a.oldProperties, queue.Properties())
		recorder.SetProperties(queue, a.properties, a.enable != 0)
	}
}

var referenceCounts = map[string]uint32{
	"clGetContextInfo": driver.CONTEXT_REFERENCE_COUNT, "clGetCommandQueueInfo": driver.QUEUE_REFERENCE_COUNT,
	"clGetMemObjectInfo": driver.MEM_REFERENCE_COUNT, "clGetSamplerInfo": driver.SAMPLER_REFERENCE_COUNT,
	"clGetProgramInfo": driver.PROGRAM_REFERENCE_COUNT, "clGetKernelInfo": driver.KERNEL_REFERENCE_COUNT,
	"clGetEventInfo": driver.EVENT_REFERENCE_COUNT,
}

// query is the frame of all those above.
type query = clGetEventInfo

func queryHook(f *function) hook {
	if f.name == "clGetEventProfilingInfo" {
		return hook{quiet: true, before: hideProfile, after: onSuccess(func(_ *function, c *traced) {
			if frameOf[query](c).paramName >= driver.PROFILING_COMMAND_END {
				observe(c)
			}
		})}
	}
	count, ok := referenceCounts[f.name]
	if !ok {
		return hook{quiet: true}
	}
	return hook{quiet: true, before: func(f *function, c *traced) {
		switch a := frameOf[query](c); {
		case a.paramName == count:
			hideReferences(f, c)
		case count == driver.QUEUE_REFERENCE_COUNT && (a.paramName == driver.QUEUE_PROPERTIES || a.paramName == driver.QUEUE_PROPERTIES_ARRAY):
			hideProperties(f, c)
		case count == driver.EVENT_REFERENCE_COUNT && a.paramName == driver.EVENT_COMMAND_EXECUTION_STATUS:
			if askNow(f, c) && *(*int32)(a.value) <= driver.COMPLETE {
				observe(c)
			}
		}
	}}
}

// askNow answers a query through the driver, and reports whether that stored a value.
func askNow(f *function, c *traced) bool {
	a := frameOf[query](c)
	c.answer(f.ask(c.word(1), a.paramName, a.answer))
	return c.failure() == 0 && a.value != nil
}

func hideProfile(_ *function, c *traced) {
	if event := recorder.Find(c.word(1), trace.Event); event != nil && event.Properties()&profiling == 0 {
		c.answer(int32(driver.PROFILING_INFO_NOT_AVAILABLE))
	}
}

// hideReferences first lets go of the events that have ended, which in some drivers count towards other objects.
func hideReferences(f *function, c *traced) {
	defer recorder.Pause()()
	if askNow(f, c) && recorder.Find(c.word(1), trace.Event).Held() {
		*(*uint32)(frameOf[query](c).value)--
	}
}

func hideProperties(f *function, c *traced) {
	a, queue := frameOf[query](c), recorder.Find(c.word(1), trace.Queue)
	switch {
	case queue == nil:
	case a.paramName == driver.QUEUE_PROPERTIES:
		if askNow(f, c) {
			*(*uint64)(a.value) &^= profiling &^ queue.Properties()
		}
	case f.ask(c.word(1), a.paramName, answer{size: new(uint64)}) != 0: // an old driver's refusal passes through
	case a.value != nil && a.room < uint64(len(queue.Given))*uint64(unsafe.Sizeof(a.room)):
		c.answer(int32(driver.INVALID_VALUE))
	default:
		copy(array((*uint64)(a.value), uint64(len(queue.Given))), queue.Given)
		store(a.size, uint64(len(queue.Given))*uint64(unsafe.Sizeof(a.room)))
		c.answer(0)
	}
}
