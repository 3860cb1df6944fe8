// Sigma-delta background subtraction over a burst of 8-bit video frames, sixteen pixels per item.
// @kernel sigma_delta
// @global 120*1080
// @arg frames in uchar 9*1920*1080 fill=100:140
// @arg background inout uchar 1920*1080 fill=110:130
// @arg spread inout uchar 1920*1080 fill=2:30
// @arg motion out uchar 9*1920*1080
// @arg frame_pixels scalar uint 1920*1080
// @arg frame_count scalar uint 9

#define MIN_SPREAD 2
#define MAX_SPREAD 200

uchar16 step_towards(uchar16 value, uchar16 target)
{
    uchar16 one = (uchar16)(1);
    return clamp(target, sub_sat(value, one), add_sat(value, one));
}

__kernel void sigma_delta(__global const uchar *frames, __global uchar *background, __global uchar *spread,
                          __global uchar *motion, uint frame_pixels, uint frame_count)
{
    size_t i = get_global_id(0);
    uchar16 mean = vload16(i, background);
    uchar16 deviation = vload16(i, spread);

    for (size_t frame = 0; frame < frame_count; frame++) {
        uchar16 pixels = vload16(i, frames + frame * frame_pixels);
        mean = step_towards(mean, pixels);
        uchar16 difference = abs_diff(pixels, mean);
        uchar16 adapted = step_towards(deviation, add_sat(difference, difference));
        deviation = select(adapted, deviation, difference == (uchar16)(0));
        deviation = clamp(deviation, (uchar16)(MIN_SPREAD), (uchar16)(MAX_SPREAD));
        vstore16(as_uchar16(difference >= deviation), i, motion + frame * frame_pixels);
    }
    vstore16(mean, i, background);
    vstore16(deviation, i, spread);
}
