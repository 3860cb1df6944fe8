/* The translation of C's arguments: lists, strings, callbacks and null pointers. */
#include "check.h"
#include <CL/cl_gl.h>
#include <unistd.h>

static void errors_reach_the_callback(void) {
    open_device();
    char bytes[8];
    EQUAL(clEnqueueReadBuffer(queue, new_buffer(4), CL_TRUE, 0, 8, bytes, 0, NULL, NULL), CL_INVALID_VALUE);
    TRUE(strstr(last_message, "clEnqueueReadBuffer: ") && strstr(last_message, "4 bytes"));
    REFUSED(CL_INVALID_VALUE, clCreateContext, NULL, 1, &device, NULL, bytes);
}

static void queries(void) {
    open_device();
    char name[8] = "";
    size_t size = 0;
    EQUAL(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 7, name, NULL), CL_INVALID_VALUE);
    EQUAL(clGetPlatformInfo(platform, 0, 8, name, NULL), CL_INVALID_VALUE);
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 8, name, &size));
    TRUE(size == 8 && !strcmp(name, "Trefoil"));
    cl_uint count = 9;
    EQUAL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, NULL, &count), CL_DEVICE_NOT_FOUND);
    EQUAL(count, 0);
    EQUAL(clGetDeviceIDs(platform, 0, 0, NULL, &count), CL_INVALID_DEVICE_TYPE);
    EQUAL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, &device, NULL), CL_INVALID_VALUE);

    cl_event event;
    OK(clSetCommandQueueProperty(queue, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, NULL));
    OK(clEnqueueMarker(queue, &event));
    OK(clEnqueueWaitForEvents(queue, 1, &event));
    OK(clEnqueueBarrier(queue));
    OK(clFinish(queue));
    cl_ulong now;
    OK(clGetHostTimer(device, &now));
    TRUE(INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END) <= now);
    EQUAL(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 4, name, NULL), CL_INVALID_VALUE);
}

static void absent_features(void) {
    open_device();
    REFUSED(CL_INVALID_OPERATION, clCreatePipe, context, 0, 4, 4, NULL);
    TRUE(strstr(last_message, "does not support pipes"));
    REFUSED(CL_INVALID_OPERATION, clCreateFromGLBuffer, context, 0, 1);
    EQUAL(clGetExtensionFunctionAddressForPlatform(platform, "clNothingKHR"), NULL);
    __typeof__(clCreateCommandQueueWithProperties) *create =
        clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandQueueWithPropertiesKHR");
    OK(clFinish(NEW(create, context, device, NULL)));
}

static void CL_CALLBACK note_program(cl_program program, void *to) { *(cl_program *)to = program; }

static cl_program from_source(const char *text) { return NEW(clCreateProgramWithSource, context, 1, &text, NULL); }

