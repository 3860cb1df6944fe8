package driver

import (
	"errors"
	"fmt"
)

// Code is an OpenCL error code, or the negative status of a failed command.
// Every error of a driver matches its code under errors.Is.
type Code int32

// Cancelled is the status of a command stopped by its context.Context or by
// Context.Abort. OpenCL has no code for that.
const Cancelled Code = -9000

func (c Code) Error() string {
	if c == Cancelled {
		return "cancelled"
	}
	if name, ok := codeNames[c]; ok {
		return name
	}
	return fmt.Sprintf("OpenCL error %d", int32(c))
}

// Error is a code with a sentence that names the argument, what is wrong with it, and the limit.
type Error struct {
	Code   Code
	Reason error
}

// Errorf makes an Error. The format may wrap a cause with %w.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.Reason.Error() }

// Unwrap returns the code and the reason.
func (e *Error) Unwrap() []error { return []error{e.Code, e.Reason} }

// CodeOf returns the outermost code in err: SUCCESS for nil, and OUT_OF_RESOURCES if it has none.
func CodeOf(err error) Code {
	if err == nil {
		return SUCCESS
	}
	code := OUT_OF_RESOURCES
	errors.As(err, &code)
	return code
}
