#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <iostream>
#include <numeric>
#include <vector>

// The default context is static, so it is released while the program exits.
int main() {
    std::vector<cl_int> values(100);
    std::iota(values.begin(), values.end(), 0);
    const size_t bytes = values.size() * sizeof(cl_int);

    const cl::Context context = cl::Context::getDefault();
    cl::CommandQueue queue(context, cl::QueueProperties::OutOfOrder);
    const cl::Program program("kernel void k(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }", true);
    cl::KernelFunctor<cl::Buffer> square(program, "k");
    const cl::Buffer buffer(context, CL_MEM_READ_WRITE, bytes);

    cl::UserEvent gate(context);
    cl::Event written, read;
    const std::vector<cl::Event> gates{gate};
    queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes, values.data(), &gates, &written);
    const std::vector<cl::Event> squared{square(cl::EnqueueArgs(queue, written, cl::NDRange(values.size())), buffer)};
    queue.enqueueReadBuffer(buffer, CL_FALSE, 0, bytes, values.data(), &squared, &read);
    if (read.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() != CL_QUEUED) return 1;
    gate.setStatus(CL_COMPLETE);
    read.wait();

    std::cout << std::accumulate(values.begin(), values.end(), 0) << '\n';
}
