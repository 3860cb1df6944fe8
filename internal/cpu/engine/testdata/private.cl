// Private memory that stays in memory, and calls that stay calls.

#define ARRAY(T) KERNEL(array_of_##T) { \
    T table[20]; \
    for (int k = 0; k < 20; k++) table[(k + m) % 20] = (T)(in[I + k % 15] >> 8); \
    if (in[I] & 2) table[in[I] % 20] = 1; \
    if (in[I] & 4) table[m % 20] = 2; \
    out[I] = (uint)table[n % 20] + (uint)table[in[I + 1] % 20]; }
ARRAY(uchar) ARRAY(short) ARRAY(uint) ARRAY(ulong) ARRAY(double)

KERNEL(punned) {
    union { uchar bytes[32]; ushort halves[16]; uint words[8]; ulong longs[4]; } u;
    for (int k = 0; k < 8; k++) u.words[(k + m) % 8] = in[I + k];
    u.bytes[in[I] % 32] = 9;
    u.longs[m % 4] += 0x100000001;
    out[I] = u.halves[in[I + 1] % 16] + u.bytes[n % 32] + (uint)(u.longs[in[I + 2] % 4] >> 13);
}
KERNEL(bytes_of_one_word) {
    union { char bytes[512]; uint words[128]; } u;
    u.words[0] = u.words[X / 4] = 0;
    u.bytes[X] = I;
    out[I] = u.words[X / 4];
}
typedef struct __attribute__((packed)) { uchar tag; uint value; ushort extra; ulong big; } Packed;
KERNEL(packed) {
    Packed all[3];
    for (int k = 0; k < 3; k++) all[(k + m) % 3] = (Packed){k, in[I + k], k + I, (ulong)in[I] << 20};
    Packed *p = &all[in[I] % 3];
    out[I] = p->tag + p->value + p->extra + (uint)(p->big >> 24);
}

#define CALLED __attribute__((noinline))
CALLED uint stir(uint *state, int at, uint x) {
    for (uint k = x & 3; k > 0; k--) state[at] = state[at] * 31 + state[k];
    return state[at] ^ (uint)get_global_id(0);
}
CALLED uint3 turn(uint3 v, bool back, uchar2 by) { return (back ? v.zxy : v.yzx) + by.y; }
CALLED bool fetch(global const uint *from, uint *to) { *to = stir(to, 1, *from); return *from & 8; }
KERNEL(calls) {
    uint state[4] = {1, 2, in[I], 4};
    uint x = stir(state, m % 4, in[I]) + stir(state, in[I] % 4, 3);
    if (x & 1) x += fetch(in + I, state) + stir(state, 2, n);
    while (fetch(in + x % ITEMS, state) && x > 1000) x /= 5;
    out[I] = x + state[0] + turn(vload3(I, in), x & 2, as_uchar4(x).xz).y;
}
