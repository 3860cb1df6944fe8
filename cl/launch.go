package cl

import (
	"context"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Range is the work-items of a launch, in one to three dimensions.
type Range struct{ global, local, offset sizes }

// sizes remembers how many numbers it was given, so that a launch can refuse too many.
type sizes struct {
	values [3]int
	count  int
}

func sizesOf(values []int) (s sizes) {
	for i := range min(len(values), len(s.values)) { // quicker than a call to copy
		s.values[i] = values[i]
	}
	s.count = len(values)
	return s
}

// Global returns a range of so many work-items along each dimension.
// The kernel's required work-group size applies, or else the device picks one.
func Global(size ...int) Range { return Range{global: sizesOf(size)} }

// Local returns r in work-groups of this size. With no numbers, it leaves the choice open.
func (r Range) Local(size ...int) Range {
	r.local = sizesOf(size)
	return r
}

// Offset returns r with its global ids starting here.
func (r Range) Offset(first ...int) Range {
	r.offset = sizesOf(first)
	return r
}

// setRange keeps the last range unless r is sound. The caller holds k.mu.
func (k *Kernel) setRange(c *call, r *Range) {
	items := driver.Range{Dims: r.global.count, HasLocal: r.local.count > 0}
	c.convertSizes(&items.Global, &r.global, items.Dims, "global size", driver.INVALID_GLOBAL_WORK_SIZE)
	c.convertSizes(&items.Local, &r.local, items.Dims, "local size", driver.INVALID_WORK_GROUP_SIZE)
	c.convertSizes(&items.Offset, &r.offset, items.Dims, "offset", driver.INVALID_GLOBAL_OFFSET)
	if c.err == nil {
		k.given, k.items = *r, items
	}
}

func (c *call) convertSizes(dst *[3]uint64, s *sizes, dims int, what string, code driver.Code) {
	if s.count != 0 && s.count != dims {
		c.fail(driver.Errorf(driver.INVALID_WORK_DIMENSION, "the %s has %d dimensions, but the global size has %d", what, s.count, dims))
	}
	for i := range min(s.count, len(dst)) {
		if s.values[i] < 0 {
			c.fail(driver.Errorf(code, "the %s is %d in dimension %d, which is negative", what, s.values[i], i))
		}
		dst[i] = uint64(s.values[i])
	}
}

// Launch enqueues a kernel over a range. It checks the arguments against the
// kernel's parameters, and captures them:
//
//	global T*, constant T*   *Buffer[T], or nil for a null pointer
//	local T*                 Local[T](count)
//	image2d_t and the like   *Image
//	sampler_t                Sampler
//	int, uchar, float, ...   int32, uint8, float32, ...
//	float4, float2           [4]float32, complex64, or a struct of the same layout
//	a struct                 a struct of the same layout
//
// As constants do in Go, an int suits any integer parameter that can hold it,
// and a float64 is rounded for a float or half. A buffer of scalars suits a pointer to
// vectors or structs made only of those scalars, and the reverse.
func (q *Queue) Launch(k *Kernel, r Range, args ...any) (Event, error) {
	return q.begin("Launch").launch(k, &r, args)
}

// Task enqueues a kernel as a single work-item.
func (q *Queue) Task(k *Kernel, args ...any) (Event, error) {
	return q.begin("Task").launch(k, nil, args)
}

// Run launches a kernel and waits for it to end. If ctx ends first, it stops
// the kernel, or waits for it if an installed driver already has it.
func (q *Queue) Run(ctx context.Context, k *Kernel, r Range, args ...any) error {
	c := q.WithContext(ctx).begin("Run")
	c.order.Event, c.order.Awaited = true, q.into == nil
	done, err := c.launch(k, &r, args)
	if err != nil {
		return err
	}
	if done.Wait(ctx) != nil {
		// Even after ctx has ended, the caller must not get its memory back while the kernel is using it.
		<-done.Done()
		err = done.Wait(context.Background())
	}
	if q.into == nil {
		done.event.Release()
	}
	return err
}

func (c *call) launch(k *Kernel, r *Range, args []any) (Event, error) {
	if k == nil || k.kernel == nil {
		c.fail(kernelClass.isNil())
		return c.refuse()
	}
	c.subject = k.Name()
	return c.end(k.enqueue(c, r, args))
}

// enqueue takes no range for a task.
func (k *Kernel) enqueue(c *call, r *Range, args []any) (driver.Event, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.kernel.isClosed() { // and otherwise it stays open, since Close takes the lock
		c.fail(kernelClass.closed())
	}
	if r != nil && *r != k.given {
		k.setRange(c, r)
	}
	if c.err != nil {
		return nil, c.err
	}
	kernel := k.kernel.object.(driver.Kernel)
	if err := k.setArguments(c, kernel, args); err != nil {
		return nil, err
	}
	if r == nil {
		return c.queue.Task(kernel, c.order)
	}
	return c.queue.Launch(kernel, k.items, c.order)
}
