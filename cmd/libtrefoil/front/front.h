/* The front is the library that loaders open. It stays inert until a program does
 * more than list platforms; then it loads the core, and passes each call to it. */
#ifndef TREFOIL_FRONT_H
#define TREFOIL_FRONT_H

#include "shared.h"
#include <stdbool.h>
#include <stddef.h>

#define EXPORT __attribute__((visibility("default")))
#pragma GCC visibility push(hidden)

#define ICD2_TAG 0x4F50454E434C3331 /* marks a dispatch table as fit for version 2 of cl_khr_icd */

enum { SUCCESS = 0, OUT_OF_RESOURCES = -5, INVALID_VALUE = -30 };

typedef void (*function)(void);

struct entry {
    const char *name;
    function address;
    bool is_extension;
};

extern const function dispatch_table[];
extern const struct entry entries[]; /* up to a null name */
extern struct shared shared;

/* Makes a call in the core, which it loads if need be. */
int32_t cross(uint32_t call, uint64_t *frame);

/* Calls a function of the program's, unless another thread is ending the process. */
void call_back(uintptr_t callback, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);
void stop_callbacks(void);
void forget_callbacks(void);

EXPORT int32_t clGetPlatformIDs(uint32_t room, void **platforms, uint32_t *count);
EXPORT function clGetExtensionFunctionAddress(const char *name);
EXPORT function clGetExtensionFunctionAddressForPlatform(const void *platform, const char *name);

/* Judges any pointer without following it, unless it is one of ours. */
static inline bool is_kind(const struct handle *h, enum kind kind) {
    if (kind == KIND_PLATFORM) return !h || h == &shared.platform;
    if (kind == KIND_DEVICE && h == &shared.device) return true;
    uintptr_t used = __atomic_load_n(&shared.arena_used, __ATOMIC_ACQUIRE);
    uintptr_t offset = (uintptr_t)h - shared.arena;
    return offset < used && offset % sizeof *h == 0 && (h->state & KIND_MASK) == kind;
}

#pragma GCC visibility pop
#endif
