package cl

import (
	"reflect"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Buffer is an array in a device's memory. T is a number, or an array or struct
// of them. Offsets and lengths count elements.
type Buffer[T any] struct {
	_ [0]T // without this, Go would convert a *Buffer of one type to any other
	memory
}

// base returns a memory that every call refuses if b is nil.
func (b *Buffer[T]) base() *memory {
	if b == nil {
		return &noMemory
	}
	return &b.memory
}

var noMemory memory

func (*Buffer[T]) argumentType() (abi.ArgKind, reflect.Type) {
	return abi.ArgGlobal, reflect.TypeFor[T]()
}

// NewBuffer makes a buffer of n zeros.
func NewBuffer[T any](d *Device, n int, access ...Access) (*Buffer[T], error) {
	return newBuffer[T](d, "NewBuffer", n, union(access), 0, nil)
}

// Upload makes a buffer that starts as a copy of data.
func Upload[T any](d *Device, data []T, access ...Access) (*Buffer[T], error) {
	return newBuffer(d, "Upload", len(data), union(access), driver.MEM_COPY_HOST_PTR, data)
}

// Wrap makes a buffer whose memory is data itself. The built-in device copies
// nothing, so data holds a command's results as soon as it has completed. For any
// device, Map or Read into data itself is what brings it up to date.
// Leave data alone while a command is using the buffer.
func Wrap[T any](d *Device, data []T, access ...Access) (*Buffer[T], error) {
	return newBuffer(d, "Wrap", len(data), union(access), driver.MEM_USE_HOST_PTR, data)
}

func newBuffer[T any](d *Device, op string, n int, access, hostFlag uint64, data []T) (*Buffer[T], error) {
	return with(d.context, op, func(context driver.Context) (*Buffer[T], error) {
		unit, err := elementSize[T]()
		if err != nil {
			return nil, err
		}
		var c call
		size, host := c.scale("the length", n, unit), driver.HostOf(data)
		if c.err != nil {
			return nil, c.err
		}
		if n == 0 { // OpenCL has no empty buffer, so this one has a byte that nothing reaches
			size, host, hostFlag = 1, driver.Host{}, 0
		}
		var address uint64
		mem, err := allocate(size, func() (mem driver.Mem, err error) {
			mem, address, err = makeBuffer(context, access|hostFlag, size, host)
			return mem, err
		})
		if err != nil {
			return nil, err
		}
		b := &Buffer[T]{memory: newMemory(mem, bufferClass, n, unit)}
		if b.address = address; hostFlag == driver.MEM_USE_HOST_PTR {
			b.host = host.Pointer
		}
		return b, nil
	})
}

// Len is the number of elements.
func (b *Buffer[T]) Len() int { return b.base().length }

// Sub returns a buffer that shares n elements of b, from offset on. In bytes,
// offset must be a multiple of DeviceInfo.Alignment. b must not itself be a sub-buffer.
func (b *Buffer[T]) Sub(offset, n int, access ...Access) (*Buffer[T], error) {
	return with(b.handle, "Buffer.Sub", func(parent driver.Mem) (sub *Buffer[T], err error) {
		var c call
		origin, size := c.span(&b.memory, offset, n)
		if c.err != nil {
			return nil, c.err
		}
		mem := parent
		if n == 0 {
			parent.Retain()
		} else if mem, err = parent.SubBuffer(union(access), origin, size); err != nil {
			return nil, err
		}
		sub = &Buffer[T]{memory: newMemory(mem, bufferClass, n, b.unit)}
		if b.host != nil && n > 0 {
			sub.host = unsafe.Add(b.host, origin)
		}
		if b.address != 0 {
			sub.address = b.address + origin
		}
		return sub, nil
	})
}

// Reinterpret returns a view of b's bytes as elements of another type. Each of the two is closed separately.
func Reinterpret[To, From any](b *Buffer[From]) (*Buffer[To], error) {
	return with(b.base().handle, "Reinterpret", func(mem driver.Mem) (*Buffer[To], error) {
		view := new(Buffer[To])
		if err := view.adopt(mem, b.length*b.unit); err != nil {
			return nil, err
		}
		mem.Retain()
		view.address = b.address
		if uintptr(b.host)%uintptr(reflect.TypeFor[To]().Align()) == 0 { // or Go could not use it in place
			view.host = b.host
		}
		return view, nil
	})
}

// adopt makes a zero buffer take over a reference to memory of so many bytes.
func (b *Buffer[T]) adopt(mem driver.Mem, size int) error {
	unit, err := elementSize[T]()
	if err != nil {
		return err
	}
	if size%unit != 0 {
		return invalid("%d bytes are not a whole number of %s, which takes %d", size, reflect.TypeFor[T](), unit)
	}
	b.memory = newMemory(mem, bufferClass, size/unit, unit)
	return nil
}

// span converts some elements of a buffer to bytes. It checks them here, where
// the message can count as the caller does, and where a buffer may be empty.
func (c *call) span(m *memory, offset, n int) (origin, size uint64) {
	if offset < 0 || n < 0 || n > m.length || offset > m.length-n {
		c.fail(invalid("%d elements at offset %d are outside a buffer of %d", n, offset, m.length))
	}
	return uint64(offset * m.unit), uint64(n * m.unit)
}
