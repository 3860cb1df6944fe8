package core

import (
	"cmp"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

const (
	kernelAccess = driver.MEM_READ_WRITE | driver.MEM_READ_ONLY | driver.MEM_WRITE_ONLY
	hostAccess   = driver.MEM_HOST_READ_ONLY | driver.MEM_HOST_WRITE_ONLY | driver.MEM_HOST_NO_ACCESS
	hostPointer  = driver.MEM_USE_HOST_PTR | driver.MEM_ALLOC_HOST_PTR | driver.MEM_COPY_HOST_PTR

	// The flags that forbid the host to read, and to write.
	noHostRead  = driver.MEM_HOST_WRITE_ONLY | driver.MEM_HOST_NO_ACCESS
	noHostWrite = driver.MEM_HOST_READ_ONLY | driver.MEM_HOST_NO_ACCESS
)

// Mem implements driver.Mem.
type Mem struct {
	object
	destructors
	context *Context
	data    unsafe.Pointer
	size    uint64
	flags   uint64
	parent  *Mem   // of a sub-buffer, or the buffer of an image
	image   *image // nil for a buffer
	role    memRole
	listed  bool                     // it was made with a list of properties, necessarily empty
	life    uint32                   // how often it has been revived, by which a kernel tells that an argument is gone
	maps    atomic.Pointer[mappings] // nil until it is first needed
}

// memRole says how a buffer takes part in shared virtual memory.
type memRole uint8

const (
	unshared     memRole = iota
	sharedBuffer         // kernels and the host may exchange pointers into it
	allocation           // of AllocateSVM, which holds no reference to its context
)

func checkMemFlags(flags uint64) error {
	switch {
	case flags&^(kernelAccess|hostAccess|hostPointer) != 0:
		return driver.Errorf(driver.INVALID_VALUE, "%#x is not a memory flag", flags&^(kernelAccess|hostAccess|hostPointer))
	case bits.OnesCount64(flags&kernelAccess) > 1, bits.OnesCount64(flags&hostAccess) > 1,
		flags&driver.MEM_USE_HOST_PTR != 0 && flags&hostPointer != driver.MEM_USE_HOST_PTR:
		return driver.Errorf(driver.INVALID_VALUE, "the memory flags %#x contradict each other", flags)
	}
	return nil
}

func checkHostPointer(flags uint64, host driver.Host) error {
	wanted := flags&(driver.MEM_USE_HOST_PTR|driver.MEM_COPY_HOST_PTR) != 0
	if wanted != (host.Pointer != nil) {
		return driver.Errorf(driver.INVALID_HOST_PTR, "host memory must be given exactly when the flags say to use or copy it")
	}
	return nil
}

// checkHost judges host memory of which size bytes will be touched.
func checkHost(host driver.Host, size uint64, code driver.Code) error {
	switch {
	case size == 0:
	case host.Pointer == nil:
		return driver.Errorf(code, "the host pointer is null")
	case size > host.Size || size > uint64(^uintptr(host.Pointer)):
		return driver.Errorf(code, "%d bytes are more than the host memory has (%d)", size, host.Size)
	}
	return nil
}

// newMem makes an object on host memory, or else on new memory that the caller fills if the flags say to copy.
func (c *Context) newMem(flags, size uint64, host driver.Host) (*Mem, error) {
	data := host.Pointer
	if flags&driver.MEM_USE_HOST_PTR == 0 {
		if m := c.revive(flags, size); m != nil {
			c.Retain()
			return m, nil
		}
		var err error
		if data, err = c.backend.Allocate(size, flags&driver.MEM_COPY_HOST_PTR == 0); err != nil {
			return nil, driver.Errorf(driver.MEM_OBJECT_ALLOCATION_FAILURE, "%w", err)
		}
	}
	c.Retain()
	return &Mem{context: c, data: data, size: size, flags: flags}, nil
}

func (c *Context) checkBufferSize(size uint64) error {
	if size == 0 || size > c.maxAllocation {
		return driver.Errorf(driver.INVALID_BUFFER_SIZE, "a buffer has from 1 to %d bytes, not %d", c.maxAllocation, size)
	}
	return nil
}

// NewBuffer implements driver.Context.
func (c *Context) NewBuffer(flags, size uint64, host driver.Host) (driver.Mem, error) {
	err := checkMemFlags(flags)
	if err == nil {
		err = c.checkBufferSize(size)
	}
	if err == nil {
		err = checkHostPointer(flags, host)
	}
	var shared *Mem
	if err == nil && host.Pointer != nil {
		shared, err = c.svm.find(host.Pointer), checkHost(host, size, driver.INVALID_HOST_PTR)
	}
	if shared != nil && size > shared.size-shared.offsetOf(host.Pointer) {
		err = driver.Errorf(driver.INVALID_BUFFER_SIZE, "%d bytes run past the shared memory, which has %d", size, shared.size)
	}
	if err != nil {
		return nil, err
	}
	m, err := c.newMem(flags, size, host)
	if err != nil {
		return nil, err
	}
	if flags&driver.MEM_COPY_HOST_PTR != 0 {
		m.initialise(host.Pointer, driver.Pitch{}, driver.Pitch{}, [3]uint64{size, 1, 1})
	} else if shared != nil && shared.TryRetain() {
		m.role = sharedBuffer
		m.OnDestroy(shared.Release)
	}
	return m, nil
}

// initialise copies host memory into a new object.
func (m *Mem) initialise(src unsafe.Pointer, srcPitch, pitch driver.Pitch, region [3]uint64) {
	if region[0] == m.size && m.size <= 64<<10 { // not worth describing to the backend
		copy(m.bytes(), bytesAt(driver.Host{Pointer: src, Size: m.size}))
		return
	}
	m.context.backend.Transfer(&Transfer{
		Dst: m.data, Src: src, DstPitch: pitch, SrcPitch: srcPitch, Region: region, Units: m.context.devices[0].units,
	})
}

// WithMemProperties makes a buffer or image by create, if it accepts the list of
// properties, which has its terminator.
func WithMemProperties(list []uint64, create func() (driver.Mem, error)) (driver.Mem, error) {
	if err := parseProperties(list, driver.INVALID_PROPERTY, func(_, _ uint64) bool { return false }); err != nil {
		return nil, err
	}
	m, err := create()
	if err == nil {
		m.(*Mem).listed = len(list) > 0
	}
	return m, err
}

// inherit returns the flags of an object made on m's memory.
func (m *Mem) inherit(flags uint64) (uint64, error) {
	if err := checkMemFlags(flags); err != nil {
		return 0, err
	}
	kernel := cmp.Or(flags&kernelAccess, m.flags&kernelAccess)
	host := cmp.Or(flags&hostAccess, m.flags&hostAccess)
	switch {
	case flags&hostPointer != 0:
		return 0, driver.Errorf(driver.INVALID_VALUE, "the flags about host memory come from the parent buffer")
	case m.flags&(driver.MEM_READ_ONLY|driver.MEM_WRITE_ONLY) != 0 && kernel != m.flags&kernelAccess,
		m.flags&hostAccess != 0 && host != m.flags&hostAccess && host != driver.MEM_HOST_NO_ACCESS:
		return 0, driver.Errorf(driver.INVALID_VALUE, "the flags %#x allow what the parent buffer's %#x forbid", flags, m.flags)
	}
	return kernel | host | m.flags&hostPointer, nil
}

func (m *Mem) child(flags, origin, size uint64) (*Mem, error) {
	if !m.TryRetain() {
		return nil, driver.Errorf(driver.INVALID_MEM_OBJECT, "the buffer has been released")
	}
	return &Mem{context: m.context, data: unsafe.Add(m.data, origin), size: size, flags: flags, parent: m, role: m.role}, nil
}

// SubBuffer implements driver.Mem.
func (m *Mem) SubBuffer(flags, origin, size uint64) (driver.Mem, error) {
	if m.image != nil || m.parent != nil {
		return nil, driver.Errorf(driver.INVALID_MEM_OBJECT, "the parent of a sub-buffer cannot be an image or a sub-buffer")
	}
	flags, err := m.inherit(flags)
	if err = cmp.Or(err, m.checkRange("sub-buffer", origin, size)); err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, driver.Errorf(driver.INVALID_BUFFER_SIZE, "a sub-buffer cannot be empty")
	}
	if origin%abi.Alignment != 0 {
		return nil, driver.Errorf(driver.MISALIGNED_SUB_BUFFER_OFFSET, "the origin, byte %d, is not a multiple of %d", origin, abi.Alignment)
	}
	return orNil[driver.Mem](m.child(flags, origin, size))
}

