package cl

import (
	"io"
	"os"
	"slices"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/cpu"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
	"github.com/trefoil-cl/trefoil/internal/trace/gotrace"
)

// Device is an open device: what OpenCL calls a context. Memory, programs,
// queues and events belong to the Device that made them.
type Device struct {
	context *handle
	device  driver.Device
	origin  driver.Device // device if it is an installed one, and otherwise nil
	info    DeviceInfo
	queue   *Queue

	mu       sync.Mutex
	samplers map[Sampler]*handle
}

// An Option changes what Open does.
type Option func(*openSettings)

type openSettings struct {
	choice  string
	builtIn cpu.Settings
	context driver.ContextOptions
	trace   string
}

// Choose picks a device by its index, its type, or part of its or its
// platform's name in any letter case. It overrides $TREFOIL_DEVICE.
func Choose(choice string) Option { return func(s *openSettings) { s.choice = choice } }

// Target makes the built-in device use "avx512", "avx2", "neon", or "interp" for
// the interpreter, in place of the fastest. It overrides $TREFOIL_TARGET.
func Target(name string) Option { return func(s *openSettings) { s.builtIn.Target = name } }

// PrintTo sends what the built-in device's kernels print to w, and not to standard output.
func PrintTo(w io.Writer) Option { return func(s *openSettings) { s.context.Output = w } }

// Sanitize runs the built-in device's kernels under the sanitizer, as TREFOIL_CHECK=all
// does. A launch with a data race, a divergent barrier, a read of uninitialised local memory
// or an access that a buffer forbids then fails with ErrFault. Kernels run much more slowly.
func Sanitize() Option { return func(s *openSettings) { s.context.Sanitize = true } }

// Trace records the device's use in a file, for "trefoil report". It overrides $TREFOIL_TRACE.
func Trace(path string) Option { return func(s *openSettings) { s.trace = path } }

// Open opens a device: the one that the options or $TREFOIL_DEVICE choose, or else the
// first GPU, or else the built-in one. There are others than that only if the
// program imports package installed. A target or the sanitizer makes the built-in one the default.
func Open(options ...Option) (*Device, error) {
	s := openSettings{os.Getenv("TREFOIL_DEVICE"), builtInSettings(), driver.ContextOptions{CheckBounds: true}, os.Getenv(trace.PathVariable)}
	if err := s.context.SetChecks(os.Getenv("TREFOIL_CHECK")); err != nil {
		return nil, failure("Open", err)
	}
	for _, option := range options {
		option(&s)
	}
	if s.choice == "" && (s.builtIn.Target != "" || s.context.Sanitize) {
		s.choice = "0"
	}
	c, err := choose(s.choice, s.builtIn)
	if err == nil && s.context.Sanitize && c.info.Index != 0 {
		err = invalid("only the built-in device has the sanitizer, and not %s", c.info.Name)
	}
	if err != nil {
		return nil, failure("Open", err)
	}
	context, err := c.platform.NewContext([]driver.Device{c.device}, s.context)
	if err == nil && s.trace != "" {
		context, err = gotrace.Wrap(context, s.trace)
	}
	if err != nil {
		return nil, failure("Open", err)
	}
	return newDevice(c, context)
}

func newDevice(c candidate, context driver.Context) (_ *Device, err error) {
	d := &Device{context: newHandle(context, deviceClass), device: c.device, origin: originOf(context), info: c.info, samplers: map[Sampler]*handle{}}
	if d.queue, err = d.NewQueue(); err != nil {
		d.context.close()
		return nil, err
	}
	return d, nil
}

// Info describes the device.
func (d *Device) Info() DeviceInfo {
	info := d.info
	info.Extensions = slices.Clone(info.Extensions)
	return info
}

// Queue returns the device's own queue, which runs commands in order.
func (d *Device) Queue() *Queue { return d.queue }

// Close cancels the unfinished commands, endless kernels included, and returns
// once none is using memory. To let them complete, call Queue.Finish first.
// It tells a running Go function through its context, but does not wait for it.
// What an installed driver already has cannot be cancelled, so Close waits for that.
func (d *Device) Close() error {
	if d.context.acquire() != nil {
		return nil
	}
	defer d.context.release()
	d.context.close()
	d.context.object.(driver.Context).Abort()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, sampler := range d.samplers {
		sampler.close()
	}
	return d.queue.Close()
}
