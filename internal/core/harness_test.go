package core_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/cpu"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	core.HandleFreed = func(handle uintptr) { freedHandles.Store(handle, true) }
	goleak.VerifyTestMain(m)
}

const (
	inOrder    = 0
	outOfOrder = driver.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	profiling  = driver.QUEUE_PROFILING_ENABLE
	notRun     = driver.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
)

var (
	background   = context.Background()
	blocking     = driver.Order{Block: true}
	errPlanted   = errors.New("planted failure")
	freedHandles sync.Map
)

// after asks for an event, and waits for the given ones.
func after(events ...driver.Event) driver.Order { return driver.Order{Wait: events, Event: true} }

// must is for calls that are not under test.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errOf[T any](_ T, err error) error { return err }

func mapErr(_ driver.Mapping, _ driver.Event, err error) error { return err }

// rig is a context and an in-order queue.
type rig struct {
	testing.TB
	*core.Context
	device *core.Device
	q      *core.Queue
}

func platform() *core.Platform { return cpu.PlatformFor(cpu.Settings{Cache: "off"}) }

func newRig(t testing.TB, options core.ContextOptions) *rig {
	devices := must(platform().DevicesOfType(driver.DEVICE_TYPE_ALL))
	r := &rig{TB: t, Context: must(platform().NewContextWith(devices, options)), device: devices[0]}
	r.q = r.queue(inOrder)
	t.Cleanup(r.Abort)
	return r
}

func goRig(t testing.TB) *rig { return newRig(t, core.ContextOptions{}) }

func cRig(t testing.TB) *rig { return newRig(t, core.ContextOptions{ForC: true}) }

// bothFaces runs a test under Go's conventions and C's.
func bothFaces(t *testing.T, test func(r *rig)) {
	t.Run("Go", func(t *testing.T) { test(goRig(t)) })
	t.Run("C", func(t *testing.T) { test(cRig(t)) })
}

func (r *rig) queue(properties uint64) *core.Queue {
	return must(r.NewQueue(r.device, properties)).(*core.Queue)
}

func (r *rig) gate() driver.Event { return must(r.NewUserEvent()) }

func (r *rig) open(gate driver.Event) { r.ok(gate.Set(driver.COMPLETE, nil)) }

func (r *rig) buffer(size uint64) *core.Mem {
	return must(r.NewBuffer(0, size, driver.Host{})).(*core.Mem)
}

// wrap makes a buffer on s, so that a test can look at its contents.
func wrap[T any](r *rig, s []T) *core.Mem {
	host := driver.HostOf(s)
	return must(r.NewBuffer(driver.MEM_USE_HOST_PTR, host.Size, host)).(*core.Mem)
}

func (r *rig) read(m driver.Mem) []byte {
	contents := make([]byte, must(m.(*core.Mem).Info(driver.MEM_SIZE)).(uint64))
	must(r.q.ReadBuffer(m, 0, uint64(len(contents)), driver.HostOf(contents), blocking))
	return contents
}

func (r *rig) program(source string) *core.Program {
	r.Helper()
	p := must(r.NewProgram("test.cl", source))
	if log, err := p.Build(""); err != nil {
		r.Fatal(err, log)
	}
	return p.(*core.Program)
}

// kernel builds a kernel named k, and sets its first arguments to buffers and uints.
func (r *rig) kernel(source string, args ...any) *core.Kernel {
	r.Helper()
	p := r.program(source)
	defer p.Release()
	k := must(p.NewKernel("k")).(*core.Kernel)
	for i, arg := range args {
		if m, ok := arg.(driver.Mem); ok {
			r.ok(k.SetMem(i, m))
		} else {
			r.ok(k.SetValue(i, word(uint32(arg.(int)))))
		}
	}
	return k
}

func word(v uint32) []byte { return binary.LittleEndian.AppendUint32(nil, v) }

func items(n uint64) driver.Range { return driver.Range{Dims: 1, Global: [3]uint64{n}} }

func call(q *core.Queue, o driver.Order, f func() error) driver.Event {
	return must(q.Call(func(context.Context, [][]byte) error { return f() }, nil, o))
}

func failing(q *core.Queue, o driver.Order) driver.Event {
	return call(q, o, func() error { return errPlanted })
}

// forbidden enqueues a command that must never run.
func (r *rig) forbidden(q *core.Queue, o driver.Order) driver.Event {
	return call(q, o, func() error { r.Error("a command ran after a failure"); return nil })
}

func (r *rig) ok(err error) {
	if err != nil {
		r.Helper()
		r.Fatal(err)
	}
}

func (r *rig) is(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Errorf("got %v (%v), want %v", err, driver.CodeOf(err), want)
	}
}

