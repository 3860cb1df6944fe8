// Each block is totalled by itself, so that only one step in a block waits for the block before.
#define BLOCK 4

// Walks along this item's piece from sum, storing the running totals if asked to, and returns the last.
INLINE_ element_t walk(global element_t *dst, global const element_t *src, element_t sum, int count, int length, bool stores, bool inclusive)
{
    int i = PIECE * length, left = min(length, count - i);
    for (; left >= BLOCK; left -= BLOCK, i += BLOCK) {
        element_t within[BLOCK + 1] = {identity_()};
#pragma unroll
        for (int j = 0; j < BLOCK; j++)
            within[j + 1] = combine_(within[j], src[i + j]);
#pragma unroll
        for (int j = 0; j < BLOCK; j++)
            if (stores)
                dst[i + j] = j > 0 || inclusive ? combine_(sum, within[j + inclusive]) : sum;
        sum = combine_(sum, within[BLOCK]);
    }
    for (; left > 0; left--, i++) {
        element_t next = combine_(sum, src[i]);
        if (stores)
            dst[i] = inclusive ? next : sum;
        sum = next;
    }
    return sum;
}

kernel void total(global element_t *totals, global const element_t *src, int count, int length)
{
    totals[PIECE] = walk(totals, src, identity_(), count, length, false, false);
}

kernel void inclusive(global element_t *dst, global const element_t *src, global const element_t *starts, int count, int length)
{
    walk(dst, src, starts ? starts[PIECE] : identity_(), count, length, true, true);
}

kernel void exclusive(global element_t *dst, global const element_t *src, global const element_t *starts, int count, int length)
{
    walk(dst, src, starts ? starts[PIECE] : identity_(), count, length, true, false);
}
