// Loops over a run of memory that an item has to itself, and wide vectors that stay whole.

#define BYTES(p) ((global uchar *)(p) + 64 * I)
#define LENGTH (int)(in[I] % 65)

KERNEL(sums) {
    uint sum = 7, product = 1, all = ~0u, any = 0, parity = n;
    int low = INT_MAX, high = -5;
    for (int k = 0; k < LENGTH; k++) {
        uchar x = BYTES(in)[k];
        sum -= x * k, product *= x | 1, all &= x + 1000, any |= x << (k & 7), parity ^= x;
        low = min(low, (int)(char)x), high = max(high, x - m);
    }
    vstore8((uint8)(sum, product, all, any, parity, low, high, 0), I, out);
}
KERNEL(counted) {
    uint lines = 0, end = min(n, 64), first = 64 * I;
    for (uint k = first + 1; k < first + end; k++)
        if (((global const uchar *)in)[k] < 99)
            lines++;
    out[I] = lines;
}
KERNEL(mapped) { for (int k = 0, j = 100; k < min(m, 16); k++, j -= 3) ((global float *)out)[16 * I + k] = sqrt((float)(in[16 * I + k] >> 8)) + j; }
KERNEL(in_place) { for (int k = 0; k < min(n, 64); k++) BYTES(out)[k] += BYTES(in)[k] >> 1; }
KERNEL(carried_in_memory) { for (int k = 1; k < min(n, 64); k++) BYTES(out)[k] = BYTES(out)[k - 1] + BYTES(in)[k]; }
KERNEL(running_sum) { uint sum = 0; for (int k = 0; k < min(n, 16); k++) out[16 * I + k] = sum += in[16 * I + k]; }
KERNEL(two_operations) { uint x = 1; for (int k = 0; k < min(n, 16); k++) x = (x + in[16 * I + k]) ^ k; out[I] = x; }
KERNEL(restarted) { uint x = 1; for (int k = 0; k < min(n, 16); k++) x = in[16 * I + k] & 3 ? x + k : 0; out[I] = x; }
KERNEL(subtracted) { uint x = 1; for (int k = 0; k < min(n, 16); k++) x = in[16 * I + k] - x; out[I] = x; }
KERNEL(float_order) { float x = 0; for (int k = 0; k < min(n, 16); k++) x += in[16 * I + k]; out[I] = as_uint(x); }
KERNEL(sums_of_sums) { uint a = 1, b = 0; for (int k = 0; k < min(n, 64); k++) a += BYTES(in)[k], b += a; out[I] = a ^ b; }

KERNEL(wide_with_edges) {
    uint8 a = (uint8)(I, n, m, 3, in[I], 5, 6, 7), b = vload8(I, in);
    for (int k = 0; k < (in[I] & 7); k++) {
        for (int round = 0; round < m % 4 + 1; round++)
            a = rotate(a + b, (uint8)5) ^ (b & a) + k, b = b * 3 - (a > b ? a : ~a);
        if (any(a >> 29 == b >> 29))
            a = a.s76543210;
    }
    out[I] = a.s0 + a.s5 + b.s7;
}
KERNEL(narrow_with_edges) {
    uint4 scale = vload4(I, in).wzyx;
    for (int k = 0; k < n % 3 + 1; k++)
        vstore4(vload4(k * ITEMS + I, in) * scale, k * ITEMS + I, out);
}
KERNEL(cursors) {
    global const uchar *p = BYTES(in) + (I & 3), *end = BYTES(in) + LENGTH;
    global ushort *q = (global ushort *)BYTES(out);
    ulong sum = 0;
    for (; p + 1 < end; p += 2)
        *q++ = p[0] * p[1];
    for (p = BYTES(in) + 5; p < end; p += 3)
        sum += *p;
    for (p = BYTES(in) + 2; p < end;)
        sum += *p++;
    out[16 * I + 15] = sum + (p - end) + (q - (global ushort *)out);
}
KERNEL(shuffled_whole) {
    uint16 a = vload16(I, in);
    uint4 x = vload4(I, in);
    uint4 y = a.s0123 * x.x + a.s4567 * x.y + a.s89ab * x.z + a.sfedc * x.w;
    vstore8(shuffle2(y, x, (uint8)(7, 0, 1, 5, 2, 2, 4, 3)), I, out);
}
KERNEL(joined_and_recast) {
    uint4 a = vload4(I, in) * 3, b = vload4(I + ITEMS, in) ^ a;
    ushort16 halves = as_ushort16((uint8)(a, b)) + (ushort)n;
    vstore4(as_ulong4(halves >> (ushort)1) + as_ulong4((uint8)(b, a)), I, (global ulong *)out);
}
KERNEL(large_body) {
    global const short *x = (global const short *)in + 32 * I;
    uint total[4] = {0};
    for (int i = 3; i < min(n + 3, 32); i++) {
        total[0] += abs(x[i] - x[i - 1]), total[1] ^= abs(x[i] - 2 * x[i - 1] + x[i - 2]) * i;
        total[2] = max(total[2], abs(x[i] - 3 * x[i - 1] + 3 * x[i - 2] - x[i - 3])), total[3] += (x[i] * x[i - 3] >> 5) + (x[i - 1] | x[i - 2]) % 9;
    }
    vstore4(vload4(0, total), I, out);
}
