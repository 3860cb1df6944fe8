"""Squares numbers with PyOpenCL, then in forked children, then again."""

import multiprocessing

import numpy as np
import pyopencl as cl

SOURCE = "kernel void k(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }"


def sum_of_squares(count: int) -> int:
    context = cl.Context(cl.get_platforms()[0].get_devices())
    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    queue = cl.CommandQueue(context, properties=unordered)
    kernel = cl.Program(context, SOURCE).build().k
    values = np.arange(count, dtype=np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)

    gate = cl.UserEvent(context)
    written = cl.enqueue_copy(queue, buffer, values, wait_for=[gate], is_blocking=False)
    squared = kernel(queue, values.shape, None, buffer, wait_for=[written])
    read = cl.enqueue_copy(queue, values, buffer, wait_for=[squared], is_blocking=False)
    assert read.command_execution_status == cl.command_execution_status.QUEUED
    gate.set_status(cl.command_execution_status.COMPLETE)
    read.wait()
    return int(values.sum())


def main() -> None:
    sums = [sum_of_squares(100)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        sums += pool.map(sum_of_squares, [100, 100])
    print(*sums, sum_of_squares(100), sep="\n")


if __name__ == "__main__":
    main()
