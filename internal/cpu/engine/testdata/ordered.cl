// @options -cl-std=CL3.0
// C11's atomics. The floats are small integers, so that no sum depends on its order.

#define RELAXED memory_order_relaxed, memory_scope_device

KERNEL(floats_in_one_place)
{
    global atomic_float *f = (global atomic_float *)out;
    global atomic_double *d = (global atomic_double *)(out + 4);
    if (in[I] & 3) atomic_fetch_add(f, in[I] % 7);
    atomic_fetch_min_explicit(f + 1, in[I] & 4 ? NAN : -(float)(in[I] >> 9), RELAXED);
    if (I & 1) atomic_fetch_max(d, in[I]);
    atomic_fetch_sub(d + 1, in[I]);
    // Each item sees another sum.
    atomic_inc(out + 8 + (int)atomic_fetch_add(f + 2, 1));
}

KERNEL(floats_scattered)
{
    local atomic_float bins[4];
    if (LID == 0) for (int k = 0; k < 4; k++) atomic_init(bins + k, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(bins + in[I] % 3, 2);
    atomic_fetch_max(bins + 3, in[I] >> 10);
    atomic_fetch_add((global atomic_float *)out + in[I] % 5, 3);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    out[8 + I] = atomic_load(bins + I % 4);
}

KERNEL(halves)
{
    global atomic_half *h = (global atomic_half *)out;
    if (I < 2000) atomic_fetch_add(h + 1, 1);
    atomic_fetch_max(h + 2 + in[I] % 3, in[I] % 999);
    atomic_store_explicit(h + 8 + I, in[I] % 100, RELAXED);
    atomic_fetch_sub(h + 8 + I, atomic_exchange(h + 8 + I, 1));
}

KERNEL(retried)
{
    uint seen = atomic_load_explicit(out, RELAXED);
    while (!atomic_compare_exchange_weak(out, &seen, seen + in[I])) {}
}

// Each of these would never end if the lanes of a gang took turns at the lock.

KERNEL(flag_lock)
{
    while (atomic_flag_test_and_set_explicit((global atomic_flag *)out, memory_order_acquire)) {}
    out[1] += in[I];
    atomic_flag_clear_explicit((global atomic_flag *)out, memory_order_release);
}

KERNEL(compared_lock)
{
    for (uint expected = 0; !atomic_compare_exchange_strong(out, &expected, 1);) expected = 0;
    out[1] += in[I];
    atomic_store(out, 0);
}

KERNEL(ticket_lock)
{
    uint mine = atomic_fetch_add(out, 1);
    while (atomic_load_explicit(out + 1, memory_order_acquire) != mine) {}
    out[2] += in[I];
    atomic_store_explicit(out + 1, mine + 1, memory_order_release);
}

KERNEL(bit_lock)
{
    while (atomic_fetch_or(out, 2) & 2) {}
    out[1] += in[I];
    atomic_fetch_and(out, ~2);
}

KERNEL(watched_lock)
{
    uint seen;
    do seen = atomic_load(out);
    while (seen & 1 || !atomic_compare_exchange_weak(out, &seen, seen + 1));
    out[1] += in[I];
    atomic_fetch_add(out, 1);
}

KERNEL(semaphore)
{
    local atomic_int users;
    if (LID == 0) atomic_init(&users, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_fetch_add(&users, 1) > 0) atomic_fetch_sub(&users, 1);
    out[I] = 1;
    atomic_fetch_sub(&users, 1);
}

__attribute__((noinline)) bool try_lock(atomic_uint *lock) { return atomic_exchange(lock, 1) == 0; }

KERNEL(lock_in_a_call)
{
    while (!try_lock(out)) {}
    out[1] += in[I];
    atomic_store(out, 0);
}
