/* The loops of bench/yardstick/queue.c, for BenchmarkAddedCost to run on the queue that it times. */
#include <stddef.h>

typedef int enqueue_function(void *, void *, unsigned, const size_t *, const size_t *, const size_t *, unsigned, void *,
                             void **);
typedef int object_function(void *);

/* Makes so many launches, with events unless that is null, and finishes after each run of them. */
int launches(enqueue_function *enqueue, object_function *finish, object_function *release, void *queue, void *kernel,
             size_t count, size_t run, void **events) {
    static const size_t one = 1;
    int failure = 0;
    for (; count >= run; count -= run) {
        for (size_t i = 0; i < run; i++)
            failure |= enqueue(queue, kernel, 1, NULL, &one, &one, 0, NULL, events ? &events[i] : NULL);
        failure |= finish(queue);
        for (size_t i = 0; events && i < run; i++) failure |= release(events[i]);
    }
    return failure;
}
