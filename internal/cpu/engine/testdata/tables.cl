// Look-ups in small tables. A table at the END of the input is followed by a guard page.

#define END(T, count) ((global const T *)(in + 16 * ITEMS) - (count))
#define HASH(i) ((i + 1) * 0x9e3779b97f4a7c15ul)
#define FOUR(f, i) f(i), f(i + 1), f(i + 2), f(i + 3)
#define SIXTEEN(f, i) FOUR(f, i), FOUR(f, i + 4), FOUR(f, i + 8), FOUR(f, i + 12)
#define SIXTY_FOUR(f, i) SIXTEEN(f, i), SIXTEEN(f, i + 16), SIXTEEN(f, i + 32), SIXTEEN(f, i + 48)
#define BYTE(i) (uchar)(HASH(i) >> 40)
#define CHAR(i) (char)(HASH(i) >> 40)
#define SHORT(i) (short)(HASH(i) >> 40)
#define WORD(i) (uint)(HASH(i) >> 20)
#define BYTES ((global const uchar *)in)

constant uchar all_bytes[256] = {SIXTY_FOUR(BYTE, 0), SIXTY_FOUR(BYTE, 64), SIXTY_FOUR(BYTE, 128), SIXTY_FOUR(BYTE, 192)};
constant uchar mostly_zero[200] = {SIXTEEN(BYTE, 0), 7};
constant uchar square[4][4] = {SIXTEEN(BYTE, 0)};
constant char rows[5][16] = {SIXTY_FOUR(CHAR, 0), SIXTEEN(CHAR, 64)};
constant short shorts[36] = {SIXTEEN(SHORT, 0), SIXTEEN(SHORT, 16), FOUR(SHORT, 32)};
constant uint words[20] = {SIXTEEN(WORD, 0), FOUR(WORD, 16)};
constant long small_longs[16] = {SIXTEEN(CHAR, 0)}, short_longs[16] = {SIXTEEN(SHORT, 0)};
constant ulong longs[4] = {FOUR(HASH, 0)};
constant float taps[5] = {0.1f, -2, 0, 7, -0.0f};
constant struct { uchar r, g, b; } colours[5] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}, {13, 14, 15}};
constant uchar2 pairs[4] = {(uchar2)(1, 2), (uchar2)(3, 4), (uchar2)(5, 6), (uchar2)(7, 200)};

KERNEL(constant_bytes) {
    uchar x = BYTES[I];
    ((global uchar *)out)[I] = all_bytes[x] ^ mostly_zero[x % 200] ^ all_bytes[(char)x / 4 + 100] ^ shorts[x >> 3] >> 5 ^ words[x & 15] >> 13;
}
KERNEL(constant_words) {
    uint x = in[I];
    out[I] = shorts[x % 36] + words[x % 20] + as_uint(taps[x % 5]) + colours[x % 5].b + pairs[x >> 30].y + (longs[x & 3] >> 17);
}
KERNEL(constant_longs) {
    ulong x = ((global const ulong *)in)[I];
    ((global ulong *)out)[I] = small_longs[x & 15] * 3 + short_longs[x >> 60] + longs[x >> 7 & 3] + all_bytes[x >> 9 & 31];
}
KERNEL(constant_rows) { out[I] = square[Y & 3][X & 3] + rows[m % 5][in[I] & 15] * square[in[I] >> 30][in[I] >> 5 & 3]; }

#define AT_END(T, count) KERNEL(last_##T##_##count) { \
    if (64 * ITEMS >= count * sizeof(T)) ((global T *)out)[I] = END(T, count)[((global const T *)in)[I] % count]; }
AT_END(uchar, 2) AT_END(uchar, 26) AT_END(uchar, 256) AT_END(ushort, 40) AT_END(uint, 3) AT_END(uint, 24) AT_END(ulong, 4)

// These windows reach past the end, though no item reads there.
KERNEL(past_the_end) {
    uchar x = BYTES[I], y = x & 63;
    if (x < 50) ((global uchar *)out)[I] = END(uchar, 50)[x];
    if (y < 3) out[ITEMS + I] = in[16 * ITEMS - 3 + (y & 7)];
}
KERNEL(moving_window) {
    uint sum = 0;
    for (uint row = 0; row < min(ITEMS, 5); row++)
        sum = sum * 5 + in[16 * row + (in[I] >> row & 7) + 2] + BYTES[row - 5u + (sum % 16 + 5)];
    out[I] = sum;
}
KERNEL(changing_table) {
    local uint sums[8];
    local uchar letters[40];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 40 && LID == 0; i++)
            sums[i & 7] = letters[i] = in[i & 15] >> round;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[I] += sums[in[I] & 7] * letters[in[I] % 40];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
// The table's end leaves the first load a small window, but its neighbour, after the store, is gathered.
KERNEL(entry_taken_and_cleared) {
    local uint slots[40];
    for (int i = 0; i < 40 && LID == 0; i++)
        slots[i] = in[i & 15] + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    int x = (LID ^ m) & 31;
    if (LID < 32 && x < 16) {
        uint taken = slots[x + 24];
        slots[x + 24] = 0;
        out[I] = taken + slots[x];
    }
}

KERNEL(shuffled_bytes) {
    global const uchar16 *v = (global const uchar16 *)in;
    uchar16 x = v[I], shared = v[m % 4], own = v[ITEMS + I];
    ((global uchar16 *)out)[I] = shuffle(shared, x) ^ shuffle2(own, shared, x >> (uchar)2) ^ as_uchar16(shuffle(as_char4(own.s1234), x));
}
KERNEL(shuffled_bytes_apart) {
    uchar16 x = vload16(I, BYTES);
    out[I] = shuffle(x, x + (uchar)m).s5 + shuffle(x, (uchar16)(3, 19, 0, 255, x.s000, 7, x.hi)).s3 + shuffle(x, (uchar16)(18)).sf;
}

KERNEL(private_counts) {
    uint counts[5] = {1}, x = in[I];
    struct { uchar a; short b; } fields[3] = {{1, 2}, {3, 4}, {5, 6}};
    for (int i = 0; i < m % 7 + 2; i++, x /= 7) {
        counts[x % 5] += fields[x % 3].b + i;
        if (x & 8) fields[(x & 1) + 1].b ^= counts[i % 5] + fields[x % 3].a;
    }
    out[I] = counts[0] ^ counts[4] ^ counts[(int)(x & 3) + 1] << 8;
}
KERNEL(private_sorted) {
    uint least[4] = {-1, -1, -1, -1};
    for (int i = 0; i < 9; i++) {
        uint x = in[16 * I + i];
        int at = x & 1 ? 4 : 3;
        for (; at > 0 && least[at - 1] > x; at--)
            if (at < 4) least[at] = least[at - 1];
        if (at < 4) least[at] = x;
    }
    vstore4(vload4(0, least), I, out);
}

KERNEL(window_that_no_lane_reads) {
    if (in[I] == 12345)
        out[I] = in[(long)n * 0x10000000 + (in[I] >> 29)];
}
