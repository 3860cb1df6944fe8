// Finds the largest flat square in each tile of a terrain's slope map, by dynamic programming over one rolling row.
// @kernel largest_square
// @global 53 47
// @arg slope in uchar 53*50*47*50 fill=0:256
// @arg site out int 53*47*3
// @arg width scalar int 53*50
// @arg limit scalar int 240

#define TILE 50

__kernel void largest_square(__global const uchar *slope, __global int *site, int width, int limit)
{
    int tx = get_global_id(0), ty = get_global_id(1);
    int x0 = tx * TILE, y0 = ty * TILE;
    ushort side[TILE];
    for (int x = 0; x < TILE; x++)
        side[x] = 0;

    int best = 0, best_x = 0, best_y = 0;
    for (int y = 0; y < TILE; y++) {
        ushort left = 0, diagonal = 0;
        for (int x = 0; x < TILE; x++) {
            ushort above = side[x], here = 0;
            if (slope[(y0 + y) * width + x0 + x] < limit)
                here = min(min(left, above), diagonal) + 1;
            if (here > best) {
                best = here;
                best_x = x - here + 1;
                best_y = y - here + 1;
            }
            diagonal = above;
            side[x] = left = here;
        }
    }
    vstore3((int3)(x0 + best_x, y0 + best_y, best), ty * get_global_size(0) + tx, site);
}
