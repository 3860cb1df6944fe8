// Compresses an 8-bit texture to BC4: two end points and sixteen 3-bit palette indices for each 4x4 block.
// @kernel bc4_compress
// @global 480 270
// @arg texels in uchar 1920*1080 fill=0:256
// @arg blocks out uchar 480*270*8
// @arg width scalar int 1920

__kernel void bc4_compress(__global const uchar *texels, __global uchar *blocks, int width)
{
    int bx = get_global_id(0), by = get_global_id(1);
    uchar block[16], low = 255, high = 0;
    for (int y = 0; y < 4; y++) {
        for (int x = 0; x < 4; x++) {
            uchar t = texels[(4 * by + y) * width + 4 * bx + x];
            block[4 * y + x] = t;
            low = min(low, t);
            high = max(high, t);
        }
    }

    uchar palette[8] = {high, low};
    for (int i = 1; i < 7; i++)
        palette[i + 1] = ((7 - i) * high + i * low + 3) / 7;

    ulong indices = 0;
    for (int i = 0; i < 16; i++) {
        uchar nearest = 0, least = 255;
        for (int p = 0; p < 8; p++) {
            uchar error = abs_diff(block[i], palette[p]);
            if (error < least) {
                least = error;
                nearest = p;
            }
        }
        indices |= (ulong)nearest << (3 * i);
    }

    __global uchar *out = blocks + 8 * (by * (width / 4) + bx);
    out[0] = high;
    out[1] = low;
    for (int i = 0; i < 6; i++)
        out[2 + i] = (uchar)(indices >> (8 * i));
}
