package installed

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// kernel implements driver.Kernel. The driver learns of arguments only when a launch is admitted.
type kernel struct {
	driver.Count
	program    *program
	id         uintptr
	signature  *abi.Signature
	fixedLocal uint64
	args       []argument
	changes    uint64 // how many there have been to args
	reachable  []*mem
	// next is a launch that has been judged for the range fitted, unless its kind is 0.
	next   command
	fitted driver.Range

	mu      sync.Mutex // held from setting the driver's arguments until it has captured them
	applied []uint64   // the change that the driver has for each argument
	reached []*mem     // the buffers that the driver has been told of
}

// An argument is so many bytes of value, or else of local memory. Its size is 0 until it is set.
type argument struct {
	size   uint64
	value  []byte
	object driver.Object // whose handle the value is
	change uint64        // of the kernel's, that set it
}

func (k *kernel) Signature() *abi.Signature { return k.signature }

func (k *kernel) Release() {
	if k.Drop() {
		k.program.context.do(clReleaseKernel, k.id)
		k.program.Release()
	}
}

func (k *kernel) Clone() (driver.Kernel, error) {
	clone, err := k.program.NewKernel(k.signature.Name)
	if err != nil {
		return nil, err
	}
	copied := clone.(*kernel)
	for i, a := range k.args {
		a.value = slices.Clone(a.value)
		copied.args[i] = a
	}
	copied.changes, copied.reachable = k.changes, k.reachable
	return copied, nil
}

func (k *kernel) limit(name uintptr) (uint64, error) {
	c := k.program.context
	return get[uint64](c.api, clGetKernelWorkGroupInfo, k.id, c.device.id, name)
}

