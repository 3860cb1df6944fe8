// Dot products, as calls and as plain arithmetic. Kernels named word_ should never see a lone byte.

#define IN(type) ((global const type *)in)
#define PLAIN(a, b) (a.x * b.x + b.y * a.y + a.w * b.w + a.z * b.z)

KERNEL(word_calls) {
    char4 a = IN(char4)[I], b = IN(char4)[ITEMS + I];
    out[I] = dot(a, b) + 3 * dot(as_uchar4(a), b) + dot(a, as_uchar4(b)) + dot_acc_sat(as_uchar4(a), as_uchar4(b), in[I]);
}
KERNEL(word_uniform) { out[I] = I + dot(IN(char4)[0], IN(char4)[m]) + dot(IN(uchar4)[I], (char4)(1, -2, 3, -128)); }
KERNEL(word_pieces) {
    char16 a = IN(char16)[I];
    uchar8 b = vload8(I, IN(uchar) + 1);
    out[I] = dot(a.s0123, b.hi) + dot(a.hi.hi, b.lo) + dot(a.s4567, a.s89ab);
}
KERNEL(word_carried) {
    char4 last = (char4)(1, 2, 3, 4);
    for (int k = 0; k < m % 7; k++) {
        char4 next = (in[I] >> k & 1) ? IN(char4)[k * ITEMS + I] : last;
        out[I] += dot(last, next);
        ((global char4 *)out)[ITEMS + I] = last = next;
    }
}
KERNEL(word_plain) {
    char4 a = IN(char4)[I];
    uchar4 b = IN(uchar4)[ITEMS + I];
    out[I] = PLAIN(a, a) + n + PLAIN(a, b) + PLAIN(b, b);
}
KERNEL(word_widened) {
    int8 p = convert_int8(IN(char8)[I]) * convert_int8(IN(uchar8)[m]);
    int4 q = p.lo + p.hi;
    out[I] = q.x + q.y + q.z + q.w;
}
KERNEL(word_shifts) {
    uint a = in[I], b = in[ITEMS + I];
    int sum = 0;
    for (int at = 0; at < 32; at += 8)
        sum += (a >> at & 0xff) * (char)(b >> at) + ((int)(a << at) >> 24) * ((int)(b << at) >> 24);
    out[I] = sum;
}
KERNEL(word_row) {
    int sum = 0;
#pragma unroll
    for (int k = 0; k < 12; k++)
        sum += IN(char)[13 * I + k] * IN(uchar)[k + 1];
    out[I] = sum;
}
KERNEL(word_shorts) {
    short4 a = IN(short4)[I], b = IN(short4)[ITEMS + I];
    out[I] = PLAIN(a, b) + IN(short)[2 * I] * IN(short)[0] + IN(short)[2 * I + 1] * IN(short)[1];
}
KERNEL(word_distances) {
    int4 near = convert_int4(IN(uchar4)[I]) - convert_int4(IN(uchar4)[m]), far = convert_int4(IN(char4)[I]) - convert_int4(IN(char4)[1]);
    uint4 size = abs(near) + abs(far);
    out[I] = size.x + size.y + size.z + size.w + 3 * PLAIN(near, near) + 5 * PLAIN(far, far);
}
KERNEL(word_totals) {
    uchar4 a = IN(uchar4)[I];
    char4 b = IN(char4)[ITEMS + I];
    out[I] = a.x + a.y + a.z + a.w + b.x + b.y + b.z + b.w + IN(short)[2 * I] + IN(short)[2 * I + 1];
}
KERNEL(word_window) {
    int sum = 0;
#pragma unroll
    for (int k = 0; k < 8; k++)
        sum += abs(IN(uchar)[8 * I + k] - IN(uchar)[9 * I + k + m % 5]);
    out[I] = sum;
}

KERNEL(mixed_distances) {
    int4 d = convert_int4(IN(uchar4)[I]) - convert_int4(IN(char4)[m]);
    out[I] = PLAIN(d, d) + abs(d.x) + abs(d.y) + abs(d.z) + abs(d.w);
}
KERNEL(long_row) {
    int length = m % 61, sum = 0;
    for (int k = 0; k < length; k++)
        sum += IN(char)[I * length + k] * IN(char)[k];
    out[I] = sum;
}
KERNEL(long_rows) {
    int length = m % 31, squares = 0, total = n, shorts = 0;
    for (int k = 0; k < 2 * length; k++) {
        int d = IN(char)[I * 2 * length + k] - IN(char)[k + 1];
        squares += d * d;
        total += IN(uchar)[I * 2 * length + k];
    }
    for (int k = 0; k < length; k++)
        shorts += IN(short)[I * length + k] * IN(short)[k];
    out[I] = squares ^ total * 3 ^ shorts * 5;
}
KERNEL(bytes_too) {
    char4 a = IN(char4)[I], b = a.wzyx + (char)n;
    out[I] = dot(a, b) + dot(a.yzwx, a) + a.y + PLAIN(a.xxzw, a);
}
KERNEL(overwritten) {
    global char *p = (global char *)out + 8 * I;
    p[0] = I, p[1] = in[I], p[2] = n, p[3] = in[I] >> 8;
    p += in[I] & 4;
    int sum = p[0] * IN(char)[0] + p[1] * IN(char)[1] + p[2] * IN(char)[2] + p[3] * IN(char)[3] + (p[1] = 9);
    out[2 * ITEMS + I] = sum;
}
KERNEL(unsigned_shorts) {
    ushort2 a = IN(ushort2)[I];
    short2 b = IN(short2)[ITEMS + I];
    out[I] = a.x * b.x + a.y * b.y;
}
KERNEL(filter) {
    int sum = 0;
    for (int k = 0; k < 4; k++)
        sum += IN(short)[I + k] * IN(short)[k] + IN(uchar)[I + k] * IN(char)[k] - IN(short)[I] * -32768 + IN(char)[I] * -77;
    out[I] = sum;
}
