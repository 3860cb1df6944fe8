/* Bad kernels inside a C program that has its own use for SIGSEGV. */
#include "check.h"
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, FAULTS = 100000, ROUNDS = 10, GROWTH_KIB = 16 << 10 };

static const cl_long FAR_AWAY = 1L << 50;

static _Thread_local sigjmp_buf recovery;

static void recover(int number) { siglongjmp(recovery, number); }

static void fault_in_host(void) {
    int *volatile nowhere = NULL;
    if (sigsetjmp(recovery, 1)) return;
    *nowhere = 1; // cppcheck-suppress nullPointer
    TRUE(!"the fault was lost");
}

static long resident_kib(void) {
    long pages = 0;
    FILE *statm = fopen("/proc/self/statm", "r");
    EQUAL(fscanf(statm, "%*d %ld", &pages), 1);
    fclose(statm);
    return pages * (sysconf(_SC_PAGESIZE) >> 10);
}

static cl_int launch(cl_command_queue on, cl_kernel kernel, cl_long index) {
    OK(clSetKernelArg(kernel, 1, sizeof index, &index));
    OK(clEnqueueTask(on, kernel, 0, NULL, NULL));
    return clFinish(on);
}

static cl_kernel bind(cl_kernel kernel, cl_mem buffer) {
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    return kernel;
}

static const char COUNT[] = "kernel void k(global int *v, long i) { v[i]++; }";

static void *fault_and_count(void *unused) {
    enum { SHARE = FAULTS / ROUNDS / THREADS };
    cl_command_queue own = NEW(clCreateCommandQueue, context, device, 0);
    cl_mem buffer = NEW(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4, &(cl_int){0});
    cl_kernel kernel = bind(build(COUNT), buffer);
    for (int i = 0; i < SHARE; i++) {
        EQUAL(launch(own, kernel, FAR_AWAY), CL_OUT_OF_RESOURCES);
        OK(launch(own, kernel, 0));
        if (i % 100 == 0) fault_in_host();
    }
    EQUAL(first_int(buffer), SHARE);
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseCommandQueue(own));
    return unused;
}

static void many_faults(void) {
    signal(SIGSEGV, recover);
    open_device();
    context = NEW(clCreateContext, NULL, 1, &device, NULL, NULL); /* the threads cannot share last_message */
    queue = NEW(clCreateCommandQueue, context, device, 0);
    long settled = 0;
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) OK(pthread_create(&threads[i], NULL, fault_and_count, NULL));
        for (int i = 0; i < THREADS; i++) OK(pthread_join(threads[i], NULL));
        if (round == 1) settled = resident_kib();
    }
    EQUAL((resident_kib() - settled) / GROWTH_KIB, 0);
}

/* Short kernels take the cheapest way into generated code, which must notice a new handler too. */
static void late_handler(void) {
    open_device();
    cl_kernel kernel = bind(build(COUNT), new_buffer(4));
    OK(launch(queue, kernel, 0));
    signal(SIGSEGV, recover);
    if (sigsetjmp(recovery, 1)) TRUE(!"the host was given a kernel's fault");
    for (struct sigaction now = {.sa_handler = recover}; now.sa_handler == recover; sigaction(SIGSEGV, NULL, &now)) {
        static int patience = 10000;
        TRUE(--patience);
        usleep(1000);
        OK(launch(queue, kernel, 0));
    }
    EQUAL(launch(queue, kernel, FAR_AWAY), CL_OUT_OF_RESOURCES);
    fault_in_host();
}

static void memory_runs_out(void) {
    open_device();
    size_t most = INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, most + 1, NULL);
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < 100 && code == CL_SUCCESS; i++) clCreateBuffer(context, 0, most, NULL, &code);
    EQUAL(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

/* Runs a kernel twice under the sanitizer, with its buffer mapped, in a child that then exits with 0. */
static void sanitize(const char *source, int status, const char *findings) {
    FILE *errors = tmpfile();
    pid_t child = fork();
    if (!child) {
        dup2(fileno(errors), STDERR_FILENO);
        setenv("TREFOIL_CHECK", "all", 1);
        open_device();
        cl_mem buffer = new_buffer(16);
        cl_kernel kernel = bind(build(source), buffer);
        NEW(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ, 12, 4, 0, NULL, NULL);
        for (int i = 0; i < 2; i++)
            OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){3}, NULL, 0, NULL, NULL));
        OK(clFinish(queue));
        exit(0);
    }
    int ended = -1;
    char text[1024] = "";
    EQUAL(waitpid(child, &ended, 0), child);
    TRUE(pread(fileno(errors), text, sizeof text - 1, 0) >= 0);
    if (strcmp(text, findings)) printf("found: %s", text);
    EQUAL(ended, W_EXITCODE(status, 0));
    fclose(errors);
}

static void findings_fail_the_program(void) {
    sanitize("kernel void k(global int *v) { v[get_global_id(0)] = v[3]; }", 0, "");
    sanitize("kernel void k(global int *v) { v[3]++; }", 66,
             "trefoil: <source>:1: mapped memory in k: work-item (0) writes v at index 3, which the host has mapped\n"
             "trefoil: <source>:1: data race in k: work-item (1) reads v at index 3, "
             "and work-item (0) writes it at <source>:1, with no barrier between\n");
}

MAIN(CASE(many_faults), CASE(late_handler), CASE(memory_runs_out), CASE(findings_fail_the_program))
