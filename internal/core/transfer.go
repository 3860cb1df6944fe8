package core

import (
	"cmp"
	"math/bits"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// maxPattern is the size of the largest type of OpenCL C.
const maxPattern = 128

var errOverlap = driver.Errorf(driver.MEM_COPY_OVERLAP, "the source and destination of the copy overlap")

// move enqueues a copy from src, or a fill with pattern if there is one.
func (q *Queue) move(kind uint32, dst, src *area, pattern []byte, region *[3]uint64, o *driver.Order) (driver.Event, error) {
	if dst.mem != nil && src.mem != nil && region[0] != 0 && overlap(dst, src, region) {
		return nil, errOverlap
	}
	const rowOverhead = 32 // in bytes that take as long
	load := (region[0] + rowOverhead) * region[1] * region[2]
	c, err := q.begin(kind, o, sched.Bounded, time.Duration(float64(load)*q.device.description.NanosPerByte))
	if err != nil {
		return nil, err
	}
	if dst.mem != nil {
		c.hold(dst.mem)
	}
	if src.mem != nil {
		c.hold(src.mem)
	}
	if region[0] != 0 {
		t := &c.transfer
		t.Dst, t.DstPitch, t.Src, t.SrcPitch = dst.start, dst.pitch, src.start, src.pitch
		t.Region[0], t.Region[1], t.Region[2] = region[0], region[1], region[2]
		t.Pattern, t.Units = c.capture(pattern), q.device.units
	}
	return q.commit(c, o)
}

// span finds a range of a buffer.
func (c *Context) span(buffer driver.Mem, offset, size uint64, role string) (area, error) {
	m, err := c.ownBuffer(buffer, role)
	if err != nil {
		return area{}, err
	}
	if err := m.checkRange("range", offset, size); err != nil {
		return area{}, err
	}
	if size == 0 {
		offset = 0 // so as not to point past the end
	}
	return area{mem: m, start: unsafe.Add(m.data, offset)}, nil
}

// rect finds a rectangle of a buffer.
func (c *Context) rect(buffer driver.Mem, r driver.Rect, region [3]uint64, role string) (area, error) {
	m, err := c.ownBuffer(buffer, role)
	if err != nil {
		return area{}, err
	}
	a, err := placeRect(driver.Host{Pointer: m.data, Size: m.size}, r, region, role)
	a.mem = m
	return a, err
}

// exchange enqueues a read from the device's area into the host's, or a write the other way.
func (q *Queue) exchange(kind uint32, device, host *area, region *[3]uint64, o *driver.Order) (driver.Event, error) {
	dst, src, forbidding := device, host, uint64(noHostWrite)
	if kind == driver.COMMAND_READ_BUFFER || kind == driver.COMMAND_READ_BUFFER_RECT || kind == driver.COMMAND_READ_IMAGE {
		dst, src, forbidding = host, device, noHostRead
	}
	if err := device.mem.checkHostAccess(forbidding); err != nil {
		return nil, err
	}
	return q.move(kind, dst, src, nil, region, o)
}

func (q *Queue) exchangeSpan(kind uint32, buffer driver.Mem, offset, size uint64, host driver.Host, o *driver.Order) (driver.Event, error) {
	a, err := q.context.span(buffer, offset, size, "buffer")
	if err == nil {
		err = checkHost(host, size, driver.INVALID_VALUE)
	}
	if err != nil {
		return nil, err
	}
	return q.exchange(kind, &a, &area{start: host.Pointer}, &[3]uint64{size, 1, 1}, o)
}

// ReadBuffer implements driver.Queue.
func (q *Queue) ReadBuffer(buffer driver.Mem, offset, size uint64, dst driver.Host, o driver.Order) (driver.Event, error) {
	return q.exchangeSpan(driver.COMMAND_READ_BUFFER, buffer, offset, size, dst, &o)
}

// WriteBuffer implements driver.Queue.
func (q *Queue) WriteBuffer(buffer driver.Mem, offset, size uint64, src driver.Host, o driver.Order) (driver.Event, error) {
	return q.exchangeSpan(driver.COMMAND_WRITE_BUFFER, buffer, offset, size, src, &o)
}

// CopyBuffer implements driver.Queue.
func (q *Queue) CopyBuffer(src, dst driver.Mem, srcOffset, dstOffset, size uint64, o driver.Order) (driver.Event, error) {
	from, err := q.context.span(src, srcOffset, size, "source")
	if err != nil {
		return nil, err
	}
	to, err := q.context.span(dst, dstOffset, size, "destination")
	if err != nil {
		return nil, err
	}
	return q.move(driver.COMMAND_COPY_BUFFER, &to, &from, nil, &[3]uint64{size, 1, 1}, &o)
}

// checkPattern judges a fill of size bytes from start, which errors call by name.
func checkPattern(pattern []byte, name string, start, size uint64) error {
	switch n := uint64(len(pattern)); {
	case n > maxPattern || bits.OnesCount64(n) != 1:
		return driver.Errorf(driver.INVALID_VALUE, "a pattern's size is a power of two up to %d bytes, not %d", maxPattern, n)
	case (start|size)&(n-1) != 0:
		return driver.Errorf(driver.INVALID_VALUE, "the %s %d and size %d must be multiples of the pattern's %d bytes", name, start, size, n)
	}
	return nil
}

// FillBuffer implements driver.Queue.
func (q *Queue) FillBuffer(buffer driver.Mem, pattern []byte, offset, size uint64, o driver.Order) (driver.Event, error) {
	to, err := q.context.span(buffer, offset, size, "buffer")
	if err == nil {
		err = checkPattern(pattern, "offset", offset, size)
	}
	if err != nil {
		return nil, err
	}
	return q.move(driver.COMMAND_FILL_BUFFER, &to, &area{}, pattern, &[3]uint64{size, 1, 1}, &o)
}

func (q *Queue) exchangeRect(kind uint32, buffer driver.Mem, inBuffer, inHost driver.Rect, region [3]uint64, host driver.Host, o *driver.Order) (driver.Event, error) {
	onDevice, err := q.context.rect(buffer, inBuffer, region, "buffer")
	onHost, hostErr := placeRect(host, inHost, region, "host memory")
	if err = cmp.Or(err, hostErr); err != nil {
		return nil, err
	}
	return q.exchange(kind, &onDevice, &onHost, &region, o)
}

// ReadRect implements driver.Queue.
func (q *Queue) ReadRect(buffer driver.Mem, inBuffer, inHost driver.Rect, region [3]uint64, dst driver.Host, o driver.Order) (driver.Event, error) {
	return q.exchangeRect(driver.COMMAND_READ_BUFFER_RECT, buffer, inBuffer, inHost, region, dst, &o)
}

// WriteRect implements driver.Queue.
func (q *Queue) WriteRect(buffer driver.Mem, inBuffer, inHost driver.Rect, region [3]uint64, src driver.Host, o driver.Order) (driver.Event, error) {
	return q.exchangeRect(driver.COMMAND_WRITE_BUFFER_RECT, buffer, inBuffer, inHost, region, src, &o)
}

// CopyRect implements driver.Queue.
func (q *Queue) CopyRect(src, dst driver.Mem, inSrc, inDst driver.Rect, region [3]uint64, o driver.Order) (driver.Event, error) {
	from, err := q.context.rect(src, inSrc, region, "source")
	to, dstErr := q.context.rect(dst, inDst, region, "destination")
	if err = cmp.Or(err, dstErr); err != nil {
		return nil, err
	}
	if from.mem == to.mem && from.pitch.Row != to.pitch.Row && from.pitch.Slice != to.pitch.Slice {
		return nil, driver.Errorf(driver.INVALID_VALUE, "a copy within one buffer cannot change both pitches, from %v to %v", from.pitch, to.pitch)
	}
	return q.move(driver.COMMAND_COPY_BUFFER_RECT, &to, &from, nil, &region, &o)
}

func checkMigration(count int, flags uint64) error {
	if count == 0 {
		return driver.Errorf(driver.INVALID_VALUE, "there is nothing to migrate")
	}
	if flags&^(driver.MIGRATE_MEM_OBJECT_HOST|driver.MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0 {
		return driver.Errorf(driver.INVALID_VALUE, "%#x is not a set of migration flags", flags)
	}
	return nil
}

// Migrate implements driver.Queue. All devices share the host's memory, so nothing moves.
func (q *Queue) Migrate(mems []driver.Mem, flags uint64, o driver.Order) (driver.Event, error) {
	if err := checkMigration(len(mems), flags); err != nil {
		return nil, err
	}
	own, err := ownAll(mems, q.context.own)
	if err != nil {
		return nil, err
	}
	return q.signal(driver.COMMAND_MIGRATE_MEM_OBJECTS, 0, &o, own...)
}

func ownAll(mems []driver.Mem, check func(driver.Mem, string) (*Mem, error)) (own []*Mem, err error) {
	own = make([]*Mem, len(mems))
	for i, mem := range mems {
		if own[i], err = check(mem, "object"); err != nil {
			return nil, inList(i, err)
		}
	}
	return own, nil
}

func inList(i int, err error) error {
	return driver.Errorf(driver.CodeOf(err), "entry %d of the list: %w", i, err)
}
