// One level of the reversible 5/3 lifting wavelet along the rows of a 16-bit image; one row per work-group.
// @kernel lifting_wavelet
// @global 64 2001
// @local 64 1
// @arg image in short 3001*2001 fill=-2048:2048
// @arg bands out short 3001*2001
// @arg row local short 3001
// @arg width scalar int 3001

__kernel void lifting_wavelet(__global const short *image, __global short *bands, __local short *row, int width)
{
    int lid = get_local_id(0), stride = get_local_size(0);
    int start = get_global_id(1) * width;
    int low_count = (width + 1) / 2, high_count = width / 2;

    for (int x = lid; x < width; x += stride)
        row[x] = image[start + x];
    barrier(CLK_LOCAL_MEM_FENCE);

    // Predict the odd samples, mirroring at the edge.
    for (int i = lid; i < high_count; i += stride) {
        int x = 2 * i + 1;
        short left = row[x - 1];
        short right = x + 1 < width ? row[x + 1] : left;
        short detail = row[x] - ((left + right) >> 1);
        row[x] = detail;
        bands[start + low_count + i] = detail;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Update the even samples.
    for (int i = lid; i < low_count; i += stride) {
        int x = 2 * i;
        short left = row[x > 0 ? x - 1 : x + 1];
        short right = row[x + 1 < width ? x + 1 : x - 1];
        bands[start + i] = row[x] + ((left + right + 2) >> 2);
    }
}
