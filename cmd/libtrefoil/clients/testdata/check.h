/* What the C clients share. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_equal(long got, long want, const char *text, int line) {
    if (got == want) return;
    fprintf(stderr, "line %d: %s is %ld, not %ld\n", line, text, got, want);
    exit(1);
}

#define EQUAL(got, want) check_equal((long)(got), (long)(want), #got, __LINE__)
#define TRUE(condition) EQUAL(!!(condition), 1)
#define OK(call) EQUAL(call, CL_SUCCESS)
/* Calls a function whose last argument is for its error code, and gives what it returns. */
#define GIVES(want, function, ...)                                                                                     \
    ({                                                                                                                 \
        cl_int code_ = 1;                                                                                              \
        __auto_type made_ = function(__VA_ARGS__, &code_);                                                             \
        check_equal(code_, want, #function, __LINE__);                                                                 \
        made_;                                                                                                         \
    })
#define NEW(...) GIVES(CL_SUCCESS, __VA_ARGS__)
#define REFUSED(...) EQUAL(GIVES(__VA_ARGS__), NULL)
#define INFO(type, function, ...)                                                                                      \
    ({                                                                                                                 \
        type value_;                                                                                                   \
        OK(function(__VA_ARGS__, sizeof value_, &value_, NULL));                                                       \
        value_;                                                                                                        \
    })

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static char last_message[1024];

static inline void CL_CALLBACK note_message(const char *message, const void *private, size_t size, void *to) {
    (void)private, (void)size;
    snprintf(to, sizeof last_message, "%s", message);
}

static inline void open_context(void) {
    context = NEW(clCreateContext, NULL, 1, &device, note_message, last_message);
    queue = NEW(clCreateCommandQueue, context, device, 0);
}

static inline void open_device(void) {
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    open_context();
}

/* Builds the source's kernel k. */
static inline cl_kernel build(const char *source) {
    cl_program program = NEW(clCreateProgramWithSource, context, 1, &source, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = NEW(clCreateKernel, program, "k");
    OK(clReleaseProgram(program));
    return kernel;
}

static inline cl_mem new_buffer(size_t size) { return NEW(clCreateBuffer, context, 0, size, NULL); }

static inline cl_int first_int(cl_mem buffer) {
    cl_int value = 0;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    return value;
}

struct test_case {
    const char *name;
    void (*run)(void);
};

#define CASE(name)                                                                                                     \
    { #name, name }

/* The program runs the case that its argument names, or with none lists them. */
#define MAIN(...)                                                                                                      \
    int main(int argc, char **argv) {                                                                                  \
        const struct test_case cases[] = {__VA_ARGS__};                                                                \
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {                                                    \
            if (argc < 2) puts(cases[i].name);                                                                         \
            if (argc < 2 || strcmp(argv[1], cases[i].name)) continue;                                                  \
            cases[i].run();                                                                                            \
            puts("ok");                                                                                                \
        }                                                                                                              \
        return 0;                                                                                                      \
    }
