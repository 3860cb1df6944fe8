// PNG's Paeth prediction filter over the bytes of an RGB picture of odd size.
// @kernel paeth_filter
// @global 3*3001 667
// @arg picture in uchar 3*3001*667 fill=0:256
// @arg residuals out uchar 3*3001*667
// @arg row_bytes scalar int 3*3001
// @arg pixel_bytes scalar int 3

uchar predict(uchar left, uchar above, uchar corner)
{
    int estimate = left + above - corner;
    int to_left = abs(estimate - left);
    int to_above = abs(estimate - above);
    int to_corner = abs(estimate - corner);
    if (to_left <= to_above && to_left <= to_corner)
        return left;
    return to_above <= to_corner ? above : corner;
}

__kernel void paeth_filter(__global const uchar *picture, __global uchar *residuals, int row_bytes, int pixel_bytes)
{
    int x = get_global_id(0), y = get_global_id(1);
    int at = y * row_bytes + x;

    uchar left = x >= pixel_bytes ? picture[at - pixel_bytes] : 0;
    uchar above = y > 0 ? picture[at - row_bytes] : 0;
    uchar corner = x >= pixel_bytes && y > 0 ? picture[at - row_bytes - pixel_bytes] : 0;
    residuals[at] = picture[at] - predict(left, above, corner);
}