func (r *rig) code(err error, want driver.Code) {
	r.Helper()
	if got := driver.CodeOf(err); got != want {
		r.Errorf("got %v (%v), want %v", got, err, want)
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Errorf("got %.200s, want %.200s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func (r *rig) status(e driver.Event, want int32) {
	r.Helper()
	r.equal(e.Status(), want)
}

// eventually polls, so that nothing is prompted by a wait. Its deadline only turns a hang into a message.
func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for start := time.Now(); !holds(); time.Sleep(100 * time.Microsecond) {
		if time.Since(start) > time.Minute {
			r.Fatalf("never happened: %s", what)
		}
	}
}

func (r *rig) ends(e driver.Event) {
	r.Helper()
	r.eventually("the end of an event", func() bool { return e.Status() <= driver.COMPLETE })
}

var rgba8 = driver.ImageFormat{Order: driver.RGBA, Type: driver.UNSIGNED_INT8}

func (r *rig) image2D(format driver.ImageFormat, width, height uint64) *core.Mem {
	return must(r.NewImage(0, format, driver.ImageDesc{Type: driver.MEM_OBJECT_IMAGE2D, Width: width, Height: height}, driver.Host{})).(*core.Mem)
}

// everyCommand returns a way to enqueue each type of command on q.
func (r *rig) everyCommand(q *core.Queue) map[uint32]func(driver.Order) (driver.Event, error) {
	type o = driver.Order
	type e = driver.Event
	a, b, im, other := r.buffer(64), r.buffer(64), r.image2D(rgba8, 2, 2), r.image2D(rgba8, 2, 2)
	k, host := r.kernel("kernel void k(global int *p) {}", a), driver.HostOf(make([]byte, 64))
	zero, region, rect, tight := [3]uint64{}, [3]uint64{2, 2, 1}, driver.Rect{}, driver.Pitch{}
	event := func(_ driver.Mapping, e e, err error) (driver.Event, error) { return e, err }
	idle := r.queue(inOrder)
	return map[uint32]func(o) (e, error){
		driver.COMMAND_READ_BUFFER:          func(o o) (e, error) { return q.ReadBuffer(a, 0, 8, host, o) },
		driver.COMMAND_WRITE_BUFFER:         func(o o) (e, error) { return q.WriteBuffer(a, 0, 8, host, o) },
		driver.COMMAND_COPY_BUFFER:          func(o o) (e, error) { return q.CopyBuffer(a, b, 0, 0, 8, o) },
		driver.COMMAND_FILL_BUFFER:          func(o o) (e, error) { return q.FillBuffer(a, word(1), 0, 8, o) },
		driver.COMMAND_READ_BUFFER_RECT:     func(o o) (e, error) { return q.ReadRect(a, rect, rect, region, host, o) },
		driver.COMMAND_WRITE_BUFFER_RECT:    func(o o) (e, error) { return q.WriteRect(a, rect, rect, region, host, o) },
		driver.COMMAND_COPY_BUFFER_RECT:     func(o o) (e, error) { return q.CopyRect(a, b, rect, rect, region, o) },
		driver.COMMAND_READ_IMAGE:           func(o o) (e, error) { return q.ReadImage(im, zero, region, tight, host, o) },
		driver.COMMAND_WRITE_IMAGE:          func(o o) (e, error) { return q.WriteImage(im, zero, region, tight, host, o) },
		driver.COMMAND_COPY_IMAGE:           func(o o) (e, error) { return q.CopyImage(im, other, zero, zero, region, o) },
		driver.COMMAND_FILL_IMAGE:           func(o o) (e, error) { return q.FillImage(im, [4]uint32{}, zero, region, o) },
		driver.COMMAND_COPY_IMAGE_TO_BUFFER: func(o o) (e, error) { return q.CopyImageToBuffer(im, a, zero, region, 0, o) },
		driver.COMMAND_COPY_BUFFER_TO_IMAGE: func(o o) (e, error) { return q.CopyBufferToImage(a, im, 0, zero, region, o) },
		driver.COMMAND_MAP_BUFFER:           func(o o) (e, error) { return event(q.MapBuffer(a, driver.MAP_READ, 0, 8, o)) },
		driver.COMMAND_MAP_IMAGE:            func(o o) (e, error) { return event(q.MapImage(im, driver.MAP_READ, zero, region, o)) },
		driver.COMMAND_MIGRATE_MEM_OBJECTS:  func(o o) (e, error) { return q.Migrate([]driver.Mem{a, im}, 0, o) },
		driver.COMMAND_NDRANGE_KERNEL:       func(o o) (e, error) { return q.Launch(k, items(4), o) },
		driver.COMMAND_TASK:                 func(o o) (e, error) { return q.Task(k, o) },
		driver.COMMAND_NATIVE_KERNEL:        func(o o) (e, error) { return q.Native(func([]byte) {}, nil, nil, nil, o) },
		driver.COMMAND_MARKER:               q.Marker,
		driver.COMMAND_BARRIER:              q.Barrier,
		driver.COMMAND_UNMAP_MEM_OBJECT: func(o o) (e, error) {
			m, _, err := idle.MapBuffer(b, driver.MAP_READ, 0, 8, blocking)
			r.ok(err)
			return q.Unmap(b, m.Pointer, o)
		},
	}
}
