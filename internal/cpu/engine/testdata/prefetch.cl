// Accesses that may be prefetched. Indexes are read up to the last word of their buffer, and beyond it lies a guard.

#define WORDS (16 * ITEMS)

KERNEL(ragged_rows) {
    uint sum = 0;
    for (int k = 16 * I + in[I] % 16; k < 16 * I + 16; k++)
        sum = 3 * sum + in[in[k] % WORDS];
    out[I] = sum;
}

KERNEL(long_indexes_in_pairs) {
    global const ulong *edges = (global const ulong *)in;
    uint sum = 0;
    for (size_t k = 4 * I + in[I] % 4; k < 4 * I + 4; k++) {
        ulong to = edges[2 * k + 1] % WORDS;
        if (in[to] & 1)
            sum += in[to / 2];
    }
    out[I] = sum;
}

// The later indexes lead far outside any buffer, but nothing follows them.
KERNEL(wild_indexes) {
    uint sum = 0;
    for (int k = 16 * I + in[I] % 16; k < 16 * I + 16; k++)
        if (in[k] < WORDS)
            sum += in[in[k]];
        else
            sum ^= k;
    out[I] = sum;
}

KERNEL(shared_index_of_rows) {
    uint sum = 0;
    for (int k = max(WORDS - n - 20, 0); k < WORDS; k++)
        sum = 3 * sum + in[in[k] % 16 * ITEMS + I];
    out[I] = sum;
}

KERNEL(atomics_through_indexes) {
    for (int k = 16 * I + in[I] % 16; k < 16 * I + 16; k++) {
        atomic_max(&out[in[k] % ITEMS], k);
        atomic_add(&out[ITEMS + in[k] / 7 % ITEMS], k);
    }
}

KERNEL(scattered_atomics) {
    atomic_xor(&out[in[I] % WORDS], I);
    if (in[I] & 4)
        atomic_xor(&out[in[I] / 8 % ITEMS], n);
}

KERNEL(grid_stride) {
    for (int i = I; i < WORDS - n % 5; i += ITEMS)
        out[i] = 3 * in[i] + i;
}

KERNEL(up_a_column) {
    uint sum = 0;
    for (int row = 15 - m % 3; row >= 0; row--)
        sum = 3 * sum + in[row * ITEMS + I];
    out[I] = sum;
}
