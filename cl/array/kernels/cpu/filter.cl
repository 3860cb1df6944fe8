kernel void tally(global uint *tallies, global const element_t *src, int count, int length)
{
    uint kept = 0;
    FOR_PIECE(i, count, length)
        kept += keep(src[i], i);
    tallies[PIECE] = kept;
}

// Every element is stored, and the next overwrites it unless it is kept, so that no branch depends on the data.
kernel void gather(global element_t *dst, global uint *kept, global const element_t *src, global const uint *ends,
                   int count, int length)
{
    uint next = PIECE ? ends[PIECE - 1] : 0, end = ends[PIECE];
    FOR_PIECE(i, count, length) {
        if (next == end)
            break;
        element_t x = src[i];
        dst[next] = x;
        next += keep(x, i);
    }
    if (PIECE == PIECES - 1)
        *kept = end;
}