static void compile_link_and_reopen(void) {
    open_device();
    const char *name = "seven.h", *parts[] = {"#include \"seven.h\"\nint f(void) {", "return SEVEN; }ignored"};
    cl_program header = from_source("#define SEVEN 7"), notified = NULL;
    cl_program helper = NEW(clCreateProgramWithSource, context, 2, parts, (size_t[]){strlen(parts[0]) + 1, 15});
    OK(clCompileProgram(helper, 0, NULL, NULL, 1, &header, &name, note_program, &notified));
    EQUAL(notified, helper);
    cl_program inputs[] = {from_source("int f(void); kernel void k(global int *v) { *v = f(); }"),
                           NEW(clLinkProgram, context, 0, NULL, "-create-library", 1, &helper, NULL, NULL)};
    OK(clCompileProgram(inputs[0], 1, &device, "", 0, NULL, NULL, NULL, NULL));
    cl_program failed =
        GIVES(CL_LINK_PROGRAM_FAILURE, clLinkProgram, context, 0, NULL, "", 1, inputs, note_program, &notified);
    EQUAL(notified, failed);
    EQUAL(INFO(cl_int, clGetProgramBuildInfo, failed, device, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
    cl_program linked = NEW(clLinkProgram, context, 0, NULL, NULL, 2, inputs, NULL, NULL);

    size_t size = INFO(size_t, clGetProgramInfo, linked, CL_PROGRAM_BINARY_SIZES);
    unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    const unsigned char *image = binary;
    cl_int status = 1;
    cl_program reopened = NEW(clCreateProgramWithBinary, context, 1, &device, &size, &image, &status);
    OK(status);
    memset(binary, 0, size);
    REFUSED(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, &size, &image, &status);
    EQUAL(status, CL_INVALID_BINARY);
    free(binary);
    EQUAL(clBuildProgram(reopened, 1, NULL, NULL, NULL, NULL), CL_INVALID_VALUE);
    OK(clBuildProgram(reopened, 0, NULL, NULL, NULL, NULL));

    cl_kernel kernel;
    cl_uint count = 0;
    OK(clCreateKernelsInProgram(reopened, 0, NULL, &count));
    EQUAL(count, 1);
    EQUAL(clCreateKernelsInProgram(reopened, 0, &kernel, NULL), CL_INVALID_VALUE);
    OK(clBuildProgram(reopened, 0, NULL, NULL, NULL, NULL)); /* so neither call left a kernel behind */
    OK(clCreateKernelsInProgram(reopened, 1, &kernel, NULL));
    cl_mem buffer = new_buffer(4);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    EQUAL(first_int(buffer), 7);
}

struct native_arguments {
    cl_int value;
    void *buffer;
};

static void CL_CALLBACK store_value(void *block) {
    const struct native_arguments *a = block;
    *(cl_int *)a->buffer = a->value;
}

static void native_kernel(void) {
    open_device();
    cl_mem buffer = new_buffer(4);
    struct native_arguments a = {5, buffer};
    const void *location = &a.buffer;
    EQUAL(clEnqueueNativeKernel(queue, store_value, &a, sizeof a, 1, &buffer, NULL, 0, NULL, NULL), CL_INVALID_VALUE);
    OK(clEnqueueNativeKernel(queue, store_value, &a, sizeof a, 1, &buffer, &location, 0, NULL, NULL));
    EQUAL(first_int(buffer), 5);
}

static void images(void) {
    open_device();
    const cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
    const size_t origin[] = {0, 0, 0}, region[] = {4, 2, 2};
    size_t row, slice;
    REFUSED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage2D, context, 0, NULL, 4, 2, 0, NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, 0, &format, 4, 2, 4, NULL);
    REFUSED(CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, 0, &format, NULL, NULL);
    cl_mem image = NEW(clCreateImage3D, context, 0, &format, 4, 2, 2, 0, 0, NULL);
    EQUAL(clEnqueueFillImage(queue, image, (cl_uint[4]){9}, NULL, region, 0, NULL, NULL), CL_INVALID_VALUE);
    OK(clEnqueueFillImage(queue, image, (cl_uint[4]){9}, origin, region, 0, NULL, NULL));
    REFUSED(CL_INVALID_VALUE, clEnqueueMapImage, queue, image, 1, CL_MAP_READ, origin, region, &row, NULL, 0, NULL,
            NULL);
    char *pixels = NEW(clEnqueueMapImage, queue, image, 1, CL_MAP_READ, origin, region, &row, &slice, 0, NULL, NULL);
    EQUAL(pixels[slice + row + 3], 9);
    OK(clEnqueueUnmapMemObject(queue, image, pixels, 0, NULL, NULL));
}

static void printing_keeps_its_order(void) {
    open_device();
    FILE *file = tmpfile();
    int saved = dup(1);
    dup2(fileno(file), 1);
    printf("host, ");
    OK(clEnqueueTask(queue, build("kernel void k() { printf(\"kernel %d\", 1); }"), 0, NULL, NULL));
    OK(clFinish(queue));
    dup2(saved, 1);
    char text[32] = "";
    TRUE(pread(fileno(file), text, sizeof text - 1, 0) > 0 && !strcmp(text, "host, kernel 1"));
    fclose(file);
}

MAIN(CASE(errors_reach_the_callback), CASE(queries), CASE(absent_features), CASE(compile_link_and_reopen),
     CASE(native_kernel), CASE(images), CASE(printing_keeps_its_order))
