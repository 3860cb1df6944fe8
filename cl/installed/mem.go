package installed

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// mem implements driver.Mem.
type mem struct {
	driver.Count
	context     *clContext
	id          uintptr
	twin        driver.Mem
	flags, size uint64
	imageType   uint32         // 0 for a buffer
	pixel       uint64         // the bytes in one
	parent      *mem           // of a sub-buffer, or the buffer of an image
	origin      uint64         // in the parent
	host        unsafe.Pointer // the slice that it wraps, which the driver may or may not know of
	shared      uintptr        // the shared virtual memory beneath a whole buffer

	mu          sync.Mutex
	watched     bool // the driver will say when it is destroyed
	destructors []func()
}

const hostFlags = driver.MEM_USE_HOST_PTR | driver.MEM_COPY_HOST_PTR

// newMem makes the driver's object, and takes over the twin.
func (c *clContext) newMem(m *mem, create func() (uintptr, error)) (_ *mem, err error) {
	m.context = c
	if m.id, err = create(); err != nil {
		m.twin.Release()
		return nil, err
	}
	if c.Retain(); m.parent != nil {
		m.parent.Retain()
	}
	return m, nil
}

// filled returns m, unless there was an error in making it or in giving it its contents.
func filled(m *mem, err error) (driver.Mem, error) {
	if err == nil {
		return m, nil
	}
	if m != nil {
		m.Release()
	}
	return nil, err
}

// whole returns a sub-buffer's parent, and any other buffer itself.
func (m *mem) whole() *mem { return cmp.Or(m.parent, m) }

// judgeBuffer returns a buffer that has its twin, but nothing of the driver's yet.
func (c *clContext) judgeBuffer(flags, size uint64, host driver.Host) (*mem, error) {
	if limit := c.device.info.MaxAllocation; size > limit {
		return nil, driver.Errorf(driver.INVALID_BUFFER_SIZE, "a buffer has from 1 to %d bytes, not %d", limit, size)
	}
	if flags&hostFlags != 0 && host.Size < size {
		return nil, driver.Errorf(driver.INVALID_HOST_PTR, "%d bytes are more than the host memory has (%d)", size, host.Size)
	}
	var wrapped driver.Host
	if flags&driver.MEM_USE_HOST_PTR != 0 {
		wrapped = host
	}
	judged, err := c.rules.NewBuffer(flags&^driver.MEM_COPY_HOST_PTR, size, wrapped)
	return &mem{twin: judged, flags: flags, size: size, host: wrapped.Pointer}, err
}

// initialise gives a new buffer the host's bytes, or else zeros.
func (m *mem) initialise(host driver.Host) error {
	if host.Pointer != nil {
		return m.context.move(clEnqueueWriteBuffer, m, 0, unsafe.Slice((*byte)(host.Pointer), m.size), nil)
	}
	zeros := make([]byte, min(m.size&-m.size, 16))
	return m.context.errand(clEnqueueFillBuffer, m.id, uintptr(unsafe.Pointer(&zeros[0])), uintptr(len(zeros)), 0, uintptr(m.size))
}

// NewBuffer lets a driver use host memory in place only if it shares that memory
// and the address is aligned. Otherwise the buffer is a copy, as it would be anyway or must be to be safe.
func (c *clContext) NewBuffer(flags, size uint64, host driver.Host) (driver.Mem, error) {
	info := &c.device.info
	m, err := c.judgeBuffer(flags, size, host)
	if err != nil {
		return nil, err
	}
	const small = 64 << 10 // zeros are quicker to copy than to fill
	given, initial := flags&^hostFlags, host.Pointer
	switch {
	case m.host != nil && info.SharesHostMemory && uint64(uintptr(initial))%info.BaseAlignment == 0:
		given |= driver.MEM_USE_HOST_PTR
	case initial == nil && size <= small:
		given, initial = given|driver.MEM_COPY_HOST_PTR, unsafe.Pointer(&make([]byte, size)[0])
	case initial != nil && !c.stages(size):
		given |= driver.MEM_COPY_HOST_PTR
	default:
		initial = nil
	}
	m, err = c.newMem(m, func() (uintptr, error) {
		return c.create(clCreateBuffer, c.id, uintptr(given), uintptr(size), uintptr(initial))
	})
	switch {
	case err != nil:
	case given&driver.MEM_USE_HOST_PTR != 0:
		pinner := new(runtime.Pinner)
		pinner.Pin(initial)
		m.OnDestroy(pinner.Unpin)
	case initial == nil:
		err = m.initialise(host)
	}
	return filled(m, err)
}

func (m *mem) SubBuffer(flags, origin, size uint64) (driver.Mem, error) {
	c := m.context
	if alignment := c.device.info.BaseAlignment; origin%alignment != 0 {
		return nil, driver.Errorf(driver.MISALIGNED_SUB_BUFFER_OFFSET, "the origin, byte %d, is not a multiple of %d", origin, alignment)
	}
	judged, err := m.twin.SubBuffer(flags, origin, size)
	if err != nil {
		return nil, err
	}
	return filled(c.newMem(&mem{twin: judged, flags: flags, size: size, parent: m, origin: origin}, func() (uintptr, error) {
		region := [2]uint64{origin, size}
		return c.create(clCreateSubBuffer, m.id, uintptr(flags), driver.BUFFER_CREATE_TYPE_REGION, uintptr(unsafe.Pointer(&region)))
	}))
}

