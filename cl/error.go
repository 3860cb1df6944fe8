package cl

import (
	"errors"
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// The kinds of error, for errors.Is. An error may be of several: that of a
// command whose dependency failed is ErrDependency, and whatever the dependency's was.
var (
	// ErrInvalid is any misuse that OpenCL has a CL_INVALID code for.
	ErrInvalid error = &kind{"invalid call", func(c driver.Code) bool { return c <= driver.INVALID_VALUE && c > driver.Cancelled }}
	// ErrArgument is a kernel argument that is missing or does not fit its parameter.
	ErrArgument = kindOf("wrong kernel argument", driver.INVALID_KERNEL_ARGS, driver.INVALID_ARG_VALUE, driver.INVALID_ARG_SIZE)
	// ErrRange is a Range that the kernel or the device cannot run.
	ErrRange = kindOf("invalid range", driver.INVALID_WORK_DIMENSION, driver.INVALID_WORK_GROUP_SIZE,
		driver.INVALID_WORK_ITEM_SIZE, driver.INVALID_GLOBAL_OFFSET, driver.INVALID_GLOBAL_WORK_SIZE)
	// ErrOverlap is a copy whose source and destination share a byte.
	ErrOverlap = kindOf("source and destination overlap", driver.MEM_COPY_OVERLAP)
	// ErrMisaligned is a sub-buffer that does not start on a multiple of DeviceInfo.Alignment.
	ErrMisaligned = kindOf("misaligned sub-buffer", driver.MISALIGNED_SUB_BUFFER_OFFSET)
	// ErrFormat is an image format that is undefined, unsupported or unsuited to the call.
	ErrFormat = kindOf("wrong image format", driver.IMAGE_FORMAT_MISMATCH, driver.IMAGE_FORMAT_NOT_SUPPORTED,
		driver.INVALID_IMAGE_FORMAT_DESCRIPTOR)
	// ErrBuild is source, options or a binary that does not build.
	ErrBuild = kindOf("build failed", driver.BUILD_PROGRAM_FAILURE, driver.INVALID_BUILD_OPTIONS, driver.INVALID_BINARY)
	// ErrNoDevice means that no device matches the choice.
	ErrNoDevice = kindOf("no such device", driver.DEVICE_NOT_FOUND, driver.DEVICE_NOT_AVAILABLE)
	// ErrNoProfile means that the event is not a completed command of a Profiling queue.
	ErrNoProfile = kindOf("no profile", driver.PROFILING_INFO_NOT_AVAILABLE)
	// ErrMemory is an allocation that is too large or that failed.
	ErrMemory = kindOf("out of memory", driver.MEM_OBJECT_ALLOCATION_FAILURE, driver.OUT_OF_HOST_MEMORY, driver.INVALID_BUFFER_SIZE)
	// ErrDependency means that a command did not run because an earlier one failed.
	ErrDependency = kindOf("a dependency failed", driver.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
	// ErrCancelled means that a command was stopped by its context or by Device.Close.
	ErrCancelled = kindOf("cancelled", driver.Cancelled)
	// ErrFault is a kernel's access outside its memory, or what the sanitizer has found.
	ErrFault = engine.ErrFault
	// ErrClosed is the use of something after its Close, or its device's.
	ErrClosed = errors.New("closed")
)

// A kind is a set of OpenCL's codes.
type kind struct {
	text string
	has  func(driver.Code) bool
}

func kindOf(text string, codes ...driver.Code) error {
	return &kind{text, func(c driver.Code) bool { return slices.Contains(codes, c) }}
}

func (k *kind) Error() string { return k.text }

// within reports whether any code in err's tree is of this kind.
func (k *kind) within(err error) bool {
	var e *driver.Error
	for ; errors.As(err, &e); err = e.Reason {
		if k.has(e.Code) {
			return true
		}
	}
	return false
}

// Error is the type of this package's errors. A wait that its context ends returns the context's own.
type Error struct {
	Op   string // the call, such as "Launch saxpy"
	Code int    // OpenCL's error code, or the failed command's status
	Log  string // the compiler's messages, if a build failed
	Err  error  // the reason
}

func (e *Error) Error() string {
	text := "cl: " + e.Op + ": " + e.Err.Error()
	if log := strings.TrimRight(e.Log, "\n"); log != "" {
		// The reason may end by quoting a line of the log.
		for line := range strings.Lines(log) {
			text = strings.TrimSuffix(text, ": "+strings.TrimSpace(line))
		}
		text += ":\n" + log
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

// Is reports whether target is one of the kinds of e.
func (e *Error) Is(target error) bool {
	k, ok := target.(*kind)
	return ok && k.within(e.Err)
}

func failure(op string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Op: op, Code: int(driver.CodeOf(err)), Err: err}
}

func invalid(format string, args ...any) error {
	return driver.Errorf(driver.INVALID_VALUE, format, args...)
}

// Must returns v, or panics if err is not nil. It suits examples, and calls
// that can fail only through a mistake in the program.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
