/* What the generated entry points use. */
#ifndef TREFOIL_PASS_H
#define TREFOIL_PASS_H

#include "layer.h"

#define EXPORT __attribute__((visibility("default")))
#define CALLER ((uintptr_t)__builtin_return_address(0))

struct named {
    const char *name;
    void (*address)(void);
};

extern const struct named layer_entries[FUNCTIONS];

/* How a function reports failure. */
enum outcome { RETURNS_CODE, STORES_CODE, HAS_NO_CODE };

/* Makes a call, and shows it to the core. */
uint64_t pass(unsigned index, enum outcome outcome, unsigned count, const uint64_t *arguments, uintptr_t caller);

/* Reports whether the backlog has taken a call. */
bool defer_call(struct backlog *b, const struct interest *wants, unsigned index, const struct call *c);

/* Turns a return address that lies in the loader into the program's own. */
uintptr_t beyond_loader(unsigned index, uintptr_t caller, const uintptr_t *frame);
void find_loader(uintptr_t inside);

#endif
