/* The memory that the front and the core both use. */
#ifndef TREFOIL_SHARED_H
#define TREFOIL_SHARED_H

#include <stdint.h>

/* A kind is the negative of the error code for an invalid handle of that kind. */
enum kind {
    KIND_PLATFORM = 32,
    KIND_DEVICE = 33,
    KIND_CONTEXT = 34,
    KIND_COMMAND_QUEUE = 36,
    KIND_MEM_OBJECT = 38,
    KIND_SAMPLER = 41,
    KIND_PROGRAM = 44,
    KIND_KERNEL = 48,
    KIND_EVENT = 58,
    KIND_COMMAND_BUFFER = 1138,
    KIND_MUTABLE_COMMAND = 1141,
    KIND_MASK = 0x7ff,
};

/* What a cl_mem, a cl_event or any other object points to. */
struct handle {
    const void *dispatch; /* cl_khr_icd fixes these two */
    void *dispatch_data;
    uint32_t state; /* the kind, zero once freed, and above it how often it has been freed */
    int32_t count;  /* the program's references, which together hold one in the core */
    uintptr_t link; /* a kernel's struct arguments, a plain buffer's context, or the next free handle */
};

/* What the core has accepted for a kernel argument, and so will accept again. */
struct slot {
    uint64_t size;
    void *value;                 /* where a plain value goes, or null */
    const struct handle *object; /* the object that is set, or null */
    uint32_t state;              /* that object's, at the time */
};

struct arguments {
    uint64_t count;
    struct slot *slots;
};

struct shared {
    struct handle platform, device; /* these outlive a fork */
    uintptr_t arena;                /* of all other handles */
    uintptr_t arena_used;           /* in bytes */
    uintptr_t postponed;            /* a buffer whose last release the next crossing must make, or zero */
    uint32_t exiting;               /* set once the program has begun to exit */
    void (*call_back)(uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);
};

#endif
