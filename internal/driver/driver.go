// Package driver is what package cl needs of an OpenCL platform, with OpenCL's
// constants (their C names without CL_) and error codes. The objects of package
// core implement these interfaces directly.
//
// A driver validates every argument, and a refused call changes nothing. Methods
// are safe for concurrent use, except that a kernel's arguments must not be set
// during another call on that kernel, and that the caller must hold a reference
// to each object for the length of a call that uses it.
package driver

import (
	"context"
	"io"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// Object is reference-counted, and starts with one reference. Pending commands
// and child objects hold their own.
type Object interface {
	Retain()
	Release()
}

// Platform is one implementation of OpenCL.
type Platform interface {
	Describe() PlatformInfo
	// Devices fails if the platform is unusable, and says why.
	Devices() ([]Device, error)
	NewContext(devices []Device, options ContextOptions) (Context, error)
}

// PlatformInfo describes a platform.
type PlatformInfo struct {
	Name, Vendor, Version string
	Extensions            []string
}

// Device runs commands.
type Device interface {
	Describe() DeviceInfo
}

// DeviceInfo describes a device. Sizes are in bytes.
type DeviceInfo struct {
	Name, Vendor, Version, DriverVersion     string
	Type                                     uint64 // a DEVICE_TYPE_ bit
	ComputeUnits                             int
	MaxGroupSize                             uint64
	MaxItemSizes                             [3]uint64
	GlobalMemory, LocalMemory, MaxAllocation uint64
	BaseAlignment                            uint64 // of a sub-buffer's origin
	Images, Doubles, SharesHostMemory        bool
	Extensions                               []string
}

// ContextOptions are the choices made once for a context.
type ContextOptions struct {
	// CheckBounds makes kernels check their memory accesses, where the platform can.
	CheckBounds bool
	// Sanitize makes them check for races and other undefined behaviour too, on the built-in platform.
	Sanitize bool
	// Output receives what kernels print, where the platform allows. Nil means standard output.
	Output io.Writer
}

// SetChecks turns on the checks that a value of TREFOIL_CHECK names.
func (o *ContextOptions) SetChecks(value string) error {
	switch value {
	case "all":
		o.Sanitize = true
	case "bounds":
		o.CheckBounds = true
	case "":
	default:
		// A misspelling must not pass for a clean run.
		return Errorf(INVALID_VALUE, "TREFOIL_CHECK is %q, but can only be bounds, all or empty", value)
	}
	return nil
}

// MappingNoter is a Mem that can be told of a mapping that its user makes by
// copying, so that the sanitizer judges kernels as it does for a real one.
type MappingNoter interface {
	NoteMapping(flags, offset, size uint64) (end func())
}

// Sharer is a Context whose kernels can follow pointers that they find in memory, which not all can.
type Sharer interface {
	// NewSharedBuffer is NewBuffer for shared virtual memory. It also returns where all kernels see the first byte.
	NewSharedBuffer(flags, size uint64, host Host) (buffer Mem, address uint64, err error)
}

// ErrCannotShare is the error of a device that has no shared virtual memory.
var ErrCannotShare = Errorf(INVALID_OPERATION, "the device has no shared virtual memory")

// Reacher is a Kernel of a Sharer.
type Reacher interface {
	// SetReachable names the shared buffers, or parts of them, that the kernel may use besides
	// its arguments. They replace any named before, and are captured and kept as arguments are.
	SetReachable(buffers []Mem) error
}

// Context owns memory, programs, queues and events.
type Context interface {
	Object
	// NewQueue takes QUEUE_ bits.
	NewQueue(device Device, properties uint64) (Queue, error)
	// NewBuffer takes MEM_ bits. With MEM_USE_HOST_PTR it keeps host alive and in place.
	// Memory that is given no contents holds zeros.
	NewBuffer(flags, size uint64, host Host) (Mem, error)
	NewImage(flags uint64, format ImageFormat, desc ImageDesc, host Host) (Mem, error)
	ImageFormats(flags uint64, imageType uint32) ([]ImageFormat, error)
	// NewSampler takes an ADDRESS_ and a FILTER_ constant.
	NewSampler(normalized bool, addressing, filter uint32) (Sampler, error)
	// NewProgram takes the name that diagnostics give the source.
	NewProgram(name, source string) (Program, error)
	// OpenProgram takes what Program.Binary returned. The program must still be built.
	OpenProgram(binary []byte) (Program, error)
	// NewUserEvent makes an event that ends when it is Set.
	NewUserEvent() (Event, error)
	// Abort cancels every unfinished command and user event, and refuses later
	// commands. It returns once no kernel or transfer is running; a host function
	// is told through its context, but not waited for.
	Abort()
}

// Mem is a buffer, a sub-buffer or an image.
type Mem interface {
	Object
	// SubBuffer inherits the parent's flags where flags has none.
	SubBuffer(flags, origin, size uint64) (Mem, error)
	// OnDestroy registers f to run when the last reference goes. The latest runs first.
	OnDestroy(f func())
}

// Sampler says how a kernel reads an image.
type Sampler interface {
	Object
}

// Program is source or a binary, and what was built from it.
type Program interface {
	Object
	// Build builds for all the context's devices. The log has the warnings or errors.
	Build(options string) (log string, err error)
	Binary() ([]byte, error)
	KernelNames() ([]string, error)
	NewKernel(name string) (Kernel, error)
}

// Kernel is a kernel function with its arguments, which a launch captures.
// Setting an argument does not retain it.
type Kernel interface {
	Object
	// Signature must not be modified. A driver that cannot know a Layout leaves it nil.
	Signature() *abi.Signature
	Limits(device Device) (KernelLimits, error)
	Clone() (Kernel, error)
	// SetValue copies value.
	SetValue(index int, value []byte) error
	// SetMem takes a buffer, an image, or nil for a null pointer.
	SetMem(index int, mem Mem) error
	SetLocal(index int, size uint64) error
	SetSampler(index int, sampler Sampler) error
}

// KernelLimits is what a kernel allows and needs on a device.
type KernelLimits struct {
	MaxGroupSize, GroupSizeMultiple uint64
	LocalMemory, PrivateMemory      uint64
	SubGroupSize                    uint64 // 0 if the device has no sub-groups
}

// Event is the state of a command, or a user event. A built-in event that is
// never released is collected as garbage; one that is released is reused, and
// must not be touched again.
type Event interface {
	Object
	// Command is a COMMAND_ constant.
	Command() uint32
	// Status is QUEUED, SUBMITTED, RUNNING, COMPLETE, or a negative Code.
	Status() int32
	// Err says why the event failed, and is nil otherwise. It does not count as reporting the failure.
	Err() error
	// Wait returns Err once the event has ended, which reports a failure to its
	// queue. If ctx ends first it returns ctx.Err(), and the command carries on.
	Wait(ctx context.Context) error
	// Done is closed when the event has ended.
	Done() <-chan struct{}
	// OnStatus calls f once, when status (SUBMITTED, RUNNING or COMPLETE) is
	// reached or the event fails. The event stays valid during f, which may block.
	OnStatus(status int32, f func(status int32)) error
	Profile() (Profile, error)
	// Set ends a user event with COMPLETE or a negative status, for which cause may give the reason.
	Set(status int32, cause error) error
}

// Profile holds a command's times, in nanoseconds of the device's clock.
type Profile struct {
	Queued, Submitted, Started, Ended uint64
}
