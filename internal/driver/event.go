package driver

import "context"

// These give the ways in which an event ends the same words on every device.

var (
	// ErrAborted is the failure of what Context.Abort stops or refuses.
	ErrAborted = Errorf(Cancelled, "the context was closed")
	// ErrSetAgain refuses to Set a user event that has ended.
	ErrSetAgain = Errorf(INVALID_OPERATION, "the user event has already ended")
	// ErrNoProfile refuses the Profile of an event that has none.
	ErrNoProfile = Errorf(PROFILING_INFO_NOT_AVAILABLE, "only a completed command of a profiling queue has times")
)

// Cancellation is the failure of a command whose Order.Cancel has ended.
func Cancellation(ctx context.Context) error {
	return Errorf(Cancelled, "the command was cancelled: %w", context.Cause(ctx))
}

// Inherited is the failure of a command that follows one that failed with cause.
func Inherited(cause error) error {
	return Errorf(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "not run, since what it follows failed: %w", cause)
}

// CheckCallback judges the arguments of Event.OnStatus.
func CheckCallback(status int32, f func(int32)) error {
	if f == nil || status < COMPLETE || status > SUBMITTED {
		return Errorf(INVALID_VALUE, "a callback needs a function and a status of submitted, running or complete, not %d", status)
	}
	return nil
}

// CheckSet judges a call of Event.Set, and returns the failure that the event is to have.
func CheckSet(isUserEvent bool, status int32, cause error) (failure, refusal error) {
	switch {
	case !isUserEvent:
		return nil, Errorf(INVALID_EVENT, "only a user event can be set")
	case status > COMPLETE:
		return nil, Errorf(INVALID_VALUE, "status %d is neither complete nor negative", status)
	case status == COMPLETE:
		return nil, nil
	case cause == nil:
		return Errorf(Code(status), "a user event was set to %d", status), nil
	}
	return &Error{Code(status), cause}, nil
}
