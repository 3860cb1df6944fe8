/* Manners inside someone else's process. */
#include "check.h"
#include <dirent.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int threads(void) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *e; (e = readdir(tasks));) count += e->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static void *handler_of(int number) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    return action.sa_handler;
}

static void compute(void) {
    cl_kernel kernel = build("kernel void k(global int *v) { atomic_inc(v); }");
    cl_mem buffer = new_buffer(4);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){100000}, NULL, 0, NULL, NULL));
    EQUAL(first_int(buffer), 100000);
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(buffer));
}

static void listing_is_inert(void) {
    void *before[NSIG];
    for (int s = 1; s < NSIG; s++) before[s] = handler_of(s);
    OK(clGetPlatformIDs(1, &platform, NULL));
    for (cl_platform_info param = CL_PLATFORM_PROFILE; param <= CL_PLATFORM_EXTENSIONS_WITH_VERSION; param++) {
        char value[1 << 14];
        OK(clGetPlatformInfo(platform, param, sizeof value, value, NULL));
    }
    EQUAL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), CL_DEVICE_NOT_FOUND);
    EQUAL(threads(), 1);
    for (int s = 1; s < NSIG; s++) EQUAL(handler_of(s), before[s]);
}

static sigjmp_buf recovery;

static void recover(int number) { siglongjmp(recovery, number); }

static void handlers_keep_working(void) {
    signal(SIGSEGV, recover);
    signal(SIGPIPE, SIG_IGN);
    open_device();
    compute();
    EQUAL(handler_of(SIGPIPE), SIG_IGN);
    EQUAL(handler_of(SIGURG), SIG_DFL);
    int *volatile nowhere = NULL;
    volatile int caught = 1;
    if (!sigsetjmp(recovery, 1)) {
        *nowhere = 1; // cppcheck-suppress nullPointer
        caught = 0;
    }
    TRUE(caught);
    compute();
}

static void signals_go_to_the_host(void) {
    open_device();
    compute();
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGTERM);
    EQUAL(sigwaitinfo(&set, NULL), SIGTERM);
}

static atomic_int ticks;

static void use_stack(int number) {
    volatile char room[16 << 10];
    for (size_t i = 0; i < sizeof room; i += 8) room[i] = (char)number;
    ticks += room[0] == number;
}

/* Without SA_ONSTACK the handler runs on the stack that it interrupts, which may be Go's. */
static void late_handler_has_room(void) {
    open_device();
    signal(SIGALRM, use_stack);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    while (ticks < 500) compute();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void in_child(void (*body)(void)) {
    pid_t child = fork();
    if (!child) {
        alarm(100);
        body();
        exit(0);
    }
    int status = -1;
    EQUAL(waitpid(child, &status, 0), child);
    EQUAL(status, 0);
}

static void start_afresh(void) {
    static int depth;
    cl_context inherited = context;
    EQUAL(clFinish(queue), CL_INVALID_COMMAND_QUEUE);
    EQUAL(threads(), 1);
    open_context();
    compute();
    EQUAL(clReleaseContext(inherited), CL_INVALID_CONTEXT);
    if (++depth < 3) in_child(start_afresh);
}

static void children_get_a_runtime(void) {
    open_device();
    compute();
    in_child(start_afresh);
    compute();
}

static void *keep_computing(void *stop) {
    while (!*(atomic_int *)stop) compute();
    return NULL;
}

static void open_and_compute(void) { open_context(), compute(); }

static void fork_beside_work(void) {
    open_device();
    atomic_int stop = 0;
    pthread_t worker;
    OK(pthread_create(&worker, NULL, keep_computing, &stop));
    for (int i = 0; i < 5; i++) in_child(open_and_compute);
    stop = 1;
    OK(pthread_join(worker, NULL));
}

static cl_event gate;

static void CL_CALLBACK must_not_run(cl_event event, cl_int status, void *data) {
    (void)event, (void)status, (void)data;
    _exit(3);
}

static void open_gate(void) {
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
}

static void exit_with_work_in_flight(void) {
    atexit(open_gate); /* which runs after the platform has seen the exit begin */
    open_device();
    cl_kernel endless = build("kernel void k(volatile global int *v) { while (*v == 0) {} }");
    cl_mem buffer = new_buffer(4);
    OK(clSetKernelArg(endless, 0, sizeof buffer, &buffer));
    cl_event running, marker;
    cl_command_queue other = NEW(clCreateCommandQueue, context, device, 0);
    OK(clEnqueueTask(other, endless, 0, NULL, &running));
    while (INFO(cl_int, clGetEventInfo, running, CL_EVENT_COMMAND_EXECUTION_STATUS) != CL_RUNNING) usleep(1000);
    gate = NEW(clCreateUserEvent, context);
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
    OK(clSetEventCallback(marker, CL_COMPLETE, must_not_run, NULL));
}

static void environment_is_read_late(void) {
    setenv("TREFOIL_TARGET", "interp", 1);
    open_device();
    char name[256];
    OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    TRUE(strstr(name, "(interp)"));
}

static void bounds_are_checked_on_request(void) {
    setenv("TREFOIL_CHECK", "bounds", 1);
    open_device();
    cl_kernel kernel = build("kernel void k(global int *v) { v[1] = 1; }");
    cl_mem buffer = new_buffer(4);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
    TRUE(strstr(last_message, "<source>:1"));
    compute();
}

/* The bad pointer is the program's fault, and makes Go panic. */
static void panics_stay_in_go(void) {
    open_device();
    TRUE(freopen("/dev/null", "w", stderr));
    EQUAL(clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, 4, (void *)8, NULL), CL_OUT_OF_RESOURCES);
    compute();
}

MAIN(CASE(listing_is_inert), CASE(handlers_keep_working), CASE(signals_go_to_the_host), CASE(late_handler_has_room),
     CASE(children_get_a_runtime), CASE(fork_beside_work), CASE(exit_with_work_in_flight),
     CASE(environment_is_read_late), CASE(bounds_are_checked_on_request), CASE(panics_stay_in_go))
