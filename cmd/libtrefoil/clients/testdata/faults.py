"""Makes kernels fault on several threads, then faults itself, for faulthandler to report."""

import ctypes
import faulthandler
import resource
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl

SOURCE = "kernel void k(global int *v, long i) { v[i]++; }"
THREADS, FAULTS, ROUNDS, GROWTH_KIB = 4, 100_000, 10, 16 << 10
SHARE = FAULTS // ROUNDS // THREADS


def fault_and_count(context: cl.Context, kernel: cl.Kernel) -> None:
    queue = cl.CommandQueue(context)
    count = np.zeros(1, dtype=np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=count)
    kernel.set_arg(0, buffer)
    caught = 0
    for index in [np.int64(1 << 50), np.int64(0)] * SHARE:
        kernel.set_arg(1, index)
        cl.enqueue_nd_range_kernel(queue, kernel, (1,), None)
        try:
            queue.finish()
        except cl.Error:
            caught += 1
    cl.enqueue_copy(queue, count, buffer)
    assert caught == count[0] == SHARE


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable()
    context = cl.Context(cl.get_platforms()[0].get_devices())
    program = cl.Program(context, SOURCE).build()
    kernels = [cl.Kernel(program, "k") for _ in range(THREADS)]
    peaks = []
    with ThreadPoolExecutor(THREADS) as pool:
        for _ in range(ROUNDS):
            list(pool.map(fault_and_count, [context] * THREADS, kernels))
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    assert peaks[-1] - peaks[1] < GROWTH_KIB, peaks
    print("ok", flush=True)
    ctypes.string_at(8)


if __name__ == "__main__":
    main()
