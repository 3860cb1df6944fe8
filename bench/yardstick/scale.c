/* The scale group: how cost changes with the size of a launch and with the number of
 * enqueueing threads, and what it is with nothing to do. */
#include "yardstick.h"
#include <pthread.h>
#include <time.h>

enum { MAX_THREADS = 16, LAUNCHES = 100, COMMANDS = 20000 };

/* A counter adds one to each of its words at every launch. */
static struct counter {
    _Alignas(128) cl_command_queue queue;
    cl_kernel kernel;
    cl_mem words;
    size_t items;
    cl_uint launches;
} counters[MAX_THREADS];

static pthread_barrier_t together;

static void open_counters(int n, size_t items, int share_queue) {
    open_device();
    cl_program program = build_program("__kernel void count(__global uint *v) { v[get_global_id(0)]++; }", "");
    for (struct counter *c = counters; c < counters + n; c++) {
        c->queue = share_queue ? queue : NEW(clCreateCommandQueue, context, device, 0);
        c->kernel = NEW(clCreateKernel, program, "count");
        c->words =
            NEW(clCreateBuffer, context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, 4 * items, allocate(4 * items));
        c->items = items;
        ARG(c->kernel, 0, c->words);
    }
}

static void count(struct counter *c, int launches) {
    for (int i = 0; i < launches; i++)
        CK(clEnqueueNDRangeKernel(c->queue, c->kernel, 1, NULL, &c->items, NULL, 0, NULL, NULL));
    CK(clFinish(c->queue));
    c->launches += launches;
}

static void report_if_right(double value) {
    for (struct counter *c = counters; c < counters + MAX_THREADS && c->items; c++) {
        cl_uint *words = allocate(4 * c->items);
        CK(clEnqueueReadBuffer(c->queue, c->words, CL_TRUE, 0, 4 * c->items, words, 0, NULL, NULL));
        for (size_t i = 0; i < c->items; i++)
            if (words[i] != c->launches) fail("wrong: word %zu is %u, not %u", i, words[i], c->launches);
    }
    report(value, "ok");
}

static double sample_launches(const void *arg) {
    (void)arg;
    double start = now();
    for (int i = 0; i < LAUNCHES; i++) count(counters, 1);
    return (now() - start) / LAUNCHES;
}

static void launch(const void *items) {
    open_counters(1, *(const int *)items, 0);
    sample_launches(NULL);
    report_if_right(median_of(sample_launches, NULL, 5, 0.2) * 1e9);
}

static void *feed(void *counter) {
    for (;;) {
        pthread_barrier_wait(&together);
        count(counter, COMMANDS);
        pthread_barrier_wait(&together);
    }
    return NULL;
}

static double sample_threads(const void *threads) {
    double start = now();
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    return (now() - start) / COMMANDS / *(const int *)threads;
}

static void measure_threads(int threads, int share_queue) {
    open_counters(threads, 1, share_queue);
    pthread_barrier_init(&together, NULL, threads + 1);
    for (int i = 0; i < threads; i++) {
        count(&counters[i], 1);
        if (pthread_create(&(pthread_t){0}, NULL, feed, &counters[i])) fail("error: cannot start a thread");
    }
    report_if_right(median_of(sample_threads, &threads, 1, 0.2) * 1e9);
}

static void own_queues(const void *threads) { measure_threads(*(const int *)threads, 0); }
static void one_queue(const void *threads) { measure_threads(*(const int *)threads, 1); }

static double processor_seconds(void) {
    struct timespec t;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

/* The processor time of all threads in the second that starts so many milliseconds after the last launch. */
static void idle(const void *milliseconds) {
    open_counters(1, 1 << 20, 0);
    count(counters, LAUNCHES);
    nanosleep(&(struct timespec){.tv_nsec = *(const int *)milliseconds * 1000000L}, NULL);
    double start = processor_seconds();
    for (struct timespec rest = {.tv_sec = 1}; nanosleep(&rest, &rest);) continue;
    report_if_right((processor_seconds() - start) * 1e6);
}

static const struct {
    const char *name, *unit;
    void (*measure)(const void *);
    int sizes[6];
} tests[] = {
    {"launch", "ns", launch, {1, 1000, 100000}},
    {"own_queues", "ns", own_queues, {1, 2, 4, 8, MAX_THREADS}},
    {"one_queue", "ns", one_queue, {1, 2, 4, 8, MAX_THREADS}},
    {"idle", "us", idle, {100}},
};

void scale_group(void) {
    for (size_t i = 0; i < COUNT(tests); i++)
        for (const int *size = tests[i].sizes; *size; size++) {
            char row[64];
            snprintf(row, sizeof row, "%s/%d", tests[i].name, *size);
            if (wanted(row)) isolate(row, tests[i].unit, tests[i].measure, size);
        }
}
