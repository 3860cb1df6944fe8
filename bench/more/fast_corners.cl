// The FAST-9 corner detector on an 8-bit image: a score where nine pixels in a row on a ring are brighter or darker.
// @kernel fast_corners
// @global 1241 751
// @arg image in uchar 1241*751 fill=90:160
// @arg scores out uchar 1241*751
// @arg width scalar int 1241
// @arg height scalar int 751
// @arg threshold scalar uchar 20

#define RADIUS 3

__constant int ring_x[16] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
__constant int ring_y[16] = {-3, -3, -2, -1, 0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3};

bool has_arc_of_nine(uint ring)
{
    ring |= ring << 16;
    uint run = ring & (ring >> 1);
    run &= run >> 2;
    run &= run >> 4;
    return (run & (ring >> 8)) != 0;
}

__kernel void fast_corners(__global const uchar *image, __global uchar *scores, int width, int height,
                           uchar threshold)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < RADIUS || y < RADIUS || x >= width - RADIUS || y >= height - RADIUS) {
        scores[y * width + x] = 0;
        return;
    }

    uchar centre = image[y * width + x];
    uchar upper = add_sat(centre, threshold), lower = sub_sat(centre, threshold);
    uint brighter = 0, darker = 0, contrast = 0;
    for (int i = 0; i < 16; i++) {
        uchar pixel = image[(y + ring_y[i]) * width + x + ring_x[i]];
        if (pixel > upper)
            brighter |= 1u << i;
        if (pixel < lower)
            darker |= 1u << i;
        contrast += abs_diff(pixel, centre);
    }
    bool corner = has_arc_of_nine(brighter) || has_arc_of_nine(darker);
    scores[y * width + x] = corner ? (uchar)(contrast / 16) : 0;
}
