// Atomics whose results do not depend on the order of items.

KERNEL(one_place) {
    atomic_add(out, in[I]);
    if (in[I] & 1) { atomic_inc(out + 1); atomic_max(out + 2, in[I]); atomic_min((global int *)out + 3, (int)in[I]); }
    atomic_xor(out + 4, in[I]);
    atom_add((global ulong *)out + 3, (ulong)in[I] << 8);
}
KERNEL(tickets) { if (I < n) out[2 + atomic_add(out, 2)] = 1; }
KERNEL(bins) {
    local uint counts[16], own[256];
    for (int b = LID; b < 16; b += GROUP) counts[b] = 0;
    own[LID] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = I; i < 3 * n; i += ITEMS) atomic_inc(&counts[in[i] & 15]);
    uint old = atomic_add(&own[LID], in[I]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = LID; b < 16; b += GROUP) atomic_add(out + b, counts[b] * old);
}
KERNEL(retried) {
    uint old;
    do old = *(volatile global uint *)(out + in[I] % 3);
    while (atomic_cmpxchg(out + in[I] % 3, old, old + I) != old);
}
KERNEL(exchanged) { out[I] = 3; out[ITEMS + I] = atomic_xchg(out + I, in[I]); }
KERNEL(locked) {
    while (atomic_cmpxchg(out, 0, 1) != 0) {}
    ((volatile global uint *)out)[1] += in[I];
    atomic_xchg(out, 0);
}
KERNEL(locked_in_group) {
    local uint lock, sum;
    uint kept[3] = {in[I], 2, 3};
    lock = sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_xchg(&lock, 1)) {}
    sum += kept[n % 3];
    atomic_xchg(&lock, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = sum + kept[in[I] % 3];
}
