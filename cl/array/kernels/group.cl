// Returns the total of the earlier work-items' values, and sets *all to the whole group's.
// shared has two elements for each item, and is free again on return.
INLINE_ total_t scan_group_(local total_t *shared, total_t own, total_t *all)
{
    int lane = get_local_id(0), side = 0;
    shared[lane] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < GROUP_SIZE; distance *= 2) {
        if (lane >= distance)
            own = combine_(shared[side + lane - distance], own);
        side = GROUP_SIZE - side;
        shared[side + lane] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    *all = shared[side + GROUP_SIZE - 1];
    total_t earlier = lane ? shared[side + lane - 1] : identity_();
    barrier(CLK_LOCAL_MEM_FENCE);
    return earlier;
}

INLINE_ void store_group_total_(global total_t *dst, local total_t *shared, total_t own)
{
    total_t all;
    scan_group_(shared, own, &all);
    if (get_local_id(0) == 0)
        dst[PIECE] = all;
}
