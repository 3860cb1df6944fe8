// Addresses that step, nearly step, or lie near each other.

KERNEL(guarded) { if (I < n) out[I] = in[I] + 1; }
KERNEL(unsigned_index) { uint i = I; if (i >= 3u) out[i] = in[i - 3u]; }
KERNEL(reversed) { out[ITEMS - 1 - I] = in[I] - in[16 * ITEMS - 1 - I]; }
KERNEL(reversed_guarded) { if (in[I] & 1) out[ITEMS - 1 - I] = in[ITEMS - 1 - I]; }
KERNEL(clamped) { out[I] = in[clamp(I - 2, 0, n - 1)] + in[min(I + 3, m)]; }
KERNEL(clamped_in_loop) {
    uint sum = 0;
    for (int d = -m % 5; d <= 3; d++)
        sum = sum * 3 + in[clamp(I + d, 0, n - 1)];
    out[I] = sum;
}
KERNEL(divided) { out[I] = in[I / m] ^ in[I % m] ^ in[(uint)I / 96u] ^ in[I >> 5] ^ in[I & 63] ^ in[I & -m]; }
KERNEL(divided_in_loop) {
    for (int k = 1; k < 200; k += 67)
        out[I] += in[(I + k) % (m + k) % ITEMS] + in[I / k] + in[I & (k - 1)];
}
KERNEL(wrapping) { out[I] = ITEMS >= 16 ? in[(uchar)(I + 250)] + in[(char)I + 128] : 0; }
KERNEL(wide_index) { long i = (long)Y * WIDTH + X; out[i] = in[i * 2 + 1] + (uint)((long)(I * 0x01000193u) >> 7); }
KERNEL(same_place) { if (I == m - 1) out[0] = in[I]; }
KERNEL(indirect) { out[I] = in[in[I] % (16 * ITEMS)] + ((global const uchar *)in)[(in[I] & 0xff) % ITEMS]; }
KERNEL(walking_pointer) {
    global const uint *p = in + in[I] % ITEMS, *q = in + I;
    for (uint k = in[I] >> 29; k > 0; k--, p += 2, q += ITEMS)
        out[I] += *p ^ *q;
}
KERNEL(either_buffer) { out[I] = 7; out[ITEMS + I] = *(in[I] & 1 ? in + I : (global const uint *)out + I); }

KERNEL(every_second) { out[2 * I + 1] = in[2 * I] + in[4 * I + 3]; }
KERNEL(last_of_sixteen) { out[16 * I + 15] = in[16 * I + 15]; }
KERNEL(triples) { for (int c = 0; c < 3; c++) out[3 * I + c] = in[3 * I + 2 - c] + c; }
KERNEL(byte_triples) { if (I < n) vstore3(vload3(I, (global const uchar *)in).zxy, I, (global uchar *)out); }
KERNEL(padded_triples) { ((global uint3 *)out)[I].xyz = ((global const uint3 *)in)[I].zyx; }
KERNEL(rows) { for (int c = 0; c < 16; c++) out[16 * I + c] = in[16 * I + (c * 5 & 15)] * c; }
KERNEL(odd_rows) { for (int c = 0; c < 7; c++) out[7 * I + c] = in[11 * I + c + 2]; }
KERNEL(updated_fields) {
    global uint *p = out + 4 * I;
    p[0] = in[I]; p[1] = p[0] + 1; p[3] += p[1]; p[0] ^= p[3]; p[2] = p[0] - p[2];
}
typedef struct { uint a; float b; short c, d; uint e; ulong f, g; } Record;
KERNEL(records) {
    global const Record *r = (global const Record *)in + in[I] % ITEMS;
    global Record *w = (global Record *)out + I;
    w->a = r->e; w->b = as_float(r->a >> 3); w->c = r->d; w->d = r->c; w->e = as_uint(r->b); w->f = r->f + r->g;
}

