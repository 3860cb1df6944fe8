// Package engine runs launches: it compiles a kernel for the facts of a launch,
// keeps those variants, and executes them on the threads that its caller supplies.
package engine

import (
	"errors"
	"time"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

// The errors of Prepare and Run wrap one of these.
var (
	ErrResources = errors.New("out of resources")
	ErrFault     = errors.New("kernel fault")
	ErrCancelled = errors.New("kernel cancelled")
	ErrCompiler  = errors.New("internal compiler error")
)

// MaxGroupSize is the most work-items in a group, and along any dimension of one.
const MaxGroupSize = 4096

// Options say how a program's kernels are compiled.
type Options struct {
	Target target.Target
	Bounds bool // check every access, unless the program was built not to
}

// Program is an executable program with its variables in memory. The collector reclaims it.
type Program struct{}

// Load prepares an executable program. It compiles nothing yet.
func Load(p *compiler.Program, o Options) (*Program, error) { return nil, ErrCompiler }

// Kernel returns a kernel by its place in compiler.Program.Kernels.
func (p *Program) Kernel(i int) *Kernel { return nil }

// String returns the C string at an address within the program's variables, for printf.
func (p *Program) String(address uint64) (string, bool) { return "", false }

// Kernel is safe for concurrent use.
type Kernel struct {
	*abi.Signature
	LocalBytes   int64 // of its local variables, without its local arguments
	PrivateBytes int64 // for each work-item
	Prints       bool  // so that a launch needs Launch.Print
	Lanes        int   // the preferred multiple of the work-group size
}

// Prepare completes a launch and returns the code to run it, which it may have
// to compile. The caller has set Dims, Offset, Global (no zeros), Args (the
// address of args), LocalBytes and Print, and Local either to a valid size or to
// zeros. Up to workers threads may then call Variant.Run. Preparing again resets the launch.
func (k *Kernel) Prepare(l *abi.Launch, args []byte, workers int) (*Variant, error) {
	return nil, ErrCompiler
}

// Estimate bounds the time that one thread needs for a launch of so many work-items, if
// the kernel has been compiled and has no loops. It is cheap enough to call at every enqueue.
func (k *Kernel) Estimate(items uint64) (d time.Duration, bounded bool) { return 0, false }

// Listing returns the kernel's optimised IR ("ir"), its vectorised IR ("gang") or its
// machine code ("asm"), for a large launch with this local size, or zeros for none.
func (k *Kernel) Listing(form string, dims int, local [3]int) (string, error) { return "", ErrCompiler }

// Variant is a kernel compiled for some launches.
type Variant struct{}

// Run claims and runs blocks of a prepared launch until none is left; others may
// still be running theirs. After an error no further block starts on any thread.
// The launch and the memory it names must be on the heap or outside Go.
func (v *Variant) Run(l *abi.Launch, w *Worker) error { return ErrCompiler }

// Worker is what one thread needs to run launches, one at a time: a stack and
// scratch memory, both made at first use. The zero value is ready.
type Worker struct{}

// Cancel makes the Run in progress, if any, return ErrCancelled soon. Any goroutine may call it.
func (w *Worker) Cancel() {}

// Free releases the worker's memory. It may be used again.
func (w *Worker) Free() {}
