/* The command group: every type of command, from its enqueue to the return of clFinish.
 * Memory is rows of 4-byte words, and a command works on the first `width` of each `pitch`. */
#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "yardstick.h"

enum size { SMALL, LARGE, NARROW };
static const struct shape {
    const char *name;
    size_t width, pitch, height;
} shapes[] = {{"small", 4, 8, 4}, {"large", 2048, 2048, 2048}, {"narrow", 4, 16, 4096}};

/* Rows lie `pitch` apart in a RECT, which is a buffer, and in an IMAGE. Elsewhere they are packed. */
enum place { NOWHERE, PATTERN, HOST, SHARED, BUFFER, RECT, IMAGE };

static const cl_uint pattern = 0x04030201;
static const size_t origin[3];
static size_t bytes, pitch_bytes, pixels[3], block[3];
static cl_uint *input, *output;
static cl_mem from, to;
static void *shared;
static cl_kernel kernel;
static cl_event ended;

#define PLAIN 0, NULL, NULL /* no wait list and no event */

static void read_buffer(void) { CK(clEnqueueReadBuffer(queue, from, CL_FALSE, 0, bytes, output, PLAIN)); }
static void write_buffer(void) { CK(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, bytes, input, PLAIN)); }
static void copy_buffer(void) { CK(clEnqueueCopyBuffer(queue, from, to, 0, 0, bytes, PLAIN)); }
static void fill_buffer(void) { CK(clEnqueueFillBuffer(queue, to, &pattern, sizeof pattern, 0, bytes, PLAIN)); }
static void migrate(void) { CK(clEnqueueMigrateMemObjects(queue, 1, &to, 0, PLAIN)); }

static void map_buffer(void) {
    void *p = NEW(clEnqueueMapBuffer, queue, to, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, PLAIN);
    CK(clEnqueueUnmapMemObject(queue, to, memcpy(p, input, bytes), PLAIN));
}

static void read_rect(void) {
    CK(clEnqueueReadBufferRect(queue, from, CL_FALSE, origin, origin, block, pitch_bytes, 0, 0, 0, output, PLAIN));
}

static void write_rect(void) {
    CK(clEnqueueWriteBufferRect(queue, to, CL_FALSE, origin, origin, block, pitch_bytes, 0, 0, 0, input, PLAIN));
}

static void copy_rect(void) {
    CK(clEnqueueCopyBufferRect(queue, from, to, origin, origin, block, pitch_bytes, 0, pitch_bytes, 0, PLAIN));
}

static void read_image(void) { CK(clEnqueueReadImage(queue, from, CL_FALSE, origin, pixels, 0, 0, output, PLAIN)); }
static void write_image(void) { CK(clEnqueueWriteImage(queue, to, CL_FALSE, origin, pixels, 0, 0, input, PLAIN)); }
static void copy_image(void) { CK(clEnqueueCopyImage(queue, from, to, origin, origin, pixels, PLAIN)); }
static void fill_image(void) { CK(clEnqueueFillImage(queue, to, (cl_uint[]){1, 2, 3, 4}, origin, pixels, PLAIN)); }
static void image_to_buffer(void) { CK(clEnqueueCopyImageToBuffer(queue, from, to, origin, pixels, 0, PLAIN)); }
static void buffer_to_image(void) { CK(clEnqueueCopyBufferToImage(queue, from, to, 0, origin, pixels, PLAIN)); }

static void map_image(void) {
    size_t row;
    char *p =
        NEW(clEnqueueMapImage, queue, to, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, origin, pixels, &row, NULL, PLAIN);
    for (size_t y = 0; y < pixels[1]; y++) memcpy(p + y * row, input + y * pixels[0], block[0]);
    CK(clEnqueueUnmapMemObject(queue, to, p, PLAIN));
}

static void svm_copy(void) { CK(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, input, bytes, PLAIN)); }
static void svm_fill(void) { CK(clEnqueueSVMMemFill(queue, shared, &pattern, sizeof pattern, bytes, PLAIN)); }
static void svm_migrate(void) { CK(clEnqueueSVMMigrateMem(queue, 1, (const void *[]){shared}, NULL, 0, PLAIN)); }
static void svm_free(void) {
    CK(clEnqueueSVMFree(queue, 1, (void *[]){clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0)}, NULL, NULL, PLAIN));
}

static void svm_map(void) {
    CK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, shared, bytes, PLAIN));
    CK(clEnqueueSVMUnmap(queue, memcpy(shared, input, bytes), PLAIN));
}

static void launch(void) { CK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){bytes / 4}, NULL, PLAIN)); }
static void task(void) { CK(clEnqueueTask(queue, kernel, PLAIN)); }

static void CL_CALLBACK copy_natively(void *args) { memcpy(((void **)args)[0], ((void **)args)[1], bytes); }

static void native(void) {
    cl_mem args[] = {to, from};
    CK(clEnqueueNativeKernel(queue, copy_natively, args, sizeof args, 2, args, (const void *[]){args, args + 1},
                             PLAIN));
}

static void marker(void) { CK(clEnqueueMarkerWithWaitList(queue, PLAIN)); }
static void barrier(void) { CK(clEnqueueBarrierWithWaitList(queue, PLAIN)); }
static void wait_for_events(void) { CK(clEnqueueWaitForEvents(queue, 1, &ended)); }

