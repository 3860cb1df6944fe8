package cl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Event is the progress of a command. Copies share it, it needs no closing,
// and it may be compared with ==. The methods of the zero Event give errors.
type Event struct{ event driver.Event }

// Status is how far a command has got.
type Status int

// The statuses, in the order they are reached. A command ends Complete or Failed.
const (
	Queued    Status = iota // waiting for its dependencies
	Submitted               // ready; or a user event that has not been set
	Running
	Complete
	Failed
)

func (s Status) String() string {
	if s < Queued || s > Failed {
		return fmt.Sprintf("Status(%d)", int(s))
	}
	return [...]string{"queued", "submitted", "running", "complete", "failed"}[s]
}

func statusOf(status int32) Status {
	if status < 0 {
		return Failed
	}
	return Status(driver.QUEUED - status)
}

var (
	errZeroEvent = driver.Errorf(driver.INVALID_EVENT, "this is the zero Event, which stands for no command")
	alreadyDone  = func() chan struct{} { c := make(chan struct{}); close(c); return c }()
)

// Wait returns once the command has ended, with the reason if it failed.
// If ctx ends first, Wait returns its error and the command carries on.
//
// An in-order queue fails the commands that follow a failed one until a wait
// or Finish has reported the failure. Err and Done do not count as reporting.
func (e Event) Wait(ctx context.Context) error {
	if e.event == nil {
		return failure("Wait", errZeroEvent)
	}
	if err := e.event.Wait(ctx); err != nil {
		return waitFailure(ctx, e.Command(), err)
	}
	return nil
}

// Done returns a channel that is closed when the command has ended.
func (e Event) Done() <-chan struct{} {
	if e.event == nil {
		return alreadyDone
	}
	return e.event.Done()
}

// Err says why the command failed. It is nil unless Status is Failed.
func (e Event) Err() error {
	if e.event == nil {
		return failure("Err", errZeroEvent)
	}
	return failure(e.Command(), e.event.Err())
}

// Status says how far the command has got.
func (e Event) Status() Status {
	if e.event == nil {
		return Failed
	}
	return statusOf(e.event.Status())
}

// OnStatus calls f once, when the command reaches status (Submitted, Running or
// Complete) or already has. If it fails first, f gets Failed and the reason.
// f may block, and may call anything in this package.
func (e Event) OnStatus(status Status, f func(Status, error)) error {
	switch {
	case e.event == nil:
		return failure("OnStatus", errZeroEvent)
	case f == nil:
		return failure("OnStatus", invalid("the function is nil"))
	case status < Submitted || status > Complete:
		return failure("OnStatus", invalid("the status is %v, not submitted, running or complete", status))
	}
	return failure("OnStatus", e.event.OnStatus(driver.QUEUED-int32(status), func(reached int32) {
		if reached < 0 {
			f(Failed, e.Err())
		} else {
			f(statusOf(reached), nil)
		}
	}))
}

// Profile holds the times at which a command passed each stage, on the device's clock.
type Profile struct {
	Queued, Submitted, Started, Ended time.Duration
}

// Duration is how long the command ran.
func (p Profile) Duration() time.Duration { return p.Ended - p.Started }

// Profile returns the times of a completed command of a Profiling queue.
func (e Event) Profile() (Profile, error) {
	if e.event == nil {
		return Profile{}, failure("Profile", errZeroEvent)
	}
	p, err := e.event.Profile()
	return Profile{time.Duration(p.Queued), time.Duration(p.Submitted), time.Duration(p.Started), time.Duration(p.Ended)},
		failure("Profile", err)
}

var commandNames = map[uint32]string{
	driver.COMMAND_NDRANGE_KERNEL: "launch", driver.COMMAND_TASK: "task", driver.COMMAND_NATIVE_KERNEL: "call",
	driver.COMMAND_READ_BUFFER: "read", driver.COMMAND_WRITE_BUFFER: "write",
	driver.COMMAND_COPY_BUFFER: "copy", driver.COMMAND_FILL_BUFFER: "fill",
	driver.COMMAND_READ_BUFFER_RECT: "read rectangle", driver.COMMAND_WRITE_BUFFER_RECT: "write rectangle",
	driver.COMMAND_COPY_BUFFER_RECT: "copy rectangle",
	driver.COMMAND_READ_IMAGE:       "read image", driver.COMMAND_WRITE_IMAGE: "write image",
	driver.COMMAND_COPY_IMAGE: "copy image", driver.COMMAND_FILL_IMAGE: "fill image",
	driver.COMMAND_COPY_IMAGE_TO_BUFFER: "copy image to buffer", driver.COMMAND_COPY_BUFFER_TO_IMAGE: "copy buffer to image",
	driver.COMMAND_MAP_BUFFER: "map", driver.COMMAND_UNMAP_MEM_OBJECT: "unmap", driver.COMMAND_MIGRATE_MEM_OBJECTS: "migrate",
	driver.COMMAND_MARKER: "marker", driver.COMMAND_BARRIER: "barrier", driver.COMMAND_USER: "user event",
	driver.COMMAND_COMMAND_BUFFER_KHR: "replay",
}

// Command names the kind of command, such as "launch" or "read".
func (e Event) Command() string {
	if e.event == nil {
		return "no command"
	}
	return cmp.Or(commandNames[e.event.Command()], "command")
}

func (e Event) String() string { return e.Command() + " (" + e.Status().String() + ")" }

// UserEvent is an event that the program ends, so that commands can wait for it.
type UserEvent struct{ Event }

// NewUserEvent makes an event that stays Submitted until Complete or Fail.
func (d *Device) NewUserEvent() (UserEvent, error) {
	event, err := with(d.context, "NewUserEvent", driver.Context.NewUserEvent)
	return UserEvent{Event{event}}, err
}

// Complete ends the event, and lets its dependants run. An event ends only once.
func (u UserEvent) Complete() error { return u.set("Complete", driver.COMPLETE, nil) }

// Fail ends the event with a reason, and fails its dependants.
func (u UserEvent) Fail(reason error) error {
	if reason == nil {
		reason = errors.New("no reason was given")
	}
	const status = -9001 // any negative number would do; OpenCL gives this one no meaning
	return u.set("Fail", status, reason)
}

func (u UserEvent) set(op string, status int32, reason error) error {
	if u.event == nil {
		return failure(op, errZeroEvent)
	}
	return failure(op, u.event.Set(status, reason))
}
