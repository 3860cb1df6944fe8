package core

import (
	"cmp"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/cpu/sanitize"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Memory is the host's anyway, so mapping copies nothing: it only takes its place
// in the queue, and is counted.

// MapBuffer implements driver.Queue.
func (q *Queue) MapBuffer(buffer driver.Mem, flags, offset, size uint64, o driver.Order) (driver.Mapping, driver.Event, error) {
	a, err := q.context.span(buffer, offset, size, "buffer")
	if err != nil {
		return driver.Mapping{}, nil, err
	}
	return q.mapArea(driver.COMMAND_MAP_BUFFER, &a, size, flags, &o)
}

// MapImage implements driver.Queue.
func (q *Queue) MapImage(image driver.Mem, flags uint64, origin, region [3]uint64, o driver.Order) (driver.Mapping, driver.Event, error) {
	a, region, err := q.context.pixels(image, origin, region, "image")
	if err != nil {
		return driver.Mapping{}, nil, err
	}
	size := extent(region, a.pitch)
	a.pitch = a.mem.image.reportedPitch()
	return q.mapArea(driver.COMMAND_MAP_IMAGE, &a, size, flags, &o)
}

func checkMapping(flags, size uint64) error {
	if size == 0 {
		return driver.Errorf(driver.INVALID_VALUE, "a mapping cannot be empty")
	}
	if flags > driver.MAP_READ|driver.MAP_WRITE && flags != driver.MAP_WRITE_INVALIDATE_REGION {
		return driver.Errorf(driver.INVALID_VALUE, "%#x is not a valid set of mapping flags", flags)
	}
	return nil
}

func (m *Mem) checkMapAccess(flags uint64) error {
	var forbidding uint64
	if flags&driver.MAP_READ != 0 {
		forbidding |= noHostRead
	}
	if flags&^driver.MAP_READ != 0 {
		forbidding |= noHostWrite
	}
	return m.checkHostAccess(forbidding)
}

func (q *Queue) mapArea(kind uint32, a *area, size, flags uint64, o *driver.Order) (driver.Mapping, driver.Event, error) {
	if err := cmp.Or(checkMapping(flags, size), a.mem.checkMapAccess(flags)); err != nil {
		return driver.Mapping{}, nil, err
	}
	e, err := q.signal(kind, 0, o, a.mem)
	if err != nil {
		return driver.Mapping{}, nil, err
	}
	a.mem.mappings().addMap(a.start)
	a.mem.noteMapping(a.start, size, flags)
	return driver.Mapping{Host: driver.Host{Pointer: a.start, Size: size}, Pitch: a.pitch}, e, nil
}

// Unmap implements driver.Queue.
func (q *Queue) Unmap(mem driver.Mem, pointer unsafe.Pointer, o driver.Order) (driver.Event, error) {
	m, err := q.context.own(mem, "object")
	if err != nil {
		return nil, err
	}
	if !m.mappings().removeMap(pointer) {
		return nil, driver.Errorf(driver.INVALID_VALUE, "%p is not a mapping of this object, or has been unmapped", pointer)
	}
	e, err := q.signal(driver.COMMAND_UNMAP_MEM_OBJECT, 0, &o, m)
	if err != nil {
		m.mappings().addMap(pointer)
	} else {
		m.forgetMapping(pointer)
	}
	return e, err
}

// mappings counts maps by pointer. Most objects have one at a time, which needs no table.
type mappings struct {
	mu     sync.Mutex
	single unsafe.Pointer
	more   map[unsafe.Pointer]uint32
	count  uint32
	// regions holds, for the sanitizer, those of a buffer and its sub-buffers.
	regions []sanitize.Mapping
}

func (m *Mem) mappings() *mappings {
	if m.maps.Load() == nil {
		m.maps.CompareAndSwap(nil, new(mappings))
	}
	return m.maps.Load()
}

func (m *mappings) addMap(p unsafe.Pointer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.count++
	if m.single == nil {
		m.single = p
		return
	}
	if m.more == nil {
		m.more = map[unsafe.Pointer]uint32{}
	}
	m.more[p]++
}

func (m *mappings) removeMap(p unsafe.Pointer) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case p != nil && p == m.single:
		m.single = nil
	case m.more[p] == 0:
		return false
	case m.more[p] == 1:
		delete(m.more, p)
	default:
		m.more[p]--
	}
	m.count--
	return true
}

func (m *mappings) mapCount() uint32 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.count
}
