// Edge strength of an 8-bit image of odd size.
// @kernel sobel_u8
// @global 2999 2001
// @arg src in uchar 2999*2001 fill=0:256
// @arg dst out uchar 2999*2001
// @arg width scalar int 2999
// @arg height scalar int 2001

__kernel void sobel_u8(__global const uchar *src, __global uchar *dst, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    __global const uchar *p = src + y * width + x;
    int gx = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] - 2 * p[-1] - p[width - 1];
    int gy = p[width - 1] + 2 * p[width] + p[width + 1] - p[-1 - width] - 2 * p[-width] - p[1 - width];
    dst[y * width + x] = convert_uchar_sat(abs(gx) + abs(gy));
}
