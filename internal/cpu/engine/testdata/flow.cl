// Control flow in which lanes part and meet again.

KERNEL(loop_under_if) {
    uint x = 1;
    if (in[I] & 1) {
        x = in[I];
        for (uint k = 0; k < (in[I] >> 29); k++) out[ITEMS + I] += k;
    }
    out[I] = x;
}
KERNEL(several_exits) {
    uint x = in[I], how = 0;
    for (int i = 0; i < 6; i++) {
        for (int j = 0; j < m % 5 + 2; j++) {
            x = x * 1664525 + 1013904223;
            if (x >> 29 == 0) { how = 1 + j; goto done; }
            if (x >> 29 == 1) break;
            if (i == 4 && j == n % 2) { how = 100; goto done; }
        }
        if (x >> 28 == 9) return;
    }
done:
    out[I] = x + how;
}
KERNEL(irreducible) {
    uint x = in[I], fuel = 9;
    if (x & 1) goto second;
first:
    x = x * 3 + 1;
second:
    x ^= x >> 3;
    if (x & 4 && fuel--) goto first;
    out[I] = x;
}
KERNEL(guarded_scalars) {
    // No item runs these, so neither the load nor the loop may happen.
    if (in[I] == 0 && in[I + 1] == 0) {
        out[I] = in[1 << 28] / (n - n);
        while (m) out[I]++;
    }
    out[I] += 1;
}

// Loads that both sides of a branch make, or that one way to them has made already.
KERNEL(melded_loads) {
    uint u = in[I] % ITEMS, v = in[I + ITEMS] % ITEMS, total = 0;
    for (int k = 0; k < 5; k++) {
        if (u > v) {
            total += in[u];
            u = in[in[u] % ITEMS + 1] % ITEMS;
        } else {
            total -= in[v + 3];
            v = in[in[v + 3] % 7 + 1] % ITEMS;
        }
    }
    out[I] = total + u + (in[I] & 1 ? in[16 * ITEMS - 1 - u] : in[in[I] & 1 ? -5000 : v]);
}
KERNEL(reloaded) {
    uint i = in[I] % 8, j = in[I + ITEMS] % 8;
    for (int k = 0; k < 8; k++) {
        if (j >= 9 || (i < 11 && in[i] <= in[j]))
            out[16 * I + k] = in[i++];
        else
            out[16 * I + k] = in[j++ % 16];
    }
}

// Sides that make the same operations on other operands.
float blend_of(float a, float b, float c, uint k) {
    float s = (a - 2 * b + c) * (a - 2 * b + c) + 0.25f * (b - c), w = 0.1f / (s * s + 1);
    return (w * (2 * a - 7 * b) + (k % 7) * c) / (6 * w + (k >> 3 & 3)) + min(k, 9u);
}
KERNEL(mirrored) {
    float a = in[I] >> 20, b = in[I + ITEMS] >> 22, c = in[I + 2 * ITEMS] >> 24, x, y;
    if (in[I] & 1)
        x = blend_of(a, b, c, in[I]), y = blend_of(b, b, x, n) / (m / 3 + 1);
    else
        x = blend_of(c, a, b - a, m), y = blend_of(x, c, 1, in[I]) / (n / 5 + 1);
    vstore2(as_uint2((float2)(x, y)), I, out);
}
