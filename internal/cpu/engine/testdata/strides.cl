// Strides that double or halve: divisions by them, and the pairs of elements that they pick.

#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define DIVIDE(T, dividend, first, next) { \
        T x = dividend, d = first; \
        for (int k = 0; k < 70 + n % 2; k++, d = next) sum = sum * 31 + (uint)(x / d) * 7 + (uint)(x % d); \
    }

// Each divisor goes on to the sign bit, to zero, or to something that is no power of two.
KERNEL(divisors_that_double) {
    uint sum = 0;
    DIVIDE(uint, in[I], 1, d * 2)
    DIVIDE(int, in[I] >> 1, 1, d << 1)
    DIVIDE(int, in[I], 2, d << 1)
    DIVIDE(long, in[I], 1, d << 1)
    DIVIDE(short, in[I] >> 17, 1, d << 1)
    DIVIDE(uint, in[I], 1u << in[I], d << (k & 1))
    DIVIDE(uint, in[I], 1, k == m ? 3 : d * 2)
    DIVIDE(uint, in[I], 2, d * (k % 5 ? 2 : 6))
    out[I] = sum;
}
KERNEL(divisors_that_halve) {
    uint sum = 0;
    DIVIDE(int, in[I] >> 1, 1 << 30, d / 2)
    DIVIDE(int, in[I] >> 1, 1 << 30, d >> 1)
    DIVIDE(int, in[I] >> 1, 1 << (31 - m % 2), d >> 1)
    DIVIDE(int, in[I] >> 1, 1 << (31 - m % 2), d / 2)
    DIVIDE(int, in[I] >> 1, 64, d / -2)
    DIVIDE(ulong, in[I] * 0x100000001ul, 1 << (31 - m % 2), d >> 1)
    DIVIDE(uint, in[I], GROUP, d / 2)
    out[I] = sum;
}
KERNEL(interleaved_tree_sum) {
    local uint part[256];
    part[LID] = in[I];
    for (int d = 1; d < GROUP; d *= 2) {
        SYNC;
        if (LID % (2 * d) == 0 && LID + d < GROUP) part[LID] += part[LID + d];
    }
    SYNC;
    out[I] = part[0];
}
