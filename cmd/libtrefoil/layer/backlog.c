/* Copies calls for the core to record later; layer_backlog.go says when and why. */
#include "pass.h"
#include <string.h>

static bool copy_call(struct deferred *to, const struct interest *wants, const struct call *c) {
    to->call = *c;
    for (unsigned i = 0; i < MAX_POINTEES && wants->pointees[i].at; i++) {
        const struct pointee *p = &wants->pointees[i];
        uint64_t *pointer = &to->call.arguments[p->at - 1], count = c->arguments[p->count_at - 1];
        if (!*pointer) continue;
        if (count > sizeof to->pointees[i] / p->unit) return false;
        *pointer = (uintptr_t)memcpy(to->pointees[i], (const void *)*pointer, count * p->unit);
    }
    return true;
}

bool defer_call(struct backlog *b, const struct interest *wants, unsigned index, const struct call *c) {
    if (!__atomic_load_n(&b->open, __ATOMIC_RELAXED) || __atomic_exchange_n(&b->adding, true, __ATOMIC_ACQUIRE))
        return false;
    struct deferred *slot = &b->calls[b->added % BACKLOG];
    bool fits = b->added - __atomic_load_n(&b->taken, __ATOMIC_ACQUIRE) < BACKLOG && copy_call(slot, wants, c);
    if (fits) {
        slot->index = index;
        __atomic_store_n(&b->added, b->added + 1, __ATOMIC_RELEASE);
    }
    __atomic_store_n(&b->adding, false, __ATOMIC_RELEASE);
    return fits;
}
