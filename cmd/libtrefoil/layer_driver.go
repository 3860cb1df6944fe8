//go:build cgo && linux

package main

// The calls that the tracer itself makes to the driver.

/*
#include "layer/layer.h"
#include <stdlib.h>

#define CALL(name, ...) (int32_t) forward(layer, INDEX_##name, (uint64_t[MAX_ARGUMENTS]){__VA_ARGS__})

static int32_t ask(struct layer *layer, unsigned index, uint64_t a, uint64_t b, uint64_t c, void *d, void *e) {
    return (int32_t)forward(layer, index, (uint64_t[MAX_ARGUMENTS]){a, b, c, (uintptr_t)d, (uintptr_t)e});
}

static void retain_event(struct layer *layer, uintptr_t event) { (void)CALL(clRetainEvent, event); }
static void release_event(struct layer *layer, uintptr_t event) { (void)CALL(clReleaseEvent, event); }

static int32_t read_buffer(struct layer *layer, uintptr_t queue, uintptr_t buffer, uint64_t size, void *to, uint32_t waits, void *list, void *event) {
    return CALL(clEnqueueReadBuffer, queue, buffer, 0, 0, size, (uintptr_t)to, waits, (uintptr_t)list, (uintptr_t)event);
}

// An event that the driver will not describe counts as ended.
static int32_t status_of(struct layer *layer, uintptr_t event) {
    enum { STATUS = 0x11D3 };
    int32_t status = 0;
    (void)CALL(clGetEventInfo, event, STATUS, sizeof status, (uintptr_t)&status);
    return status;
}

struct ending { int32_t status; uint64_t queued, started, ended; };

static struct ending redeem(struct layer *layer, uintptr_t event, int32_t status, bool clock) {
    enum { QUEUED = 0x1280, START = 0x1282, END = 0x1283 };
    struct ending e = {.status = status};
    if (status == 0 && !CALL(clGetEventProfilingInfo, event, END, 8, (uintptr_t)&e.ended)) {
        (void)CALL(clGetEventProfilingInfo, event, START, 8, (uintptr_t)&e.started);
        if (clock) (void)CALL(clGetEventProfilingInfo, event, QUEUED, 8, (uintptr_t)&e.queued);
    } else {
        e.status = status_of(layer, event);
    }
    if (e.status <= 0) release_event(layer, event);
    return e;
}
*/
import "C"
import (
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// ask makes one of the queries that take an object and a name.
func (f *function) ask(object uintptr, param uint32, a answer) int32 {
	return int32(C.ask(layer, C.uint(f.index), C.uint64_t(object), C.uint64_t(param), C.uint64_t(a.room), a.value, unsafe.Pointer(a.size)))
}

func (f *function) askText(object uintptr, param uint32) string {
	text := make([]byte, 4096)
	f.ask(object, param, answer{room: uint64(len(text) - 1), value: unsafe.Pointer(&text[0])})
	return goString(&text[0])
}

func retainEvent(event uintptr)  { C.retain_event(layer, C.uintptr_t(event)) }
func releaseEvent(event uintptr) { C.release_event(layer, C.uintptr_t(event)) }

// A ticket is a cl_event, as a pointer so that an interface holds it without allocating.
type ticket struct{ event unsafe.Pointer }

func ticketFor(event uintptr) ticket { return *(*ticket)(unsafe.Pointer(&event)) }

func (t ticket) Status() int32 { return int32(C.status_of(layer, C.uintptr_t(uintptr(t.event)))) }

func (t ticket) Redeem(status int32, clock bool) (int32, driver.Profile) {
	e := C.redeem(layer, C.uintptr_t(uintptr(t.event)), C.int32_t(status), C.bool(clock))
	return int32(e.status), driver.Profile{Queued: uint64(e.queued), Started: uint64(e.started), Ended: uint64(e.ended)}
}

// readLater enqueues a read of a buffer behind a wait list.
func readLater(queue, buffer uintptr, to []byte, after *order, event *uintptr) int32 {
	return int32(C.read_buffer(layer, C.uintptr_t(queue), C.uintptr_t(buffer), C.uint64_t(len(to)), unsafe.Pointer(&to[0]),
		C.uint32_t(after.waits), unsafe.Pointer(after.waitList), unsafe.Pointer(event)))
}

// allocate returns memory that a driver may keep, until free.
func allocate[T any](count uint64) []T {
	return unsafe.Slice((*T)(C.malloc(C.size_t(count)*C.size_t(unsafe.Sizeof(*new(T))))), count)
}

func free[T any](first *T) { C.free(unsafe.Pointer(first)) }
