"""Times PyOpenCL or CuPy for the program beside it. It answers each line "TASK/TYPE/SIZE SECONDS" with nanoseconds."""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

Run = Callable[[], object]
Prepare = Callable[[str, Any], Run]  # from a task's name and its input

numpy: Any = importlib.import_module("numpy")


def pyopencl() -> Prepare:
    cl, arrays, reduction, scan, tools = (
        importlib.import_module("pyopencl" + part) for part in ("", ".array", ".reduction", ".scan", ".tools")
    )
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))

    def prepare(task: str, data: Any) -> Run:
        x = arrays.to_device(queue, data, allocator=pool)
        if task == "reduce":
            parameter = f"__global const {tools.dtype_to_ctype(x.dtype)} *x"
            kernel = reduction.ReductionKernel(context, x.dtype, "0", "a + b", "x[i]", parameter)
            return lambda: (kernel(x, queue=queue, allocator=pool), queue.finish())
        y, kernel = arrays.empty_like(x), scan.InclusiveScanKernel(context, x.dtype, "a + b", "0")
        return lambda: (kernel(x, y, queue=queue, allocator=pool), queue.finish())

    return prepare


def cupy() -> Prepare:
    cp = importlib.import_module("cupy")
    fft = importlib.import_module("cupyx.scipy.fft")
    finish = cp.cuda.get_current_stream().synchronize

    def prepare(task: str, data: Any) -> Run:
        x = cp.asarray(data)
        y = cp.empty_like(x)
        if task == "product":
            x, y = (cp.tile(z, (len(z), 1)) for z in (x, y))
        plan = importlib.import_module("cupyx.scipy.fftpack").get_fft_plan(x) if task == "fft" else None
        enqueue: dict[str, Run] = {
            "copy": lambda: cp.copyto(y, x),
            "reduce": lambda: x.sum(),
            "scan": lambda: cp.cumsum(x, dtype=x.dtype, out=y),
            "sort": lambda: cp.sort(x),
            "fft": lambda: fft.fft(x, plan=plan),
            "product": lambda: cp.matmul(x, x, out=y),
        }
        return lambda: (enqueue[task](), finish())

    return prepare


def sample(run: Run, least: int, seconds: float) -> list[int]:
    times: list[int] = []
    start = time.perf_counter()
    while len(times) < least or time.perf_counter() - start < seconds:
        before = time.perf_counter_ns()
        run()
        times.append(time.perf_counter_ns() - before)
    return times


def main() -> None:
    prepare = {"pyopencl": pyopencl, "cupy": cupy}[sys.argv[1]]()
    print("ready")
    for line in sys.stdin:
        row, seconds = line.split()
        task, kind, size = row.split("/")
        run = prepare(task, numpy.random.default_rng(1).integers(1 << 32, size=int(size), dtype="uint32").astype(kind))
        sample(run, 2, float(seconds) / 3)
        print(statistics.median_high(sample(run, 5, float(seconds))))


main()
