// A 31-tap fixed-point filter over 16-bit samples.
// @kernel fir_s16
// @global 2000000
// @arg samples in short 2000031 fill=-20000:20000
// @arg taps in short 31 fill=-1500:1500
// @arg filtered out short 2000000
// @arg count scalar int 31

__kernel void fir_s16(__global const short *samples, __constant short *taps, __global short *filtered, int count)
{
    size_t i = get_global_id(0);
    int sum = 1 << 14;
    for (int t = 0; t < count; t++)
        sum += samples[i + t] * taps[t];
    filtered[i] = convert_short_sat(sum >> 15);
}
