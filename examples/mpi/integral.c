// Integrates an OpenCL C expression of x from 0 to 1, with a share of the range
// for each MPI rank. docs/clusters.md says how to build and run it.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>

enum { ITEMS = 4096, POINTS_PER_ITEM = 256 };

static const char *source = "kernel void integrate(global double *sums, double from, double width, int points) {\n"
                            "    double sum = 0;\n"
                            "    for (int i = 0; i < points; i++)\n"
                            "        sum += f(from + width * (get_global_id(0) * points + i + 0.5));\n"
                            "    sums[get_global_id(0)] = sum * width;\n"
                            "}\n";

static void check(cl_int code, const char *step) {
    if (code == CL_SUCCESS) return;
    fprintf(stderr, "%s: OpenCL error %d\n", step, code);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static double integrate(cl_device_id device, const char *expression, double from, double to) {
    cl_int code;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code, "making a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
    check(code, "making a queue");
    const char *parts[] = {"double f(double x) { return\n#line 1\n", expression, "\n; }\n", source};
    cl_program program = clCreateProgramWithSource(context, 4, parts, NULL, &code);
    check(code, "making a program");
    if ((code = clBuildProgram(program, 1, &device, "", NULL, NULL)) != CL_SUCCESS) {
        static char messages[1 << 16] = "building";
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof messages, messages, NULL);
        check(code, messages);
    }
    cl_kernel kernel = clCreateKernel(program, "integrate", &code);
    check(code, "finding the kernel");
    static double sums[ITEMS];
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof sums, NULL, &code);
    check(code, "making a buffer");

    const size_t items = ITEMS;
    const cl_int points = POINTS_PER_ITEM;
    const double width = (to - from) / ITEMS / POINTS_PER_ITEM;
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "setting sums");
    check(clSetKernelArg(kernel, 1, sizeof from, &from), "setting from");
    check(clSetKernelArg(kernel, 2, sizeof width, &width), "setting width");
    check(clSetKernelArg(kernel, 3, sizeof points, &points), "setting points");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL), "launching");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL), "reading");

    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    double sum = 0;
    for (int i = 0; i < ITEMS; i++) sum += sums[i];
    return sum;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    // The device has the cores that mpirun has bound this rank to.
    cl_platform_id platform;
    cl_device_id device;
    cl_uint cores, all_cores;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof cores, &cores, NULL), "counting cores");

    const char *expression = argc > 1 ? argv[1] : "4 / (1 + x * x)";
    double share = integrate(device, expression, (double)rank / ranks, (double)(rank + 1) / ranks), integral;
    MPI_Reduce(&share, &integral, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Reduce(&cores, &all_cores, 1, MPI_UNSIGNED, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("%.6f; ranks: %d, compute units: %u\n", integral, ranks, all_cores);
    return MPI_Finalize();
}
