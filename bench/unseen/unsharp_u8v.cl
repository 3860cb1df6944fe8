// Sharpens a grey image with a thresholded unsharp mask, sixteen pixels at a time in saturating byte arithmetic. The source has a one-pixel border.
// @kernel unsharp_u8v
// @global 255 3001
// @arg src in uchar 4082*3003 fill=0:256
// @arg dst out uchar 4080*3001
// @arg src_pitch scalar uint 4082
// @arg dst_pitch scalar uint 4080
// @arg threshold scalar uchar 6
// @arg amount scalar uchar 180

// The filter 1 2 1 along a row, from two averages.
static uchar16 smooth_row(__global const uchar *p)
{
    return rhadd(hadd(vload16(0, p - 1), vload16(0, p + 1)), vload16(0, p));
}

__kernel void unsharp_u8v(__global const uchar *src, __global uchar *dst, uint src_pitch, uint dst_pitch,
                          uchar threshold, uchar amount)
{
    size_t x = get_global_id(0) * 16, y = get_global_id(1);
    __global const uchar *p = src + (y + 1) * src_pitch + x + 1;

    uchar16 pixel = vload16(0, p);
    uchar16 blurred = rhadd(hadd(smooth_row(p - src_pitch), smooth_row(p + src_pitch)), smooth_row(p));
    uchar16 detail = sub_sat(abs_diff(pixel, blurred), (uchar16)(threshold));
    uchar16 boost = mul_hi(detail, (uchar16)(amount));
    vstore16(select(sub_sat(pixel, boost), add_sat(pixel, boost), pixel > blurred), 0, dst + y * dst_pitch + x);
}
