kernel void tally(global uint *tallies, global const element_t *src, int count, int length)
{
    local uint shared[2 * GROUP_SIZE];
    uint kept = 0;
    FOR_TILES(first, left, count, length)
        FOR_STRIPE(at)
            kept += at < left && keep(src[first + at], first + at);
    store_group_total_(tallies, shared, kept);
}

kernel void gather(global element_t *dst, global uint *kept, global const element_t *src, global const uint *ends,
                   int count, int length)
{
    local element_t tile[TILE];
    local uint shared[2 * GROUP_SIZE];
    uint start = PIECE ? ends[PIECE - 1] : 0;
    FOR_TILES(first, left, count, length) {
        FOR_STRIPE(at)
            if (at < left)
                tile[at] = src[first + at];
        barrier(CLK_LOCAL_MEM_FENCE);
        element_t own[RUN_];
        uint chosen = 0, all;
        FOR_RUN(j, at)
            if (at < left && keep(own[j] = tile[at], first + at))
                chosen |= 1 << j;
        uint next = scan_group_(shared, popcount(chosen), &all);
        FOR_RUN(j, at)
            if (chosen >> j & 1)
                tile[next++] = own[j];
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_STRIPE(at)
            if (at < all)
                dst[start + at] = tile[at];
        start += all;
    }
    if (get_global_id(0) == get_global_size(0) - 1)
        *kept = start;
}
