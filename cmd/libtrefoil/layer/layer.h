/* The memory that the tracing layer and the core both use. */
#ifndef TREFOIL_LAYER_H
#define TREFOIL_LAYER_H

#include "indices.h"
#include <stdbool.h>
#include <stdint.h>

/* Added to a function's index, to say why the layer crosses to the core. */
enum phase { PHASE_BEFORE = 0, PHASE_AFTER = 1 << 16, PHASE_EXIT = 2 << 16 };

enum { MAX_ARGUMENTS = 14, MAX_POINTEES = 3, BACKLOG = 512 };

/* An argument that points to some units, and the one that counts them. */
struct pointee {
    uint8_t at, count_at, unit;
};

/* What the core wants of a function. It wants everything until it says otherwise. */
struct interest {
    bool skip_before, skip_success, may_defer;
    uint8_t blocking_at, event_at;         /* the place of these arguments, counted from 1 */
    struct pointee pointees[MAX_POINTEES]; /* what a deferred call must take along */
};

struct call {
    uint64_t result, arguments[MAX_ARGUMENTS]; /* a frame, as in the front */
    struct layer *layer;
    uintptr_t caller;
    int64_t begin, end;
    int32_t thread, code;
    uintptr_t event; /* of a command, with a reference for the core */
    uint64_t kept;   /* by the core, from before the call until after */
    bool answered;   /* by the core, in place of the driver */
};

struct deferred {
    struct call call;
    uint64_t pointees[MAX_POINTEES][4];
    unsigned index;
};

/* A ring of calls that have succeeded, to which one thread at a time adds while the core leaves it open. */
struct backlog {
    uint32_t open, added, taken;
    bool adding;
    struct deferred calls[BACKLOG];
};

struct layer {
    void (*next[FUNCTIONS])(void); /* the next layer's, or the loader's */
    struct interest interests[FUNCTIONS];
    int64_t (*now)(void);
    void (*watch_exit)(void);
    struct backlog backlog;
};

/* Every argument of OpenCL is an integer or a pointer, to which Linux gives a word of its own. */
static inline uint64_t forward(const struct layer *layer, unsigned index, const uint64_t *a) {
    typedef uint64_t word;
    typedef word any(word, word, word, word, word, word, word, word, word, word, word, word, word, word);
    any *next = (any *)layer->next[index];
    return next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]);
}

#endif
