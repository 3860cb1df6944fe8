package core

import (
	"io"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/cpu/sanitize"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Backend does the work of a device and its sub-devices, in memory that the host
// can address. What it is given has been validated.
type Backend interface {
	Describe() *Description
	// Allocate returns memory aligned to abi.Alignment, cleared if zero is set.
	Allocate(size uint64, zero bool) (unsafe.Pointer, error)
	Free(memory unsafe.Pointer, size uint64)
	Transfer(t *Transfer)
	Load(p *compiler.Program, o driver.ContextOptions) (Executable, error)
	// Interrupt returns once no launch whose Stop is stop, which is set, is running.
	Interrupt(stop *atomic.Bool)
}

// Description is what differs between backends. Sizes are in bytes.
type Description struct {
	Name                 string
	Model                string // of the hardware, whatever the settings
	Type                 uint64
	Units, Megahertz     int
	VectorBytes          int
	MaxGroupSize         uint64
	Memory, LocalMemory  uint64
	CacheSize, CacheLine uint64
	PrintBufferSize      uint64
	NanosPerByte         float64 // of a transfer on one unit, roughly
}

// Transfer copies or fills Region[2] slices of Region[1] rows of Region[0] bytes.
type Transfer struct {
	Dst, Src           unsafe.Pointer
	DstPitch, SrcPitch driver.Pitch
	Region             [3]uint64
	// Pattern, if not empty, replaces Src. Its length is a power of two that divides Region[0].
	Pattern []byte
	Units   int // the most threads to use
}

// Executable is a program that a backend has loaded.
type Executable interface {
	// Function returns a kernel by its place in compiler.Program.Kernels.
	Function(i int) Function
}

// Function is a kernel that a backend can run.
type Function interface {
	// Limits counts no local arguments.
	Limits() driver.KernelLimits
	// Estimate is the time that so many work-items take on one unit. Unless it
	// is bounded, that is a guess, and they may never finish.
	Estimate(items uint64) (cost time.Duration, bounded bool)
	// LocalSize is the work-group size of a launch that is given none.
	LocalSize(global [3]uint64, units int) [3]uint64
	Run(l *Launch) error
}

// Request is what a launch is to do.
type Request struct {
	// Range has a size of 1 in its unused dimensions, no size of 0, and a Local of zeros if it has none.
	driver.Range
	Args       []byte
	LocalBytes uint64 // of the local arguments
	// Loose and Shared are as in abi.Launch. Shared is needed only where kernels are checked.
	Loose  uint64
	Shared []abi.Buffer
	Units  int
	Output io.Writer
	Rules  *sanitize.Rules // nil unless the context sanitizes
}

// Launch is one run of a Function.
type Launch struct {
	Request
	Cost    time.Duration
	Bounded bool
	// Repeats says that the Launch will be run again with the same Request, and Hint.
	Repeats bool
	// Stop is set to cancel the launch. It is nil for one too short to need that.
	Stop *atomic.Bool
	// Hint is the backend's. It finds there what it left at an earlier launch, or nil.
	Hint any
	// Compiled is set by the backend to when, by sched.Now, the code that it ran became ready.
	Compiled int64
}
