import com.sun.jna.Function;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** Makes kernels fault on several threads, among faults that the JVM must handle. */
public final class Faults {
    private static final int THREADS = 4, FAULTS = 100_000, ROUNDS = 10, SHARE = FAULTS / ROUNDS / THREADS;
    private static final int OUT_OF_RESOURCES = -5;
    private static final long CPU = 2, COPY_HOST_PTR = 32, FAR_AWAY = 1L << 50, GROWTH_KIB = 32 << 10;
    private static final String SOURCE = "kernel void k(global int *v, long i) { v[i]++; }";
    private static final Function FINISH = Squares.OPENCL.getFunction("clFinish");

    private Faults() {}

    private static int launch(Pointer queue, Pointer kernel) {
        Squares.call("clEnqueueTask", queue, kernel, 0, null, null);
        return FINISH.invokeInt(new Object[] {queue});
    }

    private static Pointer bind(Pointer program, Pointer buffer, long index) {
        Pointer kernel = Squares.create("clCreateKernel", program, "k");
        Squares.call("clSetKernelArg", kernel, 0, 8L, new PointerByReference(buffer));
        Squares.call("clSetKernelArg", kernel, 1, 8L, new long[] {index});
        return kernel;
    }

    private static void faultAndCount(Pointer context, Pointer device, Pointer program) {
        int[] count = {0};
        Pointer queue = Squares.create("clCreateCommandQueue", context, device, 0L);
        Pointer buffer = Squares.create("clCreateBuffer", context, COPY_HOST_PTR, 4L, count);
        Pointer bad = bind(program, buffer, FAR_AWAY), good = bind(program, buffer, 0);
        for (int i = 0; i < SHARE; i++) {
            Squares.check(launch(queue, bad) == OUT_OF_RESOURCES, "a kernel's fault was missed");
            Squares.check(launch(queue, good) == 0, "a good kernel failed");
            Squares.check(i != SHARE / 2 || Squares.provokeFaults() == 2, "the JVM's fault was missed");
        }
        Squares.call("clEnqueueReadBuffer", queue, buffer, 1, 0L, 4L, count, 0, null, null);
        Squares.check(count[0] == SHARE, "the count is " + count[0]);
    }

    private static long residentKib() throws IOException {
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
    }

    public static void main(String[] args) throws IOException {
        PointerByReference platform = new PointerByReference(), device = new PointerByReference();
        Squares.call("clGetPlatformIDs", 1, platform, null);
        Squares.call("clGetDeviceIDs", platform.getValue(), CPU, 1, device, null);
        Pointer context = Squares.create("clCreateContext", null, 1, device, null, null);
        Pointer program = Squares.create("clCreateProgramWithSource", context, 1, new String[] {SOURCE}, null);
        Squares.call("clBuildProgram", program, 0, null, null, null, null);
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        Runnable share = () -> faultAndCount(context, device.getValue(), program);
        long settled = 0;
        try {
            for (int round = 0; round < ROUNDS; round++) {
                Stream.generate(() -> CompletableFuture.runAsync(share, pool)).limit(THREADS).toList().forEach(CompletableFuture::join);
                if (round == 1) settled = residentKib();
            }
        } finally {
            pool.shutdown();
        }
        long growth = residentKib() - settled;
        Squares.check(growth < GROWTH_KIB, "memory grew by " + growth + " KiB");
        System.out.println("ok");
    }
}
