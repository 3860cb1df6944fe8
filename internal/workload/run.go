package workload

import (
	"context"
	"io"
	"reflect"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/cl"
)

// Instance is a workload on a device, with its kernel built and its memory filled.
type Instance struct {
	*Workload
	BuildTime time.Duration
	Log       string // warnings about the source and the header

	queue   *cl.Queue
	kernel  *cl.Kernel
	args    []any
	initial []Data // of the arguments that a run resets
}

// Prepare builds the kernel and fills its memory.
func (w *Workload) Prepare(dev *cl.Device, options ...cl.BuildOption) (*Instance, error) {
	start := time.Now()
	program, err := w.build(dev, append([]cl.BuildOption{cl.CompilerFlags(w.Options)}, options...))
	if err != nil {
		return nil, err
	}
	defer program.Close()
	in := &Instance{Workload: w, Log: program.Log(), queue: dev.Queue(), initial: make([]Data, len(w.Args))}
	if in.kernel, err = program.Kernel(w.Kernel); err != nil {
		return nil, err
	}
	in.BuildTime = time.Since(start)
	in.Log += w.mismatches(parameters(program, w.Kernel))
	for i := range w.Args {
		arg, err := newArgument(dev, &w.Args[i])
		if err == nil {
			in.args = append(in.args, arg)
			err = in.fill(i)
		}
		if err != nil {
			in.Close()
			return nil, err
		}
	}
	return in, nil
}

func (w *Workload) build(dev *cl.Device, options []cl.BuildOption) (*cl.Program, error) {
	if w.ModuleFile != "" {
		return dev.BuildSPIRV([]byte(w.Module), append(options, cl.FileName(w.Beside(w.ModuleFile)))...)
	}
	return dev.Build(w.Source, append(options, cl.FileName(w.Path))...)
}

// newArgument makes untyped memory, since a header counts even a struct in scalars.
func newArgument(dev *cl.Device, a *Arg) (any, error) {
	var access []cl.Access
	if a.Role == In {
		access = append(access, cl.ReadOnly)
	}
	switch size := a.Count * a.Type.Size(); {
	case a.Role == Scalar:
		return a.valueIn(0).element(0), nil
	case a.Role == Value:
		return nil, nil // fill makes it
	case a.Role == Local:
		return cl.Local[cl.Raw](size), nil
	case a.ImageWidth == 0:
		return cl.NewBuffer[cl.Raw](dev, size, access...)
	}
	format := cl.Format{Order: cl.RGBA, Type: cl.Unorm8}
	if a.Type == Float {
		format.Type = cl.Float32
	}
	return cl.NewImage[cl.Raw](dev, format, cl.Image2D(a.ImageWidth, a.Count/4/a.ImageWidth), access...)
}

// fill comes after the allocation, so that the device refuses an absurd size before Go tries it.
func (in *Instance) fill(i int) error {
	role := in.Args[i].Role
	if role == Scalar || role == Local {
		return nil
	}
	data, err := in.contents(i)
	if err != nil {
		return err
	}
	if role == Value {
		in.args[i] = asValue(data)
		return nil
	}
	if role == InOut {
		in.initial[i] = data
	}
	return in.write(i, data)
}

func raw(data Data) []cl.Raw {
	bytes := data.Bytes()
	return unsafe.Slice((*cl.Raw)(unsafe.SliceData(bytes)), len(bytes))
}

// asValue returns an array of cl.Raw, which suits any parameter of its size.
func asValue(data Data) any {
	bytes := raw(data)
	return reflect.ValueOf(bytes).Convert(reflect.ArrayOf(len(bytes), reflect.TypeFor[cl.Raw]())).Interface()
}

func (in *Instance) write(i int, data Data) error {
	if image, ok := in.args[i].(*cl.Image[cl.Raw]); ok {
		return await(image.Write(in.queue, raw(data), image.Bounds()))
	}
	return await(in.args[i].(*cl.Buffer[cl.Raw]).Write(in.queue, raw(data)))
}

func await(done cl.Event, err error) error {
	if err != nil {
		return err
	}
	return done.Wait(context.Background())
}

// Read returns what buffer or image i holds now.
func (in *Instance) Read(i int) (Data, error) {
	data := newData(in.Args[i].Type, in.Args[i].Count)
	if image, ok := in.args[i].(*cl.Image[cl.Raw]); ok {
		return data, await(image.Read(in.queue, raw(data), image.Bounds()))
	}
	return data, await(in.args[i].(*cl.Buffer[cl.Raw]).Read(in.queue, raw(data)))
}

// Run resets the inout arguments, and then times the launches. Ending ctx stops them.
func (in *Instance) Run(ctx context.Context) (time.Duration, error) {
	for i, data := range in.initial {
		if data != nil {
			if err := in.write(i, data); err != nil {
				return 0, err
			}
		}
	}
	q, items := in.queue.WithContext(ctx).WithoutEvents(), cl.Global(in.Global...).Local(in.Local...)
	start := time.Now()
	for launch := range in.Launches {
		for i := range in.Args {
			if a := &in.Args[i]; a.Role == Scalar && a.Step != 0 {
				in.args[i] = a.valueIn(launch).element(0)
			}
		}
		if _, err := q.Launch(in.kernel, items, in.args...); err != nil {
			return 0, err
		}
	}
	err := q.Finish(context.Background())
	return time.Since(start), err
}

// Close frees the kernel and the memory.
func (in *Instance) Close() {
	in.kernel.Close()
	for _, arg := range in.args {
		if memory, ok := arg.(io.Closer); ok {
			memory.Close()
		}
	}
}
