package core

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

const (
	mutableFields = driver.MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | driver.MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |
		driver.MUTABLE_DISPATCH_LOCAL_SIZE_KHR | driver.MUTABLE_DISPATCH_ARGUMENTS_KHR | driver.MUTABLE_DISPATCH_EXEC_INFO_KHR
	noMoreGroups = driver.MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR
)

// CommandBuffer is a Recording under the rules of cl_khr_command_buffer and its
// mutable dispatch. A sync point is the number of a command, from one.
type CommandBuffer struct {
	*Recording
	properties     []uint64
	flags, asserts uint64

	changing   sync.Mutex // held while a command is added or updated
	incomplete atomic.Int32
}

// NewCommandBuffer is clCreateCommandBufferKHR.
func NewCommandBuffer(queues []*Queue, properties []uint64) (*CommandBuffer, error) {
	if err := checkBufferQueues(queues); err != nil {
		return nil, err
	}
	b := &CommandBuffer{properties: slices.Clone(properties)}
	err := parseProperties(properties, driver.INVALID_VALUE, func(name, value uint64) bool {
		if name == driver.COMMAND_BUFFER_FLAGS_KHR {
			b.flags = value
			return value&^(driver.COMMAND_BUFFER_SIMULTANEOUS_USE_KHR|driver.COMMAND_BUFFER_MUTABLE_KHR) == 0
		}
		b.asserts = value
		return name == driver.COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR && value&^noMoreGroups == 0
	})
	if err != nil {
		return nil, err
	}
	b.Recording = queues[0].newRecording()
	return b, nil
}

func checkBufferQueues(queues []*Queue) error {
	if len(queues) != 1 {
		return driver.Errorf(driver.INVALID_VALUE, "a command buffer takes one queue, not %d", len(queues))
	}
	if queues[0] == nil {
		return driver.Errorf(driver.INVALID_COMMAND_QUEUE, "the queue is not a queue")
	}
	return nil
}

// Context returns the buffer's context, without a reference.
func (b *CommandBuffer) Context() *Context { return b.queue.context }

// Entry is what every recorded command takes besides its own arguments.
type Entry struct {
	HasQueue   bool
	Properties []uint64
	Wait       []uint32
	// WantsHandle says that the caller asks for a mutable command.
	WantsHandle bool
}

// Add records the command that enqueue gives its queue, and returns the sync point.
func (b *CommandBuffer) Add(e Entry, enqueue func(*Queue, driver.Order) (driver.Event, error)) (uint32, error) {
	if e.WantsHandle {
		return 0, driver.Errorf(driver.INVALID_VALUE, "only a kernel command can be mutable")
	}
	if err := parseProperties(e.Properties, driver.INVALID_VALUE, func(_, _ uint64) bool { return false }); err != nil {
		return 0, err
	}
	return b.record(&e, func() error {
		_, err := enqueue(&b.recorder, driver.Order{})
		return err
	})
}

func (b *CommandBuffer) record(e *Entry, add func() error) (syncPoint uint32, err error) {
	if e.HasQueue {
		return 0, driver.Errorf(driver.INVALID_COMMAND_QUEUE, "a recorded command takes no queue")
	}
	b.changing.Lock()
	defer b.changing.Unlock()
	n := uint32(b.Len())
	for _, point := range e.Wait {
		if point == 0 || point > n {
			return 0, driver.Errorf(driver.INVALID_SYNC_POINT_WAIT_LIST_KHR, "%d is not a sync point of this command buffer", point)
		}
	}
	return n + 1, add()
}

// Enqueue is clEnqueueCommandBufferKHR. With no queues it uses the buffer's own.
func (b *CommandBuffer) Enqueue(queues []*Queue, o driver.Order) (driver.Event, error) {
	if len(queues) == 0 {
		queues = []*Queue{b.queue}
	}
	if err := checkBufferQueues(queues); err != nil {
		return nil, err
	}
	if n := b.incomplete.Load(); n > 0 {
		return nil, driver.Errorf(driver.INVALID_OPERATION, "%d of the buffer's commands still lack arguments", n)
	}
	return queues[0].Replay(b.Recording, o)
}

func (b *CommandBuffer) state() uint32 {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !b.finalized:
		return driver.COMMAND_BUFFER_STATE_RECORDING_KHR
	case b.incomplete.Load() > 0:
		return driver.COMMAND_BUFFER_STATE_FINALIZED_KHR
	}
	return driver.COMMAND_BUFFER_STATE_EXECUTABLE_KHR
}

// Info answers clGetCommandBufferInfoKHR.
func (b *CommandBuffer) Info(param uint32) (any, error) {
	switch param {
	case driver.COMMAND_BUFFER_QUEUES_KHR:
		return handle(b.queue.Handle), nil
	case driver.COMMAND_BUFFER_NUM_QUEUES_KHR:
		return uint32(1), nil
	case driver.COMMAND_BUFFER_REFERENCE_COUNT_KHR:
		return b.References(), nil
	case driver.COMMAND_BUFFER_STATE_KHR:
		return b.state(), nil
	case driver.COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
		return b.properties, nil
	case driver.COMMAND_BUFFER_CONTEXT_KHR:
		return handle(b.Context().Handle), nil
	}
	return unknownQuery("a command buffer", param)
}
