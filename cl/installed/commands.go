package installed

import (
	"context"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// Each of these tries its command on the twins, and then enqueues it.

var unordered driver.Order

func refusal[T any](_ T, err error) error { return err }

func at(x uint64) driver.Rect   { return driver.Rect{Origin: [3]uint64{x}} }
func row(size uint64) [3]uint64 { return [3]uint64{size, 1, 1} }

// transfer enqueues c, unless the twins refused it.
func (q *queue) transfer(refused error, src, dst driver.Mem, c *command, o *driver.Order) (driver.Event, error) {
	if refused != nil {
		return nil, refused
	}
	c.src, _ = src.(*mem)
	c.dst, _ = dst.(*mem)
	return q.enqueue(c, o)
}

// exchange reads or writes a range of a buffer.
func (q *queue) exchange(e entry, c *command, m *mem, offset uint64, o *driver.Order) (driver.Event, error) {
	size, host := c.region[0], c.host
	if !q.context.stages(size) || q.recording != nil {
		return q.enqueue(c, o)
	}
	return q.host(c, o, func(ctx context.Context) error {
		return q.context.move(e, m, offset, unsafe.Slice((*byte)(host), size), ctx.Done())
	})
}

func (q *queue) ReadBuffer(buffer driver.Mem, offset, size uint64, dst driver.Host, o driver.Order) (driver.Event, error) {
	if _, err := q.rules.ReadBuffer(twin(buffer), offset, size, dst, unordered); err != nil {
		return nil, err
	}
	c := command{kind: driver.COMMAND_READ_BUFFER, src: buffer.(*mem), host: dst.Pointer, from: at(offset), region: row(size)}
	return q.exchange(clEnqueueReadBuffer, &c, c.src, offset, &o)
}

func (q *queue) WriteBuffer(buffer driver.Mem, offset, size uint64, src driver.Host, o driver.Order) (driver.Event, error) {
	if _, err := q.rules.WriteBuffer(twin(buffer), offset, size, src, unordered); err != nil {
		return nil, err
	}
	c := command{kind: driver.COMMAND_WRITE_BUFFER, dst: buffer.(*mem), host: src.Pointer, to: at(offset), region: row(size)}
	return q.exchange(clEnqueueWriteBuffer, &c, c.dst, offset, &o)
}

func (q *queue) CopyBuffer(src, dst driver.Mem, srcOffset, dstOffset, size uint64, o driver.Order) (driver.Event, error) {
	return q.transfer(refusal(q.rules.CopyBuffer(twin(src), twin(dst), srcOffset, dstOffset, size, unordered)), src, dst,
		&command{kind: driver.COMMAND_COPY_BUFFER, from: at(srcOffset), to: at(dstOffset), region: row(size)}, &o)
}

func (q *queue) FillBuffer(buffer driver.Mem, pattern []byte, offset, size uint64, o driver.Order) (driver.Event, error) {
	return q.transfer(refusal(q.rules.FillBuffer(twin(buffer), pattern, offset, size, unordered)), nil, buffer,
		&command{kind: driver.COMMAND_FILL_BUFFER, pattern: pattern, to: at(offset), region: row(size)}, &o)
}

func (q *queue) ReadRect(buffer driver.Mem, inBuffer, inHost driver.Rect, region [3]uint64, dst driver.Host, o driver.Order) (driver.Event, error) {
	return q.transfer(refusal(q.rules.ReadRect(twin(buffer), inBuffer, inHost, region, dst, unordered)), buffer, nil,
		&command{kind: driver.COMMAND_READ_BUFFER_RECT, host: dst.Pointer, from: inBuffer, to: inHost, region: region}, &o)
}

func (q *queue) WriteRect(buffer driver.Mem, inBuffer, inHost driver.Rect, region [3]uint64, src driver.Host, o driver.Order) (driver.Event, error) {
	return q.transfer(refusal(q.rules.WriteRect(twin(buffer), inBuffer, inHost, region, src, unordered)), nil, buffer,
		&command{kind: driver.COMMAND_WRITE_BUFFER_RECT, host: src.Pointer, from: inHost, to: inBuffer, region: region}, &o)
}

func (q *queue) CopyRect(src, dst driver.Mem, inSrc, inDst driver.Rect, region [3]uint64, o driver.Order) (driver.Event, error) {
	return q.transfer(refusal(q.rules.CopyRect(twin(src), twin(dst), inSrc, inDst, region, unordered)), src, dst,
		&command{kind: driver.COMMAND_COPY_BUFFER_RECT, from: inSrc, to: inDst, region: region}, &o)
}

func (q *queue) ReadImage(image driver.Mem, origin, region [3]uint64, pitch driver.Pitch, dst driver.Host, o driver.Order) (driver.Event, error) {
	return q.transfer(refusal(q.rules.ReadImage(twin(image), origin, region, pitch, dst, unordered)), image, nil,
		&command{kind: driver.COMMAND_READ_IMAGE, host: dst.Pointer, from: driver.Rect{Origin: origin}, to: driver.Rect{Pitch: pitch}, region: region}, &o)
}

func (q *queue) WriteImage(image driver.Mem, origin, region [3]uint64, pitch driver.Pitch, src driver.Host, o driver.Order) (driver.Event, error) {
	return q.transfer(refusal(q.rules.WriteImage(twin(image), origin, region, pitch, src, unordered)), nil, image,
		&command{kind: driver.COMMAND_WRITE_IMAGE, host: src.Pointer, from: driver.Rect{Pitch: pitch}, to: driver.Rect{Origin: origin}, region: region}, &o)
}

func (q *queue) CopyImage(src, dst driver.Mem, srcOrigin, dstOrigin, region [3]uint64, o driver.Order) (driver.Event, error) {
	return q.transfer(refusal(q.rules.CopyImage(twin(src), twin(dst), srcOrigin, dstOrigin, region, unordered)), src, dst,
		&command{kind: driver.COMMAND_COPY_IMAGE, from: driver.Rect{Origin: srcOrigin}, to: driver.Rect{Origin: dstOrigin}, region: region}, &o)
}

func (q *queue) FillImage(image driver.Mem, color [4]uint32, origin, region [3]uint64, o driver.Order) (driver.Event, error) {
	pattern := unsafe.Slice((*byte)(unsafe.Pointer(&color)), unsafe.Sizeof(color))
	return q.transfer(refusal(q.rules.FillImage(twin(image), color, origin, region, unordered)), nil, image,
		&command{kind: driver.COMMAND_FILL_IMAGE, pattern: pattern, to: driver.Rect{Origin: origin}, region: region}, &o)
}

func (q *queue) CopyImageToBuffer(image, buffer driver.Mem, origin, region [3]uint64, offset uint64, o driver.Order) (driver.Event, error) {
	return q.transfer(refusal(q.rules.CopyImageToBuffer(twin(image), twin(buffer), origin, region, offset, unordered)), image, buffer,
		&command{kind: driver.COMMAND_COPY_IMAGE_TO_BUFFER, from: driver.Rect{Origin: origin}, to: at(offset), region: region}, &o)
}

func (q *queue) CopyBufferToImage(buffer, image driver.Mem, offset uint64, origin, region [3]uint64, o driver.Order) (driver.Event, error) {
	return q.transfer(refusal(q.rules.CopyBufferToImage(twin(buffer), twin(image), offset, origin, region, unordered)), buffer, image,
		&command{kind: driver.COMMAND_COPY_BUFFER_TO_IMAGE, from: at(offset), to: driver.Rect{Origin: origin}, region: region}, &o)
}

// errNoMapping is never seen through package cl, which maps by reading and writing so that a slice cannot dangle.
var errNoMapping = driver.Errorf(driver.INVALID_OPERATION, "an installed driver's own memory is not handed out")

func (*queue) MapBuffer(driver.Mem, uint64, uint64, uint64, driver.Order) (driver.Mapping, driver.Event, error) {
	return driver.Mapping{}, nil, errNoMapping
}

func (*queue) MapImage(driver.Mem, uint64, [3]uint64, [3]uint64, driver.Order) (driver.Mapping, driver.Event, error) {
	return driver.Mapping{}, nil, errNoMapping
}

func (*queue) Unmap(driver.Mem, unsafe.Pointer, driver.Order) (driver.Event, error) {
	return nil, errNoMapping
}

// own checks that some memory objects are the context's.
func (c *clContext) own(objects []driver.Mem) ([]*mem, error) {
	mems := make([]*mem, len(objects))
	for i, object := range objects {
		if mems[i], _ = object.(*mem); mems[i] == nil || mems[i].context != c {
			return nil, driver.Errorf(driver.INVALID_CONTEXT, "entry %d of the list belongs to another context", i)
		}
	}
	return mems, nil
}

func (q *queue) Migrate(objects []driver.Mem, flags uint64, o driver.Order) (driver.Event, error) {
	twins := make([]driver.Mem, len(objects))
	for i, object := range objects {
		twins[i] = twin(object)
	}
	mems, _ := q.context.own(objects) // the twins refuse whatever this does
	return q.transfer(refusal(q.rules.Migrate(twins, flags, unordered)), nil, nil,
		&command{kind: driver.COMMAND_MIGRATE_MEM_OBJECTS, mems: mems, migration: flags}, &o)
}

func (q *queue) signal(kind uint32, flags sched.Flags, o *driver.Order) (driver.Event, error) {
	if len(o.Wait) == 0 {
		flags |= sched.AfterAll
	}
	return q.enqueue(&command{kind: kind, flags: flags}, o)
}

func (q *queue) Marker(o driver.Order) (driver.Event, error) {
	return q.signal(driver.COMMAND_MARKER, 0, &o)
}

func (q *queue) Barrier(o driver.Order) (driver.Event, error) {
	return q.signal(driver.COMMAND_BARRIER, sched.Barrier, &o)
}
