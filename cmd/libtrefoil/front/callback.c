/* Once the program is exiting, the data that its callbacks use may be destroyed. */
#include "front.h"
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { PATIENCE_MS = 100 }; /* a callback may be waiting for the very thread that exits */

static atomic_int running;
static pthread_t exiting_thread;

/* Every callback of OpenCL takes at most four integers or pointers, which travel in registers. */
void call_back(uintptr_t callback, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
    running++;
    if (!__atomic_load_n(&shared.exiting, __ATOMIC_SEQ_CST) || pthread_equal(pthread_self(), exiting_thread))
        ((void (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))callback)(a, b, c, d);
    running--;
}

void stop_callbacks(void) {
    exiting_thread = pthread_self();
    __atomic_store_n(&shared.exiting, 1, __ATOMIC_SEQ_CST);
    for (int i = 0; i < PATIENCE_MS && running > 0; i++) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

void forget_callbacks(void) { running = 0; }
