// Package gotrace traces a Go program, by standing between package cl and its
// driver. A context that is not traced has no wrapper, and so pays nothing.
package gotrace

import (
	"path"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

// A tracer is shared by the contexts that were given one path.
type tracer struct {
	*trace.Recorder
	zero time.Time

	mu     sync.Mutex
	stacks map[stack]origin
	sites  map[trace.Site]int
}

// depth is enough frames to get from a wrapper, through cl and cl/array, to the program.
const depth = 20

type stack [depth]uintptr

// An origin is the numbers of a call's name and site, which both follow from its stack.
type origin struct{ name, site int }

var (
	tracersMu sync.Mutex
	tracers   = map[string]*tracer{}
)

// Wrap takes over a context, and returns one that records its use in a trace file.
func Wrap(inner driver.Context, file string) (driver.Context, error) {
	tracersMu.Lock()
	defer tracersMu.Unlock()
	if tracers[file] == nil {
		recorder, err := trace.Start(file, true)
		if err != nil {
			inner.Release()
			return nil, driver.Errorf(driver.INVALID_VALUE, "cannot trace: %w", err)
		}
		tracers[file] = &tracer{Recorder: recorder, zero: time.Now(), stacks: map[stack]origin{}, sites: map[trace.Site]int{}}
	}
	return &tracedContext{inner, tracers[file]}, nil
}

// Unwrap returns the driver's own object.
func Unwrap[T any](object T) T {
	if w, ok := any(object).(interface{ unwrap() any }); ok {
		return w.unwrap().(T)
	}
	return object
}

// UnwrapAll returns the driver's own objects.
func UnwrapAll[T any](objects []T) (inner []T) {
	for _, o := range objects {
		inner = append(inner, Unwrap(o))
	}
	return inner
}

func (t *tracer) now() int64 { return int64(time.Since(t.zero)) }

func (t *tracer) begin(name string) trace.Call {
	from := t.origin(name)
	return trace.Call{Name: from.name, Site: from.site, Begin: t.now()}
}

func (t *tracer) end(c trace.Call, err error) trace.Call {
	c.Duration, c.Code = t.now()-c.Begin, int32(driver.CodeOf(err))
	return c
}

func (t *tracer) origin(name string) origin {
	var key stack
	identify(&key)
	t.mu.Lock()
	defer t.mu.Unlock()
	from, known := t.stacks[key]
	if !known {
		site := outside()
		if t.sites[site] == 0 {
			t.sites[site] = t.Site(site)
		}
		from = origin{t.Name(name), t.sites[site]}
		t.stacks[key] = from
	}
	return from
}

// outside finds the first caller outside the library.
func outside() trace.Site {
	callers := make([]uintptr, 2*depth)
	callers = callers[:runtime.Callers(1, callers)]
	const module = "github.com/trefoil-cl/trefoil/"
	for frames := runtime.CallersFrames(callers); ; {
		frame, more := frames.Next()
		name, ours := strings.CutPrefix(frame.Function, module)
		pkg, _, _ := strings.Cut(name, ".")
		library := pkg == "internal/trace/gotrace" || strings.HasPrefix(pkg+"/", "cl/") && !strings.HasSuffix(pkg, "_test")
		if !ours || !library || !more {
			return trace.Site{Function: path.Base(frame.Function), File: frame.File, Line: frame.Line}
		}
	}
}

// waitFor records a blocking call. Only one that got what it waited for tells the program anything.
func (t *tracer) waitFor(w trace.Wait, wait func() (ended bool, err error)) error {
	id := t.BeginWait(w)
	ended, err := wait()
	call := t.end(w.Call, nil) // a failure is its command's
	t.Call(call)
	t.EndWait(trace.Waited{ID: id, Duration: call.Duration, Met: ended})
	return err
}
