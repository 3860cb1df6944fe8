/* The tracing layer. A loader opens it through OPENCL_LAYERS, or LD_PRELOAD puts it
 * in front of one. It calls the driver itself, so that a crash there is the program's
 * own, and crosses to the core, loaded as for the platform, only to record. */
#define _GNU_SOURCE
#include "../front/front.h"
#include "pass.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { INVALID_OPERATION = -59, INVALID_PROPERTY = -64, LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241 };

struct shared shared; /* the platform's, which core.c expects */

static pid_t watched;

static int64_t now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * INT64_C(1000000000) + t.tv_nsec;
}

/* A forked child inherits the handler, but not the trace. */
static void report_exit(void) {
    if (watched == getpid()) cross(PHASE_EXIT, NULL);
}

static void watch_exit(void) {
    watched = getpid();
    atexit(report_exit);
}

static struct layer layer = {.now = now, .watch_exit = watch_exit};

EXPORT int32_t clGetLayerInfo(uint32_t param, size_t room, void *value, size_t *size) {
    static const uint32_t version = 100;
    static const char name[] = "Trefoil trace";
    if (param != LAYER_API_VERSION && param != LAYER_NAME) return INVALID_VALUE;
    size_t length = param == LAYER_NAME ? sizeof name : sizeof version;
    if (value && room < length) return INVALID_VALUE;
    if (value) memcpy(value, param == LAYER_NAME ? (const void *)name : &version, length);
    if (size) *size = length;
    return SUCCESS;
}

static int32_t attach(uint32_t count, const function *next, uint32_t *count_out, const function **table_out) {
    static function table[FUNCTIONS];
    if (!next || !count_out || !table_out) return INVALID_VALUE;
    if (count > FUNCTIONS) count = FUNCTIONS;
    for (uint32_t i = 0; i < count; i++) {
        layer.next[i] = next[i];
        table[i] = next[i] ? layer_entries[i].address : NULL;
    }
    *count_out = count;
    *table_out = table;
    return SUCCESS;
}

EXPORT int32_t clInitLayer(uint32_t count, const function *next, uint32_t *count_out, const function **table_out) {
    find_loader(CALLER);
    return attach(count, next, count_out, table_out);
}

EXPORT int32_t clInitLayerWithProperties(uint32_t count, const function *next, uint32_t *count_out,
                                         const function **table_out, const uint64_t *properties) {
    if (properties && *properties) return INVALID_PROPERTY;
    find_loader(CALLER);
    return attach(count, next, count_out, table_out);
}

/* The loader is about to unload the drivers. */
EXPORT int32_t clDeinitLayer(void) {
    report_exit();
    watched = 0;
    return SUCCESS;
}

/* When preloaded. A loader that came in with a plug-in, as in Python, is not in the global scope. */
static bool find_next(void) {
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD);
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        void *next = dlsym(RTLD_NEXT, layer_entries[i].name);
        if (!next && loader) next = dlsym(loader, layer_entries[i].name);
        if (!layer.next[i]) layer.next[i] = (function)next;
    }
    return layer.next[INDEX_clGetPlatformIDs];
}

static int32_t thread_number(void) {
    static atomic_int threads;
    static _Thread_local int32_t number;
    return number ? number : (number = ++threads);
}

static void call_driver(unsigned index, enum outcome outcome, unsigned count, struct call *c) {
    uint64_t own_code = (uintptr_t)&c->code, *code = &c->arguments[outcome == STORES_CODE ? count - 1 : 0];
    unsigned event_at = layer.interests[index].event_at;
    bool add_code = outcome == STORES_CODE && !*code, add_event = event_at && !c->arguments[event_at - 1];
    if (add_code) *code = own_code;
    if (add_event) c->arguments[event_at - 1] = (uintptr_t)&c->event;
    c->result = forward(&layer, index, c->arguments);
    if (outcome != HAS_NO_CODE) c->code = outcome == STORES_CODE ? *(int32_t *)*code : (int32_t)c->result;
    if (add_code) *code = 0;
    if (add_event) {
        c->arguments[event_at - 1] = 0;
    } else if (event_at && !c->code) {
        c->event = *(uintptr_t *)c->arguments[event_at - 1];
        forward(&layer, INDEX_clRetainEvent, (uint64_t[MAX_ARGUMENTS]){c->event});
    }
}

uint64_t pass(unsigned index, enum outcome outcome, unsigned count, const uint64_t *arguments, uintptr_t caller) {
    if (!layer.next[index] && !(find_next() && layer.next[index])) {
        if (outcome == STORES_CODE && arguments[count - 1]) *(int32_t *)arguments[count - 1] = INVALID_OPERATION;
        return outcome == RETURNS_CODE ? (uint64_t)INVALID_OPERATION : 0;
    }
    struct call c = {.layer = &layer, .thread = thread_number()};
    memcpy(c.arguments, arguments, count * sizeof *arguments);
    c.caller = beyond_loader(index, caller, __builtin_frame_address(0));
    const struct interest *wants = &layer.interests[index];
    bool announce = !wants->skip_before || (wants->blocking_at && arguments[wants->blocking_at - 1]);
    if (announce) cross(index + PHASE_BEFORE, &c.result);
    if (!wants->skip_success) c.begin = now();
    if (!c.answered) call_driver(index, outcome, count, &c);
    if (c.code || !wants->skip_success) {
        int cause = errno;
        c.end = now();
        if (!c.begin) c.begin = c.end;
        bool deferred = wants->may_defer && !announce && !c.code && defer_call(&layer.backlog, wants, index, &c);
        if (!deferred) cross(index + PHASE_AFTER, &c.result);
        errno = cause;
    }
    return c.answered ? (uint64_t)c.code : c.result;
}
