// Running-median background subtraction over a clip of 8-bit frames, sixteen pixels per work-item.
// @kernel motion_mask
// @global 1920*68
// @arg frames in uchar 1920*1088*25 fill=60:180
// @arg background inout uchar 1920*1088 fill=90:150
// @arg masks out uchar 1920*1088*25
// @arg frame_count scalar uint 25
// @arg threshold scalar uchar 30

__kernel void motion_mask(__global const uchar16 *frames, __global uchar16 *background, __global uchar16 *masks,
                          uint frame_count, uchar threshold)
{
    size_t i = get_global_id(0), frame_size = get_global_size(0);
    const uchar16 one = (uchar16)1;
    uchar16 model = background[i], confidence = (uchar16)0;
    for (size_t f = 0; f < frame_count; f++) {
        uchar16 pixel = frames[f * frame_size + i];
        char16 moving = abs_diff(pixel, model) > (uchar16)threshold;
        confidence = select(sub_sat(confidence, (uchar16)48), add_sat(confidence, (uchar16)96), moving);
        masks[f * frame_size + i] = confidence;
        model = clamp(pixel, sub_sat(model, one), add_sat(model, one));
    }
    background[i] = model;
}
