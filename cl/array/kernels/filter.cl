kernel void tally(global uint *tallies, global const element_t *src, int count, int length)
{
    uint kept = 0;
    FOR_PIECE(i, count, length)
        kept += keep(src[i], i);
    tallies[PIECE] = kept;
}

kernel void gather(global element_t *dst, global uint *kept, global const element_t *src, global const uint *starts,
                   int count, int length)
{
    uint next = starts[PIECE];
    FOR_PIECE(i, count, length)
        if (keep(src[i], i))
            dst[next++] = src[i];
    if (PIECE == get_global_size(0) - 1)
        *kept = next;
}
