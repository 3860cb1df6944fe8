package core

import (
	"errors"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// MutableCommand is a launch in a command buffer, which owns it.
type MutableCommand struct {
	object
	buffer     *CommandBuffer
	index      int
	kernel     *Kernel
	properties []uint64
	fields     uint64
	dispatch   dispatch // guarded by the buffer's changing lock
}

// dispatch is what an update can change. Its kernel is a clone that only holds arguments.
type dispatch struct {
	arguments *Kernel
	items     driver.Range
}

func (d *dispatch) incomplete() int32 { return int32(min(d.arguments.unset, 1)) }

// isUniform reports whether all the work-groups of a valid range have one size.
func (d *dispatch) isUniform() bool {
	r := &d.items
	for i := range r.Dims {
		if r.HasLocal && r.Global[i]%r.Local[i] != 0 {
			return false
		}
	}
	return true
}

// recordOn records the launch or, while it lacks arguments, a marker in its place.
func (d *dispatch) recordOn(q *Queue) (err error) {
	if d.arguments.unset == 0 {
		_, err = q.Launch(d.arguments, d.items, driver.Order{})
		return err
	}
	items := d.items
	if _, err = d.arguments.checkRange(&items, q); err == nil {
		_, err = q.Marker(driver.Order{})
	}
	return err
}

// AddLaunch is clCommandNDRangeKernelKHR.
func (b *CommandBuffer) AddLaunch(e Entry, k *Kernel, items driver.Range) (c *MutableCommand, syncPoint uint32, err error) {
	c = &MutableCommand{buffer: b, kernel: k, properties: slices.Clone(e.Properties), fields: mutableFields}
	asserts := b.asserts
	err = parseProperties(e.Properties, driver.INVALID_VALUE, func(name, value uint64) bool {
		if name == driver.MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR {
			c.fields = value
			return value&^mutableFields == 0
		}
		asserts |= value
		return name == driver.MUTABLE_DISPATCH_ASSERTS_KHR && value&^noMoreGroups == 0
	})
	deferrable := b.flags&driver.COMMAND_BUFFER_MUTABLE_KHR != 0 && c.fields&driver.MUTABLE_DISPATCH_ARGUMENTS_KHR != 0
	_, kernelErr := b.recorder.checkKernel(k)
	switch {
	case err != nil:
		return nil, 0, err
	case kernelErr != nil && (!deferrable || !errors.Is(kernelErr, driver.INVALID_KERNEL_ARGS)):
		return nil, 0, kernelErr
	case asserts != 0 && !items.HasLocal:
		return nil, 0, driver.Errorf(driver.INVALID_VALUE, "an assertion about the number of work-groups needs a local size")
	}
	c.dispatch = dispatch{k.clone(), items}
	k.Retain()
	if syncPoint, err = b.record(&e, func() error { return c.dispatch.recordOn(&b.recorder) }); err != nil {
		c.Release()
		return nil, 0, err
	}
	c.index = int(syncPoint) - 1
	b.incomplete.Add(c.dispatch.incomplete())
	b.OnDestroy(c.Release)
	return c, syncPoint, nil
}

// Release is for the command's buffer to call.
func (c *MutableCommand) Release() {
	if c.Drop() {
		c.freeHandle()
		c.dispatch.arguments.Release()
		c.kernel.Release()
	}
}

// Update is a cl_mutable_dispatch_config_khr. What is nil stays as it is.
type Update struct {
	Command *MutableCommand
	Dims    int
	// These read the new offset, global size and local size.
	Offset, Global, Local     func(to *[3]uint64, dims int)
	SetArguments, SetExecInfo func(k *Kernel) error
}

func (u *Update) apply(d *dispatch) error {
	var fields uint64
	for field, given := range [...]bool{u.Offset != nil, u.Global != nil, u.Local != nil, u.SetArguments != nil, u.SetExecInfo != nil} {
		if given {
			fields |= 1 << field // the order of the MUTABLE_DISPATCH_ bits
		}
	}
	if fields&^u.Command.fields != 0 || u.Dims != 0 && u.Dims != d.items.Dims {
		return driver.Errorf(driver.INVALID_OPERATION, "only the fields %#x of the command can change, and not its %d dimensions", u.Command.fields, d.items.Dims)
	}
	for i, read := range [...]func(*[3]uint64, int){u.Offset, u.Global, u.Local} {
		if read != nil {
			read([...]*[3]uint64{&d.items.Offset, &d.items.Global, &d.items.Local}[i], d.items.Dims)
		}
	}
	d.items.HasLocal = d.items.HasLocal || u.Local != nil
	for _, set := range [...]func(*Kernel) error{u.SetArguments, u.SetExecInfo} {
		if set != nil {
			if err := set(d.arguments); err != nil {
				return err
			}
		}
	}
	return nil
}

// Update is clUpdateMutableCommandsKHR. It makes all the changes or none.
func (b *CommandBuffer) Update(updates []Update) error {
	if b.flags&driver.COMMAND_BUFFER_MUTABLE_KHR == 0 || b.state() == driver.COMMAND_BUFFER_STATE_RECORDING_KHR {
		return driver.Errorf(driver.INVALID_OPERATION, "only a mutable command buffer that has been finalized can be updated")
	}
	staging := b.queue.newRecording()
	defer staging.Release()
	var commands []*MutableCommand
	staged := map[*MutableCommand]*dispatch{}
	defer func() {
		for _, c := range commands {
			staged[c].arguments.Release()
		}
	}()
	b.changing.Lock()
	defer b.changing.Unlock()
	for i := range updates {
		c := updates[i].Command
		if c == nil || c.buffer != b {
			return driver.Errorf(driver.INVALID_MUTABLE_COMMAND_KHR, "update %d is not for a command of this buffer", i)
		}
		if staged[c] == nil {
			commands, staged[c] = append(commands, c), &dispatch{c.dispatch.arguments.clone(), c.dispatch.items}
		}
		if err := updates[i].apply(staged[c]); err != nil {
			return err
		}
	}
	for _, c := range commands {
		if err := staged[c].recordOn(&staging.recorder); err != nil {
			return err
		}
		if staged[c].isUniform() != c.dispatch.isUniform() {
			return driver.Errorf(driver.INVALID_OPERATION, "an update cannot change whether the local size divides the global size")
		}
	}
	b.swap(func(i int) int { return commands[i].index }, staging.plan.steps)
	for _, c := range commands {
		b.incomplete.Add(staged[c].incomplete() - c.dispatch.incomplete())
		c.dispatch, *staged[c] = *staged[c], c.dispatch
	}
	return nil
}

// Info answers clGetMutableCommandInfoKHR.
func (c *MutableCommand) Info(param uint32) (any, error) {
	c.buffer.changing.Lock()
	items := c.dispatch.items
	c.buffer.changing.Unlock()
	switch param {
	case driver.MUTABLE_COMMAND_COMMAND_QUEUE_KHR:
		return handle(c.buffer.queue.Handle), nil
	case driver.MUTABLE_COMMAND_COMMAND_BUFFER_KHR:
		return handle(c.buffer.Handle), nil
	case driver.MUTABLE_COMMAND_COMMAND_TYPE_KHR:
		return uint32(driver.COMMAND_NDRANGE_KERNEL), nil
	case driver.MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:
		return c.properties, nil
	case driver.MUTABLE_DISPATCH_KERNEL_KHR:
		return handle(c.kernel.Handle), nil
	case driver.MUTABLE_DISPATCH_DIMENSIONS_KHR:
		return uint32(items.Dims), nil
	case driver.MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR:
		return given(items.Offset, items.Dims), nil
	case driver.MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR:
		return given(items.Global, items.Dims), nil
	case driver.MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR:
		return given(items.Local, items.Dims), nil
	}
	return unknownQuery("a mutable command", param)
}
