// Collectives among control flow, calls and barriers. The kernels named waits_ have sub-groups of one item.

#define REAL(i) ((float)in[i] * 0x1p-31f - 1)

KERNEL(order_of_rounding) {
    float x = REAL(I);
    vstore8(as_uint8((float8)(sub_group_reduce_add(x), sub_group_scan_inclusive_add(x), sub_group_scan_exclusive_add(x),
                              sub_group_clustered_reduce_mul(x, 8), work_group_reduce_add(x), work_group_scan_inclusive_add(x),
                              work_group_scan_exclusive_add(x), sub_group_clustered_reduce_min(x * 0, 4))), I, out);
}

KERNEL(order_of_rounding_without_sub_groups) {
    float x = REAL(I), zero = x * 0;
    vstore8(as_uint8((float8)(work_group_reduce_add(x), work_group_scan_inclusive_add(x), work_group_scan_exclusive_add(x),
                              work_group_reduce_mul(x + 1.5f), work_group_reduce_add(-0.0f), work_group_scan_inclusive_add(zero),
                              work_group_reduce_min(zero), work_group_scan_exclusive_max(zero))), I, out);
}

KERNEL(items_leave_a_loop_at_different_times) {
    uint x = in[I], seen = 0;
    for (uint i = 0; i < x % 7; i++) {
        if (x >> (8 + i) & 1)
            continue;
        seen = seen * 31 + sub_group_ballot(1).x;
        for (uint j = 0; j < (x >> 20) % 3; j++)
            seen += sub_group_non_uniform_reduce_add(i + j);
    }
    out[I] = seen + sub_group_reduce_max(seen);
}

KERNEL(loops_begin_together) {
    global uint *state = out + 2 * I;
    state[0] = in[I];
    do {
        do {
            state[1] = state[1] * 31 + sub_group_ballot(1).x;
            state[0] >>= 1;
        } while (state[0] & 1);
    } while (state[0] > 0xfffffff);
}

KERNEL(each_lane_in_turn) {
    uint x = in[I], total = 0;
    for (int round = 0; round < m % 3 + 1; round++) {
        for (uint lane = 0; lane < get_sub_group_size(); lane++)
            total = total * 31 + sub_group_broadcast(x, lane) + sub_group_broadcast((uchar)total, lane) + (uint)sub_group_broadcast(x * 0.5, lane);
        x ^= total;
    }
    out[I] = total;
}

KERNEL(lanes_share_out_rows) {
    uint total = 0, last = 0;
    for (int i = LANE; i < m; i += get_sub_group_size())
        total = total * 31 + in[i];
    for (ulong i = get_sub_group_id() + LANE; i < n; i += 16)
        if (in[i] & 1)
            last = total += in[in[i] % n];
    for (uint i = in[I] % 40 + LANE; i < last % 64; i += 7)
        total += i;
    int high = INT_MAX - 40 + LANE, low = INT_MIN + LANE;
    for (; high < INT_MAX - 16 - m % 4; high += 16)
        total += high;
    for (; low < INT_MIN + m % 32; low += 3)
        total ^= low;
    for (uint i = LANE - 8; i < m; i += 16)
        total += i;
    out[I] = total + sub_group_reduce_add(last);
}

KERNEL(rows_of_different_lengths) {
    uint total = 0;
    for (uint i = 0; i < in[I] % 16; i++)
        total += sub_group_non_uniform_reduce_xor(in[16 * I + i]);
    out[I] = total;
}

static __attribute__((noinline)) uint odd_sum(uint x) {
    if (x % 2 == 0)
        return get_sub_group_id() + get_local_size(0);
    return sub_group_non_uniform_scan_inclusive_add(x) + LANE;
}

KERNEL(calls) {
    uint x = in[I];
    out[I] = (x & 4 ? odd_sum(x) : odd_sum(x >> 1)) + sub_group_broadcast(odd_sum(x >> 2), 0);
}

KERNEL(exchange_through_memory) {
    local uint shared[128];
    uint first = get_sub_group_id() * get_max_sub_group_size(), x = in[I];
    for (int i = 0; i < 3; i++) {
        shared[first + LANE] = x;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        x += shared[first + get_sub_group_size() - 1 - LANE] * shared[first];
        sub_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    }
    out[I] = x;
}

KERNEL(two_levels) {
    local uint sums[8];
    uint within = sub_group_scan_inclusive_add(in[I]), before = 0;
    if (LANE == get_sub_group_size() - 1)
        sums[get_sub_group_id()] = within;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < get_sub_group_id(); i++)
        before += sums[i];
    out[I] = before + within + (before + within != work_group_scan_inclusive_add(in[I]));
}

KERNEL(groups_meet_in_loops) {
    uint x = in[I], carry = 0;
    while (work_group_any(x > 1000)) {
        uint running = carry + work_group_scan_exclusive_add(x % 9);
        if (n & 1 || carry & 1)
            carry = work_group_broadcast(running, 0) + work_group_reduce_max(running);
        x >>= 8;
        out[I] += running;
    }
}

KERNEL(some_return_early) {
    if (in[I] % 3 == 0)
        return;
    out[I] = sub_group_non_uniform_reduce_add(in[I]);
}

KERNEL(updates_retry) {
    local uint total;
    if (get_local_linear_id() == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint part = sub_group_reduce_add(in[I]), old = 0, seen;
    if (sub_group_elect())
        while ((seen = atomic_cmpxchg(&total, old, old + part)) != old)
            old = seen;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = total;
}

KERNEL(a_flag_ends_rounds_of_barriers) {
    local volatile int again;
    uint x = in[I];
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        again = 0;
        x = sub_group_reduce_max(x) >> 9;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (x != 0)
            again = 1;
        out[I] += x;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (again);
}

// Each sub-group waits for the one after it.
KERNEL(waits_for_a_later_sub_group) {
    local atomic_uint next;
    uint x = in[I];
    for (int round = 0; round < 2; round++) {
        if (get_local_linear_id() == 0)
            atomic_init(&next, get_num_sub_groups() - 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        while (sub_group_any(atomic_load(&next) != get_sub_group_id()))
            ;
        if (sub_group_elect())
            x += atomic_fetch_sub(&next, 1);
        x += work_group_scan_inclusive_add(x);
    }
    out[I] = x;
}

KERNEL(waits_for_each_sub_group_in_turn) {
    local atomic_uint ready[128];
    atomic_init(&ready[get_local_linear_id()], 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_store(&ready[get_sub_group_id()], 1);
    uint seen = 0;
    while (seen < get_num_sub_groups())
        if (atomic_load(&ready[seen]))
            seen++;
    out[I] = seen;
}

KERNEL(waits_for_a_lock) {
    local int lock;
    local uint total;
    if (get_local_linear_id() == 0)
        lock = total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_xchg(&lock, 1))
        ;
    atomic_add(&total, in[I]);
    atomic_xchg(&lock, 0);
    uint all = work_group_reduce_add(in[I]);
    out[I] = all + (all != total);
}

constant uint rows[96] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4, 3, 3, 8, 3, 2, 7, 9, 5};

KERNEL(long_loop_along_constant_rows) {
    uint total = 0;
    for (int i = 0; i < 3 + (int)LANE; i++) {
        total += sub_group_non_uniform_reduce_add(rows[3 * (int)LANE + i]);
        while (total > 999)
            total /= 3;
    }
    out[I] = total;
}
