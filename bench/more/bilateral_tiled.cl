// An edge-preserving 5x5 bilateral filter on a picture of odd size, through a tile in local memory.
// @kernel bilateral_tiled
// @global 1376 784
// @local 16 16
// @arg source in float 1365*769 fill=0:1
// @arg smoothed out float 1365*769 tol=1e-5
// @arg width scalar int 1365
// @arg height scalar int 769
// @arg sigma_space scalar float 1.5
// @arg sigma_range scalar float 0.25

#define TILE 16
#define RADIUS 2
#define PADDED (TILE + 2 * RADIUS)

__kernel void bilateral_tiled(__global const float *source, __global float *smoothed, int width, int height,
                              float sigma_space, float sigma_range)
{
    __local float tile[PADDED][PADDED];
    int lx = get_local_id(0), ly = get_local_id(1);
    int left = (int)get_group_id(0) * TILE - RADIUS, top = (int)get_group_id(1) * TILE - RADIUS;

    for (int row = ly; row < PADDED; row += TILE)
        for (int column = lx; column < PADDED; column += TILE)
            tile[row][column] = source[clamp(top + row, 0, height - 1) * width + clamp(left + column, 0, width - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);

    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    float space_falloff = -0.5f / (sigma_space * sigma_space);
    float range_falloff = -0.5f / (sigma_range * sigma_range);
    float centre = tile[ly + RADIUS][lx + RADIUS];
    float sum = 0.0f, total_weight = 0.0f;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            float value = tile[ly + RADIUS + dy][lx + RADIUS + dx];
            float contrast = value - centre;
            float weight = exp((dx * dx + dy * dy) * space_falloff + contrast * contrast * range_falloff);
            sum += weight * value;
            total_weight += weight;
        }
    }
    smoothed[y * width + x] = sum / total_weight;
}
