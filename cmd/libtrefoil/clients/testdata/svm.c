/* Shared virtual memory, with and without checks. */
#include "check.h"
#include <sched.h>

struct node {
    struct node *next;
    cl_int value;
};

static const char sum_list[] = "typedef struct node { global struct node *next; int value; } node;"
                               "kernel void k(global node *head) {"
                               "    for (global node *n = head->next; n; n = n->next) head->value += n->value; }";
static const char look_back[] =
    "kernel void k(global int *p, int by) { size_t i = get_global_id(0); p[i] = p[i - by]; }";
static const char *const checks[] = {"", "bounds", "all"};

static void *allocate(size_t size) {
    void *p = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
    TRUE(p);
    return p;
}

static cl_int run(cl_kernel kernel, size_t items) {
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    return clFinish(queue);
}

static void open_checked(const char *check) {
    setenv("TREFOIL_CHECK", check, 1);
    open_device();
}

static void lists_across_allocations(void) {
    for (int c = 0; c < 3; c++) {
        open_checked(checks[c]);
        struct node *nodes[100];
        for (int i = 99; i >= 0; i--)
            *(nodes[i] = allocate(16 << i % 9)) = (struct node){i < 99 ? nodes[i + 1] : NULL, i};
        cl_kernel kernel = build(sum_list);
        OK(clSetKernelArgSVMPointer(kernel, 0, nodes[0]));
        OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof nodes, nodes));
        OK(run(kernel, 1));
        EQUAL(nodes[0]->value, 4950);

        struct node on_stack = {NULL, 50};
        nodes[99]->next = &on_stack;
        if (c == 1) EQUAL(run(kernel, 1), CL_OUT_OF_RESOURCES);
        OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, &(cl_bool){CL_TRUE}));
        nodes[0]->value = 0;
        OK(run(kernel, 1));
        EQUAL(nodes[0]->value, 5000);
    }
}

static void arguments_within_their_objects(void) {
    for (int c = 0; c < 3; c++) {
        open_checked(checks[c]);
        cl_int on_stack[200], *allocated = allocate(sizeof on_stack);
        cl_kernel kernel = build(look_back);
        OK(clSetKernelArg(kernel, 1, 4, &(cl_int){100}));
        for (cl_int *p = on_stack; p; p = p == on_stack ? allocated : NULL) {
            for (int i = 0; i < 200; i++) p[i] = i;
            OK(clSetKernelArgSVMPointer(kernel, 0, p + 100));
            OK(run(kernel, 100));
            for (int i = 0; i < 200; i++) EQUAL(p[i], i % 100);
        }
        OK(clSetKernelArgSVMPointer(kernel, 0, allocated + 99));
        if (c == 1) EQUAL(run(kernel, 50), CL_OUT_OF_RESOURCES);
    }
}

static void arguments_that_alias(void) {
    open_device();
    cl_kernel kernel = build("kernel void k(global int *a, global int *b) { a[0] = 1; b[-1] = 2; b[0] = a[0]; }");
    cl_int on_stack[2];
    for (cl_int *p = on_stack; p; p = p == on_stack ? allocate(8) : NULL) {
        OK(clSetKernelArgSVMPointer(kernel, 0, p));
        OK(clSetKernelArgSVMPointer(kernel, 1, p + 1));
        OK(run(kernel, 1));
        EQUAL(p[1], 2);
    }
}

static void a_buffer_after_a_pointer(void) {
    open_device();
    cl_kernel kernel = build("kernel void k(global int *p) { ++*p; }");
    cl_mem buffer = new_buffer(4);
    cl_int own = 0;
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clSetKernelArgSVMPointer(kernel, 0, &own));
    OK(run(kernel, 1));
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(run(kernel, 1));
    TRUE(own == 1 && first_int(buffer) == 1);
}

static void atomics_while_it_runs(void) {
    open_device();
    cl_kernel kernel = build("kernel void k(global int *turn) { for (int i = 0; i < 6; i += 2) while "
                             "(atomic_cmpxchg(turn, i, i + 1) != i); }");
    cl_int turn = 0;
    OK(clSetKernelArgSVMPointer(kernel, 0, &turn));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    for (int i = 1; i < 6; i += 2) {
        while (__atomic_load_n(&turn, __ATOMIC_SEQ_CST) != i) sched_yield();
        __atomic_store_n(&turn, i + 1, __ATOMIC_SEQ_CST);
    }
    OK(clFinish(queue));
    EQUAL(turn, 6);
}

