// A work-group makes a square block of dst, from strips of a and b that pass through local
// memory. A work-item makes ROWS by ROWS elements of it, which lie SIDE apart.
#define BLOCK (SIDE * ROWS)
#define FOR_ROWS(r) _Pragma("unroll") for (int r = 0; r < ROWS; r++)

kernel void product(global element_t *restrict dst, global const element_t *a, global const element_t *b,
                    int rows, int columns, int depth)
{
    local element_t a_strip[BLOCK][SIDE], b_strip[SIDE][BLOCK];
    int x = get_local_id(0) % SIDE, y = get_local_id(0) / SIDE, across = (columns - 1) / BLOCK + 1;
    int top = PIECE / across * BLOCK + y, left = PIECE % across * BLOCK + x;
    element_t sums[ROWS][ROWS] = {{0}};
    for (uint k = 0; k < depth; k += SIDE) {
        FOR_ROWS(r) {
            int row = top + r * SIDE, column = left + r * SIDE;
            a_strip[y + r * SIDE][x] = row < rows && k + x < depth ? a[row * depth + k + x] : 0;
            b_strip[y][x + r * SIDE] = column < columns && k + y < depth ? b[(k + y) * columns + column] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int j = 0; j < SIDE; j++)
            FOR_ROWS(r)
                FOR_ROWS(c)
                    sums[r][c] += a_strip[y + r * SIDE][j] * b_strip[j][x + c * SIDE];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    FOR_ROWS(r)
        FOR_ROWS(c)
            if (top + r * SIDE < rows && left + c * SIDE < columns)
                dst[(top + r * SIDE) * columns + left + c * SIDE] = sums[r][c];
}
