package core

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// Call implements driver.Queue.
func (q *Queue) Call(f driver.HostFunc, buffers []driver.Mem, o driver.Order) (driver.Event, error) {
	return q.call(f, buffers, &o, sched.Blocking, 0)
}

func (q *Queue) call(f driver.HostFunc, buffers []driver.Mem, o *driver.Order, flags sched.Flags, cost time.Duration) (driver.Event, error) {
	if f == nil {
		return nil, driver.Errorf(driver.INVALID_VALUE, "there is no function to call")
	}
	mems, err := ownAll(buffers, q.context.ownBuffer)
	if err != nil {
		return nil, err
	}
	c, err := q.begin(driver.COMMAND_NATIVE_KERNEL, o, flags, cost)
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(mems))
	for i, m := range mems {
		c.hold(m)
		contents[i] = m.bytes()
	}
	ctx, stop := context.WithCancelCause(cmp.Or(o.Cancel, context.Background()))
	c.stopHost = stop
	c.host = func() error { return callHost(ctx, f, contents) }
	return q.commit(c, o)
}

func callHost(ctx context.Context, f driver.HostFunc, contents [][]byte) (err error) {
	defer func() {
		if v := recover(); v != nil {
			cause, ok := v.(error)
			if !ok {
				cause = fmt.Errorf("%v", v)
			}
			err = driver.Errorf(driver.OUT_OF_RESOURCES, "the host function panicked: %w\n%s", cause, debug.Stack())
		}
	}()
	switch err := f(ctx, contents); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return driver.Cancellation(ctx)
	default:
		return driver.Errorf(driver.OUT_OF_RESOURCES, "the host function failed: %w", err)
	}
}

// nativeCost is a guess that leaves one native kernel to its waiter, and wakes helpers for several.
const nativeCost = sched.Short / 2

// Native is clEnqueueNativeKernel. The function gets a copy of args, in which the
// pointer at each of the offsets has become the address of the matching buffer.
// It is scheduled like any other kernel, so a waiter may run it.
func (q *Queue) Native(f func(args []byte), args []byte, buffers []driver.Mem, offsets []uint64, o driver.Order) (driver.Event, error) {
	if f == nil || len(buffers) != len(offsets) {
		return nil, driver.Errorf(driver.INVALID_VALUE, "a native kernel needs a function, and a location for each buffer")
	}
	var block []byte
	if len(args) > 0 {
		block = make([]byte, len(args)+abi.Alignment)
		block = block[-uintptr(unsafe.Pointer(&block[0]))%abi.Alignment:][:len(args)]
		copy(block, args)
	}
	for i, offset := range offsets {
		if mulAdd(1, offset, 8) > uint64(len(args)) {
			return nil, driver.Errorf(driver.INVALID_VALUE, "the location of buffer %d is outside the %d bytes of arguments", i, len(args))
		}
	}
	offsets = slices.Clone(offsets)
	return q.call(func(_ context.Context, contents [][]byte) error {
		for i, offset := range offsets {
			binary.NativeEndian.PutUint64(block[offset:], uint64(uintptr(unsafe.Pointer(&contents[i][0]))))
		}
		f(block)
		return nil
	}, buffers, &o, 0, nativeCost)
}
