package jit

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/pages"
)

// All stacks lie in one reserved arena, so that the stack pointer alone tells
// whether a thread is in generated code. The arena is a row of aligned cells:
// a guard, then the stack, then its control record.
const (
	cellSize    = 2 << 20
	guardSize   = cellSize / 2
	controlSize = 128
	arenaSize   = MaxStacks * cellSize

	// MaxStacks is the number of stacks that can exist at once.
	MaxStacks = 1024
	// StackSize is the room for the frames of one call. The guard is larger, so
	// a frame of up to this size needs no probes.
	StackSize = cellSize - guardSize - controlSize
)

// ErrTooManyStacks is the error of NewStack when MaxStacks exist.
var ErrTooManyStacks = errors.New("too many kernels are running at once")

// control is what the assembly knows of a stack. Its address is the stack's top.
type control struct {
	start, size uintptr // of the code
	result      uint64

	hostSP, hostFP, hostLR uintptr
	hostFloat              uint64 // MXCSR or FPCR

	thread     atomic.Uint32 // running the code, or 0
	cancelled  atomic.Uint32
	suspenders atomic.Int32 //nolint:unused // Only Windows counts those that may suspend the thread.

	outcome               uint32
	faultSignal           uint32
	faultPC, faultAddress uintptr
}

// Code can watch for Cancel itself, which it must unless Interruptible. Both words
// are uint32s, at an offset from any address in its frame with PollMask's bits set.
const (
	PollMask      = cellSize - 1
	RequestOffset = int64(unsafe.Offsetof(control{}.cancelled)) - (controlSize - 1) // not zero after Cancel
	ReplyOffset   = int64(unsafe.Offsetof(control{}.outcome)) - (controlSize - 1)   // set to Stopped before an early return
)

// Stack is the stack of one call at a time, on any thread.
type Stack struct {
	control *control
	memory  []byte
}

// arenaStart is set once, before the signal handler that reads it is installed.
var arenaStart uintptr //nolint:unused // Assembly reads it.

var arena struct {
	sync.Mutex
	unused []byte   // cells that no stack has had
	freed  [][]byte // the accessible parts of cells
}

// NewStack returns a stack. Only the pages that calls touch use memory.
func NewStack() (*Stack, error) {
	if !Supported {
		return nil, ErrUnsupported
	}
	memory, err := takeCell()
	if err != nil {
		return nil, fmt.Errorf("making a stack for generated code: %w", err)
	}
	c := (*control)(unsafe.Pointer(&memory[StackSize]))
	*c = control{}
	keepHandlersNow()
	return &Stack{control: c, memory: memory}, nil
}

func takeCell() ([]byte, error) {
	arena.Lock()
	defer arena.Unlock()
	if n := len(arena.freed); n > 0 {
		memory := arena.freed[n-1]
		arena.freed = arena.freed[:n-1]
		return memory, nil
	}
	if arena.unused == nil {
		all, err := pages.Reserve(arenaSize + cellSize)
		if err != nil {
			return nil, err
		}
		arena.unused = all[-pages.Address(all)%cellSize:][:arenaSize]
		arenaStart = pages.Address(arena.unused)
	}
	if len(arena.unused) == 0 {
		return nil, ErrTooManyStacks
	}
	memory := arena.unused[guardSize:cellSize]
	if err := pages.Commit(memory); err != nil {
		return nil, err
	}
	arena.unused = arena.unused[cellSize:]
	return memory, nil
}

// Cancel makes calls on the stack return ErrCancelled until Resume. If Interruptible,
// it also stops a running Call at whatever instruction that has reached, and waits
// for it. It may be called from any goroutine, but not after Free.
func (s *Stack) Cancel() {
	c := s.control
	c.cancelled.Store(1)
	// An interruption does nothing if it finds the thread just outside the code, so it is repeated.
	for pause := time.Microsecond; c.cancelled.Load() != 0; pause = min(2*pause, time.Millisecond) {
		if !c.interrupt() {
			return
		}
		if runtime.Gosched(); c.thread.Load() != 0 {
			time.Sleep(pause)
		}
	}
}

// Resume undoes Cancel.
func (s *Stack) Resume() { s.control.cancelled.Store(0) }

// Free gives up a stack that is not in use. Freeing it again does nothing.
func (s *Stack) Free() {
	arena.Lock()
	defer arena.Unlock()
	if s.memory != nil {
		arena.freed = append(arena.freed, s.memory)
		s.control, s.memory = nil, nil
	}
}