#define WHOLE(T) KERNEL(whole_##T) { if (I < n) ((global T *)out)[I] = ((global const T *)in)[I] + (T)(m); }
#define SWAPPED(T, S) KERNEL(swapped_##T) { ((global T *)out)[I] = ((global const T *)in)[I].S ^ ((global const T *)in)[in[I] % ITEMS]; }
WHOLE(uchar4) WHOLE(ushort8) WHOLE(uint2) WHOLE(uint16) WHOLE(ulong4)
SWAPPED(uchar2, yx) SWAPPED(uchar4, wzxy) SWAPPED(uchar16, sfedcba9876543201) SWAPPED(ushort4, yzwx)
SWAPPED(uint2, yx) SWAPPED(uint4, zwyx) SWAPPED(uint8, s71625340) SWAPPED(ulong2, yx) SWAPPED(ulong8, s76543210)
KERNEL(scaled_by_item) { ((global uint4 *)out)[I] = ((global const uint4 *)in)[I] * in[I] + ((global const uint4 *)in)[0]; }

KERNEL(matrix_product) {
    uint sum = 0;
    if (X >= n || Y >= n) return;
    for (int k = 0; k < min(WIDTH, HEIGHT); k++)
        sum += in[Y * WIDTH + k] * in[k * WIDTH + X];
    out[I] = sum;
}
KERNEL(by_columns) { out[X * HEIGHT + Y] = in[X * HEIGHT + Y] + in[Y]; }
KERNEL(pairs_of_triples) {
    for (int i = 0; i < 2; i++)
        for (int c = 0; c < 3; c++)
            ((global uchar *)out)[3 * (2 * I + i) + c] = ((global const uchar *)in)[3 * (2 * I + 1 - i) + c] + in[I];
}
KERNEL(twelve_with_gaps) { if (I < n) for (int c = 0; c < 12; c += 1 + c % 2) out[12 * I + c] = in[6 * I + c / 2] + c; }
KERNEL(butterflies) {
    uint step = 1u << m % 7, p = 2 * step * (I / step) + I % step;
    if (p + step < 16 * ITEMS)
        out[p] = in[p] + in[p + step], out[p + step] = in[p] - in[p + step];
}
KERNEL(narrow_tables) {
    global const uchar *bytes = (global const uchar *)in + 32 * ITEMS + m % 4;
    global const short *shorts = (global const short *)in + 16 * ITEMS + m % 2;
    int at = (int)in[I] % (8 * ITEMS);
    out[I] = bytes[at] + (at & 2 ? shorts[at] : shorts[at & 7]) + bytes[(uchar)at % (16 * ITEMS)];
}

constant char changes[7] = {-1, -2, 3, 4, 5};
constant float weights[24] = {0.5f, 1, 2, 3, [20] = -7, 8};
constant ushort primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 65521};
KERNEL(small_tables) { out[I] = changes[in[I] % 7] + (int)(2 * weights[in[I] % 24]) + (in[I] % 16 < 12 ? primes[in[I] % 16] : primes[I % 12]); }
KERNEL(joined_bytes) {
    global const uchar *p = (global const uchar *)in + 5 * I + (in[I] & 15);
    ulong rising = 0, falling = 0;
    for (int i = 0; i < 8; i++)
        rising |= (ulong)p[i] << 8 * i, falling += (ulong)p[8 + i] << 8 * (7 - i);
    uint word = p[16] << 24 | p[17] << 16 | p[18] << 8 | p[19], gap = p[20] | p[22] << 8, pair = p[23] << 8 ^ p[24];
    vstore8((uint8)(as_uint2(rising), as_uint2(falling), word, gap, pair, p[25] | p[26] << 16), I, out);
}
KERNEL(bytes_across_a_store) {
    global uchar *p = (global uchar *)out + 8 * I;
    uint low = p[0];
    p[in[I] & 1] = 9;
    out[2 * I + 1] = low | p[1] << 8;
}
KERNEL(short_products) {
    ushort a = in[I], b = in[I] >> 16, c = n * 771;
    ushort low = (uint)a * b, high = (uint)a * b >> 16;
    out[2 * I] = (ushort)(low - high + (low < high)) | (uint)a * c >> 16 << 16;
    out[2 * I + 1] = (ushort)(a > b ? a + c : b - 1) ^ ((short)a * (short)b >> 16);
}

KERNEL(index_less_a_huge_constant) {
    ulong key = 0x8000000000000000ul + in[I] % ITEMS;
    for (int i = 0; i < n % 2 + 1; i++, key += in[I] & 1)
        out[I] += in[key - 0x8000000000000000ul];
}

KERNEL(load_may_not_rise_past_a_sunk_store) {
    uint i = 16 * I + in[I] % 8;
    out[i + 1] = n;
    uint before = out[i];
    out[i] = m;
    out[i + 2] = before + 3 * out[i + 1];
}
