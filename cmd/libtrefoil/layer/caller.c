/* Finds the program's call beneath the loader's frames. Unwinding takes microseconds,
 * but the frames of one path through the loader never change in size. So we unwind
 * once for each function, and from then on read the return address where it was found. */
#define _GNU_SOURCE
#include "pass.h"
#include <link.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unwind.h>

static uintptr_t loader_start, loader_size;

static int find_segment(struct dl_phdr_info *module, size_t size, void *inside) {
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || (uintptr_t)inside - start >= segment->p_memsz) continue;
        /* A loader that is linked into the program, which has no name here, cannot be told from it. */
        if (module->dlpi_name[0]) loader_start = start, loader_size = segment->p_memsz;
        return 1;
    }
    return 0;
}

void find_loader(uintptr_t inside) { dl_iterate_phdr(find_segment, (void *)inside); }

static bool in_loader(uintptr_t address) { return address - loader_start < loader_size; }

struct search {
    bool entered;
    uintptr_t address;
    const uintptr_t *stack;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *data) {
    struct search *s = data;
    bool inside = in_loader(_Unwind_GetIP(frame));
    if (inside || !s->entered) {
        s->entered = inside;
        return _URC_NO_REASON;
    }
    s->address = _Unwind_GetIP(frame);
    s->stack = (const uintptr_t *)_Unwind_GetCFA(frame);
    return _URC_END_OF_STACK;
}

uintptr_t beyond_loader(unsigned index, uintptr_t caller, const uintptr_t *frame) {
    /* Each holds the caller's offset in the loader, and below it the distance in words. */
    static _Atomic uint64_t learned[FUNCTIONS];
    if (!in_loader(caller)) return caller;
    uint64_t path = caller - loader_start, known = learned[index];
    if (known >> 32 == path) return frame[(uint32_t)known];
    struct search s = {0};
    _Unwind_Backtrace(visit, &s);
    if (!s.address) return caller;
    for (const uintptr_t *word = s.stack - 1; word > frame; word--) {
        if (*word != s.address) continue;
        learned[index] = path << 32 | (uint64_t)(word - frame);
        break;
    }
    return s.address;
}
