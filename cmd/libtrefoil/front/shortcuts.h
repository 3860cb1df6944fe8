/* Calls that need not cross into Go. Each function takes the arguments of its entry
 * point, the first known to be valid. It judges nothing: what it cannot answer from
 * the core's earlier answers, it leaves to the core. */
#ifndef TREFOIL_SHORTCUTS_H
#define TREFOIL_SHORTCUTS_H

#include "front.h"
#include <string.h>

enum { ASK_CORE = 1 };

int32_t describe_platform_here(const void *platform, uint32_t param, uint64_t room, void *value, uint64_t *size);
int32_t count_devices_here(const void *platform, uint64_t types, uint32_t room, const void *devices, uint32_t *count);

/* The core must see a count that leaves or reaches zero. */
static inline int32_t change_count(struct handle *h, int32_t change) {
    int32_t n = __atomic_load_n(&h->count, __ATOMIC_RELAXED);
    while (n > 0 && n < INT32_MAX && n + change > 0)
        if (__atomic_compare_exchange_n(&h->count, &n, n + change, true, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
            return SUCCESS;
    return ASK_CORE;
}

static inline int32_t retain_here(struct handle *h) { return change_count(h, 1); }

static inline int32_t release_here(struct handle *h) { return change_count(h, -1); }

static inline int32_t set_argument_here(const struct handle *kernel, uint32_t index, uint64_t size, const void *value) {
    const struct arguments *arguments = (const struct arguments *)kernel->link;
    if (!arguments || index >= arguments->count || !value) return ASK_CORE;
    const struct slot *slot = &arguments->slots[index];
    if (size != slot->size) return ASK_CORE;
    if (!slot->value) {
        bool same = slot->object && !memcmp(value, &slot->object, sizeof slot->object);
        return same && slot->object->state == slot->state ? SUCCESS : ASK_CORE;
    }
    /* A constant size makes the copy one instruction. */
    if (size == 4)
        memcpy(slot->value, value, 4);
    else if (size == 8)
        memcpy(slot->value, value, 8);
    else
        memcpy(slot->value, value, size);
    return SUCCESS;
}

#endif
