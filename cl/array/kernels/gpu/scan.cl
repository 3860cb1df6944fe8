// Walks along this group's piece from sum, storing the running totals if asked to, and returns the last.
INLINE_ element_t walk(global element_t *dst, global const element_t *src, local element_t *tile, element_t sum,
                       int count, int length, bool stores, bool inclusive)
{
    FOR_TILES(first, left, count, length) {
        FOR_STRIPE(at)
            tile[at] = at < left ? src[first + at] : identity_();
        barrier(CLK_LOCAL_MEM_FENCE);
        element_t own = identity_(), all;
        FOR_RUN(j, at)
            own = combine_(own, tile[at]);
        own = combine_(sum, scan_group_(tile + TILE, own, &all));
        sum = combine_(sum, all);
        if (stores) {
            FOR_RUN(j, at) {
                element_t next = combine_(own, tile[at]);
                tile[at] = inclusive ? next : own;
                own = next;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            FOR_STRIPE(at)
                if (at < left)
                    dst[first + at] = tile[at];
        }
    }
    return sum;
}

kernel void total(global element_t *totals, global const element_t *src, int count, int length)
{
    local element_t tile[TILE + 2 * GROUP_SIZE];
    element_t sum = walk(totals, src, tile, identity_(), count, length, false, false);
    if (get_local_id(0) == 0)
        totals[PIECE] = sum;
}

kernel void inclusive(global element_t *dst, global const element_t *src, global const element_t *starts, int count, int length)
{
    local element_t tile[TILE + 2 * GROUP_SIZE];
    walk(dst, src, tile, starts ? starts[PIECE] : identity_(), count, length, true, true);
}

kernel void exclusive(global element_t *dst, global const element_t *src, global const element_t *starts, int count, int length)
{
    local element_t tile[TILE + 2 * GROUP_SIZE];
    walk(dst, src, tile, starts ? starts[PIECE] : identity_(), count, length, true, false);
}
