// Rotation-invariant local binary patterns of an 8-bit image, for texture classification.
// @kernel local_patterns
// @global 4016 3008
// @local 16 16
// @arg image in uchar 4001*2999 fill=0:256
// @arg codes out uchar 4001*2999
// @arg width scalar int 4001
// @arg height scalar int 2999

__constant int RING_X[8] = {-1, 0, 1, 1, 1, 0, -1, -1};
__constant int RING_Y[8] = {-1, -1, -1, 0, 1, 1, 1, 0};

__kernel void local_patterns(__global const uchar *image, __global uchar *codes, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    uchar centre = image[y * width + x], pattern = 0;
    for (int k = 0; k < 8; k++) {
        if (image[(y + RING_Y[k]) * width + x + RING_X[k]] >= centre)
            pattern |= 1 << k;
    }
    uchar smallest = pattern;
    for (uchar turn = 1; turn < 8; turn++)
        smallest = min(smallest, rotate(pattern, turn));
    codes[y * width + x] = smallest;
}
