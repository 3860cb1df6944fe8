// Three-byte pixels to luminance, over a flat range that is split into rows by division.
// @kernel rgb_to_grey
// @global 2501*1667
// @arg rgb in uchar 7520*1667 fill=0:256
// @arg grey out uchar 2501*1667
// @arg width scalar uint 2501
// @arg pitch scalar uint 7520

__kernel void rgb_to_grey(__global const uchar *rgb, __global uchar *grey, uint width, uint pitch)
{
    uint i = get_global_id(0), row = i / width, column = i % width;
    __global const uchar *p = rgb + row * pitch + 3 * column;
    grey[i] = (77 * p[0] + 150 * p[1] + 29 * p[2] + 128) >> 8;
}
