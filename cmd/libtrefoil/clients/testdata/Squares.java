import com.sun.jna.Callback;
import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Squares numbers through JNA, then checks that the JVM still handles its own faults. */
public final class Squares {
    static final NativeLibrary OPENCL = NativeLibrary.getInstance("libOpenCL.so.1");
    private static final long CPU = 2, OUT_OF_ORDER = 1, READ_WRITE = 1;
    private static final int COMPLETE = 0, COUNT = 100;
    private static final String SOURCE = "kernel void k(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }";

    /** The callback of an event. */
    public interface Notify extends Callback {
        void invoke(Pointer event, int status, Pointer data);
    }

    private Squares() {}

    static void check(boolean holds, String what) {
        if (!holds) throw new IllegalStateException(what);
    }

    static void call(String name, Object... arguments) {
        int code = OPENCL.getFunction(name).invokeInt(arguments);
        check(code == 0, name + " returned " + code);
    }

    private static Object[] append(Object[] arguments, Object last) {
        Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
        all[arguments.length] = last;
        return all;
    }

    static Pointer create(String name, Object... arguments) {
        int[] code = {1};
        Pointer made = OPENCL.getFunction(name).invokePointer(append(arguments, code));
        check(code[0] == 0, name + " gave " + code[0]);
        return made;
    }

    private static PointerByReference enqueue(String name, Object... arguments) {
        PointerByReference event = new PointerByReference();
        call(name, append(arguments, event));
        return event;
    }

    private static int recurse(int depth) { return recurse(depth + 1) + 1; }

    /** The JVM finds both null references and the end of its stack by SIGSEGV. */
    static int provokeFaults() {
        int caught = 0;
        for (Object o : new Object[] {"", null}) {
            try {
                o.hashCode();
                recurse(0);
            } catch (NullPointerException | StackOverflowError expected) {
                caught++;
            }
        }
        return caught;
    }

    public static void main(String[] args) {
        PointerByReference platform = new PointerByReference(), device = new PointerByReference();
        call("clGetPlatformIDs", 1, platform, null);
        call("clGetDeviceIDs", platform.getValue(), CPU, 1, device, null);
        Pointer context = create("clCreateContext", null, 1, device, null, null);
        Pointer queue = create("clCreateCommandQueue", context, device.getValue(), OUT_OF_ORDER);
        Pointer program = create("clCreateProgramWithSource", context, 1, new String[] {SOURCE}, null);
        call("clBuildProgram", program, 0, null, null, null, null);
        Pointer kernel = create("clCreateKernel", program, "k");
        long bytes = 4L * COUNT;
        Memory values = new Memory(bytes);
        values.write(0, IntStream.range(0, COUNT).toArray(), 0, COUNT);
        Pointer buffer = create("clCreateBuffer", context, READ_WRITE, bytes, null);
        call("clSetKernelArg", kernel, 0, 8L, new PointerByReference(buffer));

        PointerByReference gate = new PointerByReference(create("clCreateUserEvent", context));
        var written = enqueue("clEnqueueWriteBuffer", queue, buffer, 0, 0L, bytes, values, 1, gate);
        var squared = enqueue("clEnqueueNDRangeKernel", queue, kernel, 1, null, new long[] {COUNT}, null, 1, written);
        var read = enqueue("clEnqueueReadBuffer", queue, buffer, 0, 0L, bytes, values, 1, squared);
        CompletableFuture<Integer> ended = new CompletableFuture<>();
        Notify notify = (event, status, data) -> ended.complete(status);
        call("clSetEventCallback", read.getValue(), COMPLETE, notify, null);
        call("clSetUserEventStatus", gate.getValue(), COMPLETE);
        check(ended.join() == COMPLETE, "the read failed");
        call("clFinish", queue);
        Reference.reachabilityFence(notify);

        check(provokeFaults() == 2, "a fault was missed on a thread that has used OpenCL");
        check(CompletableFuture.supplyAsync(Squares::provokeFaults).join() == 2, "a fault was missed on another thread");
        System.out.println(IntStream.of(values.getIntArray(0, COUNT)).sum());
    }
}
