//go:build cgo && linux

package main

import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func (a *clCreateCommandBufferKHR) call() error {
	return a.created(core.NewCommandBuffer(getAll(a.queues, a.numQueues), properties(a.properties)))
}

func (a *clFinalizeCommandBufferKHR) call() error { return a.commandBuffer.get().Finalize() }

func (a *clGetCommandBufferInfoKHR) call() error {
	return describe(&a.answer, a.commandBuffer, a.paramName, driver.COMMAND_BUFFER_REFERENCE_COUNT_KHR)
}

func (a *clGetMutableCommandInfoKHR) call() error { return a.give(a.command.get().Info(a.paramName)) }

func (a *clEnqueueCommandBufferKHR) call() error {
	b := a.commandBuffer.get()
	if b == nil {
		return driver.Errorf(driver.INVALID_COMMAND_BUFFER_KHR, "command_buffer is not a command buffer")
	}
	queues, err := optional(a.queues, a.numQueues, "queues")
	if err != nil {
		return err
	}
	return a.submit(0, 0, func(_ *core.Queue, o driver.Order) (driver.Event, error) { return b.Enqueue(queues, o) })
}

// recorded is how the frame of every recorded command begins.
type recorded struct {
	commandBuffer ref[core.CommandBuffer]
	commandQueue  ref[core.Queue]
	properties    *uint64
}

// syncPoints is a recorded command's wait list, and where its sync point goes.
type syncPoints struct {
	waits     uint32
	_         uint32
	waitList  *uint32
	syncPoint *uint32
}

func (a *recorded) entry(s *syncPoints, mutable *ref[core.MutableCommand]) (core.Entry, error) {
	if (s.waits == 0) != (s.waitList == nil) {
		return core.Entry{}, driver.Errorf(driver.INVALID_SYNC_POINT_WAIT_LIST_KHR, "the wait list must be null exactly when its length, %d, is zero", s.waits)
	}
	return core.Entry{
		HasQueue: a.commandQueue != 0, Properties: properties(a.properties), Wait: array(s.waitList, s.waits), WantsHandle: mutable != nil,
	}, nil
}

func (a *recorded) record(s *syncPoints, mutable *ref[core.MutableCommand], enqueue enqueuer) error {
	e, err := a.entry(s, mutable)
	if err != nil {
		return err
	}
	point, err := a.commandBuffer.get().Add(e, enqueue)
	if err == nil {
		store(s.syncPoint, point)
	}
	return err
}

func (a *clCommandBarrierWithWaitListKHR) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.Barrier(o)
}

func (a *clCommandCopyBufferKHR) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopyBuffer(a.srcBuffer.get(), a.dstBuffer.get(), a.srcOffset, a.dstOffset, a.size, o)
}

func (a *clCommandCopyBufferRectKHR) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopyRect(a.srcBuffer.get(), a.dstBuffer.get(), rect(a.srcOrigin, a.srcRowPitch, a.srcSlicePitch),
		rect(a.dstOrigin, a.dstRowPitch, a.dstSlicePitch), *a.region, o)
}

func (a *clCommandCopyBufferToImageKHR) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopyBufferToImage(a.srcBuffer.get(), a.dstImage.get(), a.srcOffset, *a.dstOrigin, *a.region, o)
}

func (a *clCommandCopyImageKHR) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopyImage(a.srcImage.get(), a.dstImage.get(), *a.srcOrigin, *a.dstOrigin, *a.region, o)
}

func (a *clCommandCopyImageToBufferKHR) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.CopyImageToBuffer(a.srcImage.get(), a.dstBuffer.get(), *a.srcOrigin, *a.region, a.dstOffset, o)
}

func (a *clCommandFillBufferKHR) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return q.FillBuffer(a.buffer.get(), bytesAt(a.pattern, a.patternSize), a.offset, a.size, o)
}

