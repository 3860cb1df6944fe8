//go:build cgo && linux

package main

// The core's side of the tracing layer, in directory layer, which crosses here
// before and after the calls that a hook asks for.

/*
#include "layer/layer.h"

static int64_t layer_now(struct layer *l) { return l->now(); }
static void watch_exit(struct layer *l) { l->watch_exit(); }
*/
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/trace"
)

var (
	recorder   *trace.Recorder // nil if the trace could not be started
	layer      *C.struct_layer
	layerReady sync.Once
	timeZero   int64
	logsCalls  bool
	unrecorded backlog
)

// A traced is a call in progress.
type traced C.struct_call

// A deferred is a call in the backlog.
type deferred C.struct_deferred

func (d *deferred) unpack() (*function, *traced) { return &functions[d.index], (*traced)(&d.call) }

// A function is what the layer knows of an entry point.
type function struct {
	name   string
	index  int
	params []parameter
	number func() int // of the name, in the trace
	hook
	defers bool // it may join the backlog
	// The places of a command's common arguments, counted from 1.
	blockingAt, waitsAt, eventAt int
}

type parameter struct{ kind, name string }

var functions [len(declarations)]function

func functionNamed(name string) *function {
	return &functions[slices.IndexFunc(functions[:], func(f function) bool { return f.name == name })]
}

// named returns the place of a parameter, counted from 1, or 0.
func (f *function) named(name string) int {
	for i, p := range f.params {
		if p.name == name {
			return i + 1
		}
	}
	return 0
}

//export trefoilLayerStart
func trefoilLayerStart(unsafe.Pointer) {
	adoptEnvironment(trace.CaptureVariable)
	logsCalls = getenv(trace.CallsVariable) != ""
	var err error
	if recorder, err = trace.Start(cmp.Or(getenv(trace.PathVariable), "trefoil.trace"), false); err != nil {
		fmt.Fprintln(os.Stderr, "trefoil: not tracing:", err)
	}
}

func prepareLayer(l *C.struct_layer) {
	layer = l
	timeZero = int64(C.layer_now(l))
	ring, word := &l.backlog, func(p *C.uint32_t) *atomic.Uint32 { return (*atomic.Uint32)(unsafe.Pointer(p)) }
	ring.open, ring.taken, ring.adding = 0, ring.added, false // a forked child inherits it
	unrecorded.added, unrecorded.taken, unrecorded.open = word(&ring.added), word(&ring.taken), word(&ring.open)
	unrecorded.calls = unsafe.Slice((*deferred)(&ring.calls[0]), len(ring.calls))
	for i, declaration := range declarations {
		f, words := &functions[i], strings.Fields(declaration)
		f.name, f.index = words[0], i
		f.number = sync.OnceValue(func() int { return recorder.Name(f.name) })
		for j, word := range words[1:] {
			kind, name, _ := strings.Cut(word, ":")
			f.params = append(f.params, parameter{kind, name})
			switch {
			case strings.HasPrefix(name, "blocking"):
				f.blockingAt = j + 1
			case name == "num_events_in_wait_list":
				f.waitsAt, f.eventAt = j+1, j+3
			}
		}
		f.hook = hookFor(f)
		l.interests[i] = f.interest()
	}
	watchExit()
}

func (f *function) interest() C.struct_interest {
	if recorder == nil {
		return C.struct_interest{skip_before: true, skip_success: true}
	}
	pointees, listed := deferrable[f.name]
	f.defers = listed && !logsCalls && !recorder.Capturing()
	wants := C.struct_interest{
		skip_before:  C.bool(f.before == nil || f.blockingAt != 0),
		skip_success: C.bool(f.quiet && f.after == nil && !logsCalls),
		may_defer:    C.bool(f.defers),
		blocking_at:  C.uint8_t(f.blockingAt), event_at: C.uint8_t(f.eventAt),
	}
	for i, p := range pointees {
		wants.pointees[i] = C.struct_pointee{C.uint8_t(f.named(p.parameter)), C.uint8_t(f.named(p.count)), C.uint8_t(p.unit)}
	}
	return wants
}

// watchExit goes before the exit handlers that have been registered so far.
func watchExit() { C.watch_exit(layer) }

//export trefoilLayerCall
func trefoilLayerCall(why uint32, call unsafe.Pointer) int32 {
	c, f := (*traced)(call), &functions[uint16(why)]
	if c != nil {
		layerReady.Do(func() { prepareLayer(c.layer) })
	}
	if recorder == nil {
		return 0
	}
	switch unrecorded.catchUp(); {
	case why == C.PHASE_EXIT:
		recorder.Exit()
	case why < C.PHASE_AFTER:
		if unrecorded.endRun(); f.before != nil {
			f.before(f, c)
		}
	default:
		if f.after != nil {
			f.after(f, c)
		}
		if !f.quiet || c.code != 0 && !f.records {
			recorder.Call(c.record(f))
		}
		if logsCalls {
			logCall(f, c)
		}
		unrecorded.crossed(f)
		recorder.Tend()
	}
	return 0
}

// frameOf gives a call's arguments their names.
func frameOf[T any](c *traced) *T { return (*T)(unsafe.Pointer(c)) }

// argument is the one at a place counted from 1, or at 0 the result.
func argument[T any](c *traced, at int) *T { return (*T)(unsafe.Add(unsafe.Pointer(c), 8*at)) }

func (c *traced) word(at int) uintptr    { return *argument[uintptr](c, at) }
func (c *traced) failure() int32         { return int32(c.code) }
func (c *traced) duration() int64        { return int64(c.end - c.begin) }
func (c *traced) memo() *uint64          { return (*uint64)(&c.kept) }
func (c *traced) heldEvent() uintptr     { return uintptr(c.event) }
func (c *traced) returnAddress() uintptr { return uintptr(c.caller) }
func (c *traced) answer(code int32)      { c.code, c.answered = C.int32_t(code), true }

func (c *traced) record(f *function) trace.Call {
	return trace.Call{
		Name: f.number(), Site: c.site(), Thread: int(c.thread),
		Begin: max(int64(c.begin)-timeZero, 0), Duration: c.duration(), Code: int32(c.code),
	}
}
