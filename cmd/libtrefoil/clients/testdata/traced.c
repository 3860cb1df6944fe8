/* Programs to trace. A line that a finding must name ends in a comment with its case's name. */
#include "check.h"
#include <CL/cl_icd.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { N = 1024, BYTES = N * sizeof(cl_int) };

static const size_t items = N;
static cl_int host[2][N];
static cl_command_queue other;
static cl_kernel kernel;
static cl_mem x, y;

static void begin(void) {
    open_device();
    other = NEW(clCreateCommandQueue, context, device, 0);
    kernel = build("void put(global int *p, int v) { p[get_global_id(0)] = v; }\n"
                   "kernel void k(global int *y, global int *x, int2 a) { put(y, x[get_global_id(0)] * a.x + a.y); }");
    x = new_buffer(BYTES), y = new_buffer(BYTES);
    OK(clSetKernelArg(kernel, 0, sizeof y, &y));
    OK(clSetKernelArg(kernel, 1, sizeof x, &x));
    OK(clSetKernelArg(kernel, 2, sizeof(cl_int2), &(cl_int2){{2, 1}}));
    OK(clEnqueueFillBuffer(queue, x, &(cl_int){20}, sizeof(cl_int), 0, BYTES, 0, NULL, NULL));
    OK(clFinish(queue));
}

static void end(void) {
    OK(clFinish(queue));
    OK(clFinish(other));
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(x));
    OK(clReleaseMemObject(y));
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseCommandQueue(other));
    OK(clReleaseContext(context));
}

#define LAUNCH(q, ...) OK(clEnqueueNDRangeKernel(q, kernel, 1, NULL, &items, NULL, __VA_ARGS__))
#define READ(q, buffer, to, ...) OK(clEnqueueReadBuffer(q, buffer, CL_FALSE, 0, BYTES, to, __VA_ARGS__))

static void correct(void) {
    begin();
    cl_event done, gate = NEW(clCreateUserEvent, context);
    READ(other, x, host[0], 0, NULL, NULL); /* the kernel only reads x, though it does not say so */
    LAUNCH(queue, 0, NULL, &done);
    READ(other, y, host[1], 1, &done, NULL);
    OK(clReleaseEvent(done));
    OK(clFinish(other));
    /* The host orders this read, enqueued first, behind the launch. */
    READ(other, y, host[1], 1, &gate, NULL);
    LAUNCH(queue, 0, NULL, &done);
    OK(clFlush(queue));
    while (INFO(cl_int, clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS) != CL_COMPLETE) usleep(100);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clReleaseEvent(done));
    OK(clReleaseEvent(gate));
    EQUAL(first_int(y), 41);
    EQUAL(clSetKernelArg(kernel, 9, sizeof x, &x), CL_INVALID_ARG_INDEX);
    end();
}

static void task(void) {
    begin();
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    end();
}

/* Prints what might give the tracer away. */
static void queries(void) {
    begin();
    const cl_queue_properties lists[][3] = {
        {0}, {CL_QUEUE_PROPERTIES, 0}, {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE}};
    for (int i = 0; i < 4; i++) {
        cl_command_queue q = NEW(clCreateCommandQueueWithProperties, context, device, i < 3 ? lists[i] : NULL);
        cl_queue_properties list[8] = {0};
        size_t size = 0;
        OK(clGetCommandQueueInfo(q, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
        printf("%zu %lx %lx %lx\n", size, list[0], list[1],
               INFO(cl_ulong, clGetCommandQueueInfo, q, CL_QUEUE_PROPERTIES));
        cl_event done, gate = NEW(clCreateUserEvent, context);
        LAUNCH(q, 1, &gate, &done);
        printf("%u\n", INFO(cl_uint, clGetEventInfo, done, CL_EVENT_REFERENCE_COUNT));
        LAUNCH(q, 0, NULL, NULL);
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        OK(clFinish(q));
        printf("%d\n", clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof *list, list, NULL));
        OK(clReleaseEvent(done));
        OK(clReleaseEvent(gate));
        OK(clReleaseCommandQueue(q));
    }
    end();
}

static void leak(void) {
    begin();
    cl_mem lost = NEW(clCreateBuffer, context, 0, 48, NULL); /* leak */
    OK(clRetainMemObject(lost));                             /* leak */
    OK(clReleaseMemObject(lost));                            /* leak */
    end();
}

static void release(void) {
    begin();
    cl_mem whole = NEW(clCreateBuffer, context, 0, 64, NULL); /* release */
    cl_mem part = NEW(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 16});
    OK(clReleaseMemObject(whole));   /* release */
    (void)clReleaseMemObject(whole); /* release */
    (void)part;
    _exit(0); /* before a driver trips over it */
}

static void race(void) {
    begin();
    LAUNCH(queue, 0, NULL, NULL);           /* race */
    READ(other, y, host[0], 0, NULL, NULL); /* race */
    end();
}

static cl_int *new_shared(void) { return clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * BYTES, 0); }

#define FILL(q, at, ...) OK(clEnqueueSVMMemFill(q, at, &(cl_int){3}, sizeof(cl_int), BYTES, __VA_ARGS__))

/* Two queues work on the halves of one allocation. */
static void shared(void) {
    begin();
    cl_int *in = new_shared(), *out = new_shared();
    cl_event done;
    for (int half = 0; half < 2; half++) {
        cl_command_queue q = half ? other : queue;
        FILL(q, in + half * N, 0, NULL, NULL);
        OK(clSetKernelArgSVMPointer(kernel, 0, out + half * N));
        OK(clSetKernelArgSVMPointer(kernel, 1, in + half * N));
        LAUNCH(q, 0, NULL, half ? &done : NULL);
    }
    OK(clFlush(other));
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, host, out, 2 * BYTES, 1, &done, NULL));
    OK(clEnqueueSVMFree(queue, 1, (void *[]){in}, NULL, NULL, 0, NULL, NULL));
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, out + N, BYTES, 0, NULL, NULL));
    EQUAL(out[N] + host[0][0], 14);
    OK(clEnqueueSVMUnmap(queue, out + N, 0, NULL, NULL));
    OK(clFinish(queue));
    OK(clReleaseEvent(done));
    clSVMFree(context, out);
    end();
}

