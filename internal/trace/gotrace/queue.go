package gotrace

import (
	"context"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

// A queue without a handle belongs to a recording, and runs nothing.
type queue struct {
	driver.Queue
	made
}

func (q *queue) unwrap() any { return q.Queue }

func (q *queue) Properties() uint64 {
	if q.handle == nil {
		return q.Queue.Properties()
	}
	return q.handle.Properties()
}

func (q *queue) SetProperties(bits uint64, on bool) (uint64, error) {
	if q.handle == nil {
		return q.Queue.SetProperties(bits, on)
	}
	old := q.Properties()
	_, err := q.Queue.SetProperties(bits&^profiling, on)
	if err == nil {
		q.t.SetProperties(q.handle, bits, on)
	}
	return old, err
}

func (q *queue) Finish(ctx context.Context) error {
	return q.t.waitFor(trace.Wait{Call: q.t.begin("Finish"), Queue: q.handle.Identity(), All: true}, func() (bool, error) {
		err := q.Queue.Finish(ctx)
		q.t.Pause()() // the program may be about to exit, which we will not see
		return err == nil || ctx.Err() == nil, err
	})
}

// A command is an enqueue in progress.
type command struct {
	trace.Enqueue
	q           *queue
	order       driver.Order // for the driver
	eventWanted bool
	wait        trace.ID
	capture     *trace.Capture
}

var commands = sync.Pool{New: func() any { return new(command) }}

func (q *queue) begin(name string, o driver.Order) *command {
	c := commands.Get().(*command)
	c.Reset()
	waits := c.order.Wait[:0]
	for _, e := range o.Wait {
		id := trace.ID(0)
		if traced, ok := e.(*event); ok && traced.t == q.t {
			id = traced.id
		}
		c.After, waits = append(c.After, id), append(waits, Unwrap(e))
	}
	c.q, c.eventWanted, c.order = q, o.Event, o
	c.order.Wait = waits
	if q.handle != nil {
		c.order.Event, c.Blocked, c.Call = true, o.Block, q.t.begin(name)
	}
	if c.Blocked {
		c.wait = q.t.BeginWait(trace.Wait{Call: c.Call, After: c.After, Queue: q.handle.ID})
	}
	return c
}

func (c *command) end(inner driver.Event, err error) (driver.Event, error) {
	defer c.recycle()
	t := c.q.t
	if c.q.handle == nil {
		return inner, err
	}
	if c.Call = t.end(c.Call, err); c.Blocked {
		defer t.EndWait(trace.Waited{ID: c.wait, Duration: c.Duration})
	}
	if err != nil {
		if t.Call(c.Call); c.capture != nil {
			c.capture.Finish(err)
		}
		return nil, err
	}
	e := &event{Event: inner, t: t, profiled: c.q.Properties()&profiling != 0}
	if c.Ticket = (*ticket)(e); c.capture != nil {
		c.Ticket = c.capture.After(c.Ticket, func() {})
	}
	if c.eventWanted {
		inner.Retain()
	}
	t.Enqueued(c.q.handle, &c.Enqueue)
	t.Tend()
	if !c.eventWanted {
		return nil, nil
	}
	e.id = c.ID
	return e, nil
}

func (c *command) recycle() {
	clear(c.order.Wait)
	c.q, c.Ticket, c.capture, c.order.Cancel = nil, nil, nil, nil
	commands.Put(c)
}

// use notes an access, and returns the driver's own memory.
func (c *command) use(m driver.Mem, mode trace.Mode, area trace.Area) driver.Mem {
	c.Touch(handleOf(m), mode, area)
	return Unwrap(m)
}

func box(r driver.Rect, region [3]uint64) trace.Area {
	return trace.Box(r.Origin, region, r.Pitch.Row, r.Pitch.Slice)
}

func (q *queue) ReadBuffer(buffer driver.Mem, offset, size uint64, dst driver.Host, o driver.Order) (driver.Event, error) {
	c := q.begin("Read", o)
	return c.end(q.Queue.ReadBuffer(c.use(buffer, trace.Read, trace.Span(offset, size)), offset, size, dst, c.order))
}

func (q *queue) WriteBuffer(buffer driver.Mem, offset, size uint64, src driver.Host, o driver.Order) (driver.Event, error) {
	c := q.begin("Write", o)
	return c.end(q.Queue.WriteBuffer(c.use(buffer, trace.Write, trace.Span(offset, size)), offset, size, src, c.order))
}

func (q *queue) CopyBuffer(src, dst driver.Mem, srcOffset, dstOffset, size uint64, o driver.Order) (driver.Event, error) {
	c := q.begin("Copy", o)
	src, dst = c.use(src, trace.Read, trace.Span(srcOffset, size)), c.use(dst, trace.Write, trace.Span(dstOffset, size))
	return c.end(q.Queue.CopyBuffer(src, dst, srcOffset, dstOffset, size, c.order))
}

func (q *queue) FillBuffer(buffer driver.Mem, pattern []byte, offset, size uint64, o driver.Order) (driver.Event, error) {
	c := q.begin("Fill", o)
	return c.end(q.Queue.FillBuffer(c.use(buffer, trace.Write, trace.Span(offset, size)), pattern, offset, size, c.order))
}

func (q *queue) ReadRect(buffer driver.Mem, inBuffer, inHost driver.Rect, region [3]uint64, dst driver.Host, o driver.Order) (driver.Event, error) {
	c := q.begin("ReadRect", o)
	return c.end(q.Queue.ReadRect(c.use(buffer, trace.Read, box(inBuffer, region)), inBuffer, inHost, region, dst, c.order))
}

func (q *queue) WriteRect(buffer driver.Mem, inBuffer, inHost driver.Rect, region [3]uint64, src driver.Host, o driver.Order) (driver.Event, error) {
	c := q.begin("WriteRect", o)
	return c.end(q.Queue.WriteRect(c.use(buffer, trace.Write, box(inBuffer, region)), inBuffer, inHost, region, src, c.order))
}

func (q *queue) CopyRect(src, dst driver.Mem, inSrc, inDst driver.Rect, region [3]uint64, o driver.Order) (driver.Event, error) {
	c := q.begin("CopyRect", o)
	src, dst = c.use(src, trace.Read, box(inSrc, region)), c.use(dst, trace.Write, box(inDst, region))
	return c.end(q.Queue.CopyRect(src, dst, inSrc, inDst, region, c.order))
}

func (q *queue) ReadImage(image driver.Mem, origin, region [3]uint64, pitch driver.Pitch, dst driver.Host, o driver.Order) (driver.Event, error) {
	c := q.begin("ReadImage", o)
	return c.end(q.Queue.ReadImage(c.use(image, trace.Read, trace.Pixels(origin, region)), origin, region, pitch, dst, c.order))
}

func (q *queue) WriteImage(image driver.Mem, origin, region [3]uint64, pitch driver.Pitch, src driver.Host, o driver.Order) (driver.Event, error) {
	c := q.begin("WriteImage", o)
	return c.end(q.Queue.WriteImage(c.use(image, trace.Write, trace.Pixels(origin, region)), origin, region, pitch, src, c.order))
}

func (q *queue) CopyImage(src, dst driver.Mem, srcOrigin, dstOrigin, region [3]uint64, o driver.Order) (driver.Event, error) {
	c := q.begin("CopyImage", o)
	src, dst = c.use(src, trace.Read, trace.Pixels(srcOrigin, region)), c.use(dst, trace.Write, trace.Pixels(dstOrigin, region))
	return c.end(q.Queue.CopyImage(src, dst, srcOrigin, dstOrigin, region, c.order))
}

func (q *queue) FillImage(image driver.Mem, color [4]uint32, origin, region [3]uint64, o driver.Order) (driver.Event, error) {
	c := q.begin("FillImage", o)
	return c.end(q.Queue.FillImage(c.use(image, trace.Write, trace.Pixels(origin, region)), color, origin, region, c.order))
}

func (q *queue) CopyImageToBuffer(image, buffer driver.Mem, origin, region [3]uint64, offset uint64, o driver.Order) (driver.Event, error) {
	c := q.begin("CopyImageToBuffer", o)
	c.TouchAcross(handleOf(image), handleOf(buffer), trace.Read, trace.Pixels(origin, region), offset)
	return c.end(q.Queue.CopyImageToBuffer(Unwrap(image), Unwrap(buffer), origin, region, offset, c.order))
}

func (q *queue) CopyBufferToImage(buffer, image driver.Mem, offset uint64, origin, region [3]uint64, o driver.Order) (driver.Event, error) {
	c := q.begin("CopyBufferToImage", o)
	c.TouchAcross(handleOf(image), handleOf(buffer), trace.Write, trace.Pixels(origin, region), offset)
	return c.end(q.Queue.CopyBufferToImage(Unwrap(buffer), Unwrap(image), offset, origin, region, c.order))
}

func (q *queue) mapArea(m driver.Mem, flags uint64, area trace.Area, o driver.Order,
	call func(driver.Order) (driver.Mapping, driver.Event, error)) (driver.Mapping, driver.Event, error) {
	c := q.begin("Map", o)
	mapping, e, err := call(c.order)
	if err == nil {
		c.Map(handleOf(m), uintptr(mapping.Pointer), flags, area)
	}
	e, err = c.end(e, err)
	return mapping, e, err
}

func (q *queue) MapBuffer(buffer driver.Mem, flags, offset, size uint64, o driver.Order) (driver.Mapping, driver.Event, error) {
	return q.mapArea(buffer, flags, trace.Span(offset, size), o, func(o driver.Order) (driver.Mapping, driver.Event, error) {
		return q.Queue.MapBuffer(Unwrap(buffer), flags, offset, size, o)
	})
}

func (q *queue) MapImage(image driver.Mem, flags uint64, origin, region [3]uint64, o driver.Order) (driver.Mapping, driver.Event, error) {
	return q.mapArea(image, flags, trace.Pixels(origin, region), o, func(o driver.Order) (driver.Mapping, driver.Event, error) {
		return q.Queue.MapImage(Unwrap(image), flags, origin, region, o)
	})
}

func (q *queue) Unmap(mem driver.Mem, pointer unsafe.Pointer, o driver.Order) (driver.Event, error) {
	c := q.begin("Unmap", o)
	c.Unmap(handleOf(mem), uintptr(pointer))
	return c.end(q.Queue.Unmap(Unwrap(mem), pointer, c.order))
}

func (q *queue) Migrate(mems []driver.Mem, flags uint64, o driver.Order) (driver.Event, error) {
	c := q.begin("Migrate", o)
	return c.end(q.Queue.Migrate(UnwrapAll(mems), flags, c.order))
}

func (q *queue) Launch(k driver.Kernel, r driver.Range, o driver.Order) (driver.Event, error) {
	c := q.begin("Launch", o)
	dims := min(max(r.Dims, 0), len(r.Global))
	global, local := r.Global[:dims], r.Local[:0]
	if r.HasLocal {
		local = r.Local[:dims]
	}
	defer release(c.launch(k, r.Offset[:dims], global, local))
	return c.end(q.Queue.Launch(Unwrap(k), r, c.order))
}

// launch describes a launch, and returns the reads that capture it if it is the one that was asked for.
func (c *command) launch(k driver.Kernel, offset, global, local []uint64) (reads []driver.Event) {
	kernel := handleOf(k)
	if c.Launch(kernel, global, local); c.q.handle == nil {
		return nil
	}
	if c.capture = c.q.t.Capture(kernel, offset, global, local); c.capture == nil {
		return nil
	}
	return c.readArguments()
}

func release(events []driver.Event) {
	for _, e := range events {
		e.Release()
	}
}

// readArguments puts reads of the captured buffers between the launch and its dependencies.
func (c *command) readArguments() (reads []driver.Event) {
	for i := range c.capture.Args {
		if arg := &c.capture.Args[i]; arg.Memory != nil {
			arg.Value = make([]byte, arg.Memory.Size)
			read, err := c.q.Queue.ReadBuffer(arg.Native.(driver.Mem), 0, arg.Memory.Size, driver.HostOf(arg.Value), driver.Order{Wait: c.order.Wait, Event: true})
			if err != nil {
				c.capture.Finish(err)
				c.capture = nil
				break
			}
			reads = append(reads, read)
		}
	}
	c.order.Wait = append(c.order.Wait, reads...)
	return reads
}

func (q *queue) Task(k driver.Kernel, o driver.Order) (driver.Event, error) {
	c := q.begin("Task", o)
	defer release(c.launch(k, nil, []uint64{1}, nil))
	return c.end(q.Queue.Task(Unwrap(k), c.order))
}

func (q *queue) Call(f driver.HostFunc, buffers []driver.Mem, o driver.Order) (driver.Event, error) {
	c := q.begin("Go function", o)
	c.Type = driver.COMMAND_NATIVE_KERNEL
	return c.end(q.Queue.Call(f, UnwrapAll(buffers), c.order))
}

func (q *queue) Marker(o driver.Order) (driver.Event, error) {
	c := q.begin("Marker", o)
	c.Type = driver.COMMAND_MARKER
	return c.end(q.Queue.Marker(c.order))
}

func (q *queue) Barrier(o driver.Order) (driver.Event, error) {
	c := q.begin("Barrier", o)
	c.Type = driver.COMMAND_BARRIER
	return c.end(q.Queue.Barrier(c.order))
}

func (q *queue) Replay(r driver.Recording, o driver.Order) (driver.Event, error) {
	c := q.begin("Replay", o)
	return c.end(q.Queue.(driver.Replayer).Replay(Unwrap(r), c.order))
}

func (q *queue) Record() (driver.Recording, error) {
	inner, err := q.Queue.(driver.Replayer).Record()
	if err != nil {
		return nil, err
	}
	return &recording{inner, q.t}, nil
}

type recording struct {
	driver.Recording
	t *tracer
}

func (r *recording) unwrap() any            { return r.Recording }
func (r *recording) Recorder() driver.Queue { return &queue{r.Recording.Recorder(), made{t: r.t}} }

func (r *recording) Replace(first int, with driver.Recording) error {
	return r.Recording.Replace(first, Unwrap(with))
}
