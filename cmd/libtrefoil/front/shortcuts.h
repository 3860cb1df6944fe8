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

static inline bool is_postponed(const struct handle *h) {
    return __atomic_load_n(&shared.postponed, __ATOMIC_RELAXED) == (uintptr_t)h;
}

static inline bool replace_postponed(uintptr_t old, uintptr_t with) {
    return __atomic_compare_exchange_n(&shared.postponed, &old, with, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* The end of a plain buffer shows only in later calls, unless it also ends its context. See postpone.go. */
static inline int32_t postpone_release(const struct handle *h) {
    const struct handle *context = (const struct handle *)h->link;
    if ((h->state & KIND_MASK) != KIND_MEM_OBJECT || !context || __atomic_load_n(&h->count, __ATOMIC_RELAXED) != 1 ||
        !replace_postponed(0, (uintptr_t)h))
        return ASK_CORE;
    bool context_released = __atomic_load_n(&context->count, __ATOMIC_SEQ_CST) == 0;
    return context_released && replace_postponed((uintptr_t)h, 0) ? ASK_CORE : SUCCESS;
}

static inline int32_t retain_here(struct handle *h) { return is_postponed(h) ? ASK_CORE : change_count(h, 1); }

static inline int32_t release_here(struct handle *h) {
    return change_count(h, -1) == SUCCESS ? SUCCESS : postpone_release(h);
}

static inline int32_t set_argument_here(const struct handle *kernel, uint32_t index, uint64_t size, const void *value) {
    const struct arguments *arguments = (const struct arguments *)kernel->link;
    if (!arguments || index >= arguments->count || !value) return ASK_CORE;
    const struct slot *slot = &arguments->slots[index];
    if (size != slot->size) return ASK_CORE;
    if (!slot->value) {
        bool same = slot->object && !memcmp(value, &slot->object, sizeof slot->object);
        return same && slot->object->state == slot->state && !is_postponed(slot->object) ? SUCCESS : ASK_CORE;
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
