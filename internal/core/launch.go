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
	items, err := k.checkRange(r, q)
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
			if c.hold(m); c.refusal != nil || m.life != k.args[i].life {
				c.refusal = k.refuse(i, driver.INVALID_MEM_OBJECT, "was released after it was set")
				break
			}
		}
	}
	l := &c.launch
	completeRange(&l.Range, r)
	c.function, l.Args, l.LocalBytes = f, k.block, k.localBytes
	l.Cost, l.Bounded, l.Units, l.Output = cost, bounded, q.launchUnits(), q.context.options.Output
	if l.Loose, l.Shared = 0, nil; k.loose > 0 || k.reach.system || len(k.reach.mems) > 0 {
		l.Loose, l.Shared = k.reachOf(c)
	}
	if q.context.options.Sanitize {
		l.Rules = q.rules(k, l.Shared)
	}
	if !c.isImmediate {
		l.Args = c.capture(k.block)
		if k.TryRetain() {
			c.kernel = k
		}
	}
	return q.commit(c, o)
}

func (q *Queue) launchUnits() int {
	if q.context.options.Sanitize {
		return 1
	}
	return q.device.units
}

// SuggestLocalSize is clGetKernelSuggestedLocalWorkSize: what a launch over r would get, which has none.
func (q *Queue) SuggestLocalSize(kernel driver.Kernel, r driver.Range) (local [3]uint64, err error) {
	k, err := q.checkKernel(kernel)
	if err != nil {
		return local, err
	}
	switch items, err := k.checkRange(&r, q); {
	case err != nil:
		return local, err
	case items == 0:
		return local, driver.Errorf(driver.INVALID_GLOBAL_WORK_SIZE, "the global size %v has no work-items", given(r.Global, r.Dims))
	case r.HasLocal:
		return r.Local, nil
	}
	completeRange(&r, &r)
	return k.functions[q.deviceIndex].LocalSize(r.Global, q.launchUnits()), nil
}

func (q *Queue) checkKernel(kernel driver.Kernel) (*Kernel, error) {
	k, _ := kernel.(*Kernel)
	switch {
	case k == nil || !k.Alive():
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

// checkRange judges r, to which it gives any required local size, and counts its work-items.
func (k *Kernel) checkRange(r *driver.Range, q *Queue) (items uint64, err error) {
	if r.Dims < 1 || r.Dims > 3 {
		return 0, driver.Errorf(driver.INVALID_WORK_DIMENSION, "a launch has 1 to 3 dimensions, not %d", r.Dims)
	}
	if k.signature.Required[0] != 0 {
		if err := k.require(r); err != nil {
			return 0, err
		}
	}
	if k.signature.SubGroups != 0 {
		if err := k.requireSubGroups(r, k.functions[q.deviceIndex].Limits().SubGroupSize); err != nil {
			return 0, err
		}
	}
	items = 1
	maxGroup := q.device.description.MaxGroupSize
	group, widest, divides := uint64(1), uint64(0), true
	for d := range r.Dims {
		g, l := r.Global[d], r.Local[d]
		if r.Offset[d] > ^g {
			return 0, driver.Errorf(driver.INVALID_GLOBAL_OFFSET, "the offset %v plus the global size %v does not fit in 64 bits", r.Offset, r.Global)
		}
		items, group, widest = mulAdd(items, g, 0), mulAdd(group, l, 0), max(widest, l)
		if l&(l-1) == 0 { // division is slow enough to show in the cost of a small launch
			divides = divides && g&(l-1) == 0
		} else {
			divides = divides && g%l == 0
		}
	}
	switch {
	case items > math.MaxInt64:
		return 0, driver.Errorf(driver.INVALID_GLOBAL_WORK_SIZE, "the global size %v has more than 2^63 work-items", r.Global)
	case !r.HasLocal:
	case group != 0 && widest > maxGroup:
		return 0, driver.Errorf(driver.INVALID_WORK_ITEM_SIZE, "a local size of %d is more than the limit of %d", widest, maxGroup)
	case group == 0 || group > maxGroup:
		return 0, driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "the local size %v must make from 1 to %d work-items", given(r.Local, r.Dims), maxGroup)
	case !divides && k.uniform:
		return 0, driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "the local size %v does not divide the global size %v, "+
			"as it must before -cl-std=CL2.0 and under -cl-uniform-work-group-size", given(r.Local, r.Dims), given(r.Global, r.Dims))
	}
	return items, nil
}

func given(sizes [3]uint64, dims int) []uint64 { return slices.Clone(sizes[:dims]) }

func (k *Kernel) require(r *driver.Range) error {
	required := k.required()
	for d, size := range required {
		if d >= r.Dims && size != 1 || d < r.Dims && r.HasLocal && r.Local[d] != size {
			return driver.Errorf(driver.INVALID_WORK_GROUP_SIZE, "kernel %s requires the local size %v, which dimension %d of the launch does not have", k.signature.Name, required, d)
		}
	}
	r.Local, r.HasLocal = required, true
	return nil
}

// completeRange copies r into the form that Request describes. It goes a word at a
// time, since copying an array that was just written by words stalls the processor.
func completeRange(to, r *driver.Range) {
	to.Dims, to.HasLocal = r.Dims, r.HasLocal
	for d := range to.Global {
		offset, global, local := uint64(0), uint64(1), uint64(1)
		if d < r.Dims {
			offset, global, local = r.Offset[d], r.Global[d], r.Local[d]
		}
		if !r.HasLocal {
			local = 0
		}
		to.Offset[d], to.Global[d], to.Local[d] = offset, global, local
	}
}