#define TEST(name, source, destination, last, ...)                                                                     \
    { #name, name, source, destination, last, __VA_ARGS__ }
static const struct test {
    const char *name;
    void (*enqueue)(void);
    enum place source, destination;
    enum size last; /* of the sizes that it has */
    const char *kernel;
} tests[] = {
    TEST(read_buffer, BUFFER, HOST, LARGE),
    TEST(write_buffer, HOST, BUFFER, LARGE),
    TEST(copy_buffer, BUFFER, BUFFER, LARGE),
    TEST(fill_buffer, PATTERN, BUFFER, LARGE),
    TEST(map_buffer, HOST, BUFFER, LARGE),
    TEST(migrate, NOWHERE, BUFFER, LARGE),
    TEST(read_rect, RECT, HOST, NARROW),
    TEST(write_rect, HOST, RECT, NARROW),
    TEST(copy_rect, RECT, RECT, NARROW),
    TEST(read_image, IMAGE, HOST, NARROW),
    TEST(write_image, HOST, IMAGE, NARROW),
    TEST(copy_image, IMAGE, IMAGE, NARROW),
    TEST(fill_image, PATTERN, IMAGE, NARROW),
    TEST(map_image, HOST, IMAGE, NARROW),
    TEST(image_to_buffer, IMAGE, BUFFER, NARROW),
    TEST(buffer_to_image, BUFFER, IMAGE, NARROW),
    TEST(launch, BUFFER, BUFFER, LARGE, "to[get_global_id(0)] = from[get_global_id(0)]"),
    TEST(task, BUFFER, BUFFER, SMALL, "vstore16(vload16(0, from), 0, to)"),
    TEST(native, BUFFER, BUFFER, LARGE),
    TEST(marker, NOWHERE, BUFFER, SMALL),
    TEST(barrier, NOWHERE, BUFFER, SMALL),
    TEST(wait_for_events, NOWHERE, BUFFER, SMALL),
    TEST(svm_copy, HOST, SHARED, LARGE),
    TEST(svm_fill, PATTERN, SHARED, LARGE),
    TEST(svm_map, HOST, SHARED, LARGE),
    TEST(svm_migrate, NOWHERE, SHARED, LARGE),
    TEST(svm_free, NOWHERE, SHARED, LARGE),
};

static const struct shape *shape;

static double sample(const void *arg) {
    const struct test *test = arg;
    int repeats = shape == &shapes[LARGE] ? 2 : 100;
    double start = now();
    for (int i = 0; i < repeats; i++) test->enqueue(), CK(clFinish(queue));
    return (now() - start) / repeats;
}

static cl_mem new_memory(enum place place, cl_uint *contents) {
    cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    cl_image_desc desc = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = shape->pitch, .image_height = shape->height};
    if (place == IMAGE)
        return NEW(clCreateImage, context, flags, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &desc, contents);
    return place < BUFFER ? NULL : NEW(clCreateBuffer, context, flags, pitch_bytes * shape->height, contents);
}

static size_t index_in(enum place place, size_t word) {
    return place < RECT ? word : word / shape->width * shape->pitch + word % shape->width;
}

static void verify(const struct test *test, size_t words) {
    size_t all[3] = {shape->pitch, shape->height, 1};
    if (test->destination == IMAGE)
        CK(clEnqueueReadImage(queue, to, CL_TRUE, origin, all, 0, 0, output, PLAIN));
    else if (shared)
        CK(clEnqueueSVMMemcpy(queue, CL_TRUE, output, shared, 4 * words, PLAIN));
    else if (to)
        CK(clEnqueueReadBuffer(queue, to, CL_TRUE, 0, 4 * words, output, PLAIN));
    for (size_t i = 0; i < bytes / 4 && test->source != NOWHERE; i++)
        output[index_in(test->destination, i)] ^= test->source == PATTERN ? pattern : input[index_in(test->source, i)];
    for (size_t i = 0; i < words; i++)
        if (output[i]) fail("wrong: word %zu", i);
}

static void measure(const void *arg) {
    const struct test *test = arg;
    size_t words = shape->pitch * shape->height;
    pixels[0] = shape->width, block[0] = 4 * shape->width, pixels[1] = block[1] = shape->height,
    pixels[2] = block[2] = 1;
    bytes = block[0] * block[1], pitch_bytes = 4 * shape->pitch;
    input = allocate(4 * words), output = allocate(4 * words);
    for (size_t i = 0; i < words; i++) input[i] = i * 2654435761u + 1;
    open_device();
    from = new_memory(test->source, input), to = new_memory(test->destination, output);
    if (test->destination == SHARED) {
        if (!(shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 4 * words, 0))) fail("error: no shared virtual memory");
        CK(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, output, 4 * words, PLAIN));
    }
    CK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &ended));
    if (test->kernel) {
        char source[256];
        snprintf(source, sizeof source, "__kernel void k(__global uint *to, __global const uint *from) { %s; }",
                 test->kernel);
        kernel = NEW(clCreateKernel, build_program(source, ""), "k");
        ARG(kernel, 0, to), ARG(kernel, 1, from);
    }
    sample(test);
    double seconds = median_of(sample, test, 5, 0.05);
    verify(test, words);
    report(seconds * 1e9, "ok");
}

void command_group(void) {
    for (enum size size = SMALL; size <= NARROW; size++) {
        shape = &shapes[size];
        for (size_t i = 0; i < COUNT(tests); i++) {
            char row[64];
            snprintf(row, sizeof row, "%s/%s", shape->name, tests[i].name);
            if (size <= tests[i].last && wanted(row)) isolate(row, "ns", measure, &tests[i]);
        }
    }
}
