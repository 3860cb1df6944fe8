package core

import (
	"math"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// Launch implements driver.Queue. For a null global size in C, pass zeros.
func (q *Queue) Launch(kernel driver.Kernel, r driver.Range, o driver.Order) (driver.Event, error) {
	return q.launch(driver.COMMAND_NDRANGE_KERNEL, kernel, &r, &o)
}

// Task implements driver.Queue.
func (q *Queue) Task(kernel driver.Kernel, o driver.Order) (driver.Event, error) {
	one := [3]uint64{1, 1, 1}
	return q.launch(driver.COMMAND_TASK, kernel, &driver.Range{Dims: 1, Global: one, Local: one, HasLocal: true}, &o)
}

func (q *Queue) launch(kind uint32, kernel driver.Kernel, r *driver.Range, o *driver.Order) (driver.Event, error) {
	k, err := q.checkKernel(kernel)
	if err != nil {
		return nil, err
	}
	items, err := k.completeRange(r, q.device.description.MaxGroupSize)
	if err != nil {
		return nil, err
	}
	if items == 0 {
		return q.signal(kind, 0, o)
	}
	f := k.functions[q.deviceIndex]
	cost, bounded := f.Estimate(items)
	var flags sched.Flags
	if bounded {
		flags = sched.Bounded
	}
	c, err := q.begin(kind, o, flags, cost)
	if err != nil {
		return nil, err
	}
	for _, i := range k.mems {
		if m := k.args[i].mem; m != nil {
			if c.hold(m); c.refusal != nil {
				c.refusal = k.refuse(i, driver.INVALID_MEM_OBJECT, "was released after it was set")
				break
			}
		}
	}
	l := &c.launch
	c.function, l.Range, l.Args, l.LocalBytes = f, *r, k.block, k.localBytes
	l.Cost, l.Bounded, l.Units, l.Output = cost, bounded, c.units(q), q.context.options.Output
	if !c.isImmediate {
		l.Args = c.capture(k.block)
		if k.TryRetain() {
			c.kernel = k
		}
	}
	return q.commit(c, o)
}

func (q *Queue) checkKernel(kernel driver.Kernel) (*Kernel, error) {
	k, _ := kernel.(*Kernel)
	switch {
	case k == nil || !k.alive():
		return nil, driver.Errorf(driver.INVALID_KERNEL, "the kernel is not a kernel, or has been released")
	case k.Context() != q.context:
		return nil, driver.Errorf(driver.INVALID_CONTEXT, "kernel %s belongs to another context", k.signature.Name)
	case k.functions[q.deviceIndex] == nil:
		return nil, driver.Errorf(driver.INVALID_PROGRAM_EXECUTABLE, "kernel %s is not built for the queue's device", k.signature.Name)
	case k.unset > 0:
		return nil, k.refuse(slices.IndexFunc(k.args, func(a argument) bool { return !a.set }), driver.INVALID_KERNEL_ARGS, "has not been set")
	case k.fixed+k.localAsked > q.device.description.LocalMemory:
		return nil, driver.Errorf(driver.OUT_OF_RESOURCES, "kernel %s needs %d bytes of local memory, but the limit is %d",
			k.signature.Name, k.fixed+k.localAsked, q.device.description.LocalMemory)
	}
	return k, nil
}

// completeRange judges r, puts it in the form that Launch describes, and counts its work-items.
func (k *Kernel) completeRange(r *driver.Range, maxGroup uint64) (items uint64, err error) {
	if r.Dims < 1 || r.Dims > 3 {
		return 0, driver.Errorf(driver.INVALID_WORK_DIMENSION, "a launch has 1 to 3 dimensions, not %d", r.Dims)
	}
	for d := r.Dims; d < 3; d++ {
		r.Offset[d], r.Global[d], r.Local[d] = 0, 1, 1
	}
	if items = volume(r.Global); items > math.MaxInt64 {
		return 0, driver.Errorf(driver.INVALID_GLOBAL_WORK_SIZE, "the global size %v has more than 2^63 work-items", r.Global)
	}
	for d := range r.Dims {
		if r.Offset[d] > ^r.Global[d] {
			return 0, driver.Errorf(driver.INVALID_GLOBAL_OFFSET, "the offset %v plus the global size %v does not fit in 64 bits", r.Offset, r.Global)
		}
	}
	if k.signature.Required[0] != 0 {
		required := k.required()
		if r.HasLocal && r.Local != required {
			return 0, driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "kernel %s requires the local size %v, not %v", k.signature.Name, required, r.Local)
		}
		r.Local, r.HasLocal = required, true
	}
	if !r.HasLocal {
		r.Local = [3]uint64{}
		return items, nil
	}
	if group := volume(r.Local); group == 0 || group > maxGroup {
		code := driver.INVALID_WORK_GROUP_SIZE
		if group != 0 && max(r.Local[0], r.Local[1], r.Local[2]) > maxGroup {
			code = driver.INVALID_WORK_ITEM_SIZE
		}
		return 0, driver.Errorf(code, "the local size %v must make from 1 to %d work-items", r.Local, maxGroup)
	}
	for d := range r.Local {
		// Division is slow enough to show in the cost of a small launch.
		g, l := r.Global[d], r.Local[d]
		if g&(l-1) != 0 && l&(l-1) == 0 || l&(l-1) != 0 && g%l != 0 {
			return 0, driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "the local size %v does not divide the global size %v", r.Local, r.Global)
		}
	}
	return items, nil
}