func (m *Mem) checkRange(what string, offset, size uint64) error {
	if offset > m.size || size > m.size-offset {
		return driver.Errorf(driver.INVALID_VALUE, "the %s, %d bytes at offset %d, runs past the buffer's %d bytes", what, size, offset, m.size)
	}
	return nil
}

func (m *Mem) bytes() []byte { return bytesAt(driver.Host{Pointer: m.data, Size: m.size}) }

// Context returns the object's context, without a reference.
func (m *Mem) Context() *Context { return m.context }

// Release implements driver.Object.
func (m *Mem) Release() {
	if m.Drop() {
		m.destroy()
	}
}

func (m *Mem) destroy() {
	m.run()
	m.freeHandle()
	if m.parent != nil {
		m.parent.Release()
		return
	}
	c, counted := m.context, m.role != allocation
	if m.flags&driver.MEM_USE_HOST_PTR == 0 {
		m.retire()
	}
	if counted {
		c.Release()
	}
}

// Info answers clGetMemObjectInfo.
func (m *Mem) Info(param uint32) (any, error) {
	switch param {
	case driver.MEM_TYPE:
		if m.image != nil {
			return m.image.kind, nil
		}
		return uint32(driver.MEM_OBJECT_BUFFER), nil
	case driver.MEM_FLAGS:
		return m.flags, nil
	case driver.MEM_SIZE:
		return m.size, nil
	case driver.MEM_HOST_PTR:
		if m.flags&driver.MEM_USE_HOST_PTR == 0 {
			return handle(0), nil
		}
		return handle(m.data), nil
	case driver.MEM_MAP_COUNT:
		return m.mappings().mapCount(), nil
	case driver.MEM_REFERENCE_COUNT:
		return m.References(), nil
	case driver.MEM_CONTEXT:
		return handle(m.context.Handle), nil
	case driver.MEM_ASSOCIATED_MEMOBJECT:
		return m.parentHandle(), nil
	case driver.MEM_OFFSET:
		if m.parent == nil {
			return uint64(0), nil
		}
		return m.parent.offsetOf(m.data), nil
	case driver.MEM_USES_SVM_POINTER:
		return m.role == sharedBuffer && m.image == nil, nil
	case driver.MEM_PROPERTIES:
		if m.listed {
			return []uint64{0}, nil
		}
		return []uint64(nil), nil
	}
	return unknownQuery("a memory object", param)
}

