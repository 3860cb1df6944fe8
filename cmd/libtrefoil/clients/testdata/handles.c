/* The lifetime of handles, and the calls that the front answers by itself. */
#include "check.h"
#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdint.h>

static void wrong_kinds(void) {
    open_device();
    cl_mem buffer = new_buffer(4);
    EQUAL(clRetainEvent((cl_event)buffer), CL_INVALID_EVENT);
    EQUAL(clReleaseKernel((cl_kernel)buffer), CL_INVALID_KERNEL);
    EQUAL(clFinish((cl_command_queue)context), CL_INVALID_COMMAND_QUEUE);
    EQUAL(clRetainDevice((cl_device_id)platform), CL_INVALID_DEVICE);
    REFUSED(CL_INVALID_CONTEXT, clCreateBuffer, (cl_context)queue, 0, 4, NULL);
    const cl_mem others[] = {NULL, (cl_mem)1, (cl_mem)((char *)buffer + 8), (cl_mem)queue, (cl_mem)&queue};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        EQUAL(clEnqueueCopyBuffer(queue, others[i], buffer, 0, 0, 4, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
        EQUAL(clEnqueueMarkerWithWaitList(queue, 1, (const cl_event *)&others[i], NULL), CL_INVALID_EVENT_WAIT_LIST);
    }
}

static void wait_lists(void) {
    open_device();
    cl_event foreign = NEW(clCreateUserEvent, context), untouched = (cl_event)&foreign;
    open_context();
    EQUAL(clEnqueueMarkerWithWaitList(queue, 1, NULL, &untouched), CL_INVALID_EVENT_WAIT_LIST);
    EQUAL(clEnqueueMarkerWithWaitList(queue, 0, &foreign, &untouched), CL_INVALID_EVENT_WAIT_LIST);
    EQUAL(clEnqueueMarkerWithWaitList(queue, 1, &foreign, &untouched), CL_INVALID_CONTEXT);
    EQUAL(untouched, &foreign);
}

static void released_handles_stay_invalid(void) {
    open_device();
    for (int round = 0; round < 5; round++) {
        cl_mem stale = new_buffer(4);
        OK(clReleaseMemObject(stale));
        for (int i = 0; i < 1000; i++) {
            cl_mem other = new_buffer(4);
            EQUAL(clRetainMemObject(stale), CL_INVALID_MEM_OBJECT);
            OK(clReleaseMemObject(other));
        }
    }
}

static void CL_CALLBACK count_destruction(cl_mem buffer, void *count) { (void)buffer, ++*(int *)count; }

static void held_objects_stay_valid(void) {
    open_device();
    int destroyed = 0;
    cl_mem parent = new_buffer(256);
    cl_mem child = NEW(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4});
    OK(clSetMemObjectDestructorCallback(parent, count_destruction, &destroyed));
    OK(clReleaseMemObject(parent));
    EQUAL(clReleaseMemObject(parent), CL_INVALID_MEM_OBJECT);
    EQUAL(INFO(cl_mem, clGetMemObjectInfo, child, CL_MEM_ASSOCIATED_MEMOBJECT), parent);
    OK(clRetainMemObject(parent));
    OK(clReleaseMemObject(child));
    EQUAL(destroyed, 0);
    OK(clReleaseMemObject(parent));
    EQUAL(destroyed, 1);
    EQUAL(clRetainMemObject(parent), CL_INVALID_MEM_OBJECT);
}

static void CL_CALLBACK count_context(cl_context ended, void *count) { (void)ended, ++*(int *)count; }

