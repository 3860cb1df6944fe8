package cl

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Access limits what kernels may do with memory. By default they may read and write.
type Access uint64

// The limits.
const (
	ReadOnly  Access = driver.MEM_READ_ONLY
	WriteOnly Access = driver.MEM_WRITE_ONLY
)

// Memory is a *Buffer or an *Image.
type Memory interface {
	Close() error
	base() *memory
}

// memory is what buffers and images share. It is at offset 0 in both.
type memory struct {
	handle  *handle
	mem     driver.Mem
	length  int            // in elements or pixels
	unit    int            // the size of one
	host    unsafe.Pointer // the Go slice that backs it, if one does
	staging *staging
	address uint64 // where kernels see it, if it is Shared
}

func newMemory(mem driver.Mem, c *class, length, unit int) memory {
	return memory{handle: newHandle(mem, c), mem: mem, length: length, unit: unit, staging: stagingFor(length * unit)}
}

// elementSize returns the size of a T, if a device can hold them.
func elementSize[T any]() (int, error) {
	t := reflect.TypeFor[T]()
	if err := checkPlain(t, t.String()); err != nil {
		return 0, invalid("%w", err)
	}
	if t.Size() == 0 {
		return 0, invalid("%s has no size", t)
	}
	return int(t.Size()), nil
}

// allocate calls create, collecting forgotten memory first if that is due, and again if it fails for want of any.
func allocate(size uint64, create func() (driver.Mem, error)) (driver.Mem, error) {
	devicePacer.makeRoom()
	mem, err := create()
	if errors.Is(err, driver.MEM_OBJECT_ALLOCATION_FAILURE) || errors.Is(err, driver.OUT_OF_HOST_MEMORY) {
		devicePacer.collect()
		mem, err = create()
	}
	if err == nil && size > maxUnpaced {
		devicePacer.allocated(size)
		mem.OnDestroy(func() { devicePacer.freed(size) })
	}
	return mem, err
}

// Close frees the memory once no pending command, sub-buffer or view needs it.
func (m *memory) Close() error { return m.handle.close() }

// OnFree calls f when the memory is freed, after which the device no longer
// touches a slice that it wraps. f must not block. The latest runs first.
func (m *memory) OnFree(f func()) error {
	_, err := with(m.handle, "OnFree", func(mem driver.Mem) (struct{}, error) {
		if f == nil {
			return struct{}{}, invalid("the function is nil")
		}
		mem.OnDestroy(f)
		return struct{}{}, nil
	})
	return err
}

// Migration says how Migrate moves memory. The default is to the queue's device, contents and all.
type Migration uint64

// The migrations.
const (
	ToDevice       Migration = 0
	ToHost         Migration = driver.MIGRATE_MEM_OBJECT_HOST
	WithoutContent Migration = driver.MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED
)

// Migrate enqueues a move of memory ahead of its use. It is only ever a matter of speed.
func (q *Queue) Migrate(how Migration, memories ...Memory) (Event, error) {
	c := q.begin("Migrate")
	if c.useAll(memories); c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.Migrate(c.mems, uint64(how), c.order))
}