func (m *Mem) parentHandle() handle {
	if m.parent == nil {
		return 0
	}
	return handle(m.parent.Handle)
}

// own checks that mem is a memory object of the context. The role names it in errors.
func (c *Context) own(mem driver.Mem, role string) (*Mem, error) {
	m, _ := mem.(*Mem)
	if m == nil || !m.Alive() {
		return nil, driver.Errorf(driver.INVALID_MEM_OBJECT, "the %s is not a memory object, or has been released", role)
	}
	if m.context != c {
		return nil, driver.Errorf(driver.INVALID_CONTEXT, "the %s belongs to another context", role)
	}
	return m, nil
}

func (c *Context) ownBuffer(mem driver.Mem, role string) (*Mem, error) {
	m, err := c.own(mem, role)
	if err == nil && m.image != nil {
		return nil, driver.Errorf(driver.INVALID_MEM_OBJECT, "the %s is an image, not a buffer", role)
	}
	return m, err
}

// checkHostAccess refuses the host an access that any of the forbidding flags rules out.
func (m *Mem) checkHostAccess(forbidding uint64) error {
	if m.flags&forbidding != 0 {
		return driver.Errorf(driver.INVALID_OPERATION, "the memory's flags, %#x, forbid the host this access", m.flags)
	}
	return nil
}
