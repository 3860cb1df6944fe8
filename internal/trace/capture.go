package trace

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// A captureRequest names a kernel, and counts down to the wanted launch.
type captureRequest struct {
	kernel string
	left   int
}

var captureSyntax = regexp.MustCompile(`^(\w+)(?::([1-9]\d{0,8}))?$`)

func parseCapture(text string) (captureRequest, error) {
	if text == "" {
		return captureRequest{}, nil
	}
	m := captureSyntax.FindStringSubmatch(text)
	if m == nil {
		return captureRequest{}, fmt.Errorf("cannot capture %q: expected KERNEL, or KERNEL:N for its Nth launch", text)
	}
	n, _ := strconv.Atoi(m[2]) // zero if absent
	return captureRequest{m[1], max(n, 1)}, nil
}

// CheckCapture says whether text is fit for CaptureVariable.
func CheckCapture(text string) error {
	_, err := parseCapture(text)
	return err
}

// Capturing reports whether kernels' arguments must be kept whole.
func (r *Recorder) Capturing() bool { return r.capture.kernel != "" }

// Capture is a launch to be saved as a workload file. The face enqueues a read
// of each argument's Memory behind the launch's dependencies, puts the bytes in its
// Value, and makes the launch wait for the reads.
type Capture struct {
	Args []Arg

	recorder              *Recorder
	name, source, options string
	global, local         []uint64
}

// Capture returns nil unless this is the launch that was asked for.
func (r *Recorder) Capture(kernel *Handle, offset, global, local []uint64) *Capture {
	if !r.Capturing() || kernel == nil || kernel.text != r.capture.kernel || kernel.parent == nil {
		return nil
	}
	r.mu.Lock()
	r.capture.left--
	wanted := r.capture.left == 0
	r.mu.Unlock()
	if !wanted {
		return nil
	}
	c := &Capture{slices.Clone(kernel.args), r, kernel.text, kernel.parent.text, kernel.parent.options, slices.Clone(global), slices.Clone(local)}
	switch {
	case c.source == "":
		c.Finish(errors.New("its program was made from a binary, or linked"))
	case slices.ContainsFunc(offset, func(n uint64) bool { return n != 0 }):
		c.Finish(errors.New("it has a global offset"))
	case slices.ContainsFunc(c.Args, func(a Arg) bool { return a.Memory != nil && a.Memory.Kind != Buffer }):
		c.Finish(errors.New("it takes an image, a pipe or shared virtual memory"))
	case len(kernel.reachable) > 0:
		c.Finish(errors.New("it follows pointers into shared virtual memory"))
	default:
		return c
	}
	return nil
}

// After returns a ticket that finishes the capture when the launch's own ticket is redeemed, and then calls free.
func (c *Capture) After(launch Ticket, free func()) Ticket { return &captureTicket{launch, c, free} }

type captureTicket struct {
	Ticket
	capture *Capture
	free    func()
}

func (t *captureTicket) Redeem(status int32, clock bool) (int32, driver.Profile) {
	status, times := t.Ticket.Redeem(status, clock)
	if status <= driver.COMPLETE {
		var err error
		if driver.Code(status) == driver.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST { // so the reads did not run either
			err = driver.Code(status)
		}
		t.capture.Finish(err)
		t.free()
	}
	return status, times
}

// Finish saves the capture unless err is set, and notes the outcome in the trace.
func (c *Capture) Finish(err error) {
	path := c.recorder.path + "." + c.name
	var caveat string
	if err == nil {
		caveat, err = c.save(path)
	}
	if err != nil {
		c.recorder.Put(&Note{fmt.Sprintf("the launch of %s was not captured: %v", c.name, err), true})
		return
	}
	c.recorder.Put(&Note{fmt.Sprintf("captured a launch of %s; replay it with: trefoil run %s.cl", c.name, path), true})
	if caveat != "" {
		c.recorder.Put(&Note{caveat, true})
	}
}
