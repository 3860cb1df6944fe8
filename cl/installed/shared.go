package installed

import (
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// A shared buffer is an ordinary one over the driver's shared virtual memory, so all commands take it.

func (c *clContext) allocateShared(size uint64) (uintptr, error) {
	if address := callC(c.api[clSVMAlloc], []uintptr{c.id, driver.MEM_READ_WRITE, uintptr(size), 0}); address != 0 {
		return address, nil
	}
	return 0, driver.Errorf(driver.MEM_OBJECT_ALLOCATION_FAILURE, "the driver's clSVMAlloc would not give %d bytes", size)
}

func (c *clContext) freeShared(address uintptr) { callC(c.api[clSVMFree], []uintptr{c.id, address}) }

// NewSharedBuffer always copies host memory.
func (c *clContext) NewSharedBuffer(flags, size uint64, host driver.Host) (driver.Mem, uint64, error) {
	if !c.device.shares {
		return nil, 0, driver.ErrCannotShare
	}
	m, err := c.judgeBuffer(flags, size, host)
	if err != nil {
		return nil, 0, err
	}
	m, err = c.newMem(m, func() (id uintptr, err error) {
		if m.shared, err = c.allocateShared(size); err != nil {
			return 0, err
		}
		if id, err = c.create(clCreateBuffer, c.id, uintptr(flags&^hostFlags|driver.MEM_USE_HOST_PTR), uintptr(size), m.shared); err != nil {
			c.freeShared(m.shared)
		}
		return id, err
	})
	if err != nil {
		return nil, 0, err
	}
	c.Retain()
	m.OnDestroy(func() {
		c.freeShared(m.shared)
		c.Release()
	})
	buffer, err := filled(m, m.initialise(host))
	return buffer, uint64(m.shared), err
}

// SetReachable makes a new list, since commands share the old one.
func (k *kernel) SetReachable(buffers []driver.Mem) (err error) {
	if !slices.EqualFunc(k.reachable, buffers, func(m *mem, buffer driver.Mem) bool { return m == buffer }) {
		k.reachable, err = k.program.context.own(buffers)
		k.next.kind = 0
	}
	return err
}

// reach tells the driver which shared buffers a launch may use besides its arguments. To take one
// back it makes the kernel afresh: drivers refuse an empty list, and NVIDIA's crashes on what an earlier list held.
func (k *kernel) reach(buffers []*mem) error {
	c := k.program.context
	if len(k.reached) > 0 {
		id, err := c.create(clCreateKernel, k.program.id, uintptr(cString(k.signature.Name)))
		if err != nil {
			return err
		}
		c.do(clReleaseKernel, k.id)
		k.id, k.reached = id, nil
		clear(k.applied)
	}
	if len(buffers) == 0 {
		return nil
	}
	addresses := make([]uintptr, len(buffers))
	for i, m := range buffers {
		addresses[i] = m.whole().shared
	}
	err := c.call(clSetKernelExecInfo, k.id, driver.KERNEL_EXEC_INFO_SVM_PTRS, uintptr(len(addresses))*unsafe.Sizeof(addresses[0]), uintptr(unsafe.Pointer(&addresses[0])))
	if err == nil {
		k.reached = buffers
	}
	return err
}
