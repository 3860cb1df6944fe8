// Halves, kept finite: the bits of a NaN may differ between targets.

#define FINITE(i) as_half((ushort)(in[i] & 0xc7ff))

KERNEL(half_loop) {
    half sum = 0, x = FINITE(I);
    for (int k = 0; k < m % 9; k++)
        sum = x > sum ? fma(sum, 0.5h, x) : sum * 0.25h - FINITE(k);
    ((global half *)out)[I] = sum;
}
KERNEL(half_vectors) {
    half3 v = (half3)(FINITE(I), FINITE(ITEMS + I), n % 99);
    vstore3(fmax(v * v.zxy, -1.0h) / 3 + sqrt(fabs(v)), I, (global half *)out);
}
KERNEL(half_conversions) {
    double wide = (int)in[I] * 0x1p-17;
    half4 h = (half4)(wide, convert_half_rtz(wide), convert_half_rtp((long)wide), (uchar)in[I]);
    ((global half4 *)out)[I] = h;
    out[2 * ITEMS + I] = convert_short_sat_rte(h.x) + (int)h.y;
}