static void CL_CALLBACK free_pointers(cl_command_queue from, cl_uint count, void **pointers, void *freed) {
    EQUAL(from, queue);
    for (cl_uint i = 0; i < count; i++) free(pointers[i]), ++*(int *)freed;
}

static void commands(void) {
    open_device();
    char *p = allocate(64), text[8] = "";
    cl_event gate = NEW(clCreateUserEvent, context);
    OK(clEnqueueSVMMemFill(queue, p, "ab", 2, 64, 1, &gate, NULL));
    OK(clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_READ, p, 64, 0, NULL, NULL));
    OK(clEnqueueSVMUnmap(queue, p, 0, NULL, NULL));
    OK(clEnqueueSVMMigrateMem(queue, 1, (const void *[]){p + 63}, NULL, 0, 0, NULL, NULL));
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, text, p + 61, 3, 0, NULL, NULL));
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, text + 3, text, 2, 0, NULL, NULL));

    EQUAL(clEnqueueSVMMemcpy(queue, CL_FALSE, text, p + 61, 4, 0, NULL, NULL), CL_INVALID_VALUE);
    EQUAL(clEnqueueSVMMemcpy(queue, CL_FALSE, text, text + 1, 2, 0, NULL, NULL), CL_MEM_COPY_OVERLAP);
    EQUAL(clEnqueueSVMMemFill(queue, p + 1, "ab", 2, 2, 0, NULL, NULL), CL_INVALID_VALUE);
    EQUAL(clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_READ, p, 0, 0, NULL, NULL), CL_INVALID_VALUE);
    EQUAL(clEnqueueSVMFree(queue, 1, (void *[]){p + 1}, NULL, NULL, 0, NULL, NULL), CL_INVALID_VALUE);
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 65, p);
    EQUAL(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0), NULL);
    EQUAL(clSVMAlloc(context, 0, 4, 3), NULL);

    /* The commands keep the memory, so the next allocation is another. */
    clSVMFree(context, p);
    char *next = allocate(64);
    TRUE(next != p);
    int freed = 0;
    OK(clEnqueueSVMFree(queue, 1, (void *[]){next}, NULL, NULL, 0, NULL, NULL));
    OK(clEnqueueSVMFree(queue, 2, (void *[]){malloc(1), malloc(1)}, free_pointers, &freed, 0, NULL, NULL));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    TRUE(!strcmp(text, "babba") && freed == 2);
    clSVMFree(context, next);
    TRUE(strstr(last_message, "has been freed"));
}

static void CL_CALLBACK note_end(cl_context ended, void *flag) { *(int *)flag = ended == context; }

static void a_leak_does_not_keep_the_context(void) {
    open_device();
    int ended = 0;
    cl_mem buffer = NEW(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, allocate(1 << 20));
    TRUE(INFO(cl_bool, clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER));
    OK(clSetContextDestructorCallback(context, note_end, &ended));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
    TRUE(ended);
}

static void suggested_local_size(void) {
    open_device();
    cl_int (*suggest)(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *, size_t *) =
        clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR");
    cl_kernel kernel = build("kernel void k(global ulong *size) { if (!get_global_id(0)) *size = get_local_size(0); }");
    size_t used, suggested;
    OK(clSetKernelArgSVMPointer(kernel, 0, &used));
    for (size_t items = 1; items < 100000; items = 3 * items + 1) {
        OK(suggest(queue, kernel, 1, NULL, &items, &suggested));
        OK(run(kernel, items));
        EQUAL(used, suggested);
    }
    EQUAL(suggest(queue, kernel, 1, NULL, NULL, &suggested), CL_INVALID_GLOBAL_WORK_SIZE);
}

MAIN(CASE(lists_across_allocations), CASE(arguments_within_their_objects), CASE(arguments_that_alias),
     CASE(a_buffer_after_a_pointer), CASE(atomics_while_it_runs), CASE(commands),
     CASE(a_leak_does_not_keep_the_context), CASE(suggested_local_size))
