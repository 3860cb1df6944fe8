//go:build cgo && linux

package main

// The core's side of the tracing layer, in directory layer, which crosses here
// before and after the calls that a hook asks for. This file is all its cgo.

/*
#cgo CFLAGS: -D_GNU_SOURCE
#include "layer/layer.h"
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

static struct layer *layer;
static void use_layer(struct layer *l) { layer = l; }

#define CALL(name, ...) (int32_t) forward(layer, INDEX_##name, (uint64_t[MAX_ARGUMENTS]){__VA_ARGS__})

static int64_t layer_now(void) { return layer->now(); }
static void watch_exit(void) { layer->watch_exit(); }

static int32_t ask(unsigned index, uint64_t a, uint64_t b, uint64_t c, void *d, void *e) {
    return (int32_t)forward(layer, index, (uint64_t[MAX_ARGUMENTS]){a, b, c, (uintptr_t)d, (uintptr_t)e});
}

static void retain_event(uintptr_t event) { (void)CALL(clRetainEvent, event); }
static void release_event(uintptr_t event) { (void)CALL(clReleaseEvent, event); }

static int32_t read_buffer(uintptr_t queue, uintptr_t buffer, uint64_t size, void *to, uint32_t waits, void *list, void *event) {
    return CALL(clEnqueueReadBuffer, queue, buffer, 0, 0, size, (uintptr_t)to, waits, (uintptr_t)list, (uintptr_t)event);
}

// An event that the driver will not describe counts as ended.
static int32_t status_of(uintptr_t event) {
    enum { STATUS = 0x11D3 };
    int32_t status = 0;
    (void)CALL(clGetEventInfo, event, STATUS, sizeof status, (uintptr_t)&status);
    return status;
}

struct ending { int32_t status; uint64_t queued, started, ended; };

static struct ending redeem(uintptr_t event, int32_t status, bool clock) {
    enum { QUEUED = 0x1280, START = 0x1282, END = 0x1283 };
    struct ending e = {.status = status};
    if (status == 0 && !CALL(clGetEventProfilingInfo, event, END, 8, (uintptr_t)&e.ended)) {
        (void)CALL(clGetEventProfilingInfo, event, START, 8, (uintptr_t)&e.started);
        if (clock) (void)CALL(clGetEventProfilingInfo, event, QUEUED, 8, (uintptr_t)&e.queued);
    } else {
        e.status = status_of(event);
    }
    if (e.status <= 0) release_event(event);
    return e;
}

struct place { const char *module; uintptr_t address; };

static struct place locate(uintptr_t address) {
    Dl_info info;
    struct link_map *module;
    if (!dladdr1((void *)address, &info, (void **)&module, RTLD_DL_LINKMAP)) return (struct place){"?", address};
    return (struct place){module->l_name, address - module->l_addr};
}
*/
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

var (
	recorder   *trace.Recorder // nil if the trace could not be started
	layerReady sync.Once
	timeZero   int64
	logsCalls  bool
	unrecorded backlog

	sitesMu     sync.Mutex
	sites       = map[uintptr]*callSite{}
	recentSites [256]atomic.Pointer[callSite] // to be found without the lock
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
	C.use_layer(l)
	timeZero = int64(C.layer_now())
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
func watchExit() { C.watch_exit() }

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

type callSite struct {
	address uintptr
	number  int
}

func (c *traced) site() int { return siteAt(c.returnAddress()).number }

// knownSite returns nil for an address that has no number yet.
func knownSite(address uintptr) *callSite {
	slot := &recentSites[uint8(address^address>>8)]
	s := slot.Load()
	if s == nil || s.address != address {
		sitesMu.Lock()
		s = sites[address]
		sitesMu.Unlock()
		slot.Store(s)
	}
	return s
}

func siteAt(address uintptr) *callSite {
	if known := knownSite(address); known != nil {
		return known
	}
	place := C.locate(C.uintptr_t(address)) // takes the dynamic linker's lock, which a caller may hold
	s := trace.Site{Module: C.GoString(place.module), Address: uint64(place.address)}
	// A module that cannot be found is shown without its lines.
	if s.Module == "" {
		s.Module, _ = os.Executable()
	}
	s.Module, _ = filepath.Abs(s.Module)
	if info, err := os.Stat(s.Module); err == nil {
		s.Modified = info.ModTime().Unix()
	}
	sitesMu.Lock()
	defer sitesMu.Unlock()
	if sites[address] == nil {
		sites[address] = &callSite{address, recorder.Site(s)}
	}
	return sites[address]
}

// ask makes one of the queries that take an object and a name.
func (f *function) ask(object uintptr, param uint32, a answer) int32 {
	return int32(C.ask(C.uint(f.index), C.uint64_t(object), C.uint64_t(param), C.uint64_t(a.room), a.value, unsafe.Pointer(a.size)))
}

func (f *function) askText(object uintptr, param uint32) string {
	text := make([]byte, 4096)
	f.ask(object, param, answer{room: uint64(len(text) - 1), value: unsafe.Pointer(&text[0])})
	return goString(&text[0])
}

func functionNamed(name string) *function {
	return &functions[slices.IndexFunc(functions[:], func(f function) bool { return f.name == name })]
}

func retainEvent(event uintptr)  { C.retain_event(C.uintptr_t(event)) }
func releaseEvent(event uintptr) { C.release_event(C.uintptr_t(event)) }

// A ticket is a cl_event, as a pointer so that an interface holds it without allocating.
type ticket struct{ event unsafe.Pointer }

func ticketFor(event uintptr) ticket { return *(*ticket)(unsafe.Pointer(&event)) }

func (t ticket) Status() int32 { return int32(C.status_of(C.uintptr_t(uintptr(t.event)))) }

func (t ticket) Redeem(status int32, clock bool) (int32, driver.Profile) {
	e := C.redeem(C.uintptr_t(uintptr(t.event)), C.int32_t(status), C.bool(clock))
	return int32(e.status), driver.Profile{Queued: uint64(e.queued), Started: uint64(e.started), Ended: uint64(e.ended)}
}

// readLater enqueues a read of a buffer behind a wait list.
func readLater(queue, buffer uintptr, to []byte, after *order, event *uintptr) int32 {
	return int32(C.read_buffer(C.uintptr_t(queue), C.uintptr_t(buffer), C.uint64_t(len(to)), unsafe.Pointer(&to[0]),
		C.uint32_t(after.waits), unsafe.Pointer(after.waitList), unsafe.Pointer(event)))
}

// allocate returns memory that a driver may keep, until free.
func allocate[T any](count uint64) []T {
	return unsafe.Slice((*T)(C.malloc(C.size_t(count)*C.size_t(unsafe.Sizeof(*new(T))))), count)
}

func free[T any](first *T) { C.free(unsafe.Pointer(first)) }
