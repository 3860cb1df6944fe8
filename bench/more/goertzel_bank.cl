// Goertzel tone detection: the power at sixteen frequencies in each overlapping windowed frame, as one float16.
// @kernel goertzel_bank
// @global 40000
// @arg signal in float 40000*80+205 fill=-1:1
// @arg window in float 205 fill=0.5:1
// @arg frequencies in float 16 fill=0.08 step=0.02
// @arg powers out float 40000*16 tol=1e-3
// @arg frame_length scalar int 205
// @arg hop scalar int 80

__kernel void goertzel_bank(__global const float *signal, __constant float *window, __constant float *frequencies,
                            __global float *powers, int frame_length, int hop)
{
    int frame = get_global_id(0);
    float16 coefficient = 2.0f * cospi(2.0f * vload16(0, frequencies));

    float16 last = 0.0f, before_last = 0.0f;
    for (int i = 0; i < frame_length; i++) {
        float sample = signal[frame * hop + i] * window[i];
        float16 next = sample + coefficient * last - before_last;
        before_last = last;
        last = next;
    }
    float16 power = last * last + before_last * before_last - coefficient * last * before_last;
    vstore16(power, frame, powers);
}
