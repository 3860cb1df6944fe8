package driver

import (
	"context"
	"math"
	"unsafe"
)

// Queue takes commands. Each returns its event if the Order asks for one and
// there is no error, and otherwise nil. Host memory stays alive and in place
// until the command ends; slices of events and objects are not kept.
type Queue interface {
	Object
	// Properties returns QUEUE_ bits.
	Properties() uint64
	// SetProperties turns the given bits on or off for later commands, and returns the former bits.
	SetProperties(bits uint64, on bool) (old uint64, err error)
	Flush() error
	// Finish waits for the commands so far and their callbacks, and reports a
	// failure that nothing has reported yet. ctx ends only the wait.
	Finish(ctx context.Context) error

	ReadBuffer(buffer Mem, offset, size uint64, dst Host, o Order) (Event, error)
	WriteBuffer(buffer Mem, offset, size uint64, src Host, o Order) (Event, error)
	CopyBuffer(src, dst Mem, srcOffset, dstOffset, size uint64, o Order) (Event, error)
	// FillBuffer copies pattern before it returns.
	FillBuffer(buffer Mem, pattern []byte, offset, size uint64, o Order) (Event, error)

	// The x of a rectangle's origin and region is in bytes.
	ReadRect(buffer Mem, inBuffer, inHost Rect, region [3]uint64, dst Host, o Order) (Event, error)
	WriteRect(buffer Mem, inBuffer, inHost Rect, region [3]uint64, src Host, o Order) (Event, error)
	CopyRect(src, dst Mem, inSrc, inDst Rect, region [3]uint64, o Order) (Event, error)

	// The origin and region of an image are in pixels, and the pitches are the host's.
	ReadImage(image Mem, origin, region [3]uint64, pitch Pitch, dst Host, o Order) (Event, error)
	WriteImage(image Mem, origin, region [3]uint64, pitch Pitch, src Host, o Order) (Event, error)
	CopyImage(src, dst Mem, srcOrigin, dstOrigin, region [3]uint64, o Order) (Event, error)
	// FillImage takes the bits of RGBA as float32, int32 or uint32, whichever the channel type is read as.
	FillImage(image Mem, color [4]uint32, origin, region [3]uint64, o Order) (Event, error)
	CopyImageToBuffer(image, buffer Mem, origin, region [3]uint64, offset uint64, o Order) (Event, error)
	CopyBufferToImage(buffer, image Mem, offset uint64, origin, region [3]uint64, o Order) (Event, error)

	// MapBuffer and MapImage take MAP_ bits. A mapping does not retain its object.
	MapBuffer(buffer Mem, flags, offset, size uint64, o Order) (Mapping, Event, error)
	MapImage(image Mem, flags uint64, origin, region [3]uint64, o Order) (Mapping, Event, error)
	Unmap(mem Mem, pointer unsafe.Pointer, o Order) (Event, error)
	// Migrate takes MIGRATE_MEM_OBJECT_ bits.
	Migrate(mems []Mem, flags uint64, o Order) (Event, error)

	Launch(kernel Kernel, r Range, o Order) (Event, error)
	// Task launches a single work-item.
	Task(kernel Kernel, o Order) (Event, error)
	// Call runs f on a goroutine of its own. Its error or panic fails the event.
	Call(f HostFunc, buffers []Mem, o Order) (Event, error)

	// Marker ends when its wait list has, or with an empty one, everything before it.
	Marker(o Order) (Event, error)
	// Barrier is a marker that also holds back what follows.
	Barrier(o Order) (Event, error)
}

// Replayer is a Queue that can record commands, which not all can.
type Replayer interface {
	// Record starts a recording for the queue's device.
	Record() (Recording, error)
	// Replay is one command that runs those of a finalized recording in order, up to the first that fails.
	Replay(recording Recording, o Order) (Event, error)
}

// Recording is a sequence of commands, checked once. It retains what they use.
type Recording interface {
	Object
	// Recorder returns, without a reference, a queue that adds launches, transfers,
	// markers and barriers to the recording. They take the zero Order.
	Recorder() Queue
	// Finalize ends the recording.
	Finalize() error
	Len() int
	// Replace copies the commands of a finalized recording over as many from first
	// on. Replays that are already enqueued are not affected.
	Replace(first int, with Recording) error
}

// Order is what every command takes besides its own arguments.
type Order struct {
	// Wait lists the events that must complete first.
	Wait []Event
	// Cancel, if not nil, stops the command when it ends, with the code Cancelled wrapping its cause.
	Cancel context.Context
	// Event asks for the command's event, with a reference for the caller.
	Event bool
	// Block makes the call wait for the command, and report its failure.
	Block bool
	// Awaited promises that the caller will only wait for the event, at once, and to its end.
	// A driver for which events are dear may then wait for the whole queue instead.
	Awaited bool
}

// HostFunc is a function run as a command. It sees each of its buffers' bytes
// until it returns, and ctx ends if the command is cancelled.
type HostFunc func(ctx context.Context, buffers [][]byte) error

// Host is memory of the caller's. The zero Host is a null pointer.
type Host struct {
	Pointer unsafe.Pointer
	Size    uint64
}

// UnknownSize is the Size of a Host that comes from C.
const UnknownSize = math.MaxInt64

// HostOf describes the elements of s.
func HostOf[T any](s []T) Host {
	return Host{unsafe.Pointer(unsafe.SliceData(s)), uint64(len(s)) * uint64(unsafe.Sizeof(s[0]))}
}

// Pitch is the bytes from one row, and from one slice, to the next. Zero derives it from the region.
type Pitch struct {
	Row, Slice uint64
}

// Rect places a region in linear memory.
type Rect struct {
	Origin [3]uint64
	Pitch  Pitch
}

// Mapping is mapped memory, from its first byte to its last. Only an image's has a Pitch.
type Mapping struct {
	Host
	Pitch Pitch
}

// Range is the work-items of a launch. Elements from Dims on are ignored.
type Range struct {
	Dims                  int
	Offset, Global, Local [3]uint64
	// HasLocal says that Local is given. Otherwise the kernel or the device chooses.
	HasLocal bool
}
