#include "check.h"

int main(void) {
    cl_int values[100];
    const size_t count = 100;
    for (size_t i = 0; i < count; i++) values[i] = (cl_int)i;

    open_device();
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue q = NEW(clCreateCommandQueueWithProperties, context, device, properties);
    cl_kernel kernel = build("kernel void k(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }");
    cl_mem buffer = new_buffer(sizeof values);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));

    cl_event gate = NEW(clCreateUserEvent, context), written, squared, read;
    OK(clEnqueueWriteBuffer(q, buffer, CL_FALSE, 0, sizeof values, values, 1, &gate, &written));
    OK(clEnqueueNDRangeKernel(q, kernel, 1, NULL, &count, NULL, 1, &written, &squared));
    OK(clEnqueueReadBuffer(q, buffer, CL_FALSE, 0, sizeof values, values, 1, &squared, &read));
    EQUAL(INFO(cl_int, clGetEventInfo, read, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &read));

    int sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    printf("%d\n", sum);
    return 0;
}
