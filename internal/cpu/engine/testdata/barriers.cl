// Values that cross barriers, and barriers within control flow.

#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(tree_sum) {
    local uint part[256];
    part[LID] = in[I];
    for (int step = 128; step > 0; step /= 2) {
        SYNC;
        if (LID < step && LID + step < GROUP) part[LID] += part[LID + step];
    }
    SYNC;
    out[I] = part[0];
}
KERNEL(prefix_sum) {
    local uint part[256];
    part[LID] = in[I];
    for (int offset = 1; offset < GROUP; offset *= 2) {
        SYNC;
        uint before = LID >= offset ? part[LID - offset] : 0;
        SYNC;
        part[LID] += before;
    }
    out[I] = part[LID];
}
KERNEL(carried) {
    local uint part[256];
    global const uint *p = in + I;
    uint a = 1, b = in[I];
    uchar small = I;
    bool odd = b & 1;
    float4 f = convert_float4(vload4(I, in) >> 20);
    for (int round = 0, at = LID; round < m % 4 + 2; round++, p += ITEMS, at += 3) {
        part[LID] = *p;
        SYNC;
        uint t = a + part[at % GROUP];
        a = b; b = t; odd = !odd; small += 77; f = f.yzwx;
        SYNC;
    }
    out[I] = a + 3 * b + odd + small + (uint)f.x;
}
KERNEL(conditional) {
    local uint part[256];
    uint x = in[I];
    for (int round = 0; round < 5; round++) {
        if (in[get_group_id(0) + round] & 1) { part[LID] = x; SYNC; x += part[GROUP - 1 - LID]; SYNC; }
        else if (round == 3) break;
        x *= 3;
    }
    out[I] = x;
}
KERNEL(leavers) {
    local uint part[256];
    part[LID] = in[I];
    if (I >= n) return;
    SYNC;
    out[I] = part[GROUP - 1 - LID];
    if (in[I] & 1) return;
    SYNC;
    out[I] += 5;
}
KERNEL(private_array_kept) {
    uint table[9];
    for (int k = 0; k < 9; k++) table[k] = in[I + k];
    SYNC;
    table[in[I] % 9] = 4;
    SYNC;
    out[I] = table[m % 9] + table[in[I + 1] % 9];
}

KERNEL(shared_row) {
    local ushort row[600];
    int length = min(n + m, 600);
    for (int i = LID; i < length; i += GROUP)
        row[i] = in[i % ITEMS];
    SYNC;
    for (int i = LID; i < length / 2; i += GROUP)
        row[2 * i + 1] -= row[2 * i] >> 1;
    SYNC;
    if (LID < length && row[LID] & 1)
        row[LID] = 7;
    SYNC;
    for (uint i = get_local_id(0); i < length; i += get_local_size(0))
        out[I] = out[I] * 3 + row[i];
    for (size_t i = get_global_id(0); i < get_global_offset(0) + 3 * WIDTH - 2; i += WIDTH)
        out[I] += in[i - get_global_offset(0)];
}
KERNEL(scattered_between_barriers) {
    local uint table[256];
    uint mine[4] = {in[I], 1, 2, 3};
    for (int i = LID; i < 256; i += GROUP)
        table[i] = in[i % ITEMS];
    SYNC;
    for (uint a = 0; a < (in[I] & 7); a++)
        for (uint b = 0; b < (table[(a + LID) & 255] & 7); b++)
            for (uint c = 0; c < (mine[b & 3] & 3); c++)
                mine[c] += table[mine[a & 3] & 255];
    SYNC;
    out[I] = mine[0] ^ mine[1] ^ mine[2] ^ mine[3];
}
KERNEL(cursor_in_several_steps) {
    global const uint *p = in + I;
    uint sum = 0;
    for (int k = 0; k < m % 4; k++) {
        sum += *p;
        p += ITEMS;
        SYNC;
        sum = sum * 3 + *p;
        p = (global const uint *)((global const uint2 *)p + ITEMS);
        SYNC;
        sum ^= *p--;
    }
    out[I] = sum + *p;
}
KERNEL(counters_in_nested_loops) {
    global uint *p = out + I;
    uchar wrapping = LID;
    size_t id = get_local_id(0);
    for (int k = 0; k < 3; k++) {
        for (int j = 0; j <= (m + k) % 4; j++, p += ITEMS, wrapping -= n) {
            *p = wrapping + id;
            SYNC;
        }
        if (in[k] & 1) {
            id += m;
            out[15 * ITEMS + I] += id;
        }
    }
    *p = wrapping;
}
KERNEL(counter_that_some_items_move) {
    int at = I;
    for (int k = 0; k <= m % 5; k++, at += ITEMS) {
        for (int j = 0; j < (in[at] & 1); j++)
            out[at] += k, at += ITEMS;
        SYNC;
    }
    out[at] = 1;
}