/* The front leaves the last release of a small buffer to the next call, which must not show. */
static void last_release_is_seen_at_once(void) {
    open_device();
    cl_mem buffer, other = new_buffer(4);
    size_t size;
    OK(clReleaseMemObject(buffer = new_buffer(4)));
    EQUAL(clRetainMemObject(buffer), CL_INVALID_MEM_OBJECT);
    OK(clReleaseMemObject(buffer = new_buffer(4)));
    EQUAL(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
    OK(clReleaseMemObject(buffer = new_buffer(4)));
    EQUAL(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL), CL_INVALID_MEM_OBJECT);
    OK(clReleaseMemObject(buffer = new_buffer(4)));
    EQUAL(clEnqueueCopyBuffer(queue, buffer, other, 0, 0, 4, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    for (int context_first = 0; context_first < 2; context_first++) {
        int destroyed = 0;
        context = NEW(clCreateContext, NULL, 1, &device, NULL, NULL);
        OK(clSetContextDestructorCallback(context, count_context, &destroyed));
        buffer = new_buffer(4);
        OK(context_first ? clReleaseContext(context) : clReleaseMemObject(buffer));
        EQUAL(destroyed, 0);
        OK(context_first ? clReleaseMemObject(buffer) : clReleaseContext(context));
        EQUAL(destroyed, 1);
    }
}

static void *retain_and_release(void *event) {
    for (int i = 0; i < 20000; i++) OK(clRetainEvent(event)), OK(clRetainEvent(event)), OK(clReleaseEvent(event));
    return NULL;
}

static void counts_are_exact(void) {
    open_device();
    cl_event event = NEW(clCreateUserEvent, context);
    pthread_t other;
    OK(pthread_create(&other, NULL, retain_and_release, event));
    retain_and_release(event);
    OK(pthread_join(other, NULL));
    EQUAL(INFO(cl_uint, clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT), 40001);
    OK(clReleaseDevice(device));
    OK(clReleaseDevice(device));
    EQUAL(INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_REFERENCE_COUNT), 1);
}

/* An argument's second setting is taken in C, and must be judged like the first. */
static void arguments_set_again(void) {
    open_device();
    cl_kernel kernel = build("kernel void k(global int *v, int a, long b, char3 c) { *v = a + b + c.z; }");
    cl_mem buffers[] = {new_buffer(4), new_buffer(4)};
    for (cl_int i = 0; i < 8; i++) {
        OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[i / 2 % 2]));
        OK(clSetKernelArg(kernel, 1, 4, &i));
        OK(clSetKernelArg(kernel, 2, 8, &(cl_long){10 * i}));
        OK(clSetKernelArg(kernel, 3, 4, &(cl_char3){{0, 0, (cl_char)(2 * i)}}));
        EQUAL(clSetKernelArg(kernel, 1, 8, &(cl_long){99}), CL_INVALID_ARG_SIZE);
        EQUAL(clSetKernelArg(kernel, 1, 4, NULL), CL_INVALID_ARG_VALUE);
        EQUAL(clSetKernelArg(kernel, 4, 4, &i), CL_INVALID_ARG_INDEX);
        cl_kernel clone = NEW(clCloneKernel, kernel);
        OK(clSetKernelArg(kernel, 1, 4, &(cl_int){-1}));
        OK(clEnqueueTask(queue, clone, 0, NULL, NULL));
        OK(clReleaseKernel(clone));
        EQUAL(first_int(buffers[i / 2 % 2]), 13 * i);
    }
    OK(clReleaseMemObject(buffers[1]));
    EQUAL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[1]), CL_INVALID_MEM_OBJECT);

    /* Another buffer under the same handle is not the one that was set. */
    cl_mem reused;
    while ((reused = new_buffer(4)) != buffers[1]) OK(clReleaseMemObject(reused));
    OK(clSetKernelArg(kernel, 0, sizeof reused, &reused));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    EQUAL(first_int(reused), 83);
}

/* This plays the part of a loader that manages dispatch, which the system's may not. */
static void second_icd_version(void) {
    struct object {
        const cl_icd_dispatch *dispatch;
        void *data;
    };
    OK(clGetPlatformIDs(1, &platform, NULL));
    const cl_icd_dispatch *table = ((struct object *)platform)->dispatch;
    EQUAL(table->clGetPlatformIDs, 0x4F50454E434C3331);
    EQUAL(table->clUnloadCompiler, 0x4F50454E434C3331);
    void *(*find)(cl_platform_id, const char *) =
        table->clGetExtensionFunctionAddress("clIcdGetFunctionAddressForPlatformKHR");
    cl_int (*set_data)(cl_platform_id, void *) =
        table->clGetExtensionFunctionAddress("clIcdSetPlatformDispatchDataKHR");
    EQUAL(find(platform, "clFinish"), table->clFinish);
    EQUAL(find(platform, "clSetContextDestructorCallback"), table->clSetContextDestructorCallback);
    EQUAL(find(platform, "clNothing"), NULL);
    OK(set_data(platform, &platform));
    OK(table->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = NEW(table->clCreateContext, NULL, 1, &device, NULL, NULL);
    EQUAL(((struct object *)device)->data, &platform);
    EQUAL(((struct object *)context)->data, &platform);
}

static void a_released_argument_is_not_the_next_buffer(void) {
    open_device();
    cl_kernel kernel = build("kernel void k(global int *p) { ++*p; }");
    cl_mem buffer = new_buffer(4);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    OK(clFinish(queue));
    OK(clReleaseMemObject(buffer));
    buffer = new_buffer(4);
    EQUAL(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    EQUAL(first_int(buffer), 1);
}

MAIN(CASE(a_released_argument_is_not_the_next_buffer), CASE(wrong_kinds), CASE(wait_lists),
     CASE(released_handles_stay_invalid), CASE(held_objects_stay_valid), CASE(last_release_is_seen_at_once),
     CASE(counts_are_exact), CASE(arguments_set_again), CASE(second_icd_version))