// imageDesc is cl_image_desc.
type imageDesc struct {
	kind                         uint32
	width, height, depth, layers uint64
	pitch                        driver.Pitch
	mipLevels, samples           uint32
	buffer                       uintptr
}

// NewImage always copies host memory.
func (c *clContext) NewImage(flags uint64, format driver.ImageFormat, desc driver.ImageDesc, host driver.Host) (driver.Mem, error) {
	m := &mem{flags: flags &^ hostFlags, imageType: desc.Type, pixel: uint64(format.PixelSize())}
	m.parent, _ = desc.Buffer.(*mem)
	desc.Buffer = twin(desc.Buffer)
	if flags&hostFlags != 0 { // a twin that wraps the pixels judges them without touching them
		judged, err := c.rules.NewImage(m.flags|driver.MEM_USE_HOST_PTR, format, desc, host)
		if err != nil {
			return nil, err
		}
		judged.Release()
	}
	given := imageDesc{kind: desc.Type, width: desc.Width, pitch: desc.Pitch}
	desc.Pitch = driver.Pitch{}
	var err error
	if m.twin, err = c.rules.NewImage(m.flags, format, desc, driver.Host{}); err != nil {
		return nil, err
	}
	switch desc.Type {
	case driver.MEM_OBJECT_IMAGE1D_ARRAY:
		given.layers = desc.Layers
	case driver.MEM_OBJECT_IMAGE2D:
		given.height = desc.Height
	case driver.MEM_OBJECT_IMAGE2D_ARRAY:
		given.height, given.layers = desc.Height, desc.Layers
	case driver.MEM_OBJECT_IMAGE3D:
		given.height, given.depth = desc.Height, desc.Depth
	}
	m.size = m.pixel * given.width * max(given.height, 1) * max(given.depth, given.layers, 1)
	return filled(c.newMem(m, func() (uintptr, error) {
		flags = m.flags | driver.MEM_COPY_HOST_PTR
		formats, err := c.ImageFormats(m.flags, desc.Type)
		switch limit := c.device.info.MaxAllocation; {
		case err != nil:
			return 0, err
		case m.size > limit:
			return 0, driver.Errorf(driver.MEM_OBJECT_ALLOCATION_FAILURE, "the image's %d bytes are more than the limit of %d", m.size, limit)
		case !slices.Contains(formats, format):
			return 0, driver.Errorf(driver.IMAGE_FORMAT_NOT_SUPPORTED, "channel order %#x with type %#x is not supported", format.Order, format.Type)
		case m.parent != nil:
			flags, given.buffer = m.flags, m.parent.id
		case host.Pointer == nil:
			host = driver.HostOf(make([]byte, m.size))
		}
		return c.create(clCreateImage, c.id, uintptr(flags), uintptr(unsafe.Pointer(&format)), uintptr(unsafe.Pointer(&given)), uintptr(host.Pointer))
	}))
}

// ImageFormats lists those that both the driver and the twins have.
func (c *clContext) ImageFormats(flags uint64, imageType uint32) ([]driver.ImageFormat, error) {
	known, err := c.rules.ImageFormats(flags, imageType)
	if err != nil || !c.device.info.Images {
		return nil, err
	}
	flags = cmp.Or(flags, driver.MEM_READ_WRITE) // NVIDIA's driver has no default
	count := new(uint32)
	err = c.call(clGetSupportedImageFormats, c.id, uintptr(flags), uintptr(imageType), 0, 0, uintptr(unsafe.Pointer(count)))
	offered := make([]driver.ImageFormat, *count)
	if err == nil && *count > 0 {
		err = c.call(clGetSupportedImageFormats, c.id, uintptr(flags), uintptr(imageType), uintptr(*count), uintptr(unsafe.Pointer(&offered[0])), 0)
	}
	return slices.DeleteFunc(known, func(f driver.ImageFormat) bool { return !slices.Contains(offered, f) }), err
}

// OnDestroy waits for the driver, which keeps memory for the commands in flight.
func (m *mem) OnDestroy(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.destructors = append(m.destructors, f)
	if !m.watched {
		ticket := newTicket(func(int32) { m.destroyed() })
		if m.watched = m.context.call(clSetMemObjectDestructorCallback, m.id, destructorCallback(), ticket) == nil; !m.watched {
			tickets.Delete(ticket)
		}
	}
}

func (m *mem) destroyed() {
	m.mu.Lock()
	destructors := m.destructors
	m.destructors = nil
	m.mu.Unlock()
	for _, f := range slices.Backward(destructors) {
		f()
	}
}

func (m *mem) Release() {
	if !m.Drop() {
		return
	}
	m.twin.Release()
	m.twin, m.host = nil, nil // a kernel may remember m, but must not keep a slice alive
	m.context.do(clReleaseMemObject, m.id)
	if !m.watched {
		m.destroyed()
	}
	if m.parent != nil {
		m.parent.Release()
	}
	m.context.Release()
}