static void leak_shared(void) {
    begin();
    TRUE(clSVMAlloc(context, CL_MEM_READ_WRITE, 48, 0)); /* leak_shared */
    end();
}

static void race_shared(void) {
    begin();
    cl_int *memory = new_shared();
    cl_mem view = NEW(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 2 * BYTES, memory);
    OK(clSetKernelArgSVMPointer(kernel, 0, memory + 8));
    LAUNCH(queue, 0, NULL, NULL);              /* race_shared */
    READ(other, view, host[0], 0, NULL, NULL); /* race_shared */
    OK(clFinish(queue));
    OK(clFinish(other));
    OK(clReleaseMemObject(view));
    clSVMFree(context, memory);
    end();
}

static void race_freed(void) {
    begin();
    cl_int *memory = new_shared();
    FILL(queue, memory, 0, NULL, NULL); /* race_freed */
    OK(clFlush(queue));
    usleep(100000);             /* so that it does no harm in this run */
    clSVMFree(context, memory); /* race_freed */
    end();
}

/* A long run of calls is recorded late, when what they pointed to has changed. */
static void race_in_run(void) {
    begin();
    cl_event done[100] = {0};
    for (size_t i = 0; i < 100; i++) {
        cl_command_queue q = i % 2 ? queue : other;
        cl_mem to = i % 2 ? x : y, from = i % 2 ? y : x;
        size_t size = i == 90 ? 512 : N;
        cl_event before = i ? done[i - 1] : NULL;
        OK(clSetKernelArg(kernel, 0, sizeof to, &to));
        OK(clSetKernelArg(kernel, 1, sizeof from, &from));
        OK(clEnqueueNDRangeKernel(q, kernel, 1, NULL, &size, NULL, i > 0, i ? &before : NULL, &done[i]));
    }
    LAUNCH(queue, 0, NULL, NULL);                /* race_in_run */
    READ(other, x, host[0], 1, &done[99], NULL); /* race_in_run */
    OK(clFlush(queue));
    for (size_t i = 0; i < 100; i++) OK(clReleaseEvent(done[i]));
    end();
}

/* No call follows the run. */
static void idle(void) {
    begin();
    cl_event gate = NEW(clCreateUserEvent, context);
    for (int i = 0; i < 50; i++) LAUNCH(queue, 1, &gate, NULL);
    puts("waiting");
    fflush(stdout);
    pause();
}

static void hang(void) {
    begin();
    cl_event done, gate = NEW(clCreateUserEvent, context); /* hang */
    LAUNCH(queue, 1, &gate, &done);                        /* hang */
    READ(other, y, host[0], 1, &done, NULL);               /* hang */
    puts("waiting");
    fflush(stdout);
    OK(clFinish(other)); /* hang */
}

static void crash(void) {
    begin();
    LAUNCH(queue, 0, NULL, NULL);
    OK(clFinish(queue));
    raise(SIGKILL);
}

static void forks(void) {
    if (fork()) wait(NULL);
    race();
}

enum { BATCH = 1000 };

static long batches(void) {
    const char *count = getenv("COMMANDS");
    return count ? atol(count) / BATCH : 1;
}

static void launch_batch(void) {
    for (int i = 0; i < BATCH; i++) LAUNCH(queue, 0, NULL, NULL);
    OK(clFinish(queue));
}

static void many(void) {
    begin();
    for (long batch = 0; batch < batches(); batch++) launch_batch();
    end();
}

/* Does its own profiling, and calls the driver past the loader and its layers. */
static void profile_batch(cl_command_queue q) {
    const cl_icd_dispatch *driver = *(const cl_icd_dispatch **)q;
    cl_event events[BATCH];
    for (int i = 0; i < BATCH; i++)
        OK(driver->clEnqueueNDRangeKernel(q, kernel, 1, NULL, &items, NULL, 0, NULL, &events[i]));
    OK(driver->clFinish(q));
    for (int i = 0; i < BATCH; i++) {
        INFO(cl_ulong, driver->clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_START);
        INFO(cl_ulong, driver->clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_END);
        OK(driver->clReleaseEvent(events[i]));
    }
}

static double nanoseconds(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e9 + t.tv_nsec;
}

/* Prints the mean nanoseconds for a command with the program's own profiling, and then without. The two take turns,
 * since a driver's speed differs more from one process to the next than by what the tracer adds. */
static void cost(void) {
    begin();
    cl_command_queue profiling = NEW(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    double own = 0, traced = 0;
    profile_batch(profiling), launch_batch();
    for (long batch = 0; batch < batches(); batch++) {
        double start = nanoseconds();
        profile_batch(profiling);
        double middle = nanoseconds();
        launch_batch();
        own += middle - start, traced += nanoseconds() - middle;
    }
    printf("%.0f %.0f\n", own / (batches() * BATCH), traced / (batches() * BATCH));
    OK(clReleaseCommandQueue(profiling));
    end();
}

MAIN(CASE(correct), CASE(queries), CASE(leak), CASE(release), CASE(race), CASE(hang), CASE(crash), CASE(forks),
     CASE(many), CASE(cost), CASE(shared), CASE(leak_shared), CASE(race_shared), CASE(race_freed), CASE(race_in_run),
     CASE(idle), CASE(task))
