package gotrace

import (
	"context"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

const profiling = driver.QUEUE_PROFILING_ENABLE

type tracedContext struct {
	driver.Context
	t *tracer
}

// made is what every wrapper has besides its object.
type made struct {
	t      *tracer
	handle *trace.Handle
}

type memory struct {
	driver.Mem
	made
}

type program struct {
	driver.Program
	made
}

type kernel struct {
	driver.Kernel
	made
}

type event struct {
	driver.Event
	t        *tracer
	id       trace.ID
	profiled bool
}

func (c *tracedContext) unwrap() any { return c.Context }
func (m *memory) unwrap() any        { return m.Mem }
func (p *program) unwrap() any       { return p.Program }
func (k *kernel) unwrap() any        { return k.Kernel }
func (e *event) unwrap() any         { return e.Event }

func (m made) recorded() *trace.Handle { return m.handle }

func handleOf(object any) *trace.Handle {
	if w, ok := object.(interface{ recorded() *trace.Handle }); ok {
		return w.recorded()
	}
	return nil
}

// create records a call that makes an object, and the object if there is one.
func create[T any](t *tracer, name string, parent *trace.Handle, o trace.Object, call func() (T, error), wrap func(T, made) T) (T, error) {
	c := t.begin(name)
	inner, err := call()
	if t.Call(t.end(c, err)); err != nil {
		return inner, err
	}
	o.Site = c.Site
	return wrap(inner, made{t, t.Created(0, parent, o)}), nil
}

func wrapMemory(inner driver.Mem, m made) driver.Mem          { return &memory{inner, m} }
func wrapProgram(inner driver.Program, m made) driver.Program { return &program{inner, m} }

func (c *tracedContext) NewQueue(device driver.Device, properties uint64) (driver.Queue, error) {
	return create(c.t, "NewQueue", nil, trace.Object{Kind: trace.Queue, Flags: properties, Text: device.Describe().Name},
		func() (driver.Queue, error) { return c.Context.NewQueue(device, properties|profiling) },
		func(inner driver.Queue, m made) driver.Queue { return &queue{inner, m} })
}

func (c *tracedContext) NewBuffer(flags, size uint64, host driver.Host) (driver.Mem, error) {
	return create(c.t, "NewBuffer", nil, trace.Object{Kind: trace.Buffer, Flags: flags, Size: size},
		func() (driver.Mem, error) { return c.Context.NewBuffer(flags, size, host) }, wrapMemory)
}

func (c *tracedContext) NewImage(flags uint64, format driver.ImageFormat, desc driver.ImageDesc, host driver.Host) (driver.Mem, error) {
	desc.Buffer = Unwrap(desc.Buffer)
	return create(c.t, "NewImage", nil, trace.Object{Kind: trace.Image, Flags: flags, Size: uint64(format.PixelSize())},
		func() (driver.Mem, error) { return c.Context.NewImage(flags, format, desc, host) }, wrapMemory)
}

func (c *tracedContext) NewProgram(name, source string) (driver.Program, error) {
	return create(c.t, "NewProgram", nil, trace.Object{Kind: trace.Program, Text: source},
		func() (driver.Program, error) { return c.Context.NewProgram(name, source) }, wrapProgram)
}

func (c *tracedContext) OpenProgram(binary []byte) (driver.Program, error) {
	return create(c.t, "LoadBinary", nil, trace.Object{Kind: trace.Program},
		func() (driver.Program, error) { return c.Context.OpenProgram(binary) }, wrapProgram)
}

func (c *tracedContext) NewUserEvent() (driver.Event, error) {
	return create(c.t, "NewUserEvent", nil, trace.Object{Kind: trace.UserEvent}, c.Context.NewUserEvent,
		func(inner driver.Event, m made) driver.Event { return &event{inner, m.t, m.handle.ID, true} })
}

func (c *tracedContext) Abort() {
	c.Context.Abort()
	c.t.Pause()()
}

func (m *memory) SubBuffer(flags, origin, size uint64) (driver.Mem, error) {
	return create(m.t, "Sub", m.handle, trace.Object{Kind: trace.Buffer, Flags: flags, Offset: origin, Size: size},
		func() (driver.Mem, error) { return m.Mem.SubBuffer(flags, origin, size) }, wrapMemory)
}

func (p *program) Build(options string) (string, error) {
	c := p.t.begin("Build")
	log, err := p.Program.Build(options)
	p.t.Built(p.handle, p.t.end(c, err), options)
	return log, err
}

func (p *program) NewKernel(name string) (driver.Kernel, error) {
	return create(p.t, "Kernel", p.handle, trace.Object{Kind: trace.Kernel, Text: name},
		func() (driver.Kernel, error) { return p.Program.NewKernel(name) },
		func(inner driver.Kernel, m made) driver.Kernel { return &kernel{inner, m} })
}

func (k *kernel) Clone() (driver.Kernel, error) {
	inner, err := k.Kernel.Clone()
	if err != nil {
		return nil, err
	}
	return &kernel{inner, made{k.t, k.t.Cloned(0, k.handle, k.t.begin("Clone").Site)}}, nil
}

func (k *kernel) keep(index int, arg trace.Arg, err error) error {
	if err == nil {
		k.handle.SetArg(index, arg)
	}
	return err
}

func (k *kernel) SetMem(index int, mem driver.Mem) error {
	var arg trace.Arg
	if m, ok := mem.(*memory); ok {
		arg.Memory, mem = m.handle, m.Mem
	}
	if k.t.Capturing() {
		arg.Native = mem
	}
	return k.keep(index, arg, k.Kernel.SetMem(index, mem))
}

func (k *kernel) SetValue(index int, value []byte) error {
	var arg trace.Arg
	if k.t.Capturing() {
		arg.Value = slices.Clone(value)
	}
	return k.keep(index, arg, k.Kernel.SetValue(index, value))
}

func (k *kernel) SetLocal(index int, size uint64) error {
	return k.keep(index, trace.Arg{Local: size}, k.Kernel.SetLocal(index, size))
}

func (e *event) Status() int32 {
	status := e.Event.Status()
	if status <= driver.COMPLETE {
		e.t.Observe(e.id)
	}
	return status
}

func (e *event) Wait(ctx context.Context) error {
	return e.t.waitFor(trace.Wait{Call: e.t.begin("Wait"), After: []trace.ID{e.id}}, func() (bool, error) {
		err := e.Event.Wait(ctx)
		return e.Event.Status() <= driver.COMPLETE, err
	})
}

func (e *event) Done() <-chan struct{} {
	e.t.Observe(e.id)
	return e.Event.Done()
}

func (e *event) OnStatus(status int32, f func(int32)) error {
	if status == driver.COMPLETE {
		e.t.Observe(e.id)
	}
	return e.Event.OnStatus(status, f)
}

func (e *event) Profile() (driver.Profile, error) {
	if !e.profiled {
		return driver.Profile{}, driver.Errorf(driver.PROFILING_INFO_NOT_AVAILABLE, "the command's queue does not have profiling on")
	}
	return e.Event.Profile()
}

func (e *event) Set(status int32, cause error) error {
	e.t.Put(&trace.Signal{ID: e.id})
	return e.Event.Set(status, cause)
}

// A ticket is the recorder's view of an event, whose questions tell the program nothing.
type ticket event

// Redeem always gives the clock, since an installed device times some commands on the host's.
func (t *ticket) Redeem(int32, bool) (status int32, times driver.Profile) {
	if status = t.Status(); status == driver.COMPLETE {
		times, _ = t.Profile() // a command without times is still recorded
	}
	if status <= driver.COMPLETE {
		t.Release()
	}
	return status, times
}
