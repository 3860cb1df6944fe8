// Loops along a row that each item has to itself, in the forms that are counted, unrolled or staged.

#define BYTES ((global const uchar *)in)

KERNEL(branching_bytes) {
    size_t begin = (size_t)I * 61, end = min(begin + 61, (size_t)(ITEMS * 61 - 70 % ITEMS));
    uint words = 0, longest = 0, run = 0;
    for (size_t i = begin; i < end; i++) {
        if (BYTES[i] < 60) {
            if (run > 2)
                out[16 * I + 1 + words++ % 8] = run;
            longest = max(longest, run);
            run = 0;
        } else {
            run++;
        }
    }
    out[16 * I] = longest + 100 * words;
}

KERNEL(staged_in_place) {
    global short *row = (global short *)out + 32 * I;
    for (int i = 0; i < 32; i++)
        row[i] = in[16 * I + i / 2] >> i;
    int level = 0;
    for (int i = n % 3; i < 32 - m % 2; i++) {
        level += row[i];
        while (level > 999)
            level /= 3;
        row[i] = level;
    }
}

KERNEL(staged_store_is_read_next_trip) {
    global uint *row = out + 16 * I;
    for (int i = 1; i < 16 - n % 2; i++) {
        uint x = row[i - 1] + in[16 * I + i];
        while (x > 1000)
            x /= 7;
        row[i] = x;
    }
}

KERNEL(backwards_in_pairs) {
    global uchar *to = (global uchar *)out + 64 * I;
    uint x = 0;
    for (int i = 62 - n % 4; i >= 0; i -= 2) {
        x += BYTES[64 * I + i] * BYTES[64 * I + i + 1];
        for (int k = 0; k < (x & 3); k++)
            x = x * 5 + 1;
        to[i] = x;
    }
}

KERNEL(two_ends) {
    uint x = 1, begin = 16 * I;
    for (uint i = begin; i < begin + 16 && i < 16 * n; i++)
        x = x * 3 + in[i];
    for (int i = begin; i + 3 <= begin + 14 + m % 2; i += 3)
        x = x * 5 + in[i];
    for (uint left = m % 17; left; left--)
        x = x * 7 + in[begin + left - 1];
    out[I] = x;
}

// The ends step alike, and in some gangs one of them wraps.
KERNEL(ends_that_wrap) {
    uint x = 0, first = get_global_id(0) * 2 + 100;
    for (uint i = first; i < first + 5; i++)
        x += i;
    for (int i = X - 40; i <= X + n % 5 - 42; i++)
        x = x * 3 + i;
    out[I] = x + (first - 50 < first + 9) + 2 * ((int)(first / 2) < (int)(first / 2 + 9));
}

KERNEL(whole_type_left_early) {
    uint sum = 0;
    for (int i = INT_MIN + n / 9999, k = 0; i <= INT_MAX - m / 9999; i++, k++) {
        sum += in[16 * I + k];
        if (k == 5 + I % 8)
            break;
    }
    out[I] = sum;
}

KERNEL(stride_that_wraps) {
    uint sum = 0;
    for (uint i = 0, j = 0; i < 14 + n % 2; i++, j += 0x10000)
        sum = sum * 3 + in[16 * I + i] + in[j * 0x10000 + I];
    out[I] = sum;
}

KERNEL(terms_that_cancel) {
    uint sum = 0;
    for (int i = 0; i < 16 - n % 2; i++) {
        while (sum > 999)
            sum /= 7;
        int t = sum & 7;
        sum += ((global const ushort *)in)[(16 * I + i + t) * 2 - t * 2];
    }
    out[I] = sum;
}
