package installed

import (
	"errors"
	"slices"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/attach"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Handle is one of OpenCL's own, such as a cl_mem. As in C, passing one that is not valid may crash the program.
type Handle uintptr

// Context is the cl_platform_id, cl_device_id and cl_context behind a device.
type Context struct{ Platform, Device, Context Handle }

// ErrBuiltIn is the use of this package's functions on the built-in device, which has no handles.
var ErrBuiltIn = errors.New("the built-in device has no OpenCL handles")

// with calls f on what stands behind an object of package cl.
func with[T driver.Object](op string, object any, f func(T) error) error {
	return attach.CL.With(op, object, func(behind driver.Object) error {
		if own, ok := behind.(T); ok {
			return f(own)
		}
		return driver.Errorf(driver.INVALID_OPERATION, "%w", ErrBuiltIn)
	})
}

// ContextOf returns handles that are valid until the device is closed.
func ContextOf(dev *cl.Device) (handles Context, err error) {
	err = with("installed.ContextOf", dev, func(c *clContext) error {
		handles = Context{Handle(c.device.platform.id), Handle(c.device.id), Handle(c.id)}
		return nil
	})
	return handles, err
}

// MemoryOf returns a cl_mem that is valid until the buffer or image is closed.
func MemoryOf(memory cl.Memory) (handle Handle, err error) {
	err = with("installed.MemoryOf", memory, func(m *mem) error {
		handle = Handle(m.id)
		return nil
	})
	return handle, err
}

// ProgramOf returns a cl_program that is valid until the program is closed.
func ProgramOf(built *cl.Program) (handle Handle, err error) {
	err = with("installed.ProgramOf", built, func(p *program) error {
		handle = Handle(p.id)
		return nil
	})
	return handle, err
}

// Enqueue makes one command of whatever f enqueues on a cl_command_queue. It
// honours the queue's view, keeps the memory alive, and passes f its handles.
//
// f is called once the command's dependencies are with the driver, which may be
// after Enqueue has returned. Its error refuses or fails the command accordingly.
// f must not use package cl, nor keep the queue's handle.
func Enqueue(q *cl.Queue, f func(queue Handle, memory []Handle) error, memory ...cl.Memory) (cl.Event, error) {
	done, err := attach.CL.Enqueue("installed.Enqueue", q, memory, func(behind driver.Queue, objects []driver.Mem, o driver.Order) (driver.Event, error) {
		own, ok := behind.(*queue)
		switch {
		case !ok:
			return nil, driver.Errorf(driver.INVALID_OPERATION, "%w", ErrBuiltIn)
		case f == nil:
			return nil, driver.Errorf(driver.INVALID_VALUE, "the function is nil")
		}
		mems, err := own.context.own(objects)
		if err != nil {
			return nil, err
		}
		return own.enqueue(&command{kind: driver.COMMAND_NATIVE_KERNEL, mems: mems, foreign: func(lane uintptr) error {
			handles := make([]Handle, len(mems))
			for i, m := range mems {
				handles[i] = Handle(m.id)
			}
			defer guardSignals()() // a library may build programs
			return f(Handle(lane), handles)
		}}, &o)
	})
	return done.(cl.Event), err
}

// ExportEvent returns a cl_event of dev's context that ends as e does. The caller must release it.
func ExportEvent(dev *cl.Device, e cl.Event) (handle Handle, err error) {
	err = with("installed.ExportEvent", dev, func(c *clContext) error {
		id, err := c.create(clCreateUserEvent, c.id)
		if err != nil {
			return err
		}
		c.do(clRetainEvent, id)
		go func() {
			status := driver.SUCCESS
			if <-e.Done(); e.Err() != nil {
				status = driver.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
			}
			_ = c.call(clSetUserEventStatus, id, uintptr(status)) // it fails only if the caller has set it
			c.do(clReleaseEvent, id)
		}()
		handle = Handle(id)
		return nil
	})
	return handle, err
}

// AdoptEvent returns an event that ends as a cl_event of dev's platform does. It takes a reference of its own.
func AdoptEvent(dev *cl.Device, handle Handle) (adopted cl.Event, err error) {
	err = with("installed.AdoptEvent", dev, func(c *clContext) error {
		if handle == 0 {
			return driver.Errorf(driver.INVALID_EVENT, "the handle is null")
		}
		if err := c.call(clRetainEvent, uintptr(handle)); err != nil {
			return err
		}
		// It may wait for what only the program can end, so it is not counted as in flight.
		original := &event{queue: &queue{context: c}, id: uintptr(handle)}
		e, err := c.NewUserEvent()
		go func() {
			original.block()
			_ = e.Set(original.outcome, original.driversFailure()) // it fails only if the device has been closed
		}()
		adopted = attach.CL.Event(e).(cl.Event)
		return err
	})
	return adopted, err
}

// AdoptBuffer returns a buffer for a cl_mem of dev's context. It takes a reference of its own.
func AdoptBuffer[T any](dev *cl.Device, handle Handle) (*cl.Buffer[T], error) {
	buffer := new(cl.Buffer[T])
	if err := with("installed.AdoptBuffer", dev, func(c *clContext) error { return c.adoptBuffer(buffer, uintptr(handle)) }); err != nil {
		return nil, err
	}
	return buffer, nil
}

func (c *clContext) adoptBuffer(buffer any, id uintptr) error {
	if id == 0 || orZero(get[uint32](c.api, clGetMemObjectInfo, id, driver.MEM_TYPE)) != driver.MEM_OBJECT_BUFFER ||
		orZero(get[uintptr](c.api, clGetMemObjectInfo, id, driver.MEM_CONTEXT)) != c.id {
		return driver.Errorf(driver.INVALID_MEM_OBJECT, "%#x is not a buffer of the device's context", id)
	}
	const access = driver.MEM_READ_ONLY | driver.MEM_WRITE_ONLY | driver.MEM_HOST_READ_ONLY | driver.MEM_HOST_WRITE_ONLY | driver.MEM_HOST_NO_ACCESS
	flags := orZero(get[uint64](c.api, clGetMemObjectInfo, id, driver.MEM_FLAGS)) & access
	size := orZero(get[uint64](c.api, clGetMemObjectInfo, id, driver.MEM_SIZE))
	judged, err := c.rules.NewBuffer(flags, size, driver.Host{})
	if err != nil {
		return err
	}
	m, err := c.newMem(&mem{twin: judged, flags: flags, size: size}, func() (uintptr, error) { return id, c.call(clRetainMemObject, id) })
	if err == nil {
		err = attach.CL.Adopt(buffer, m, size)
	}
	return refusal(filled(m, err))
}

// AdoptContext opens a device on a cl_context that has only that cl_device_id. It takes a reference of its own.
func AdoptContext(context, device Handle) (*cl.Device, error) {
	dev, err := adoptContext(uintptr(context), uintptr(device))
	if err != nil {
		return nil, &cl.Error{Op: "installed.AdoptContext", Code: int(driver.CodeOf(err)), Err: err}
	}
	return dev.(*cl.Device), nil
}

func adoptContext(id, deviceID uintptr) (any, error) {
	d, err := findDevice(deviceID)
	if err != nil {
		return nil, err
	}
	p := d.platform
	if id == 0 || !slices.Equal(orZero(getAll[uintptr](&p.api, clGetContextInfo, id, driver.CONTEXT_DEVICES)), []uintptr{d.id}) {
		return nil, driver.Errorf(driver.INVALID_CONTEXT, "%#x is not a context of that device alone", id)
	}
	p.do(clRetainContext, id)
	c, err := d.newContext(id)
	if err != nil {
		return nil, err
	}
	return attach.CL.Open(p, d, c)
}
