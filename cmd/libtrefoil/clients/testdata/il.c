/* Programs from SPIR-V. The module multiplies ints by specialisation constant 7, which is 3 unless it is set. */
#include "check.h"

#ifndef MODULE
#define MODULE "scale.spv"
#endif

static char module[1024];
static size_t length;

static cl_program from_module(void) {
    FILE *file = fopen(MODULE, "rb");
    TRUE(file != NULL);
    length = fread(module, 1, sizeof module, file);
    fclose(file);
    return NEW(clCreateProgramWithIL, context, module, length);
}

static cl_int scaled_two(cl_program program) {
    cl_kernel kernel = NEW(clCreateKernel, program, "scale");
    cl_mem buffer = NEW(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4, &(cl_int){2});
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    cl_int result = first_int(buffer);
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(buffer));
    return result;
}

static void constants_hold_from_the_next_build(void) {
    open_device();
    cl_program program = from_module();
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    OK(clSetProgramSpecializationConstant(program, 7, 4, &(cl_int){5}));
    EQUAL(scaled_two(program), 6);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    EQUAL(scaled_two(program), 10);
    OK(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    EQUAL(scaled_two(NEW(clLinkProgram, context, 0, NULL, NULL, 1, &program, NULL, NULL)), 10);

    char given[sizeof module];
    size_t size = 0;
    OK(clGetProgramInfo(program, CL_PROGRAM_IL, sizeof given, given, &size));
    TRUE(size == length && !memcmp(given, module, length));
    OK(clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size));
    EQUAL(size, 1);
}

static void refusals(void) {
    open_device();
    const char *text = "kernel void k() {}";
    cl_program program = from_module(), source = NEW(clCreateProgramWithSource, context, 1, &text, NULL);
    cl_long value = 1;
    EQUAL(clSetProgramSpecializationConstant(program, 8, 4, &value), CL_INVALID_SPEC_ID);
    EQUAL(clSetProgramSpecializationConstant(program, 7, 8, &value), CL_INVALID_VALUE);
    EQUAL(clSetProgramSpecializationConstant(program, 7, 4, NULL), CL_INVALID_VALUE);
    EQUAL(clSetProgramSpecializationConstant(source, 7, 4, &value), CL_INVALID_PROGRAM);
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, context, NULL, length);
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, context, module, 0);
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, context, module, 24);
    TRUE(strstr(last_message, "at byte 0x14") != NULL);
}

static void queries(void) {
    open_device();
    const char *sets[16] = {""};
    OK(clGetDeviceInfo(device, 0x12B9 /* CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS */, sizeof sets, sets, NULL));
    TRUE(!strcmp(sets[0], "OpenCL.std"));
    char versions[128];
    OK(clGetDeviceInfo(device, CL_DEVICE_IL_VERSION, sizeof versions, versions, NULL));
    TRUE(strstr(versions, "SPIR-V_1.4") != NULL);
    TRUE(clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR") != NULL);
}

MAIN(CASE(constants_hold_from_the_next_build), CASE(refusals), CASE(queries))
