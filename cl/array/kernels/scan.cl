kernel void total(global element_t *totals, global const element_t *src, int count, int length)
{
    element_t sum = identity_();
    FOR_PIECE(i, count, length)
        sum = combine_(sum, src[i]);
    totals[PIECE] = sum;
}

kernel void inclusive(global element_t *dst, global const element_t *src, global const element_t *starts, int count, int length)
{
    element_t sum = starts ? starts[PIECE] : identity_();
    FOR_PIECE(i, count, length)
        dst[i] = sum = combine_(sum, src[i]);
}

kernel void exclusive(global element_t *dst, global const element_t *src, global const element_t *starts, int count, int length)
{
    element_t sum = starts ? starts[PIECE] : identity_();
    FOR_PIECE(i, count, length) {
        element_t next = combine_(sum, src[i]);
        dst[i] = sum;
        sum = next;
    }
}
