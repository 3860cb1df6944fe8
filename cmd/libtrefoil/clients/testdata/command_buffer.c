/* cl_khr_command_buffer and its mutable dispatch. They are provisional, and installed headers
 * describe other revisions, so the client declares what it uses. */
#include "check.h"

enum {
    INVALID_COMMAND_BUFFER = -1138,
    INVALID_SYNC_POINT_WAIT_LIST = -1139,
    COMMAND_BUFFER_FLAGS = 0x1293,
    MUTABLE = 1 << 1,
    COMMAND_COMMAND_BUFFER = 0x12A8,
    MUTABLE_DISPATCH_CONFIG = 0,
};

struct argument {
    cl_uint index;
    size_t size;
    const void *value;
};

struct dispatch_config {
    void *command;
    cl_uint num_args, num_svm_args, num_exec_infos, work_dim;
    const struct argument *args;
    const void *svm_args, *exec_infos;
    const size_t *offset, *global, *local;
};

static void *(*create)(cl_uint, const cl_command_queue *, const cl_ulong *, cl_int *);
static cl_int (*finalize)(void *), (*release)(void *);
static cl_int (*replay)(cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *, cl_event *);
static cl_int (*update)(void *, cl_uint, const cl_uint *, const void **);
static cl_int (*record_fill)(void *, cl_command_queue, const cl_ulong *, cl_mem, const void *, size_t, size_t, size_t,
                             cl_uint, const cl_uint *, cl_uint *, void **);
static cl_int (*record_launch)(void *, cl_command_queue, const cl_ulong *, cl_kernel, cl_uint, const size_t *,
                               const size_t *, const size_t *, cl_uint, const cl_uint *, cl_uint *, void **);

static void *find(const char *name) {
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    TRUE(function);
    return function;
}

static void *commands, *launch;
static cl_mem total;

/* Records total = 10, then total += 1. The kernel is gone, and had another argument, before any replay. */
static void record(void) {
    open_device();
    create = find("clCreateCommandBufferKHR");
    finalize = find("clFinalizeCommandBufferKHR");
    release = find("clReleaseCommandBufferKHR");
    replay = find("clEnqueueCommandBufferKHR");
    update = find("clUpdateMutableCommandsKHR");
    record_fill = find("clCommandFillBufferKHR");
    record_launch = find("clCommandNDRangeKernelKHR");

    const cl_ulong properties[] = {COMMAND_BUFFER_FLAGS, MUTABLE, 0};
    const cl_int ten = 10, one = 1, other = 1000;
    const size_t items = 1;
    cl_uint filled;
    cl_kernel add = build("kernel void k(global int *total, int n) { atomic_add(total, n); }");
    total = new_buffer(4);
    commands = NEW(create, 1, &queue, properties);
    OK(clSetKernelArg(add, 0, sizeof total, &total));
    OK(clSetKernelArg(add, 1, sizeof one, &one));
    OK(record_fill(commands, NULL, NULL, total, &ten, 4, 0, 4, 0, NULL, &filled, NULL));
    OK(record_launch(commands, NULL, NULL, add, 1, NULL, &items, NULL, 1, &filled, NULL, &launch));
    OK(clSetKernelArg(add, 1, sizeof other, &other));
    OK(clReleaseKernel(add));
}

static void expect_replay(cl_int want) {
    OK(replay(0, NULL, commands, 0, NULL, NULL));
    EQUAL(first_int(total), want);
}

static cl_int change_launch(size_t argument_size, cl_int n, size_t items) {
    const struct argument argument = {1, argument_size, &n};
    const struct dispatch_config config = {.command = launch, .num_args = 1, .args = &argument, .global = &items};
    const cl_uint type = MUTABLE_DISPATCH_CONFIG;
    const void *configs = &config;
    return update(commands, 1, &type, &configs);
}

static void replays_follow_updates(void) {
    record();
    OK(finalize(commands));
    EQUAL(first_int(total), 0);
    expect_replay(11);
    OK(change_launch(4, 5, 3));
    expect_replay(25);
    EQUAL(change_launch(2, 7, 1), CL_INVALID_ARG_SIZE);
    expect_replay(25);
}

static void a_pending_replay_outlives_its_buffer(void) {
    record();
    OK(finalize(commands));
    cl_event gate = NEW(clCreateUserEvent, context), done;
    OK(replay(0, NULL, commands, 1, &gate, &done));
    OK(release(commands));
    EQUAL(INFO(cl_command_type, clGetEventInfo, done, CL_EVENT_COMMAND_TYPE), COMMAND_COMMAND_BUFFER);
    EQUAL(INFO(cl_int, clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQUAL(first_int(total), 11);
}

static void refusals_change_nothing(void) {
    record();
    const cl_uint zero = 0, unknown = 99;
    EQUAL(replay(0, NULL, commands, 0, NULL, NULL), CL_INVALID_OPERATION);
    EQUAL(record_fill(commands, NULL, NULL, total, &zero, 4, 0, 8, 0, NULL, NULL, NULL), CL_INVALID_VALUE);
    EQUAL(record_fill(commands, NULL, NULL, total, &zero, 4, 0, 4, 1, &unknown, NULL, NULL),
          INVALID_SYNC_POINT_WAIT_LIST);
    OK(finalize(commands));
    EQUAL(record_fill(commands, NULL, NULL, total, &zero, 4, 0, 4, 0, NULL, NULL, NULL), CL_INVALID_OPERATION);
    expect_replay(11);
    OK(release(commands));
    EQUAL(replay(0, NULL, commands, 0, NULL, NULL), INVALID_COMMAND_BUFFER);
}

MAIN(CASE(replays_follow_updates), CASE(a_pending_replay_outlives_its_buffer), CASE(refusals_change_nothing))
