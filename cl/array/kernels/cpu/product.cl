// A work-item makes a few rows of one column, so that neighbours read b side by side and share what they read of a.
kernel void product(global element_t *restrict dst, global const element_t *a, global const element_t *b,
                    int rows, int columns, int depth)
{
    int column = get_global_id(0), top = ROWS * get_global_id(1);
    element_t sums[ROWS] = {0};
    for (int k = 0; k < depth; k++) {
        element_t x = b[k * columns + column];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            sums[r] += a[min(top + r, rows - 1) * depth + k] * x;
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (top + r < rows)
            dst[(top + r) * columns + column] = sums[r];
}