func (a *clCommandFillImageKHR) enqueue(q *core.Queue, o driver.Order) (driver.Event, error) {
	return (&clEnqueueFillImage{image: a.image, fillColor: a.fillColor, origin: a.origin, region: a.region}).enqueue(q, o)
}

func (a *clCommandNDRangeKernelKHR) call() error {
	e, err := a.entry(&a.syncPoints, a.mutableHandle)
	if err != nil {
		return err
	}
	var items driver.Range
	readRange(&items, a.workDim, a.globalWorkOffset, a.globalWorkSize, a.localWorkSize)
	command, point, err := a.commandBuffer.get().AddLaunch(e, a.kernel.get(), items)
	if err != nil {
		return err
	}
	store(a.syncPoint, point)
	if a.mutableHandle != nil {
		// The handle lives as long as the buffer, so it keeps no reference.
		command.Retain()
		h, err := publish(command, 0)
		if err != nil {
			return err
		}
		command.Release()
		*a.mutableHandle = ref[core.MutableCommand](h)
	}
	return nil
}

// dispatchConfig is cl_mutable_dispatch_config_khr.
type dispatchConfig struct {
	command                              ref[core.MutableCommand]
	arguments, svmArguments, infos, dims uint32
	argumentList, svmList, infoList      *setting
	offset, global, local                *uint64
}

// setting is both cl_mutable_dispatch_arg_khr and cl_mutable_dispatch_exec_info_khr.
type setting struct {
	which uint32
	size  uint64
	value unsafe.Pointer
}

func sizeReader(from *uint64) func(*[3]uint64, int) {
	if from == nil {
		return nil
	}
	return func(to *[3]uint64, dims int) { readSizes(to, from, uint32(dims)) }
}

func (c *dispatchConfig) setArguments(k *core.Kernel) error {
	for _, a := range array(c.argumentList, c.arguments) {
		if err := k.SetArg(int(a.which), driver.Host{Pointer: a.value, Size: a.size}, func(h uintptr) any { return find(h) }); err != nil {
			return err
		}
	}
	for _, a := range array(c.svmList, c.svmArguments) {
		if err := k.SetPointer(int(a.which), a.value); err != nil {
			return err
		}
	}
	return nil
}

func (c *dispatchConfig) setExecInfo(k *core.Kernel) error {
	for _, info := range array(c.infoList, c.infos) {
		if err := k.SetExecInfo(info.which, driver.Host{Pointer: info.value, Size: info.size}); err != nil {
			return err
		}
	}
	return nil
}

func (a *clUpdateMutableCommandsKHR) call() error {
	if (a.numConfigs == 0) != (a.configTypes == nil) || (a.numConfigs == 0) != (a.configs == nil) {
		return driver.Errorf(driver.INVALID_VALUE, "config_types and configs must be null exactly when their length, %d, is zero", a.numConfigs)
	}
	updates := make([]core.Update, a.numConfigs)
	for i, p := range array(a.configs, a.numConfigs) {
		c := (*dispatchConfig)(p)
		if c == nil || array(a.configTypes, a.numConfigs)[i] != driver.STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR ||
			(c.arguments == 0) != (c.argumentList == nil) || (c.svmArguments == 0) != (c.svmList == nil) || (c.infos == 0) != (c.infoList == nil) {
			return driver.Errorf(driver.INVALID_VALUE, "config %d is null, is not a dispatch configuration, or has a list without its length", i)
		}
		updates[i] = core.Update{
			Command: c.command.get(), Dims: int(c.dims),
			Offset: sizeReader(c.offset), Global: sizeReader(c.global), Local: sizeReader(c.local),
		}
		if c.arguments != 0 || c.svmArguments != 0 {
			updates[i].SetArguments = c.setArguments
		}
		if c.infos != 0 {
			updates[i].SetExecInfo = c.setExecInfo
		}
	}
	return a.commandBuffer.get().Update(updates)
}
