package installed

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"sync"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// kernel implements driver.Kernel. The driver learns of arguments only when a launch is admitted.
type kernel struct {
	counted
	program    *program
	id         uintptr
	signature  *abi.Signature
	fixedLocal uint64
	args       []argument

	mu      sync.Mutex // held from setting the driver's arguments until it has captured them
	applied []argument
}

// An argument is so many bytes of value, or else of local memory. Its size is 0 until it is set.
type argument struct {
	size   uint64
	value  []byte
	object driver.Object // whose handle the value is
}

func (k *kernel) Signature() *abi.Signature { return k.signature }

func (k *kernel) Release() {
	if k.drop() {
		k.program.context.do(clReleaseKernel, k.id)
		k.program.Release()
	}
}

func (k *kernel) Clone() (driver.Kernel, error) {
	clone, err := k.program.NewKernel(k.signature.Name)
	if err == nil {
		for i := range k.args {
			clone.(*kernel).args[i].set(&k.args[i])
		}
	}
	return clone, err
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
	return l, errors.Join(errs[:]...)
}

func (a *argument) set(to *argument) {
	a.size, a.value, a.object = to.size, append(a.value[:0], to.value...), to.object
}

// store trusts package cl to have checked the argument's index and kind against the signature.
func (k *kernel) store(index int, value []byte, object driver.Object) {
	a := &k.args[index]
	a.size, a.value, a.object = uint64(len(value)), append(a.value[:0], value...), object
}

func (k *kernel) storeHandle(index int, id uintptr, object driver.Object) {
	k.store(index, unsafe.Slice((*byte)(unsafe.Pointer(&id)), unsafe.Sizeof(id)), object)
}

func (k *kernel) SetValue(index int, value []byte) error {
	k.store(index, value, nil)
	return nil
}

func (k *kernel) SetLocal(index int, size uint64) error {
	if size == 0 {
		return driver.Errorf(driver.INVALID_ARG_SIZE, "it needs at least one byte of local memory")
	}
	k.args[index].size = size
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

// apply tells the driver the arguments that have changed. A new object may have an old one's handle.
func (k *kernel) apply(args []argument) error {
	for i := range args {
		a, applied := &args[i], &k.applied[i]
		if a.size == applied.size && a.object == applied.object && bytes.Equal(a.value, applied.value) {
			continue
		}
		applied.set(a)
		if err := k.program.context.direct(clSetKernelArg, k.id, uintptr(i), uintptr(a.size), address(unsafe.SliceData(applied.value))); err != nil {
			applied.size = 0
			return fmt.Errorf("argument %d (%s %s): %w", i, k.signature.Args[i].TypeName, k.signature.Args[i].Name, err)
		}
	}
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
	info := &q.context.device.info
	local := k.fixedLocal
	for i := range k.args {
		if k.args[i].value == nil {
			local += min(k.args[i].size, info.LocalMemory+1)
		}
	}
	if local > info.LocalMemory {
		return nil, driver.Errorf(driver.OUT_OF_RESOURCES, "kernel %s needs more local memory than the limit of %d bytes", k.signature.Name, info.LocalMemory)
	}
	items, err := k.fit(r, info)
	if err != nil {
		return nil, err
	}
	c := command{kind: kind}
	if items > 0 {
		c.kernel, c.args, c.dims = k, k.args, r.Dims
		c.from.Origin, c.region, c.to.Origin = r.Offset, r.Global, r.Local
	}
	return q.enqueue(&c, o)
}

// fit judges a range by the device's limits, gives it the kernel's required size or else a Local of zeros if it has none, and counts its work-items.
func (k *kernel) fit(r *driver.Range, info *driver.DeviceInfo) (items uint64, err error) {
	if r.Dims < 1 || r.Dims > len(r.Global) {
		return 0, driver.Errorf(driver.INVALID_WORK_DIMENSION, "a launch has 1 to 3 dimensions, not %d", r.Dims)
	}
	items, group := uint64(1), uint64(1)
	for d, required := range k.signature.Required {
		if d >= r.Dims {
			r.Global[d], r.Local[d] = 1, 1
		}
		var high uint64
		if high, items = bits.Mul64(items, r.Global[d]); high != 0 || items > math.MaxInt64 {
			return 0, driver.Errorf(driver.INVALID_GLOBAL_WORK_SIZE, "the global size %v has more than 2^63 work-items", r.Global)
		}
		switch {
		case required == 0 && !r.HasLocal:
			r.Local[d] = 0
			continue
		case !r.HasLocal:
			r.Local[d] = uint64(required)
		case required != 0 && r.Local[d] != uint64(required):
			return 0, driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "kernel %s requires the local size %v", k.signature.Name, k.signature.Required)
		}
		if group *= r.Local[d]; r.Local[d] == 0 || r.Local[d] > info.MaxItemSizes[d] || group > info.MaxGroupSize {
			return 0, driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "the local size must make from 1 to %d work-items, within %v", info.MaxGroupSize, info.MaxItemSizes)
		}
		if r.Global[d]%r.Local[d] != 0 {
			return 0, driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "the local size %d does not divide the global size %d", r.Local[d], r.Global[d])
		}
	}
	return items, nil
}