func (k *kernel) Limits(driver.Device) (l driver.KernelLimits, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var errs [3]error
	l.MaxGroupSize, errs[0] = k.limit(driver.KERNEL_WORK_GROUP_SIZE)
	l.GroupSizeMultiple, errs[1] = k.limit(driver.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
	l.PrivateMemory, errs[2] = k.limit(driver.KERNEL_PRIVATE_MEM_SIZE)
	l.LocalMemory = k.fixedLocal
	if c := k.program.context; c.api[clGetKernelSubGroupInfo] != 0 {
		// A device without sub-groups refuses.
		local := [3]uint64{l.MaxGroupSize, 1, 1}
		_ = c.call(clGetKernelSubGroupInfo, k.id, c.device.id, driver.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
			unsafe.Sizeof(local), uintptr(unsafe.Pointer(&local)), unsafe.Sizeof(l.SubGroupSize), uintptr(unsafe.Pointer(&l.SubGroupSize)), 0)
	}
	return l, errors.Join(errs[:]...)
}

// store trusts package cl to have checked the argument's index and kind against the signature.
func (k *kernel) store(index int, size uint64, value []byte, object driver.Object) {
	// A new object may have an old one's handle.
	if a := &k.args[index]; a.size != size || a.object != object || !bytes.Equal(a.value, value) {
		k.changes++
		a.size, a.value, a.object, a.change = size, append(a.value[:0], value...), object, k.changes
	}
}

func (k *kernel) storeHandle(index int, id uintptr, object driver.Object) {
	const size = unsafe.Sizeof(id)
	k.store(index, uint64(size), unsafe.Slice((*byte)(unsafe.Pointer(&id)), size), object)
}

func (k *kernel) SetValue(index int, value []byte) error {
	k.store(index, uint64(len(value)), value, nil)
	return nil
}

// SetLocal asks for a byte at least, as drivers before OpenCL 3.1 need.
func (k *kernel) SetLocal(index int, size uint64) error {
	if size = max(size, 1); size != k.args[index].size {
		k.store(index, size, nil, nil)
		k.next.kind = 0
	}
	return nil
}

var errOtherContext = driver.Errorf(driver.INVALID_CONTEXT, "the object belongs to another context")

func (k *kernel) SetSampler(index int, object driver.Sampler) error {
	s, _ := object.(*sampler)
	if s == nil || s.context != k.program.context {
		return errOtherContext
	}
	k.storeHandle(index, s.id, s)
	return nil
}

func (k *kernel) SetMem(index int, object driver.Mem) error {
	if object == nil {
		k.storeHandle(index, 0, nil)
		return nil
	}
	m, _ := object.(*mem)
	if last, _ := k.args[index].object.(*mem); m == last && m != nil {
		return nil
	}
	switch a := &k.signature.Args[index]; {
	case m == nil || m.context != k.program.context:
		return errOtherContext
	case m.imageType == 0:
	case strings.HasPrefix(a.TypeName, "image") && a.TypeName != imageTypeNames[m.imageType]:
		return driver.Errorf(driver.INVALID_MEM_OBJECT, "it does not take an %s", imageTypeNames[m.imageType])
	case m.flags&driver.MEM_WRITE_ONLY != 0 && a.Access != abi.WriteOnly, m.flags&driver.MEM_READ_ONLY != 0 && a.Access != abi.ReadOnly:
		return driver.Errorf(driver.INVALID_ARG_VALUE, "it needs an access that the image forbids")
	}
	k.storeHandle(index, m.id, m)
	return nil
}

// apply tells the driver what has changed since the kernel's last launch.
func (k *kernel) apply(c *command) error {
	if !slices.Equal(k.reached, c.mems) {
		if err := k.reach(c.mems); err != nil {
			return err
		}
	}
	for i := range c.args {
		if a := &c.args[i]; a.change != k.applied[i] {
			if err := k.applyArgument(i, a); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *kernel) applyArgument(i int, a *argument) error {
	if err := k.program.context.direct(clSetKernelArg, k.id, uintptr(i), uintptr(a.size), address(unsafe.SliceData(a.value))); err != nil {
		k.applied[i] = 0
		return fmt.Errorf("argument %d (%s %s): %w", i, k.signature.Args[i].TypeName, k.signature.Args[i].Name, err)
	}
	k.applied[i] = a.change
	return nil
}

func (q *queue) Launch(object driver.Kernel, r driver.Range, o driver.Order) (driver.Event, error) {
	return q.launch(driver.COMMAND_NDRANGE_KERNEL, object, &r, &o)
}

func (q *queue) Task(object driver.Kernel, o driver.Order) (driver.Event, error) {
	return q.launch(driver.COMMAND_TASK, object, &driver.Range{Dims: 1, Global: row(1), Local: row(1), HasLocal: true}, &o)
}

func (q *queue) launch(kind uint32, object driver.Kernel, r *driver.Range, o *driver.Order) (driver.Event, error) {
	k, _ := object.(*kernel)
	if k == nil || k.program.context != q.context {
		return nil, driver.Errorf(driver.INVALID_CONTEXT, "the kernel belongs to another context")
	}
	if k.next.kind != kind || k.fitted != *r {
		if err := k.prepare(kind, r); err != nil {
			return nil, err
		}
	}
	return q.enqueue(&k.next, o)
}

// prepare judges a launch, and makes it the kernel's next.
func (k *kernel) prepare(kind uint32, r *driver.Range) error {
	info := &k.program.context.device.info
	local := k.fixedLocal
	for i := range k.args {
		if k.args[i].value == nil {
			local += min(k.args[i].size, info.LocalMemory+1)
		}
	}
	if local > info.LocalMemory {
		return driver.Errorf(driver.OUT_OF_RESOURCES, "kernel %s needs more local memory than the limit of %d bytes", k.signature.Name, info.LocalMemory)
	}
	k.next = command{}
	err := k.fit(&k.next, r, info)
	if err == nil {
		k.next.kind, k.fitted = kind, *r
	}
	return err
}

// fit judges a range by the device's limits, and makes c its launch unless it has no work-items.
// The local size is the kernel's required one if none is given, or else zeros.
func (k *kernel) fit(c *command, r *driver.Range, info *driver.DeviceInfo) error {
	if r.Dims < 1 || r.Dims > len(r.Global) {
		return driver.Errorf(driver.INVALID_WORK_DIMENSION, "a launch has 1 to 3 dimensions, not %d", r.Dims)
	}
	items, group := uint64(1), uint64(1)
	for d := range r.Global {
		global, local, required := r.Global[d], r.Local[d], uint64(k.signature.Required[d])
		switch {
		case d >= r.Dims && required <= 1:
			continue
		case d >= r.Dims:
			global, local = 1, 1
		}
		var high uint64
		if high, items = bits.Mul64(items, global); high != 0 || items > math.MaxInt64 {
			return driver.Errorf(driver.INVALID_GLOBAL_WORK_SIZE, "the global size %v has more than 2^63 work-items", slices.Clone(r.Global[:r.Dims]))
		}
		c.from.Origin[d], c.region[d] = r.Offset[d], global
		switch {
		case required == 0 && !r.HasLocal:
			continue
		case !r.HasLocal:
			local = required
		case required != 0 && local != required:
			return driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "kernel %s requires the local size %v", k.signature.Name, k.signature.Required)
		}
		if group *= local; local == 0 || local > info.MaxItemSizes[d] || group > info.MaxGroupSize {
			return driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "the local size must make from 1 to %d work-items, within %v", info.MaxGroupSize, info.MaxItemSizes)
		}
		if global%local != 0 && !k.program.context.device.uneven {
			return driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "the local size %d does not divide the global size %d", local, global)
		}
		c.to.Origin[d] = local
	}
	if items > 0 {
		c.kernel, c.args, c.mems, c.dims = k, k.args, k.reachable, r.Dims
	}
	return nil
}
